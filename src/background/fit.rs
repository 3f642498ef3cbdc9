//! From a sample of frames to a background model: group by state, prepare, solve, measure the noise.

use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;

use super::Levels;
use super::blank::blank_frames;
use super::energy::measure_usual_energy;
use super::fitting::{FitOptions, Fitting};
use super::grouping::{Group, group_by_state};
use super::model::Model;
use super::noise::{noise_map, overall_noise};
use super::outlier_map::ReducedFrames;
use super::sample::FrameSample;
use super::state::State;
use super::subspace::{Column, Subspace};
use super::thumbnail::cell_grid;
use super::tuning::rank::PLAIN_RANK;
use crate::image::{Sample, Samples, quantile};
use crate::progress::{Iteration, Monitor};
use crate::rpca::{Matrix, SolveError, SolveOptions, Stop, solve};

pub struct Fit {
    pub model: Model,
    pub summary: FitSummary,
}

/// What happened in one fit.
#[derive(Debug, Clone, Serialize)]
pub struct FitSummary {
    pub sampled_frames: usize,
    pub aligned_frames: usize,
    /// Whether this is a stretch in which the camera moves, which has no model.
    pub camera_moves: bool,
    pub rank: usize,
    /// The states of the scene, each fitted on its own. The other figures are the main state's.
    pub states: usize,
    /// The share of the light that is left in hard shadows, if any were found.
    pub shadow_depth: Option<f32>,
    pub iterations: Vec<Iteration>,
    pub stop: Stop,
    /// Aligning, finding lingering objects, painting out and measuring the noise.
    pub prepare_seconds: f64,
    pub solve_seconds: f64,
}

pub fn fit(
    sample: FrameSample,
    options: &FitOptions,
    monitor: &dyn Monitor,
) -> Result<Fit, SolveError> {
    let FrameSample { format, samples, stamps, own } = sample;
    let mut fitting = Fitting { format, stamps, own, options, monitor };
    match samples {
        Samples::U8(mut frames) => {
            fitting.run(&mut frames, |frames, rows, columns| Matrix::new(frames, rows, columns))
        }
        Samples::U16(mut frames) => {
            fitting.run(&mut frames, |frames, rows, columns| Matrix::new(frames, rows, columns))
        }
    }
}

type AsMatrix<T> = fn(&[T], usize, usize) -> Result<Matrix, SolveError>;

