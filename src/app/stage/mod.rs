//! The three panels, and the bar of tools above them.

mod drawing;
mod layout;
mod pane;
mod projection;
mod toolbar;
mod trails;
mod zoom;

use std::collections::HashMap;

use egui::emath::RectTransform;
use egui::{Align, Layout, Margin, Panel, PointerButton, Pos2, Rect, Role, Sense, Ui};
use egui::{Frame, Label, Painter, RichText, StrokeKind, UiBuilder, WidgetInfo, pos2, vec2};

use crate::app::controls::field;
use crate::app::session::{ForegroundView, Geometry, MapView, Pane, PaneViews};
use crate::app::session::{Stage, Stopped, Viewport};
use crate::app::widgets::{self, Icon};
use crate::app::{Command, Shell, labels};
use crate::subtract::Settings;
pub use drawing::{Drawing, Selected, Tool, colour_of};
use layout::HEADER;
use pane::Texture;
use projection::Projection;
pub use toolbar::TOOLS;
pub use trails::ink_of;
use zoom::Zoom;

const UNIT: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
const MAPS: [(MapView, &str, &str); 2] = [
    (MapView::Heat, "Heat map", "Where objects spent their time"),
    (MapView::Paths, "Paths", "The ways that objects took"),
];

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

    fn zoom_at(&mut self, factor: f32, anchor: Pos2, body: Rect) {
        self.zoom.zoom_at(factor, anchor, body, self.geometry.aspect, self.geometry.pixels.x);
    }

    /// Where the whole picture lies, for a panel with this body.
    fn place(&self, body: Rect) -> Rect {
        self.zoom.place(body, self.geometry.aspect)
    }

    fn projection(&self, body: Rect, stage: &Stage) -> Projection {
        Projection::new(self.geometry, self.place(body), stage.shown)
    }

    fn interact(&mut self, ui: &mut Ui, panel: usize, body: Rect, stage: &mut Stage) {
        let response =
            ui.interact(body, egui::Id::unique(("panel", panel)), Sense::click_and_drag());
        let name = pane::name(self.mode.panes()[panel], self.mode.is_comparing());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Picture: {name}")));
        let pane = self.mode.panes()[panel];
        let tracks = stage.tracks_shown().filter(|_| self.has_tracks(pane));
        let projection = self.projection(body, stage);
        let is_taken = self.drawing.interact(&response, projection, tracks, stage.settings);
        if response.dragged() && !(is_taken && response.dragged_by(PointerButton::Primary)) {
            self.zoom.pan(response.drag_delta(), body, self.geometry.aspect);
            ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
        }
        if response.double_clicked() && !is_taken {
            self.toggle_enlarged(panel);
        }
        if let Some(pointer) = response.hover_pos() {
            let factor =
                ui.input(|it| it.zoom_delta() * (it.smooth_scroll_delta().y / 200.0).exp());
            if factor != 1.0 {
                self.zoom_at(factor, pointer, body);
            }
            let point = RectTransform::from_to(self.place(body), UNIT) * pointer;
            self.probe = UNIT.contains(point).then_some(point);
        }
    }

    fn header_ui(&mut self, ui: &mut Ui, panel: usize, strip: Rect, stage: &Stage) {
        ui.painter().rect_filled(strip, 0.0, ui.visuals().faint_bg_color);
        let builder =
            UiBuilder::new().id_salt(panel).max_rect(strip.with_min_x(strip.left() + 8.0));
        let ui = &mut ui.new_child(builder.layout(Layout::right_to_left(Align::Center)));
        let (pane, is_comparing) = (self.mode.panes()[panel], self.mode.is_comparing());
        let (icon, help) = match self.enlarged {
            Some(_) => (Icon::Shrink, "Show all panels".into()),
            None => (Icon::Enlarge, format!("Enlarge: {}", pane::name(pane, is_comparing))),
        };
        if widgets::icon_clicked(ui, icon, &help) {
            self.toggle_enlarged(panel);
        }
        widgets::from_left(ui, |ui| {
            ui.shrink_clip_rect(ui.max_rect());
            match pane {
                Pane::Map => _ = widgets::segments(ui, &mut self.views.map, &MAPS, None),
                _ => pane::title_ui(ui, pane, is_comparing, stage),
            }
        });
    }

    fn has_tracks(&self, pane: Pane) -> bool {
        pane == Pane::Foreground && self.shows_tracks && self.views.view == ForegroundView::Overlay
    }

    /// Tracks, or else the objects' boxes, and then all that the user has drawn.
    fn annotate(&self, painter: &Painter, pane: Pane, projection: Projection, stage: &Stage) {
        let is_tracked = self.has_tracks(pane) && stage.tracks_shown().is_some();
        let is_overlay = self.views.view == ForegroundView::Overlay && pane.shows_mask();
        if is_overlay && !pane.is_difference() && !is_tracked {
            let split = stage.shown.and_then(|shown| shown.split(pane));
            split.inspect(|split| pane::boxes(painter, projection.place(), split));
        }
        let pointer = self.probe.map(|probe| projection.place().lerp_inside(probe.to_vec2()));
        match stage.pinned.filter(|_| pane.is_pinned()) {
            Some(pinned) => Drawing::default().paint(painter, projection, pinned, &[], None),
            // The map has regions, lines and the scale in it already.
            None if pane == Pane::Map => {
                self.drawing.paint_active(painter, projection, stage.settings, pointer)
            }
            None => {
                let counts = if pane == Pane::Foreground { &stage.counts[..] } else { &[] };
                self.drawing.paint(painter, projection, stage.settings, counts, pointer);
            }
        }
        if self.has_tracks(pane) {
            trails::paint(
                painter,
                projection,
                stage.tracks,
                is_tracked,
                self.drawing.selected_track(),
            );
        }
    }

    fn paint(&mut self, ui: &mut Ui, pane: Pane, body: Rect, stage: &Stage) {
        let (painter, place) = (ui.painter_at(body), self.place(body));
        let viewport = Viewport {
            visible: RectTransform::from_to(place, UNIT).transform_rect(body).intersect(UNIT),
            width_px: place.width() * ui.pixels_per_point(),
            max_side: ui.input(|input| input.max_texture_side),
        };
        self.views.panes.push((pane, viewport));

        let Some(tile) = stage.shown.and_then(|shown| shown.tile(pane)) else {
            painter.rect_filled(place, 0.0, ui.visuals().faint_bg_color.gamma_multiply(0.5));
            return pane::message(ui, place.intersect(body), pane::why_empty(pane, stage));
        };
        let texture = self.textures.entry(pane).or_insert_with(|| Texture::new(ui.ctx(), tile));
        let covered = RectTransform::from_to(UNIT, place).transform_rect(tile.place);
        painter.image(texture.holding(tile), covered, UNIT, egui::Color32::WHITE);
        // A mask is as black as its surround.
        let edge = ui.visuals().widgets.noninteractive.bg_stroke;
        painter.rect_stroke(place, 0.0, edge, StrokeKind::Outside);
        self.annotate(&painter, pane, self.projection(body, stage), stage);
        pane::caveat_ui(ui, pane, place.intersect(body), stage);
        if let Some(probe) = self.probe {
            let is_hovered = ui.rect_contains_pointer(body);
            pane::crosshair(&painter, place, probe, self.geometry.pixels, is_hovered);
        }
    }
}
