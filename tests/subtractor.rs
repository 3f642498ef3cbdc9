//! Masks of generated scenes from past frames alone.

mod noise;

use std::ops::Range;

use backplate::{FrameView, Settings, Subtractor};
use noise::hash;

const WIDTH: usize = 96;
const HEIGHT: usize = 72;
const SIDE: usize = 12;
const TOP: usize = 34;
/// Two seconds at the default rate.
const RECOVERY: usize = 50;

/// Tiles, with a floor across the middle that is nearly plain.
fn view(seed: usize, x: usize, y: usize) -> f32 {
    let contrast = if (28..52).contains(&y) { 12.0 } else { 70.0 };
    120.0 + contrast * hash(seed, x / 7, y / 7)
}

fn positions() -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..WIDTH * HEIGHT).map(|at| (at % WIDTH, at / WIDTH))
}

/// A dark square at `left`, if there is one, in a scene.
fn film(frame: usize, left: Option<usize>, scene: impl Fn(usize, usize) -> f32) -> Vec<u8> {
    let level = |x, y| if is_within(left, 0, x, y) { 25.0 } else { scene(x, y) };
    positions().map(|(x, y)| (level(x, y) + 2.0 * hash(100 + frame, x, y)).round() as u8).collect()
}

fn is_within(left: Option<usize>, margin: usize, x: usize, y: usize) -> bool {
    let near =
        |at: usize, start: usize| (start..start + SIDE + 2 * margin).contains(&(at + margin));
    left.is_some_and(|left| near(x, left) && near(y, TOP))
}

/// To and fro across the floor.
fn pacing(frame: usize) -> Option<usize> {
    Some(8 + (2 * frame % 136).abs_diff(68))
}

/// It walks in at frame 20, and stays from frame 40.
fn arriving(frame: usize) -> Option<usize> {
    Some(2 * frame.checked_sub(20)?.min(20))
}

fn subtractor(settings: &[(&str, &str)]) -> Subtractor {
    let mut all = Settings::default();
    settings.iter().for_each(|(key, value)| all.set(key, value).unwrap());
    Subtractor::new(&all).unwrap()
}

fn apply(subtractor: &mut Subtractor, pixels: &[u8]) -> Vec<u8> {
    subtractor.apply(&FrameView::grey(pixels, WIDTH, HEIGHT).unwrap()).unwrap().to_bytes()
}

/// The masks of so many frames. `scene` takes the frame, x and y.
fn masks(
    mut subtractor: Subtractor,
    frames: usize,
    left: impl Fn(usize) -> Option<usize>,
    scene: impl Fn(usize, usize, usize) -> f32,
) -> Vec<Vec<u8>> {
    let mask = |frame| apply(&mut subtractor, &film(frame, left(frame), |x, y| scene(frame, x, y)));
    (0..frames).map(mask).collect()
}

/// At least 85% of the square, and at most 0.3% of the picture false, in each of the frames.
#[track_caller]
fn assert_found(masks: &[Vec<u8>], frames: Range<usize>, left: impl Fn(usize) -> Option<usize>) {
    for frame in frames {
        let flagged =
            positions().zip(&masks[frame]).filter(|(_, level)| **level > 0).map(|(at, _)| at);
        let found = flagged.clone().filter(|&(x, y)| is_within(left(frame), 0, x, y)).count();
        let falsely = flagged.filter(|&(x, y)| !is_within(left(frame), 2, x, y)).count();
        let is_found = left(frame).is_none() || 100 * found >= 85 * SIDE * SIDE;
        assert!(
            is_found && 1000 * falsely <= 3 * WIDTH * HEIGHT,
            "frame {frame}: {found} found, {falsely} false"
        );
    }
}

fn still(_: usize, x: usize, y: usize) -> f32 {
    view(0, x, y)
}

#[test]
fn a_mask_depends_on_neither_later_frames_nor_the_number_of_threads() {
    let on = |threads: usize, frames: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| masks(subtractor(&[]), frames, pacing, still))
    };
    let (short, long) = (on(1, 70), on(3, 110));
    assert!(short[..] == long[..70]);
    assert_found(&long, 15..110, pacing);
}

#[test]
fn what_stood_in_the_first_frame_leaves_no_ghost() {
    let leaving = |frame: usize| Some(10 + 2 * frame.saturating_sub(200).min(30));
    assert_found(&masks(subtractor(&[]), 400, leaving, still), 215..400, leaving);
}

#[test]
fn an_animal_that_rests_for_longer_than_frames_are_kept_stays_and_leaves_no_trace() {
    let left = |frame: usize| arriving(frame).filter(|_| frame < 5000);
    let dusk = |frame: usize, x, y| view(0, x, y) * (1.0 - frame as f32 / 20_000.0);
    assert_found(&masks(subtractor(&[]), 5020, left, dusk), 0..5020, left);
}

