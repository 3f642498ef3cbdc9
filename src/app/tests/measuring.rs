use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use super::User;
use crate::app::chooser::Purpose;
use crate::app::command::Command;
use crate::app::labels::label;
use crate::mask::{Region, RegionKind};
use crate::subtract::settings::SETTINGS;
use crate::synthetic::scenes::{Actor, Scene, Shape};

/// Two boxes pass each other at 3 pixels a frame: the upper one goes right, and the lower one left.
/// Their centres reach x = 80 at index 20.
pub fn passing() -> Scene {
    let boxed = |colour, path: &[_]| Actor::new(Shape::Box, [16, 16], colour, path);
    let actors = vec![
        boxed([250, 250, 30], &[(0, 20.0, 24.0), (39, 137.0, 24.0)]),
        boxed([0, 0, 90], &[(0, 140.0, 70.0), (39, 23.0, 70.0)]),
    ];
    Scene { actors, ..Scene::empty(160, 96, 40, 1) }
}

impl User {
    fn measuring() -> Self {
        let mut user = Self::at_work_on(&passing());
        user.wait_for_scan();
        user
    }

    pub(super) fn draw(&mut self, key: Key, from: (f32, f32), to: (f32, f32)) {
        self.key(key);
        self.drag(self.on_picture(from.0, from.1), self.on_picture(to.0, to.1));
    }

    fn set_number(&mut self, label: &str, value: f64) {
        self.harness.get_by_role_and_label(Role::SpinButton, label).set_value_accesskit(value);
        self.harness.run_steps(2);
    }

    fn export(&mut self, outputs: &[&str]) {
        self.press(Modifiers::COMMAND, Key::E);
        for output in outputs {
            self.harness.get_by_role_and_label(Role::CheckBox, output).click_accesskit();
        }
        self.enter("Folder", self.path("out"));
        self.wait_for("Exported ");
    }

    /// The rows of an exported table.
    pub(super) fn table(&self, name: &str) -> Vec<Vec<String>> {
        let text = std::fs::read_to_string(self.path("out").join(name)).unwrap();
        text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
    }

    /// The number of the upper box, in the frame at `index`.
    fn upper_track(&self, index: usize) -> usize {
        let frame = self.session().findings().unwrap().tracks_up_to(index).last().unwrap();
        frame.points.iter().find(|point| point.y < 48.0).unwrap().track
    }

    #[track_caller]
    fn assert_tracks_are_exported(&self) {
        let frames = self.session().findings().unwrap().tracks.iter();
        let shown = frames.flat_map(|frame| frame.points.iter().map(|it| (frame.moment.index, it)));
        let (shown, rows) = (Vec::from_iter(shown), self.table("tracks.csv"));
        assert!(shown.len() == rows.len() && rows.len() > 40);
        for ((index, point), row) in shown.into_iter().zip(rows) {
            let [frame, track, x, y] =
                [0, 2, 3, 4].map(|column| row[column].parse::<f64>().unwrap());
            assert_eq!((frame, track), ((index + 1) as f64, point.track as f64));
            assert!((x - point.x).hypot(y - point.y) < 0.01);
        }
    }
}

#[test]
fn a_drawn_line_counts_with_no_new_scan_and_a_row_goes_to_its_crossing() {
    let mut user = User::measuring();
    let tracks = user.session().findings().unwrap().tracks.clone();
    user.draw(Key::D, (52.0, 2.0), (52.0, 94.0));
    user.wait_for("1 left, 1 right");
    assert!(std::sync::Arc::ptr_eq(&tracks[0], &user.session().findings().unwrap().tracks[0]));

    user.drag(user.on_picture(52.0, 94.0), user.on_picture(52.0, 48.0));
    user.wait_for("0 left, 1 right");
    user.key(Key::T);
    user.click("Crossings");
    let row = format!("12, 0:00:00.44, line1, {}, right", user.upper_track(0));
    user.click_at(user.harness.get_by_label(&row).rect().center());
    assert_eq!(user.session().transport.index(), 11);
    assert!(user.sees(&format!("Track {}", user.upper_track(0))));

    user.key(Key::Escape);
    user.click("Remove line1");
    assert!(user.settings().results.lines.is_empty() && user.sees("Draw a line"));
}

