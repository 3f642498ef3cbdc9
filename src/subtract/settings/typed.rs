//! The settings as typed values, with their defaults.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::values::{Position, SampleSize};
use crate::background::Stabilize;
use crate::mask::MaskSettings;
use crate::media::ReadOptions;
use crate::objects::ResultSettings;
use crate::rpca::Solver;

/// The options of `backplate subtract`.
///
/// ```
/// let mut settings = backplate::Settings::default();
/// settings.set("threshold", "25")?;
/// settings.set("region", "door=10,10,200,300")?;
/// assert!(settings.set("treshold", "25").is_err());
/// # Ok::<(), backplate::SettingsError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub(crate) input: ReadOptions,
    pub(crate) fit: FitSettings,
    pub(crate) mask: MaskSettings,
    pub(crate) results: ResultSettings,
    /// The first and last frame to write.
    pub(crate) start: Option<Position>,
    pub(crate) end: Option<Position>,
    /// One frame in this many is written.
    pub(crate) every: usize,
    /// In bytes.
    pub(crate) memory: u64,
}

/// All that needs a new fit when it changes.
#[derive(Debug, Clone, PartialEq)]
pub struct FitSettings {
    pub solver: Solver,
    /// `None` chooses it from the data.
    pub rank: Option<usize>,
    /// A built-in name or a file.
    pub schedule: String,
    pub iterations: Option<usize>,
    pub tolerance: Option<f64>,
    pub params: BTreeMap<String, f64>,
    pub plain: bool,
    /// `None` is never.
    pub absorb_after_s: Option<f64>,
    pub sample: SampleSize,
    /// `None` chooses it from the frame rate.
    pub segment_s: Option<f64>,
    pub stabilize: Stabilize,
    pub camera: Camera,
    pub fit_on: Option<PathBuf>,
    pub fit_start: Option<Position>,
    pub fit_end: Option<Position>,
    pub model: Option<PathBuf>,
}

/// Whether the camera stands still.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Camera {
    Auto,
    Static,
    Moving,
}

impl Default for Settings {
    fn default() -> Self {
        let fit = FitSettings {
            solver: Solver::default(),
            rank: None,
            schedule: "video".into(),
            iterations: None,
            tolerance: None,
            params: BTreeMap::new(),
            plain: false,
            absorb_after_s: Some(30.0 * 60.0),
            sample: SampleSize::Auto,
            segment_s: None,
            stabilize: Stabilize::Auto,
            camera: Camera::Auto,
            fit_on: None,
            fit_start: None,
            fit_end: None,
            model: None,
        };
        Self {
            input: ReadOptions::default(),
            fit,
            mask: MaskSettings::default(),
            results: ResultSettings::default(),
            start: None,
            end: None,
            every: 1,
            memory: 1 << 30,
        }
    }
}

/// Why a setting, or a file of them, was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(super) String);
