//! How long work reports on itself and learns that it should stop.

use serde::Serialize;

/// Watches long work. Methods may be called from any thread, and should return quickly.
pub trait Monitor: Sync {
    /// `done` steps of `stage` are finished, out of `total` where that is known.
    fn progress(&self, _stage: &str, _done: u64, _total: Option<u64>) {}

    /// A solver finished an iteration.
    fn iteration(&self, _iteration: &Iteration) {}

    /// Something worth knowing that is no fault, such as the size of a large export.
    fn note(&self, _message: &str) {}

    /// Something that the user should know, which does not stop the work.
    fn warning(&self, _message: &str) {}

    /// Polled between steps. Once it is true, the work ends with a "cancelled" error.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// A [`Monitor`] that ignores everything and never cancels.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Monitor for Silent {}

/// The figures of one iteration of a solver.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Iteration {
    /// 0 is the solver's start.
    pub index: usize,
    /// Time since the solve began.
    pub seconds: f64,
    /// ‖Y − X − S‖ / ‖Y‖.
    pub residual: f64,
    /// ‖X − previous X‖ / ‖X‖. The start has none.
    pub change: Option<f64>,
    /// ‖X − X⋆‖ / ‖X⋆‖, where the true X⋆ was given.
    pub error: Option<f64>,
    /// The threshold ζ in the data's units, for solvers that have one.
    pub threshold: Option<f64>,
    /// The step size η, for solvers that have one.
    pub step: Option<f64>,
}
