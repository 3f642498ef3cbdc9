//! The pass that finds activity and tracks, while nothing else needs the machine.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::Session;
use super::activity::FrameFigures;
use super::agreement::Masking;
use super::notices::{Notices, is_reindexed};
use super::tally::Tally;
use super::task::{Outbox, Progress, Task, lock};
use super::tracks::{Basis, Pass};
use crate::objects::{Detector, TrackSettings};
use crate::progress::Monitor;
use crate::subtract::export::{Observation, Observer};
use crate::subtract::{ModelBlend, SplitFrame};

/// Up to this many pixels in all (six minutes of 720p), frames are scanned without being asked.
const SHORT_RECORDING: f64 = 1e10;

type Figures = (usize, Arc<FrameFigures>);

#[derive(Default)]
pub struct Scan {
    /// Ends with its speed in frames a second, and hands over each frame's figures.
    task: Option<Task<Option<f64>, Figures>>,
    /// Whether the user has asked for, or stopped, the scan of the whole.
    scans_all: Option<bool>,
    /// The speed of the latest scan, from decoding to masks.
    pub frames_per_s: Option<f64>,
}

impl Scan {
    pub fn progress(&self) -> Option<Progress> {
        self.task.as_ref().map(Task::progress)
    }

    /// Asks for all frames to be scanned, or for none.
    pub fn set_all(&mut self, scans_all: bool) {
        (self.scans_all, self.task) = (Some(scans_all), None);
    }
}

enum Goal {
    Activity(Range<usize>),
    Tracks(Arc<Mutex<Pass>>, TrackSettings),
}

impl Session {
    /// Whether so many frames will be scanned once the machine is free.
    pub fn will_scan(&self, frames: usize) -> bool {
        let pixels = self.clip().map_or(0, |clip| clip.format().pixels());
        self.scan.scans_all.unwrap_or(frames as f64 * pixels as f64 <= SHORT_RECORDING)
    }

    /// The share of the marked frames that the scan has passed, for both activity and tracks.
    pub fn scanned_share(&self) -> f32 {
        let marked = self.marked();
        let known = marked.clone().filter(|&index| self.activity.current(index).is_some()).count();
        let share = known as f32 / marked.len() as f32;
        if self.tracks.failure.is_some() { share } else { share.min(self.tracks.share()) }
    }

    /// Forgets what other settings gave, and takes what the scan has found.
    pub(super) fn follow_scan(&mut self, notices: &mut Notices) {
        let (masking, settings) = (self.masking(), &self.history.settings);
        let basis = masking.clone().map(|masking| Basis::new(masking, settings, self.marked()));
        let are_tracks_new = self.tracks.follow(basis);
        if self.activity.follow(masking) || are_tracks_new {
            self.scan.task = None;
        }
        if are_tracks_new {
            self.tally = Tally::default();
        }
        let Scan { task, scans_all, frames_per_s } = &mut self.scan;
        match notices.poll(task, |(index, figures)| self.activity.record(index, figures)) {
            Some(Ok(speed)) => *frames_per_s = speed.or(*frames_per_s),
            Some(Err(error)) if !is_reindexed(&error) => {
                *scans_all = Some(false);
                notices.fail(error);
            }
            _ => {}
        }
        self.tracks.collect();
    }

    pub(super) fn advance_scan(&mut self, may_scan: bool) {
        let running = self.scan.task.take().filter(|_| may_scan);
        self.scan.task = running.or_else(|| {
            let masking = self.activity.basis.clone().filter(|_| may_scan)?;
            let goal = self.goal(&masking)?;
            Some(Task::spawn_in_parts(&self.ctx, move |monitor, outbox| {
                scan(&masking, goal, monitor, outbox)
            }))
        });
    }

    fn goal(&self, Masking(solution, _): &Masking) -> Option<Goal> {
        let tracking = self.tracks.basis.as_ref().zip(self.tracks.pass.as_ref());
        if let Some((basis, (pass, _))) = tracking.filter(|it| self.will_scan(it.0.frames.len())) {
            return Some(Goal::Tracks(Arc::clone(pass), basis.settings.clone()));
        }
        let (frames, marked) = (solution.backgrounds.timeline().len(), self.marked());
        let wanted = match self.scan.scans_all {
            _ if self.activity.is_complete() => return None,
            Some(false) => return None,
            _ if self.will_scan(frames) => [marked, 0..frames],
            // Of a long recording, the stretch around the playhead that needs no further fit.
            _ => {
                let marked = if self.will_scan(marked.len()) { marked } else { 0..0 };
                [marked, solution.fitted_around(self.transport.index())]
            }
        };
        let is_missing = |&index: &usize| self.activity.current(index).is_none();
        wanted.into_iter().find_map(|frames| {
            let first = frames.clone().find(is_missing)?;
            Some(Goal::Activity(first..frames.rev().find(is_missing)? + 1))
        })
    }
}

fn scan(
    Masking(solution, mask): &Masking,
    goal: Goal,
    monitor: &dyn Monitor,
    outbox: &Outbox<Figures>,
) -> anyhow::Result<Option<f64>> {
    let (backgrounds, info) = (&solution.backgrounds, solution.clip().source().info());
    let (range, mut pass, detector) = match &goal {
        Goal::Activity(range) => (range.clone(), None, None),
        Goal::Tracks(pass, settings) => {
            // A scan that was interrupted may hold it for a moment yet.
            let (pass, size) = (lock(pass), (info.format.width, info.format.height));
            (pass.left.clone(), Some(pass), Some(Detector::new(settings, size, info.source_size)))
        }
    };
    if range.is_empty() {
        return Ok(None);
    }
    let (masker, frames, started) = (backgrounds.masker(mask), range.len(), Instant::now());
    let observer = Observer { masker: &masker, detector };
    let work = |parts: SplitFrame, background: &ModelBlend| {
        let figures = FrameFigures::of(&parts, background, &masker);
        Ok((figures, observer.observe(parts, None)))
    };
    let take = |(figures, observation): (FrameFigures, Observation)| {
        outbox.post((observation.row.moment.index, figures.into()));
        if let Some(pass) = &mut pass {
            pass.push(observation, monitor);
        }
        Ok(())
    };
    backgrounds.for_each_frame(range, &masker, monitor, work, take)?;
    // A few frames say more about the decoder's start than about the speed.
    Ok((frames >= 20).then(|| frames as f64 / started.elapsed().as_secs_f64()))
}
