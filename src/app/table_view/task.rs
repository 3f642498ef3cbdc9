//! Work on another thread, which is cancelled when nobody waits for it any more.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use egui::{Context, ProgressBar, Ui};

use crate::progress::Monitor;

pub struct Task<T> {
    watch: Arc<Watch>,
    result: Receiver<anyhow::Result<T>>,
    started: Instant,
}

#[derive(Default)]
struct Watch {
    cancelled: AtomicBool,
    /// The stage, and the share of it that is done.
    progress: Mutex<(String, f32)>,
}

impl Monitor for Watch {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        let share = total.map_or(0.0, |total| done as f32 / total.max(1) as f32);
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = (stage.to_owned(), share);
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn spawn(
        ctx: &Context,
        work: impl FnOnce(&dyn Monitor) -> anyhow::Result<T> + Send + 'static,
    ) -> Self {
        let (sender, result) = channel();
        let watch = Arc::new(Watch::default());
        let (monitor, repainter) = (Arc::clone(&watch), ctx.clone());
        std::thread::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&*monitor)));
            let result =
                result.unwrap_or_else(|_| Err(anyhow!("a fault in Backplate stopped the work")));
            if sender.send(result).is_ok() {
                repainter.request_repaint();
            }
        });
        ctx.request_repaint();
        Self { watch, result, started: Instant::now() }
    }

    /// The result, once.
    pub fn finished(&self) -> Option<anyhow::Result<T>> {
        self.result.try_recv().ok()
    }

    /// Returns whether Cancel was clicked.
    pub fn progress_ui(&self, ui: &mut Ui) -> bool {
        let (stage, share) =
            self.watch.progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
        ui.ctx().request_repaint_after(Duration::from_millis(100));
        ui.add(ProgressBar::new(share).desired_width(140.0).desired_height(6.0));
        let is_cancelled = ui.button("Cancel").clicked();
        ui.label(format!("{stage}  {:.1} s", self.started.elapsed().as_secs_f32()));
        is_cancelled
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.watch.cancelled.store(true, Ordering::Relaxed);
    }
}