impl Fitting<'_> {
    fn run<T: Sample>(
        &mut self,
        frames: &mut [T],
        as_matrix: AsMatrix<T>,
    ) -> Result<Fit, SolveError> {
        let started = Instant::now();
        let frames = if self.options.plain { frames } else { self.without_blanks(frames) };
        let Self { format, own, options, monitor, .. } = *self;
        let own_frames = &frames[..format.samples() * own];
        let levels = Levels::measure(&format, own_frames);
        let recorded = ReducedFrames::keep(options.solve.solver, &format, &levels, own_frames);
        let sigma = overall_noise(&format, own_frames);
        let groups = if options.plain {
            vec![Group { own: (0..own).collect(), context: (own..self.stamps.len()).collect() }]
        } else {
            group_by_state(&format, &levels, sigma, frames, own)
        };
        let mut places: Vec<usize> = (0..self.stamps.len()).collect();
        let mut fits = Vec::new();
        for Group { own, context } in &groups {
            let columns = [&own[..], context].concat();
            bring_to_front(frames, format.samples(), &mut places, &columns);
            let stamps = columns.iter().map(|&column| self.stamps[column]).collect();
            let fitting = Fitting { format, stamps, own: own.len(), options, monitor };
            let frames = &mut frames[..format.samples() * columns.len()];
            let own_frames = &frames[..format.samples() * own.len()];
            let (levels, sigma) = match groups.len() {
                1 => (levels, sigma),
                _ => (Levels::measure(&format, own_frames), overall_noise(&format, own_frames)),
            };
            fits.push(fitting.fit_state(frames, levels, sigma, as_matrix)?);
        }
        let (states, summaries): (Vec<State>, Vec<FitSummary>) = fits.into_iter().unzip();
        let solve_seconds = summaries.iter().map(|it| it.solve_seconds).sum();
        let solve_options = SolveOptions { rank: summaries[0].rank, ..options.solve.clone() };
        let outlier_map = recorded.map(|it| it.fit(&solve_options, monitor)).transpose()?;
        let summary = FitSummary {
            sampled_frames: own,
            states: states.len(),
            solve_seconds,
            prepare_seconds: started.elapsed().as_secs_f64() - solve_seconds,
            ..summaries[0].clone()
        };
        Ok(Fit { model: Model { states, outlier_map }, summary })
    }

    /// `sigma` is the noise, in samples.
    fn fit_state<T: Sample>(
        &self,
        frames: &mut [T],
        levels: Levels,
        sigma: f32,
        as_matrix: AsMatrix<T>,
    ) -> Result<(State, FitSummary), SolveError> {
        let Self { format, own, options, .. } = self;
        let rows = format.samples();
        let prepared = if options.plain { None } else { Some(self.prepare(frames, &levels)?) };
        let frames = &frames[..rows * own];

        let mut solve_options = options.solve.clone();
        let rank = options.rank.or(prepared.as_ref().map(|prepared| prepared.rank));
        solve_options.rank = rank.unwrap_or(PLAIN_RANK).min(*own).min(rows);
        solve_options.noise = Some(f64::from(sigma));
        self.monitor.progress("Solving", 0, None);
        let solving = Instant::now();
        let solution = solve(as_matrix(frames, rows, *own)?, &solve_options, self.monitor)?;
        let solve_seconds = solving.elapsed().as_secs_f64();

        let right = solution.right_f32();
        let coefficients: Vec<Vec<f32>> = (0..*own)
            .map(|frame| right.iter().skip(frame).step_by(*own).copied().collect())
            .collect();
        let subspace = Subspace {
            basis: solution.left_f32().par_chunks(rows).map(Column::new).collect(),
            centre: solution.centre_f32().as_deref().map(Column::new),
            typical: most_typical(&coefficients).to_vec(),
        };
        let noise = match &prepared {
            Some(prepared) => {
                noise_map(format, &levels, &subspace, frames, &coefficients, &prepared.covered)
            }
            None => vec![0; rows],
        };
        let usual = match prepared {
            Some(_) => measure_usual_energy(format, &levels, &subspace, frames, &coefficients),
            None => cell_grid(format, 0.0),
        };
        let mut state = State::new(*format, levels, subspace, noise, usual, options.plain);
        let aligned_frames = prepared.as_ref().map_or(0, |prepared| prepared.aligned_frames);
        match prepared {
            Some(it) => {
                (state.absorbed, state.swaying, state.shadow_depth) =
                    (it.absorbed, it.swaying, it.shadow_depth);
            }
            None => {
                state.solved = self.stamps.iter().map(|stamp| stamp.0).zip(coefficients).collect()
            }
        }
        let summary = FitSummary {
            sampled_frames: *own,
            aligned_frames,
            camera_moves: false,
            rank: state.subspace.basis.len(),
            states: 1,
            shadow_depth: state.shadow_depth,
            iterations: solution.iterations().to_vec(),
            stop: solution.stop(),
            prepare_seconds: 0.0,
            solve_seconds,
        };
        Ok((state, summary))
    }

    /// Removes blank frames from the sample, unless all of the segment's frames are blank.
    fn without_blanks<'f, T: Sample>(&mut self, frames: &'f mut [T]) -> &'f mut [T] {
        let (rows, is_blank) = (self.format.samples(), blank_frames(&self.format, frames));
        let kept: Vec<usize> = (0..is_blank.len()).filter(|&column| !is_blank[column]).collect();
        let own = kept.partition_point(|&column| column < self.own);
        if own == 0 {
            return frames;
        }
        bring_to_front(frames, rows, &mut Vec::from_iter(0..is_blank.len()), &kept);
        (self.own, self.stamps) = (own, kept.iter().map(|&column| self.stamps[column]).collect());
        &mut frames[..kept.len() * rows]
    }
}

/// Reorders the frames so that `columns` come first. `places` says which column lies where.
fn bring_to_front<T>(frames: &mut [T], rows: usize, places: &mut [usize], columns: &[usize]) {
    for (to, column) in columns.iter().enumerate() {
        let from =
            to + places[to..].iter().position(|it| it == column).expect("it is not yet placed");
        if from > to {
            let (front, back) = frames.split_at_mut(from * rows);
            front[to * rows..][..rows].swap_with_slice(&mut back[..rows]);
            places.swap(to, from);
        }
    }
}

/// The coefficients of the frame nearest the median. The median itself could mix two lightings.
fn most_typical(coefficients: &[Vec<f32>]) -> &[f32] {
    let median =
        |k: usize| quantile(&mut coefficients.iter().map(|c| c[k]).collect::<Vec<_>>(), 0.5);
    let middle: Vec<f32> = (0..coefficients[0].len()).map(median).collect();
    let distance = |c: &[f32]| c.iter().zip(&middle).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    coefficients
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .map_or(&[], Vec::as_slice)
}
