//! Tells a ghost from an object in a single frame, by the edges along its outline.
//!
//! A ghost is where the background holds something that has left: its outline is an edge in the
//! background, and none in the frame. For an object it is the other way round. Leaves and waves
//! have edges in both.

use super::patch::{position, probes, sample_at};
use super::tuning::outline::{GHOST_RATIO, MOST_PATTERN, OBJECT_RATIO, REACH};
use crate::background::Plane;
use crate::image::{Planes, RleMask};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Ghost,
    Object,
    Unsure,
}

pub fn judge(component: &RleMask, frame: &Planes, background: &Planes) -> Verdict {
    let [in_frame, in_background] = edges(&component.with_holes_filled(), [frame, background]);
    if in_background > GHOST_RATIO * in_frame {
        Verdict::Ghost
    } else if in_frame > OBJECT_RATIO * in_background
        && pattern_shown(component, frame, background) < MOST_PATTERN
    {
        Verdict::Object
    } else {
        Verdict::Unsure
    }
}

/// The summed step in colour across the outline, in each of two pictures.
fn edges(shape: &RleMask, pictures: [&Planes; 2]) -> [f32; 2] {
    let (mut sums, planes) = ([0.0; 2], Vec::from_iter(Plane::all(&pictures[0].format)));
    for (right, down) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        for (x, y) in probes(&shape.without(&shape.shifted(right, down))) {
            let ends = [REACH - 1, -REACH].map(|it| (x + it * right, y + it * down));
            for (sum, picture) in sums.iter_mut().zip(pictures) {
                *sum += planes.iter().map(|plane| step(picture, plane, ends).abs()).sum::<f32>();
            }
        }
    }
    sums
}

/// The correlation of the frame's detail with the background's. An object hides the background's
/// pattern, while light and swaying leaves keep it.
fn pattern_shown(shape: &RleMask, frame: &Planes, background: &Planes) -> f32 {
    let (luma, mut sums) = (Plane::luma(&frame.format), [0.0; 3]);
    for (x, y) in probes(&shape.eroded(REACH)) {
        for ends in [[(x - REACH, y), (x + REACH, y)], [(x, y - REACH), (x, y + REACH)]] {
            let [seen, empty] = [frame, background].map(|picture| step(picture, &luma, ends));
            sums = [sums[0] + seen * empty, sums[1] + seen * seen, sums[2] + empty * empty];
        }
    }
    sums[0] / (sums[1].sqrt() * sums[2].sqrt()).max(f32::MIN_POSITIVE)
}

fn step(picture: &Planes, plane: &Plane, [from, to]: [(i32, i32); 2]) -> f32 {
    sample_at(picture, position(plane, to)) - sample_at(picture, position(plane, from))
}
