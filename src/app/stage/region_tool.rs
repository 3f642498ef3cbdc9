//! Drawing regions on the pictures, and reshaping them. Points are in the source's pixels.

use egui::emath::RectTransform;
use egui::{Align2, Color32, Context, CursorIcon, FontId, Key, Modifiers, Painter, PointerButton};
use egui::{Pos2, Rect, Response, Shape, Stroke, Ui, pos2, vec2};

use crate::app::theme;
use crate::mask::{Region, RegionKind};

/// How near the pointer must be to a corner or a side, in points on screen.
const REACH: f32 = 8.0;

#[derive(Default)]
pub struct RegionTool {
    /// The kind of the region that is being drawn, and its corners so far.
    drawing: Option<(RegionKind, Vec<Pos2>)>,
    pub selected: Option<usize>,
    dragged: Option<Dragged>,
}

/// What a drag moves.
#[derive(Clone, Copy)]
enum Dragged {
    /// The corner opposite this one, of a new rectangle.
    Rectangle(Pos2),
    Corner(usize),
    /// The region, whose first corner lies this far from the pointer.
    Whole(egui::Vec2),
}

pub fn colour_of(kind: RegionKind) -> Color32 {
    if kind == RegionKind::Include { theme::INCLUDED } else { theme::EXCLUDED }
}

fn corners_of(region: &Region, to_screen: RectTransform) -> Vec<Pos2> {
    region.points.iter().map(|&[x, y]| to_screen * pos2(x as f32, y as f32)).collect()
}

fn stored(point: Pos2) -> [f64; 2] {
    [point.x, point.y].map(|value| f64::from(value.round()))
}

fn sides(corners: &[Pos2]) -> impl Iterator<Item = (Pos2, Pos2)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

fn holds(corners: &[Pos2], point: Pos2) -> bool {
    let crosses = |(from, to): &(Pos2, Pos2)| {
        (from.y <= point.y) != (to.y <= point.y)
            && point.x < from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x)
    };
    sides(corners).filter(crosses).count() % 2 == 1
}

fn nearest(points: impl Iterator<Item = Pos2>, pointer: Pos2) -> Option<usize> {
    let distances = points.map(|point| point.distance(pointer)).enumerate();
    distances.filter(|it| it.1 < REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
}

fn middles(corners: &[Pos2]) -> impl Iterator<Item = Pos2> {
    sides(corners).map(|(from, to)| from.lerp(to, 0.5))
}

/// The pointer on one panel.
#[derive(Clone, Copy)]
struct Gesture<'a> {
    response: &'a Response,
    to_screen: RectTransform,
    pointer: Pos2,
    /// Where the button was pressed, or else the pointer.
    origin: Pos2,
}

impl RegionTool {
    pub fn is_drawing(&self, kind: RegionKind) -> bool {
        self.drawing.as_ref().is_some_and(|(own, _)| *own == kind)
    }

    pub fn toggle(&mut self, kind: RegionKind) {
        let drawing = (!self.is_drawing(kind)).then_some((kind, Vec::new()));
        *self = Self { drawing, ..Self::default() };
    }

