//! When a scene's background is fitted again. All counts are of the scene's frames.

use super::tuning::refits::{
    FRAMES_AFTER_LIGHT_CHANGE, GROWTH, KEPT_PER_FRAME, LAG_SHARE, LIGHT_CHANGE_SHARE, LONGEST_LAG,
    LONGEST_PAUSE, PAUSES_WITH_GHOST, SAMPLES_PER_FRAME,
};

#[derive(Debug, Clone, Default)]
pub struct Schedule {
    /// When the last fit started, when the next may, and when it should.
    last: usize,
    earliest: usize,
    planned: usize,
    /// The latest change of light, and the most of the picture that was explained since.
    light_change: Option<usize>,
    most_explained: f32,
}

impl Schedule {
    pub fn starting_at(earliest: usize) -> Self {
        Self { earliest, ..Self::default() }
    }

    /// Takes the share of a frame that its background explains.
    pub fn see(&mut self, now: usize, explained: f32) {
        if explained < self.most_explained - LIGHT_CHANGE_SHARE {
            (self.light_change, self.most_explained) = (Some(now), explained);
            self.hurry(now + FRAMES_AFTER_LIGHT_CHANGE);
        }
        self.most_explained = self.most_explained.max(explained);
    }

    pub fn see_ghost(&mut self) {
        self.hurry(self.last + PAUSES_WITH_GHOST * (self.earliest - self.last));
    }

    pub fn hurry(&mut self, latest: usize) {
        self.planned = self.planned.min(latest);
    }

    pub fn is_due(&self, now: usize) -> bool {
        now >= self.earliest.max(self.planned)
    }

    /// A fit of `frames` frames of `samples` samples starts. Returns when its model takes over.
    pub fn start(&mut self, now: usize, frames: usize, samples: usize) -> usize {
        let cost = frames * samples / SAMPLES_PER_FRAME;
        let since_change = self
            .light_change
            .map_or(usize::MAX, |change| FRAMES_AFTER_LIGHT_CHANGE.max(now - change));
        let pause = ((GROWTH * now as f64) as usize).min(since_change).min(LONGEST_PAUSE);
        (self.last, self.earliest, self.planned) =
            (now, now + cost.max(frames / KEPT_PER_FRAME), now + pause);
        now + LONGEST_LAG.min((LAG_SHARE * cost as f64) as usize)
    }
}
