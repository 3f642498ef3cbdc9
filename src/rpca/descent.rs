//! Scaled gradient descent on the factors, which LRPCA and ScaledGD share.

use super::factors::{cross, product, recip_or_zero, scale_columns};
use super::kernel::{Filter, Residual, descend};
use super::matrix::spread;
use super::run::{Cancel, Figures};
use super::svd::{Effort, Operator};
use super::{Data, Dense, Factors, SolveError, floored_inverse};

/// The start needs no more accuracy than the outliers leave it.
const START: Effort = Effort { rounds: 6, tolerance: 3e-2 };
/// The right vectors of a tall matrix are taken from this many runs of rows, at the least and most.
const SKETCH_RUNS: (usize, usize) = (256, 1024);
const SKETCH_RUN_ROWS: usize = 4;

/// The iterate of scaled gradient descent.
#[derive(Debug, Clone)]
pub(crate) struct Descent {
    pub factors: Factors,
    /// LᵀL, kept up to date by each step.
    left_gram: Dense,
    /// ‖Y − X − S‖ when it was last seen.
    pub residual_norm: f64,
}

impl Descent {
    /// Starts from the truncated SVD of `cleaned`, which is Y less a first guess of S.
    pub fn start(cleaned: Residual, rank: usize, cancel: Cancel) -> Result<Self, SolveError> {
        let (factors, cleaned_norm) = match sketched_svd(cleaned, rank, cancel)? {
            Some(sketched) => sketched,
            None => {
                let svd = Operator::from(cleaned).svd(rank, None, START, cancel)?;
                (svd.factors(rank), svd.residual_norm)
            }
        };
        let left_gram = cross(&factors.left, &factors.left);
        let mut descent = Self { factors, left_gram, residual_norm: 0.0 };
        // X is a projection of the cleaned matrix, so Pythagoras gives what is left.
        descent.residual_norm = (cleaned_norm.powi(2) - descent.norm().powi(2)).abs().sqrt();
        Ok(descent)
    }

    fn norm(&self) -> f64 {
        self.left_gram.dot(&cross(&self.factors.right, &self.factors.right)).abs().sqrt()
    }

    pub fn figures(&self) -> Figures {
        Figures { residual_norm: self.residual_norm, norm: self.norm(), ..Figures::default() }
    }

    /// With C = filter(Y − L Rᵀ): L += η C R (RᵀR)⁻¹ and R += η Cᵀ L (LᵀL)⁻¹, in one pass.
    pub fn step(&mut self, data: Data, filter: Filter, step: f64) -> Figures {
        let floor = gram_floor(data, filter, self.residual_norm);
        let right_gram = cross(&self.factors.right, &self.factors.right);
        let direction = product(&self.factors.right, &(floored_inverse(&right_gram, floor) * step));
        let moved = descend(data, filter, &mut self.factors, &direction);
        let right_step =
            product(&moved.right_gradient, &(floored_inverse(&self.left_gram, floor) * step));
        self.factors.right += &right_step;

        // X moved by ΔL R⁺ᵀ + L ΔRᵀ. Its norm from these terms suffers no cancellation.
        let right = &self.factors.right;
        let squared_change = moved.step_gram.dot(&cross(right, right))
            + 2.0 * moved.step_by_left.dot(&cross(right, &right_step))
            + self.left_gram.dot(&cross(&right_step, &right_step));
        self.left_gram += moved.step_by_left.transpose() + moved.step_by_left + moved.step_gram;
        self.residual_norm = moved.norm;
        Figures { change: Some(squared_change.abs().sqrt()), step: Some(step), ..self.figures() }
    }
}

/// The least eigenvalue that the steps divide by: about the largest singular value of noise as
/// strong as C. Only a spare rank falls below it, and would otherwise be thrown far by each step.
pub(crate) fn gram_floor(data: Data, filter: Filter, last_residual_norm: f64) -> f64 {
    let norm = match filter {
        Filter::Clip(limit) => last_residual_norm.min(limit * (data.matrix.len() as f64).sqrt()),
        _ => last_residual_norm,
    };
    norm / (data.rows().min(data.columns()).max(100) as f64).sqrt()
}

/// The truncated SVD of a tall matrix in one pass, with V from a sample of its rows, and the
/// matrix's norm. `None` if it is not tall, or the sample lacks the rank.
fn sketched_svd(
    cleaned: Residual,
    rank: usize,
    cancel: Cancel,
) -> Result<Option<(Factors, f64)>, SolveError> {
    let (rows, columns) = (cleaned.data.rows(), cleaned.data.columns());
    let runs = (rows / 256).clamp(SKETCH_RUNS.0, SKETCH_RUNS.1).max(16 * rank);
    let sample_rows = runs * SKETCH_RUN_ROWS;
    let limit = match cleaned.filter {
        Filter::Clip(limit) => limit,
        Filter::Keep => f64::MAX,
        _ => return Ok(None),
    };
    if rows < 8 * sample_rows || rows < 4 * columns {
        return Ok(None);
    }
    let starts: Vec<usize> = spread(rows - SKETCH_RUN_ROWS, runs).collect();
    let mut sample = Vec::with_capacity(sample_rows * columns);
    for column in 0..columns {
        for first in starts.iter().map(|start| column * rows + start) {
            let run = (first..first + SKETCH_RUN_ROWS).map(|i| cleaned.data.matrix.entry(i));
            sample.extend(run.map(|y| (y * cleaned.data.gain).clamp(-limit, limit) as f32));
        }
    }
    // The first component of video dwarfs the rest, so no tolerance would see them converge.
    let effort = Effort { rounds: 3, tolerance: 0.0 };
    let sample = Operator::from(Residual::of(Data::of(&sample, sample_rows)));
    let svd = sample.svd(rank, None, effort, cancel)?;
    if svd.values[rank - 1] <= 1e-6 * svd.values[0] {
        return Ok(None);
    }
    let root = |k: usize| (svd.values[k] * (rows as f64 / sample_rows as f64).sqrt()).sqrt();
    let basis = svd.right.columns(0, rank).into_owned();
    let image = scale_columns(basis.clone(), |k| recip_or_zero(root(k)));
    let image = cleaned.products(Some(&image), None);
    Ok(Some((Factors { left: image.times, right: scale_columns(basis, root) }, image.norm)))
}
