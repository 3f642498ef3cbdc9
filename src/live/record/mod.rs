//! Writes outputs as their frames come, on a thread of its own.

#[cfg(feature = "video")]
mod clips;
mod outputs;
mod report;
mod tables;
mod targets;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use crate::progress::Monitor;
use crate::subtract::Error;
pub use outputs::{Item, Setup};
use outputs::{Outputs, is_closed_pipe};
pub use report::{Delay, Report, Run};
pub use targets::check;

/// Frames that may wait to be written.
const FRAMES_BEHIND: usize = 6;

enum Message {
    Frame(Item),
    End(Box<Run>),
}

/// Dropping it still ends all files properly, but writes no report.
pub struct Recorder {
    sender: Option<SyncSender<Message>>,
    writer: Option<JoinHandle<Result<Option<Report>, Error>>>,
    news: Arc<News>,
}

/// What the writing thread has to tell.
#[derive(Default)]
pub struct News {
    warnings: Mutex<Vec<String>>,
    has_failed: AtomicBool,
}

impl News {
    /// Those that the session has not taken yet.
    fn warnings(&self) -> MutexGuard<'_, Vec<String>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for News {
    fn warning(&self, message: &str) {
        self.warnings().push(message.into());
    }
}

impl Recorder {
    /// Returns once the outputs are in place, or with the reason why they cannot be.
    pub fn start(setup: Setup) -> Result<Self, Error> {
        let ((sender, messages), (ready, is_ready)) =
            (sync_channel(FRAMES_BEHIND), sync_channel(1));
        let news = Arc::<News>::default();
        let monitor = Arc::clone(&news);
        let writer = std::thread::spawn(move || {
            let mut outputs = Outputs::create(&setup, &monitor)?;
            ready.send(()).ok();
            let (mut run, mut written) = (None, Ok(()));
            for message in &messages {
                match message {
                    Message::Frame(item) if written.is_ok() => written = outputs.push(item),
                    Message::Frame(_) => {}
                    Message::End(figures) => run = Some(*figures),
                }
                monitor.has_failed.store(written.is_err(), Relaxed);
            }
            // After one output has failed, the others are still ended and kept.
            let report = outputs.finish(run);
            let is_pipe_closed = written.as_ref().is_err_and(is_closed_pipe);
            written.or_else(|error| if is_pipe_closed { Ok(()) } else { Err(error) })?;
            Ok(report?.map(|report| Report { is_pipe_closed, ..report }))
        });
        let mut recorder = Self { sender: Some(sender), writer: Some(writer), news };
        is_ready.recv().or_else(|_| recorder.join().map(drop)).map(|()| recorder)
    }

    /// Waits while the outputs are behind.
    pub fn push(&self, item: Item) {
        self.send(Message::Frame(item));
    }

    /// False once an output has failed, or its reader has gone. [`Recorder::finish`] then says which.
    pub fn is_writing(&self) -> bool {
        !self.news.has_failed.load(Relaxed)
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.news.warnings())
    }

    pub fn finish(&mut self, run: Run) -> Result<Report, Error> {
        self.send(Message::End(run.into()));
        Ok(self.join()?.expect("it was given the run's figures"))
    }

    fn send(&self, message: Message) {
        if self.sender.as_ref().is_none_or(|sender| sender.send(message).is_err()) {
            self.news.has_failed.store(true, Relaxed);
        }
    }

    fn join(&mut self) -> Result<Option<Report>, Error> {
        self.sender = None;
        let joined = self.writer.take().map_or(Ok(Ok(None)), JoinHandle::join);
        joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.join().ok();
    }
}
