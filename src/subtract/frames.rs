//! Takes frames from the decoder through background and mask to whoever wants them, in order.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::camera_watch::{CameraWatch, Sight};
use super::clip::Keep;
use super::moving::SpanReader;
use super::{Backgrounds, Error, ModelBlend};
use crate::background::Estimate;
use crate::image::Frame;
use crate::mask::{Mask, MaskSettings, Masker};
use crate::progress::Monitor;

/// The most bytes of frames that are worked on at once.
const BATCH_BYTES: usize = 32 << 20;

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
        let threads = rayon::current_num_threads();
        let first = range.clone().next().unwrap_or(0);
        // Two batches hold the models of all their frames, so those that lie far apart come in fewer.
        let step = range.clone().nth(1).map_or(1, |second| second - first);
        let batch_size =
            (BATCH_BYTES / self.clip().format().bytes()).min(8 * threads / (2 * step - 1)).max(2);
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
            let (sender, frames) = sync_channel(batch_size / 2);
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
            let mut gather = || {
                let mut batch = Vec::with_capacity(batch_size);
                for frame in frames.iter().take(batch_size) {
                    if monitor.is_cancelled() {
                        return Err(Error::CANCELLED);
                    }
                    let (frame, elapsed) = frame?;
                    decoding += elapsed;
                    background = self.read_at(frame.index, &mut spans, monitor)?;
                    batch.push((frame, background.clone()));
                }
                Ok(batch)
            };
            let mut deliver = |(result, seen, [project, mask, write]): (T, _, [Duration; 3])| {
                let started = Instant::now();
                take(result)?;
                watch.see(seen).inspect(|warning| monitor.warning(warning));
                times.project += project;
                times.mask += mask;
                times.write += write + started.elapsed();
                Ok::<(), Error>(())
            };

            // While the pool works on one batch, this thread delivers the last and gathers the next.
            let (mut batch, mut finished) = (gather()?, Vec::new());
            for done in (0..range.len()).step_by(batch_size) {
                monitor.progress("Making masks", done as u64, Some(range.len() as u64));
                let (mut results, process) = (Ok(Vec::new()), &process);
                batch = rayon::in_place_scope(|scope| {
                    let (results, frames) = (&mut results, batch.into_par_iter().with_max_len(1));
                    scope.spawn(move |_| {
                        *results = frames.map(process).collect::<Result<_, Error>>()
                    });
                    finished.into_iter().try_for_each(&mut deliver)?;
                    gather()
                })?;
                finished = results?;
            }
            finished.into_iter().try_for_each(&mut deliver)?;
            times.decode = decoding;
            watch.finish().inspect(|warning| monitor.warning(warning));
            Ok(times)
        })
    }
}
