//! Finds the pixels that have been covered for a given time.

use std::collections::VecDeque;

use super::tuning::dwell::STEPS;
use crate::image::RleMask;

/// Times may be in any unit.
#[derive(Debug, Clone, Default)]
pub struct Dwell {
    /// Start times, oldest first, each with what has been covered ever since.
    covered: VecDeque<(f64, RleMask)>,
    /// When the current lapse began, and what was covered at any time in it.
    lately: (f64, RleMask),
}

impl Dwell {
    /// A pixel still stays if it is uncovered for less than `lapse`.
    pub fn push(&mut self, shape: &RleMask, now: f64, duration: f64, lapse: f64) {
        self.lately.1 = RleMask::union([&self.lately.1, shape]);
        if now < self.lately.0 + lapse.min(duration / STEPS) {
            return;
        }
        let (_, lately) = std::mem::replace(&mut self.lately, (now, RleMask::default()));
        self.covered.iter_mut().for_each(|(_, covered)| *covered = covered.intersection(&lately));
        if self.covered.back().is_none_or(|(start, _)| now >= start + duration / STEPS) {
            self.covered.push_back((now, lately));
        }
        while self.covered.get(1).is_some_and(|(start, _)| now >= start + duration) {
            self.covered.pop_front();
        }
    }

    /// What has been covered for at least `duration`, if anything.
    pub fn lasting(&self, now: f64, duration: f64) -> Option<&RleMask> {
        let (start, covered) = self.covered.front()?;
        (now >= start + duration && !covered.is_empty()).then_some(covered)
    }

    pub fn forget(&mut self, area: &RleMask) {
        self.covered.iter_mut().for_each(|(_, covered)| *covered = covered.without(area));
    }
}
