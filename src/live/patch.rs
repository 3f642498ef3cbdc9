//! Copies part of one picture into another.

use super::tuning::vetting::{MARGIN, PROBES, REACH};
use crate::background::{Plane, plane_spans};
use crate::image::{Bounds, Format, Planes, RleMask, Sample, Samples, quantile};
use crate::simd::round_small;

/// That of the plane's sample nearest to a pixel.
pub fn position(plane: &Plane, (x, y): (i32, i32)) -> usize {
    let within = |at: i32, length: usize| (at.max(0) as usize / plane.subsampling).min(length - 1);
    plane.offset + within(y, plane.height) * plane.width + within(x, plane.width)
}

/// A few of its pixels, evenly spread.
pub fn probes(shape: &RleMask) -> Vec<(i32, i32)> {
    shape.probes(PROBES).collect()
}

/// A shape with its blur, within the picture.
pub fn with_margin(shape: &RleMask, format: &Format) -> RleMask {
    shape.dilated(MARGIN).clipped(Bounds::of_size(format.width, format.height))
}

/// Copies an area, which must lie within the picture, and shifts its colour to suit what surrounds it in `to`.
pub fn paste(from: &Planes, area: &RleMask, to: &mut Planes) {
    let Format { width, height, .. } = from.format;
    let ring = probes(&area.dilated(REACH).without(area).clipped(Bounds::of_size(width, height)));
    for plane in Plane::all(&from.format) {
        let difference = |&pixel: &(i32, i32)| {
            to.sample(position(&plane, pixel)) - from.sample(position(&plane, pixel))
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
    for at in plane_spans(*plane, area).flatten() {
        let level = (Into::<f32>::into(from[at]) + shift).clamp(0.0, T::MAX);
        to[at] = T::truncate(round_small(level) as u32);
    }
}
