//! Why work on a recording failed.

use std::path::PathBuf;

use super::settings::{Position, clock, size_text};
use crate::background::ModelFileError;
use crate::media::MediaError;
use crate::objects::TrackError;
use crate::rpca::{LoadScheduleError, SolveError};
use crate::staged::OutputError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Media(#[from] MediaError),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Solve(#[from] SolveError),
    #[error(transparent)]
    Schedule(#[from] LoadScheduleError),
    #[error("cannot read the background model {path}: {cause}")]
    ModelFile { path: PathBuf, cause: ModelFileError },
    #[error(
        "{background} has frames of {}×{}, and {input} of {}×{}: give footage of the same view, or \
         change the setting `size` to {}x{}", expected.0, expected.1, found.0, found.1, expected.0, expected.1
    )]
    OtherSize {
        background: PathBuf,
        expected: (usize, usize),
        input: PathBuf,
        found: (usize, usize),
    },
    #[error("{path}: the setting `{key}` is {position}, which lies outside its {frames} frames ({}); choose a place within", clock(*duration_s))]
    OutsideRecording {
        path: PathBuf,
        key: &'static str,
        position: Position,
        frames: usize,
        duration_s: f64,
    },
    #[error("{path}: no frame lies between the setting `{}` and the setting `{}`; put the start before the end", keys[0], keys[1])]
    EmptyRange { path: PathBuf, keys: [&'static str; 2] },
    #[error(
        "{path}: a fit on {frames} frames needs {0} of memory, and the budget is {1}: raise the setting `memory` \
         to {0}, or lower the setting `sample` or the setting `size`", size_text(*needed), size_text(*budget)
    )]
    Memory { path: PathBuf, frames: usize, needed: u64, budget: u64 },
    #[error(
        "the setting `memory` is {}, and this machine has {}: lower it", size_text(*budget), size_text(*machine)
    )]
    MemoryAboveMachine { budget: u64, machine: u64 },
    #[error(
        "the outputs need about {} more, and the disk of {path} has {} free: free some space, write to \
         another disk, or write less with the setting `every` or the setting `end`", size_text(*needed), size_text(*free)
    )]
    Space { path: PathBuf, needed: u64, free: u64 },
    #[error("cannot track the objects of {path}: {cause}")]
    Track { path: PathBuf, cause: TrackError },
    /// Settings that cannot be used together. The text names them.
    #[error("{0}")]
    Conflict(String),
    #[error("cannot score {path}: {reason}")]
    Sequence { path: PathBuf, reason: String },
}

impl Error {
    pub const CANCELLED: Self = Self::Media(MediaError::Cancelled);

    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Media(MediaError::Cancelled) | Self::Solve(SolveError::Cancelled))
    }

    /// Damage has changed the frames' numbers. Make new [`Backgrounds`](super::Backgrounds).
    pub fn is_reindexed(&self) -> bool {
        matches!(self, Self::Media(MediaError::Reindexed))
    }
}

/// Runs `work`, and again if it meets damage that changes the frames' numbers. That happens at most
/// once for each source, and there are at most two.
pub fn despite_reindexing<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    let outcome =
        (0..2).map(|_| work()).find(|outcome| !outcome.as_ref().is_err_and(Error::is_reindexed));
    outcome.unwrap_or_else(work)
}
