use super::*;
use crate::subtract::ModelBlend;
use crate::synthetic::scenes::{Light, Shot};

/// A camera in a scene three pictures wide. Each shot is a frame, the view's middle, and a zoom.
pub fn touring(frames: usize, shots: &[(usize, f32, f32)], actors: Vec<Actor>) -> Scene {
    let shot =
        |&(frame, x, zoom): &(usize, f32, f32)| Shot { frame, centre: [x, 80.0], zoom, roll: 0.0 };
    let world = Scene::empty(3 * WIDTH, 160, frames, 7);
    Scene { width: WIDTH, height: HEIGHT, shots: shots.iter().map(shot).collect(), actors, ..world }
}

/// The camera follows someone across the scene.
fn following() -> Scene {
    let walker = person(&[(0, 100., 80.), (59, 280., 80.)]);
    touring(60, &[(0, 100., 1.), (59, 280., 1.)], vec![walker])
}

fn moving_frames(split: &Split) -> Vec<usize> {
    let moving = split.frames.iter().filter(|parts| parts.estimate.odds.is_some());
    moving.map(|parts| parts.frame.index).collect()
}

/// The largest error, in any frame, of where its map puts the first frame's right edge.
fn largest_drift(scene: &Scene, split: &Split) -> f64 {
    let landmark = scene.seen_at(0, [160., 60.]);
    let drift = |parts: &SplitFrame| {
        let map = parts.estimate.scene.filter(|map| map.number == 0).unwrap();
        let found = scene
            .seen_at(parts.frame.index, map.to_frame([160., 60.]).unwrap().map(|at| at as f32));
        f64::from((found[0] - landmark[0]).hypot(found[1] - landmark[1]))
    };
    split.frames.iter().map(drift).fold(0.0, f64::max)
}

fn first_background(filmed: &Filmed, options: &str) -> ModelBlend {
    filmed.open(options).0.at(0, &Silent).unwrap()
}

#[test]
fn an_object_that_the_camera_follows_is_foreground() {
    let filmed = film(&following());
    let split = filmed.split("");
    assert_eq!(moving_frames(&split).len(), 60);
    assert_within!(split.f_measure(0..60), 0.88..);
    assert_within!(split.most_false(), ..0.005);
    for options in ["camera=static", "stabilize=off"] {
        assert_eq!(moving_frames(&filmed.split(options)), [0; 0]);
    }
}

#[test]
fn a_pan_too_fast_for_frames_that_are_four_apart_is_found() {
    let filmed = film(&touring(20, &[(0, 85., 1.), (19, 395., 1.)], Vec::new()));
    assert_eq!(moving_frames(&filmed.split("")).len(), 20);
}

#[test]
fn a_plain_dark_object_is_not_taken_for_a_shadow() {
    let path = [(0, 100., 80.), (59, 280., 80.)];
    let dark = Actor::new(Figure::Ellipse, [50, 34], [55, 55, 55], &path);
    let filmed = film(&Scene { actors: vec![dark], ..following() });
    assert_within!(filmed.split("grey=true").least_found(0..60), 0.85..);
}

#[test]
fn a_zoom_with_a_roll_and_a_change_of_exposure_is_followed() {
    let walker = person(&[(0, 200., 80.), (79, 270., 85.)]);
    let mut scene = touring(80, &[(0, 240., 1.), (79, 240., 1.8)], vec![walker]);
    (scene.shots[1].roll, scene.lights) =
        (0.2, vec![Light::drift(80, 0.7), Light::sudden(40, 1.2)]);
    let filmed = film(&scene);
    let split = filmed.split("");
    assert_within!(split.f_measure(0..80), 0.88..);
    assert_within!(split.most_false(), ..0.01);
}

#[test]
fn near_ground_that_slides_past_a_carried_camera_is_no_object() {
    let filmed = film(&Scene { parallax: 0.4, actors: Vec::new(), ..following() });
    let split = filmed.split("");
    assert_eq!(moving_frames(&split).len(), 60);
    assert_within!(split.most_false(), ..0.005);
}

