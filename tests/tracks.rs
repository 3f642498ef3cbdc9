//! The tracker, on drawn scenes whose true paths are known.

use std::collections::BTreeMap;

use backplate::{
    Background, BackgroundSettings, FrameView, MaskSettings, Region, RegionKind, Silent,
    TrackError, TrackFrame, TrackPoint, TrackSettings, Tracker,
};
use rand::{RngExt, SeedableRng};

const WIDTH: usize = 200;
const HEIGHT: usize = 120;
const FPS: f64 = 25.0;

/// An upright ellipse of one grey level.
#[derive(Clone, Copy)]
struct Spot {
    centre: [f64; 2],
    radii: [f64; 2],
    level: u8,
}

fn animal(x: f64, y: f64) -> Spot {
    Spot { centre: [x, y], radii: [9.0, 7.0], level: 30 }
}

fn floor(at: usize) -> u8 {
    150 + (at % WIDTH / 8 + at / WIDTH % 16) as u8
}

/// Later spots cover earlier ones. One of level 0 is scenery: it shows the floor.
fn draw(spots: &[Spot]) -> Vec<u8> {
    let level = |at: usize| {
        let place = [at % WIDTH, at / WIDTH].map(|it| it as f64 + 0.5);
        let covers = |spot: &&Spot| {
            let [x, y] = [0, 1].map(|axis| (place[axis] - spot.centre[axis]) / spot.radii[axis]);
            x * x + y * y <= 1.0
        };
        spots.iter().rfind(covers).map(|it| it.level).filter(|&it| it > 0).unwrap_or(floor(at))
    };
    (0..WIDTH * HEIGHT).map(level).collect()
}

fn empty_scene(pixels: &[u8], width: usize, height: usize) -> Background {
    let frames = [(); 4].map(|()| FrameView::grey(pixels, width, height).unwrap());
    Background::fit(&frames, &BackgroundSettings::default(), &Silent).unwrap()
}

struct Run {
    background: Background,
    masking: MaskSettings,
    tracker: Tracker,
    pushed: usize,
    frames: Vec<TrackFrame>,
}

impl Run {
    fn new(settings: &TrackSettings) -> Self {
        let (background, tracker) =
            (empty_scene(&draw(&[]), WIDTH, HEIGHT), Tracker::new(settings).unwrap());
        Self {
            background,
            masking: MaskSettings::default(),
            tracker,
            pushed: 0,
            frames: Vec::new(),
        }
    }

    fn push(&mut self, spots: &[Spot]) {
        let pixels = draw(spots);
        let split =
            self.background.split(&FrameView::grey(&pixels, WIDTH, HEIGHT).unwrap()).unwrap();
        let mask = split.mask(&self.masking).unwrap();
        self.frames.extend(self.tracker.track(self.pushed as f64 / FPS, &split, &mask).unwrap());
        self.pushed += 1;
        assert!(self.pushed - self.frames.len() <= self.tracker.delay());
    }

    /// Checks that each frame comes once, and that no track skips one.
    fn film(mut self, frames: usize, mut scene: impl FnMut(f64) -> Vec<Spot>) -> Vec<Track> {
        (0..frames).for_each(|frame| self.push(&scene(frame as f64)));
        self.frames.extend(self.tracker.finish());
        assert!(self.frames.iter().map(|frame| frame.moment.index).eq(0..self.pushed));
        let mut tracks: BTreeMap<usize, Track> = BTreeMap::new();
        for (index, frame) in self.frames.iter().enumerate() {
            assert!(frame.points.is_sorted_by(|a, b| a.track < b.track));
            for point in &frame.points {
                let track =
                    tracks.entry(point.track).or_insert(Track { first: index, points: Vec::new() });
                assert_eq!(track.first + track.points.len(), index);
                track.points.push(*point);
            }
        }
        tracks.into_values().collect()
    }
}

#[derive(Debug)]
struct Track {
    first: usize,
    points: Vec<TrackPoint>,
}

impl Track {
    fn worst_error(&self, truth: impl Fn(f64) -> Spot) -> f64 {
        let error = |(frame, point): (usize, &TrackPoint)| {
            let [x, y] = truth(frame as f64).centre;
            (point.x - x).hypot(point.y - y)
        };
        (self.first..).zip(&self.points).map(error).fold(0.0, f64::max)
    }
}

fn counted(individuals: Option<usize>) -> TrackSettings {
    let mut settings = TrackSettings::default();
    settings.individuals = individuals;
    settings
}

