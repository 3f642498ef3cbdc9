//! Learning a schedule: the start, then layer by layer, then all layers together, then the tail.

use rand::SeedableRng;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::adam::Adam;
use super::gradient::{Position, Slopes, slopes};
use super::{Approach, Problem, ProblemSet};
use crate::progress::{Monitor, Silent};
use crate::rpca::{
    Cancel, Layers, Provenance, Schedule, SolveError, SolveOptions, Tail, solve_against,
};

/// Problems in one update.
const BATCH: usize = 4;
/// Problems that a search over a grid is judged on.
const SEARCH_PROBLEMS: usize = 16;
/// The loss takes in this many layers of the tail. Without them the last layer would shrink ζ so
/// far that nothing could follow it.
const LOOK_AHEAD: usize = 3;
/// Each new layer gets this share of the updates that all get together.
const LAYER_SHARE: usize = 8;
const FIRST_STEP: f64 = 0.9;

/// How long to train.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Course {
    /// K. The default depends on the problems.
    pub layers: Option<usize>,
    /// Updates of all layers together.
    pub updates: usize,
    pub seed: u32,
    /// The command that does the same, for the schedule's record.
    pub command: String,
}

impl Default for Course {
    fn default() -> Self {
        Self { layers: None, updates: 160, seed: 1, command: String::new() }
    }
}

/// One point of the loss curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Loss {
    /// Counts from 1, through all stages.
    pub update: usize,
    /// How many layers there are so far.
    pub layers: usize,
    /// The batch's mean of ‖X − X⋆‖ / ‖X⋆‖ after those layers.
    pub error: f64,
}

/// Learns a schedule. The result depends on the problems, the course and the instruction set alone.
pub(crate) fn train(
    problems: &ProblemSet,
    course: &Course,
    monitor: &dyn Monitor,
    on_loss: &mut dyn FnMut(Loss),
) -> Result<Schedule, SolveError> {
    let approach = problems.approach;
    let (count, layer_updates) =
        (course.layers.unwrap_or(approach.layers), course.updates.div_ceil(LAYER_SHARE));
    let mut trainer = Trainer {
        approach,
        layers: Layers {
            scale_quantile: approach.scale_quantile,
            start_threshold: 1.0,
            thresholds: vec![1.0],
            steps: vec![FIRST_STEP],
            tail: Tail { threshold_decay: approach.threshold_decay, step_decay: 1.0 },
        },
        random: ChaCha8Rng::seed_from_u64(course.seed.into()),
        updates: 0,
        all_updates: count * layer_updates + course.updates,
        monitor,
        on_loss,
    };

    trainer.choose_start(searched(&problems.training))?;
    let starts = start_all(&problems.training, &trainer.layers, Cancel(monitor))?;
    trainer.choose_first_threshold(searched(&starts))?;
    let mut positions = starts.clone();
    for layer in 1..=count {
        if layer > 1 {
            positions = positions.into_par_iter().map(|it| it.advanced(&trainer.layers)).collect();
            let layers = &mut trainer.layers;
            layers.thresholds.push(layers.threshold(layer));
            layers.steps.push(layers.step(layer));
        }
        trainer.descend(&positions, layer, layer_updates, 0.15)?;
    }
    trainer.descend(&starts, 1, course.updates, 0.06)?;
    trainer.choose_tail(searched(&starts))?;

    let mut schedule = Schedule::from(trainer.layers.rounded());
    schedule.provenance = Some(Provenance {
        program: concat!("backplate ", env!("CARGO_PKG_VERSION")).into(),
        command: course.command.clone(),
        problems: problems.description.clone(),
        seed: course.seed,
        updates: trainer.updates,
        validation_errors: validate(problems, &schedule, monitor)?,
    });
    Ok(schedule)
}

fn searched<T>(all: &[T]) -> &[T] {
    &all[..all.len().min(SEARCH_PROBLEMS)]
}

fn start_all<'a>(
    problems: &'a [Problem],
    layers: &Layers,
    cancel: Cancel,
) -> Result<Vec<Position<'a>>, SolveError> {
    problems.par_iter().map(|problem| Position::start(problem, layers, cancel)).collect()
}

struct Trainer<'a> {
    approach: Approach,
    layers: Layers,
    random: ChaCha8Rng,
    updates: usize,
    all_updates: usize,
    monitor: &'a dyn Monitor,
    on_loss: &'a mut dyn FnMut(Loss),
}

