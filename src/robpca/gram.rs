//! ROBPCA of observations that are too long to copy, such as frames, from their inner products.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::axes::Axes;
use super::embedding::{Cloud, check_size};
use super::subspace::Subspace;
use super::univariate::orthogonal_cutoff;
use super::{Robpca, RobpcaError};
use crate::progress::Monitor;

/// The trusted observations are held out in so many parts.
const FOLDS: usize = 5;

/// A fit whose centre and axes are given as weights on the observations' offsets.
#[derive(Debug)]
pub struct GramFit {
    /// A row for each observation. The first column makes the centre, and the others the axes.
    pub weights: DMatrix<f64>,
    /// A row for each observation, and a column for each axis.
    pub scores: DMatrix<f64>,
    pub eigenvalues: Vec<f64>,
    pub score_cutoff: f64,
    /// Holds for observations outside the fit too.
    pub orthogonal_cutoff: f64,
}

impl Robpca {
    /// `gram` gives the inner products of the observations' offsets from one of them. It is called
    /// only if their number, which must not exceed that of the variables, allows a fit.
    pub(crate) fn fit_gram(
        &self,
        [observations, variables]: [usize; 2],
        gram: impl FnOnce() -> Result<DMatrix<f64>, RobpcaError>,
        monitor: &dyn Monitor,
    ) -> Result<GramFit, RobpcaError> {
        self.check()?;
        check_size(observations, variables)?;
        let (cloud, basis) = Cloud::from_gram(&gram()?, 0.0)?;
        if cloud.rank == 0 {
            return Err(RobpcaError::NoSpread);
        }
        let subspace = Subspace::robust(&cloud, self, monitor)?;
        subspace.notes.iter().for_each(|note| monitor.warning(note));

        let mut centre_and_axes = subspace.axes.vectors.clone().insert_column(0, 0.0);
        centre_and_axes.set_column(0, &subspace.axes.centre);
        Ok(GramFit {
            weights: basis * centre_and_axes,
            scores: subspace.axes.scores(&cloud.points).transpose(),
            score_cutoff: subspace.score_cutoff(),
            orthogonal_cutoff: orthogonal_cutoff(
                &held_out_distances(&cloud, &subspace)?,
                subspace.h,
            ),
            eigenvalues: subspace.axes.variances,
        })
    }
}

/// Orthogonal distances, each from a subspace that its own point had no part in.
///
/// A subspace follows the noise of the points that it was fitted to. In very many dimensions the
/// distances hardly vary, so a cutoff from those points would flag every new one.
fn held_out_distances(cloud: &Cloud, subspace: &Subspace) -> Result<Vec<f64>, RobpcaError> {
    let Cloud { points, resolution, .. } = cloud;
    let members = &subspace.members;
    let without = |fold: usize| {
        let others = (0..members.len()).filter(|index| index % FOLDS != fold);
        let others: Vec<usize> = others.map(|index| members[index]).collect();
        let axes = Axes::of(points.select_columns(&others), *resolution)?;
        Ok(axes.truncated(subspace.axes.rank()).orthogonal_distances(points, *resolution))
    };
    let by_fold: Vec<Vec<f64>> =
        (0..FOLDS).into_par_iter().map(without).collect::<Result<_, _>>()?;
    let mut distances = subspace.orthogonal_distances(cloud);
    for (index, &member) in members.iter().enumerate() {
        distances[member] = by_fold[index % FOLDS][member];
    }
    Ok(distances)
}
