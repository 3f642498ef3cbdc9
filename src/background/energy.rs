//! A frame's residual, pooled over small patches, and its usual size in each patch.
//!
//! Pooling lets a faint object stand out from noise that hides it in any one pixel.

use rayon::prelude::*;

use super::Levels;
use super::levels::scattered;
use super::quantiles::quantiles;
use super::subspace::{Subspace, render};
use super::thumbnail::{Plane, cell_side, to_level};
use super::tuning::energy::{
    BUSY_SHARE, CALM_SHARE, CHROMA_WEIGHT, GUST_SHARE, MOST_OVER_CALM, MOST_OVER_NEIGHBOURS,
    OBJECT_RADIUS, PROBES, TYPICAL_SHARE,
};
use super::tuning::noise::FRAMES_MEASURED;
use crate::image::{Format, Grid, Sample, quantile};
use crate::simd::vectorised;

/// Steps in a grey level, for taking quantiles in whole numbers.
const STEPS: f32 = 16.0;

/// The mean absolute residual, in grey levels, over the 3×3 cells around each cell.
pub fn energy<T: Sample>(format: &Format, unit: f32, seen: &[T], empty: &[T]) -> Grid<f32> {
    let side = cell_side(format);
    let reduced = |plane: Plane| plane.cell_means([seen, empty], side, 0.0, unit, T::distance);
    vectorised(
        #[inline(always)]
        || {
            let mut sums = reduced(Plane::luma(format));
            for chroma in Plane::all(format).skip(1).map(reduced) {
                for (sum, chroma) in sums.values.iter_mut().zip(&chroma.values) {
                    *sum += CHROMA_WEIGHT * chroma;
                }
            }
            sums.blurred(1)
        },
    )
}

/// The energy of a background that moves by one pixel, across or down.
fn sway_energy<T: Sample>(format: &Format, unit: f32, background: &[T]) -> Grid<f32> {
    let [across, down] = [1, format.width].map(|step| {
        let mut shifted = background.to_vec();
        shifted[..format.pixels()].rotate_left(step);
        energy(format, unit, &shifted, background)
    });
    across.zip(&down, f32::max)
}

/// A quantile over the picture, from a few of its cells.
pub fn quantile_of(cells: &Grid<f32>, share: f32) -> f32 {
    let probes = scattered(cells.values.len(), PROBES, 0).map(|cell| cells.values[cell]);
    quantile(&mut probes.collect::<Vec<_>>(), share)
}

/// The energy of a typical cell.
pub fn typical_energy(energy: &Grid<f32>) -> f32 {
    quantile_of(energy, TYPICAL_SHARE)
}

/// [`usual_energy`] of the fitted `frames`.
pub fn measure_usual_energy<T: Sample>(
    format: &Format,
    levels: &Levels,
    subspace: &Subspace,
    frames: &[T],
    coefficients: &[Vec<f32>],
) -> Grid<f32> {
    let background = |of: &Vec<f32>| render::<T>(format, subspace, &vec![(of.clone(), 0.0)]);
    let some = frames.par_chunks_exact(format.samples()).zip(coefficients);
    let some = some.step_by(coefficients.len().div_ceil(FRAMES_MEASURED));
    let energies = some.map(|(frame, of)| energy(format, levels.unit, frame, &background(of)));
    let sway = sway_energy(format, levels.unit, &background(&subspace.typical));
    usual_energy(&energies.collect::<Vec<_>>(), &sway)
}

/// The energy that each cell reaches with no object in it, from that of the sampled frames.
///
/// Faint objects are still in those frames. They are in any one cell for only part of the time, and
/// on narrow paths, so the estimate is capped by the cell's calm frames and by its neighbours.
/// Edges and leaves also sway now and then. So rarer energy counts too, up to the cell's `sway`.
pub fn usual_energy(energies: &[Grid<f32>], sway: &Grid<f32>) -> Grid<f32> {
    let over_time = |share: f32| {
        let steps = quantiles(&energies[0], energies.len(), share, |frame, cells, row| {
            let values = &energies[frame].values[cells];
            row.iter_mut().zip(values).for_each(|(step, energy)| *step = to_level(energy * STEPS));
        });
        steps.map(|steps| f32::from(steps) / STEPS)
    };
    let (calm, busy) = (over_time(CALM_SHARE), over_time(BUSY_SHARE));
    let opened = calm.fold_squares(OBJECT_RADIUS, f32::min).fold_squares(OBJECT_RADIUS, f32::max);
    let calm =
        calm.blurred(1).zip(&opened.blurred(2), |own, near| own.min(MOST_OVER_NEIGHBOURS * near));
    // A codec can freeze a patch for seconds, and then refresh it.
    let floor = typical_energy(&busy);
    let usual = busy.blurred(1).zip(&calm, |busy, calm| busy.min(MOST_OVER_CALM * calm).max(floor));
    usual.zip(&over_time(GUST_SHARE).zip(sway, f32::min), f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::{ColourMatrix, Depth};

    #[test]
    fn energy_agrees_with_averaging_each_patch() {
        let (depth, matrix) = (Depth::Eight, ColourMatrix::Bt601);
        let format =
            Format { width: 70, height: 12, colour: true, depth, matrix, full_range: true };
        let pattern =
            |step| Vec::from_iter((0..format.samples()).map(|p| (p * p * step % 251) as u8));
        let (seen, empty) = (pattern(3), pattern(7));
        let found = energy(&format, 0.5, &seen, &empty);
        for (x, y) in [(1, 1), (17, 3), (33, 4)] {
            let mean = |plane: Plane| {
                let side = 2 / plane.subsampling;
                let at = |step: usize| {
                    let row = (y - 1) * side + step / (3 * side);
                    plane.offset + row * plane.width + (x - 1) * side + step % (3 * side)
                };
                let sizes =
                    (0..9 * side * side).map(at).map(|p| f32::from(seen[p].abs_diff(empty[p])));
                sizes.sum::<f32>() / (9 * side * side) as f32
                    * if plane.number == 0 { 1.0 } else { CHROMA_WEIGHT }
            };
            assert!(
                (found[(x, y)] - Plane::all(&format).map(mean).sum::<f32>() / 0.5).abs() < 1e-2
            );
        }
    }
}
