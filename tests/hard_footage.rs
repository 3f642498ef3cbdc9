//! Masks of generated scenes with the faults of real ones, with the default settings.

mod noise;

use backplate::{Background, BackgroundSettings, FrameView, MaskSettings, Silent};
use noise::hash;

const WIDTH: usize = 160;
const HEIGHT: usize = 120;
const FRAMES: usize = 40;
const SIDE: usize = 12;

/// Tiles from level 30 to 230, with a plain floor across the middle.
fn view(seed: usize, x: usize, y: usize) -> f32 {
    if (50..80).contains(&y) && seed == 0 {
        120.0
    } else {
        130.0 + 100.0 * hash(seed, x / 7, y / 7)
    }
}

/// A square that crosses the floor.
fn is_object(frame: usize, x: usize, y: usize) -> bool {
    (20 + 3 * frame..20 + 3 * frame + SIDE).contains(&x) && (58..58 + SIDE).contains(&y)
}

fn with_object(frame: usize, x: usize, y: usize, level: f32) -> f32 {
    if is_object(frame, x, y) { level + if level > 130.0 { -110.0 } else { 110.0 } } else { level }
}

fn positions() -> impl Iterator<Item = (usize, usize)> {
    (0..WIDTH * HEIGHT).map(|at| (at % WIDTH, at / WIDTH))
}

/// The masks by a model that was saved and loaded. `level` takes the frame, x and y.
fn masks(threshold: Option<f32>, level: impl Fn(usize, usize, usize) -> f32) -> Vec<Vec<u8>> {
    let film = |frame| {
        let noisy = |(x, y)| (level(frame, x, y) + 2.0 * hash(100 + frame, x, y)).round() as u8;
        Vec::from_iter(positions().map(noisy))
    };
    let pixels = Vec::from_iter((0..FRAMES).map(film));
    let frames =
        Vec::from_iter(pixels.iter().map(|it| FrameView::grey(it, WIDTH, HEIGHT).unwrap()));
    let fitted = Background::fit(&frames, &BackgroundSettings::default(), &Silent).unwrap();
    let file = tempfile::tempdir().unwrap();
    fitted.save(file.path().join("model")).unwrap();
    let background = Background::load(file.path().join("model")).unwrap();
    let mut settings = MaskSettings::default();
    settings.threshold = threshold;
    let mask = |frame| background.split(frame).unwrap().mask(&settings).unwrap().to_bytes();
    frames.iter().map(mask).collect()
}

/// The least share of the object that is found in a frame, and the most pixels that are flagged
/// more than two pixels away from it.
fn judge(threshold: Option<f32>, level: impl Fn(usize, usize, usize) -> f32) -> (f32, usize) {
    let (mut least_found, mut most_false) = (SIDE * SIDE, 0);
    for (number, mask) in masks(threshold, level).into_iter().enumerate() {
        let flagged = || positions().zip(&mask).filter(|(_, level)| **level > 0).map(|(at, _)| at);
        let is_near = |x: usize, y: usize| {
            [x.saturating_sub(2), x + 2]
                .iter()
                .any(|&x| [y.saturating_sub(2), y + 2].iter().any(|&y| is_object(number, x, y)))
        };
        least_found = least_found.min(flagged().filter(|&(x, y)| is_object(number, x, y)).count());
        most_false = most_false.max(flagged().filter(|&(x, y)| !is_near(x, y)).count());
    }
    (least_found as f32 / (SIDE * SIDE) as f32, most_false)
}

/// At least 85% of the object, and at most 0.3% of the picture false, in every frame.
#[track_caller]
fn assert_found(level: impl Fn(usize, usize, usize) -> f32) {
    let (found, falsely) = judge(None, level);
    assert!(
        found >= 0.85 && falsely * 1000 <= 3 * WIDTH * HEIGHT,
        "{found} found, {falsely} false"
    );
}

#[test]
fn a_faint_object_is_found_unless_a_threshold_rules_it_out() {
    let level = |frame, x, y| view(0, x, y) + if is_object(frame, x, y) { 9.0 } else { 0.0 };
    assert_found(level);
    assert_eq!(judge(Some(20.0), level), (0.0, 0));
}

#[test]
fn an_object_in_one_field_of_interlaced_video_is_found() {
    assert_found(
        |frame, x, y| {
            if y % 2 == 0 { with_object(frame, x, y, view(0, x, y)) } else { view(0, x, y) }
        },
    );
}

#[test]
fn the_peak_of_a_gust_is_no_object() {
    // In a few frames an area is stirred, most of all at its middle.
    let level = |frame: usize, x: usize, y: usize| {
        let distance = (x as f32 - 80.0).hypot(y as f32 - 103.0);
        let stir = if distance < 5.5 { 48.0 } else { 10.0 };
        let strength = if frame % 13 == 5 { stir } else { 0.0 };
        let ground = if y >= 80 { 120.0 } else { view(0, x, y) };
        with_object(frame, x, y, ground)
            + if y >= 80 { strength * hash(frame, x / 3, y / 3).signum() } else { 0.0 }
    };
    assert!(judge(Some(20.0), level).1 > 60);
    assert_found(level);
}

#[test]
fn each_of_two_views_has_its_background_and_the_first_is_known_when_it_returns() {
    assert_found(|frame, x, y| {
        with_object(frame, x, y, view(usize::from((12..26).contains(&frame)), x, y))
    });
}

