//! The panels of pictures, and the bar of tools above them.

mod drawing;
mod layout;
mod pane;
mod panel;
mod projection;
mod toolbar;
mod trails;
mod zoom;

use std::collections::HashMap;

use egui::{Frame, Label, Margin, Panel, Pos2, Rect, RichText, Ui, vec2};

use crate::app::controls::field;
use crate::app::session::{ForegroundView, Geometry, Pane, PaneViews, Stage, Stopped};
use crate::app::{Command, Shell, labels};
use crate::subtract::Settings;
pub use drawing::{Drawing, Selected, Tool, colour_of};
use layout::HEADER;
use pane::Texture;
pub use toolbar::TOOLS;
pub use trails::ink_of;
use zoom::Zoom;

/// Which panels are shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Split,
    Results,
    CompareMasks,
    CompareBackgrounds,
}

impl Mode {
    pub fn next(self) -> Self {
        match self {
            Self::Split | Self::Results => Self::CompareMasks,
            Self::CompareMasks => Self::CompareBackgrounds,
            Self::CompareBackgrounds => Self::Split,
        }
    }

    fn is_comparing(self) -> bool {
        matches!(self, Self::CompareMasks | Self::CompareBackgrounds)
    }

    fn panes(self) -> &'static [Pane] {
        match self {
            Self::Results => &[Pane::Foreground, Pane::Map],
            Self::Split => &[Pane::Original, Pane::Background, Pane::Foreground],
            Self::CompareMasks => &[Pane::Foreground, Pane::PinnedForeground, Pane::MaskDifference],
            Self::CompareBackgrounds => {
                &[Pane::Background, Pane::PinnedBackground, Pane::BackgroundDifference]
            }
        }
    }
}

#[derive(Default)]
pub struct PaneArea {
    pub mode: Mode,
    zoom: Zoom,
    pub drawing: Drawing,
    pub views: PaneViews,
    /// The point under the pointer. The picture spans 0 to 1 each way.
    pub probe: Option<Pos2>,
    /// Screen pixels to a pixel of the picture, in the largest panel.
    magnification: f32,
    geometry: Geometry,
    shows_tracks: bool,
    enlarged: Option<usize>,
    /// A zoom by key or button, which waits until the panels' places are known.
    wanted_zoom: Option<f32>,
    textures: HashMap<Pane, Texture>,
}

/// The controls that the message names are right below it, as the settings panel may be hidden.
fn failure_ui(ui: &mut Ui, message: &str, settings: &mut Settings, queue: &mut Vec<Command>) {
    ui.set_min_width(ui.available_width());
    let text = RichText::new(labels::message(message)).color(ui.visuals().error_fg_color);
    ui.add(Label::new(text).wrap().selectable(true));
    ui.allocate_ui(vec2(300.0, 0.0), |ui| {
        for setting in labels::settings_in(message) {
            field::ui(ui, settings, setting.key, queue);
        }
    });
}

impl PaneArea {
    /// Returns the command if it is not about the panels.
    pub fn run(&mut self, command: Command, shell: &mut Shell) -> Option<Command> {
        let preferences = &mut shell.preferences;
        match command {
            Command::Enlarge(panel) => self.toggle_enlarged(panel),
            Command::NextForegroundView => {
                preferences.foreground = toolbar::view_after(preferences.foreground);
            }
            Command::ZoomToFit => self.zoom = Zoom::default(),
            Command::ActualSize => self.zoom_by(self.magnification.recip()),
            Command::ZoomIn => self.zoom_by(2.0),
            Command::ZoomOut => self.zoom_by(0.5),
            Command::Draw(tool) => {
                self.drawing.toggle(tool);
                if tool == Tool::Swap {
                    (preferences.shows_tracks, preferences.foreground) =
                        (true, ForegroundView::Overlay);
                }
            }
            Command::ToggleTracks => preferences.shows_tracks ^= true,
            Command::ToggleSettings => preferences.shows_settings ^= true,
            other => return Some(other),
        }
        None
    }

    pub fn toggle_results(&mut self) {
        self.mode = if self.mode == Mode::Results { Mode::Split } else { Mode::Results };
        self.enlarged = None;
    }

    fn toggle_enlarged(&mut self, panel: usize) {
        self.enlarged = (self.enlarged != Some(panel)).then_some(panel);
    }

    fn zoom_by(&mut self, factor: f32) {
        self.wanted_zoom = Some(factor).filter(|factor| factor.is_finite());
    }

    pub fn ui(&mut self, ui: &mut Ui, stage: &mut Stage, shell: &mut Shell) {
        let frame = Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(8, 0));
        Panel::top("tools").frame(frame).exact_size(34.0).resizable(false).show(ui, |ui| {
            ui.horizontal_centered(|ui| self.toolbar_ui(ui, stage.is_live, shell));
        });
        if let Some(Stopped::Failed(message)) = &stage.stopped {
            let frame = Frame::new().fill(ui.visuals().faint_bg_color).inner_margin(8);
            frame.show(ui, |ui| failure_ui(ui, message, stage.settings, &mut shell.commands));
        }
        if stage.pinned.is_none() && self.mode.is_comparing() {
            self.mode = Mode::Split;
        }
        let room = ui.available_rect_before_wrap();
        let Some(geometry) = stage.geometry else {
            return pane::message(
                ui,
                room,
                stage.stopped.as_ref().map_or("Opening…", |_| "Not open yet"),
            );
        };

        (self.geometry, self.shows_tracks) = (geometry, shell.preferences.shows_tracks);
        self.enlarged.take_if(|panel| *panel >= self.mode.panes().len());
        let cells = match self.mode {
            Mode::Results => layout::pair(room, geometry.aspect).to_vec(),
            _ => layout::cells(room, geometry.aspect, shell.preferences.arrangement).to_vec(),
        };
        let cells: Vec<(usize, Rect)> = match self.enlarged {
            Some(panel) => vec![(panel, room)],
            None => cells.into_iter().enumerate().collect(),
        };
        let body = |cell: Rect| cell.with_min_y(cell.top() + HEADER);
        let largest = body(cells[cells.len() - 1].1);
        if let Some(factor) = self.wanted_zoom.take() {
            self.zoom_at(factor, largest.center(), largest);
        }
        self.drawing.take_keys(ui.ctx(), stage.settings);
        let probe = self.probe.take();
        for &(panel, cell) in &cells {
            self.interact(ui, panel, body(cell), stage);
        }
        let width_px = self.place(largest).width() * ui.pixels_per_point();
        let magnification =
            std::mem::replace(&mut self.magnification, width_px / geometry.pixels.x);
        // The bars that show these were drawn before the panels.
        if (probe, magnification) != (self.probe, self.magnification) {
            ui.ctx().request_repaint();
        }

        (self.views.panes, self.views.view) = (Vec::new(), shell.preferences.foreground);
        for &(panel, cell) in &cells {
            self.header_ui(ui, panel, cell.with_max_y(cell.top() + HEADER), stage);
            self.paint(ui, self.mode.panes()[panel], body(cell), stage);
        }
        self.textures.retain(|pane, _| self.mode.panes().contains(pane));
        self.drawing.hint_ui(ui, room.with_max_y(room.top() + HEADER));
        self.drawing.prompt_ui(
            ui.ctx(),
            room.center_top() + vec2(0.0, HEADER + 6.0),
            stage.settings,
        );
    }
}
