//! The three panels, and the bar of tools above them.

mod layout;
mod pane;
mod region_tool;
mod zoom;

use std::collections::HashMap;

use egui::emath::RectTransform;
use egui::{Align, Button, Layout, Margin, Panel, PointerButton, Pos2, Rect, Role, Sense, Ui};
use egui::{Frame, Label, RichText, StrokeKind, UiBuilder, WidgetInfo, pos2, vec2};

use crate::app::controls::field;
use crate::app::session::{ForegroundView, Geometry, Pane, PaneViews, Stage, Stopped, Viewport};
use crate::app::widgets::{self, Icon};
use crate::app::{Command, Shell, labels};
use crate::mask::RegionKind::{Exclude, Include};
use crate::subtract::Settings;
use layout::HEADER;
use pane::Texture;
pub use region_tool::{RegionTool, colour_of};
use zoom::Zoom;

const UNIT: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
const VIEWS: [(ForegroundView, &str, &str); 4] = [
    (ForegroundView::Overlay, "Overlay", "The objects and their boxes, on the original"),
    (ForegroundView::Mask, "Mask", "White where there is an object"),
    (ForegroundView::CutOut, "Cut-out", "The objects alone"),
    (ForegroundView::Residual, "Residual", "Original minus background, around mid-grey"),
];

pub fn view_after(view: ForegroundView) -> ForegroundView {
    VIEWS.iter().skip_while(|it| it.0 != view).nth(1).unwrap_or(&VIEWS[0]).0
}

/// Which three panels are shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Split,
    CompareMasks,
    CompareBackgrounds,
}

impl Mode {
    pub fn next(self) -> Self {
        match self {
            Self::Split => Self::CompareMasks,
            Self::CompareMasks => Self::CompareBackgrounds,
            Self::CompareBackgrounds => Self::Split,
        }
    }

    fn panes(self) -> [Pane; 3] {
        match self {
            Self::Split => [Pane::Original, Pane::Background, Pane::Foreground],
            Self::CompareMasks => [Pane::Foreground, Pane::PinnedForeground, Pane::MaskDifference],
            Self::CompareBackgrounds => {
                [Pane::Background, Pane::PinnedBackground, Pane::BackgroundDifference]
            }
        }
    }
}

#[derive(Default)]
pub struct PaneArea {
    pub mode: Mode,
    pub zoom: Zoom,
    pub regions: RegionTool,
    pub views: PaneViews,
    /// The point under the pointer. The picture spans 0 to 1 each way.
    pub probe: Option<Pos2>,
    /// Screen pixels to a pixel of the picture, in the largest panel.
    pub magnification: f32,
    geometry: Geometry,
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
    pub fn toggle_enlarged(&mut self, panel: usize) {
        self.enlarged = (self.enlarged != Some(panel)).then_some(panel);
    }

    pub fn zoom_by(&mut self, factor: f32) {
        self.wanted_zoom = Some(factor).filter(|factor| factor.is_finite());
    }

    pub fn ui(&mut self, ui: &mut Ui, stage: &mut Stage, shell: &mut Shell) {
        let frame = Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(8, 0));
        Panel::top("tools").frame(frame).exact_size(34.0).resizable(false).show(ui, |ui| {
            ui.horizontal_centered(|ui| self.tools_ui(ui, shell));
        });
        if let Some(Stopped::Failed(message)) = &stage.stopped {
            let frame = Frame::new().fill(ui.visuals().faint_bg_color).inner_margin(8);
            frame.show(ui, |ui| failure_ui(ui, message, stage.settings, &mut shell.commands));
        }
        if stage.pinned.is_none() {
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

        self.geometry = geometry;

        let cells = layout::cells(room, geometry.aspect, shell.preferences.arrangement);
        let cells: Vec<(usize, Rect)> = match self.enlarged {
            Some(panel) => vec![(panel, room)],
            None => cells.into_iter().enumerate().collect(),
        };
        let body = |cell: Rect| cell.with_min_y(cell.top() + HEADER);
        let largest = body(cells[cells.len() - 1].1);
        if let Some(factor) = self.wanted_zoom.take() {
            self.zoom_at(factor, largest.center(), largest);
        }
        self.regions.take_keys(ui.ctx(), &mut stage.settings.mask.regions);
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

        self.views = PaneViews { panes: Vec::new(), view: shell.preferences.foreground };
        for &(panel, cell) in &cells {
            self.header_ui(ui, panel, cell.with_max_y(cell.top() + HEADER), stage);
            self.paint(ui, self.mode.panes()[panel], body(cell), stage);
        }
        self.textures.retain(|pane, _| self.mode.panes().contains(pane));
        self.regions.hint_ui(ui, room.with_max_y(room.top() + HEADER));
    }

