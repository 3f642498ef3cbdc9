//! Reads a source on a thread of its own.

use std::path::PathBuf;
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
    /// Takes any source for a camera, which cannot wait. A recording plays at its own speed.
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
    /// The source's name, if it is a pipe.
    pipe: Option<PathBuf>,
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
        Self { queue, watchdog, pipe: matches!(origin, Origin::Pipe(_)).then(|| origin.name()) }
    }

    /// The next frame, if one comes soon.
    pub fn next(&self) -> Option<Arrival> {
        let arrival = self.queue.pop()?;
        if self.pipe.is_some() {
            // The time for which its reader waited on us is no stall.
            self.watchdog.feed();
        }
        Some(arrival)
    }

    /// How the source ended, once it has and all its frames are taken. That is told only once.
    pub fn ending(&self, frames_read: usize) -> Option<Ending> {
        let mut inbox = Some(self.queue.inbox()).filter(|inbox| inbox.is_empty())?;
        // The reader of a pipe cannot notice a stall itself.
        if let Some((path, reason)) = self.pipe.clone().zip(self.watchdog.stall())
            && inbox.end.is_none()
        {
            let damage = Damage { incomplete: true, frames_read, ..Damage::default() };
            inbox.end = Some(Ok(Some(damage)));
            if frames_read == 0 {
                return Some(Err(MediaError::Unreadable { path, reason: format!("it {reason}") }));
            }
            inbox.warnings.push(format!("{} {reason}", path.display()));
        }
        inbox.end.as_mut().map(|end| std::mem::replace(end, Ok(None)))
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
