//! Takes shadows and reflections off an object.

use super::difference::{Difference, Pixel};
use super::tuning::shadows::{DEPTH_MARGIN, PROBES, SOFT_CHANGE, SOFT_CONTRAST};
use crate::background::{cast_shadows, light_left};
use crate::image::{RleMask, Sample, quantile};

pub fn remove<T: Sample>(blob: &RleMask, difference: &Difference<T>) -> RleMask {
    let left_in = |pixel: &Pixel| light_left(pixel.seen, pixel.empty, pixel.chroma_noise);
    let mut blob = blob.clone();
    if let Some(depth) = difference.estimate.shadow_depth {
        let shaded = DEPTH_MARGIN * depth..1.0;
        let is_shaded =
            |x, y| left_in(&difference.at(x, y)).is_some_and(|left| shaded.contains(&left));
        blob = blob.without(&RleMask::union(&cast_shadows(&blob, is_shaded)));
    }

    let probes = blob.probes(PROBES);
    let contrast = |(x, y): (i32, i32)| difference.at(x as usize, y as usize).contrast();
    let faint = SOFT_CONTRAST * quantile(&mut probes.map(contrast).collect::<Vec<_>>(), 0.75);
    blob.filtered(|x, y| {
        let pixel = difference.at(x, y);
        pixel.lighter_by().abs() >= faint
            || left_in(&pixel).is_none_or(|left| (left - 1.0).abs() >= SOFT_CHANGE)
    })
}
