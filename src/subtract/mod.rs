//! From a recording to its outputs: settings, planning, the pass over its frames, and exports.

mod backgrounds;
mod blend;
pub mod budget;
mod camera_watch;
pub mod clip;
mod error;
pub mod export;
mod fitter;
mod frames;
mod heap;
mod in_order;
mod job;
mod kept;
mod made;
mod moving;
pub mod pictures;
mod plan;
mod recording;
mod sampler;
pub mod settings;
mod survey;
mod tape;
#[cfg(test)]
mod tests;

pub use backgrounds::{Backgrounds, SegmentFit, Use};
pub use blend::ModelBlend;
pub use clip::{Clip, load_model};
pub use error::{Error, despite_reindexing};
pub use export::{Output, Report, Targets};
pub use frames::SplitFrame;
#[cfg(feature = "cli")]
pub use heap::limit_heaps;
pub use heap::release_freed;
pub use job::{SubtractError, Subtraction};
pub use pictures::Picture;
pub use recording::Recording;
pub use settings::{Settings, SettingsError};
