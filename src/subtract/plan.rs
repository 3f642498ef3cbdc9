//! Which frames each fit sees. It depends on the recording and the settings, and on nothing else.

use std::ops::Range;
use std::sync::Arc;

use super::settings::{FitSettings, SampleSize};
use crate::background::tuning::sampling::FEWEST_FRAMES;
use crate::background::{default_sample_size, scattered};
use crate::image::Format;
use crate::media::Timeline;

/// Short enough for a model of low rank to follow the light.
const DEFAULT_SEGMENT_S: f64 = 120.0;
/// In frames. A time-lapse has too few in two minutes, so its segments are longer.
const FEWEST_IN_DEFAULT_SEGMENT: f64 = 1000.0;
/// The share of a segment over which it blends into the next.
const OVERLAP: f64 = 0.1;
/// In frames: a third of the usual sample.
const MOST_COMMON_CONTEXT: usize = 40;

#[derive(Debug, Clone)]
pub struct Plan {
    timeline: Arc<Timeline>,
    /// The frames that may be sampled.
    frames: Range<usize>,
    segment_s: f64,
    pub segments: usize,
    /// The most frames that a segment's own sample has.
    pub sample: usize,
    /// The larger sample that this one is taken from, if it has given way to a solver's memory. The
    /// window can then switch solver with no frame decoded again.
    pub thinned_from: Option<usize>,
    /// Whether a smaller sample will do if it is much quicker to decode.
    may_prefer_keyframes: bool,
    has_context: bool,
    absorb_after_s: Option<f64>,
}

fn thinned(frames: &[usize], count: usize) -> Vec<usize> {
    scattered(frames.len(), count, 0).map(|at| frames[at]).collect()
}

impl Plan {
    /// `frozen` are the frames of a single fit that serves all times.
    pub fn new(
        timeline: Arc<Timeline>,
        format: &Format,
        settings: &FitSettings,
        frozen: Option<Range<usize>>,
    ) -> Self {
        let duration_s = timeline.duration_s();
        let segment_s = match (settings.segment_s, settings.sample) {
            _ if frozen.is_some() => duration_s,
            (Some(segment_s), _) => segment_s,
            (None, SampleSize::All) => duration_s,
            (None, _) => DEFAULT_SEGMENT_S
                .max(FEWEST_IN_DEFAULT_SEGMENT * duration_s / timeline.len() as f64),
        };
        // A short remainder joins the last segment.
        let segments = ((duration_s / segment_s).round() as usize).max(1);
        let mut plan = Self {
            frames: frozen.unwrap_or(0..timeline.len()),
            timeline,
            segment_s,
            segments,
            sample: 0,
            thinned_from: None,
            may_prefer_keyframes: settings.sample == SampleSize::Auto,
            has_context: segments > 1 && !settings.plain,
            absorb_after_s: settings.absorb_after_s,
        };
        let longest =
            || (0..segments).map(|segment| plan.frames_of(segment).len()).max().unwrap_or(0);
        let wanted = match settings.sample {
            SampleSize::Auto => default_sample_size(format),
            SampleSize::Frames(frames) => frames,
            SampleSize::All => longest(),
        };
        plan.sample = wanted.min(plan.frames.len());
        plan
    }

    /// The segment that serves a time and, where two overlap, the share of the next one.
    pub fn segment_at(&self, time_s: f64) -> (usize, Option<f32>) {
        let position = time_s / self.segment_s;
        let segment = ((position - OVERLAP / 2.0).max(0.0) as usize).min(self.segments - 1);
        let share = (position - (segment + 1) as f64) / OVERLAP + 0.5;
        (segment, (share > 0.0 && segment + 1 < self.segments).then_some(share as f32))
    }

    pub fn times_of(&self, segment: usize) -> Range<f64> {
        let start = ((segment as f64 - OVERLAP / 2.0) * self.segment_s).max(0.0);
        let is_last = segment + 1 == self.segments;
        let end = (segment as f64 + 1.0 + OVERLAP / 2.0) * self.segment_s;
        start..if is_last { self.timeline.duration_s() } else { end }
    }

    pub fn times_in(&self, frames: &Range<usize>) -> Range<f64> {
        let is_last = frames.end == self.timeline.len();
        let end =
            if is_last { self.timeline.duration_s() } else { self.timeline.time_s(frames.end) };
        self.timeline.time_s(frames.start)..end
    }

