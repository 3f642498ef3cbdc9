//! Work on another thread, which is cancelled when nobody waits for it any more.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::anyhow;
use egui::{Context, Id};

use crate::progress::{Iteration, Monitor};

type Threads = Arc<Mutex<Vec<JoinHandle<()>>>>;

/// Runs `work` on a thread that [`Workers`] will wait for.
pub(super) fn spawn_worker(ctx: &Context, work: impl FnOnce() + Send + 'static) {
    let threads = threads_of(ctx);
    let mut threads = lock(&threads);
    threads.extract_if(.., |thread| thread.is_finished()).for_each(|thread| _ = thread.join());
    threads.push(std::thread::spawn(work));
}

fn threads_of(ctx: &Context) -> Threads {
    ctx.data_mut(|data| data.get_temp_mut_or_default::<Threads>(Id::unique("workers")).clone())
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Joins a window's threads when it is dropped. A cancelled task runs on for a moment to remove its
/// unfinished files: the window does not wait for that, but the program must before it ends.
pub struct Workers(pub Context);

impl Drop for Workers {
    fn drop(&mut self) {
        let threads = std::mem::take(&mut *lock(&threads_of(&self.0)));
        threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

/// Ends with a `T`, and may hand over `Part`s on the way.
pub struct Task<T, Part = ()> {
    reporter: Arc<Reporter>,
    result: Receiver<anyhow::Result<T>>,
    parts: Receiver<Part>,
    started: Instant,
}

/// How far a task has come.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    pub stage: String,
    pub done: u64,
    pub total: Option<u64>,
    /// Since the task began.
    pub elapsed_s: f64,
    /// Steps a second in this stage, once there are enough to tell.
    pub rate: Option<f64>,
}

impl Progress {
    pub fn share(&self) -> Option<f32> {
        self.total.map(|total| self.done as f32 / total.max(1) as f32)
    }

    /// The time left in this stage.
    pub fn remaining_s(&self) -> Option<f64> {
        Some(self.total?.saturating_sub(self.done) as f64 / self.rate?)
    }
}

#[derive(Default)]
struct Reporter {
    cancelled: AtomicBool,
    status: Mutex<Status>,
}

#[derive(Default)]
struct Status {
    progress: Progress,
    /// When the stage was first reported, and how far it had come by then.
    stage_began: Option<(Instant, u64)>,
    iterations: Vec<Iteration>,
    warnings: Vec<String>,
}

impl Monitor for Reporter {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        let mut status = lock(&self.status);
        if status.progress.stage != stage || done < status.progress.done {
            (status.progress.stage, status.stage_began) = (stage.into(), None);
        }
        let (began, done_then) = *status.stage_began.get_or_insert((Instant::now(), done));
        let (steps, seconds) = (done - done_then, began.elapsed().as_secs_f64());
        status.progress.rate = (steps > 0 && seconds > 0.5).then(|| steps as f64 / seconds);
        (status.progress.done, status.progress.total) = (done, total);
    }

    fn iteration(&self, iteration: &Iteration) {
        let iterations = &mut lock(&self.status).iterations;
        // A new solve starts again from 0.
        if iteration.index == 0 {
            iterations.clear();
        }
        iterations.push(iteration.clone());
    }

    fn warning(&self, message: &str) {
        lock(&self.status).warnings.push(message.into());
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

/// Turns a panic into an error, so that no worker takes the window down.
pub(super) fn guarded<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
        Err(anyhow!("a fault in Backplate stopped this work ({cause}); please report it"))
    })
}

impl<T: Send + 'static> Task<T> {
    pub fn spawn(
        ctx: &Context,
        work: impl FnOnce(&dyn Monitor) -> anyhow::Result<T> + Send + 'static,
    ) -> Self {
        Self::spawn_in_parts(ctx, |monitor, _| work(monitor))
    }
}

/// Where a task puts its parts.
pub struct Outbox<Part> {
    sender: Sender<Part>,
    ctx: Context,
}

impl<Part> Outbox<Part> {
    /// The window takes it at its next redraw.
    pub fn post(&self, part: Part) {
        _ = self.sender.send(part);
    }

    pub fn show_now(&self, part: Part) {
        self.post(part);
        self.wake();
    }

    pub fn wake(&self) {
        self.ctx.request_repaint();
    }
}

impl<T: Send + 'static, Part: Send + 'static> Task<T, Part> {
    pub fn spawn_in_parts(
        ctx: &Context,
        work: impl FnOnce(&dyn Monitor, &Outbox<Part>) -> anyhow::Result<T> + Send + 'static,
    ) -> Self {
        let ((result_sender, result), (sender, parts)) = (channel(), channel());
        let reporter = Arc::new(Reporter::default());
        let (monitor, outbox) = (Arc::clone(&reporter), Outbox { sender, ctx: ctx.clone() });
        spawn_worker(ctx, move || {
            if result_sender.send(guarded(|| work(&*monitor, &outbox))).is_ok() {
                outbox.ctx.request_repaint();
            }
        });
        ctx.request_repaint();
        Self { reporter, result, parts, started: Instant::now() }
    }
}

impl<T, Part> Task<T, Part> {
    /// The result, once. Ask for it before the parts and warnings, so as to miss none of them.
    pub fn finished(&self) -> Option<anyhow::Result<T>> {
        self.result.try_recv().ok()
    }

    pub fn take_parts(&self) -> impl Iterator<Item = Part> {
        self.parts.try_iter()
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.reporter.status).warnings)
    }

    pub fn progress(&self) -> Progress {
        let elapsed_s = self.started.elapsed().as_secs_f64();
        Progress { elapsed_s, ..lock(&self.reporter.status).progress.clone() }
    }

    /// The iterations of the solve that is under way.
    pub fn iterations(&self) -> Vec<Iteration> {
        lock(&self.reporter.status).iterations.clone()
    }

    /// Unlike dropping the task, this lets one wait until it has tidied up.
    pub fn cancel(&self) {
        self.reporter.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.reporter.is_cancelled()
    }
}

impl<T, Part> Drop for Task<T, Part> {
    fn drop(&mut self) {
        self.cancel();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_cause() {
        let task = Task::<()>::spawn(&Context::default(), |_| panic!("out of range"));
        let message = task.result.recv().unwrap().unwrap_err().to_string();
        assert!(message.contains("a fault in Backplate") && message.contains("out of range"));
    }

    #[test]
    fn a_dropped_task_is_cancelled_at_once_and_joined_at_the_end() {
        let (ctx, (go_on, gate), (sender, tidied)) = (Context::default(), channel(), channel());
        drop(Task::spawn(&ctx, move |monitor| {
            gate.recv()?;
            Ok(sender.send(monitor.is_cancelled())?)
        }));
        go_on.send(()).unwrap();
        drop(Workers(ctx));
        assert_eq!(tidied.try_recv(), Ok(true));
    }
}
