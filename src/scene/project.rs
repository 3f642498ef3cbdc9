//! Finds a frame's coefficients by robust regression on a few thousand of its samples.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::levels::scattered;
use super::model::Subspace;
use crate::raster::quantile;
use crate::rpca::vectorised;

/// Steps with weights that tend to least absolute deviations, which find the right basin, and then
/// steps with Tukey's weights, which ignore objects altogether.
const CONVEX_STEPS: usize = 4;
const TUKEY_STEPS: usize = 3;
/// Pulls coefficients that the probes don't determine towards the typical ones.
const RIDGE: f64 = 1e-4;

/// The regression of one stretch of samples on the subspace.
#[derive(Debug, Clone)]
pub struct Projector {
    pub positions: Vec<usize>,
    /// The typical background at the probes.
    typical: Vec<f32>,
    /// The basis at the probes. With a free offset these are centred, and a constant one follows.
    columns: Vec<Vec<f32>>,
    means: Vec<f32>,
    /// Differences below this are noise.
    unit: f32,
}

impl Projector {
    pub fn new(
        subspace: &Subspace,
        samples: Range<usize>,
        probes: usize,
        free_offset: bool,
        unit: f32,
    ) -> Self {
        let positions: Vec<usize> =
            scattered(samples.len(), probes, 0).map(|p| samples.start + p).collect();
        let typical_at = |&position: &usize| {
            let mut value = [0.0];
            subspace.combine(&subspace.typical, 0.0, position, &mut value);
            value[0]
        };
        let mut columns: Vec<Vec<f32>> = subspace
            .basis
            .iter()
            .map(|column| positions.iter().map(|&p| column.at(p)).collect())
            .collect();
        let mut means = vec![0.0; columns.len()];
        if free_offset {
            for (column, mean) in columns.iter_mut().zip(&mut means) {
                *mean = column.iter().sum::<f32>() / positions.len() as f32;
                column.iter_mut().for_each(|value| *value -= *mean);
            }
            columns.push(vec![1.0; positions.len()]);
        }
        Self {
            typical: positions.iter().map(typical_at).collect(),
            positions,
            columns,
            means,
            unit,
        }
    }

    /// The coefficients and the offset that best give `seen`, the frame's values at the probes.
    pub fn project(&self, subspace: &Subspace, seen: &[f32]) -> (Vec<f32>, f32) {
        let target: Vec<f32> =
            seen.iter().zip(&self.typical).map(|(seen, typical)| seen - typical).collect();
        let mut weights = vec![1.0; target.len()];
        let mut changes = self.least_squares(&target, &weights);
        let mut misses = vec![0.0; target.len()];
        for step in 0..CONVEX_STEPS + TUKEY_STEPS {
            misses.copy_from_slice(&target);
            for (column, change) in self.columns.iter().zip(&changes) {
                misses.iter_mut().zip(column).for_each(|(miss, value)| *miss -= change * value);
            }
            let mut sizes: Vec<f32> = misses.iter().step_by(4).map(|miss| miss.abs()).collect();
            let scale = quantile(&mut sizes, 0.5).max(self.unit / 2.0);
            let weigh = |miss: f32| match step < CONVEX_STEPS {
                true => 1.0 / (miss.abs() / scale).max(0.5),
                false => (1.0 - (miss / (6.0 * scale)).powi(2)).max(0.02).powi(2),
            };
            weights.iter_mut().zip(&misses).for_each(|(weight, &miss)| *weight = weigh(miss));
            changes = self.least_squares(&target, &weights);
        }

        let centring: f32 =
            changes.iter().zip(&self.means).map(|(change, mean)| change * mean).sum();
        let offset = changes.get(self.means.len()).map_or(0.0, |offset| offset - centring);
        (
            subspace
                .typical
                .iter()
                .zip(changes)
                .map(|(typical, change)| typical + change)
                .collect(),
            offset,
        )
    }

    fn least_squares(&self, target: &[f32], weights: &[f32]) -> Vec<f32> {
        let size = self.columns.len();
        let mut normal = DMatrix::zeros(size, size);
        for (i, column) in self.columns.iter().enumerate() {
            for j in 0..=i {
                normal[(i, j)] = weighted_dot(column, &self.columns[j], weights);
            }
            normal[(i, i)] = normal[(i, i)] * (1.0 + RIDGE) + 1e-20;
        }
        let pull = DVector::from_iterator(
            size,
            self.columns.iter().map(|c| weighted_dot(c, target, weights)),
        );
        match normal.cholesky() {
            Some(factors) => factors.solve(&pull).iter().map(|&change| change as f32).collect(),
            None => vec![0.0; size],
        }
    }
}

fn weighted_dot(a: &[f32], b: &[f32], weights: &[f32]) -> f64 {
    const LANES: usize = 16;
    let [(a, a_rest), (b, b_rest), (weights, rest)] =
        [a, b, weights].map(<[f32]>::as_chunks::<LANES>);
    let sums = vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for ((a, b), weights) in a.iter().zip(b).zip(weights) {
                for lane in 0..LANES {
                    sums[lane] += a[lane] * b[lane] * weights[lane];
                }
            }
            sums
        },
    );
    let rest = a_rest.iter().zip(b_rest).zip(rest).map(|((a, b), weight)| a * b * weight);
    sums.into_iter().chain(rest).map(f64::from).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::model::Column;

    #[test]
    fn coefficients_are_found_with_a_third_of_the_picture_covered() {
        let pattern = |step: usize| (0..1003).map(|p| (p * step % 101) as f32).collect::<Vec<_>>();
        let basis = vec![Column::new(&pattern(7)), Column::new(&pattern(31))];
        let subspace = Subspace { basis, centre: None, typical: vec![1.0, 0.0] };
        let mut frame = vec![0.0; 1003];
        subspace.combine(&[0.8, 0.3], 12.0, 0, &mut frame);
        frame[..330].fill(250.0);

        let projector = Projector::new(&subspace, 0..1003, 500, true, 1.0);
        let seen: Vec<f32> = projector.positions.iter().map(|&position| frame[position]).collect();
        let (coefficients, offset) = projector.project(&subspace, &seen);
        assert!((coefficients[0] - 0.8).abs() < 0.01 && (coefficients[1] - 0.3).abs() < 0.01);
        assert!((offset - 12.0).abs() < 0.5, "{offset}");
    }
}
