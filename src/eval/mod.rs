//! Scores masks and tracks against ground truth.

mod identities;
mod score;
mod sequence;
mod track_file;
mod tracked;

pub use identities::{HitRule, TrackCounts};
pub use score::{Counts, Verdict};
pub use sequence::Truth;
pub use tracked::TrackTruth;
