//! What the pointer does on a picture: drawing regions, lines and the scale, reshaping them, and
//! picking tracks.

mod paint;
mod prompt;
mod reshape;
mod sketch;

use egui::{Context, Key, Modifiers, Pos2, Response};

use super::projection::Projection;
use crate::mask::RegionKind;
use crate::objects::TrackFrame;
use crate::subtract::Settings;
pub use paint::{colour_of, tag};
use reshape::Dragged;
use sketch::Sketch;

/// How near the pointer must be to a corner or a side, in points on screen.
const REACH: f32 = 8.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Polygon(RegionKind),
    Circle,
    Wells,
    Line,
    Scale,
    /// Picks two tracks, and exchanges their identities.
    Swap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selected {
    /// By its place in the settings' list.
    Region(usize),
    Line(usize),
    /// By its number.
    Track(usize),
}

#[derive(Default)]
pub struct Drawing {
    /// What is being drawn.
    sketch: Option<Sketch>,
    pub selected: Option<Selected>,
    dragged: Option<Dragged>,
}

/// The pointer on one panel.
#[derive(Clone, Copy)]
struct Gesture<'a> {
    response: &'a Response,
    projection: Projection,
    /// Those of the frame on screen.
    tracks: Option<&'a TrackFrame>,
    pointer: Pos2,
    /// Where the button was pressed, or else the pointer.
    origin: Pos2,
}

/// Which of `points` is within reach of the pointer, and nearest to it.
fn nearest(points: impl IntoIterator<Item = Pos2>, pointer: Pos2) -> Option<usize> {
    let distances = points.into_iter().map(|point| point.distance(pointer)).enumerate();
    distances.filter(|it| it.1 < REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
}

impl Drawing {
    pub fn tool(&self) -> Option<Tool> {
        self.sketch.as_ref().map(|sketch| sketch.tool)
    }

    pub fn toggle(&mut self, tool: Tool) {
        let sketch = (self.tool() != Some(tool)).then(|| Sketch::new(tool));
        *self = Self { sketch, ..Self::default() };
    }

    pub fn selected_track(&self) -> Option<usize> {
        let picked = self.sketch.as_ref().and_then(|sketch| sketch.picked);
        if let Some(Selected::Track(track)) = self.selected { Some(track) } else { picked }
    }

    pub fn take_keys(&mut self, ctx: &Context, settings: &mut Settings) {
        let (regions, lines) = (&mut settings.mask.regions, &mut settings.results.lines);
        self.selected.take_if(|selected| match *selected {
            Selected::Region(index) => index >= regions.len(),
            Selected::Line(index) => index >= lines.len(),
            Selected::Track(_) => false,
        });
        let is_elsewhere =
            ctx.text_edit_focused() || ctx.memory(|it| it.top_modal_layer().is_some());
        if is_elsewhere || (self.sketch.is_none() && self.selected.is_none()) {
            return;
        }
        let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::Escape) {
            *self = Self::default();
        } else if pressed(Key::Backspace) || pressed(Key::Delete) {
            match (&mut self.sketch, self.selected.take()) {
                (Some(sketch), _) => sketch.take_back(),
                (_, Some(Selected::Region(index))) => _ = regions.remove(index),
                (_, Some(Selected::Line(index))) => _ = lines.remove(index),
                (_, track) => self.selected = track,
            }
        } else if self.tool().is_some_and(|it| matches!(it, Tool::Polygon(_)))
            && pressed(Key::Enter)
        {
            self.finish(settings);
        }
    }

    /// Drawing goes on if the sketch is not yet a shape.
    fn finish(&mut self, settings: &mut Settings) {
        if let Some(selected) = self.sketch.as_mut().and_then(|sketch| sketch.finish(settings)) {
            *self = Self { selected: Some(selected), ..Self::default() };
        }
    }

    /// Returns whether the primary button's gesture is taken, and so does not pan.
    pub fn interact(
        &mut self,
        response: &Response,
        projection: Projection,
        tracks: Option<&TrackFrame>,
        settings: &mut Settings,
    ) -> bool {
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else {
            return false;
        };
        let origin = response.ctx.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
        let gesture =
            Gesture { response, projection: projection.of_shapes(), tracks, pointer, origin };
        match &mut self.sketch {
            Some(sketch) if sketch.tool == Tool::Swap => {
                if let Some(track) = sketch.pick(gesture, settings) {
                    *self = Self { selected: Some(Selected::Track(track)), ..Self::default() };
                }
            }
            Some(sketch) => {
                if sketch.draw(gesture) {
                    self.finish(settings);
                }
            }
            None => return self.reshape(gesture, settings),
        }
        true
    }
}
