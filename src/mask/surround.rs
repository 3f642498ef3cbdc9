//! Compares a component with its surroundings in the same frame.
//!
//! An object differs from the background, and the pixels around it do not. A gust in leaves, a wave
//! or a burst of coding noise stirs a whole area, of which the component is only the peak.

use super::difference::Difference;
use super::tuning::surround::{
    AROUND_SHARE, CALM_LEVELS, COMPACT, INSIDE_SHARE, LARGE_SHARE, MOST_EXCESS, PROBES, REACH,
    STRONG_RATIO,
};
use crate::background::cell_side;
use crate::image::{Bounds, RleMask, Sample, quantile};

/// The contrast of a component, in grey levels.
pub fn contrast_inside<T: Sample>(part: &RleMask, difference: &Difference<T>) -> f32 {
    contrast(part, INSIDE_SHARE, difference)
}

/// The contrast in a ring around a component. Other `objects` are left out of the ring.
pub fn contrast_around<T: Sample>(
    part: &RleMask,
    objects: &RleMask,
    difference: &Difference<T>,
) -> f32 {
    let format = difference.format();
    let (side, whole) = (cell_side(format) as i32, Bounds::of_size(format.width, format.height));
    let ring = part.dilated(REACH * side).without(&part.dilated(side)).clipped(whole);
    contrast(&ring.without(objects), AROUND_SHARE, difference)
}

/// Whether a component that passed the threshold is an object. A larger one needs less contrast.
pub fn stands_out<T: Sample>(
    part: &RleMask,
    objects: &RleMask,
    difference: &Difference<T>,
) -> bool {
    let size = part.area() as f32 / (LARGE_SHARE * difference.format().pixels() as f32);
    let needed = || {
        STRONG_RATIO * (1.0 - size) * for_shape(part, contrast_around(part, objects, difference))
    };
    size >= 1.0 || contrast_inside(part, difference) > needed()
}

/// The contrast `around` a part, raised if the part is long or ragged and the area is stirred. Such a
/// part is more often a wave's crest or a swaying edge than a worm or a spider, which have calm
/// surroundings.
pub fn for_shape(part: &RleMask, around: f32) -> f32 {
    // Length over width, for a strip.
    let elongation = (part.outline().area() as f32).powi(2) / (4 * part.area().max(1)) as f32;
    let excess = (elongation / COMPACT - 1.0).clamp(0.0, MOST_EXCESS);
    around + excess * (around - CALM_LEVELS).max(0.0)
}

/// A quantile of the contrast of some pixels.
pub fn contrast<T: Sample>(pixels: &RleMask, share: f32, difference: &Difference<T>) -> f32 {
    let probes = pixels.pixels().step_by(pixels.area() / PROBES + 1);
    quantile(&mut probes.map(|(x, y)| difference.contrast_at(x, y)).collect::<Vec<_>>(), share)
}
