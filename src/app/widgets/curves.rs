//! A small plot of figures against their step, on a logarithmic scale.

use egui::{Align2, FontId, Pos2, Role, Sense, Stroke, Ui, WidgetInfo, pos2, remap, vec2};

use super::chart::{colour, key_ui};
use crate::plot::{Colour, round_step};
use crate::table::four_digits;

/// Longer curves are thinned out.
const MOST_DRAWN: usize = 500;

pub struct Curve {
    pub name: String,
    pub colour: Colour,
    pub points: Vec<[f64; 2]>,
}

pub struct Curves<'a> {
    pub title: &'a str,
    /// What x counts.
    pub step_name: &'a str,
    pub curves: Vec<Curve>,
    pub height: f32,
    /// Shown while there is no point.
    pub empty: &'a str,
}

/// Rising values that enclose the range: powers of ten, or finer steps if it is narrow.
fn ticks(low: f64, high: f64) -> Vec<f64> {
    let step = round_step(((high - low) / 3.0).max(high / 50.0));
    if high < 4.0 * low && step < low {
        let first = (low / step).floor() as i32;
        let steps = first..=((high / step).ceil() as i32).max(first + 1);
        return steps.map(|count| f64::from(count) * step).collect();
    }
    let (first, last) = (low.log10().floor() as i32, high.log10().ceil() as i32);
    let stride = (last - first + 3) / 4;
    let powers = (first..last + stride).step_by(stride as usize);
    powers.map(|power| 10_f64.powi(power)).collect()
}

impl Curves<'_> {
    pub fn ui(mut self, ui: &mut Ui) {
        super::hint(ui, self.title);
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), self.height), Sense::hover());
        let name = format!("Chart: {}", self.title);
        response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, &name));
        let (painter, ink) = (ui.painter_at(rect), ui.visuals().weak_text_color());
        let write = |place: Pos2, anchor, text: &str| {
            painter.text(place, anchor, text, FontId::proportional(10.5), ink)
        };
        painter.rect_filled(rect, 4.0, ui.visuals().extreme_bg_color);

        for curve in &mut self.curves {
            curve.points.retain(|[_, y]| *y > 0.0 && y.is_finite());
        }
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        if points().next().is_none() {
            write(rect.center(), Align2::CENTER_CENTER, self.empty);
            return;
        }
        let last = points().map(|[x, _]| *x).fold(2.0, f64::max);
        let low = points().map(|[_, y]| *y).fold(f64::MAX, f64::min);
        let ticks = ticks(low, points().map(|[_, y]| *y).fold(low, f64::max));
        let [low, high] = [ticks[0], ticks[ticks.len() - 1]].map(f64::log10);
        let frame =
            egui::Rect::from_min_max(rect.min + vec2(42.0, 10.0), rect.max - vec2(12.0, 18.0));
        let x_of = |step: f64| remap(step as f32, 1.0..=last as f32, frame.x_range());
        let y_of = |power: f64| remap(power as f32, high as f32..=low as f32, frame.y_range());

        for tick in ticks {
            let y = y_of(tick.log10());
            painter.hline(frame.x_range(), y, Stroke::new(1.0, ink.gamma_multiply(0.22)));
            let is_plain = (1e-3..1e3).contains(&tick);
            let label =
                if is_plain { (tick as f32).to_string() } else { format!("{:e}", tick as f32) };
            write(pos2(frame.left() - 7.0, y), Align2::RIGHT_CENTER, &label);
        }
        let every = round_step((last / 5.0).max(1.0)).ceil() as usize;
        for step in (every..=last as usize).step_by(every) {
            let place = pos2(x_of(step as f64), frame.bottom() + 4.0);
            write(place, Align2::CENTER_TOP, &step.to_string());
        }
        // In reverse, so that the first curve lies on top.
        for curve in self.curves.iter().rev() {
            let drawn = curve.points.iter().step_by(curve.points.len() / MOST_DRAWN + 1);
            let places = Vec::from_iter(drawn.map(|&[x, y]| pos2(x_of(x), y_of(y.log10()))));
            for &place in places.iter().filter(|_| last <= 30.0) {
                painter.circle_filled(place, 2.5, colour(curve.colour));
            }
            painter.line(places, Stroke::new(1.5, colour(curve.colour)));
        }
        if let Some(pointer) = response.hover_pos() {
            let step =
                f64::from(egui::remap_clamp(pointer.x, frame.x_range(), 1.0..=last as f32).round());
            painter.vline(x_of(step), frame.y_range(), Stroke::new(1.0, ink));
            response.on_hover_text_at_pointer(self.values_at(step));
        }
        if self.curves.len() > 1 {
            ui.horizontal_wrapped(|ui| {
                self.curves.iter().for_each(|it| key_ui(ui, it.colour, &it.name))
            });
        }
    }

    fn values_at(&self, step: f64) -> String {
        let values = self.curves.iter().filter_map(|curve| {
            let [_, y] = curve.points.iter().find(|[x, _]| *x == step)?;
            Some(format!("\n{}: {}", curve.name, four_digits(*y)))
        });
        format!("{} {step}{}", self.step_name, values.collect::<String>())
    }
}