#[test]
fn on_a_patrol_the_scene_does_not_drift_and_what_rests_stays_foreground() {
    let shots = [(0, 90., 1.), (50, 250., 1.), (100, 90., 1.), (150, 250., 1.), (199, 90., 1.)];
    let path = [(60, 170., 200.), (85, 170., 80.), (135, 170., 80.), (160, 170., 200.)];
    let scene = touring(200, &shots, vec![person(&path)]);
    let filmed = film(&scene);
    let split = filmed.split("");
    assert_within!(largest_drift(&scene, &split), ..1.5);
    assert_within!(split.least_found(108..135), 0.85..);
    assert_within!(split.most_false(), ..0.005);
}

#[test]
fn a_camera_that_rests_and_then_pans_gets_each_model_in_turn() {
    let walker = person(&[(0, 40., 80.), (109, 240., 80.)]);
    let filmed =
        film(&touring(110, &[(0, 100., 1.), (70, 100., 1.), (109, 220., 1.)], vec![walker]));
    let split = filmed.split("");
    assert_eq!(moving_frames(&split), Vec::from_iter(71..110));
    assert_within!(split.most_false(), ..0.005);
    assert_within!(split.least_found(60..80), 0.85..);
}

#[test]
fn a_large_object_that_crosses_a_still_picture_is_no_moving_camera() {
    let lorry = Actor::new(Figure::Box, [130, 95], RED, &[(10, -70., 60.), (70, 230., 60.)]);
    let filmed = film(&Scene { actors: vec![lorry], ..scene(80) });
    assert!(filmed.split("").frames.iter().all(|parts| parts.estimate.scene.is_none()));
}

#[test]
fn stripes_that_would_hide_a_tilt_are_no_moving_camera() {
    let stripes = |x: u32, _| [(90 + x / 4 % 2 * 40 + x / 2) as u8; 3].into();
    let walker = person(&[(0, 20., 20.), (59, 140., 100.)]);
    let background = image::RgbImage::from_fn(WIDTH as u32, HEIGHT as u32, stripes);
    let filmed = film(&Scene { background, actors: vec![walker], ..scene(60) });
    assert!(filmed.split("").frames.iter().all(|parts| parts.estimate.scene.is_none()));
}

#[test]
fn a_caption_that_stays_on_the_screen_is_no_object() {
    let filmed = film(&Scene { actors: Vec::new(), ..following() });
    for file in filmed.folder.path().join("input").read_dir().unwrap() {
        let path = file.unwrap().path();
        let mut picture = image::open(&path).unwrap().into_rgb8();
        for (x, y) in (8..56).flat_map(|x| (6..14).map(move |y| (x, y))) {
            picture[(x, y)].0 = [if x / 3 % 2 == 0 { 250 } else { 10 }; 3];
        }
        picture.save(path).unwrap();
    }
    let split = filmed.split("");
    assert_eq!((moving_frames(&split).len(), split.most_false()), (60, 0.0));
}

#[test]
fn frames_that_cannot_be_registered_are_marked_and_the_scene_goes_on() {
    let dark = Light { frames: 30..33, fade: 0, gain: [0.0; 3], area: None };
    let scene = Scene { lights: vec![dark], ..following() };
    let filmed = film(&scene);
    let split = filmed.split("");
    let marked = split.frames.iter().filter(|parts| parts.estimate.status.marked);
    assert_eq!(Vec::from_iter(marked.map(|parts| parts.frame.index)), [30, 31, 32]);
    assert!((30..33).all(|frame| split.mask(frame).is_empty()));
    assert_within!(split.f_measure(33..60), 0.88..);
    assert_eq!(split.frames[59].estimate.scene.unwrap().number, 0);
}

#[test]
fn a_frame_on_its_own_and_on_one_thread_is_split_as_in_a_pass() {
    let filmed = film(&following());
    let in_pass = filmed.split("").frames.swap_remove(37);
    let alone = || filmed.open("").0.at(37, &Silent).unwrap().estimate(&in_pass.frame);
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(alone);
    assert!(alone.odds.is_some() && alone.odds == in_pass.estimate.odds);
    assert!(alone.background == in_pass.estimate.background);
}

