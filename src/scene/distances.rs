//! How far a whole frame lies from the others, for solvers that take frames as observations.

use super::Model;
use crate::media::Frame;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Distances {
    /// Within the subspace.
    pub score: f64,
    /// From the subspace.
    pub orthogonal: f64,
    /// The score and orthogonal distances past which a frame is outlying.
    pub cutoffs: [f64; 2],
}

impl Distances {
    pub fn is_outlying(&self) -> bool {
        self.score > self.cutoffs[0] || self.orthogonal > self.cutoffs[1]
    }
}

impl Model {
    /// `None` unless the solver gave a model of outlying frames.
    pub fn distances(&self, _frame: &Frame) -> Option<Distances> {
        None
    }
}
