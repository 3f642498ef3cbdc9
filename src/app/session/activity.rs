//! What each frame of the recording holds, found by a scan while nothing else needs the machine.

use std::ops::Range;
use std::sync::Arc;

use egui::Context;

use super::notices::{Notices, is_reindexed};
use super::solution::Solution;
use super::task::{Progress, Task};
use crate::background::Distances;
use crate::mask::{MaskSettings, Masker};
use crate::media::Timeline;
use crate::objects::{EventList, EventSettings, Moment};
use crate::subtract::{CameraWatch, ModelBlend, SplitFrame};

/// Up to this many pixels in all (six minutes of 720p), a recording is scanned without being asked.
const SHORT_RECORDING: f64 = 1e10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FrameFigures {
    /// The share of the picture that is foreground.
    pub fraction: f32,
    pub objects: u32,
    /// Only ROBPCA has them.
    pub distances: Option<Distances>,
}

impl FrameFigures {
    pub fn is_outlying(&self) -> bool {
        self.distances.is_some_and(|distances| distances.is_outlying())
    }

    pub(super) fn of(parts: &SplitFrame, background: &ModelBlend, masker: &Masker) -> Self {
        let whole = masker.activity(&parts.mask)[0];
        let distances = background.model().distances(&parts.frame);
        Self { fraction: whole.fraction as f32, objects: whole.objects as u32, distances }
    }
}

/// Ends with its speed in frames a second, and hands over each frame's figures.
type Scan = Task<Option<f64>, (usize, FrameFigures)>;

#[derive(Default)]
pub struct Activity {
    /// For each frame, its figures and whether they are current. Older ones are shown dimmed.
    frames: Vec<Option<(FrameFigures, bool)>>,
    /// What the current figures are of.
    basis: Option<(Arc<Solution>, MaskSettings)>,
    /// The number of frames that have current figures.
    pub known: usize,
    sum_of_fractions: f64,
    /// Changes with every change to the figures.
    pub revision: u64,
    task: Option<Scan>,
    /// Whether the user has asked for, or stopped, the scan of the whole.
    scan_all: Option<bool>,
    /// The speed of the latest scan, from decoding to masks.
    pub frames_per_s: Option<f64>,
}

impl Activity {
    /// A frame's figures, and whether they are those of the settings in force.
    pub fn at(&self, index: usize) -> Option<(FrameFigures, bool)> {
        *self.frames.get(index)?
    }

    pub fn current(&self, index: usize) -> Option<FrameFigures> {
        self.at(index).and_then(|(figures, is_current)| is_current.then_some(figures))
    }

    pub fn is_complete(&self) -> bool {
        self.known > 0 && self.known == self.frames.len()
    }

    pub fn mean_fraction(&self) -> Option<f64> {
        (self.known > 0).then(|| self.sum_of_fractions / self.known as f64)
    }

    pub fn progress(&self) -> Option<Progress> {
        self.task.as_ref().map(Task::progress)
    }

    /// Whether all frames will be scanned once the machine is free.
    pub fn will_scan_all(&self) -> bool {
        let pixels =
            self.basis.as_ref().map_or(0, |(solution, _)| solution.clip().format().pixels());
        self.scan_all.unwrap_or(self.frames.len() as f64 * pixels as f64 <= SHORT_RECORDING)
    }

    /// Asks for all frames to be scanned, or for none.
    pub fn set_scan_all(&mut self, scan: bool) {
        (self.scan_all, self.task) = (Some(scan), None);
    }

    /// The first frames of the events among the frames scanned.
    pub fn event_starts(&self, timeline: &Timeline, gap_s: f64) -> Vec<usize> {
        let mut events = EventList::new(EventSettings { gap_s, ..EventSettings::default() });
        for index in 0..self.frames.len().min(timeline.len()) {
            let is_active = self.current(index).is_some_and(|it| it.fraction > 0.0);
            events.push(Moment { index, time_s: timeline.time_s(index) }, [is_active]);
        }
        events.all().iter().map(|event| event.first.index).collect()
    }

