//! ScaledGD (Tong, Ma and Chi, 2021): scaled gradient descent with a constant step, in which S
//! takes the largest entries of each row and column.

use super::decomposition::Sparse;
use super::descent::Descent;
use super::kernel::{Filter, Limits, Residual, limits_of_largest};
use super::run::Run;
use super::{Decomposition, Parameter, SolveError};

const OUTLIER_SHARE: Parameter = Parameter {
    key: "alpha",
    help: "The share of the entries that are expected to be outliers",
    default: 0.1,
    range: 0.0..=0.95,
};
const MARGIN: Parameter = Parameter {
    key: "margin",
    help: "After the start, S takes this many times alpha of each row and column",
    default: 1.5,
    range: 1.0..=4.0,
};
const STEP: Parameter =
    Parameter { key: "step", help: "The step size", default: 0.5, range: 0.01..=2.0 };
pub(super) const PARAMETERS: &[Parameter] = &[OUTLIER_SHARE, MARGIN, STEP];

pub(super) fn solve(mut run: Run) -> Result<Decomposition, SolveError> {
    let (data, options) = (run.data, run.options);
    let alpha = options.value(&OUTLIER_SHARE);
    let share = (alpha * options.value(&MARGIN)).min(*OUTLIER_SHARE.range.end());
    let mut keys = Vec::new();

    // The largest entries of a video are its bright scenery, not its outliers.
    let limits =
        options.noise.is_none().then(|| limits_of_largest(Residual::of(data), alpha, &mut keys));
    let filter = limits.as_ref().map_or(Filter::Keep, without_largest);
    let mut descent = Descent::start(data, filter, options.rank, run.cancel())?;
    let mut figures = descent.figures();
    while !run.record(&descent.factors, figures)? {
        let limits =
            limits_of_largest(Residual::of(data).minus(&descent.factors), share, &mut keys);
        figures = descent.step(data, without_largest(&limits), options.value(&STEP));
    }
    let Limits { rows, columns } =
        limits_of_largest(Residual::of(data).minus(&descent.factors), share, &mut keys);
    Ok(run.finish(descent.factors, Sparse::Largest { rows, columns }))
}

fn without_largest(limits: &Limits) -> Filter<'_> {
    Filter::DropLargest { rows: &limits.rows, columns: &limits.columns }
}
