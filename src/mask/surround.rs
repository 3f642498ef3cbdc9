//! Compares a component with its surroundings in the same frame.
//!
//! An object differs from the background, and the pixels around it do not. A gust in leaves, a wave
//! or a burst of coding noise stirs a whole area, of which the component is only the peak.

use super::difference::Difference;
use super::tuning::surround::{
    AROUND_SHARE, CALM_LEVELS, COMPACT, INSIDE_SHARE, LARGE_SHARE, MOST_EXCESS, OVER_LIGHTER,
    OVER_USUAL, PROBES, REACH, STRONG_RATIO,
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
    contrast(&ring_around(part, objects, difference), AROUND_SHARE, difference)
}

fn ring_around<T: Sample>(
    part: &RleMask,
    objects: &RleMask,
    difference: &Difference<T>,
) -> RleMask {
    let format = difference.format();
    let (side, whole) = (cell_side(format) as i32, Bounds::of_size(format.width, format.height));
    part.dilated(REACH * side).without(&part.dilated(side)).clipped(whole).without(objects)
}

/// The contrast of a ring, as far as it is both lighter and darker than the background. An object's
/// own soft shadow is only darker, and is no sign of restless scenery.
fn stir_in<T: Sample>(ring: &RleMask, difference: &Difference<T>) -> f32 {
    let lighter_by = |(x, y): (i32, i32)| difference.at(x as usize, y as usize).lighter_by();
    let mut changes = Vec::from_iter(ring.probes(PROBES).map(lighter_by));
    let lighter = quantile(&mut changes, (1.0 + AROUND_SHARE) / 2.0).max(0.0);
    contrast(ring, AROUND_SHARE, difference).min(OVER_LIGHTER * lighter)
}

/// Whether a component that passed the threshold is an object. A larger one needs less contrast.
pub fn stands_out<T: Sample>(
    part: &RleMask,
    objects: &RleMask,
    difference: &Difference<T>,
) -> bool {
    let size = part.area() as f32 / (LARGE_SHARE * difference.format().pixels() as f32);
    let needed = || {
        let around = stir_in(&ring_around(part, objects, difference), difference);
        STRONG_RATIO * (1.0 - size) * for_shape(part, around, difference)
    };
    size >= 1.0 || contrast_inside(part, difference) > needed()
}

/// The contrast `around` a part, raised if the part is long or ragged and the place is restless. Such a
/// part is more often a wave's crest or a swaying edge than a worm or a dark car, which move
/// over calm ground.
pub fn for_shape<T: Sample>(part: &RleMask, around: f32, difference: &Difference<T>) -> f32 {
    // Length over width, for a strip.
    let elongation = (part.outline().area() as f32).powi(2) / (4 * part.area().max(1)) as f32;
    let excess = (elongation / COMPACT - 1.0).clamp(0.0, MOST_EXCESS);
    let restless = around.min(OVER_USUAL * usual_under(part, difference));
    around + excess * (restless - CALM_LEVELS).max(0.0)
}

/// The mean of the usual energy where a part lies.
fn usual_under<T: Sample>(part: &RleMask, difference: &Difference<T>) -> f32 {
    let (usual, side) = (&difference.estimate.usual_energy, cell_side(difference.format()) as i32);
    let energies =
        Vec::from_iter(part.probes(PROBES).map(|(x, y)| usual.clamped(x / side, y / side)));
    energies.iter().sum::<f32>() / energies.len().max(1) as f32
}

/// A quantile of the contrast of some pixels.
pub fn contrast<T: Sample>(pixels: &RleMask, share: f32, difference: &Difference<T>) -> f32 {
    quantile(
        &mut pixels.probes(PROBES).map(|(x, y)| difference.contrast_at(x, y)).collect::<Vec<_>>(),
        share,
    )
}
