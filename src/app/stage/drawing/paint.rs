//! Paints regions, lines, the scale and the sketch on a picture.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};

use super::reshape::middles;
use super::sketch::Sketch;
use super::{Drawing, Selected, Tool};
use crate::app::stage::projection::Projection;
use crate::app::theme;
use crate::mask::{Region, RegionKind};
use crate::objects::{Line, Scale};
use crate::plot::round_step;
use crate::subtract::Settings;

pub fn colour_of(kind: RegionKind) -> Color32 {
    match kind {
        RegionKind::Include => theme::INCLUDED,
        RegionKind::Zone => theme::ZONE,
        RegionKind::Exclude => theme::EXCLUDED,
    }
}

/// A line in a colour, on a shadow that sets it off from any picture.
fn strokes(colour: Color32) -> [Stroke; 2] {
    [Stroke::new(3.0, Color32::from_black_alpha(120)), Stroke::new(1.5, colour)]
}

/// Text on a colour, moved into view if its anchor is near. It is left out if it is wider than `room`.
pub fn tag(painter: &Painter, at: Pos2, anchor: Align2, text: &str, fill: Color32, room: f32) {
    let ink = if fill.intensity() < 0.2 { Color32::WHITE } else { Color32::BLACK };
    let text = painter.layout_no_wrap(text.into(), FontId::proportional(11.0), ink);
    let (rect, view) = (anchor.anchor_size(at, text.size() + vec2(8.0, 1.0)), painter.clip_rect());
    if rect.width() <= room && view.expand(8.0).contains(at) {
        let corner = rect.min.min(view.max - rect.size()).max(view.min);
        painter.rect_filled(Rect::from_min_size(corner, rect.size()), 2.0, fill);
        painter.galley(corner + vec2(4.0, 0.5), text, ink);
    }
}

#[derive(Clone, Copy)]
struct Brush<'a> {
    painter: &'a Painter,
    projection: Projection,
}

