//! The settings in force, and the way back to earlier ones.

use crate::rpca::Solver;
use crate::subtract::Settings;
use crate::subtract::settings::{SETTINGS, Setting};

const MOST_STEPS: usize = 200;

#[derive(Debug)]
pub struct History {
    pub settings: Settings,
    /// The settings at the end of each gesture, oldest first. Those after `at` were undone.
    steps: Vec<Settings>,
    at: usize,
}

impl History {
    pub fn new(settings: Settings) -> Self {
        Self { steps: vec![settings.clone()], settings, at: 0 }
    }

    /// Ends a gesture: all changes since the last one are one step.
    pub fn settle(&mut self) {
        if self.settings != self.steps[self.at] {
            self.steps.splice(self.at + 1.., [self.settings.clone()]);
            self.steps.drain(..self.steps.len().saturating_sub(MOST_STEPS));
            self.at = self.steps.len() - 1;
        }
    }

    /// Whether there is a step that far on, or back.
    pub fn can_go(&self, by: isize) -> bool {
        self.at.checked_add_signed(by).is_some_and(|at| at < self.steps.len())
    }

    /// Redoes steps, or undoes them if `by` is negative.
    pub fn go(&mut self, by: isize) {
        self.settle();
        self.at = self.at.saturating_add_signed(by).min(self.steps.len() - 1);
        self.settings = self.steps[self.at].clone();
    }
}

impl Settings {
    /// Gives one setting its default. What was drawn or corrected is left alone.
    pub(crate) fn reset(&mut self, setting: &Setting) {
        let mut fresh = Self::default();
        std::mem::swap(&mut fresh.mask.regions, &mut self.mask.regions);
        std::mem::swap(&mut fresh.results.lines, &mut self.results.lines);
        std::mem::swap(&mut fresh.results.swaps, &mut self.results.swaps);
        for other in SETTINGS.iter().filter(|other| other.key != setting.key) {
            for value in (other.get)(self) {
                other.apply(&mut fresh, value.as_ref()).expect("a setting takes its own value");
            }
        }
        *self = fresh;
    }

    /// Drops the parameters of the solver before, which mean nothing to another.
    pub(crate) fn choose_solver(&mut self, solver: Solver) {
        if std::mem::replace(&mut self.fit.solver, solver) != solver {
            self.fit.params.clear();
        }
    }

    /// These settings, with the in and out marks of `other`.
    pub(crate) fn with_marks_of(&self, other: &Self) -> Self {
        Self { start: other.start, end: other.end, ..self.clone() }
    }

    pub(super) fn read_the_same_frames(&self, other: &Self) -> bool {
        let is_plain_grey = |settings: &Self| settings.fit.plain && settings.input.grey;
        self.input == other.input
            && self.fit.model == other.fit.model
            && is_plain_grey(self) == is_plain_grey(other)
    }

    pub(super) fn give_the_same_backgrounds(&self, other: &Self) -> bool {
        self.input == other.input && self.fit == other.fit && self.memory == other.memory
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gesture_is_one_step_and_a_new_one_forgets_what_was_undone() {
        let mut history = History::new(Settings::default());
        for threshold in [31.0, 32.0, 33.0] {
            history.settings.mask.threshold = Some(threshold);
        }
        history.go(-1);
        assert_eq!((&history.settings, history.can_go(-1)), (&Settings::default(), false));
        history.go(1);
        assert_eq!(history.settings.mask.threshold, Some(33.0));
        history.go(-1);
        history.settings.mask.threshold = Some(5.0);
        history.settle();
        assert!(!history.can_go(1));
    }

    #[test]
    fn a_reset_touches_one_setting() {
        let pairs = [("exclude", "a=1,2,9,9"), ("region", "b=0,0,5,5"), ("rank", "3")];
        let mut expected = Settings::default();
        pairs.iter().for_each(|(key, value)| expected.set(key, value).unwrap());
        let mut settings = expected.clone();
        settings.set("fit-start", "4s").unwrap();
        settings.reset(Setting::find("fit-start").unwrap());
        assert_eq!(settings, expected);
    }
}