#[test]
fn the_results_on_screen_are_those_of_the_export() {
    let mut user = User::measuring();
    user.draw(Key::D, (100.0, 2.0), (100.0, 94.0));
    user.draw(Key::A, (40.0, 4.0), (70.0, 44.0));
    user.draw(Key::M, (20.0, 90.0), (120.0, 90.0));
    user.enter("Real length", "20");
    assert!(user.sees("Give a number and its unit"));
    user.enter("Real length", "20 cm");
    user.go_to(6);
    user.key(Key::I);
    user.key(Key::T);
    user.wait_for_scan();
    user.export(&["Tracks", "Crossings", "Summary", "Heatmap", "Events"]);

    user.assert_tracks_are_exported();
    let findings = user.session().findings().unwrap();
    let heat_map = image::open(user.path("out/heatmap.png")).unwrap().into_rgb8();
    assert!(findings.map.as_deref() == Some(&heat_map));
    let frames = |name, column: usize| {
        Vec::from_iter(user.table(name).iter().map(|row| row[column].parse::<usize>().unwrap() - 1))
    };
    assert_eq!(frames("crossings.csv", 0), [14, 27]);
    assert_eq!(Vec::from_iter(findings.crossings.iter().map(|it| it.moment.index)), [14, 27]);
    assert_eq!(
        frames("events.csv", 3),
        Vec::from_iter(findings.events.iter().map(|it| it.first.index))
    );
    let summary = user.table("summary.csv");
    assert_eq!((summary.len(), findings.summary.len()), (4, 4));
    for (row, shown) in summary.iter().zip(&findings.summary) {
        assert!(
            row[1] == shown.region
                && (row[4].parse::<f64>().unwrap() - shown.distance.unwrap()).abs() < 1e-3
        );
    }
    // 34 steps of 3 pixels, at 5 pixels to the centimetre.
    assert!(
        (findings.summary[0].distance.unwrap() - 20.4).abs() < 0.4 && user.sees("Distance, cm")
    );
}

#[test]
fn circles_and_wells_are_drawn_and_reshaped() {
    let mut user = User::measuring();
    user.draw(Key::E, (50.0, 48.0), (110.0, 48.0));
    user.drag(user.on_picture(110.0, 48.0), user.on_picture(120.0, 48.0));
    user.drag(user.on_picture(80.0, 48.0), user.on_picture(70.0, 50.0));
    user.slide("In circle1", 2.0);
    let circle = Region::circle("circle1", RegionKind::Include, [70.0, 50.0], 40.0);
    assert_eq!(user.settings().mask.regions, [Region { individuals: Some(2), ..circle }]);
    user.key(Key::Delete);

    user.press(Modifiers::SHIFT, Key::E);
    user.drag(user.on_picture(30.0, 30.0), user.on_picture(130.0, 74.0));
    user.set_number("Rows", 2.0);
    user.set_number("Columns", 3.0);
    user.drag(user.on_picture(130.0, 30.0), user.on_picture(130.0, 34.0));
    user.click("Add the wells");
    let wells = &user.settings().mask.regions;
    assert_eq!(wells.len(), 6);
    assert_eq!(wells[4], Region::circle("B2", RegionKind::Include, [80.0, 72.0], 17.0));
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(user.settings().mask.regions.is_empty());
}

#[test]
fn a_swap_is_shown_exported_and_saved_and_outlasts_new_numbers() {
    let mut user = User::measuring();
    let first = user.upper_track(0);
    user.go_to(21);
    user.key(Key::W);
    user.click_at(user.on_picture(80.0, 24.0));
    user.click_at(user.on_picture(80.0, 70.0));
    user.wait_for_scan();
    assert_eq!([19, 20, 39].map(|index| user.upper_track(index)), [first, 3 - first, 3 - first]);
    assert!(user.sees("Frame 21: tracks 1 and 2"));

    user.slide("Threshold", 25.0);
    user.wait_for_scan();
    assert_ne!(user.upper_track(19), user.upper_track(20));
    user.export(&["Tracks"]);
    user.assert_tracks_are_exported();

    user.press(Modifiers::COMMAND, Key::W);
    assert!(user.sees("Corrections are not saved"));
    user.click("Stay");
    let answer = Command::Use(Purpose::SaveSettings, user.path("put-right.toml"));
    user.harness.state_mut().as_mut().unwrap().shell.commands.push(answer);
    user.wait_for("put-right.toml");
    user.open(&user.path("clip"));
    user.open(&user.path("put-right.toml"));
    user.wait_for_scan();
    assert_ne!(user.upper_track(19), user.upper_track(20));
    user.click("Remove the swap at frame 21");
    user.wait_for_scan();
    assert_eq!(user.upper_track(19), user.upper_track(20));
}

