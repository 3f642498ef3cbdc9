//! Reads a source on a thread of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::queue::{Arrival, Queue};
use super::tuning::feed::{POLL, TIMEOUT};
use crate::media::{Damage, MediaError, Origin, ReadOptions, Source, Watchdog};
use crate::progress::Silent;

/// How a source is read.
#[derive(Debug, Clone, Default)]
pub struct FeedOptions {
    /// Whether frames carry the source's own pixels, for showing them.
    pub exact: bool,
    /// Plays a recording at its own speed, as if it were a camera.
    pub at_true_speed: bool,
    /// How long a stall may last. `None` is ten seconds, and on a pipe for ever.
    pub timeout: Option<Duration>,
    /// Failed retries in a row after which a lost source is given up. `None` is never.
    pub retries: Option<usize>,
    /// FFmpeg's options for a device, such as `video_size`.
    pub device_options: Vec<(String, String)>,
}

/// The reading thread's side.
pub struct Reader {
    pub origin: Origin,
    pub read: ReadOptions,
    pub options: FeedOptions,
    pub queue: Arc<Queue>,
    pub watchdog: Arc<Watchdog>,
}

/// Dropping it stops the reader. That is not waited for, as nothing can end a wait on a pipe.
pub struct Feed {
    pub queue: Arc<Queue>,
    watchdog: Arc<Watchdog>,
    is_pipe: bool,
}

pub type Ending = Result<Option<Damage>, MediaError>;

impl Feed {
    pub fn start(origin: &Origin, read: &ReadOptions, options: &FeedOptions) -> Self {
        let timeout = options.timeout.or(origin.can_reconnect().then_some(TIMEOUT));
        let (queue, watchdog) = (Arc::<Queue>::default(), Arc::new(Watchdog::new(timeout)));
        let reader = Reader {
            origin: origin.clone(),
            read: read.clone(),
            options: options.clone(),
            queue: Arc::clone(&queue),
            watchdog: Arc::clone(&watchdog),
        };
        let ended = Arc::clone(&queue);
        std::thread::spawn(move || {
            let read = std::panic::AssertUnwindSafe(|| reader.run());
            let reason = "its reader failed; please report this".into();
            let failed = MediaError::Unreadable { path: reader.origin.name(), reason };
            ended.end(std::panic::catch_unwind(read).unwrap_or(Err(failed)));
        });
        Self { queue, watchdog, is_pipe: matches!(origin, Origin::Pipe(_)) }
    }

    /// The next frame, if one comes soon.
    pub fn next(&self) -> Option<Arrival> {
        // The time for which the reader waited on us is no stall.
        self.queue.pop().inspect(|_| self.is_pipe.then(|| self.watchdog.feed()).unwrap_or_default())
    }

    /// The timeout, if a pipe has run into it. Its reader cannot notice that itself.
    pub fn stall(&self) -> Option<Duration> {
        self.watchdog.timeout.filter(|_| self.is_pipe && self.watchdog.has_timed_out())
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.watchdog.stop();
    }
}

impl Reader {
    fn run(&self) -> Ending {
        match &self.origin {
            Origin::Recording(path) => self.replay(&Source::open(path, &self.read)?),
            #[cfg(feature = "video")]
            _ => self.follow(),
            #[cfg(not(feature = "video"))]
            other => {
                let reason = "this build has no video support; give a folder of images or a TIFF \
                              stack, or build with the `video` feature";
                Err(MediaError::Unreadable { path: other.name(), reason: reason.into() })
            }
        }
    }

    fn replay(&self, source: &Source) -> Ending {
        self.queue.inbox().info = Some(source.info().clone());
        let (mut reader, mut timeline) =
            (source.reader(self.options.exact)?.for_pass(), source.timeline(&Silent)?);
        let (started, mut next, mut sent) = (Instant::now(), 0, 0);
        while next < timeline.len() && !self.watchdog.is_stopped() {
            let mut frame = match reader.read(next) {
                // Damage has changed the numbers. What was sent stays, and the rest follows it.
                Err(MediaError::Reindexed) => {
                    let (time_s, is_folder) =
                        (timeline.time_s(next), source.frame_name(0).is_some());
                    timeline = source.timeline(&Silent)?;
                    next = if is_folder { next } else { timeline.index_at(time_s) };
                    continue;
                }
                frame => frame?,
            };
            let came = self
                .options
                .at_true_speed
                .then(|| self.sleep_until(started + Duration::from_secs_f64(frame.time_s)));
            let (name, sent_size) = (source.frame_name(next), source.info().source_size);
            (frame.index, next, sent) = (sent, next + 1, sent + 1);
            self.queue.push(Arrival { frame, came, sent_size, name }, &self.watchdog);
        }
        source.check_unchanged()?;
        Ok(source.damage())
    }

    /// Returns the time of waking, which is earlier if the reader is stopped.
    pub fn sleep_until(&self, time: Instant) -> Instant {
        while Instant::now() < time && !self.watchdog.is_stopped() {
            std::thread::sleep(time.saturating_duration_since(Instant::now()).min(POLL));
        }
        Instant::now()
    }
}
