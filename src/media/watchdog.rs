//! Ends the wait for a stream that has stalled, or that is no longer wanted.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

#[derive(Debug)]
pub struct Watchdog {
    /// `None` waits for ever.
    timeout: Option<Duration>,
    fed: Mutex<Instant>,
    is_stopped: AtomicBool,
}

impl Watchdog {
    pub fn new(timeout: Option<Duration>) -> Self {
        Self { timeout, fed: Instant::now().into(), is_stopped: false.into() }
    }

    /// Starts the wait anew.
    pub fn feed(&self) {
        *self.fed.lock().expect("it is held only to copy") = Instant::now();
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub fn has_timed_out(&self) -> bool {
        let waited = self.fed.lock().expect("it is held only to copy").elapsed();
        self.timeout.is_some_and(|timeout| waited > timeout)
    }

    /// What to say of the source, if it has timed out.
    pub fn stall(&self) -> Option<String> {
        let timeout = self.timeout.filter(|_| self.has_timed_out())?;
        Some(format!("sent nothing for {} s", timeout.as_secs_f64()))
    }

    #[cfg(feature = "video")]
    pub fn gives_up(&self) -> bool {
        self.is_stopped() || self.has_timed_out()
    }
}
