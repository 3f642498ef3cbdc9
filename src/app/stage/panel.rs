//! One panel: its header, its picture, and the pointer on it.

use egui::emath::RectTransform;
use egui::{Align, Layout, Painter, PointerButton, Pos2, Rect, Role, Sense, StrokeKind, Ui};
use egui::{UiBuilder, WidgetInfo, pos2};

use super::pane::{self, Texture};
use super::projection::Projection;
use super::zoom::Zoom;
use super::{Drawing, PaneArea, trails};
use crate::app::session::{ForegroundView, MapView, Pane, Stage, Viewport};
use crate::app::widgets::{self, Icon};

const UNIT: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
const MAPS: [(MapView, &str, &str); 2] = [
    (MapView::Heat, "Heat map", "Where objects spent their time"),
    (MapView::Paths, "Paths", "The ways that objects took"),
];

/// A moving camera's map has its own shape, and none of the frame's coordinates.
fn panorama_aspect(pane: Pane, stage: &Stage) -> Option<f32> {
    stage.shown.filter(|_| pane == Pane::Map)?.panorama_aspect()
}

impl PaneArea {
    pub(super) fn zoom_at(&mut self, factor: f32, anchor: Pos2, body: Rect) {
        self.zoom.zoom_at(factor, anchor, body, self.geometry.aspect, self.geometry.pixels.x);
    }

    /// Where the whole picture lies, for a panel with this body.
    pub(super) fn place(&self, body: Rect) -> Rect {
        self.zoom.place(body, self.geometry.aspect)
    }

    fn projection(&self, body: Rect, stage: &Stage) -> Projection {
        Projection::new(self.geometry, self.place(body), stage.shown)
    }

    pub(super) fn interact(&mut self, ui: &mut Ui, panel: usize, body: Rect, stage: &mut Stage) {
        let response =
            ui.interact(body, egui::Id::unique(("panel", panel)), Sense::click_and_drag());
        let name = pane::name(self.mode.panes()[panel], self.mode.is_comparing());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Picture: {name}")));
        let pane = self.mode.panes()[panel];
        if panorama_aspect(pane, stage).is_some() {
            return;
        }
        let tracks = stage.tracks_shown().filter(|_| self.has_tracks(pane));
        let projection = self.projection(body, stage);
        let projection = if pane == Pane::Map { projection.in_frame() } else { projection };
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

    pub(super) fn header_ui(&mut self, ui: &mut Ui, panel: usize, strip: Rect, stage: &Stage) {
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

    pub(super) fn paint(&mut self, ui: &mut Ui, pane: Pane, body: Rect, stage: &Stage) {
        let (painter, panorama) = (ui.painter_at(body), panorama_aspect(pane, stage));
        let place = panorama.map_or(self.place(body), |aspect| Zoom::default().place(body, aspect));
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
        if panorama.is_some() {
            return;
        }
        self.annotate(&painter, pane, self.projection(body, stage), stage);
        pane::caveat_ui(ui, pane, place.intersect(body), stage);
        if let Some(probe) = self.probe {
            let is_hovered = ui.rect_contains_pointer(body);
            pane::crosshair(&painter, place, probe, self.geometry.pixels, is_hovered);
        }
    }
}
