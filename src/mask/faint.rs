//! Finds objects that are too faint for the threshold, and yet clearly more than noise.
//!
//! A patch's *significance* is its residual over what is usual there. Significant components, by
//! hysteresis, are objects if they stand out from their surroundings.

use super::difference::Difference;
use super::outline::closed;
use super::settings::Polarity;
use super::surround::{contrast_around, contrast_inside, for_shape};
use super::tuning::faint::{
    CALM_SHARE, CERTAIN, EXCESS_WEIGHT, KNOWN_SHARE, LARGEST_SHARE, LEAST_ENERGY, LEAST_RATIO,
    OUTLINE_OVER_AROUND, OUTLINE_SHARE, RATIO_PER_LEVEL, SIGNIFICANT, STRONG_LEVELS,
};
use crate::background::{UNSEEN_NOISE, pixels_of, quantile_of, typical_energy};
use crate::image::{RleMask, Sample};
use crate::simd::vectorised;

/// `strong` is what the threshold found, shadows included.
pub fn faint_objects<T: Sample>(
    difference: &Difference<T>,
    strong: &RleMask,
    polarity: Polarity,
) -> RleMask {
    let object = |cells: &RleMask| {
        outline_of(&known_pixels(cells, difference), strong, polarity, difference)
    };
    RleMask::union(&significant_cells(difference).iter().filter_map(object).collect::<Vec<_>>())
}

fn significant_cells<T: Sample>(difference: &Difference<T>) -> Vec<RleMask> {
    let (energy, usual) = (difference.energy(), &difference.estimate.usual_energy);
    // A keyframe or a change of focus can make one frame noisier than the sample was.
    let excess = (typical_energy(&energy) - typical_energy(usual)).max(0.0);
    let added = EXCESS_WEIGHT * excess + LEAST_ENERGY;
    let mut significance = energy;
    vectorised(
        #[inline(always)]
        || {
            for (energy, usual) in significance.values.iter_mut().zip(&usual.values) {
                *energy /= usual + added;
            }
            let calm = quantile_of(&significance, CALM_SHARE).max(1.0);
            RleMask::select(&significance, |value| value > SIGNIFICANT * calm)
                .components_with(|(x, y)| significance[(x as usize, y as usize)] > CERTAIN * calm)
        },
    )
}

/// The pixels of those cells whose background is known.
fn known_pixels<T: Sample>(cells: &RleMask, difference: &Difference<T>) -> RleMask {
    let format = difference.format();
    pixels_of(format, cells)
        .filtered(|x, y| difference.estimate.noise[y * format.width + x] < UNSEEN_NOISE)
}

/// The object in a significant area, if it holds one that the threshold did not find whole.
fn outline_of<T: Sample>(
    area: &RleMask,
    strong: &RleMask,
    polarity: Polarity,
    difference: &Difference<T>,
) -> Option<RleMask> {
    let (known, size) = (area.intersection(strong), area.area() as f32);
    // What is faint beside a strong object is its shadow, reflection or blur.
    if size > LARGEST_SHARE * difference.format().pixels() as f32
        || known.area() as f32 > KNOWN_SHARE * size
        || contrast_inside(&known, difference) > STRONG_LEVELS
    {
        return None;
    }
    let (inside, around) =
        (contrast_inside(area, difference), contrast_around(area, strong, difference));
    let stands_out = |around: f32| inside >= (LEAST_RATIO + RATIO_PER_LEVEL * inside) * around;
    if !stands_out(around) {
        return None;
    }
    let lighter_by = |(x, y): (i32, i32)| difference.at(x as usize, y as usize).lighter_by();
    if !polarity.admits(area.pixels().map(lighter_by).sum()) {
        return None;
    }
    let limit = (OUTLINE_SHARE * inside).max(OUTLINE_OVER_AROUND * around);
    let is_object = |x: usize, y: usize| {
        let near = |at: i32| difference.contrast_at(x as i32 + at % 3 - 1, y as i32 + at / 3 - 1);
        (0..9).map(near).sum::<f32>() > 9.0 * limit
    };
    Some(closed(&area.filtered(is_object), difference))
        .filter(|object| stands_out(for_shape(object, around, difference)))
}