#[test]
fn black_borders_that_come_and_go_are_background() {
    assert_found(|frame, x, y| {
        let is_border = x < frame * 5 % 9 || y >= HEIGHT - frame * 3 % 7;
        if is_border { 0.0 } else { with_object(frame, x, y, view(0, x, y)) }
    });
}

#[test]
fn a_nudged_camera_leaves_no_strip() {
    assert_found(|frame, x, y| {
        with_object(frame, x, y, view(0, x + if frame < 15 { 0 } else { 3 }, y))
    });
}

#[test]
fn broken_frames_have_empty_masks_and_spoil_no_others() {
    let masks = masks(None, |frame, x, y| match frame {
        10 => 128.0 + 125.0 * hash(7, x, y),
        20 => view(0, (x + 31) % WIDTH, (y + 45) % HEIGHT),
        30 => 128.0,
        _ => with_object(frame, x, y, view(0, x, y)),
    });
    for (frame, mask) in masks.iter().enumerate() {
        let flagged = mask.iter().filter(|&&level| level > 0).count();
        let expected = if [10, 20, 30].contains(&frame) { 0..1 } else { 130..200 };
        assert!(expected.contains(&flagged), "{flagged} in frame {frame}");
    }
}

#[test]
fn rolling_bands_are_background() {
    assert_found(|frame, x, y| {
        let band = 0.85 + 0.2 * (y as f32 / 5.0 + 0.9 * frame as f32).sin();
        band * with_object(frame, x, y, view(0, x, y))
    });
}

#[test]
fn a_shadow_that_fades_with_the_sun_is_background() {
    assert_found(|frame, x, y| {
        let sun = (0.5 + 0.8 * (frame as f32 / 4.0).sin()).clamp(0.0, 1.0);
        let is_shaded = (30..55).contains(&x) && (90..110).contains(&y);
        let is_wall = y < 45;
        let lit = if is_shaded {
            0.0
        } else if is_wall {
            0.2
        } else {
            0.5
        };
        (0.5 + lit * sun) * with_object(frame, x, y, view(0, x, y))
    });
}

#[test]
fn a_swaying_thread_is_background_and_an_object_shows_behind_it() {
    assert_found(|frame, x, y| {
        let middle = 60.0 + y as f32 / 4.0 + 7.0 * (1.3 * frame as f32).sin();
        let ground = 70.0 + 0.4 * view(0, x, y);
        let thread = (3.5 - (x as f32 - middle).abs()).clamp(0.0, 1.0);
        if is_object(frame, x, y) { 10.0 } else { ground + thread * (245.0 - ground) }
    });
}

#[test]
fn a_crowd_that_covers_most_of_the_scene_is_foreground() {
    // Each of 190 discs goes its own way, and comes back in at the other side.
    let is_covered = |frame: usize, x: usize, y: usize| {
        (0..190).any(|disc| {
            let from = |axis: usize, at: usize, size: f32| {
                let centre = size * hash(disc, axis, 1) + 4.0 * hash(disc, axis, 2) * frame as f32;
                (at as f32 - centre).rem_euclid(size) - size / 2.0
            };
            from(0, x, WIDTH as f32).powi(2) + from(1, y, HEIGHT as f32).powi(2) < 30.0
        })
    };
    let truth = |frame| Vec::from_iter(positions().map(|(x, y)| is_covered(frame, x, y)));
    let truths = Vec::from_iter((0..FRAMES).map(truth));
    let masks = masks(None, |frame, x, y| match truths[frame][y * WIDTH + x] {
        true => 30.0,
        false => 170.0 + 50.0 * hash(3, x / 5, y / 5),
    });
    for (mask, truth) in masks.iter().zip(&truths) {
        let count = |test: &dyn Fn(usize) -> bool| (0..mask.len()).filter(|&at| test(at)).count();
        let is_near = |at: usize| {
            let square = (0..25).map(|step| at + step / 5 * WIDTH + step % 5);
            square.filter_map(|it| truth.get(it.checked_sub(2 * WIDTH + 2)?)).any(|&it| it)
        };
        let (covered, missed) = (count(&|at| truth[at]), count(&|at| truth[at] && mask[at] == 0));
        let falsely = count(&|at| mask[at] > 0 && !is_near(at));
        assert!(2 * covered > mask.len(), "the crowd covers most");
        assert!(
            50 * missed < covered && 100 * falsely < mask.len(),
            "{missed} missed, {falsely} false"
        );
    }
}

#[test]
fn thin_animals_that_keep_to_a_wall_are_no_thread() {
    // Three fish of 3×22 pixels swim along the right edge.
    let is_fish = |frame: usize, x: usize, y: usize| {
        (0..3).any(|fish| {
            let top = (fish * 40 + frame * 11) % (HEIGHT - 22);
            let left = WIDTH - 3 - (frame * 7 + fish * 9) % 26;
            (left..left + 3).contains(&x) && (top..top + 22).contains(&y)
        })
    };
    let masks = masks(None, |frame, x, y| if is_fish(frame, x, y) { 30.0 } else { 200.0 });
    for (frame, mask) in masks.iter().enumerate() {
        let missed = positions().zip(mask).filter(|&((x, y), &it)| is_fish(frame, x, y) && it == 0);
        assert!(missed.count() < 40, "frame {frame}");
    }
}
