//! A shape while it is drawn.

use egui::{CursorIcon, PointerButton::Primary};

use super::prompt::Prompt;
use super::{Gesture, Selected, Tool, nearest};
use crate::app::stage::projection::{Point, distance};
use crate::app::stage::trails::track_at;
use crate::mask::{Region, RegionKind};
use crate::objects::Line;
use crate::subtract::Settings;

pub struct Sketch {
    pub tool: Tool,
    pub points: Vec<Point>,
    /// Whether a drag is making the shape.
    pub is_stretched: bool,
    /// Wells and the scale need numbers once their points are placed.
    pub prompt: Option<Prompt>,
    /// The point that is being moved while the prompt is open.
    held: Option<usize>,
    /// The first of two tracks to swap.
    pub picked: Option<usize>,
}

/// The first name of the form `stem1` that is free.
fn fresh_name<'a>(stem: &str, taken: impl Iterator<Item = &'a String> + Clone) -> String {
    let is_free = |name: &String| taken.clone().all(|other| other != name);
    (1..).map(|number| format!("{stem}{number}")).find(is_free).unwrap_or_default()
}

impl Sketch {
    pub fn new(tool: Tool) -> Self {
        let points = Vec::new();
        Self { tool, points, is_stretched: false, prompt: None, held: None, picked: None }
    }

    pub fn take_back(&mut self) {
        match self.prompt {
            Some(_) => *self = Self::new(self.tool),
            None => _ = (self.points.pop(), self.picked.take()),
        }
    }

    /// Returns whether the gesture has completed the shape.
    pub fn draw(&mut self, gesture: Gesture) -> bool {
        let Gesture { response, projection, pointer, origin, .. } = gesture;
        if self.prompt.is_some() {
            self.adjust(gesture);
            return false;
        }
        response.ctx.set_cursor_icon(CursorIcon::Crosshair);
        let (point, is_polygon) =
            (projection.source(pointer), matches!(self.tool, Tool::Polygon(_)));
        if response.drag_started_by(Primary) && self.points.is_empty() {
            (self.points, self.is_stretched) = (vec![projection.source(origin)], true);
        }
        if let (true, Some(&first)) = (self.is_stretched, self.points.first()) {
            self.points = match is_polygon {
                true => vec![first, [point[0], first[1]], point, [first[0], point[1]]],
                false => vec![first, point],
            };
            return response.drag_stopped();
        }
        if !(response.clicked() || response.drag_stopped_by(Primary)) {
            return false;
        }
        let ends = self.points.first().into_iter().chain(self.points.last());
        if nearest(ends.map(|&end| projection.screen(end)), pointer).is_some() {
            return is_polygon;
        }
        self.points.push(point);
        !is_polygon && self.points.len() == 2
    }

    fn adjust(&mut self, gesture: Gesture) {
        let Gesture { response, projection, pointer, origin, .. } = gesture;
        let near = nearest(self.points.iter().map(|&point| projection.screen(point)), origin);
        if response.drag_started_by(Primary) || !response.dragged() {
            self.held = near;
        }
        if let Some(held) = self.held {
            response.ctx.set_cursor_icon(CursorIcon::Grab);
            if response.dragged_by(Primary) {
                self.points[held] = projection.source(pointer);
            }
        }
    }

    /// The region that these points make, with no name yet.
    pub fn region(&self, points: &[Point]) -> Option<Region> {
        let region = match (self.tool, points) {
            (Tool::Polygon(kind), [_, _, _, ..]) => Region::polygon("", kind, points),
            (Tool::Circle, &[from, to]) => {
                let centre = [0, 1].map(|axis| (from[axis] + to[axis]) / 2.0);
                let radius = distance(from, to).round() / 2.0;
                Region::circle("", RegionKind::Include, centre, radius)
            }
            _ => return None,
        };
        // A bow tie's halves cancel, so its first corners count too.
        let corners = Region::polygon("", region.kind, &points[..points.len().min(3)]);
        (region.area().max(corners.area()) >= 1.0).then_some(region)
    }

    /// Adds the shape to the settings, or opens its prompt. A drag with no extent is forgotten.
    pub fn finish(&mut self, settings: &mut Settings) -> Option<Selected> {
        let (regions, lines) = (&mut settings.mask.regions, &mut settings.results.lines);
        if let Some(region) = self.region(&self.points) {
            let stem = match region.kind {
                _ if region.radius.is_some() => "circle",
                RegionKind::Include => "region",
                RegionKind::Zone => "zone",
                RegionKind::Exclude => "excluded",
            };
            let name = fresh_name(stem, regions.iter().map(|region| &region.name));
            regions.push(Region { name, ..region });
            return Some(Selected::Region(regions.len() - 1));
        }
        match (self.tool, &self.points[..]) {
            (Tool::Line, &[from, to]) if from != to => {
                let name = fresh_name("line", lines.iter().map(|line| &line.name));
                lines.push(Line { name, ends: [from, to] });
                return Some(Selected::Line(lines.len() - 1));
            }
            (Tool::Wells, &[first, last]) if first != last => {
                self.prompt = Some(Prompt::for_wells(first, last));
                self.points.insert(1, [last[0], first[1]]);
            }
            (Tool::Scale, &[from, to]) if from != to => self.prompt = Some(Prompt::default()),
            (Tool::Polygon(_), _) if !self.is_stretched => {}
            _ => self.points.clear(),
        }
        self.is_stretched = false;
        None
    }

    /// Once two tracks are picked, swaps them and returns the number of the first.
    pub fn pick(&mut self, gesture: Gesture, settings: &mut Settings) -> Option<usize> {
        let tracks = gesture.tracks?;
        let track = track_at(tracks, gesture.projection, gesture.pointer)?;
        gesture.response.ctx.set_cursor_icon(CursorIcon::PointingHand);
        if !gesture.response.clicked() {
            return None;
        }
        let first = self.picked.replace(track).filter(|&first| first != track)?;
        settings.swap_tracks(tracks, [first, track]);
        Some(first)
    }

    pub fn hint(&self) -> &'static str {
        match self.tool {
            Tool::Wells if self.prompt.is_some() => {
                "Drag the three corner wells onto theirs, if the plate lies askew."
            }
            _ if self.prompt.is_some() => "Drag the ends to adjust them, and give the length.",
            Tool::Polygon(_) if self.points.is_empty() || self.is_stretched => {
                "Drag a rectangle, or click a polygon's corners. Esc cancels."
            }
            Tool::Polygon(_) => "Click more corners. Enter finishes; Backspace takes one back.",
            Tool::Circle => "Drag across the circle, from rim to rim. Esc cancels.",
            Tool::Wells => "Drag from the centre of the first well to that of the last.",
            Tool::Line => "Drag a line across the way that objects take. Esc cancels.",
            Tool::Scale => "Drag along something whose length you know. Esc cancels.",
            Tool::Swap if self.picked.is_some() => "Click the track that should have its number.",
            Tool::Swap => {
                "Go to the first frame after the mix-up, and click one of the two tracks."
            }
        }
    }
}