    pub fn take_keys(&mut self, ctx: &Context, regions: &mut Vec<Region>) {
        self.selected = self.selected.filter(|&index| index < regions.len());
        let is_elsewhere =
            ctx.text_edit_focused() || ctx.memory(|it| it.top_modal_layer().is_some());
        if is_elsewhere || (self.drawing.is_none() && self.selected.is_none()) {
            return;
        }
        let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::Escape) {
            *self = Self::default();
        } else if pressed(Key::Backspace) || pressed(Key::Delete) {
            match &mut self.drawing {
                Some((_, corners)) => _ = corners.pop(),
                None => _ = self.selected.take().map(|index| regions.remove(index)),
            }
        } else if self.drawing.is_some() && pressed(Key::Enter) {
            self.finish(regions);
        }
    }

    /// Drawing goes on if the corners enclose nothing yet.
    fn finish(&mut self, regions: &mut Vec<Region>) {
        let Some((kind, corners)) = &self.drawing else { return };
        if corners.len() < 3 || Rect::from_points(corners).area() < 1.0 {
            return;
        }
        let stem = if *kind == RegionKind::Include { "area" } else { "ignored" };
        let is_free = |name: &String| regions.iter().all(|region| region.name != *name);
        let name = (1..).map(|number| format!("{stem}{number}")).find(is_free).unwrap_or_default();
        let points: Vec<_> = corners.iter().copied().map(stored).collect();
        regions.push(Region::polygon(&name, *kind, &points));
        *self = Self { selected: Some(regions.len() - 1), ..Self::default() };
    }

    /// Returns whether the primary button's gesture belongs to the regions.
    pub fn interact(
        &mut self,
        response: &Response,
        to_screen: RectTransform,
        regions: &mut Vec<Region>,
    ) -> bool {
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else {
            return false;
        };
        let origin = response.ctx.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
        let (gesture, is_drawing) =
            (Gesture { response, to_screen, pointer, origin }, self.drawing.is_some());
        self.draw(gesture, regions);
        let is_taken = is_drawing || self.reshape(gesture, regions);
        if response.drag_stopped() {
            self.dragged = None;
        }
        is_taken
    }

    fn draw(&mut self, gesture: Gesture, regions: &mut Vec<Region>) {
        let Gesture { response, to_screen, pointer, origin } = gesture;
        let Some((_, corners)) = &mut self.drawing else { return };
        response.ctx.set_cursor_icon(CursorIcon::Crosshair);
        let in_source = |point: Pos2| to_screen.inverse().transform_pos_clamped(point).round();
        let point = in_source(pointer);
        if response.drag_started_by(PointerButton::Primary) && corners.is_empty() {
            self.dragged = Some(Dragged::Rectangle(in_source(origin)));
        }
        if let Some(Dragged::Rectangle(origin)) = self.dragged {
            *corners = vec![origin, pos2(point.x, origin.y), point, pos2(origin.x, point.y)];
            if response.drag_stopped() {
                self.finish(regions);
                // A rectangle with no area is forgotten.
                self.drawing.iter_mut().for_each(|(_, corners)| corners.clear());
            }
        } else if response.clicked() || response.drag_stopped_by(PointerButton::Primary) {
            let ends = corners.first().into_iter().chain(corners.last());
            match nearest(ends.map(|&corner| to_screen * corner), pointer) {
                Some(_) => self.finish(regions),
                None => corners.push(point),
            }
        }
    }

    fn reshape(&mut self, gesture: Gesture, regions: &mut [Region]) -> bool {
        let Gesture { response, to_screen, pointer, origin } = gesture;
        let mut is_on_handle = false;
        if let Some(region) = self.selected.and_then(|index| regions.get_mut(index)) {
            let corners = corners_of(region, to_screen);
            let corner = nearest(corners.iter().copied(), origin);
            let middle = nearest(middles(&corners), origin);
            let is_inside = holds(&corners, origin);
            is_on_handle = corner.or(middle).is_some();
            if is_on_handle || is_inside {
                let icon = if is_on_handle { CursorIcon::Grab } else { CursorIcon::Move };
                response.ctx.set_cursor_icon(icon);
            }
            if response.drag_started_by(PointerButton::Primary) {
                self.dragged = match (corner, middle) {
                    (Some(index), _) => Some(Dragged::Corner(index)),
                    (None, Some(side)) => {
                        region.points.insert(side + 1, region.points[side]);
                        Some(Dragged::Corner(side + 1))
                    }
                    (None, None) => is_inside.then(|| Dragged::Whole(corners[0] - origin)),
                };
            }
            match self.dragged {
                Some(Dragged::Corner(index)) if index < region.points.len() => {
                    region.points[index] =
                        stored(to_screen.inverse().transform_pos_clamped(pointer));
                }
                Some(Dragged::Whole(offset)) => {
                    let place = to_screen.inverse() * (to_screen.to().clamp(pointer) + offset);
                    let (to, from) = (stored(place), region.points[0]);
                    for [x, y] in &mut region.points {
                        (*x, *y) = (*x + to[0] - from[0], *y + to[1] - from[1]);
                    }
                }
                _ => {}
            }
            let is_removed = response.secondary_clicked() && corners.len() > 3;
            if let Some(index) = corner.filter(|_| is_removed) {
                region.points.remove(index);
            }
        }
        if response.clicked() && !is_on_handle {
            self.selected =
                regions.iter().rposition(|it| holds(&corners_of(it, to_screen), pointer));
        }
        self.dragged.is_some() || is_on_handle
    }

    /// `probe` is the pointer's place, where the picture spans 0 to 1 each way.
    pub fn paint(
        &self,
        painter: &Painter,
        to_screen: RectTransform,
        regions: &[Region],
        probe: Option<Pos2>,
    ) {
        let shadow = Stroke::new(3.0, Color32::from_black_alpha(120));
        let handle = |centre: Pos2, radius: f32, fill: Color32| {
            painter.circle(centre, radius, fill, Stroke::new(1.0, Color32::BLACK));
        };
        for (index, region) in regions.iter().enumerate() {
            let (corners, colour) = (corners_of(region, to_screen), colour_of(region.kind));
            for stroke in [shadow, Stroke::new(1.5, colour)] {
                painter.add(Shape::closed_line(corners.clone(), stroke));
            }
            let font = FontId::proportional(11.0);
            let name = painter.layout_no_wrap(region.name.clone(), font, Color32::BLACK);
            let has_room = Rect::from_points(&corners).width() > name.size().x + 12.0;
            let top = corners.iter().min_by(|a, b| (a.x + a.y).total_cmp(&(b.x + b.y)));
            if let Some(&top) = top.filter(|_| has_room) {
                let tag = Rect::from_min_size(top, name.size() + vec2(10.0, 2.0));
                painter.rect_filled(tag, 0.0, colour);
                painter.galley(tag.min + vec2(6.0, 1.0), name, Color32::BLACK);
            }
            if self.selected == Some(index) {
                middles(&corners).for_each(|middle| handle(middle, 2.5, colour));
                corners.iter().for_each(|&corner| handle(corner, 4.0, Color32::WHITE));
            }
        }
        if let Some((kind, corners)) = &self.drawing {
            let corners: Vec<Pos2> = corners.iter().map(|&corner| to_screen * corner).collect();
            let next = probe.map(|probe| to_screen.to().lerp_inside(probe.to_vec2()));
            let last = if self.dragged.is_some() { corners.first().copied() } else { next };
            for stroke in [shadow, Stroke::new(1.5, colour_of(*kind))] {
                painter.line(corners.iter().copied().chain(last).collect(), stroke);
            }
            corners.iter().for_each(|&corner| handle(corner, 4.0, Color32::WHITE));
        }
    }

    pub fn hint_ui(&self, ui: &Ui, strip: Rect) {
        let text = match &self.drawing {
            None => return,
            Some((_, corners)) if corners.is_empty() || self.dragged.is_some() => {
                "Drag a rectangle, or click a polygon's corners. Esc cancels."
            }
            Some(_) => "Click more corners. Enter finishes; Backspace takes one back.",
        };
        let (painter, font) = (ui.painter_at(strip), FontId::proportional(13.0));
        painter.rect_filled(strip, 0.0, theme::ACCENT);
        painter.text(strip.center(), Align2::CENTER_CENTER, text, font, Color32::WHITE);
    }
}