impl Trainer<'_> {
    /// Keeps the candidate whose problems end with the least mean error.
    fn search(
        &mut self,
        stage: &str,
        candidates: Vec<Layers>,
        squared_errors: &dyn Fn(&Layers) -> Result<Vec<f64>, SolveError>,
    ) -> Result<(), SolveError> {
        let (total, mut least) = (candidates.len() as u64, f64::INFINITY);
        for (done, layers) in (0..).zip(candidates) {
            self.monitor.progress(stage, done, Some(total));
            Cancel(self.monitor).check()?;
            let loss = power_mean(&squared_errors(&layers)?, self.approach.power);
            if loss < least {
                (least, self.layers) = (loss, layers);
            }
        }
        Ok(())
    }

    fn choose_start(&mut self, problems: &[Problem]) -> Result<(), SolveError> {
        let candidate = |power| Layers { start_threshold: 2f64.powi(power), ..self.layers.clone() };
        let cancel = Cancel(self.monitor);
        self.search("Choosing the start", (0..=7).rev().map(candidate).collect(), &|layers| {
            Ok(start_all(problems, layers, cancel)?.iter().map(Position::squared_error).collect())
        })
    }

    fn choose_first_threshold(&mut self, starts: &[Position]) -> Result<(), SolveError> {
        let candidate =
            |power| Layers { thresholds: vec![2f64.powi(power)], ..self.layers.clone() };
        self.search("Choosing a first layer", (-7..=3).rev().map(candidate).collect(), &|layers| {
            Ok(squared_errors_at(starts, layers, 1 + LOOK_AHEAD))
        })
    }

    fn choose_tail(&mut self, starts: &[Position]) -> Result<(), SolveError> {
        let count = self.layers.steps.len();
        let ends: Vec<Position> =
            starts.par_iter().flat_map_iter(|it| it.unrolled(&self.layers, count).pop()).collect();
        let mut candidates = Vec::new();
        for step_decay in [1.0, 0.9] {
            for threshold_decay in (6..=18).map(|twentieths| f64::from(twentieths) / 20.0) {
                let tail = Tail { threshold_decay, step_decay };
                candidates.push(Layers { tail, ..self.layers.clone() });
            }
        }
        let last = count + self.approach.tail_length;
        self.search("Choosing the tail", candidates, &|layers| {
            Ok(squared_errors_at(&ends, layers, last))
        })
    }

    /// Improves the layers from `first` on. `positions` stand just before that layer.
    fn descend(
        &mut self,
        positions: &[Position],
        first: usize,
        updates: usize,
        rate: f64,
    ) -> Result<(), SolveError> {
        let count = self.layers.steps.len();
        let mut adam = Adam::new(2 * (count + 1 - first), rate, updates);
        for _ in 0..updates {
            self.monitor.progress("Training", self.updates as u64, Some(self.all_updates as u64));
            Cancel(self.monitor).check()?;
            let chosen = sample(&mut self.random, positions.len(), BATCH.min(positions.len()));
            let batch: Vec<&Position> = chosen.iter().map(|index| &positions[index]).collect();
            let (slopes, error) = batch_slopes(&batch, &self.layers, self.approach.power);

            let moves = adam.step(slopes.as_flattened());
            for (index, [threshold, step]) in (first - 1..).zip(moves.as_chunks().0) {
                self.layers.thresholds[index] *= threshold.exp();
                self.layers.steps[index] *= step.exp();
            }
            self.updates += 1;
            (self.on_loss)(Loss { update: self.updates, layers: count, error });
        }
        Ok(())
    }
}

fn power_mean(values: &[f64], power: f64) -> f64 {
    (values.iter().map(|value| value.powf(power)).sum::<f64>() / values.len() as f64)
        .powf(power.recip())
}

fn squared_errors_at(positions: &[Position], layers: &Layers, last: usize) -> Vec<f64> {
    let ends = positions.par_iter().flat_map_iter(|it| it.unrolled(layers, last).pop());
    ends.map(|end| end.squared_error()).collect()
}

/// The slopes, in the layers after the batch's position, of the sum over layers of the logarithm of
/// the mean squared error; and the mean error after layer K.
///
/// The logarithm makes a halving count the same in every layer, so that the schedule is good
/// wherever it is stopped.
fn batch_slopes(batch: &[&Position], layers: &Layers, power: f64) -> (Vec<Slopes>, f64) {
    let last = layers.steps.len() + LOOK_AHEAD;
    let runs: Vec<Vec<Position>> = batch.par_iter().map(|it| it.unrolled(layers, last)).collect();
    let errors_of = |run: &Vec<Position>| run[1..].iter().map(Position::squared_error).collect();
    let errors: Vec<Vec<f64>> = runs.par_iter().map(errors_of).collect();
    let learned = errors[0].len() - LOOK_AHEAD;

    let total = |index: usize| errors.iter().map(|run| run[index].powf(power)).sum::<f64>();
    let slopes_of = |(run, errors): (&Vec<Position>, &Vec<f64>)| {
        let weight = |(index, error): (usize, &f64)| error.powf(power - 1.0) / total(index);
        slopes(run, &errors.iter().enumerate().map(weight).collect::<Vec<_>>(), layers)
    };
    let each: Vec<Vec<Slopes>> = runs.par_iter().zip(&errors).map(slopes_of).collect();
    let mut sum = vec![[0.0; 2]; learned];
    for (index, [threshold, step]) in each.iter().flat_map(|slopes| slopes.iter().enumerate()) {
        // The tail's numbers are multiples of the last layer's.
        sum[index.min(learned - 1)][0] += threshold;
        sum[index.min(learned - 1)][1] += step;
    }
    let at_end: Vec<f64> = errors.iter().map(|run| run[learned - 1]).collect();
    (sum, power_mean(&at_end, 0.5).sqrt())
}

/// The mean error of the real solver on the unseen problems, at the start and after each layer.
fn validate(
    problems: &ProblemSet,
    schedule: &Schedule,
    monitor: &dyn Monitor,
) -> Result<Vec<f64>, SolveError> {
    let last = schedule.layers() + problems.approach.tail_length;
    let mut means = vec![0.0; last + 1];
    let total = problems.validation.len();
    for (done, problem) in (0..).zip(&problems.validation) {
        monitor.progress("Validating", done, Some(total as u64));
        Cancel(monitor).check()?;
        let (schedule, iterations, tolerance) = (schedule.clone(), Some(last), Some(0.0));
        let options = SolveOptions { schedule, iterations, tolerance, ..problem.options() };
        let parts =
            solve_against(problem.matrix(), &options, Some(problem.reference(None)), &Silent)?;
        for (mean, error) in
            means.iter_mut().zip(parts.iterations().iter().filter_map(|it| it.error))
        {
            *mean += error / total as f64;
        }
    }
    Ok(means.into_iter().map(|mean| crate::rpca::to_digits(mean, 3)).collect())
}
