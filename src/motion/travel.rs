//! Tells a camera that goes somewhere from one that shakes, or is nudged.

use super::homography::{Homography, Point};
use super::tuning::travel::{LEAST, OVER_SHAKE, SURE};

/// Takes the camera's steps in order. Distances are shares of the diagonal.
#[derive(Debug, Clone)]
pub struct Travel {
    size: Point,
    /// Over the steps that were measured in a row: all of them together, the last, and the longest.
    row: Option<(Homography, Homography, f64)>,
    farthest: f64,
    /// The same, without the longest step.
    pub steadily: f64,
    /// The largest steps that were taken back at once, largest first.
    reversals: [f64; 3],
}

impl Travel {
    pub fn new(size: Point) -> Self {
        Self { size, row: None, farthest: 0.0, steadily: 0.0, reversals: [0.0; 3] }
    }

    /// Forgets the way so far, but not how much the camera shakes.
    pub fn restart(&mut self) {
        *self = Self { reversals: self.reversals, ..Self::new(self.size) };
    }

    /// From a frame to the one before, or `None` if that could not be measured.
    pub fn push(&mut self, step: Option<Homography>) {
        let rest = Homography::IDENTITY;
        let (whole, last, longest) = self.row.take().unwrap_or((rest, rest, 0.0));
        let Some(step) = step else { return };
        let (whole, length) = (step.then(&whole), step.travel(self.size));
        let (distance, longest) = (whole.travel(self.size), longest.max(length));
        self.farthest = self.farthest.max(distance);
        self.steadily = self.steadily.max(distance - longest);
        let taken_back =
            (length + last.travel(self.size) - step.then(&last).travel(self.size)) / 2.0;
        self.reversals[2] = self.reversals[2].max(taken_back);
        self.reversals.sort_by(|a, b| b.total_cmp(a));
        self.row = Some((whole, step, longest));
    }

    /// Whether it went farther than a shake and one jump explain.
    pub fn is_steady(&self) -> bool {
        self.steadily > SURE.min(LEAST + OVER_SHAKE * self.reversals[2])
    }

    /// Whether it went far, perhaps by one jump. Between distant frames, that may be a whole pan.
    pub fn is_far(&self) -> bool {
        self.farthest > SURE
    }
}
