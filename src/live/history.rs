//! A bounded sample of a scene's past frames.

use std::sync::Arc;

use super::tuning::history::{EVEN_FRAMES, FEWEST_FRAMES, MOST_FRAMES, MOST_SAMPLES, SPAN_FRAMES};
use crate::image::{Format, Frame, RleMask};

/// The number of frames that are kept, unless it is given.
pub fn default_capacity(format: &Format) -> usize {
    (MOST_SAMPLES / format.samples()).clamp(FEWEST_FRAMES, MOST_FRAMES)
}

/// When a frame came, counting only while its scene was in view.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    pub frames: usize,
    pub seconds: f64,
}

#[derive(Debug, Clone)]
pub struct Kept {
    pub clock: Clock,
    pub frame: Arc<Frame>,
    /// What was surely an object in it.
    pub objects: RleMask,
}

/// Recent frames lie close together, for the light as it is, and old ones far apart.
#[derive(Debug, Clone)]
pub struct History {
    /// Oldest first.
    pub kept: Vec<Kept>,
    capacity: usize,
    /// How long a frame is kept. `None` counts frames instead.
    span_s: Option<f64>,
}

impl History {
    pub fn new(capacity: usize, span_s: Option<f64>) -> Self {
        Self { kept: Vec::new(), capacity, span_s }
    }

    pub fn push(&mut self, latest: Kept) {
        let now = latest.clock;
        self.kept.push(latest);
        while self.kept.len() > self.capacity {
            let oldest = self.kept[0].clock;
            let has_expired = match self.span_s {
                Some(span_s) => now.seconds - oldest.seconds > span_s,
                None => now.frames - oldest.frames > SPAN_FRAMES,
            };
            self.kept.remove(if has_expired { 0 } else { self.least_missed(now) });
        }
    }

    /// The frame that leaves the smallest gap for its age.
    fn least_missed(&self, now: Clock) -> usize {
        let gap_without = |place: usize| {
            let [before, own, after] =
                [place - 1, place, place + 1].map(|it| self.kept[it].clock.frames);
            (after - before) as f64 / ((now.frames - own) as f64 + EVEN_FRAMES).sqrt()
        };
        let inner = 1..self.kept.len() - 1;
        inner.min_by(|&a, &b| gap_without(a).total_cmp(&gap_without(b))).unwrap_or(0)
    }
}