impl Brush<'_> {
    fn path(self, points: Vec<Pos2>, colour: Color32) {
        self.painter.extend(strokes(colour).map(|stroke| Shape::line(points.clone(), stroke)));
    }

    fn handles(self, centres: impl IntoIterator<Item = Pos2>, radius: f32, fill: Color32) {
        for centre in centres {
            self.painter.circle(centre, radius, fill, Stroke::new(1.0, Color32::BLACK));
        }
    }

    fn region(self, region: &Region, is_selected: bool) {
        let (outline, colour) = (self.projection.outline(region), colour_of(region.kind));
        let bounds = Rect::from_points(&outline);
        if !self.painter.clip_rect().intersects(bounds) {
            return;
        }
        self.painter.extend(strokes(colour).map(|it| Shape::closed_line(outline.clone(), it)));
        let corner = outline.iter().min_by(|a, b| (a.x + a.y).total_cmp(&(b.x + b.y)));
        let (at, anchor) = match corner.filter(|_| region.radius.is_none()) {
            Some(&corner) => (corner, Align2::LEFT_TOP),
            None => (bounds.center_top(), Align2::CENTER_CENTER),
        };
        if !region.name.is_empty() {
            tag(self.painter, at, anchor, &region.name, colour, 0.6 * bounds.width());
        }
        if is_selected && region.radius.is_some() {
            let rim = [bounds.left_center(), bounds.right_center(), bounds.center_bottom()];
            self.handles(rim, 4.0, Color32::WHITE);
        } else if is_selected {
            self.handles(middles(&outline), 2.5, colour);
            self.handles(outline, 4.0, Color32::WHITE);
        }
    }

    /// On each side, an arrow with the count of those that have crossed to there.
    fn line(self, line: &Line, counts: Option<[usize; 2]>, is_selected: bool) {
        let ends @ [from, to] = line.ends.map(|end| self.projection.screen(end));
        self.path(ends.into(), theme::LINE);
        let (along, length) = ((to - from).normalized(), from.distance(to));
        let normal = vec2(line.normal().x as f32, line.normal().y as f32);
        let across = along.rot90() * along.rot90().dot(normal).signum();
        let counts = counts.into_iter().flatten().zip(line.directions());
        for (way, (count, direction)) in [-across, across].into_iter().zip(counts) {
            let foot = from.lerp(to, 0.5) + 3.0 * way;
            let arrow = vec![foot - 5.0 * along, foot + 8.0 * way, foot + 5.0 * along];
            self.painter.add(Shape::convex_polygon(arrow, theme::LINE, (1.0, Color32::BLACK)));
            let anchor = match direction {
                "left" => Align2::RIGHT_CENTER,
                "right" => Align2::LEFT_CENTER,
                "up" => Align2::CENTER_BOTTOM,
                _ => Align2::CENTER_TOP,
            };
            let (text, fill) = (format!("{count} {direction}"), Color32::from_black_alpha(200));
            tag(self.painter, foot + 11.0 * way, anchor, &text, fill, 2.0 * length);
        }
        let anchor = if from.x <= to.x { Align2::LEFT_BOTTOM } else { Align2::RIGHT_BOTTOM };
        tag(self.painter, from - vec2(0.0, 5.0), anchor, &line.name, theme::LINE, length);
        self.handles(ends.into_iter().filter(|_| is_selected), 4.0, Color32::WHITE);
    }

    /// A bar of a round length, at the foot of what the panel shows.
    fn scale(self, scale: &Scale) {
        let visible = self.painter.clip_rect().intersect(self.projection.place());
        let unit = f64::from(self.projection.magnification()) / scale.pixel();
        let length = round_step(f64::from(visible.width()) / 10.0 / unit);
        let start = visible.left_bottom() + vec2(12.0, -12.0);
        let (end, tick) = (start + Vec2::X * (length * unit) as f32, Vec2::UP * 4.0);
        self.path(vec![start + tick, start, end, end + tick], Color32::WHITE);
        let text = format!("{} {}", length as f32, scale.unit);
        let at = end + vec2(6.0, 2.0);
        tag(self.painter, at, Align2::LEFT_BOTTOM, &text, Color32::WHITE, f32::INFINITY);
    }

    fn sketch(self, sketch: &Sketch, pointer: Option<Pos2>) {
        let is_open = !sketch.is_stretched && sketch.prompt.is_none();
        let next = pointer.filter(|_| is_open).map(|pointer| self.projection.source(pointer));
        let points = Vec::from_iter(sketch.points.iter().copied().chain(next));
        let places = Vec::from_iter(points.iter().map(|&point| self.projection.screen(point)));
        let colour = match sketch.tool {
            Tool::Polygon(kind) => colour_of(kind),
            Tool::Circle | Tool::Wells => theme::INCLUDED,
            Tool::Line => theme::LINE,
            Tool::Scale | Tool::Swap => Color32::WHITE,
        };
        let wells = sketch.wells();
        let is_closed = sketch.is_stretched || sketch.tool == Tool::Circle;
        match sketch.region(&points).filter(|_| is_closed) {
            Some(region) => self.region(&region, false),
            None if wells.is_empty() => self.path(places.clone(), colour),
            None => wells.iter().for_each(|well| self.region(well, false)),
        }
        self.handles(places.into_iter().take(sketch.points.len()), 4.0, Color32::WHITE);
    }
}

impl Drawing {
    /// `counts` has the crossings of each line so far, in each of its directions.
    pub fn paint(
        &self,
        painter: &Painter,
        projection: Projection,
        settings: &Settings,
        counts: &[[usize; 2]],
        pointer: Option<Pos2>,
    ) {
        let brush = Brush { painter, projection: projection.of_shapes() };
        for (index, region) in settings.mask.regions.iter().enumerate() {
            brush.region(region, self.selected == Some(Selected::Region(index)));
        }
        for (index, line) in settings.results.lines.iter().enumerate() {
            let is_selected = self.selected == Some(Selected::Line(index));
            brush.line(line, counts.get(index).copied(), is_selected);
        }
        settings.results.scale.iter().for_each(|scale| brush.scale(scale));
        self.sketch.iter().for_each(|sketch| brush.sketch(sketch, pointer));
    }

    /// Only the selected shape, and the sketch.
    pub fn paint_active(
        &self,
        painter: &Painter,
        projection: Projection,
        settings: &Settings,
        pointer: Option<Pos2>,
    ) {
        let brush = Brush { painter, projection: projection.in_frame() };
        match self.selected {
            Some(Selected::Region(index)) => {
                settings.mask.regions.get(index).map(|it| brush.region(it, true))
            }
            Some(Selected::Line(index)) => {
                settings.results.lines.get(index).map(|it| brush.line(it, None, true))
            }
            _ => None,
        };
        self.sketch.iter().for_each(|sketch| brush.sketch(sketch, pointer));
    }

    pub fn hint_ui(&self, ui: &mut Ui, strip: Rect) {
        let Some(sketch) = &self.sketch else { return };
        ui.painter().rect_filled(strip, 0.0, theme::ACCENT);
        let text = egui::RichText::new(sketch.hint()).color(Color32::WHITE);
        ui.place(strip, egui::Label::new(text).truncate());
    }
}
