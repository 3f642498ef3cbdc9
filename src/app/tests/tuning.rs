use std::sync::Arc;

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use super::User;
use crate::app::chooser::Purpose;
use crate::app::command::Command;
use crate::mask::RegionKind;
use crate::rpca::Solver;
use crate::subtract::Settings;

#[test]
fn a_mask_setting_redraws_with_no_new_solve_and_can_be_undone() {
    let mut user = User::at_work();
    user.go_to(13);
    let solution = Arc::clone(user.session().solution().unwrap());
    user.slide("Min area", 1000.0);
    user.wait_for_result();
    assert!(user.sees("0 objects"));
    user.press(Modifiers::COMMAND, Key::Z);
    user.click("Darker");
    user.wait_for_result();
    assert!(user.sees("1 object,"));
    assert!(Arc::ptr_eq(&solution, user.session().solution().unwrap()));
    user.click("Reset polarity");
    assert_eq!(user.settings(), &Settings::default());
}

#[test]
fn the_old_result_stays_through_a_solve_and_another_solver_takes_over() {
    let mut user = User::at_work();
    user.start_an_endless_solve();
    user.wait_for("Earlier settings");
    assert!(user.sees("Cancel solve"));
    user.choose_solver("ROBPCA");
    user.wait_for_result();
    assert_eq!(user.session().solution().unwrap().settings.fit.solver, Solver::Robpca);
    assert!(user.sees("Ready  ·  ROBPCA") && !user.sees("Earlier settings"));
}

#[test]
fn another_solver_reads_no_frame_again_even_if_it_takes_all_the_memory() {
    let mut user = User::at_work();
    user.click("Input and memory");
    user.enter("Memory", "10MiB");
    user.wait_for_result();
    user.wait_for_scan();
    std::fs::remove_dir_all(user.path("clip")).unwrap();
    for solver in ["AltProj", "LRPCA"] {
        user.choose_solver(solver);
        user.wait_until(|user| user.session().is_fitted() || user.session().stopped().is_some());
        assert_eq!(user.session().stopped(), None);
    }
    assert!(user.sees("AltProj is fitted on"));
}

#[test]
fn a_cancelled_solve_is_not_exported_and_can_be_started_again() {
    let mut user = User::at_work();
    user.start_an_endless_solve();
    user.click("Cancel solve");
    assert!(user.sees("The solve was cancelled") && user.session().progress().is_none());
    user.press(Modifiers::COMMAND, Key::E);
    assert!(user.sees("These settings have no background"));
    user.key(Key::Escape);
    user.click("Solve again");
    assert!(user.sees("Cancel solve"));
    user.click("Reset iterations");
    user.wait_for_result();
}

#[test]
fn a_bad_value_is_refused_in_place_and_a_failed_solve_says_why() {
    let mut user = User::at_work();
    user.click("Input and memory");
    user.enter("Size", "large");
    assert!(user.sees("Give ") && user.settings() == &Settings::default());
    user.click("What to learn from");
    user.enter("Model", user.path("absent.model"));
    user.wait_for("Cannot read the background model");
    user.click("Reset model");
    user.wait_for_result();
}

#[test]
fn a_failure_names_the_control_that_mends_it_and_shows_it() {
    let mut user = User::at_work();
    user.click("Input and memory");
    user.enter("Memory", "900TiB");
    user.key(Key::S);
    user.wait_for("“Memory” is ");
    assert!(user.sees("this machine has") && !user.sees("--memory") && !user.sees("the setting"));
    user.enter("Memory", "512MiB");
    user.wait_for_result();
}

#[test]
fn regions_are_drawn_reshaped_and_removed_on_the_picture() {
    let mut user = User::at_work();
    user.go_to(13);
    user.key(Key::R);
    user.drag(user.on_picture(2.0, 2.0), user.on_picture(158.0, 44.0));
    user.wait_for_result();
    assert_eq!(
        user.settings().mask.regions[0].points,
        [[2., 2.], [158., 2.], [158., 44.], [2., 44.]]
    );
    assert!(user.sees("1 object,"));

    user.press(Modifiers::SHIFT, Key::R);
    for (x, y) in [(70.0, 1.0), (159.0, 1.0), (159.0, 90.0)] {
        user.click_at(user.on_picture(x, y));
    }
    user.key(Key::Enter);
    user.drag(user.on_picture(70.0, 1.0), user.on_picture(1.0, 1.0) + vec2(0.1, 0.1));
    user.wait_for_result();
    let ignored = &user.settings().mask.regions[1];
    assert_eq!(
        (ignored.kind, &*ignored.points),
        (RegionKind::Exclude, &[[1., 1.], [159., 1.], [159., 90.]][..])
    );
    assert!(user.sees("0 objects"));

    user.key(Key::Delete);
    assert_eq!(user.settings().mask.regions.len(), 1);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.settings().mask.regions.len(), 2);
}

#[test]
fn settings_and_a_model_are_saved_and_loaded() {
    let mut user = User::at_work();
    user.slide("Threshold", 33.0);
    for (purpose, name) in
        [(Purpose::SaveSettings, "door.toml"), (Purpose::SaveModel, "door.model")]
    {
        // As the desktop's dialog would answer.
        let answer = Command::Use(purpose, user.path(name));
        user.harness.state_mut().as_mut().unwrap().shell.commands.push(answer);
        user.wait_for(name);
    }
    user.click("Reset all");
    user.open(&user.path("door.toml"));
    user.open(&user.path("door.model"));
    user.go_to(13);
    assert!(user.sees("Ready, with a saved model") && user.sees("2 objects"));
    assert_eq!(user.settings().mask.threshold, Some(33.0));
}

#[test]
fn a_pinned_result_is_set_against_the_current_one() {
    let mut user = User::at_work();
    user.go_to(13);
    user.key(Key::P);
    user.click("Darker");
    user.key(Key::C);
    user.wait_until(|user| {
        user.sees("2 objects") && user.sees("1 object,") && user.sees("pinned only")
    });
    user.click("Compare");
    assert!(user.sees("darker, pinned both"));
    // Of two boxes of about one size, one is left. Over the clip, 13 of 23 are.
    let shown = user.session().shown().unwrap().agreement.unwrap();
    assert!((shown.share() - 2.0 / 3.0).abs() < 0.03, "{shown:?}");
    assert!(user.sees(&format!("agree {}", shown.text())));
    user.wait_for("over 40 frames");
    let whole = user.harness.get_by_label_contains("over 40 frames").value().unwrap();
    let percent: f64 = whole.split('%').next().unwrap().parse().unwrap();
    assert!((percent - 100.0 * 26.0 / 36.0).abs() < 3.0, "{whole}");
    user.click("Go back");
    assert_eq!(user.settings(), &Settings::default());
}

#[test]
fn all_solvers_are_run_and_scored() {
    let mut user = User::at_work();
    user.click("Compare");
    user.click("Run all solvers");
    user.wait_for("Run all solvers");
    assert!(!user.sees("failed") && user.sees("Agree") && user.sees("100.0%"));
    user.click_button("AltProj");
    assert_eq!(user.settings().fit.solver, Solver::AltProj);
}

#[test]
fn a_schedule_is_trained_on_the_clip_and_used() {
    let mut user = User::at_work();
    user.click("Train");
    user.slide("Layers", 2.0);
    user.slide("Updates", 8.0);
    user.click("Start training");
    user.wait_for("Use this schedule");
    user.click("Use this schedule");
    user.wait_for_result();
    assert_eq!(user.session().solution().unwrap().schedule().unwrap().layers(), 2);
}
