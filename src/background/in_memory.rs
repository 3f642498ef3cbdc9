//! The library's way to fit a background to frames in memory, and to split frames with it.

use std::io;
use std::path::Path;

use super::align::Stabilize;
use super::fit::fit;
use super::fitting::FitOptions;
use super::levels::scattered;
use super::model::Model;
use super::sample::FrameSample;
use super::state::Estimate;
use super::store::ModelFileError;
use crate::image::{Depth, Format, Frame, FrameView, Pixels, Planes};
use crate::progress::Monitor;
use crate::rpca::{Schedule, SolveError, SolveOptions, Solver};
use crate::staged::{Replace, StagedFile};

/// How a [`Background`] is fitted.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BackgroundSettings {
    /// The method that finds the low-rank part.
    pub solver: Solver,
    /// The rank. `None` chooses one that follows the changes of light.
    pub rank: Option<usize>,
    /// LRPCA's thresholds and step sizes. The default is the built-in `video`.
    pub schedule: Schedule,
    /// The most frames to fit, evenly spread. `None` is 120, or fewer if they are large.
    pub sample: Option<usize>,
    /// Whether shaken frames are aligned.
    pub stabilize: Stabilize,
    /// Gives the solver the frames as they are, and makes masks by a bare threshold.
    pub plain: bool,
}

impl Default for BackgroundSettings {
    fn default() -> Self {
        Self {
            solver: Solver::default(),
            rank: None,
            schedule: Schedule::builtin("video").expect("it is built in"),
            sample: None,
            stabilize: Stabilize::Auto,
            plain: false,
        }
    }
}

/// Why a background could not be fitted, or a frame not split.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BackgroundError {
    /// No frames were given, or the sample's size is zero.
    #[error("there are no frames to fit")]
    NoFrames,
    /// A frame differs in size from the first, or from the background.
    #[error("a frame is {}×{}, where {}×{} is needed", found.0, found.1, expected.0, expected.1)]
    OtherSize {
        /// Width and height.
        expected: (usize, usize),
        /// Width and height.
        found: (usize, usize),
    },
    /// A frame differs in bit depth from the first, or from the background.
    #[error("a frame has samples of {found} bits, where {expected} are needed")]
    OtherDepth {
        /// 8 or 16.
        expected: u32,
        /// 8 or 16.
        found: u32,
    },
    /// The solver refused its settings, or was cancelled.
    #[error(transparent)]
    Solve(#[from] SolveError),
}

/// A model of one scene's background, in the light that its frames had.
///
/// It is what `backplate subtract` fits for each segment of a recording, and what that command saves
/// and loads as a model.
#[derive(Debug, Clone)]
pub struct Background {
    pub(crate) model: Model,
    stabilize: Stabilize,
}

/// A frame beside its background.
#[derive(Debug, Clone)]
pub struct Split {
    pub(crate) frame: Planes,
    pub(crate) estimate: Estimate,
    pub(crate) plain: bool,
}

impl Background {
    pub(crate) fn of(model: Model, stabilize: Stabilize) -> Self {
        Self { model: model.frozen(), stabilize }
    }

    /// Fits up to `count` of the frames. [`Background::fit`] takes that from `subtract`'s budget.
    pub(crate) fn fit_sample(
        frames: &[FrameView],
        count: usize,
        settings: &BackgroundSettings,
        monitor: &dyn Monitor,
    ) -> Result<Self, BackgroundError> {
        let BackgroundSettings { solver, rank, stabilize, plain, .. } = *settings;
        let first = frames.first().filter(|_| count > 0);
        let format = *first.ok_or(BackgroundError::NoFrames)?.format();
        frames.iter().try_for_each(|frame| check_like(frame.format(), &format))?;

        let count = count.min(frames.len());
        let mut sample = FrameSample::new(format, count, 0);
        for (column, index) in scattered(frames.len(), count, 0).enumerate() {
            sample.set(column, &numbered(index, frames[index].to_planes().recoded(&format)));
        }
        let schedule = settings.schedule.clone();
        let solve = SolveOptions { solver, schedule, ..SolveOptions::new(1) };
        let segment_s = 0.0..frames.len() as f64;
        let options = FitOptions { solve, rank, plain, stabilize, absorb_after_s: None, segment_s };
        Ok(Self::of(fit(sample, &options, monitor)?.model, stabilize))
    }

    /// Finds the background of any frame of the scene. Frames can be split in any order, and on
    /// several threads at once. Grey, RGB and YUV are converted to what the model was fitted to.
    pub fn split(&self, frame: &FrameView) -> Result<Split, BackgroundError> {
        self.split_planes(frame.to_planes(), self.stabilize)
    }

    pub(crate) fn split_planes(
        &self,
        planes: Planes,
        stabilize: Stabilize,
    ) -> Result<Split, BackgroundError> {
        let (format, plain) = (self.model.format(), self.model.is_plain());
        check_like(&planes.format, format)?;
        let frame = numbered(0, planes.recoded(format));
        let estimate = self.model.estimate(&frame, stabilize);
        Ok(Split { frame: frame.planes, estimate, plain })
    }

    /// The width and height of its frames.
    pub fn size(&self) -> (usize, usize) {
        (self.model.format().width, self.model.format().height)
    }

    /// The rank of the model.
    pub fn rank(&self) -> usize {
        self.model.rank()
    }

    /// The empty scene in its usual light.
    pub fn plate(&self) -> Pixels {
        Pixels::of(&self.model.plate())
    }

    /// Writes the model. An existing file is replaced, once the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let file = StagedFile::create(path.as_ref(), &Replace::ANYTHING);
        file.and_then(|file| file.commit_bytes(&self.model.to_bytes())).map_err(io::Error::other)
    }

    /// Reads a model that this or an earlier release saved. It aligns frames as [`Stabilize::Auto`]
    /// does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelFileError> {
        Self::read(std::fs::File::open(path)?)
    }

    pub(crate) fn read(file: impl io::Read) -> Result<Self, ModelFileError> {
        Ok(Self::of(Model::read(file)?, Stabilize::Auto))
    }
}

impl Split {
    /// The low-rank part of the frame.
    pub fn background(&self) -> Pixels {
        Pixels::of(&self.estimate.background)
    }
}

/// Frames in memory have no times, so their numbers stand in.
fn numbered(index: usize, planes: Planes) -> Frame {
    Frame { index, time_s: index as f64, planes, exact: None }
}

fn check_like(frame: &Format, like: &Format) -> Result<(), BackgroundError> {
    let [expected, found] = [like, frame].map(|format| (format.width, format.height));
    if expected != found {
        return Err(BackgroundError::OtherSize { expected, found });
    }
    let bits = |format: &Format| if format.depth == Depth::Eight { 8 } else { 16 };
    match [like, frame].map(bits) {
        [expected, found] if expected != found => {
            Err(BackgroundError::OtherDepth { expected, found })
        }
        _ => Ok(()),
    }
}
