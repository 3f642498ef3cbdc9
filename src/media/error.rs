//! Why footage could not be read or written.

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use crate::image::MAX_PIXELS;
use crate::image::{MAX_SIDE, is_valid_size};
use crate::staged::OutputError;

/// Why footage could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum MediaError {
    /// `reason` holds the cause and the remedy.
    #[error("cannot read {path}: {reason}")]
    Unreadable { path: PathBuf, reason: String },
    /// As `Unreadable`, of a live source that may only be starting up.
    #[cfg(feature = "video")]
    #[error("cannot read {path}: {reason}")]
    Unreachable { path: PathBuf, reason: String },
    /// `reason` holds the cause and the remedy.
    #[error("cannot write {path}: {reason}")]
    Unwritable { path: PathBuf, reason: String },
    #[error(
        "{path}: frames of {width}×{height} are outside the limits (at least one pixel, at most \
         {MAX_PIXELS} and {MAX_SIDE} a side): scale the footage to fit"
    )]
    BadSize { path: PathBuf, width: usize, height: usize },
    #[error("{0} changed while it was being read: wait until nothing writes to it, or use a copy")]
    Changed(PathBuf),
    #[error("{0} was deleted or moved while it was being read: put it back, and start again")]
    Deleted(PathBuf),
    #[error("{path} has no frame {}: its last is {frames}", index + 1)]
    NoSuchFrame { path: PathBuf, index: usize, frames: usize },
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error("cannot encode a picture: {0}")]
    Encoding(String),
    /// Frame numbers may have changed: fetch the timeline again, and start over.
    #[error("the input's frames had to be counted again")]
    Reindexed,
    #[error("cancelled")]
    Cancelled,
}

impl MediaError {
    pub(super) fn unreadable(path: &Path, reason: impl Display) -> Self {
        Self::Unreadable { path: path.into(), reason: reason.to_string() }
    }

    pub(super) fn unwritable(path: &Path, reason: impl Display) -> Self {
        Self::Unwritable { path: path.into(), reason: reason.to_string() }
    }

    pub(super) fn cannot_open(path: &Path, cause: std::io::Error) -> Self {
        Self::unreadable(path, format!("{cause}; check the name and its permissions"))
    }
}

/// Refuses a frame size before anything is allocated for it.
pub fn check_size(path: &Path, (width, height): (usize, usize)) -> Result<(), MediaError> {
    if !is_valid_size(width, height) {
        return Err(MediaError::BadSize { path: path.into(), width, height });
    }
    Ok(())
}
