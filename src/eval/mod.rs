//! Scores masks and tracks against ground truth.

mod identities;
mod masks;
mod pass;
mod score;
mod sequence;
mod track_file;
mod tracked;

pub use identities::{HitRule, TrackCounts};
pub use masks::Truth;
pub use score::{Counts, Verdict};
pub use tracked::TrackTruth;
