//! Absorbs into the background the objects that have stood still for longer than the limit.

use std::ops::Range;

use rayon::prelude::*;

use super::empty_scene::Observation;
use super::ghosts::median_colour;
use super::levels::{Levels, gain};
use super::plate::Plate;
use super::thumbnail::{Plane, cell_side};
use super::tuning::absorb::{FRAMES_AVERAGED, STEADY_SHARE};
use crate::image::{Format, Grid, RleMask, Sample};
use crate::simd::round_small;

/// A cell in which something stood still for longer than the limit.
pub struct StoppedCell {
    pub cell: usize,
    /// When it counts as background.
    pub during_s: Range<f64>,
    /// The observations that show it.
    pub observations: Vec<usize>,
}

/// For each cell, the stopped object that is background for the longest part of `segment_s`.
pub fn find_stops(
    plate: &Plate,
    observations: &[Observation],
    times_s: &[f64],
    segment_s: &Range<f64>,
    absorb_after_s: f64,
) -> Vec<StoppedCell> {
    if times_s[times_s.len() - 1] - times_s[0] < absorb_after_s {
        return Vec::new();
    }
    let (width, height) = (plate.picture.width(), plate.picture.height());
    let usable: Vec<usize> =
        (0..observations.len()).filter(|&s| observations[s].recognised).collect();
    let covered: Vec<_> =
        observations.iter().map(|s| s.covered.to_grid(width, height, true)).collect();

    let stop_in = |cell: usize, run: &[usize]| {
        if !covered[run[0]].values[cell]
            || times_s[run[run.len() - 1]] - times_s[run[0]] < absorb_after_s
        {
            return None;
        }
        let colour_in = |&observation: &usize| observations[observation].relit.colour(cell);
        let colour = median_colour(run.iter().map(colour_in));
        let steady: Vec<usize> =
            run.iter().copied().filter(|s| plate.alike(cell, colour_in(s), colour)).collect();
        let (&first, &last) = steady.first().zip(steady.last())?;
        let lasted = times_s[last] - times_s[first] >= absorb_after_s;
        (lasted && steady.len() as f32 >= STEADY_SHARE * run.len() as f32).then(|| {
            // An object in the first frame may have stopped long before, so absorb it at once.
            let from = if first == usable[0] {
                f64::NEG_INFINITY
            } else {
                times_s[first] + absorb_after_s
            };
            let next = usable.iter().find(|&&observation| observation > run[run.len() - 1]);
            let until = next.map_or(f64::INFINITY, |&next| times_s[next]);
            StoppedCell { cell, during_s: from..until, observations: steady }
        })
    };
    let overlap = |stop: &StoppedCell| {
        stop.during_s.end.min(segment_s.end) - stop.during_s.start.max(segment_s.start)
    };
    let longest_in = |cell: usize| {
        let runs = usable.chunk_by(|&a, &b| covered[a].values[cell] == covered[b].values[cell]);
        let stops = runs.filter_map(|run| stop_in(cell, run)).filter(|stop| overlap(stop) > 0.0);
        stops.max_by(|a, b| overlap(a).total_cmp(&overlap(b)))
    };
    (0..width * height).into_par_iter().filter_map(longest_in).collect()
}

pub fn cells_of<'a>(
    stops: impl Iterator<Item = &'a StoppedCell>,
    width: usize,
    height: usize,
) -> RleMask {
    let mut cells = Grid::filled(width, height, false);
    stops.for_each(|stop| cells.values[stop.cell] = true);
    RleMask::select(&cells, |stayed| stayed)
}

/// A second background for one cell, for the part of a segment in which an object is absorbed.
#[derive(Debug, Clone)]
pub struct AbsorbedCell {
    cell: usize,
    during_s: Range<f64>,
    /// The cell's samples in all planes.
    samples: Vec<f32>,
    /// The luma level of the empty scene in the same light.
    level_behind: f32,
}

/// The cell's samples in all planes, each as its plane's number and its position in the picture.
fn samples_of(format: &Format, cell: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
    let side = cell_side(format);
    Plane::all(format).flat_map(move |plane| {
        let positions = plane.cell_positions(cell, side / plane.subsampling);
        positions.map(move |position| (plane.number, plane.offset + position))
    })
}

impl AbsorbedCell {
    /// `frames` show the stop, each with the luma level of the empty scene behind it.
    pub fn new<T: Sample>(format: &Format, stop: &StoppedCell, frames: &[(&[T], f32)]) -> Self {
        let frames = &frames[frames.len().saturating_sub(FRAMES_AVERAGED) / 2..];
        let frames = &frames[..frames.len().min(FRAMES_AVERAGED)];
        let mean = |value: &dyn Fn(&[T], f32) -> f32| {
            frames.iter().map(|&(frame, level)| value(frame, level)).sum::<f32>()
                / frames.len() as f32
        };
        let samples = samples_of(format, stop.cell)
            .map(|(_, position)| mean(&|frame, _| frame[position].into()));
        Self {
            cell: stop.cell,
            during_s: stop.during_s.clone(),
            samples: samples.collect(),
            level_behind: mean(&|_, level| level),
        }
    }

    /// Puts the object into `background` if it is absorbed at this time and the frame still shows it.
    /// The sample gives only a rough time at which it left.
    pub fn apply<T: Sample>(
        &self,
        format: &Format,
        levels: &Levels,
        frame: &[T],
        time_s: f64,
        background: &mut [T],
    ) {
        if !self.during_s.contains(&time_s) {
            return;
        }
        let value = |samples: &[T], position: usize| -> f32 { samples[position].into() };
        let lumas = samples_of(format, self.cell).filter(|&(plane, _)| plane == 0);
        let (sum, count) = lumas
            .fold((0.0, 0.0), |(sum, count), (_, p)| (sum + value(background, p), count + 1.0));
        let level = (sum / count - levels.black) / levels.unit;
        let gain = gain(level.max(0.0), self.level_behind);
        let relit = || {
            samples_of(format, self.cell).zip(&self.samples).map(|((plane, position), sample)| {
                let zero = levels.zero(plane);
                (position, (zero + (sample - zero) * gain).clamp(0.0, T::MAX))
            })
        };
        let advantage = |(position, patched): (usize, f32)| {
            let seen = value(frame, position);
            (seen - value(background, position)).abs() - (seen - patched).abs()
        };
        if relit().map(advantage).sum::<f32>() > 0.0 {
            relit().for_each(|(position, patched)| {
                background[position] = T::truncate(round_small(patched) as u32)
            });
        }
    }
}
