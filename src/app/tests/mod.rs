//! Tests that drive the whole window by its labels, keys and pointer.

mod exporting;
mod measuring;
mod opening;
mod tuning;
mod viewing;
#[cfg(feature = "video")]
mod watching;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Pos2, Role, Ui, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;

use super::window::Document;
use super::{Shell, Window};
use crate::app::session::Session;
use crate::subtract::Settings;
use crate::synthetic::scenes::{Actor, Scene, Shape};

/// Only a fault takes this long, however loaded the machine is.
const PATIENCE: Duration = Duration::from_secs(300);
const FRAMES: usize = 40;

/// Two boxes of 16×16 pixels: a bright one above in frames 5 to 14, counted from 0, and a dark one
/// below in frames 10 to 14 and from 32 on.
fn scene() -> Scene {
    let boxed = |colour, path: &[_]| Actor::new(Shape::Box, [16, 16], colour, path);
    let actors = vec![
        boxed([250, 250, 30], &[(5, 12.0, 20.0), (14, 147.0, 20.0)]),
        boxed([0, 0, 90], &[(10, 140.0, 70.0), (14, 20.0, 70.0)]),
        boxed([0, 0, 90], &[(32, 12.0, 70.0), (39, 138.0, 70.0)]),
    ];
    Scene { actors, ..Scene::empty(160, 96, FRAMES, 1) }
}

struct User {
    harness: Harness<'static, Option<Window>>,
    /// Holds the sequence `clip`, the preferences and all outputs.
    folder: TempDir,
}

impl User {
    /// Before the welcome screen, with the scene on disk.
    fn with(scene: &Scene, size: [f32; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        scene.write(&folder.path().join("clip")).unwrap();
        let home = folder.path().join("home");
        let show = move |ui: &mut Ui, window: &mut Option<Window>| {
            let start = || Window::new(ui.ctx(), Shell::load(home.clone()), None);
            window.get_or_insert_with(start).show(ui);
        };
        Self { harness: Harness::builder().with_size(size).build_ui_state(show, None), folder }
    }

    fn at_work_on(scene: &Scene) -> Self {
        let mut user = Self::with(scene, [1440.0, 1200.0]);
        user.open(&user.path("clip"));
        user.wait_for_result();
        user
    }

    fn at_work() -> Self {
        Self::at_work_on(&scene())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn window(&self) -> &Window {
        self.harness.state().as_ref().unwrap()
    }

    fn session(&self) -> &Session {
        self.window().document.session().expect("a video is open")
    }

    fn session_mut(&mut self) -> &mut Session {
        match &mut self.harness.state_mut().as_mut().unwrap().document {
            Document::Video(video) => &mut video.session,
            _ => panic!("no video is open"),
        }
    }

    fn settings(&self) -> &Settings {
        &self.session().history.settings
    }

    fn sees(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < PATIENCE, "still waiting in {:#?}", self.harness.root());
            std::thread::sleep(Duration::from_millis(5));
            self.harness.step();
        }
        self.harness.run_steps(2);
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        self.wait_until(|user| user.sees(text));
    }

    #[track_caller]
    fn wait_for_result(&mut self) {
        self.wait_until(|user| {
            user.window().document.session().is_some_and(Session::shows_the_result)
        });
    }

    #[track_caller]
    fn wait_for_scan(&mut self) {
        self.wait_until(|user| {
            user.session().activity.is_complete() && user.session().has_final_findings()
        });
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click_accesskit();
        self.harness.run_steps(3);
    }

    #[track_caller]
    fn click_button(&mut self, label: &str) {
        self.harness.get_by_role_and_label(Role::Button, label).click_accesskit();
        self.harness.run_steps(3);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(2);
    }

    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Replaces a field's text, and presses Enter.
    #[track_caller]
    fn enter(&mut self, label: &str, text: impl AsRef<Path>) {
        self.harness.get_by_role_and_label(Role::TextInput, label).focus();
        self.harness.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.as_ref().display().to_string()));
        self.key(Key::Enter);
    }

    #[track_caller]
    fn slide(&mut self, label: &str, value: f64) {
        self.harness.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
        self.harness.run_steps(2);
    }

    #[track_caller]
    fn choose_solver(&mut self, label: &str) {
        self.harness.get_by_role_and_label(Role::ComboBox, "Solver").click_accesskit();
        self.harness.run_steps(3);
        self.click(label);
        self.key(Key::Escape);
    }

    fn open(&mut self, path: &Path) {
        self.press(Modifiers::COMMAND, Key::L);
        self.enter("Path", path);
    }

    /// Frames count from 1, as on screen.
    #[track_caller]
    fn go_to(&mut self, frame: usize) {
        let field = self.harness.get_by_role_and_label(Role::SpinButton, "Frame");
        field.set_value_accesskit(frame as f64);
        self.harness.run_steps(2);
        self.wait_for_result();
    }

    /// Where a point of the scene lies in the foreground's panel, while the picture fits it.
    fn on_picture(&self, x: f32, y: f32) -> Pos2 {
        let (panel, size) =
            (self.harness.get_by_label("Picture: Foreground").rect(), Vec2::new(160.0, 96.0));
        panel.center() + (Vec2::new(x, y) - size / 2.0) * (panel.size() / size).min_elem()
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        self.harness.hover_at(from.lerp(to, 0.5));
        self.harness.hover_at(to);
        self.harness.drop_at(to);
        self.harness.run_steps(2);
    }

    fn click_at(&mut self, place: Pos2) {
        self.harness.hover_at(place);
        self.harness.drag_at(place);
        self.harness.drop_at(place);
        self.harness.run_steps(2);
    }

    /// Starts a solve that ends only when it is stopped.
    fn start_an_endless_solve(&mut self) {
        self.click("Solver parameters");
        self.enter("Tolerance", "0");
        self.enter("Iterations", "1000000");
        self.wait_until(|user| {
            !user.session().is_fitted() && user.session().iterations().len() > 3
        });
    }
}
