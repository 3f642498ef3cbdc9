//! From the objects of each frame to tracks.

mod assign;
mod detect;
mod point;
mod settings;
mod tracker;
mod tuning;

pub use detect::{Detections, Detector};
pub use point::{TrackFrame, TrackPoint};
pub use settings::{MAX_INDIVIDUALS, MAX_OBJECTS, TrackError, TrackSettings};
pub use tracker::Tracker;
