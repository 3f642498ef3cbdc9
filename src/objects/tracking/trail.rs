//! What the follower saw of each body, frame by frame, until the linker has settled it.

use super::geometry::{Point, Rect};
use super::look::Look;

/// One body in one frame.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    /// Counted from the tracker's first.
    pub frame: usize,
    pub centre: Point,
    pub bounds: Rect,
    pub area: f32,
    /// Pixels a frame, and the standard deviation of the next step about that.
    pub velocity: Point,
    pub unsteadiness: f32,
    /// The mask's object that it lies in. `None` if it is hidden.
    pub object: Option<usize>,
    /// Only where it is alone, and seen whole.
    pub look: Option<Look>,
    /// False if its place is inferred from other frames.
    pub is_seen: bool,
    /// Whether it changed so abruptly that it may be another than in the frame before.
    pub is_break: bool,
    pub is_at_edge: bool,
}

impl Mark {
    pub fn size(&self) -> f32 {
        self.area.sqrt()
    }

    /// Whether the next mark of its trail is of the same body beyond doubt.
    pub fn leads_surely_to(&self, next: &Self) -> bool {
        self.look.is_some() && next.look.is_some() && !next.is_break
    }

    /// A guess at a frame between this mark and a later one.
    pub fn towards(&self, later: &Self, frame: usize) -> Self {
        let share = (frame - self.frame) as f32 / (later.frame - self.frame) as f32;
        Self {
            centre: self.centre.lerp(&later.centre, share),
            bounds: self.bounds.lerp(&later.bounds, share),
            area: self.area + share * (later.area - self.area),
            ..self.hidden_at(frame)
        }
    }

    pub fn hidden_at(&self, frame: usize) -> Self {
        Self { frame, object: None, look: None, is_seen: false, ..*self }
    }
}

/// The marks of one body in successive frames. After an encounter, they may be of another.
#[derive(Debug, Clone)]
pub struct Trail {
    pub marks: Vec<Mark>,
    /// Whether the body is still followed.
    pub is_open: bool,
}

/// By their bodies' numbers.
pub type Trails = std::collections::BTreeMap<usize, Trail>;
