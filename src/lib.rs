//! Backplate splits video into background and foreground by robust PCA.
//!
//! | to | use |
//! |---|---|
//! | make masks of frames in memory | [`FrameView`], [`Background`], [`Split::mask`] |
//! | make masks as the frames come, from past ones alone | [`Subtractor`] |
//! | follow their objects from frame to frame | [`Tracker`] |
//! | make masks, tables and videos of a file | [`Subtraction`] with [`Settings`] |
//! | do the same job on frames that you supply by index | [`Recording`] |
//! | split a matrix into a low-rank and a sparse part | [`solve`] |
//! | find robust principal components of a table | [`Robpca`] |
//!
//! ```
//! use backplate::{Background, BackgroundSettings, FrameView, MaskSettings, Silent};
//!
//! # let level = |step: usize, at: usize| match (at % 96, at / 96) {
//! #     (x, 20..32) if (4 * step..4 * step + 12).contains(&x) => 230,
//! #     (x, y) => 40 + (x + y) as u8 / 2,
//! # };
//! # let frame = |step| (0..96 * 64).map(|at| level(step, at)).collect();
//! # let pixels: Vec<Vec<u8>> = (0..20).map(frame).collect();
//! // `pixels` holds 20 grey frames of 96×64, in which a square moves.
//! let frames = pixels.iter().map(|frame| FrameView::grey(frame, 96, 64));
//! let frames: Vec<FrameView> = frames.collect::<Result<_, _>>()?;
//!
//! let background = Background::fit(&frames, &BackgroundSettings::default(), &Silent)?;
//! let mask = background.split(&frames[10])?.mask(&MaskSettings::default())?;
//! assert_eq!(mask.objects()[0].centroid, (46.0, 26.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `video` reads and writes video files through FFmpeg. `cli` and `gui` build the
//! program and its window, and a library user needs neither.

#![deny(missing_docs)]
// Some functions serve only the program. The full build still finds what nothing uses.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

#[cfg(feature = "gui")]
mod app;
mod background;
#[cfg(feature = "cli")]
mod batch;
#[doc(hidden)]
pub mod bindings;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod decompose;
#[cfg(feature = "cli")]
mod eval;
#[cfg(feature = "cli")]
mod experiments;
mod image;
mod live;
mod mask;
mod media;
mod motion;
mod objects;
#[cfg(feature = "charts")]
mod plot;
mod progress;
mod robpca;
mod rpca;
mod simd;
mod staged;
mod subtract;
mod synthetic;
mod table;
#[cfg(feature = "cli")]
mod table_analysis;
mod train;
mod wording;

pub use crate::image::{ColourMatrix, FrameError, FrameView, Pixels, Rows, YuvCoding};
pub use background::{
    Background, BackgroundError, BackgroundSettings, ModelFileError, Split, Stabilize,
};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use live::Subtractor;
pub use mask::{Mask, MaskError, MaskSettings, Polarity, Region, RegionKind};
pub use objects::{Moment, Object, TrackError, TrackFrame, TrackPoint, TrackSettings, Tracker};
pub use progress::{Iteration, Monitor, Silent};
pub use robpca::{Directions, PrincipalComponents, Robpca, RobpcaError};
pub use rpca::{
    Decomposition, Element, Matrix, Parameter, Schedule, ScheduleError, SolveError, SolveOptions,
    Solver, Stop, Verdict, solve,
};
pub use subtract::{
    Output, Recording, Report, Settings, SettingsError, SubtractError, Subtraction,
};