    /// Makes the figures old, unless they are of this solution and these settings.
    pub(super) fn follow(&mut self, solution: Option<&Arc<Solution>>, mask: &MaskSettings) {
        let basis = self.basis.as_ref().map(|(own, its)| (Arc::as_ptr(own), its));
        if basis == solution.map(|solution| (Arc::as_ptr(solution), mask)) {
            return;
        }
        if let Some(solution) = solution {
            self.frames.resize(solution.backgrounds.timeline().len(), None);
        }
        self.basis = solution.map(|solution| (Arc::clone(solution), mask.clone()));
        (self.task, self.known, self.sum_of_fractions) = (None, 0, 0.0);
        self.frames.iter_mut().flatten().for_each(|(_, is_current)| *is_current = false);
        self.revision += 1;
    }

    pub(super) fn record(&mut self, index: usize, figures: FrameFigures) {
        if index < self.frames.len() && self.current(index).is_none() {
            self.frames[index] = Some((figures, true));
            self.sum_of_fractions += f64::from(figures.fraction);
            self.known += 1;
            self.revision += 1;
        }
    }

    /// `playhead` is `None` while other work needs the machine, which stops the scan.
    pub(super) fn advance(
        &mut self,
        ctx: &Context,
        playhead: Option<usize>,
        notices: &mut Notices,
    ) {
        let mut task = self.task.take();
        match notices.poll(&mut task, |(index, figures)| self.record(index, figures)) {
            Some(Ok(speed)) => self.frames_per_s = speed.or(self.frames_per_s),
            Some(Err(error)) if !is_reindexed(&error) => {
                self.scan_all = Some(false);
                notices.fail(error);
            }
            _ => {}
        }
        self.task = playhead.and_then(|playhead| task.or_else(|| self.start(ctx, playhead)));
    }

    /// The frames to scan next.
    fn missing(&self, solution: &Solution, playhead: usize) -> Option<Range<usize>> {
        let frames = self.frames.len();
        let wanted = match self.scan_all {
            _ if self.is_complete() => return None,
            Some(false) => return None,
            // Of a long recording, the stretch around the playhead that needs no further fit.
            None if !self.will_scan_all() => solution.fitted_around(playhead),
            _ => 0..frames,
        };
        let is_missing = |&index: &usize| self.current(index).is_none();
        let first = wanted.clone().find(is_missing)?;
        Some(first..wanted.rev().find(is_missing)? + 1)
    }

    fn start(&self, ctx: &Context, playhead: usize) -> Option<Scan> {
        let (solution, mask) = self.basis.as_ref()?;
        let range = self.missing(solution, playhead)?;
        let (solution, mask) = (Arc::clone(solution), mask.clone());
        Some(Task::spawn_in_parts(ctx, move |monitor, outbox| {
            let (backgrounds, frames) = (&solution.backgrounds, range.len());
            let (masker, mut camera) = (backgrounds.masker(&mask), CameraWatch::default());
            let started = std::time::Instant::now();
            let work = |parts: SplitFrame, background: &ModelBlend| {
                let figures = FrameFigures::of(&parts, background, &masker);
                let SplitFrame { frame, estimate, .. } = parts;
                Ok((frame.index, frame.time_s, figures, estimate.camera.left_the_scene))
            };
            let take = |(index, time_s, figures, has_left): (_, _, FrameFigures, _)| {
                let warning = camera.see(time_s, has_left, figures.fraction.into());
                warning.inspect(|warning| monitor.warning(warning));
                outbox.post((index, figures));
                Ok(())
            };
            backgrounds.for_each_frame(range, &masker, monitor, work, take)?;
            camera.finish().inspect(|warning| monitor.warning(warning));
            // A few frames say more about the decoder's start than about the speed.
            Ok((frames >= 20).then(|| frames as f64 / started.elapsed().as_secs_f64()))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_pause_does_not_start_a_new_event() {
        let pattern = "..##.#...#";
        let timeline = Timeline::new((0..10).map(f64::from).collect(), 1.0, vec![0]);
        let mut activity = Activity { frames: vec![None; 10], ..Activity::default() };
        for (index, mark) in pattern.char_indices() {
            let fraction = f32::from(mark == '#');
            activity.record(index, FrameFigures { fraction, objects: 0, distances: None });
        }
        assert_eq!(activity.event_starts(&timeline, 1.0), [2, 9]);
        assert_eq!(activity.event_starts(&timeline, 0.0), [2, 5, 9]);
        assert_eq!(activity.mean_fraction(), Some(0.4));
    }
}
