//! Reads scattered frames, with several decoders where keyframes allow.
//!
//! Threads that decode neighbouring frames wait on one another, and after a seek they decode frames
//! that nobody wants. Decoders that start from different keyframes do neither.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use super::clip::Keep;
use super::{Clip, Error};
use crate::image::Frame;
use crate::media::Timeline;
use crate::progress::Monitor;

/// Each holds its own reference frames. Further threads work within them.
const MOST_DECODERS: usize = 4;
/// Each also lists all frames, in about 45 bytes a frame. Together they list at most so many.
const MOST_LISTED_FRAMES: usize = 100_000;

/// Gives the `wanted` frames, whose indices rise, to `take` in any order.
pub fn read_scattered(
    clip: &Clip,
    wanted: &[(usize, Keep)],
    monitor: &dyn Monitor,
    mut take: impl FnMut(Arc<Frame>),
) -> Result<(), Error> {
    let (timeline, threads) = (clip.source().timeline(monitor)?, rayon::current_num_threads());
    let decoders = if clip.source().is_supplied() { 1 } else { threads.min(MOST_DECODERS) };
    let decoders = decoders.min(MOST_LISTED_FRAMES / timeline.len()).max(1);
    let indices = Vec::from_iter(wanted.iter().map(|(index, _)| *index));
    let outcome = std::thread::scope(|scope| {
        let (sender, frames) = sync_channel(0);
        let mut left = wanted;
        for Portion { frames, share } in portions(&timeline, &indices, decoders) {
            let own = left.split_off(..frames).expect("the portions add up to all frames");
            let threads = (threads as f64 * share).round().max(1.0) as usize;
            let (mut reader, sender) = (clip.reader()?.on_threads(threads), sender.clone());
            scope.spawn(move || {
                own.iter().try_for_each(|&(index, keep)| sender.send(reader.read(index, keep)).ok())
            });
        }
        drop(sender);
        for (done, frame) in (0..).zip(frames) {
            monitor.progress("Sampling frames", done, Some(wanted.len() as u64));
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            take(frame?);
        }
        Ok(())
    });
    // Another decoder may have kept a frame under its old number since.
    if outcome.as_ref().is_err_and(Error::is_reindexed) {
        clip.forget_frames();
    }
    outcome
}

/// The work of one decoder.
#[derive(Debug, PartialEq)]
struct Portion {
    /// How many of the wanted frames it reads.
    frames: usize,
    /// Its share of all that must be decoded.
    share: f64,
}

/// Cuts the work at keyframes into at most `decoders` parts, as evenly as they allow.
fn portions(timeline: &Timeline, indices: &[usize], decoders: usize) -> Vec<Portion> {
    let (mut cuts, mut total) = (Vec::new(), 0);
    for (at, decoded) in timeline.decoded_for(indices).enumerate() {
        if timeline.keyframes().binary_search(&decoded.start).is_ok() {
            cuts.push((at, total));
        }
        total += decoded.len();
    }
    let end = (indices.len(), total);
    let nearest = |part: usize| {
        let miss = |(_, done): &(usize, usize)| (done * decoders).abs_diff(part * total);
        cuts.iter().copied().chain([end]).min_by_key(miss).unwrap_or(end)
    };
    let mut chosen = Vec::from_iter((0..=decoders).map(nearest));
    chosen.dedup();
    let between = |pair: &[(usize, usize)]| Portion {
        frames: pair[1].0 - pair[0].0,
        share: (pair[1].1 - pair[0].1) as f64 / total as f64,
    };
    chosen.windows(2).map(between).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_cut_only_at_keyframes_and_as_evenly_as_they_allow() {
        let cut = |keyframes: &[usize], decoders| {
            let times_s = (0..100).map(f64::from).collect();
            let timeline = Timeline::new(times_s, 1.0, keyframes.to_vec());
            let portions = portions(&timeline, &[9, 19, 39, 59, 79, 99], decoders);
            Vec::from_iter(portions.into_iter().map(|it| (it.frames, it.share)))
        };
        assert_eq!(cut(&[0], 4), [(6, 1.0)]);
        assert_eq!(cut(&[0, 10, 60, 80], 1), [(6, 1.0)]);
        assert_eq!(cut(&[0, 10, 60, 80], 2), [(4, 0.6), (2, 0.4)]);
        assert_eq!(cut(&[0, 20, 60, 80], 5), [(2, 0.2), (2, 0.4), (1, 0.2), (1, 0.2)]);
    }
}
