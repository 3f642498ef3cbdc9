//! Fits a scene's next background on threads of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use super::history::{Clock, History};
use super::tuning::prior::{COPIES, WEIGHT};
use crate::background::{FitOptions, FrameSample, Model, fit};
use crate::image::Planes;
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
    /// `prior` is the empty scene as it was last known. It shows what lies behind an object that
    /// rests in all of the kept frames.
    pub fn start(
        history: History,
        prior: Option<Planes>,
        options: FitOptions,
        threads: usize,
    ) -> Self {
        let cancelled = Arc::<AtomicBool>::default();
        let monitor = Cancellable(Arc::clone(&cancelled));
        let worker = std::thread::spawn(move || {
            let sample = sample_of(history, prior);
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

/// A fit weighs each frame by the time to its neighbours. Frames stand in for seconds here, and
/// the copies of the prior are spread over a long time before the first.
fn sample_of(History { kept, .. }: History, prior: Option<Planes>) -> FrameSample {
    let copies = if prior.is_some() { COPIES } else { 0 };
    let mut sample = FrameSample::new(kept[0].1.planes.format, kept.len(), copies);
    let age = |clock: &Clock| (clock.frames - kept[0].0.frames) as f64;
    for (column, (clock, frame)) in kept.iter().enumerate() {
        sample.set_planes(column, &frame.planes, (copies + column, age(clock)));
    }
    let before = WEIGHT * (age(&kept[kept.len() - 1].0) + 1.0);
    for (copy, plate) in prior.iter().cycle().take(copies).enumerate() {
        let time = -1.0 - before * (1.0 - copy as f64 / (COPIES - 1) as f64);
        sample.set_planes(kept.len() + copy, plate, (copy, time));
    }
    sample
}