#[test]
fn segments_of_a_patrol_share_the_first_frames_scene() {
    let scene = touring(
        120,
        &[(0, 90., 1.), (30, 180., 1.), (60, 90., 1.), (90, 180., 1.), (119, 90., 1.)],
        Vec::new(),
    );
    let filmed = film(&scene);
    assert_within!(largest_drift(&scene, &filmed.split("window=2.4s")), ..1.5);
}

#[test]
fn a_still_segment_after_a_pan_keeps_its_place_in_the_scene() {
    let scene = touring(180, &[(0, 90., 1.), (40, 140., 1.), (179, 140., 1.)], Vec::new());
    let filmed = film(&scene);
    let split = filmed.split("window=2.4s");
    assert!(moving_frames(&split).iter().all(|&frame| frame < 70));
    assert_within!(largest_drift(&scene, &split), ..1.5);
}

#[test]
fn one_animal_on_a_plain_floor_is_neither_a_turn_nor_a_shake() {
    let animal = Actor::new(Figure::Box, [50, 40], RED, &[(0, 35., 40.), (179, 125., 80.)]);
    let background = image::RgbImage::from_pixel(WIDTH as u32, HEIGHT as u32, [150; 3].into());
    let filmed = film(&Scene { background, actors: vec![animal], ..scene(180) });
    let split = filmed.split("window=2.4s");
    assert!(split.frames.iter().all(|it| it.estimate.scene.is_none()));
    assert!(split.frames.iter().all(|it| it.estimate.camera.motion.is_none()));
}

#[test]
fn a_panorama_has_no_seam_where_the_view_of_a_long_rest_ends() {
    let mut scene = touring(120, &[(0, 100., 1.), (90, 100., 1.), (119, 280., 1.)], Vec::new());
    let mut plate_of = |lights| {
        scene.lights = lights;
        first_background(&film(&scene), "").panorama().unwrap().planes.to_image().into_luma8()
    };
    let (even, uneven) = (plate_of(Vec::new()), plate_of(vec![Light::sudden(95, 0.7)]));
    let gain = |left: u32| {
        let band = || (left..left + 6).flat_map(|x| (20..100).map(move |y| (x, y)));
        let [even, uneven] =
            [&even, &uneven].map(|it| band().map(|at| f32::from(it[at][0])).sum::<f32>());
        uneven / even
    };
    assert_within!(gain(20) - gain(260), 0.2..);
    assert_within!((gain(150) - gain(162)).abs(), ..0.12);
}

#[test]
fn the_plate_is_a_panorama_of_the_empty_scene() {
    let scene = Scene { lights: vec![Light::drift(60, 0.9)], ..following() };
    let filmed = film(&scene);
    let panorama = first_background(&filmed, "").panorama().unwrap();
    let plate = panorama.planes.to_image().into_rgb8();
    assert_within!(plate.width(), 320..360);
    // Where the first frame looked, the scene's pixels are that frame's.
    let (empty, [left, top]) = (scene.frame(0).background, panorama.corner);
    let error = |(x, y): (u32, u32)| {
        let found = plate[((f64::from(x) - left) as u32, (f64::from(y) - top) as u32)][1];
        (f32::from(found) - 0.95 * f32::from(empty[(x, y)][1])).abs()
    };
    let mut errors =
        Vec::from_iter((5..115).flat_map(|y| (75..155).map(move |x| (x, y))).map(error));
    assert_within!(crate::image::quantile(&mut errors, 0.99), ..10.0);
}

#[test]
fn footage_too_small_or_too_short_to_follow_is_marked() {
    for (width, height, frames) in [(1, 1, 5), (20, 3, 12), (40, 30, 1), (160, 120, 2)] {
        let filmed = film(&Scene::empty(width, height, frames, 7));
        assert!(
            filmed.split("camera=moving").frames.iter().all(|parts| parts.estimate.status.marked)
        );
        let plate = first_background(&filmed, "camera=moving").plate().unwrap();
        assert_eq!((plate.format.width, plate.format.height), (width, height));
    }
}
