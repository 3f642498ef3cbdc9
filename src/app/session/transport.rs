//! The playhead, and its movement in real time.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::media::Timeline;

/// A multiple of the true speed.
const TOP_SPEED: f64 = 16.0;

#[derive(Debug, Default)]
pub struct Transport {
    index: usize,
    /// A multiple of the true speed: 0 when paused, and negative backwards.
    pub speed: f64,
    /// The latest tick, and the time in the recording that it reached.
    clock: Option<(Instant, f64)>,
    pub(super) sought_at: Option<Instant>,
    /// While it is dragged, a frame up to this far away may stand in for its own.
    pub(super) slack: usize,
}

/// The frame that is on screen at a time.
pub fn frame_at(timeline: &Timeline, time_s: f64) -> usize {
    timeline.index_at(time_s + 2e-6).saturating_sub(1)
}

impl Transport {
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn is_playing(&self) -> bool {
        self.speed != 0.0
    }

    /// A place past the end becomes the last frame at the next tick.
    pub fn seek(&mut self, index: usize) {
        self.scrub(index, 0);
    }

    /// Seeks, and until the playhead rests shows any frame within `slack` that is quicker to reach.
    pub fn scrub(&mut self, index: usize, slack: usize) {
        (self.index, self.slack) = (index, slack);
        (self.clock, self.sought_at) = (None, Some(Instant::now()));
    }

    pub fn stop_at(&mut self, index: usize) {
        self.pause();
        self.seek(index);
    }

    pub fn pause(&mut self) {
        (self.speed, self.clock) = (0.0, None);
    }

    /// The time since the last tick does not count.
    pub(super) fn wait(&mut self) {
        self.clock.iter_mut().for_each(|(then, _)| *then = Instant::now());
    }

    /// Plays, or doubles the speed if it already plays that way.
    pub fn shuttle(&mut self, forwards: bool, marked: &Range<usize>) {
        let (direction, first, last) = match forwards {
            true => (1.0, marked.start, marked.end - 1),
            false => (-1.0, marked.end - 1, marked.start),
        };
        if self.index == last || !marked.contains(&self.index) {
            self.seek(first);
        }
        self.speed = direction * (2.0 * direction * self.speed).clamp(1.0, TOP_SPEED);
    }

    /// Moves the playhead on to `now`, and returns the time until the next frame is due.
    pub(super) fn tick(
        &mut self,
        now: Instant,
        timeline: &Timeline,
        marked: &Range<usize>,
        loops: bool,
    ) -> Option<Duration> {
        self.index = self.index.min(timeline.len() - 1);
        if !self.is_playing() {
            return None;
        }
        let (then, then_s) = self.clock.unwrap_or((now, timeline.time_s(self.index)));
        let mut time_s = then_s + self.speed * (now - then).as_secs_f64();
        let [start_s, end_s] = [marked.start, marked.end].map(|index| timeline.time_s(index));
        if !(start_s..end_s).contains(&time_s) {
            if loops && end_s > start_s {
                time_s = start_s + (time_s - start_s).rem_euclid(end_s - start_s);
            } else {
                self.index = if time_s < start_s { marked.start } else { marked.end - 1 };
                self.pause();
                return None;
            }
        }
        (self.index, self.clock) = (frame_at(timeline, time_s), Some((now, time_s)));
        let due_s = timeline.time_s(self.index + usize::from(self.speed > 0.0));
        // The clock on screen moves on even where frames are minutes apart.
        Some(Duration::from_secs_f64(((due_s - time_s) / self.speed).clamp(0.0, 1.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames reached at the given times, of five frames that are unevenly spaced.
    fn played(marked: Range<usize>, loops: bool, forwards: &[bool], times_s: &[f64]) -> Vec<usize> {
        let timeline = Timeline::new(vec![0.0, 1.0, 1.5, 4.0, 5.0], 1.0, vec![0]);
        let (mut transport, start) = (Transport::default(), Instant::now());
        forwards.iter().for_each(|&forwards| transport.shuttle(forwards, &marked));
        let at = |&time_s: &f64| {
            transport.tick(start + Duration::from_secs_f64(time_s), &timeline, &marked, loops);
            transport.index()
        };
        times_s.iter().map(at).collect()
    }

    #[test]
    fn playing_follows_the_timestamps_and_stops_at_the_end() {
        assert_eq!(
            played(0..5, false, &[true], &[0.0, 0.9, 1.6, 3.9, 4.1, 9.0]),
            [0, 0, 2, 2, 3, 4]
        );
        assert_eq!(played(0..5, false, &[true, true], &[0.0, 0.6, 2.1]), [0, 1, 3]);
        assert_eq!(played(0..5, false, &[false], &[0.0, 0.5, 2.0, 9.0]), [4, 3, 2, 0]);
    }

    #[test]
    fn a_loop_keeps_between_the_marks() {
        assert_eq!(played(1..3, true, &[true], &[0.0, 2.9, 3.1, 3.6]), [1, 2, 1, 2]);
    }
}