/// Each of the first `count` spots must have a track that stays `within` so many pixels of it
/// throughout, and there must be no other track.
#[track_caller]
fn assert_followed(
    settings: &TrackSettings,
    frames: usize,
    count: usize,
    within: f64,
    scene: impl Fn(f64) -> Vec<Spot>,
) -> Vec<Track> {
    let tracks = Run::new(settings).film(frames, &scene);
    let lengths: Vec<_> = tracks.iter().map(|track| track.points.len()).collect();
    assert_eq!(lengths, vec![frames; count], "{settings:?}");
    for spot in 0..count {
        let errors = tracks.iter().map(|track| track.worst_error(|frame| scene(frame)[spot]));
        let error = errors.fold(f64::MAX, f64::min);
        assert!(error <= within, "spot {spot} is off by {error} with {settings:?}");
    }
    tracks
}

#[test]
fn twins_that_cross_go_straight_on() {
    let scene = |t: f64| vec![animal(20.0 + 2.0 * t, 20.0 + t), animal(20.0 + 2.0 * t, 100.0 - t)];
    for settings in [counted(None), counted(Some(2)), TrackSettings::live()] {
        assert_followed(&settings, 80, 2, 4.0, scene);
    }
}

#[test]
fn twins_that_touch_for_longer_than_the_lookahead_keep_their_sides() {
    let scene = |t: f64| {
        let (gap, y) = (8.0 + ((t - 180.0).abs() - 150.0).max(0.0), 60.0 + 20.0 * (t / 30.0).sin());
        vec![animal(100.0 - gap, y), animal(100.0 + gap, y)]
    };
    for individuals in [None, Some(2)] {
        assert_followed(&counted(individuals), 360, 2, 2.0, scene);
    }
}

#[test]
fn looks_tell_who_comes_out_where_motion_misleads() {
    // They meet under a cover, and each leaves the way that it came.
    let scene = |t: f64| {
        let gap = 2.0 * (t - 40.0).abs();
        let cover = Spot { radii: [18.0, 18.0], level: 0, ..animal(100.0, 60.0) };
        vec![animal(100.0 - gap, 60.0), Spot { level: 250, ..animal(100.0 + gap, 60.0) }, cover]
    };
    for individuals in [None, Some(2)] {
        assert_followed(&counted(individuals), 80, 2, 18.0, scene);
    }
}

#[test]
fn frames_behind_a_pillar_are_filled_in_and_marked() {
    let pillar = Spot { radii: [20.0, 900.0], level: 0, ..animal(100.0, 60.0) };
    let scene = |t: f64| vec![animal(20.0 + 2.0 * t, 60.0), pillar];
    for individuals in [None, Some(1)] {
        let points = &assert_followed(&counted(individuals), 80, 1, 4.0, scene)[0].points;
        assert!(points[35..=45].iter().all(|point| !point.seen && point.object.is_none()));
        assert!(points[..30].iter().chain(&points[50..]).all(|it| it.seen && it.object == Some(0)));
    }
}

#[test]
fn a_body_that_a_post_cuts_in_two_has_one_track() {
    let post = Spot { radii: [6.0, 900.0], level: 0, ..animal(100.0, 60.0) };
    let bus = |t: f64| Spot { radii: [30.0, 10.0], ..animal(35.0 + 3.0 * t, 60.0) };
    assert_followed(&counted(None), 44, 1, 8.0, |t| vec![bus(t), post]);
}

#[test]
fn a_pair_that_starts_as_one_blob_has_two_tracks_from_the_start() {
    let scene = |t: f64| {
        let gap = 6.0 + (t - 30.0).max(0.0);
        vec![animal(20.0 + 2.0 * t, 60.0 - gap), animal(20.0 + 2.0 * t, 60.0 + gap)]
    };
    for individuals in [None, Some(2)] {
        assert_followed(&counted(individuals), 70, 2, 2.5, scene);
    }
}

#[test]
fn one_that_leaves_and_one_that_enters_later_are_two() {
    let scene = |t: f64| vec![animal(100.0 + 4.0 * t, 60.0), animal(4.0 * t - 150.0, 60.0)];
    let tracks = Run::new(&counted(None)).film(70, scene);
    assert_eq!(tracks.len(), 2);
    assert!(tracks[0].points.len() <= 28 && (36..=38).contains(&tracks[1].first), "{tracks:?}");
}

#[test]
fn a_tail_and_a_shadow_do_not_pull_the_centre() {
    let scene = |t: f64| {
        let x = 90.0 + t;
        let body = Spot { radii: [20.0, 11.0], ..animal(x, 50.0) };
        let tail = Spot { radii: [35.0, 2.0], ..animal(x - 45.0, 50.0) };
        let shadow = Spot { centre: [x + 4.0, 63.0], level: 115, ..body };
        vec![shadow, tail, body]
    };
    let mut run = Run::new(&counted(None));
    run.masking.remove_shadows = false;
    let tracks = run.film(30, scene);
    let point = tracks[0].points[10];
    assert!(tracks.len() == 1 && point.width > 90.0 && point.height > 30.0, "{point:?}");
    let error = tracks[0].worst_error(|t| scene(t)[2]);
    assert!(error < 1.5, "{error}");
}

