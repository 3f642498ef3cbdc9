//! Principal components of a table, with each row's distances from them.

use super::embedding::Embedding;
use super::subspace::Subspace;
use super::univariate::orthogonal_cutoff;
use super::{Robpca, RobpcaError};
use crate::progress::Monitor;

impl Robpca {
    /// Finds robust principal components. `values` holds the observations one after another, each
    /// a row of `columns` values; scale the columns first if their units differ.
    ///
    /// The result does not depend on the number of threads. The `monitor` is warned where the data
    /// allow fewer components than were asked for.
    pub fn fit(
        &self,
        values: &[f64],
        columns: usize,
        monitor: &dyn Monitor,
    ) -> Result<PrincipalComponents, RobpcaError> {
        self.check()?;
        monitor.progress("Reducing", 0, None);
        let embedding = Embedding::of(values, columns)?;
        let subspace = Subspace::robust(&embedding.cloud, self, monitor)?;
        Ok(PrincipalComponents::new(&embedding, subspace, monitor))
    }

    /// Finds ordinary principal components, to compare with. Only `k` and `kmax` have an effect.
    pub fn fit_classical(
        &self,
        values: &[f64],
        columns: usize,
        monitor: &dyn Monitor,
    ) -> Result<PrincipalComponents, RobpcaError> {
        self.check()?;
        monitor.progress("Classical PCA", 0, None);
        let embedding = Embedding::of(values, columns)?;
        let subspace = Subspace::classical(&embedding.cloud, self)?;
        Ok(PrincipalComponents::new(&embedding, subspace, monitor))
    }
}

/// What [`Robpca::fit`] found for n rows of p columns.
#[derive(Debug, Clone, PartialEq)]
pub struct PrincipalComponents {
    h: usize,
    centre: Vec<f64>,
    eigenvalues: Vec<f64>,
    loadings: Vec<f64>,
    scores: Vec<f64>,
    score_distances: Vec<f64>,
    orthogonal_distances: Vec<f64>,
    score_cutoff: f64,
    orthogonal_cutoff: f64,
    variance_shares: Vec<f64>,
}

impl PrincipalComponents {
    fn new(embedding: &Embedding, subspace: Subspace, monitor: &dyn Monitor) -> Self {
        subspace.notes.iter().for_each(|note| monitor.warning(note));
        let points = &embedding.cloud.points;
        let mut scores = subspace.axes.scores(points);
        let mut axes = embedding.restore(subspace.axes.clone());
        for (mut axis, mut scores) in axes.vectors.column_iter_mut().zip(scores.row_iter_mut()) {
            if axis[axis.iamax()] < 0.0 {
                axis.neg_mut();
                scores.neg_mut();
            }
        }
        let orthogonal_distances = subspace.orthogonal_distances(&embedding.cloud);
        let total: f64 = subspace.spectrum.iter().sum();
        Self {
            h: subspace.h,
            centre: axes.centre.data.into(),
            eigenvalues: axes.variances,
            loadings: axes.vectors.transpose().data.into(),
            scores: scores.data.into(),
            score_distances: subspace.axes.score_distances(points),
            score_cutoff: subspace.score_cutoff(),
            orthogonal_cutoff: orthogonal_cutoff(&orthogonal_distances, subspace.h),
            orthogonal_distances,
            variance_shares: subspace.spectrum.iter().map(|variance| variance / total).collect(),
        }
    }

    /// The number of components.
    pub fn k(&self) -> usize {
        self.eigenvalues.len()
    }

    /// The number of rows that were trusted: all of them in classical PCA.
    pub fn h(&self) -> usize {
        self.h
    }

    /// p values.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// The variance along each of the k components, largest first.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// p rows of k values. Each component has unit length, and its largest entry is positive.
    pub fn loadings(&self) -> &[f64] {
        &self.loadings
    }

    /// n rows of k values: each row's coordinates on the components.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// Each row's Mahalanobis distance from the centre, within the components' subspace.
    pub fn score_distances(&self) -> &[f64] {
        &self.score_distances
    }

    /// Each row's distance from the components' subspace; all 0 where k is the data's rank.
    pub fn orthogonal_distances(&self) -> &[f64] {
        &self.orthogonal_distances
    }

    /// The score distance that 97.5% of normally distributed rows stay under.
    pub fn score_cutoff(&self) -> f64 {
        self.score_cutoff
    }

    /// The orthogonal distance that about 97.5% of regular rows stay under.
    pub fn orthogonal_cutoff(&self) -> f64 {
        self.orthogonal_cutoff
    }

    /// Whether either distance of a row, counted from 0, is beyond its cutoff.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn is_outlier(&self, row: usize) -> bool {
        self.score_distances[row] > self.score_cutoff
            || self.orthogonal_distances[row] > self.orthogonal_cutoff
    }

    /// The share of the trusted rows' variance along each of their principal axes, not only the
    /// first k. It is what k is chosen from, and what a scree plot shows.
    pub fn variance_shares(&self) -> &[f64] {
        &self.variance_shares
    }
}
