//! Trims blur from outlines, and closes gaps and holes.

use std::cell::LazyCell;

use super::difference::Difference;
use super::surround::contrast;
use super::tuning::outline::{
    BLUR, BLUR_CONTRAST, CLOSING_RADIUS, LARGEST_HOLE, MATCHING_CONTRAST, SMALLEST_OBJECT,
};
use crate::image::{Bounds, RleMask, Sample};

pub fn tidy<T: Sample>(found: &RleMask, difference: &Difference<T>) -> RleMask {
    let contrast = |x, y| difference.contrast_at(x, y);
    let is_blur = |x: usize, y: usize| {
        let (x, y) = (x as i32, y as i32);
        let limit = contrast(x, y) / BLUR_CONTRAST;
        let sides = [(BLUR, 0), (-BLUR, 0), (0, BLUR), (0, -BLUR)];
        sides.iter().any(|(right, down)| contrast(x + right, y + down) > limit)
    };
    closed(&found.without(&found.outline().filtered(is_blur)), difference)
}

/// Closes gaps and holes, and smooths the outline.
pub fn closed<T: Sample>(found: &RleMask, difference: &Difference<T>) -> RleMask {
    let format = difference.format();
    let closed = found.closed(CLOSING_RADIUS);
    let hidden_holes = |part: &RleMask| {
        let mut holes = part.holes();
        let matching = LazyCell::new(|| MATCHING_CONTRAST * contrast(part, 0.5, difference));
        holes.retain(|hole| {
            hole.area() as f32 <= LARGEST_HOLE * part.area() as f32
                && contrast(hole, 0.5, difference) > *matching
        });
        holes
    };
    let holes = Vec::from_iter(closed.components().iter().flat_map(hidden_holes));
    let whole = Bounds::of_size(format.width, format.height);
    RleMask::union(holes.iter().chain([&closed])).smoothed().clipped(whole)
}

/// Restores the thin legs and tails that smoothing removed: the `certain` pixels that are connected
/// to an object. Specks are dropped.
pub fn with_thin_parts(objects: &RleMask, certain: &RleMask) -> RleMask {
    let mut parts = RleMask::union([objects, certain]).components();
    parts.retain(|part| part.intersection(objects).area() >= SMALLEST_OBJECT);
    RleMask::union(&parts)
}
