//! The window's view of a camera.

mod dialog;
mod figures;
mod record;

use std::path::Path;

use egui::{CentralPanel, Context, Frame, Margin, Panel, Rect, Ui};

use super::chooser::Purpose;
use super::controls::{self, Source};
use super::session::{Camera, Notices, Task};
use super::stage::{PaneArea, Tool};
use super::{Command, Shell, side_panels, theme, widgets};
use crate::media::Origin;
use crate::subtract::Settings;
pub use dialog::{Answer, CameraDialog};
use record::RecordDialog;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Tab {
    Tune,
    Measure,
}

pub struct CameraView {
    pub camera: Camera,
    ctx: Context,
    panes: PaneArea,
    tab: Tab,
    pub record: RecordDialog,
    /// It ends with a note for the user.
    saving: Option<Task<String>>,
}

impl CameraView {
    pub fn open(ctx: &Context, origin: Origin) -> Self {
        Self {
            camera: Camera::open(ctx, origin),
            ctx: ctx.clone(),
            panes: PaneArea::default(),
            tab: Tab::Tune,
            record: RecordDialog::default(),
            saving: None,
        }
    }

    /// Returns the room that the pictures have.
    pub fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Rect {
        if let Some(message) = shell.notices.collect(&mut self.saving, drop) {
            shell.notices.note(message);
        }
        self.camera.advance(&self.panes.views, &mut shell.notices);
        let before = (self.panes.views.clone(), self.camera.history.settings.clone());
        let frame = Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(10, 0));
        Panel::bottom("status").frame(frame).exact_size(38.0).resizable(false).show(ui, |ui| {
            figures::status_ui(ui, &mut self.camera, &mut shell.commands);
        });
        Panel::bottom("activity").frame(frame).resizable(false).show(ui, |ui| {
            figures::activity_ui(ui, &self.camera);
        });
        side_panels::left(ui, shell, false, |ui, shell| {
            widgets::scrolled_ui(ui, "camera", |ui| {
                figures::panel_ui(ui, &self.camera, &mut shell.commands)
            });
        });
        side_panels::right(ui, shell, |ui, shell| self.settings_ui(ui, &mut shell.commands));
        let surround = Frame::new().fill(theme::surround(ui.visuals()));
        let panes = CentralPanel::default().frame(surround).show(ui, |ui| {
            self.panes.ui(ui, &mut self.camera.stage(), shell);
        });
        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            self.camera.history.settle();
        }
        // With a stalled source, no frame would bring the next redraw.
        if before.0 != self.panes.views || before.1 != self.camera.history.settings {
            ui.ctx().request_repaint();
        }
        panes.response.rect
    }

    fn settings_ui(&mut self, ui: &mut Ui, queue: &mut Vec<Command>) {
        let tabs = [
            (Tab::Tune, "Tune", "The mask and the background"),
            (Tab::Measure, "Measure", "Tracks, regions, lines, the scale and events"),
        ];
        widgets::tabs_ui(ui, &mut self.tab, &tabs);
        let (is_recording, settings) =
            (self.camera.recording.is_some(), &mut self.camera.history.settings);
        widgets::scrolled_ui(ui, self.tab, |ui| match self.tab {
            Tab::Tune => controls::ui(ui, settings, Source::Camera, queue),
            Tab::Measure => {
                if is_recording {
                    widgets::hint(
                        ui,
                        "The recording's tables keep the settings that they began with.",
                    );
                }
                controls::measure::ui(ui, settings, &mut self.panes.drawing, queue)
            }
        });
    }

    pub fn run(&mut self, command: Command, shell: &mut Shell) {
        match command {
            Command::Draw(Tool::Swap) => return,
            Command::Draw(_) => self.tab = Tab::Measure,
            _ => {}
        }
        let Some(command) = self.panes.run(command, shell) else { return };
        let history = &mut self.camera.history;
        match command {
            Command::History(by) => history.go(by),
            Command::ResetSettings => history.settings = Settings::default(),
            Command::ToggleFigures => side_panels::toggle_left(&self.ctx, shell, false),
            Command::Use(Purpose::ExportFolder, path) => self.record.set_folder(&path),
            Command::Use(Purpose::SaveSettings, path) => {
                self.saving = Some(self.camera.save_settings(path))
            }
            Command::Use(Purpose::LoadSettings, path) => {
                load_settings(&path, &mut history.settings, &mut shell.notices)
            }
            Command::Use(purpose, path) => {
                _ = controls::load(purpose, &path, &mut history.settings, &mut shell.notices)
            }
            Command::Record if self.camera.recording.is_some() => self.camera.stop_recording(),
            Command::Record | Command::Export if self.camera.recording.is_none() => {
                self.record.open(shell)
            }
            _ => {}
        }
    }
}

/// A file may be a recording's. Its out mark would end the camera, and no control could undo that.
fn load_settings(path: &Path, settings: &mut Settings, notices: &mut Notices) {
    controls::load(Purpose::LoadSettings, path, settings, notices);
    let loaded = settings.clone();
    (settings.start, settings.end, settings.results.swaps) = (None, None, Vec::new());
    (settings.fit.fit_on, settings.fit.fit_start, settings.fit.fit_end) = (None, None, None);
    if *settings != loaded {
        notices.note(format!(
            "Loaded the settings in {}, without a recording's marks, corrections and frames to fit",
            path.display()
        ));
    }
}
