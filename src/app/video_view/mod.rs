//! The window's view of a recording.

mod compare;
mod figures;
mod outlier_map;
mod pinned;
mod results;
mod status;
mod timeline;
mod train;
mod transport;

use std::path::{Path, PathBuf};

use egui::{CentralPanel, Context, Frame, Margin, Panel, Rect, Ui};

use super::chooser::Purpose;
use super::controls::Source;
use super::stage::{Mode, PaneArea, Tool};
use super::{Command, Shell, controls, side_panels, theme, widgets};
use crate::app::session::{Session, Task};
use crate::objects::Swap;
use crate::rpca::Solver;
use crate::subtract::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Tab {
    Tune,
    Measure,
    Compare,
    Train,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum LeftTab {
    Findings,
    Figures,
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
    outlier_map: outlier_map::OutlierMap,
    tables: results::Tables,
    left_tab: LeftTab,
    tab: Tab,
    /// It ends with a note for the user.
    saving: Option<Task<String>>,
    /// The corrections that it saves.
    swaps_in_saving: Vec<Swap>,
}

fn has_outlier_map(session: &Session) -> bool {
    session.history.settings.fit.solver == Solver::Robpca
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
            outlier_map: outlier_map::OutlierMap::default(),
            tables: results::Tables::default(),
            left_tab: LeftTab::Findings,
            tab: Tab::Tune,
            saving: None,
            swaps_in_saving: Vec::new(),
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
        let is_needed = has_outlier_map(&self.session);
        side_panels::left(ui, shell, is_needed, |ui, shell| self.left_ui(ui, &mut shell.commands));
        side_panels::right(ui, shell, |ui, shell| self.right_ui(ui, shell));
        if self.panes.mode == Mode::Results {
            self.tables_ui(ui, &mut shell.commands);
        }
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
            self.session.saved_swaps.append(&mut self.swaps_in_saving);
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

    fn left_ui(&mut self, ui: &mut Ui, queue: &mut Vec<Command>) {
        let tabs = [
            (LeftTab::Findings, "Findings", "Counts, tracks and events"),
            (LeftTab::Figures, "Figures", "The source, the fit and the solver"),
        ];
        widgets::tabs_ui(ui, &mut self.left_tab, &tabs);
        let session = &mut self.session;
        widgets::scrolled_ui(ui, self.left_tab, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            if self.left_tab == LeftTab::Figures {
                return self.figures.ui(ui, session);
            }
            if has_outlier_map(session) {
                widgets::section_ui(ui, "Outlier map", |ui| self.outlier_map.ui(ui, session));
            }
            results::ui(ui, session, &mut self.panes.drawing, queue);
        });
    }

    fn right_ui(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let tabs = [
            (Tab::Tune, "Tune", "The mask and the background"),
            (Tab::Measure, "Measure", "Tracks, regions, lines, the scale and events"),
            (Tab::Compare, "Compare", "Two results, or all solvers"),
            (Tab::Train, "Train", "A schedule for this clip"),
        ];
        widgets::tabs_ui(ui, &mut self.tab, &tabs);
        let (session, queue) = (&mut self.session, &mut shell.commands);
        widgets::scrolled_ui(ui, self.tab, |ui| match self.tab {
            Tab::Tune => controls::ui(ui, &mut session.history.settings, Source::Recording, queue),
            Tab::Measure => controls::measure::ui(
                ui,
                &mut session.history.settings,
                &mut self.panes.drawing,
                queue,
            ),
            Tab::Compare => {
                self.pinned.ui(ui, session, &mut self.panes.mode, queue);
                self.compare.ui(ui, session);
            }
            Tab::Train => self.train.ui(ui, session, &shell.folder),
        });
    }

    fn tables_ui(&mut self, ui: &mut Ui, queue: &mut Vec<Command>) {
        let room = ui.available_height();
        let frame = Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(8, 2));
        let panel = Panel::bottom("tables").frame(frame).resizable(true).default_size(0.45 * room);
        panel.size_range(100.0..=(0.7 * room).max(100.0)).show(ui, |ui| {
            self.tables.ui(ui, &mut self.session, &mut self.panes.drawing, queue);
        });
    }

    pub fn run(&mut self, command: Command, shell: &mut Shell) {
        if matches!(command, Command::Draw(tool) if tool != Tool::Swap) {
            self.tab = Tab::Measure;
        }
        let Some(command) = self.panes.run(command, shell) else { return };
        let (session, panes) = (&mut self.session, &mut self.panes);
        match command {
            Command::Use(purpose, path) => self.use_file(purpose, path, shell),
            Command::History(by) => session.history.go(by),
            Command::ResetSettings => session.history.settings = Settings::default(),
            Command::Pin if session.is_fitted() => {
                session.pin();
                shell.notices.note("Pinned. Change any setting, then press C to compare.");
            }
            Command::Pin => {
                shell.notices.note("There is nothing to pin until the background is fitted.")
            }
            Command::Compare if session.pinned().is_some() => panes.mode = panes.mode.next(),
            Command::Compare => shell.notices.note("Pin a result first, with P."),
            Command::ToggleResults => panes.toggle_results(),
            Command::ToggleFigures => {
                side_panels::toggle_left(&self.ctx, shell, has_outlier_map(session))
            }
            other => transport::run(&other, session, shell),
        }
    }

    fn use_file(&mut self, purpose: Purpose, path: PathBuf, shell: &mut Shell) {
        let (session, notices) = (&mut self.session, &mut shell.notices);
        let settings = &mut session.history.settings;
        match purpose {
            Purpose::SaveSettings => {
                self.swaps_in_saving = settings.results.swaps.clone();
                self.saving = Some(session.save_settings(path));
            }
            Purpose::SaveModel => {
                let saving = session.save_model(path).map_err(|error| notices.fail(error));
                (self.saving, self.swaps_in_saving) = (saving.ok(), Vec::new());
            }
            _ => {
                if controls::load(purpose, &path, settings, notices)
                    && purpose == Purpose::LoadSettings
                {
                    session.saved_swaps.clone_from(&settings.results.swaps);
                }
            }
        }
    }
}
