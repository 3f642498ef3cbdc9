//! The figures of a finished run.

use serde::Serialize;

use crate::media::Damage;
use crate::pipeline::WindowFit;
use crate::progress::Iteration;
use crate::rpca::{Solver, Stop};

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
    pub(crate) solver: Solver,
    /// The rank of the first frame's background.
    pub rank: usize,
    /// Those of the first window.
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
    pub(crate) seconds: Seconds,
    pub(crate) windows: Vec<WindowFit>,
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
