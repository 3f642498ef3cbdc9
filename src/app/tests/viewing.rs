use egui::{Key, Modifiers, Rect, Role, vec2};
use egui_kittest::kittest::Queryable;

use super::{FRAMES, User, scene};
use crate::synthetic::scenes::{Actor, Light, Scene, Shape, Shot};

#[test]
fn keys_and_the_timeline_reach_exact_frames_and_events() {
    let mut user = User::at_work();
    user.wait_for_scan();
    let (plain, shift) = (Modifiers::NONE, Modifiers::SHIFT);
    for (modifiers, key, index) in [
        (plain, Key::N, 5),
        (plain, Key::N, 32),
        (shift, Key::N, 5),
        (plain, Key::ArrowRight, 6),
        (shift, Key::ArrowRight, 16),
        (plain, Key::Comma, 15),
        (plain, Key::End, FRAMES - 1),
        (plain, Key::Period, FRAMES - 1),
        (plain, Key::Home, 0),
    ] {
        user.press(modifiers, key);
        assert_eq!(user.session().transport.index(), index, "after {key:?}");
    }
    let strip = user.harness.get_by_role_and_label(Role::Slider, "Timeline").rect();
    user.click_at(strip.lerp_inside(vec2(23.5 / FRAMES as f32, 0.5)));
    user.wait_for_result();
    assert_eq!(user.session().shown().unwrap().current.frame.index, 23);

    user.drag(strip.center(), strip.lerp_inside(vec2(3.5 / FRAMES as f32, 0.5)));
    user.wait_for_result();
    assert_eq!(user.session().transport.index(), 3);

    user.press(shift, Key::L);
    user.key(Key::Space);
    user.wait_until(|user| !user.session().transport.is_playing());
    assert_eq!(user.session().transport.index(), FRAMES - 1);
}

#[test]
fn the_values_under_the_pointer_are_the_frames_own() {
    let mut user = User::at_work();
    user.go_to(13);
    user.harness.hover_at(user.on_picture(80.5, 70.5));
    user.harness.run_steps(3);
    let [red, green, blue] = scene().frame(12).picture[(80, 70)].0;
    assert!(user.sees(&format!("x 80   y 70    original {red:3} {green:3} {blue:3}")));
    assert!(user.sees("mask 255"));
}

#[test]
fn a_click_on_the_outlier_map_goes_to_the_flash() {
    let flash = Light::lamp(21..22, [0..80, 0..96], 1.6);
    let mut user =
        User::at_work_on(&Scene { lights: vec![flash], ..Scene::empty(160, 96, FRAMES, 1) });
    user.choose_solver("ROBPCA");
    user.wait_for_result();
    user.wait_for_scan();
    assert!(user.session().activity.current(21).unwrap().is_outlying());

    let distances = |index| user.session().activity.current(index).unwrap().distances.unwrap();
    let places = (0..FRAMES)
        .map(distances)
        .map(|it| [it.score / it.cutoffs[0], it.orthogonal / it.cutoffs[1]]);
    let places: Vec<_> = places.collect();
    // The plot leaves a margin of 5% on each side.
    let [x, y] = [0, 1].map(|axis| {
        let most = places.iter().map(|place| place[axis]).fold(1.1, f64::max);
        (places[21][axis] / most + 0.05) as f32 / 1.1
    });
    let map = user.harness.get_by_label_contains("Chart: Frames").rect();
    user.click_at(map.lerp_inside(vec2(x, 1.0 - y)));
    assert_eq!(user.session().transport.index(), 21);
}

impl User {
    /// Waits for the timeline's tooltip at a frame to have this text.
    #[track_caller]
    fn read_on_timeline(&mut self, index: usize, text: &str) {
        let strip = self.harness.get_by_role_and_label(Role::Slider, "Timeline").rect();
        let frames = self.session().timeline().unwrap().len();
        self.harness.hover_at(strip.lerp_inside(vec2((index as f32 + 0.5) / frames as f32, 0.6)));
        self.wait_for(&format!("Frame {}, ", index + 1));
        assert!(self.sees(text), "frame {}: {text}", index + 1);
    }
}

#[test]
fn the_timeline_tells_the_states_of_the_scene_and_a_broken_frame() {
    let mut user = User::with(&Scene::empty(160, 96, 60, 1), [1440.0, 1200.0]);
    let other = Scene::empty(160, 96, 60, 2);
    let replace = |index: usize, picture: image::RgbImage| {
        picture.save(user.path(&format!("clip/input/in{:06}.png", index + 1))).unwrap()
    };
    (30..60)
        .for_each(|index| replace(index, image::imageops::rotate180(&other.frame(index).picture)));
    let speck = |x: u32, y: u32| ((x + 160 * y).pow(2).wrapping_mul(2_654_435_761) >> 24) as u8;
    replace(10, image::RgbImage::from_fn(160, 96, |x, y| [speck(x, y); 3].into()));
    user.open(&user.path("clip"));
    user.wait_for_result();
    user.wait_for_scan();
    assert!(
        user.sees("Marked frames")
            && user.sees("States of the scene")
            && user.sees("Nothing moves")
    );
    user.read_on_timeline(10, "Marked: ");
    user.read_on_timeline(29, "State 1 of the scene");
    user.read_on_timeline(30, "State 2 of the scene");
}

#[test]
fn a_moving_camera_is_told_played_with_its_masks_and_mapped_on_its_panorama() {
    let shot = |(frame, x)| Shot { frame, centre: [x, 80.0], zoom: 1.0, roll: 0.0 };
    let path = [(0, 100.0, 80.0), (47, 250.0, 80.0)];
    let mut user = User::at_work_on(&Scene {
        width: 160,
        height: 120,
        shots: [(0, 100.0), (47, 240.0)].map(shot).into(),
        actors: vec![Actor::new(Shape::Box, [20, 30], [250, 250, 30], &path)],
        ..Scene::empty(480, 160, 48, 7)
    });
    user.press(Modifiers::SHIFT, Key::L);
    user.key(Key::Space);
    user.wait_until(|user| {
        assert!(!user.sees("Rough preview"));
        !user.session().transport.is_playing()
    });
    user.key(Key::T);
    user.wait_for_scan();
    user.wait_until(|user| user.session().shown().unwrap().panorama_aspect() > Some(2.0));
    user.read_on_timeline(20, "The camera moves");
}

#[test]
fn a_small_window_holds_every_button_and_each_has_a_name() {
    let mut user = User::with(&scene(), [1024.0, 640.0]);
    user.open(&user.path("clip"));
    user.wait_for_result();
    let window = Rect::from_min_size(egui::Pos2::ZERO, vec2(1024.0, 640.0));
    for label in
        ["Export…", "Play or pause", "Overlay", "Draw a counting line", "Picture: Original"]
    {
        assert!(window.contains_rect(user.harness.get_by_label(label).rect()), "{label}");
    }
    user.press(Modifiers::COMMAND, Key::E);
    assert!(
        window.contains_rect(user.harness.get_by_role_and_label(Role::Button, "Export").rect())
    );
    for role in [Role::Button, Role::Slider, Role::ComboBox, Role::CheckBox, Role::TextInput] {
        for node in user.harness.get_all_by_role(role) {
            let label = egui_kittest::kittest::NodeT::accesskit_node(&node).label();
            assert!(label.is_some_and(|label| !label.is_empty()), "{node:?}");
        }
    }
}
