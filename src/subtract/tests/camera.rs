use super::*;
use crate::subtract::Subtraction;
use crate::synthetic::scenes::Pan;

fn walk() -> Scene {
    Scene { actors: vec![person(&[(0, 20., 60.), (99, 140., 60.)])], ..scene(100) }
}

fn warnings(scene: &Scene) -> Vec<String> {
    warnings_with(scene, Settings::default())
}

fn warnings_with(scene: &Scene, settings: Settings) -> Vec<String> {
    let input = film(scene);
    let job = Subtraction::new(input.folder.path().join("input"), settings);
    let job = job.output(crate::Output::Activity, input.folder.path().join("activity.csv"));
    job.run(&Silent).unwrap().warnings
}

#[test]
fn a_shaking_camera_gives_masks_in_each_frames_own_coordinates() {
    let filmed = film(&Scene { shake: 4.0, ..walk() });
    let split = filmed.split("");
    assert_within!(split.f_measure(0..100), 0.9..);
    assert_within!(split.most_false(), ..0.005);
    assert!(split.frames.iter().all(|parts| !parts.estimate.camera.left_the_scene));
}

#[test]
fn a_still_camera_is_never_aligned() {
    let filmed = film(&Scene { noise: 6.0, ..walk() });
    assert!(filmed.split("").frames.iter().all(|parts| parts.estimate.camera.motion.is_none()));
}

#[test]
fn a_cut_gets_a_second_background_and_no_warning() {
    let scene = Scene { pan: Some(Pan { frames: 75..75, by: [70., 25.] }), ..walk() };
    assert_eq!(warnings(&scene), [""; 0]);
    assert_within!(film(&scene).split("").most_false(), ..0.003);
}

#[test]
fn a_cut_to_a_view_that_was_not_fitted_is_reported_with_its_time() {
    let scene = Scene { pan: Some(Pan { frames: 75..75, by: [70., 25.] }), ..walk() };
    let mut settings = Settings::default();
    settings.set("fit-end", "70").unwrap();
    let cut = warnings_with(&scene, settings);
    assert!(matches!(&cut[..], [only] if only.contains("from 0:00:03.00")), "{cut:?}");
}

#[test]
fn a_steady_pan_is_reported_only_if_it_may_not_be_followed() {
    let scene = Scene { pan: Some(Pan { frames: 0..100, by: [120., 0.] }), ..walk() };
    assert_eq!(warnings(&scene), [""; 0]);
    let mut settings = Settings::default();
    settings.set("fit-end", "10").unwrap();
    let pan = warnings_with(&scene, settings);
    assert!(pan.iter().any(|warning| warning.contains("the camera pans")), "{pan:?}");
}
