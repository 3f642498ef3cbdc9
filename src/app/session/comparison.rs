//! Runs every solver on the same footage, and measures each against one reference.

use std::sync::Arc;

use anyhow::ensure;

use super::Session;
use super::agreement::{Agreement, Masking};
use super::solution::Solution;
use super::task::{Task, guarded};
use crate::background::{Estimate, FitSummary};
use crate::eval::Truth;
use crate::image::{Frame, Sample, Samples};
use crate::progress::Monitor;
use crate::rpca::Solver;
use crate::subtract::clip::Keep;
use crate::subtract::{ModelBlend, Settings};
use crate::train::slow_solve;

/// Backgrounds are compared on this many frames of the segment.
const PROBES: usize = 8;

#[derive(Debug, Clone)]
pub enum SolverRun {
    Running,
    Failed(String),
    Done(Box<Scores>),
}

#[derive(Debug, Clone)]
pub struct Scores {
    pub summary: FitSummary,
    /// The root mean square of the difference from the reference, in grey levels.
    pub distance: f64,
    /// With the masks of the solver that was in use.
    pub agreement: Agreement,
    /// Where the clip has ground truth.
    pub f_measure: Option<f64>,
}

impl Session {
    /// Fits the playhead's segment with each solver in turn.
    pub fn run_all_solvers(&self) -> Option<Task<(), (Solver, SolverRun)>> {
        let (in_use, index) = (self.masking()?, self.transport.index());
        let settings = self.history.settings.clone();
        Some(Task::spawn_in_parts(&self.ctx, move |monitor, outbox| {
            let mut comparison = Comparison { in_use, settings, index, reference: Vec::new() };
            comparison.fit_reference(monitor)?;
            let mut solvers = Solver::ALL.to_vec();
            // PCP can take minutes, and the others should not wait for it.
            solvers.sort_by_key(|&solver| solver == Solver::Pcp);
            for solver in solvers.into_iter().take_while(|_| !monitor.is_cancelled()) {
                outbox.show_now((solver, SolverRun::Running));
                let run = match guarded(|| comparison.run(solver, monitor)) {
                    Ok(scores) => SolverRun::Done(scores.into()),
                    Err(error) => SolverRun::Failed(format!("{error:#}")),
                };
                outbox.post((solver, run));
            }
            Ok(())
        }))
    }
}

struct Comparison {
    in_use: Masking,
    settings: Settings,
    index: usize,
    /// Frames, and their backgrounds after a long solve with slowly falling thresholds.
    reference: Vec<(Arc<Frame>, Estimate)>,
}

impl Comparison {
    fn solution(&self, solver: Solver, monitor: &dyn Monitor) -> anyhow::Result<Solution> {
        let mut settings = self.settings.clone();
        settings.choose_solver(solver);
        Ok(Solution::new(self.in_use.0.clip(), settings, monitor)?)
    }

    fn fit_reference(&mut self, monitor: &dyn Monitor) -> anyhow::Result<()> {
        let advice = "a loaded background model needs no solver: reset the setting `model` first";
        ensure!(self.settings.fit.model.is_none(), advice);
        let mut backgrounds = self.solution(Solver::Lrpca, monitor)?.backgrounds;
        backgrounds.fitter.iter_mut().for_each(|fitter| fitter.solve = slow_solve(1, 0.0));
        let background = backgrounds.at(self.index, monitor)?;
        let mut reader = backgrounds.clip().reader()?;
        let is_served = |&index: &usize| backgrounds.missing_segment(index).is_none();
        let served = Vec::from_iter((0..backgrounds.timeline().len()).filter(is_served));
        for &index in served.iter().step_by(served.len().div_ceil(PROBES).max(1)) {
            let frame = reader.read(index, Keep::Seen)?;
            self.reference.push((Arc::clone(&frame), background.estimate(&frame)));
        }
        Ok(())
    }

    fn run(&self, solver: Solver, monitor: &dyn Monitor) -> anyhow::Result<Scores> {
        let solution = self.solution(solver, monitor)?;
        let distance = self.distance(&solution.backgrounds.at(self.index, monitor)?);
        let summary = solution.fit_at(self.index).expect("it has just been fitted").summary;
        let score = Truth::beside(solution.clip().source().path())
            .map(|truth| truth.score(&solution.backgrounds, &solution.settings, None, monitor));
        let f_measure = score.transpose()?.map(|score| score.counts.f_measure());
        let own = Masking(solution.into(), self.settings.mask.clone());
        let agreement = own.agreement(&self.in_use, self.index, monitor)?;
        Ok(Scores { summary, distance, agreement, f_measure })
    }

    fn distance(&self, background: &ModelBlend) -> f64 {
        let mean_square = |(frame, reference): &(Arc<Frame>, Estimate)| {
            let own = background.estimate(frame).background;
            let in_samples = match (&own.samples, &reference.background.samples) {
                (Samples::U8(own), Samples::U8(other)) => mean_square_difference(own, other),
                (Samples::U16(own), Samples::U16(other)) => mean_square_difference(own, other),
                _ => unreachable!("a recording has one depth"),
            };
            in_samples / f64::from(reference.levels.unit).powi(2)
        };
        (self.reference.iter().map(mean_square).sum::<f64>() / self.reference.len() as f64).sqrt()
    }
}

fn mean_square_difference<T: Sample>(own: &[T], other: &[T]) -> f64 {
    let square =
        |(&own, &other): (&T, &T)| u64::from(u32::abs_diff(own.into(), other.into())).pow(2);
    own.iter().zip(other).map(square).sum::<u64>() as f64 / own.len() as f64
}
