//! How far each sample ordinarily strays from the background.

use rayon::prelude::*;

use super::Levels;
use super::levels::scattered;
use super::paint::columns_of;
use super::subspace::Subspace;
use super::thumbnail::{Plane, cell_grid, cell_side};
use super::tuning::noise::{FRAMES_MEASURED, LARGEST_RESIDUAL, PRIOR_FRAMES};
use crate::image::{Format, Grid, RleMask, Sample, quantile};
use crate::simd::{round_small, vectorised};

/// A noise map holds standard deviations as bytes, in these fractions of a grey level.
pub const NOISE_STEPS_PER_LEVEL: f32 = 4.0;

/// The standard deviation of the noise in samples, from differences between successive frames.
pub fn overall_noise<T: Sample>(format: &Format, frames: &[T]) -> f32 {
    let frames: Vec<&[T]> = frames.chunks_exact(format.samples()).collect();
    let mut differences = Vec::new();
    for (number, pair) in frames.windows(2).step_by(frames.len().div_ceil(64)).enumerate() {
        let value = |frame: usize, position: usize| -> f32 { pair[frame][position].into() };
        let probes = scattered(format.pixels(), 256, number);
        differences.extend(probes.map(|position| (value(0, position) - value(1, position)).abs()));
    }
    // The median size of the difference of two normal values is 0.954 σ.
    quantile(&mut differences, 0.5) / 0.954
}

/// The root mean square residual of each sample, over the frames in which it is not covered.
pub fn noise_map<T: Sample>(
    format: &Format,
    levels: &Levels,
    subspace: &Subspace,
    frames: &[T],
    coefficients: &[Vec<f32>],
    covered: &[RleMask],
) -> Vec<u8> {
    let frames = frames.chunks_exact(format.samples()).zip(coefficients).zip(covered);
    let frames: Vec<_> = frames.step_by(coefficients.len().div_ceil(FRAMES_MEASURED)).collect();
    let mut counts = cell_grid(format, frames.len() as f32);
    let cells_across = counts.width;
    for (_, covered) in &frames {
        covered.positions(cells_across).for_each(|cell| counts.values[cell] -= 1.0);
    }

    let mut map = Vec::with_capacity(format.samples());
    for plane in Plane::all(format) {
        let side = cell_side(format) / plane.subsampling;
        let mut squares = Grid::filled(plane.width, plane.height, 0.0_f32);
        let rows = squares.values.par_chunks_mut(plane.width).enumerate();
        rows.for_each_init(
            || vec![0.0; plane.width],
            |residuals, (y, squares)| {
                let (start, cell_row) = (plane.offset + y * plane.width, (y / side) as i32);
                let per_unit = 1.0 / levels.unit;
                vectorised(
                    #[inline(always)]
                    || {
                        for ((frame, coefficients), covered) in &frames {
                            subspace.combine(coefficients, 0.0, start, residuals);
                            for (residual, &seen) in residuals.iter_mut().zip(&frame[start..]) {
                                *residual = (Into::<f32>::into(seen) - *residual) * per_unit;
                            }
                            for run in covered.rows(cell_row..cell_row + 1) {
                                residuals[columns_of(run, side, &plane)].fill(0.0);
                            }
                            for (square, residual) in squares.iter_mut().zip(&*residuals) {
                                *square += (residual * residual).min(LARGEST_RESIDUAL.powi(2));
                            }
                        }
                    },
                );
            },
        );

        let mut probes: Vec<f32> = scattered(squares.values.len(), 4096, 0)
            .map(|p| {
                squares.values[p]
                    / counts[(p % plane.width / side, p / plane.width / side)].max(1.0)
            })
            .collect();
        let prior = PRIOR_FRAMES * quantile(&mut probes, 0.5);
        for (y, row) in squares.values.chunks_mut(plane.width).enumerate() {
            for (squares, count) in row.chunks_mut(side).zip(counts.row(y / side)) {
                let share = 1.0 / (count + PRIOR_FRAMES);
                squares.iter_mut().for_each(|square| *square = (*square + prior) * share);
            }
        }
        let to_byte = |variance: &f32| {
            round_small((variance.sqrt() * NOISE_STEPS_PER_LEVEL).min(255.0)) as u8
        };
        map.extend(squares.blurred(1).values.iter().map(to_byte));
    }
    map
}
