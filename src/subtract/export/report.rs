//! The figures of a finished run.

use std::ops::{Add, Range};

use serde::Serialize;

use super::findings::Findings;
use super::recorder::Recorder;
use super::rows::Row;
use crate::media::Damage;
use crate::progress::Iteration;
use crate::rpca::{Solver, Stop};
use crate::simd::simd_name;
use crate::subtract::frames::StageTimes;
use crate::subtract::{Backgrounds, SegmentFit, Settings};

/// What a run did. It serialises to the JSON of `--report`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub(crate) program: &'static str,
    pub(crate) input: String,
    /// The number of frames written.
    pub frames: usize,
    /// The width of the frames written.
    pub width: usize,
    /// Their height.
    pub height: usize,
    pub(crate) fps: f64,
    /// None ran if the model came from a file.
    pub(crate) solver: Option<Solver>,
    /// The rank of the first frame's background.
    pub rank: usize,
    /// Those of the first segment.
    pub(crate) iterations: Vec<Iteration>,
    pub(crate) stop: Option<Stop>,
    pub(crate) simd: &'static str,
    pub(crate) threads: usize,
    /// Whether the input was damaged or cut short. The outputs hold all that could be read.
    pub damaged: bool,
    pub(crate) damage: Option<Damage>,
    /// The mean over frames.
    pub(crate) foreground_fraction: f64,
    /// Counting from 1. Only ROBPCA finds them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) outlying_frames: Option<Vec<usize>>,
    #[serde(flatten)]
    pub(crate) findings: Findings,
    pub(crate) seconds: Seconds,
    pub(crate) windows: Vec<SegmentFit>,
    pub(crate) warnings: Vec<String>,
    pub(crate) settings: toml::Table,
}

/// Stages overlap, and `project`, `mask` and `write` add up over threads.
#[derive(Debug, Clone, Serialize)]
pub struct Seconds {
    pub sample: f64,
    pub prepare: f64,
    pub solve: f64,
    pub decode: f64,
    pub project: f64,
    pub mask: f64,
    pub write: f64,
    pub total: f64,
}

/// What the report counts during the pass.
pub(super) struct Tally {
    range: Range<usize>,
    rank: usize,
    /// The sum of the written frames' foreground fractions.
    foreground: f64,
    outlying: Option<Vec<usize>>,
}

impl Tally {
    /// `rank` is that of the first frame's background.
    pub fn new(range: Range<usize>, rank: usize, has_distances: bool) -> Self {
        Self { range, rank, foreground: 0.0, outlying: has_distances.then(Vec::new) }
    }

    pub fn add(&mut self, row: &Row) {
        self.foreground += if row.is_written { row.activity[0].fraction } else { 0.0 };
        if let Some(outlying) = &mut self.outlying {
            outlying
                .extend(row.distances.filter(|it| it.is_outlying()).map(|_| row.moment.index + 1));
        }
    }

    pub fn into_report(
        self,
        damaged: bool,
        findings: Findings,
        times: StageTimes,
        backgrounds: &Backgrounds,
        settings: &Settings,
        recorder: &Recorder,
    ) -> Report {
        let Self { range, rank, foreground, outlying } = self;
        let (source, format) = (backgrounds.clip().source(), backgrounds.clip().format());
        let (fits, frames) =
            (fits_within(backgrounds, &range), range.len().div_ceil(settings.every));
        // Not `sum`, which gives -0.0 for no fits.
        let sum = |seconds: fn(&SegmentFit) -> f64| fits.iter().map(seconds).fold(0.0, f64::add);
        let first = fits.first().map(|fit| &fit.summary);
        Report {
            program: concat!("backplate ", env!("CARGO_PKG_VERSION")),
            input: source.path().display().to_string(),
            frames,
            width: format.width,
            height: format.height,
            fps: source.info().fps,
            solver: settings.fit.model.is_none().then_some(settings.fit.solver),
            rank,
            iterations: first.map(|fit| fit.iterations.clone()).unwrap_or_default(),
            stop: first.map(|fit| fit.stop),
            simd: simd_name(),
            threads: rayon::current_num_threads(),
            damaged,
            damage: source.damage(),
            foreground_fraction: foreground / frames as f64,
            outlying_frames: outlying,
            findings,
            seconds: Seconds {
                sample: sum(|fit| fit.sample_seconds),
                prepare: sum(|fit| fit.summary.prepare_seconds),
                solve: sum(|fit| fit.summary.solve_seconds),
                decode: times.decode.as_secs_f64(),
                project: times.project.as_secs_f64(),
                mask: times.mask.as_secs_f64(),
                write: times.write.as_secs_f64(),
                total: recorder.started.elapsed().as_secs_f64(),
            },
            windows: fits,
            warnings: recorder.warnings().clone(),
            settings: settings.to_table(),
        }
    }
}

/// Leaves out the segments that the app's window fitted only to show them.
fn fits_within(backgrounds: &Backgrounds, frames: &Range<usize>) -> Vec<SegmentFit> {
    let [first_s, last_s] =
        [frames.start, frames.end - 1].map(|index| backgrounds.timeline().time_s(index));
    let mut fits = backgrounds.fits();
    if fits.len() > 1 {
        fits.retain(|fit| fit.start_s <= last_s && fit.end_s >= first_s);
    }
    fits
}
