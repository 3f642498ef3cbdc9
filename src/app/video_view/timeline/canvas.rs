//! Paints the timeline.

use std::ops::Range;

use egui::{Align2, FontId, Mesh, Painter, Rangef, Rect, Shape, Stroke, Visuals, pos2, vec2};

use super::{Column, OUTLYING, RULER_HEIGHT, Scale, highest};
use crate::app::session::Findings;
use crate::app::theme;
use crate::app::widgets::chart::colour as colour_of;
use crate::background::StateLog;
use crate::media::Timeline;
use crate::plot::{Colour, PALETTE};
use crate::subtract::settings::clock;

pub const MARKED: Colour = [242, 181, 68];
pub const MOVING: Colour = [168, 132, 240];
/// Of the band of states at the top of the plot, in points.
const BAND_HEIGHT: f32 = 13.0;

/// The plot, and the ruler above it.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub painter: &'a Painter,
    pub visuals: &'a Visuals,
    pub plot: Rect,
    pub scale: &'a Scale,
}

impl Canvas<'_> {
    pub fn ruler(self) {
        const STEPS_S: [f64; 20] = [
            0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1., 2., 5., 10., 15., 30., 60., 120., 300., 600.,
            900., 1800., 3600., 7200.,
        ];
        let Self { painter, plot, scale, .. } = self;
        let least_s = scale.length_s() * 84.0 / f64::from(plot.width());
        let step_s = STEPS_S.into_iter().find(|&step| step >= least_s);
        let step_s = step_s.unwrap_or((least_s / 21600.0).ceil() * 21600.0);
        let (ink, foot) = (self.visuals.weak_text_color(), plot.top());
        let fifths = |time_s: f64| 5.0 * time_s / step_s;
        for tick in fifths(scale.times_s.start).ceil() as i64..=fifths(scale.times_s.end) as i64 {
            let (time_s, is_major) = (tick as f64 * step_s / 5.0, tick % 5 == 0);
            let (x, length) = (scale.x(time_s), if is_major { 13.0 } else { 3.0 });
            painter.vline(x, foot - length..=foot, (1.0, ink.gamma_multiply(0.5)));
            if is_major && x + 44.0 < plot.right() {
                let (text, place) = (clock(time_s), pos2(x + 4.0, foot - RULER_HEIGHT));
                let text = if step_s < 1.0 { &text } else { &text[..text.len() - 3] };
                let text = text.strip_prefix("0:0").or(text.strip_prefix("0:")).unwrap_or(text);
                painter.text(place, Align2::LEFT_TOP, text, FontId::proportional(11.0), ink);
            }
        }
    }

    pub fn activity(self, columns: &[Column]) {
        let (plot, highest, mut mesh) = (self.plot, highest(columns), Mesh::default());
        let dimmed = self.visuals.weak_text_color().gamma_multiply(0.5);
        for (point, column) in columns.iter().enumerate() {
            let Some(peak) = column.peak else { continue };
            // The square root keeps a small animal visible beside a flash.
            let height = 1.0 + (plot.height() - 6.0) * (peak / highest.max(1e-9)).sqrt();
            let (left, top) = (plot.left() + point as f32, plot.bottom() - height);
            let bar = |from: f32, to: f32| Rect::from_x_y_ranges(left..=left + 1.0, from..=to);
            let colour = if column.is_current { theme::ACCENT } else { dimmed };
            mesh.add_colored_rect(bar(top, plot.bottom()), colour.gamma_multiply(0.5));
            mesh.add_colored_rect(bar(top, (top + 1.5).min(plot.bottom())), colour);
        }
        self.painter.add(mesh);
    }

    /// Frames that stand out, at the top of the plot. A marked frame has a line through all of it.
    pub fn flags(self, columns: &[Column]) {
        let (plot, mut mesh) = (self.plot, Mesh::default());
        for (point, column) in columns.iter().enumerate() {
            let left = plot.left() + point as f32;
            let mut flag = |height: f32, colour| {
                let rect =
                    Rect::from_x_y_ranges(left..=left + 1.0, plot.top()..=plot.top() + height);
                mesh.add_colored_rect(rect, colour);
            };
            if column.camera_moves {
                flag(4.0, colour_of(MOVING));
            }
            if column.is_marked {
                flag(plot.height(), colour_of(MARKED).gamma_multiply(0.35));
                flag(5.0, colour_of(MARKED));
            }
            if column.is_outlying {
                flag(5.0, colour_of(OUTLYING));
            }
        }
        self.painter.add(mesh);
    }

    /// Where frames lie across the plot. They get at least a point.
    fn across(self, timeline: &Timeline, frames: Range<usize>) -> Rangef {
        let [left, right] = [frames.start, frames.end].map(|it| self.scale.x(timeline.time_s(it)));
        Rangef::new(left, right.max(left + 1.0)).intersection(self.plot.x_range())
    }

    /// A band for each state of the scene if it has several, and a notch at each bump of the camera.
    pub fn states(self, timeline: &Timeline, log: &StateLog) {
        let (top, ink) = (self.plot.top(), self.visuals.strong_text_color());
        for span in log.spans().iter().filter(|_| log.spans().len() > 1) {
            let band = Rect::from_x_y_ranges(
                self.across(timeline, span.frames.clone()),
                top..=top + BAND_HEIGHT,
            );
            let colour = colour_of(PALETTE[(span.state + 1) % PALETTE.len()]);
            self.painter.rect_filled(band, 0.0, colour.gamma_multiply(0.6));
            if band.width() > 48.0 {
                let (place, font) =
                    (band.left_center() + vec2(4.0, 0.0), FontId::proportional(10.5));
                self.painter.text(
                    place,
                    Align2::LEFT_CENTER,
                    format!("State {}", span.state),
                    font,
                    ink,
                );
            }
        }
        for x in log.bumps().iter().map(|bump| self.scale.x(timeline.time_s(bump.index))) {
            let notch = vec![pos2(x - 5.0, top), pos2(x + 5.0, top), pos2(x, top + 9.0)];
            self.painter.add(Shape::convex_polygon(notch, colour_of(MOVING), Stroke::NONE));
        }
    }

    /// Along the foot: a bar under each event, and a tick at each crossing and each correction.
    pub fn findings(self, timeline: &Timeline, findings: &Findings) {
        let (foot, mut mesh) = (self.plot.bottom(), Mesh::default());
        let mut bar = |frames: Range<usize>, down: Rangef, colour| {
            let rect = Rect::from_x_y_ranges(self.across(timeline, frames), down);
            rect.is_positive().then(|| mesh.add_colored_rect(rect, colour));
        };
        for event in findings.events.iter().filter(|event| event.region == 0) {
            bar(
                event.first.index..event.last.index + 1,
                Rangef::new(foot + 1.0, foot + 4.0),
                theme::INCLUDED.gamma_multiply(0.7),
            );
        }
        for index in findings.crossings.iter().map(|crossing| crossing.moment.index) {
            bar(index..index, Rangef::new(foot - 8.0, foot), theme::LINE);
        }
        let swaps = findings.settings.results.swaps.iter().filter(|it| it.index < timeline.len());
        for swap in swaps {
            bar(
                swap.index..swap.index,
                Rangef::new(foot - 16.0, foot),
                self.visuals.strong_text_color(),
            );
        }
        self.painter.add(mesh);
    }

    pub fn marks(self, timeline: &Timeline, marked: &Range<usize>) {
        let Self { painter, visuals, plot, scale } = self;
        let ends = [(marked.start, 0, 5.0), (marked.end, timeline.len(), -5.0)];
        for (index, unmarked, inwards) in ends.into_iter().filter(|end| end.0 != end.1) {
            let [x, end] = [index, unmarked].map(|index| scale.x(timeline.time_s(index)));
            let outside = Rect::from_two_pos(pos2(x, plot.top()), pos2(end, plot.bottom()));
            let veil = visuals.panel_fill.gamma_multiply(0.75);
            painter.rect_filled(outside.intersect(plot), 0.0, veil);
            let (top, bottom, tip) = (plot.top() + 1.0, plot.bottom() - 1.0, x + inwards);
            let bracket = vec![pos2(tip, top), pos2(x, top), pos2(x, bottom), pos2(tip, bottom)];
            painter.line(bracket, Stroke::new(2.0, visuals.warn_fg_color));
        }
    }

    pub fn playhead(self, timeline: &Timeline, index: usize) {
        let (ink, foot) = (self.visuals.strong_text_color(), self.plot.top());
        let [x, next] = [index, index + 1].map(|index| self.scale.x(timeline.time_s(index)));
        let frame = Rect::from_x_y_ranges(x..=next, self.plot.y_range());
        self.painter.rect_filled(frame, 0.0, ink.gamma_multiply(0.15));
        self.painter.vline(x, self.plot.y_range(), (1.5, ink));
        let head = vec![pos2(x - 5.5, foot - 8.0), pos2(x + 5.5, foot - 8.0), pos2(x, foot + 1.0)];
        self.painter.add(Shape::convex_polygon(head, ink, Stroke::NONE));
    }
}
