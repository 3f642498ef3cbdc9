//! The window's view of a recording.

mod compare;
mod figures;
mod outlier_map;
mod pinned;
mod status;
mod timeline;
mod train;
mod transport;

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use egui::{CentralPanel, Context, Frame, Margin, Panel, Rect, ScrollArea, Ui};

use super::chooser::Purpose;
use super::stage::{self, PaneArea};
use super::{Command, Shell, controls, theme, widgets};
use crate::app::session::{Session, Task};
use crate::rpca::Solver;
use crate::subtract::Settings;

/// Narrower windows start without the figures.
const WIDE_WINDOW: f32 = 1240.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Tab {
    Tune,
    Compare,
    Train,
}

pub struct VideoView {
    pub session: Session,
    ctx: Context,
    panes: PaneArea,
    timeline: timeline::TimelineView,
    figures: figures::Figures,
    compare: compare::Compare,
    pinned: pinned::Pinned,
    train: train::Train,
    tab: Tab,
    /// It ends with a note for the user.
    saving: Option<Task<String>>,
}

fn shows_figures(ctx: &Context, session: &Session, shell: &Shell) -> bool {
    let has_outlier_map = session.history.settings.fit.solver == Solver::Robpca;
    let is_wide = ctx.content_rect().width() >= WIDE_WINDOW;
    shell.preferences.shows_figures.unwrap_or(is_wide || has_outlier_map)
}

fn scrolled_ui(ui: &mut Ui, id: impl egui::AsIdSalt, content: impl FnOnce(&mut Ui)) {
    let area = ScrollArea::vertical().id_salt(id).auto_shrink(false);
    area.show(ui, |ui| Frame::new().inner_margin(Margin::symmetric(12, 8)).show(ui, content));
}

impl VideoView {
    pub fn open(ctx: &Context, path: &Path) -> Self {
        Self {
            session: Session::open(ctx, path, Settings::default()),
            ctx: ctx.clone(),
            panes: PaneArea::default(),
            timeline: timeline::TimelineView::default(),
            figures: figures::Figures::default(),
            compare: compare::Compare::default(),
            pinned: pinned::Pinned::default(),
            train: train::Train::default(),
            tab: Tab::Tune,
            saving: None,
        }
    }

