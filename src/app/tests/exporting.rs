use std::path::Path;

use egui::{Key, Modifiers, OutputCommand, Role, ViewportCommand, ViewportEvent, ViewportId};
use egui_kittest::kittest::Queryable;

use super::User;
use crate::subtract::Picture;

fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.path().is_file());
    files
        .map(|it| (it.file_name().display().to_string(), std::fs::read(it.path()).unwrap()))
        .collect()
}

impl User {
    fn export_to(&mut self, name: &str) {
        self.press(Modifiers::COMMAND, Key::E);
        self.enter("Folder", self.path(name));
    }

    /// It waits for a solve that never ends.
    fn start_an_endless_export(&mut self) {
        self.start_an_endless_solve();
        self.export_to("out");
        self.wait_for("Exporting");
    }

    fn has_asked_to(&self, command: &ViewportCommand) -> bool {
        self.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
    }
}

#[test]
fn an_export_holds_what_was_shown_and_what_the_copied_command_writes() {
    let mut user = User::at_work();
    user.slide("Threshold", 9.0);
    user.click("Keep");
    user.slide("Rank", 2.0);
    user.press(Modifiers::SHIFT, Key::R);
    user.drag(user.on_picture(60.0, 50.0), user.on_picture(80.0, 90.0));
    for (frame, key) in [(8, Key::I), (13, Key::O)] {
        user.go_to(frame);
        user.key(key);
    }
    user.press(Modifiers::COMMAND, Key::E);
    for output in ["Plate", "Activity", "Objects"] {
        user.harness.get_by_role_and_label(Role::CheckBox, output).click_accesskit();
    }
    user.enter("Folder", user.path("out"));
    user.wait_for("Exported 6 frames");

    let parts = &user.session().shown().unwrap().current.fitted.as_ref().unwrap().parts;
    assert!(parts.mask.shape.area() > 300);
    assert_eq!(
        image::open(user.path("out/masks/in000013.png")).ok(),
        Some(parts.picture(Picture::Mask))
    );

    user.press(Modifiers::COMMAND, Key::E);
    assert!(user.sees("exists there"));
    user.harness.get_by_label("Copy as command").click_accesskit();
    user.harness.step();
    let [OutputCommand::CopyText(command)] = &user.harness.output().platform_output.commands[..]
    else {
        panic!("nothing was copied");
    };
    std::fs::rename(user.path("out"), user.path("from-window")).unwrap();
    crate::cli::run_subtract(command);
    let exported = files_in(&user.path("from-window"));
    assert!(exported.len() >= 6 + 3 && exported == files_in(&user.path("out")), "{command}");
}

#[test]
fn the_window_is_usable_during_an_export_and_cancelling_leaves_no_file() {
    let mut user = User::at_work();
    user.start_an_endless_export();
    user.key(Key::End);
    user.wait_until(|user| user.session().shown().unwrap().current.frame.index == 39);
    user.click("Cancel");
    user.wait_for("The export was cancelled");
    assert_eq!(files_in(&user.path("out")), []);
}

#[test]
fn closing_during_an_export_asks_first() {
    let mut user = User::at_work();
    user.start_an_endless_export();
    let viewport = user.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default();
    viewport.events.push(ViewportEvent::Close);
    user.harness.step();
    assert!(user.has_asked_to(&ViewportCommand::CancelClose));
    user.wait_for("An export is still running");
    user.harness.get_by_label("Stop it and quit").click_accesskit();
    user.wait_until(|user| user.has_asked_to(&ViewportCommand::Close));
    assert_eq!(files_in(&user.path("out")), []);
}

#[test]
fn a_window_that_is_destroyed_during_an_export_leaves_no_file() {
    let mut user = User::at_work();
    let (out, is_empty) =
        (user.path("out"), |folder: &Path| folder.read_dir().unwrap().count() == 0);
    std::fs::create_dir(&out).unwrap();
    user.start_an_endless_export();
    user.wait_until(|_| !is_empty(&out));
    drop(user.harness);
    assert!(is_empty(&out));
}

#[test]
fn a_scan_and_an_export_fit_each_of_many_segments_once_wherever_the_playhead_is() {
    const SEGMENTS: usize = 10;
    let mut user = User::at_work();
    user.wait_for_scan();
    user.go_to(11);
    user.click("What to learn from");
    user.enter("Window", "0.16s");
    let counts = |user: &User| user.session().solution().unwrap().backgrounds.counts();
    user.wait_for_result();
    user.wait_until(|user| user.session().activity.is_complete() || counts(user).0 > SEGMENTS);
    // The six latest models are kept, and the playhead's.
    assert_eq!(counts(&user), (SEGMENTS, 6 + 1));

    user.export_to("out");
    user.wait_for("Exported 40 frames");
    let (fits, models) = counts(&user);
    assert!(fits < 2 * SEGMENTS && models <= 6 + 1, "{fits} fits, {models} models");
    assert!(user.session().shows_the_result() && user.session().scan.progress().is_none());
}
