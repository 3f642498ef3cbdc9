//! Classical principal axes of a set of points.

use nalgebra::{DMatrix, DVector};

use super::RobpcaError;
use super::univariate::ordered;

/// A centre, and orthonormal axes in order of falling variance.
#[derive(Debug, Clone)]
pub struct Axes {
    pub centre: DVector<f64>,
    /// One axis in each column.
    pub vectors: DMatrix<f64>,
    pub variances: Vec<f64>,
}

impl Axes {
    /// The mean, and all axes along which the points spread by more than rounding does.
    pub fn of(mut points: DMatrix<f64>, resolution: f64) -> Result<Self, RobpcaError> {
        let (dimensions, n) = points.shape();
        let centre = points.column_mean();
        subtract(&mut points, &centre);
        let floor = resolution * (n as f64).sqrt();
        let (vectors, lengths) = if n > dimensions {
            let triangle = points.transpose().qr().unpack_r();
            singular_pairs(triangle, n as f64 * f64::EPSILON, floor)?
        } else {
            let (weights, lengths) = gram_axes(points.transpose() * &points, floor)?;
            (points * weights, lengths)
        };
        let variances = lengths.iter().map(|length| length * length / (n - 1) as f64).collect();
        Ok(Self { centre, vectors, variances })
    }

    pub fn rank(&self) -> usize {
        self.variances.len()
    }

    /// Keeps at most the first `k` axes.
    pub fn truncated(mut self, k: usize) -> Self {
        self.variances.truncate(k);
        self.vectors = self.vectors.columns(0, self.rank()).into_owned();
        self
    }

    /// Axes that were found among scores on these axes, in the space of these axes.
    pub fn compose(&self, inner: Self) -> Self {
        let centre = &self.centre + &self.vectors * inner.centre;
        Self { centre, vectors: &self.vectors * inner.vectors, variances: inner.variances }
    }

    /// Each point's coordinates on the axes.
    pub fn scores(&self, points: &DMatrix<f64>) -> DMatrix<f64> {
        let transposed = self.vectors.transpose();
        let mut scores = &transposed * points;
        subtract(&mut scores, &(transposed * &self.centre));
        scores
    }

    /// Each point's Mahalanobis distance within the axes' subspace.
    pub fn score_distances(&self, points: &DMatrix<f64>) -> Vec<f64> {
        let scores = self.scores(points);
        let distance = |scores: &[f64]| {
            scores.iter().zip(&self.variances).map(|(it, variance)| it * it / variance).sum::<f64>()
        };
        scores.as_slice().chunks(self.rank()).map(|scores| distance(scores).sqrt()).collect()
    }

    /// Each point's distance from the axes' subspace; exactly 0 where it is only rounding.
    pub fn orthogonal_distances(&self, points: &DMatrix<f64>, resolution: f64) -> Vec<f64> {
        let mut residuals = points.clone();
        subtract(&mut residuals, &self.centre);
        residuals.gemm(-1.0, &self.vectors, &self.scores(points), 1.0);
        let lengths = residuals.column_iter().zip(points.column_iter());
        lengths
            .map(|(residual, point)| (residual.norm(), 8.0 * resolution + 1e-13 * point.norm()))
            .map(|(distance, rounding)| if distance > rounding { distance } else { 0.0 })
            .collect()
    }
}

pub fn subtract(points: &mut DMatrix<f64>, centre: &DVector<f64>) {
    for mut point in points.column_iter_mut() {
        point -= centre;
    }
}

/// From the Gram matrix of some vectors: the weights that combine them into orthonormal axes of
/// their span, and the singular value of each axis.
pub fn gram_axes(gram: DMatrix<f64>, floor: f64) -> Result<(DMatrix<f64>, Vec<f64>), RobpcaError> {
    let tolerance = gram.nrows().max(16) as f64 * f64::EPSILON;
    let (mut weights, squares) = singular_pairs(gram, tolerance, floor * floor)?;
    let lengths: Vec<f64> = squares.into_iter().map(f64::sqrt).collect();
    for (mut column, length) in weights.column_iter_mut().zip(&lengths) {
        column /= *length;
    }
    Ok((weights, lengths))
}

/// The right singular vectors and the singular values, down to `tolerance` times the largest and
/// down to `floor`.
fn singular_pairs(
    matrix: DMatrix<f64>,
    tolerance: f64,
    floor: f64,
) -> Result<(DMatrix<f64>, Vec<f64>), RobpcaError> {
    let max_sweeps = 100 * matrix.nrows();
    let svd = matrix.try_svd(false, true, 5.0 * f64::EPSILON, max_sweeps);
    let (values, vectors) = svd
        .and_then(|svd| Some((svd.singular_values, svd.v_t?)))
        .ok_or(RobpcaError::NotConverged)?;
    let least = floor.max(tolerance * values[0]);
    let values: Vec<f64> = values.iter().copied().take_while(|value| *value > least).collect();
    Ok((vectors.rows(0, values.len()).transpose(), values))
}

/// The indices of the `count` least values, ties going to the earlier, in rising order of index.
pub fn least(values: &[f64], count: usize) -> Vec<usize> {
    let mut keys: Vec<i64> = values.iter().map(|value| ordered(value.to_bits() as i64)).collect();
    let (below, &mut limit, _) = keys.select_nth_unstable(count - 1);
    let mut ties = count - below.iter().filter(|&&key| key < limit).count();
    // Without a branch on each value, which would be mispredicted often.
    let (mut chosen, mut length) = (vec![0; count + 1], 0);
    for (index, value) in values.iter().enumerate() {
        let key = ordered(value.to_bits() as i64);
        let takes_tie = key == limit && ties > 0;
        ties -= usize::from(takes_tie);
        chosen[length] = index;
        length += usize::from((key < limit) | takes_tie);
    }
    chosen.truncate(count);
    chosen
}