    /// Returns the room that the pictures have.
    pub fn ui(&mut self, ui: &mut Ui, shell: &mut Shell, is_exporting: bool) -> Rect {
        self.collect(shell);
        self.advance(shell, is_exporting);
        let frame = Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(10, 0));
        Panel::bottom("status").frame(frame).exact_size(38.0).resizable(false).show(ui, |ui| {
            status::ui(ui, &mut self.session, self.panes.probe, &mut shell.commands);
        });
        Panel::bottom("timeline").frame(frame).resizable(false).show(ui, |ui| {
            transport::ui(ui, &mut self.session, &self.timeline, shell);
            self.timeline.ui(ui, &mut self.session);
        });
        self.side_panels_ui(ui, shell);
        // So that the pictures answer a control in the same screen frame.
        self.advance(shell, is_exporting);
        let surround = Frame::new().fill(theme::surround(ui.visuals()));
        let panes = CentralPanel::default().frame(surround).show(ui, |ui| {
            self.panes.ui(ui, &mut self.session.stage(), shell);
        });
        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            self.session.history.settle();
        }
        self.advance(shell, is_exporting);
        panes.response.rect
    }

    fn collect(&mut self, shell: &mut Shell) {
        if let Some(message) = shell.notices.collect(&mut self.saving, drop) {
            shell.notices.note(message);
        }
        self.compare.collect(&mut shell.notices);
        self.pinned.collect(&mut shell.notices);
        self.train.collect(&mut shell.notices);
    }

    fn advance(&mut self, shell: &mut Shell, is_exporting: bool) {
        let is_busy = is_exporting || self.compare.is_running() || self.train.is_running();
        let loops = shell.preferences.loops;
        self.session.advance(&self.panes.views, loops, is_busy, &mut shell.notices);
    }

    fn side_panels_ui(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let frame = Frame::new().fill(ui.visuals().panel_fill);
        if shows_figures(ui.ctx(), &self.session, shell) {
            let panel = Panel::left("figures").frame(frame).size_range(220.0..=480.0);
            let panel = panel.default_size(shell.preferences.figures_width).show(ui, |ui| {
                scrolled_ui(ui, "figures", |ui| self.figures.ui(ui, &mut self.session));
            });
            shell.preferences.figures_width = panel.response.rect.width();
        }
        if shell.preferences.shows_settings {
            let panel = Panel::right("settings").frame(frame).size_range(296.0..=480.0);
            let panel = panel.default_size(shell.preferences.settings_width);
            let panel = panel.show(ui, |ui| self.tabs_ui(ui, shell));
            shell.preferences.settings_width = panel.response.rect.width();
        }
    }

    fn tabs_ui(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let tabs =
            [(Tab::Tune, "Tune", ""), (Tab::Compare, "Compare", ""), (Tab::Train, "Train", "")];
        let frame = Frame::new().inner_margin(Margin { left: 12, right: 12, top: 6, bottom: 0 });
        let width = Some(ui.available_width() - frame.inner_margin.sum().x);
        frame.show(ui, |ui| widgets::segments(ui, &mut self.tab, &tabs, width));
        let (session, queue) = (&mut self.session, &mut shell.commands);
        scrolled_ui(ui, self.tab, |ui| match self.tab {
            Tab::Tune => {
                controls::ui(ui, &mut session.history.settings, &mut self.panes.regions, queue)
            }
            Tab::Compare => {
                self.pinned.ui(ui, session, &mut self.panes.mode, queue);
                self.compare.ui(ui, session);
            }
            Tab::Train => self.train.ui(ui, session, &shell.folder),
        });
    }

    pub fn run(&mut self, command: Command, shell: &mut Shell) {
        let (session, panes) = (&mut self.session, &mut self.panes);
        match command {
            Command::Use(purpose, path) => self.use_file(purpose, path, shell),
            Command::History(by) => session.history.go(by),
            Command::ResetSettings => session.history.settings = Settings::default(),
            Command::Enlarge(panel) => panes.toggle_enlarged(panel),
            Command::NextForegroundView => {
                shell.preferences.foreground = stage::view_after(shell.preferences.foreground);
            }
            Command::ZoomToFit => panes.zoom = Default::default(),
            Command::ActualSize => panes.zoom_by(panes.magnification.recip()),
            Command::ZoomIn => panes.zoom_by(2.0),
            Command::ZoomOut => panes.zoom_by(0.5),
            Command::Draw(kind) => panes.regions.toggle(kind),
            Command::Pin if session.is_fitted() => {
                session.pin();
                shell.notices.note("Pinned. Change any setting, then press C to compare.");
            }
            Command::Pin => {
                shell.notices.note("There is nothing to pin until the background is fitted.")
            }
            Command::Compare if session.pinned().is_some() => panes.mode = panes.mode.next(),
            Command::Compare => shell.notices.note("Pin a result first, with P."),
            Command::ToggleFigures => {
                shell.preferences.shows_figures = Some(!shows_figures(&self.ctx, session, shell))
            }
            Command::ToggleSettings => shell.preferences.shows_settings ^= true,
            other => transport::run(&other, session, shell),
        }
    }

    fn use_file(&mut self, purpose: Purpose, path: PathBuf, shell: &mut Shell) {
        let (session, notices) = (&mut self.session, &mut shell.notices);
        let key = match purpose {
            Purpose::LoadModel => "model",
            Purpose::LoadSchedule => "schedule",
            Purpose::FitOn => "fit-on",
            Purpose::SaveSettings => return self.saving = Some(session.save_settings(path)),
            Purpose::SaveModel => {
                self.saving = session.save_model(path);
                if self.saving.is_none() {
                    notices.fail(anyhow!("the background is not fitted yet, so it is not saved"));
                }
                return;
            }
            Purpose::LoadSettings => {
                let mut settings = Settings::default();
                return match settings.load(&path) {
                    Ok(()) => {
                        session.history.settings = settings;
                        notices.note(format!("Loaded the settings in {}", path.display()));
                    }
                    Err(error) => notices.fail(error),
                };
            }
            Purpose::Open | Purpose::OpenFolder | Purpose::ExportFolder => return,
        };
        session.history.settings.set(key, path).unwrap_or_else(|error| notices.fail(error));
    }
}
