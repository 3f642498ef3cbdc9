//! Tells a ghost from an object in a single frame, and copies scenery from one picture to another.
//!
//! A ghost is where the background holds something that has left. Its outline is an edge in the
//! background, and none in the frame.

use super::tuning::ghosts::{PROBES, REACH, RIM_RATIO};
use crate::background::{Estimate, Plane, round_small};
use crate::image::{Bounds, Format, Planes, RleMask, Sample, Samples, quantile};

fn position(plane: &Plane, (x, y): (i32, i32)) -> usize {
    let within = |at: i32, length: usize| (at.max(0) as usize / plane.subsampling).min(length - 1);
    plane.offset + within(y, plane.height) * plane.width + within(x, plane.width)
}

fn sample_at(picture: &Planes, position: usize) -> f32 {
    match &picture.samples {
        Samples::U8(samples) => samples[position].into(),
        Samples::U16(samples) => samples[position].into(),
    }
}

fn probes(shape: &RleMask) -> Vec<(i32, i32)> {
    shape.pixels().step_by(shape.area() / PROBES + 1).collect()
}

pub fn is_ghost(object: &RleMask, frame: &Planes, estimate: &Estimate) -> bool {
    let (object, planes) = (object.with_holes_filled(), Vec::from_iter(Plane::all(&frame.format)));
    let (mut in_background, mut in_frame) = (0.0, 0.0);
    for (right, down) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        for (x, y) in probes(&object.without(&object.shifted(right, down))) {
            let [inside, outside] = [REACH - 1, -REACH].map(|it| (x + it * right, y + it * down));
            let step = |picture: &Planes| {
                let at = |plane, pixel| sample_at(picture, position(plane, pixel));
                planes.iter().map(|it| (at(it, inside) - at(it, outside)).abs()).sum::<f32>()
            };
            in_background += step(&estimate.background);
            in_frame += step(frame);
        }
    }
    in_background > RIM_RATIO * in_frame
}

/// Copies an area, and shifts its colour to suit what surrounds it in `to`.
pub fn paste(from: &Planes, area: &RleMask, to: &mut Planes) {
    let Format { width, height, .. } = from.format;
    let ring = probes(&area.dilated(REACH).without(area).clipped(Bounds::of_size(width, height)));
    for plane in Plane::all(&from.format) {
        let difference = |&pixel: &(i32, i32)| {
            sample_at(to, position(&plane, pixel)) - sample_at(from, position(&plane, pixel))
        };
        let shift = quantile(&mut Vec::from_iter(ring.iter().map(difference)), 0.5);
        match &mut to.samples {
            Samples::U8(to) => copy(from, area, &plane, shift, to),
            Samples::U16(to) => copy(from, area, &plane, shift, to),
        }
    }
}

fn copy<T: Sample>(from: &Planes, area: &RleMask, plane: &Plane, shift: f32, to: &mut [T]) {
    let from = T::slice_of(&from.samples).expect("a scene has one depth");
    for run in area.runs() {
        for at in position(plane, (run.start, run.y))..=position(plane, (run.end - 1, run.y)) {
            let level = (Into::<f32>::into(from[at]) + shift).clamp(0.0, T::MAX);
            to[at] = T::truncate(round_small(level) as u32);
        }
    }
}
