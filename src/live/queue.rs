//! Hands frames from the thread that reads them to the one that makes their masks.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::tuning::feed::{FRAMES_AHEAD, LONGEST_WAIT, MOST_BYTES, POLL};
use crate::image::Frame;
use crate::media::{Damage, MediaError, SourceInfo, Watchdog};
use crate::subtract::clip::bytes_of;

pub struct Arrival {
    pub frame: Frame,
    /// When a source that cannot wait gave it.
    pub came: Option<Instant>,
    /// Width and height as it was sent.
    pub sent_size: (usize, usize),
    /// That of its file, in a folder of images.
    pub name: Option<OsString>,
}

/// What the reader has to tell.
#[derive(Default)]
pub struct Inbox {
    frames: VecDeque<Arrival>,
    pub info: Option<SourceInfo>,
    pub dropped: usize,
    pub reconnections: usize,
    pub is_reconnecting: bool,
    pub warnings: Vec<String>,
    /// How the source ended, if it has.
    pub end: Option<Result<Option<Damage>, MediaError>>,
}

#[derive(Default)]
pub struct Queue {
    inbox: Mutex<Inbox>,
    changed: Condvar,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// The newest frame always stays.
    fn drop_stale(&mut self) {
        while self.frames.len() > 1
            && let Some(Arrival { frame, came: Some(came), .. }) = self.frames.front()
            && (came.elapsed() > LONGEST_WAIT
                || self.frames.len() * bytes_of(frame) as usize > MOST_BYTES)
        {
            self.frames.pop_front();
            self.dropped += 1;
        }
    }
}

impl Queue {
    pub fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn end(&self, outcome: Result<Option<Damage>, MediaError>) {
        self.inbox().end = Some(outcome);
        self.changed.notify_all();
    }

    /// Waits for room if the source can wait, and otherwise drops what has waited too long.
    pub fn push(&self, arrival: Arrival, watchdog: &Watchdog) {
        let mut inbox = self.inbox();
        while arrival.came.is_none() && inbox.frames.len() >= FRAMES_AHEAD && !watchdog.is_stopped()
        {
            inbox =
                self.changed.wait_timeout(inbox, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
        inbox.frames.push_back(arrival);
        inbox.drop_stale();
        self.changed.notify_all();
    }

    /// The next frame, if one comes soon.
    pub fn pop(&self) -> Option<Arrival> {
        let is_idle = |inbox: &mut Inbox| inbox.is_empty() && inbox.end.is_none();
        let waited = self.changed.wait_timeout_while(self.inbox(), POLL, is_idle);
        let mut inbox = waited.unwrap_or_else(PoisonError::into_inner).0;
        inbox.drop_stale();
        self.changed.notify_all();
        inbox.frames.pop_front()
    }
}
