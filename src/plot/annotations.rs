//! Lines, tags and scale bars on a picture, sized to suit it.

use image::RgbImage;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::colour::{Colour, ramp};
use super::draw::FONT;
use super::render::register_font;
use super::scale::{round_step, tick_label};

/// In pixels. Bars would cover much of a picture that is narrower or lower.
const SMALLEST_WITH_BARS: (i32, i32) = (150, 80);

/// Drawing in memory with the embedded font cannot fail, so plotters' results are dropped.
pub struct Annotations<'a> {
    area: DrawingArea<BitMapBackend<'a>, Shift>,
    size: (i32, i32),
    /// The height of text, in pixels.
    em: i32,
}

impl<'a> Annotations<'a> {
    pub fn on(picture: &'a mut RgbImage) -> Self {
        let (width, height) = picture.dimensions();
        _ = register_font();
        let area = BitMapBackend::with_buffer(picture, (width, height)).into_drawing_area();
        let size = (width as i32, height as i32);
        Self { area, size, em: (size.0.min(2 * size.1) / 42).max(12) }
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>) {
        let points = Vec::from_iter(points.into_iter().map(|[x, y]| (x as i32, y as i32)));
        let width = (self.em / 14).max(1) as u32;
        // Dark on light, so that it shows on any ground.
        for stroke in [WHITE.mix(0.6).stroke_width(width + 2), BLACK.stroke_width(width)] {
            _ = self.area.draw(&PathElement::new(&points[..], stroke));
        }
    }

    /// A short text on a disc.
    pub fn tag(&mut self, [x, y]: [f64; 2], text: &str, [red, green, blue]: Colour) {
        let radius = self.em * 5 / 8;
        let inside = |at: f64, side: i32| (at as i32).min(side - radius).max(radius);
        let centre = (inside(x, self.size.0), inside(y, self.size.1));
        _ = self.area.draw(&Circle::new(centre, radius, RGBColor(red, green, blue).filled()));
        self.text(text, centre, HPos::Center, WHITE);
    }

    /// In the bottom left corner. `pixel` is the length of one of the picture's pixels.
    pub fn scale_bar(&mut self, pixel: f64, unit: &str) {
        let length = round_step(f64::from(self.size.0) / 7.0 * pixel);
        let (left, width) = (self.em, (length / pixel).round() as i32);
        let text = format!("{} {unit}", tick_label(length));
        let text_width = text.chars().count() as i32 * self.em / 2;
        let Some([text_y, top, bottom]) = self.backing(left, width.max(text_width)) else { return };
        self.rectangle([(left, top), (left + width, bottom)], BLACK.filled());
        self.text(&text, (left, text_y), HPos::Left, BLACK);
    }

    /// In the bottom right corner: [`ramp`], from one value to another on a logarithmic scale.
    pub fn colour_bar(&mut self, [low, high]: [f64; 2], unit: &str) {
        let (right, width) = (self.size.0 - self.em, (10 * self.em).min(self.size.0 * 2 / 5));
        let Some([text_y, top, bottom]) = self.backing(right - width, width) else { return };
        for step in 0..width {
            let [red, green, blue] = ramp(f64::from(step) / f64::from(width - 1));
            let x = right - width + step;
            self.rectangle([(x, top), (x + 1, bottom)], RGBColor(red, green, blue).filled());
        }
        let label = |value: f64| tick_label(format!("{value:.1e}").parse().unwrap_or(value));
        self.text(&label(low), (right - width, text_y), HPos::Left, BLACK);
        if width >= 8 * self.em {
            self.text(
                &label((low * high).sqrt()),
                (right - width / 2, text_y),
                HPos::Center,
                BLACK,
            );
        }
        self.text(&format!("{} {unit}", label(high)), (right, text_y), HPos::Right, BLACK);
    }

    /// Lays a pale ground for a bar. Returns the middle of its text, and its own top and bottom.
    fn backing(&mut self, left: i32, width: i32) -> Option<[i32; 3]> {
        if self.size.0 < SMALLEST_WITH_BARS.0 || self.size.1 < SMALLEST_WITH_BARS.1 {
            return None;
        }
        let (pad, bottom) = (self.em / 3, self.size.1 - self.em);
        let top = bottom - pad - 1;
        let corners = [(left - pad, top - self.em - pad), (left + width + pad, bottom + pad)];
        self.rectangle(corners, WHITE.mix(0.8).filled());
        Some([top - self.em * 2 / 3, top, bottom])
    }

    fn rectangle(&mut self, corners: [(i32, i32); 2], style: ShapeStyle) {
        _ = self.area.draw(&Rectangle::new(corners, style));
    }

    fn text(&mut self, text: &str, place: (i32, i32), anchor: HPos, colour: RGBColor) {
        let style = (FONT, self.em).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center));
        // The font is a light one, and gains weight when it is drawn twice.
        (0..2).for_each(|_| _ = self.area.draw_text(text, &style, place));
    }
}
