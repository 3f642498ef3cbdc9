//! Points and segments in the plane.

use nalgebra::Vector2;

use super::TrackPoint;

pub type Point = Vector2<f64>;

pub fn distance_to_segment(point: Point, [from, to]: [Point; 2]) -> f64 {
    let (along, offset) = (to - from, point - from);
    let share = offset.dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE);
    (offset - along * share.clamp(0.0, 1.0)).norm()
}

impl TrackPoint {
    /// The centre in the scene, where regions and lines are drawn.
    pub(crate) fn place(&self) -> Point {
        self.scene.into()
    }

    /// The side of a square of the body's area.
    pub(crate) fn size(&self) -> f64 {
        self.area.sqrt()
    }
}
