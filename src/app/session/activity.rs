//! What each frame of the recording holds, as far as it is scanned.

use std::sync::Arc;

use super::agreement::Masking;
use crate::background::{Distances, FrameStatus};
use crate::mask::Masker;
use crate::subtract::{ModelBlend, SplitFrame};

#[derive(Debug, Clone, Default)]
pub struct FrameFigures {
    /// The share of the picture that is foreground.
    pub fraction: f32,
    pub objects: u32,
    /// Whether each measured region has foreground.
    pub active_regions: Box<[bool]>,
    /// Only ROBPCA has them.
    pub distances: Option<Distances>,
    pub status: FrameStatus,
    pub camera_moves: bool,
}

impl FrameFigures {
    pub(super) fn of(parts: &SplitFrame, background: &ModelBlend, masker: &Masker) -> Self {
        let (activity, estimate) = (masker.activity(&parts.mask), &parts.estimate);
        Self {
            fraction: activity[0].fraction as f32,
            objects: activity[0].objects as u32,
            active_regions: activity[1..].iter().map(|region| region.fraction > 0.0).collect(),
            distances: background.distances(&parts.frame),
            status: estimate.status.clone(),
            camera_moves: background.still_model().is_none(),
        }
    }

    pub fn is_outlying(&self) -> bool {
        self.distances.is_some_and(|distances| distances.is_outlying())
    }
}

#[derive(Default)]
pub struct Activity {
    /// For each frame, its figures and whether they are current. Older ones are shown dimmed.
    frames: Vec<Option<(Arc<FrameFigures>, bool)>>,
    /// What the current figures are of.
    pub(super) basis: Option<Masking>,
    /// The number of frames that have current figures.
    pub known: usize,
    sum_of_fractions: f64,
    /// Changes with every change to the figures.
    pub revision: u64,
}

impl Activity {
    /// A frame's figures, and whether they are those of the settings in force.
    pub fn at(&self, index: usize) -> Option<(&Arc<FrameFigures>, bool)> {
        self.frames.get(index)?.as_ref().map(|(figures, is_current)| (figures, *is_current))
    }

    pub fn current(&self, index: usize) -> Option<&Arc<FrameFigures>> {
        self.at(index).and_then(|(figures, is_current)| is_current.then_some(figures))
    }

    pub fn is_complete(&self) -> bool {
        self.known > 0 && self.known == self.frames.len()
    }

    pub fn mean_fraction(&self) -> Option<f64> {
        (self.known > 0).then(|| self.sum_of_fractions / self.known as f64)
    }

    /// Makes the figures old, unless they are of these masks. Returns whether it did.
    pub(super) fn follow(&mut self, masking: Option<Masking>) -> bool {
        if self.basis == masking {
            return false;
        }
        if let Some(Masking(solution, _)) = &masking {
            self.frames.resize(solution.backgrounds.timeline().len(), None);
        }
        (self.basis, self.known, self.sum_of_fractions) = (masking, 0, 0.0);
        self.frames.iter_mut().flatten().for_each(|(_, is_current)| *is_current = false);
        self.revision += 1;
        true
    }

    pub(super) fn record(&mut self, index: usize, figures: Arc<FrameFigures>) {
        if index < self.frames.len() && self.current(index).is_none() {
            self.sum_of_fractions += f64::from(figures.fraction);
            self.frames[index] = Some((figures, true));
            self.known += 1;
            self.revision += 1;
        }
    }
}