    /// A segment that holds few frames, as at a gap in the recording, borrows from its neighbours.
    pub fn frames_of(&self, segment: usize) -> Range<usize> {
        if self.segments == 1 {
            return self.frames.clone();
        }
        let times = self.times_of(segment);
        let (start, end) = (self.timeline.index_at(times.start), self.timeline.index_at(times.end));
        let short_by = FEWEST_FRAMES.saturating_sub(end - start);
        let end = (end + short_by.div_ceil(2)).max(FEWEST_FRAMES).min(self.frames.end);
        start.min(end.saturating_sub(FEWEST_FRAMES))..end
    }

    /// The sample of a segment's frames, or of a stretch of them, in order.
    pub fn sample_of(&self, frames: Range<usize>) -> Vec<usize> {
        thinned(&self.full_sample_of(frames), self.sample)
    }

    pub fn full_sample(&self) -> usize {
        self.thinned_from.unwrap_or(self.sample)
    }

    fn full_sample_of(&self, frames: Range<usize>) -> Vec<usize> {
        let sample = self.full_sample();
        let keyframes = self.keyframes_in(&frames);
        let widest_gap = || {
            let stops =
                || [frames.start].into_iter().chain(keyframes.iter().copied()).chain([frames.end]);
            stops().zip(stops().skip(1)).map(|(from, to)| to - from).max().unwrap_or(0)
        };
        // Keyframes are many times quicker to reach, if they are enough and leave no stretch out.
        let enough = (sample / 3).max(FEWEST_FRAMES);
        if self.may_prefer_keyframes
            && keyframes.len() >= enough
            && widest_gap() * enough <= 2 * frames.len()
        {
            return scattered(keyframes.len(), sample, 0).map(|at| keyframes[at]).collect();
        }
        scattered(frames.len(), sample, 0).map(|at| frames.start + at).collect()
    }

    /// Context frames from the whole recording, the same for every segment. Without them, an object
    /// that rests for a whole segment would be fitted as background.
    pub fn common_context(&self) -> Vec<usize> {
        let count_for = |sample: usize| (sample / 3).clamp(6, MOST_COMMON_CONTEXT);
        let count = if self.has_context { count_for(self.full_sample()) } else { 0 };
        let reach = self.frames.len() / count.max(1) / 2;
        let frames = scattered(self.frames.len(), count, 0);
        let mut frames = Vec::from_iter(frames.map(|frame| self.snapped(frame, reach)));
        frames.dedup();
        thinned(&frames, count_for(self.sample))
    }

    /// The segment's context frames, in order: the common ones that lie outside it, and up to four
    /// earlier ones that tell whether an object has rested for long enough to be absorbed.
    pub fn context_of(&self, segment: usize) -> Vec<usize> {
        let mut context = self.common_context();
        if let Some(limit_s) = self.absorb_after_s.filter(|_| self.has_context) {
            let Range { start, end } = self.times_of(segment);
            let times = [
                start - 1.05 * limit_s,
                (start + end) / 2.0 - limit_s,
                end - limit_s,
                start - limit_s / 2.0,
            ];
            let reach = self.frames.len() / self.segments / 8;
            let times = times.into_iter().filter(|&time_s| time_s >= 0.0);
            context.extend(times.map(|time_s| self.snapped(self.timeline.index_at(time_s), reach)));
        }
        let own = self.frames_of(segment);
        context.retain(|frame| !own.contains(frame) && self.frames.contains(frame));
        context.sort_unstable();
        context.dedup();
        context
    }

    /// The most context frames that a segment has.
    pub fn most_context(&self) -> usize {
        if self.has_context { self.common_context().len() + 4 } else { 0 }
    }

    /// The share of the frames that must be decoded to reach the first segment's sample.
    pub fn decoded_share(&self) -> f64 {
        let sample = self.sample_of(self.frames_of(0));
        let decoded: usize = self.timeline.decoded_for(&sample).map(|frames| frames.len()).sum();
        decoded as f64 / self.timeline.len() as f64
    }

    fn keyframes_in(&self, frames: &Range<usize>) -> &[usize] {
        let keyframes = self.timeline.keyframes();
        let first_from = |frame: usize| keyframes.partition_point(|&keyframe| keyframe < frame);
        &keyframes[first_from(frames.start)..first_from(frames.end)]
    }

    /// The nearest keyframe within `reach`, or else the frame itself.
    fn snapped(&self, frame: usize, reach: usize) -> usize {
        let near = self.keyframes_in(&(frame.saturating_sub(reach)..frame + reach));
        near.iter().copied().min_by_key(|keyframe| keyframe.abs_diff(frame)).unwrap_or(frame)
    }
}