    fn zoom_at(&mut self, factor: f32, anchor: Pos2, body: Rect) {
        self.zoom.zoom_at(factor, anchor, body, self.geometry.aspect, self.geometry.pixels.x);
    }

    /// Where the whole picture lies, for a panel with this body.
    fn place(&self, body: Rect) -> Rect {
        self.zoom.place(body, self.geometry.aspect)
    }

    fn tools_ui(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let queue = &mut shell.commands;
        widgets::segments(ui, &mut shell.preferences.foreground, &VIEWS, None);
        if ui.available_width() > 300.0 {
            ui.add_space(8.0);
            for (kind, label) in [(Include, "Watch area"), (Exclude, "Ignore area")] {
                let button = Button::selectable(self.regions.is_drawing(kind), label);
                Command::Draw(kind).attach(ui.add(button), queue);
            }
        }
        widgets::from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let zoom = format!("{:.0}%", 100.0 * self.magnification);
            Command::ActualSize.attach(ui.add(Button::selectable(false, zoom)), queue);
            if !self.zoom.is_fitted() {
                Command::ZoomToFit.attach(ui.button("Fit"), queue);
            }
        });
    }

    fn interact(&mut self, ui: &mut Ui, panel: usize, body: Rect, stage: &mut Stage) {
        let response =
            ui.interact(body, egui::Id::unique(("panel", panel)), Sense::click_and_drag());
        let name = pane::name(self.mode.panes()[panel], self.mode != Mode::Split);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Picture: {name}")));
        let regions = &mut stage.settings.mask.regions;
        let to_screen = self.geometry.to_screen(self.place(body));
        let is_taken = self.regions.interact(&response, to_screen, regions);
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
        let (pane, is_comparing) = (self.mode.panes()[panel], self.mode != Mode::Split);
        let (icon, help) = match self.enlarged {
            Some(_) => (Icon::Shrink, "Show all three panels".into()),
            None => (Icon::Enlarge, format!("Enlarge: {}", pane::name(pane, is_comparing))),
        };
        if widgets::icon_clicked(ui, icon, &help) {
            self.toggle_enlarged(panel);
        }
        widgets::from_left(ui, |ui| {
            ui.shrink_clip_rect(ui.max_rect());
            pane::title_ui(ui, pane, is_comparing, stage);
        });
    }

    fn paint(&mut self, ui: &mut Ui, pane: Pane, body: Rect, stage: &Stage) {
        let (painter, place) = (ui.painter_at(body), self.place(body));
        let viewport = Viewport {
            visible: RectTransform::from_to(place, UNIT).transform_rect(body).intersect(UNIT),
            width_px: place.width() * ui.pixels_per_point(),
            max_side: ui.input(|input| input.max_texture_side),
        };
        self.views.panes.push((pane, viewport));

        let shown = stage.shown;
        let Some((shown, tile)) = shown.and_then(|it| Some((it, it.tile(pane)?))) else {
            painter.rect_filled(place, 0.0, ui.visuals().faint_bg_color.gamma_multiply(0.5));
            return pane::message(ui, place.intersect(body), pane::why_empty(pane, stage));
        };
        let texture = self.textures.entry(pane).or_insert_with(|| Texture::new(ui.ctx(), tile));
        let covered = RectTransform::from_to(UNIT, place).transform_rect(tile.place);
        painter.image(texture.holding(tile), covered, UNIT, egui::Color32::WHITE);
        // A mask is as black as its surround.
        let edge = ui.visuals().widgets.noninteractive.bg_stroke;
        painter.rect_stroke(place, 0.0, edge, StrokeKind::Outside);
        if self.views.view == ForegroundView::Overlay && pane.shows_mask() && !pane.is_difference()
        {
            shown.split(pane).inspect(|split| pane::boxes(&painter, place, split));
        }
        let (tool, settings) = match stage.pinned.filter(|_| pane.is_pinned()) {
            Some(pinned) => (&RegionTool::default(), pinned),
            None => (&self.regions, &*stage.settings),
        };
        tool.paint(&painter, self.geometry.to_screen(place), &settings.mask.regions, self.probe);
        pane::caveat_ui(ui, pane, place.intersect(body), stage);
        if let Some(probe) = self.probe {
            let is_hovered = ui.rect_contains_pointer(body);
            pane::crosshair(&painter, place, probe, self.geometry.pixels, is_hovered);
        }
    }
}