#[test]
fn heading_and_speed_are_those_of_travel_and_the_heading_is_kept_at_rest() {
    let scene = |t: f64| {
        let steps = (t - 10.0).clamp(0.0, 20.0);
        vec![animal(150.0 - 4.0 * steps, 20.0 + 3.0 * steps)]
    };
    let points = &assert_followed(&counted(None), 400, 1, 0.5, scene)[0].points;
    let heading = 3_f64.atan2(-4.0).to_degrees();
    assert_eq!((points[3].heading, points[3].speed), (None, 0.0));
    assert!((points[20].speed - 5.0 * FPS).abs() < 2.0 && points[399].speed == 0.0);
    assert!([20, 399].iter().all(|&at| (points[at].heading.unwrap() - heading).abs() < 3.0));
}

#[test]
fn flickers_and_specks_that_go_nowhere_get_no_track_but_a_small_traveller_does() {
    let small = |x, y| Spot { radii: [3.0, 3.0], ..animal(x, y) };
    let scene = |t: f64| {
        let large = Spot { radii: [16.0, 14.0], ..animal(30.0 + 2.0 * t, 30.0) };
        let flicker = animal(if t == 20.0 { 150.0 } else { -50.0 }, 70.0);
        vec![large, small(180.0 - 2.0 * t, 100.0), small(20.0 + t % 2.0, 70.0), flicker]
    };
    assert_followed(&counted(None), 60, 2, 1.0, scene);
}

#[test]
fn an_individual_is_held_through_a_long_absence_and_found_again_anywhere() {
    let speck = Spot { radii: [2.5, 2.5], ..animal(100.0, 100.0) };
    let scene = |t: f64| match t as usize {
        5..40 => vec![animal(30.0, 30.0), speck],
        400.. => vec![animal(170.0, 90.0), speck],
        40.. => vec![speck],
        _ => Vec::new(),
    };
    let tracks = Run::new(&counted(Some(1))).film(420, scene);
    let at = |frame: usize| tracks[0].points.get(frame).map(|it| (it.x.round(), it.seen));
    assert_eq!(tracks.len(), 1);
    let expected = [(30.0, false), (30.0, true), (30.0, false), (170.0, true)];
    assert_eq!([0, 20, 100, 400].map(at), expected.map(Some));
}

#[test]
fn the_individual_is_found_after_a_hand_has_left() {
    let scene = |t: f64| match t as usize {
        ..30 => vec![Spot { radii: [45.0, 30.0], ..animal(60.0, 35.0) }],
        _ => vec![animal(220.0 - 2.0 * t, 105.0)],
    };
    let tracks = Run::new(&counted(Some(1))).film(90, scene);
    let later = Track { first: 55, points: tracks[0].points[55..].into() };
    assert!(later.worst_error(|t| scene(t)[0]) < 0.5);
}

#[test]
fn a_sleeve_that_reaches_into_the_picture_is_not_the_individual() {
    let sleeve = |t: f64| Spot { radii: [20.0 + t % 5.0, 35.0], ..animal(0.0, 60.0) };
    assert_followed(&counted(Some(1)), 40, 1, 0.5, |t| vec![animal(120.0, 60.0), sleeve(t)]);
}

#[test]
fn each_well_keeps_its_own_count_though_neighbours_touch() {
    let well = |name, left: f64| {
        let corners = [[left, 0.0], [left + 100.0, 0.0], [left + 100.0, 120.0], [left, 120.0]];
        Region::polygon(name, RegionKind::Include, &corners)
    };
    let mut settings = TrackSettings::default();
    settings.regions = vec![(well("right", 100.0), 1), (well("left", 0.0), 2)];
    let scene = |t: f64| {
        let gap = 9.0 + (t - 30.0).abs();
        vec![animal(100.0 + gap, 40.0), animal(100.0 - gap, 40.0), animal(20.0 + t, 90.0)]
    };
    let tracks = assert_followed(&settings, 60, 3, 1.0, scene);
    assert!(tracks[0].points.iter().all(|point| point.track == 1 && point.x > 100.0));
}

