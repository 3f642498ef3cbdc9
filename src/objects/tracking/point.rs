//! What a tracker gives.

use crate::objects::Moment;

/// Where every track is in one frame.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrackFrame {
    /// The frame's index and time.
    pub moment: Moment,
    /// In order of their tracks' numbers.
    pub points: Vec<TrackPoint>,
    /// The number of the scene that a moving camera sees. `None` if the camera is still.
    pub(crate) scene: Option<usize>,
}

/// One track in one frame. Lengths are in the source's pixels, from its top left corner.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct TrackPoint {
    /// The track's number, from 1.
    pub track: usize,
    /// The body's centre. A tail, legs and a shadow count for little.
    pub x: f64,
    /// The body's centre.
    pub y: f64,
    /// The body's centre in the scene. It differs from `x` and `y` only if the camera moves.
    pub scene: [f64; 2],
    /// The left edge of its box.
    pub left: f64,
    /// The top edge of its box.
    pub top: f64,
    /// The width of its box.
    pub width: f64,
    /// The height of its box.
    pub height: f64,
    /// Its number of pixels.
    pub area: f64,
    /// The direction of travel in degrees: 0 is right, and 90 is down. It is kept at rest, and is
    /// `None` until the first move.
    pub heading: Option<f64>,
    /// Pixels a second.
    pub speed: f64,
    /// False if the object was hidden, and the point is filled in from other frames.
    pub seen: bool,
    /// Its place among [`Mask::objects`](crate::Mask::objects). Tracks that touch share one.
    pub object: Option<usize>,
}
