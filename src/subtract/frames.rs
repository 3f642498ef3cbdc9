//! Takes frames from the decoder through background and mask to whoever wants them, in order.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use super::camera_watch::{CameraWatch, Sight};
use super::clip::Keep;
use super::in_order::map_in_order;
use super::moving::SpanReader;
use super::{Backgrounds, Error, ModelBlend};
use crate::background::Estimate;
use crate::image::Frame;
use crate::mask::{Mask, MaskSettings, Masker};
use crate::progress::Monitor;

/// The most bytes of frames that are worked on at once.
const MOST_BYTES_AT_ONCE: usize = 96 << 20;
/// Bytes of frames that stay in the processor's cache between their decoding and their turn.
const CACHED_BYTES: usize = 4 << 20;

/// A frame with its background and its mask.
#[derive(Debug, Clone)]
pub struct SplitFrame {
    pub frame: Arc<Frame>,
    pub estimate: Estimate,
    pub mask: Mask,
}

/// Where the time of a pass went. Stages overlap, and all but `decode` add up over threads.
#[derive(Debug, Clone, Copy, Default)]
pub struct StageTimes {
    pub decode: Duration,
    pub project: Duration,
    pub mask: Duration,
    pub write: Duration,
}

impl Backgrounds {
    pub fn masker(&self, settings: &MaskSettings) -> Masker {
        let info = self.clip().source().info();
        Masker::new(settings, &info.format, info.source_size, self.is_plain())
    }

    /// Runs `work` on each frame of `range`, which rises in even steps, on any thread, and gives the
    /// results to `take` in order.
    pub fn for_each_frame<T: Send>(
        &self,
        range: impl ExactSizeIterator<Item = usize> + Clone + Send,
        masker: &Masker,
        monitor: &dyn Monitor,
        work: impl Fn(SplitFrame, &ModelBlend) -> Result<T, Error> + Sync,
        mut take: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<StageTimes, Error> {
        let first = range.clone().next().unwrap_or(0);
        let step = range.clone().nth(1).map_or(1, |second| second - first);
        let window = frames_at_once(self.clip().format().bytes(), step);
        let process = |(frame, background): (Arc<Frame>, ModelBlend)| {
            let started = Instant::now();
            let estimate = background.estimate(&frame);
            let projected = Instant::now();
            let mask = masker.mask(&frame.planes, &estimate);
            let masked = Instant::now();
            let seen = Sight::of(&frame, &estimate, &mask, &self.settings);
            let result = work(SplitFrame { frame, estimate, mask }, &background)?;
            Ok((result, seen, [projected - started, masked - projected, masked.elapsed()]))
        };

        // Fitted before any frame is decoded ahead, as sampling may leave them all in memory. It is
        // held throughout, so that other callers' fits do not evict its models.
        let (mut spans, mut watch) = (SpanReader::default(), CameraWatch::default());
        let mut background = self.read_at(first, &mut spans, monitor)?;
        let mut reader = self.clip().reader()?.for_pass();
        std::thread::scope(|scope| {
            let (sender, frames) = sync_channel(window / 2);
            let indices = range.clone();
            scope.spawn(move || {
                for index in indices {
                    let started = Instant::now();
                    let frame =
                        reader.read(index, Keep::No).map(|frame| (frame, started.elapsed()));
                    let failed = frame.is_err();
                    if sender.send(frame).is_err() || failed {
                        break;
                    }
                }
            });

            let (mut times, mut decoding) = (StageTimes::default(), Duration::ZERO);
            let with_background = frames.into_iter().map(|frame| {
                if monitor.is_cancelled() {
                    return Err(Error::CANCELLED);
                }
                let (frame, elapsed) = frame?;
                decoding += elapsed;
                background = self.read_at(frame.index, &mut spans, monitor)?;
                Ok((frame, background.clone()))
            });
            let mut done = 0_usize;
            map_in_order(with_background, window, process, |processed: Result<_, Error>| {
                if done.is_multiple_of(window) {
                    monitor.progress("Making masks", done as u64, Some(range.len() as u64));
                }
                let ((result, seen, [project, mask, write]), started) =
                    (processed?, Instant::now());
                take(result)?;
                watch.see(seen).inspect(|warning| monitor.warning(warning));
                times.project += project;
                times.mask += mask;
                times.write += write + started.elapsed();
                done += 1;
                Ok(())
            })?;
            watch.finish().inspect(|warning| monitor.warning(warning));
            Ok(StageTimes { decode: decoding, ..times })
        })
    }
}

/// Enough to keep all threads busy. Each frame holds its models, so those that lie `step` apart come
/// fewer at a time.
fn frames_at_once(frame_bytes: usize, step: usize) -> usize {
    let threads = rayon::current_num_threads();
    let wanted = (CACHED_BYTES / frame_bytes).clamp(2 * threads, 8 * threads);
    wanted.min(MOST_BYTES_AT_ONCE / frame_bytes).min(8 * threads / step).max(2)
}
