//! When each frame is shown.

use std::ops::Range;

/// The frames of a source, at least one, and their times.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline {
    times_s: Vec<f64>,
    duration_s: f64,
    keyframes: Vec<usize>,
}

impl Timeline {
    /// `times_s` starts at 0 and never falls. The last frame lasts for one period of `fps`.
    pub fn new(times_s: Vec<f64>, fps: f64, keyframes: Vec<usize>) -> Self {
        let duration_s = times_s.last().map_or(0.0, |last| last + 1.0 / fps);
        Self { times_s, duration_s, keyframes }
    }

    /// Frames at a constant rate, each of which can be read on its own.
    pub fn even(frames: usize, fps: f64) -> Self {
        Self::new((0..frames).map(|index| index as f64 / fps).collect(), fps, (0..frames).collect())
    }

    pub fn len(&self) -> usize {
        self.times_s.len()
    }

    /// Time since the first frame. Past the last frame it is the duration.
    pub fn time_s(&self, index: usize) -> f64 {
        self.times_s.get(index).copied().unwrap_or(self.duration_s)
    }

    /// From the start of the first frame to the end of the last.
    pub fn duration_s(&self) -> f64 {
        self.duration_s
    }

    /// The first frame at or after `time_s`, to the microsecond, or `len()` if there is none.
    pub fn index_at(&self, time_s: f64) -> usize {
        self.times_s.partition_point(|&time| time < time_s - 1e-6)
    }

    /// The frames that can be decoded without any other, in order. The first is always 0.
    pub fn keyframes(&self) -> &[usize] {
        &self.keyframes
    }

    /// The frames that must be decoded to reach each of `indices`, which rise, from the one before.
    pub fn decoded_for(&self, indices: &[usize]) -> impl Iterator<Item = Range<usize>> {
        indices.iter().scan(0, |next, &index| {
            let keyframe = self.keyframes[self.keyframes.partition_point(|&it| it <= index) - 1];
            Some(keyframe.max(std::mem::replace(next, index + 1))..index + 1)
        })
    }
}
