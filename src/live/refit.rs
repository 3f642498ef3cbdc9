//! Fits a scene's next background on threads of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use crate::background::{FitOptions, FrameSample, Model, fit};
use crate::progress::Monitor;
use crate::rpca::SolveError;
use crate::subtract::release_freed;

/// A fit in progress. Dropping it cancels it.
#[derive(Debug)]
pub struct Refit {
    worker: JoinHandle<Result<Model, SolveError>>,
    _cancel: CancelOnDrop,
}

#[derive(Debug)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct Cancellable(Arc<AtomicBool>);

impl Monitor for Cancellable {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Refit {
    /// `sample` is called on the worker, as copying the frames takes time too.
    pub fn start(
        sample: impl FnOnce() -> FrameSample + Send + 'static,
        options: FitOptions,
        threads: usize,
    ) -> Self {
        let cancelled = Arc::<AtomicBool>::default();
        let monitor = Cancellable(Arc::clone(&cancelled));
        let worker = std::thread::spawn(move || {
            let sample = sample();
            // The caller may be waiting for this fit on the only thread of any other pool.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let pool = pool.expect("the system can start threads");
            let model = pool.install(|| fit(sample, &options, &monitor))?.model.frozen();
            release_freed();
            Ok(model)
        });
        Self { worker, _cancel: CancelOnDrop(cancelled) }
    }

    pub fn is_done(&self) -> bool {
        self.worker.is_finished()
    }

    pub fn wait(self) -> Result<Model, SolveError> {
        self.worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
