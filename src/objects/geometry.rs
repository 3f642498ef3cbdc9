//! Points and segments in the plane.

use nalgebra::Vector2;

use super::{TrackFrame, TrackPoint};

pub type Point = Vector2<f64>;

pub fn distance_to_segment(point: Point, [from, to]: [Point; 2]) -> f64 {
    let (along, offset) = (to - from, point - from);
    let share = offset.dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE);
    (offset - along * share.clamp(0.0, 1.0)).norm()
}

impl TrackFrame {
    /// Where a point lies among the regions and lines. They hold to the first frame's scene, and
    /// stay on the screen once a moving camera has lost that.
    pub(crate) fn place_of(&self, point: &TrackPoint) -> Point {
        if self.scene.unwrap_or(0) == 0 { point.scene } else { [point.x, point.y] }.into()
    }
}

impl TrackPoint {
    /// The side of a square of the body's area.
    pub(crate) fn size(&self) -> f64 {
        self.area.sqrt()
    }
}
