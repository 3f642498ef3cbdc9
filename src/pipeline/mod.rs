//! What the window and the command line share.

mod backgrounds;
pub mod batch;
mod budget;
mod camera_watch;
mod clip;
pub mod demo;
mod error;
pub mod evaluate;
pub mod experiments;
pub mod export;
mod fitter;
mod frames;
mod heap;
mod pictures;
mod plan;
#[cfg(feature = "gui")]
pub mod session;
pub mod settings;
mod subtract;
pub mod table_analysis;
#[cfg(test)]
mod tests;
pub mod training;

pub use backgrounds::{Background, Backgrounds, Use, WindowFit};
use camera_watch::CameraWatch;
pub use clip::Clip;
pub use error::{Error, despite_reindexing};
pub use evaluate::Truth;
pub use export::{Output, Report, Targets};
pub use frames::Separated;
pub use pictures::Picture;
pub use settings::{Settings, SettingsError};
pub use subtract::{SubtractError, Subtraction};
