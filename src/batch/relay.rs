//! Progress and warnings of one input among many.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::progress::Monitor;

/// Passes on one input's progress and warnings, as part of the whole.
pub struct Relay<'a> {
    pub monitor: &'a dyn Monitor,
    pub input: &'a Path,
    /// How many inputs have ended, of `total`.
    pub ended: &'a AtomicUsize,
    pub total: usize,
    pub jobs: usize,
}

impl Monitor for Relay<'_> {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        let ended = self.ended.load(Relaxed);
        if self.jobs == 1 {
            self.monitor.progress(&format!("{}/{} {stage}", ended + 1, self.total), done, total);
        } else {
            self.monitor.progress("Inputs", ended as u64, Some(self.total as u64));
        }
    }

    fn note(&self, message: &str) {
        self.monitor.note(&about(self.input, message));
    }

    fn warning(&self, message: &str) {
        self.monitor.warning(&about(self.input, message));
    }

    fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled()
    }
}

/// The message, led by the input's name unless it has it already. A bare name, such as a folder's
/// `a` or `1`, could be there by chance.
pub fn about(input: &Path, message: &str) -> String {
    let name = input.display().to_string();
    let is_named = name.contains(['.', '/']) && message.contains(&name);
    if is_named { message.into() } else { format!("{name}: {message}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_message_names_its_input_once() {
        assert_eq!(about(Path::new("a"), "line `far` is short"), "a: line `far` is short");
        assert_eq!(about(Path::new("a.mp4"), "a.mp4 is damaged"), "a.mp4 is damaged");
    }
}
