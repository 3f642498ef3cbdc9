use egui::{Key, Modifiers, Rect, Role, vec2};
use egui_kittest::kittest::Queryable;

use super::{FRAMES, User, scene};
use crate::synthetic::scenes::{Light, Scene};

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
