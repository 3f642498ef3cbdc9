//! From the objects of each frame to tracks.
//!
//! | stage | files | gives |
//! |---|---|---|
//! | on any thread, each object becomes a few hundred cells | `detect`, `shape` | *blobs* |
//! | *bodies* are predicted, seated in blobs, and fitted where they share one | `follow`, `seat`, `parts`, `share`, `body`, `census` | *trails* |
//! | trails are cut where a body was not alone | `piece` | *pieces* |
//! | pieces are linked by motion and looks, with later frames in view | `link`, `look`, `route`, `arena` | *tracks* |
//!
//! Only the frames within the lookahead are kept.

mod arena;
mod assign;
mod body;
mod census;
mod detect;
mod follow;
mod geometry;
mod link;
mod look;
mod parts;
mod piece;
mod point;
mod route;
mod seat;
mod settings;
mod shape;
mod share;
mod tracker;
mod trail;
mod travel;
mod tuning;

pub use assign::best_pairs;
pub use detect::{Detections, Detector};
pub use point::{TrackFrame, TrackPoint};
pub use settings::{MAX_OBJECTS, TrackError, TrackSettings};
pub use tracker::Tracker;
