//! Solves a matrix, and keeps all that the outputs are made from.

use std::sync::Arc;

use crate::progress::{Iteration, Monitor};
use crate::rpca::{
    Decomposition, Matrix, Reference, SolveError, SolveOptions, Truth, solve_against,
};
use crate::table::{DenseMatrix, Values};

#[derive(Debug)]
pub struct Solution {
    pub y: Arc<DenseMatrix>,
    pub options: SolveOptions,
    /// The name or the file that `options.schedule` came from.
    pub schedule: String,
    pub parts: Decomposition,
    /// The share of the observed entries at which S is not zero.
    pub sparse_share: f64,
    pub missing_share: f64,
    /// Why the result is in doubt, and what to try. The monitor has been told.
    pub warning: Option<String>,
}

impl Solution {
    /// With a `truth` of the same shape, each iteration records its error.
    pub fn find(
        y: Arc<DenseMatrix>,
        options: SolveOptions,
        schedule: &str,
        truth: Option<&DenseMatrix>,
        monitor: &dyn Monitor,
    ) -> Result<Self, SolveError> {
        let truth = truth.map(view).transpose()?;
        let reference = truth.map(|truth| Reference { truth: Truth::Dense(truth), goal: None });
        monitor.progress("Solving", 0, None);
        let parts = solve_against(view(&y)?, &options, reference, &Solving(monitor))?;

        let (entries, missing) = (y.rows * y.columns, y.missing());
        let outliers = parts.sparse(view(&y)?)?.iter().filter(|&&value| value != 0.0).count();
        let failure = parts.verdict().and_then(|verdict| verdict.warning.clone());
        let warning = failure.or_else(|| {
            options.missed_tolerance(parts.stop()).inspect(|warning| monitor.warning(warning))
        });
        Ok(Self {
            sparse_share: outliers as f64 / (entries - missing) as f64,
            missing_share: missing as f64 / entries as f64,
            schedule: schedule.to_owned(),
            y,
            options,
            parts,
            warning,
        })
    }

    /// S, column after column.
    pub fn sparse(&self) -> Result<Vec<f64>, SolveError> {
        self.parts.sparse(view(&self.y)?)
    }

    /// The figures of the result.
    pub fn last_iteration(&self) -> Iteration {
        self.parts.iterations().last().cloned().unwrap_or_default()
    }
}

fn view(matrix: &DenseMatrix) -> Result<Matrix<'_>, SolveError> {
    match &matrix.values {
        Values::F32(values) => Matrix::new(values, matrix.rows, matrix.columns),
        Values::F64(values) => Matrix::new(values, matrix.rows, matrix.columns),
    }
}

/// Shows a solver's iterations as progress.
struct Solving<'a>(&'a dyn Monitor);

impl Monitor for Solving<'_> {
    fn iteration(&self, iteration: &Iteration) {
        self.0.progress("Solving", iteration.index as u64, None);
    }

    fn warning(&self, message: &str) {
        self.0.warning(message);
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