#[test]
fn any_jumble_gives_whole_tracks_and_the_exact_count() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for (individuals, lookahead) in
        [(None, 0), (None, 20), (Some(1), 6), (Some(5), 20), (Some(40), 0)]
    {
        let mut settings = counted(individuals);
        settings.lookahead = lookahead;
        let mut spots = [animal(100.0, 60.0); 8];
        let tracks = Run::new(&settings).film(100, |t| {
            for spot in &mut spots {
                let reach = if random.random_bool(0.1) { 60.0 } else { 3.0 };
                spot.centre = spot
                    .centre
                    .map(|at| (at + random.random_range(-reach..reach)).rem_euclid(130.0));
                spot.radii =
                    spot.radii.map(|it| (it + random.random_range(-2.0..2.0)).clamp(1.0, 18.0));
            }
            spots
                .into_iter()
                .filter(|_| t == 0.0 || t % 30.0 < 25.0 && random.random_bool(0.9))
                .collect()
        });
        let mut points = tracks.iter().flat_map(|track| &track.points);
        assert!(
            points.all(|it| [it.x, it.y, it.width, it.area, it.speed]
                .iter()
                .all(|it| it.is_finite()))
        );
        if let Some(count) = individuals {
            assert_eq!(tracks.len(), count);
            assert!(tracks.iter().all(|track| track.first + track.points.len() == 100));
        }
    }
}

#[test]
fn what_is_kept_does_not_grow_with_the_frames() {
    let mut run = Run::new(&TrackSettings::live());
    let mut size_after = |frames: usize| {
        (0..frames).for_each(|frame| run.push(&[animal((frame % 50) as f64 * 5.0 - 20.0, 60.0)]));
        format!("{:?}", run.tracker).len()
    };
    let (early, late) = (size_after(125), size_after(525));
    assert!(late < early * 11 / 10, "{early} to {late}");
}

#[test]
fn a_count_far_above_the_first_objects_is_refused() {
    let background = empty_scene(&draw(&[]), WIDTH, HEIGHT);
    let start = |individuals: usize, spots: &[Spot]| {
        let pixels = draw(spots);
        let split = background.split(&FrameView::grey(&pixels, WIDTH, HEIGHT).unwrap()).unwrap();
        let mut tracker = Tracker::new(&counted(Some(individuals))).unwrap();
        let started = tracker.track(0.0, &split, &split.mask(&MaskSettings::default()).unwrap());
        started.map(|_| tracker.finish()[0].points.len())
    };
    let pair = [animal(50.0, 60.0), animal(150.0, 60.0)];
    assert_eq!(start(201, &pair[..1]), Err(TrackError::Crowded { frame: 1, individuals: 201 }));
    assert_eq!(start(200, &pair[..1]), Ok(200));
    assert_eq!(start(300, &pair), Ok(300));
    assert_eq!(start(2000, &[]), Ok(0));
}

#[test]
fn what_cannot_be_tracked_is_refused() {
    for individuals in [0, 2001] {
        let refusal = Tracker::new(&counted(Some(individuals))).unwrap_err();
        assert_eq!(refusal, TrackError::Individuals(individuals));
    }
    let mut settings = counted(Some(1));
    settings.regions = vec![(Region::circle("well", RegionKind::Include, [9.0, 9.0], 5.0), 2)];
    let refusal = Tracker::new(&settings).unwrap_err();
    assert_eq!(refusal, TrackError::FewerThanInRegions { all: 1, in_regions: 2 });

    let side = 45 * 16;
    let is_dot = |at: usize| [at % side, at / side].iter().all(|it| (6..10).contains(&(it % 16)));
    let dots: Vec<u8> = (0..side * side).map(|at| if is_dot(at) { 20 } else { 200 }).collect();
    let background = empty_scene(&vec![200; side * side], side, side);
    let split = background.split(&FrameView::grey(&dots, side, side).unwrap()).unwrap();
    let mut masking = MaskSettings::default();
    masking.threshold = Some(20.0);
    let mut tracker = Tracker::new(&counted(None)).unwrap();
    let refusal = tracker.track(0.0, &split, &split.mask(&masking).unwrap()).unwrap_err();
    assert_eq!(refusal, TrackError::TooManyObjects { frame: 1, found: 45 * 45 });

    masking.max_objects = Some(2000);
    let mask = split.mask(&masking).unwrap();
    tracker.track(1.0, &split, &mask).unwrap();
    for time_s in [0.5, f64::NAN] {
        assert!(matches!(tracker.track(time_s, &split, &mask), Err(TrackError::Time { .. })));
    }
    let refusal = tracker.track(2.0, &split, &backplate::Mask::default());
    assert!(matches!(refusal, Err(TrackError::OtherSize { .. })));
    assert_eq!(tracker.finish()[0].points.len(), 2000);
}
