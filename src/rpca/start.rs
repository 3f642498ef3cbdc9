//! The truncated SVD that gradient descent starts from.
//!
//! Video is tall: millions of rows and a hundred columns. There V comes from a sample of the rows
//! and L from one pass, and nothing else as tall as L is ever held.

use rayon::prelude::*;

use super::algebra::{cross, eigen, product, recip_or_zero, scale_columns};
use super::kernel::{Filter, Products, Real, Residual, descend};
use super::matrix::spread;
use super::svd::{Effort, OVERSAMPLING, Operator, orthonormalised, starting_basis};
use super::{Cancel, Data, Dense, Factors, SolveError};

/// Outliers make the start inexact anyway, so a rough SVD is enough.
const EFFORT: Effort = Effort { rounds: 6, tolerance: 3e-2 };
/// A fixed number of rounds: on video a tolerance would only measure the dominant first component.
const TALL_EFFORT: Effort = Effort { rounds: 3, tolerance: 0.0 };
/// The least and most runs of `RUN_ROWS` adjacent rows in the sample. A run shares a cache line.
const RUNS: (usize, usize) = (256, 1024);
const RUN_ROWS: usize = 4;
/// Singular values below this share of the first are rounding error.
const ROUNDING: f64 = 1e-6;

/// X = L Rᵀ, with each singular value shared equally between L and R.
pub(super) struct Start {
    pub factors: Factors,
    /// LᵀL.
    pub left_gram: Dense,
    /// The norm of the matrix that X is a projection of.
    pub cleaned_norm: f64,
}

/// Singular values, and the right vectors as columns.
type RightSide = (Vec<f64>, Dense);

impl Start {
    /// The first `rank` components of `cleaned`.
    pub fn new(cleaned: Residual, rank: usize, cancel: Cancel) -> Result<Self, SolveError> {
        let Residual { data, filter, low_rank } = cleaned;
        let (rows, columns) = (data.rows(), data.columns());
        let Some(sample_rows) = sample_rows(rows, columns, rank) else {
            let svd = Operator::from(cleaned).svd(rank, None, EFFORT, cancel)?;
            let factors = svd.factors(rank);
            let left_gram = cross(&factors.left, &factors.left);
            return Ok(Self { factors, left_gram, cleaned_norm: svd.residual_norm });
        };
        let (values, vectors) = match from_sample(cleaned, sample_rows, rank, cancel)? {
            Some(right_side) => right_side,
            None => from_all_rows(cleaned, rank, cancel)?,
        };
        let b = scale_columns(vectors.clone(), |k| recip_or_zero(values[k].sqrt()));
        let right = scale_columns(vectors, |k| values[k].sqrt());
        if low_rank.is_some() {
            let Products { times: left, norm, .. } = cleaned.products(Some(&b), None);
            let left_gram = cross(&left, &left);
            return Ok(Self { factors: Factors { left, right }, left_gram, cleaned_norm: norm });
        }
        // A step from X = 0 forms L = C B in the fastest of the passes.
        let zeros = |len: usize| {
            // Written now: a page that is read first is mapped twice, which stops all threads.
            Dense::from_vec(len, rank, rayon::iter::repeat_n(0.0, len * rank).collect())
        };
        let mut factors = Factors { left: zeros(rows), right: zeros(columns) };
        let moved = descend(data, filter, &mut factors, &b, None);
        factors.right = right;
        Ok(Self { factors, left_gram: moved.step_gram, cleaned_norm: moved.norm })
    }

    /// The most bytes held at once in matrices with a row for each row of Y or of its sample.
    pub fn tall_bytes(rows: usize, columns: usize, rank: usize) -> u64 {
        let svd = |rows: usize| 3 * 8 * (rank + OVERSAMPLING) as u64 * rows as u64;
        match sample_rows(rows, columns, rank) {
            Some(sampled) => (svd(sampled) + 4 * sampled as u64 * columns as u64)
                .max(8 * rank as u64 * rows as u64),
            None => svd(rows),
        }
    }
}

/// `None` if the matrix is not tall enough to gain from a sample.
fn sample_rows(rows: usize, columns: usize, rank: usize) -> Option<usize> {
    let sampled = RUN_ROWS * (rows / 256).clamp(RUNS.0, RUNS.1).max(16 * rank);
    (rows >= 8 * sampled && rows >= 4 * columns).then_some(sampled)
}

/// `None` if the sample lacks the rank, or the filter depends on the row.
fn from_sample(
    cleaned: Residual,
    sample_rows: usize,
    rank: usize,
    cancel: Cancel,
) -> Result<Option<RightSide>, SolveError> {
    let Residual { data, filter, low_rank } = cleaned;
    let limit = match filter {
        Filter::Clip(limit) => limit,
        Filter::Keep => f64::MAX,
        _ => return Ok(None),
    };
    let runs: Vec<usize> = spread(data.rows() - RUN_ROWS, sample_rows / RUN_ROWS).collect();
    let mut sample = vec![0.0; sample_rows * data.columns()];
    sample.par_chunks_mut(sample_rows).enumerate().for_each(|(column, sample)| {
        let firsts = runs.iter().map(|run| column * data.rows() + run);
        for (run, first) in sample.as_chunks_mut::<RUN_ROWS>().0.iter_mut().zip(firsts) {
            data.prefetch(first + data.rows()..first + data.rows() + 1);
            for (value, index) in run.iter_mut().zip(first..) {
                let x = low_rank.map_or(0.0, |x| x.entry(index - column * data.rows(), column));
                let residual = data.matrix.entry(index) * data.gain - x;
                *value = residual.or_zero().clamp(-limit, limit) as f32;
            }
        }
    });
    let sample = Operator::from(Residual::of(Data::of(&sample, sample_rows)));
    let svd = sample.svd(rank, None, TALL_EFFORT, cancel)?;
    let growth = (data.rows() as f64 / sample_rows as f64).sqrt();
    let values: Vec<f64> = svd.values[..rank].iter().map(|value| value * growth).collect();
    let has_rank = values[rank - 1] > ROUNDING * values[0];
    Ok(has_rank.then(|| (values, svd.right.columns(0, rank).into_owned())))
}

/// Subspace iteration that keeps only the right vectors between its rounds.
fn from_all_rows(cleaned: Residual, rank: usize, cancel: Cancel) -> Result<RightSide, SolveError> {
    let columns = cleaned.data.columns();
    let mut basis = starting_basis(columns, rank, None);
    for _ in 0..TALL_EFFORT.rounds {
        cancel.check()?;
        let image = cleaned.transposed_times(&cleaned.times(&basis));
        basis = starting_basis(columns, rank, Some(&orthonormalised(&image)));
    }
    let image = cleaned.times(&basis);
    let (squares, rotation) = eigen(&cross(&image, &image));
    let least = ROUNDING.powi(2) * squares[0];
    let value = |&square: &f64| if square < least { 0.0 } else { square.sqrt() };
    Ok((squares.iter().map(value).collect(), product(&basis, &rotation)))
}
