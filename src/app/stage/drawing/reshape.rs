//! Selecting a shape or a track, and changing a shape by its handles.

use egui::{CursorIcon, PointerButton::Primary, Pos2};

use super::{Drawing, Gesture, REACH, Selected, nearest};
use crate::app::stage::projection::{Point, Projection, distance};
use crate::app::stage::trails::track_at;
use crate::mask::Region;
use crate::objects::Line;
use crate::subtract::Settings;

/// What a drag moves.
#[derive(Clone, Copy)]
pub enum Dragged {
    /// A polygon's corner, or a line's end.
    Point(usize),
    /// The middle of the side after this corner, which becomes a corner itself.
    Side(usize),
    Rim,
    /// The shape, whose first point lies this far from the pointer.
    Whole(Point),
}

fn sides(corners: &[Pos2]) -> impl Iterator<Item = [Pos2; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

pub fn middles(corners: &[Pos2]) -> impl Iterator<Item = Pos2> {
    sides(corners).map(|[from, to]| from.lerp(to, 0.5))
}

fn touches([from, to]: [Pos2; 2], place: Pos2) -> bool {
    let share = (place - from).dot(to - from) / from.distance_sq(to).max(1e-6);
    from.lerp(to, share.clamp(0.0, 1.0)).distance(place) < REACH
}

fn whole(first: Point, projection: Projection, place: Pos2) -> Dragged {
    let point = projection.source(place);
    Dragged::Whole([first[0] - point[0], first[1] - point[1]])
}

fn handle_of_region(region: &Region, projection: Projection, place: Pos2) -> Option<Dragged> {
    let outline = projection.outline(region);
    let handle = match region.radius {
        Some(_) => sides(&outline).any(|side| touches(side, place)).then_some(Dragged::Rim),
        None => (nearest(outline.iter().copied(), place).map(Dragged::Point))
            .or_else(|| nearest(middles(&outline), place).map(Dragged::Side)),
    };
    let is_inside =
        || projection.place().contains(place) && region.contains(projection.source(place));
    handle.or_else(|| is_inside().then(|| whole(region.points[0], projection, place)))
}

fn handle_of_line(line: &Line, projection: Projection, place: Pos2) -> Option<Dragged> {
    let ends = line.ends.map(|end| projection.screen(end));
    let along = touches(ends, place).then(|| whole(line.ends[0], projection, place));
    nearest(ends, place).map(Dragged::Point).or(along)
}

fn move_points(points: &mut [Point], dragged: Dragged, to: Point) {
    match dragged {
        Dragged::Point(index) if index < points.len() => points[index] = to,
        Dragged::Whole(offset) => {
            let by = [0, 1].map(|axis| (to[axis] + offset[axis] - points[0][axis]).round());
            points.iter_mut().for_each(|[x, y]| (*x, *y) = (*x + by[0], *y + by[1]));
        }
        _ => {}
    }
}

/// A track comes before a line, and a small region before a large one.
fn selected_at(gesture: Gesture, settings: &Settings) -> Option<Selected> {
    let Gesture { projection, tracks, pointer, .. } = gesture;
    let track = tracks.and_then(|tracks| track_at(tracks, projection, pointer));
    let is_near = |line| handle_of_line(line, projection, pointer).is_some();
    let line = settings.results.lines.iter().rposition(is_near);
    let regions = settings.mask.regions.iter().enumerate();
    let holding = regions.filter(|(_, it)| handle_of_region(it, projection, pointer).is_some());
    let region = holding.min_by(|a, b| a.1.area().total_cmp(&b.1.area())).map(|it| it.0);
    track.map(Selected::Track).or(line.map(Selected::Line)).or(region.map(Selected::Region))
}

impl Drawing {
    /// Returns whether the gesture is on the selected shape.
    pub(super) fn reshape(&mut self, gesture: Gesture, settings: &mut Settings) -> bool {
        let Gesture { response, projection, pointer, origin, .. } = gesture;
        let (regions, lines) = (&mut settings.mask.regions, &mut settings.results.lines);
        let handle = match self.selected {
            Some(Selected::Region(index)) => handle_of_region(&regions[index], projection, origin),
            Some(Selected::Line(index)) => handle_of_line(&lines[index], projection, origin),
            _ => None,
        };
        let is_on_handle = handle.is_some_and(|it| !matches!(it, Dragged::Whole(_)));
        if handle.is_some() {
            let icon = if is_on_handle { CursorIcon::Grab } else { CursorIcon::Move };
            response.ctx.set_cursor_icon(icon);
        }
        if response.drag_started_by(Primary) || !response.ctx.input(|it| it.pointer.any_down()) {
            self.dragged = handle.filter(|_| response.dragged_by(Primary));
        }
        let (to, dragged) =
            (projection.source(pointer), self.dragged.filter(|_| response.dragged()));
        match (self.selected, dragged) {
            (Some(Selected::Region(index)), Some(Dragged::Side(side))) => {
                regions[index].points.insert(side + 1, to);
                self.dragged = Some(Dragged::Point(side + 1));
            }
            (Some(Selected::Region(index)), Some(Dragged::Rim)) => {
                let radius = distance(regions[index].points[0], to).round().max(1.0);
                regions[index].radius = Some(radius);
            }
            (Some(Selected::Region(index)), Some(dragged)) => {
                move_points(&mut regions[index].points, dragged, to)
            }
            (Some(Selected::Line(index)), Some(dragged)) => {
                let mut line = lines[index].clone();
                move_points(&mut line.ends, dragged, to);
                if line.check().is_ok() {
                    lines[index] = line;
                }
            }
            (Some(Selected::Region(index)), None) if response.secondary_clicked() => {
                let points = &mut regions[index].points;
                if let Some(Dragged::Point(corner)) = handle.filter(|_| points.len() > 3) {
                    points.remove(corner);
                }
            }
            _ => {}
        }
        if response.clicked() && !is_on_handle {
            self.selected = selected_at(gesture, settings);
        }
        dragged.is_some() || is_on_handle
    }
}