#[test]
fn a_track_that_has_ended_is_joined_to_a_later_one_and_cut_again() {
    let boxed = |colour, path: &[_]| Actor::new(Shape::Box, [16, 16], colour, path);
    let actors = vec![
        boxed([250, 250, 30], &[(0, 100.0, 24.0), (15, 150.0, 24.0)]),
        boxed([0, 0, 90], &[(24, 12.0, 70.0), (39, 60.0, 70.0)]),
    ];
    let mut user = User::at_work_on(&Scene { actors, ..passing() });
    user.wait_for_scan();
    assert_eq!(user.session().findings().unwrap().track_count, 2);
    user.go_to(25);
    user.click_at(user.on_picture(12.0, 70.0));
    user.click("Swap");
    user.harness.get_by_label_contains("Track 1, ended").click_accesskit();
    user.harness.run_steps(2);
    user.wait_for_scan();
    let findings = user.session().findings().unwrap();
    assert_eq!((findings.track_count, findings.tracks[39].points[0].track), (1, 1));

    user.key(Key::Escape);
    user.go_to(31);
    user.click_at(user.on_picture(31.0, 70.0));
    user.click("Swap");
    user.click("A new track");
    user.wait_for_scan();
    let tracks = &user.session().findings().unwrap().tracks;
    assert_eq!([29, 30, 39].map(|index| tracks[index].points[0].track), [1, 3, 3]);
}

#[test]
fn a_track_is_cut_in_two_on_screen_and_in_the_export() {
    let mut user = User::measuring();
    let first = user.upper_track(0);
    user.go_to(21);
    user.click_at(user.on_picture(80.0, 24.0));
    user.click("Swap");
    user.click("A new track");
    user.wait_for_scan();
    assert_eq!([19, 20, 39].map(|index| user.upper_track(index)), [first, 3, 3]);
    assert!(user.sees(&format!("Frame 21: track {first} is cut")));
    user.export(&["Tracks"]);
    user.assert_tracks_are_exported();
}

#[test]
fn a_scan_that_is_interrupted_again_and_again_gives_the_exports_tracks() {
    let mut user = User::with(&passing(), [1440.0, 1200.0]);
    user.open(&user.path("clip"));
    user.wait_for_result();
    let mut pause = std::time::Duration::from_micros(500);
    while !user.session().tracks.is_complete() {
        user.session_mut().scan.set_all(true);
        user.harness.step();
        std::thread::sleep(pause);
        pause = pause.mul_f64(1.1);
    }
    user.wait_for_scan();
    user.export(&["Tracks"]);
    user.assert_tracks_are_exported();
}

#[test]
fn events_are_listed_as_their_settings_say_and_a_click_goes_to_one() {
    let mut user = User::at_work();
    user.wait_for_scan();
    user.harness.get_by_label_contains("0:00:01.28").click_accesskit();
    user.harness.run_steps(2);
    assert_eq!(user.session().transport.index(), 32);
    user.click("Measure");
    user.enter("Event min", "0.3s");
    user.enter("Event pad", "0.08s");
    user.wait_for("520 ms");
    user.press(Modifiers::SHIFT, Key::N);
    assert_eq!(user.session().transport.index(), 3);
}

#[test]
fn counts_that_cannot_be_met_are_explained_by_their_controls() {
    let mut user = User::measuring();
    user.draw(Key::A, (2.0, 2.0), (158.0, 44.0));
    user.slide("In zone1", 3.0);
    user.slide("Individuals", 2.0);
    user.wait_for("“Individuals” is 2");
    user.slide("In zone1", 1.0);
    user.wait_for_scan();
    assert_eq!(user.session().findings().unwrap().track_count, 2);
}

#[test]
fn every_setting_has_a_control_under_its_own_name() {
    let mut user = User::at_work();
    let mut missing = Vec::from_iter(SETTINGS.iter().map(|setting| setting.key));
    let folds = ["More limits", "Solver parameters", "What to learn from", "Input and memory"];
    for place in folds.into_iter().chain(["Measure", "Export…"]) {
        user.click(place);
        missing.retain(|key| user.harness.query_all_by_label(&label(key)).next().is_none());
    }
    // These are the solver's own fields, the marks, and a tool.
    missing.sort_unstable();
    assert_eq!(missing, ["end", "param", "start", "swap"]);
}
