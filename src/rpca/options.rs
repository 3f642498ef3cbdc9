//! What a caller can choose about a solve.

use std::collections::BTreeMap;

use super::{Parameter, Schedule, SolveError, Solver, Stop};

/// More iterations than any solver here can use.
const MAX_ITERATIONS: usize = 1_000_000;

/// No limit on the rank, so that it must be found.
const AUTO_RANK: usize = usize::MAX;

/// The settings of [`solve`](super::solve).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SolveOptions {
    /// The method.
    pub solver: Solver,
    /// The highest rank that X may have: components that the data do not support are left out. PCP
    /// finds its own, and takes this as a first guess. See also [`auto_rank`](Self::auto_rank).
    pub rank: usize,
    /// LRPCA's thresholds and step sizes.
    pub schedule: Schedule,
    /// The most iterations after the start, in all attempts together. The default depends on the
    /// solver, and holds for each attempt.
    pub iterations: Option<usize>,
    /// The residual at which to stop (default 1e-6), or with `noise` the relative change of X
    /// (default 1e-3). With 0, all the iterations run, in one attempt and with no warning.
    pub tolerance: Option<f64>,
    /// Values for the solver's own [`parameters`](Solver::parameters).
    pub params: BTreeMap<String, f64>,
    /// The standard deviation of noise on every entry, in the data's units. Thresholds then stay
    /// above it, and at least one step for integer data.
    pub noise: Option<f64>,
}

impl SolveOptions {
    /// LRPCA with the `general` schedule, on data without noise.
    pub fn new(rank: usize) -> Self {
        Self {
            solver: Solver::default(),
            rank,
            schedule: Schedule::default(),
            iterations: None,
            tolerance: None,
            params: BTreeMap::new(),
            noise: None,
        }
    }

    /// As [`new`](Self::new), but the rank is found from the data, up to 100. LRPCA finds it, for any solver.
    pub fn auto_rank() -> Self {
        Self::new(AUTO_RANK)
    }

    /// Whether the rank is still as [`auto_rank`](Self::auto_rank) left it.
    pub fn is_auto_rank(&self) -> bool {
        self.rank == AUTO_RANK
    }

    /// Names an unknown parameter, or a value out of range.
    pub fn check(&self) -> Result<(), SolveError> {
        let refuse = |message| Err(SolveError::Option(message));
        for (name, value) in [("tolerance", self.tolerance), ("noise", self.noise)] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value >= 0.0)) {
                return refuse(format!("the {name} is {value}: give a number that is 0 or more"));
            }
        }
        if let Some(count) = self.iterations.filter(|&count| count > MAX_ITERATIONS) {
            return refuse(format!(
                "{count} iterations are too many: the most is {MAX_ITERATIONS}"
            ));
        }
        let (solver, known) = (self.solver, self.solver.parameters());
        for (key, value) in &self.params {
            let Some(Parameter { range, .. }) = known.iter().find(|known| known.key == key) else {
                let keys: Vec<&str> = known.iter().map(|known| known.key).collect();
                let keys = if keys.is_empty() { "none".into() } else { keys.join(", ") };
                return refuse(format!("{solver} has no parameter `{key}`: it has {keys}"));
            };
            if !range.contains(value) {
                let (least, most) = (range.start(), range.end());
                return refuse(format!(
                    "the parameter `{key}` of {solver} is {value}: give a value from {least} to {most}"
                ));
            }
        }
        Ok(())
    }

    /// The warning for a solve that stopped short. The solver itself warns only of a failed verdict.
    pub(crate) fn missed_tolerance(&self, stop: Stop) -> Option<String> {
        let remedy = match stop {
            _ if self.tolerance == Some(0.0) => return None,
            Stop::Stalled => {
                "raise the setting `rank`, or give the setting `noise` if every entry is noisy"
            }
            Stop::IterationLimit => "raise the setting `iterations`",
            _ => return None,
        };
        Some(format!("{} did not reach its tolerance, as {stop}: {remedy}", self.solver.label()))
    }

    pub(crate) fn value(&self, parameter: &Parameter) -> f64 {
        self.params.get(parameter.key).copied().unwrap_or(parameter.default)
    }

    pub(crate) fn tolerance_or_default(&self) -> f64 {
        self.tolerance.unwrap_or(if self.noise.is_some() { 1e-3 } else { 1e-6 })
    }

    pub(crate) fn iterations_or_default(&self) -> usize {
        self.iterations.unwrap_or(match (self.solver, self.noise) {
            (Solver::Lrpca, Some(_)) => 30,
            (_, Some(_)) => 100,
            (_, None) => 500,
        })
    }
}
