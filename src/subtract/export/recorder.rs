//! What a report says of the run itself: its warnings and its length.

use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::progress::{Iteration, Monitor};

/// Passes everything on, and keeps the warnings for the report.
pub struct Recorder<'a> {
    monitor: &'a dyn Monitor,
    warnings: Mutex<Vec<String>>,
    pub(super) started: Instant,
    /// The most pictures that a pass has written. Those on standard output cannot be taken back.
    pub(super) pictures: AtomicUsize,
}

impl<'a> Recorder<'a> {
    pub fn start(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, warnings: Mutex::default(), started: Instant::now(), pictures: 0.into() }
    }

    pub(super) fn warnings(&self) -> MutexGuard<'_, Vec<String>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for Recorder<'_> {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        self.monitor.progress(stage, done, total);
    }

    fn iteration(&self, iteration: &Iteration) {
        self.monitor.iteration(iteration);
    }

    fn note(&self, message: &str) {
        self.monitor.note(message);
    }

    /// A pass that starts over says nothing twice.
    fn warning(&self, message: &str) {
        if !self.warnings().iter().any(|earlier| earlier == message) {
            self.warnings().push(message.into());
            self.monitor.warning(message);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled()
    }
}
