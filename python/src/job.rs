//! Long work, on threads of its own. The calling thread waits without the GIL, and wakes to pass on
//! progress and warnings, and to look for Ctrl-C, which only Python's main thread can see.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use backplate::{Iteration, Monitor};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::{guarded, in_python_words};

/// Short enough for Ctrl-C and a progress bar to seem immediate.
const WAKE_EVERY: Duration = Duration::from_millis(50);

/// Python's `_job.Job`.
#[derive(FromPyObject)]
pub struct Job<'py> {
    /// Zero is one for each core.
    threads: usize,
    progress: Bound<'py, PyAny>,
    warn: Bound<'py, PyAny>,
}

enum News {
    Progress { stage: String, done: u64, total: Option<u64> },
    Warning(String),
}

/// Keeps what the work reports until the calling thread takes it.
#[derive(Default)]
pub struct Inbox {
    news: Mutex<Vec<News>>,
    cancelled: AtomicBool,
    /// Whether a solver's iterations are the progress.
    counts_iterations: bool,
}

impl Inbox {
    pub fn counting_iterations() -> Self {
        Self { counts_iterations: true, ..Self::default() }
    }

    fn news(&self) -> MutexGuard<'_, Vec<News>> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for Inbox {
    /// Only the latest step of a stage is kept.
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        let mut news = self.news();
        news.pop_if(|last| matches!(last, News::Progress { stage: last, .. } if last == stage));
        news.push(News::Progress { stage: stage.into(), done, total });
    }

    fn iteration(&self, iteration: &Iteration) {
        if self.counts_iterations {
            self.progress("Solving", iteration.index as u64, None);
        }
    }

    fn warning(&self, message: &str) {
        self.news().push(News::Warning(in_python_words(message)));
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

impl Job<'_> {
    /// An exception from a signal, a callback or a warning cancels the work, and is raised once the
    /// work has stopped.
    pub fn run<T: Send>(
        &self,
        inbox: &Inbox,
        work: impl FnOnce() -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let py = self.progress.py();
        // Not the global pool, whose threads a forked process lacks, and would wait for.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        let pool = pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
        let (sender, mut outcomes) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(guarded(work))));
            let mut interruption = None;
            loop {
                let waiting = &mut outcomes;
                let outcome = py.detach(move || waiting.recv_timeout(WAKE_EVERY));
                interruption = interruption.or_else(|| self.deliver(inbox).err());
                inbox.cancelled.store(interruption.is_some(), Relaxed);
                match outcome {
                    Ok(outcome) => return interruption.map_or(outcome, Err),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the work always answers"),
                }
            }
        })
    }

    fn deliver(&self, inbox: &Inbox) -> PyResult<()> {
        self.progress.py().check_signals()?;
        let news = std::mem::take(&mut *inbox.news());
        news.into_iter().try_for_each(|news| {
            match news {
                News::Progress { stage, done, total } => self.progress.call1((stage, done, total)),
                News::Warning(message) => self.warn.call1((message,)),
            }
            .map(drop)
        })
    }
}