#[test]
fn what_has_stopped_is_absorbed_on_time_and_leaves_no_ghost() {
    let left = |frame: usize| arriving(frame).filter(|_| frame < 300);
    let masks = masks(subtractor(&[("absorb-after", "4s")]), 350, left, still);
    assert_found(&masks, 0..130, left);
    assert_found(&masks, 170..350, |_| None);
}

#[test]
fn a_change_of_state_is_recovered_from_within_two_seconds() {
    type View = fn(usize, usize) -> f32;
    let changes: [(&str, View); 5] = [
        ("infrared", |x, y| 250.0 - view(0, x, y) * 0.9 + 20.0 * hash(5, x / 9, y / 9)),
        ("another view", |x, y| view(1, x, y)),
        ("a bump", |x, y| view(0, x + 3, y + 2)),
        ("more gain", |x, y| 1.3 * view(0, x, y)),
        ("a lamp on one side", |x, y| {
            view(0, x, y) * (1.0 + 0.3 * ((x as f32 - 40.0) / 16.0).clamp(0.0, 1.0))
        }),
    ];
    for (name, changed) in changes {
        println!("{name}");
        let scene = |frame, x, y| if frame < 600 { view(0, x, y) } else { changed(x, y) };
        assert_found(&masks(subtractor(&[]), 760, pacing, scene), 600 + RECOVERY..760, pacing);
    }
}

#[test]
fn light_on_part_of_the_scene_is_no_object_even_before_it_is_learned() {
    let lamp = |frame: usize, x, y| view(0, x, y) * if frame >= 100 && y < 24 { 1.3 } else { 1.0 };
    assert_found(&masks(subtractor(&[]), 160, pacing, lamp), 90..160, pacing);
}

#[test]
fn a_state_is_known_at_once_when_it_returns_and_a_broken_frame_is_empty() {
    let scene = |frame: usize, x, y| match frame {
        80 => 128.0 + 120.0 * hash(7, x, y),
        100..200 => view(1, x, y),
        _ => view(0, x, y),
    };
    let masks = masks(subtractor(&[]), 230, arriving, scene);
    assert_found(&masks, 80..81, |_| None);
    assert_found(&masks, 81..100, arriving);
    assert_found(&masks, 200..230, arriving);
}

#[test]
fn a_black_start_and_heavy_noise_do_not_keep_it_from_learning() {
    let scene =
        |frame, x, y| if frame < 10 { 2.0 } else { view(0, x, y) + 14.0 * hash(frame, y, x) };
    let left = |frame| pacing(frame).filter(|_| frame >= 10);
    assert_found(&masks(subtractor(&[]), 120, left, scene), 10 + RECOVERY..120, left);
}

#[test]
fn leaves_that_begin_to_sway_are_learned_though_an_animal_rests_beside_them() {
    let leaves = |frame: usize, x: usize, y: usize| match y {
        0..20 if frame >= 60 => 120.0 + 70.0 * hash(frame / 3, x / 3, y / 3),
        _ => view(0, x, y),
    };
    assert_found(&masks(subtractor(&[]), 1500, arriving, leaves), 1300..1500, arriving);
}

#[test]
fn a_stored_background_finds_what_stands_there_from_the_first_frame() {
    let mut first = subtractor(&[]);
    (0..40).for_each(|frame| drop(apply(&mut first, &film(frame, None, |x, y| view(0, x, y)))));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("empty.model");
    first.background().unwrap().save(&path).unwrap();

    let second = || subtractor(&[("model", path.to_str().unwrap())]);
    assert_found(&masks(second(), 200, |_| Some(40), still), 0..200, |_| Some(40));
    let refusal = second().apply(&FrameView::grey(&[9_u8; 64][..], 8, 8).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("96×72"), "{refusal}");
}

#[test]
fn frames_of_any_size_and_depth_may_follow_each_other() {
    let mut subtractor = subtractor(&[]);
    let mut resting = |frames: Range<usize>| {
        let mask =
            |frame| apply(&mut subtractor, &film(frame, arriving(frame), |x, y| view(0, x, y)));
        let masks = Vec::from_iter(frames.map(mask));
        for (width, height) in [(1, 1), (2, 7), (33, 5)] {
            let deep = Vec::from_iter((0..3 * width * height).map(|at| (at * 7919) as u16));
            for _ in 0..6 {
                let mask =
                    subtractor.apply(&FrameView::rgb(&deep, width, height).unwrap()).unwrap();
                assert_eq!(mask.to_bytes(), vec![0; width * height]);
            }
        }
        masks
    };
    assert_found(&[resting(0..60), resting(60..70)].concat(), 0..70, arriving);
}

#[test]
fn settings_that_need_a_whole_recording_are_refused() {
    for (key, value) in [("fit-end", "30"), ("sample", "all")] {
        let mut settings = Settings::default();
        settings.set(key, value).unwrap();
        assert!(Subtractor::new(&settings).unwrap_err().to_string().contains(key));
    }
}
