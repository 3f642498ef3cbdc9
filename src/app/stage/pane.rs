//! What is drawn in one panel beside its picture.

use std::sync::Arc;

use egui::emath::RectTransform;
use egui::{
    Align2, Color32, ColorImage, Context, FontId, Frame, Label, Margin, Painter, Pos2, Rect,
};
use egui::{RichText, StrokeKind, TextureHandle, TextureId, TextureOptions, Ui, UiBuilder};
use egui::{TextureFilter, Vec2, vec2};

use crate::app::session::{CURRENT_COLOUR, DIFFERENCE_GAIN, PINNED_COLOUR};
use crate::app::session::{Fitted, Pane, Quality, Split, Stage, Tile};
use crate::app::theme;
use crate::app::widgets::{counted, key_ui};

/// A tile on the graphics card.
pub struct Texture {
    handle: TextureHandle,
    image: Arc<ColorImage>,
}

fn options_of(tile: &Tile) -> TextureOptions {
    let magnification =
        if tile.crop.is_magnified { TextureFilter::Nearest } else { TextureFilter::Linear };
    TextureOptions { magnification, ..TextureOptions::LINEAR }
}

impl Texture {
    pub fn new(ctx: &Context, tile: &Tile) -> Self {
        let image = Arc::clone(&tile.image);
        Self { handle: ctx.load_texture("panel", Arc::clone(&image), options_of(tile)), image }
    }

    /// Uploads the tile if it is a new one.
    pub fn holding(&mut self, tile: &Tile) -> TextureId {
        if !Arc::ptr_eq(&self.image, &tile.image) {
            self.image = Arc::clone(&tile.image);
            self.handle.set(Arc::clone(&tile.image), options_of(tile));
        }
        self.handle.id()
    }
}

pub fn name(pane: Pane, is_comparing: bool) -> &'static str {
    match pane {
        Pane::Background | Pane::Foreground if is_comparing => "Current",
        Pane::Original => "Original",
        Pane::Map => "Map",
        Pane::Background => "Background",
        Pane::Foreground => "Foreground",
        Pane::PinnedBackground | Pane::PinnedForeground => "Pinned",
        Pane::BackgroundDifference | Pane::MaskDifference => "Difference",
    }
}

pub fn title_ui(ui: &mut Ui, pane: Pane, is_comparing: bool, stage: &Stage) {
    ui.strong(name(pane, is_comparing));
    let Some(fitted) = result_in(pane, stage) else { return };
    let remark = match pane {
        Pane::MaskDifference => {
            let agreement = stage.shown.and_then(|shown| shown.agreement);
            agreement.map(|it| ui.label(format!("agree {}", it.text())));
            key_ui(ui, CURRENT_COLOUR, "current only");
            key_ui(ui, PINNED_COLOUR, "pinned only");
            "white in both".into()
        }
        Pane::BackgroundDifference => format!("amplified {DIFFERENCE_GAIN} times"),
        _ if pane.shows_mask() => {
            let objects = counted(fitted.figures.objects as usize, "object");
            format!("{objects}, {:.2}%", 100.0 * fitted.figures.fraction)
        }
        _ => fitted.method(),
    };
    ui.add(Label::new(RichText::new(remark).weak()).truncate());
}

fn result_in<'a>(pane: Pane, stage: &Stage<'a>) -> Option<&'a Fitted> {
    stage
        .shown?
        .split(pane)?
        .fitted
        .as_deref()
        .filter(|_| !matches!(pane, Pane::Original | Pane::Map))
}

/// Marks a picture that an export would not give.
pub fn caveat_ui(ui: &mut Ui, pane: Pane, picture: Rect, stage: &Stage) {
    let (text, help) = match result_in(pane, stage).map(Fitted::quality) {
        Some(Quality::Rough) => {
            ("Rough preview", "From a few frames, until the fit is done. It is never exported.")
        }
        Some(Quality::Previous) => {
            ("Earlier settings", "The result of the settings before, until the new one is done")
        }
        Some(Quality::Final) | None => return,
    };
    let ui = &mut ui.new_child(UiBuilder::new().id_salt(pane).max_rect(picture.shrink(6.0)));
    let badge =
        Frame::new().fill(theme::CAVEAT).corner_radius(4).inner_margin(Margin::symmetric(6, 2));
    badge.show(ui, |ui| ui.colored_label(Color32::BLACK, text).on_hover_text(help));
}

pub fn why_empty(pane: Pane, stage: &Stage) -> &'static str {
    match stage.stopped {
        _ if pane == Pane::Original => "Reading the frame…",
        Some(_) => "No background",
        None if pane == Pane::Map && !stage.tracks.is_empty() => "Drawing the map…",
        None if pane == Pane::Map => "It fills in as objects are tracked.",
        None => "Finding the background…",
    }
}

pub fn message(ui: &Ui, room: Rect, text: &str) {
    let (font, ink) = (FontId::proportional(14.0), ui.visuals().weak_text_color());
    ui.painter_at(room).text(room.center(), Align2::CENTER_CENTER, text, font, ink);
}

pub fn boxes(painter: &Painter, place: Rect, split: &Split) {
    let format = split.frame.planes.format;
    let pixels = Rect::from_min_size(Pos2::ZERO, vec2(format.width as f32, format.height as f32));
    let to_screen = RectTransform::from_to(pixels, place);
    for bounds in split.fitted.iter().flat_map(|fitted| &fitted.boxes) {
        let [left, right] = [bounds.left, bounds.right].map(|x| x as f32);
        let rect = Rect::from_x_y_ranges(left..=right, bounds.top as f32..=bounds.bottom as f32);
        let rect = to_screen.transform_rect(rect).expand(1.5);
        painter.rect_stroke(rect, 0.0, (1.0, theme::OBJECT_BOX), StrokeKind::Outside);
    }
}

/// Shows the pointer's place in every panel, and its pixel once that is large enough.
pub fn crosshair(painter: &Painter, place: Rect, probe: Pos2, pixels: Vec2, is_hovered: bool) {
    let pixel_size = place.size() / pixels;
    for stroke in [(3.0, Color32::from_black_alpha(150)), (1.0, Color32::WHITE)] {
        if pixel_size.x >= 8.0 {
            let corner = place.min + (probe.to_vec2() * pixels).floor() * pixel_size;
            let pixel = Rect::from_min_size(corner, pixel_size);
            painter.rect_stroke(pixel, 0.0, stroke, StrokeKind::Middle);
        } else if !is_hovered {
            let centre = place.lerp_inside(probe.to_vec2());
            for way in [Vec2::LEFT, Vec2::RIGHT, Vec2::UP, Vec2::DOWN] {
                painter.line_segment([centre + 3.0 * way, centre + 8.0 * way], stroke);
            }
        }
    }
}
