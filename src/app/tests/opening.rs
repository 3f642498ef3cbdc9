use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tiff::encoder::{TiffEncoder, colortype::Gray8};
use tiff::tags::Tag;

use super::{User, scene};
use crate::app::preferences::{Preferences, Theme};

#[test]
fn a_clip_opens_solves_and_is_offered_again() {
    let mut user = User::at_work();
    assert!(user.sees("Most at once") && !user.sees("Threshold ζ"));
    user.click("Figures");
    assert!(user.sees("Ready  ·  LRPCA") && user.sees("160 × 96") && user.sees("of 40"));
    user.go_to(13);
    assert!(user.sees("2 objects"));

    user.press(Modifiers::COMMAND, Key::W);
    assert!(user.window().document.session().is_none());
    user.harness.get_by_label_contains(user.folder.path().to_str().unwrap()).click_accesskit();
    user.wait_for_result();
}

#[test]
fn a_file_that_cannot_be_opened_is_explained_and_the_open_clip_stays() {
    let mut user = User::at_work();
    user.slide("Threshold", 33.0);
    std::fs::write(user.path("empty.mp4"), "").unwrap();
    user.open(&user.path("empty.mp4"));
    user.wait_for("the file is empty");
    assert_eq!(
        (user.session().home(), user.settings().mask.threshold),
        (&*user.path("clip"), Some(33.0))
    );
    assert_eq!(user.window().shell.preferences.recent, [user.path("clip")]);
    user.click("Dismiss");
    assert!(!user.sees("the file is empty"));
}

#[test]
fn a_stack_of_several_channels_and_slices_asks_for_each() {
    let mut user = User::with(&scene(), [1024.0, 640.0]);
    let mut stack =
        TiffEncoder::new(std::fs::File::create(user.path("cells.tif")).unwrap()).unwrap();
    for level in 0..16 {
        let mut page = stack.new_image::<Gray8>(32, 32).unwrap();
        let axes = "ImageJ=1.54f\nimages=16\nchannels=2\nslices=2\nframes=4\n";
        page.encoder().write_tag(Tag::ImageDescription, axes).unwrap();
        page.write_data(&[100 + level; 32 * 32]).unwrap();
    }
    drop(stack);
    user.open(&user.path("cells.tif"));
    for label in ["Channel", "Slice"] {
        user.wait_for(&format!("choose one with “{label}”"));
        user.enter(label, "2");
    }
    user.wait_for_result();
    assert_eq!(user.session().timeline().unwrap().len(), 4);
    assert_eq!(user.session().shown().unwrap().current.original.as_bytes()[0], 103);
}

#[test]
fn a_csv_opens_as_a_table() {
    let mut user = User::with(&scene(), [1024.0, 640.0]);
    user.open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tables/untidy.csv").as_ref());
    user.wait_for("19 of 24 rows trusted");
    assert!(user.sees("Chart: Outlier map, robust PCA"));
}

#[test]
fn the_layout_is_kept_for_the_next_run() {
    let mut user = User::at_work();
    user.key(Key::S);
    user.click("View");
    user.click("Light");
    let load = |user: &User| Preferences::load(&user.path("home")).unwrap();
    user.wait_until(|user| load(user).theme == Theme::Light);
    let kept = load(&user);
    assert!(!kept.shows_settings);
    assert_eq!((kept.window_size, kept.recent), ([1440.0, 1200.0], vec![user.path("clip")]));
}

#[test]
fn an_idle_window_asks_for_no_redraw() {
    let mut user = User::at_work();
    user.wait_for_scan();
    user.wait_until(|user| {
        let output = &user.harness.output().viewport_output[&egui::ViewportId::ROOT];
        output.repaint_delay == std::time::Duration::MAX
    });
}

#[test]
fn dropping_is_invited_only_where_it_works() {
    let mut user = User::with(&scene(), [1024.0, 640.0]);
    assert!(user.sees("Drop a video"));
    user.harness.state_mut().as_mut().unwrap().shell.takes_drops = false;
    user.wait_for("Click to choose a video");
    assert!(!user.sees("Drop"));
}
