//! From split frames to rows: all that is known of each frame, with its tracks once they are settled.

use std::collections::VecDeque;

use super::warnings::{SceneDoubts, warn_of_missing_individuals};
use crate::background::{Distances, FrameStatus, StateLog};
use crate::mask::{Activity, Mask, Masker};
use crate::objects::{
    Corrections, Detections, Detector, Moment, TrackError, TrackFrame, TrackSettings, Tracker,
};
use crate::progress::Monitor;
use crate::subtract::{Settings, SplitFrame};

/// What was found in one frame.
pub struct Row {
    pub moment: Moment,
    pub mask: Mask,
    /// Of the whole picture, and then of each region.
    pub activity: Vec<Activity>,
    pub distances: Option<Distances>,
    /// The state of the scene, from 1.
    pub state: usize,
    /// Whether no background explains the frame.
    pub marked: bool,
    /// With the user's corrections. `None` if nothing is tracked.
    pub tracks: Option<TrackFrame>,
    /// False for the frames that the setting `every` passes over.
    pub is_written: bool,
}

impl Settings {
    pub(crate) fn track_settings(&self) -> TrackSettings {
        let counted = self.mask.regions.iter().filter_map(|it| Some((it.clone(), it.individuals?)));
        let (individuals, regions) = (self.results.individuals, counted.collect());
        TrackSettings { individuals, regions, ..TrackSettings::default() }
    }

    /// Tracks settle within a few frames, and not with hindsight.
    pub(crate) fn live_track_settings(&self) -> TrackSettings {
        TrackSettings { lookahead: TrackSettings::live().lookahead, ..self.track_settings() }
    }
}

/// The half of the work that any thread can do.
pub struct Observer<'a> {
    pub masker: &'a Masker,
    /// `None` if nothing is tracked.
    pub detector: Option<Detector>,
}

/// A row that still lacks what depends on other frames.
pub struct Observation {
    pub row: Row,
    status: FrameStatus,
    /// The number of the scene that a moving camera sees.
    scene: Option<usize>,
    detections: Detections,
}

impl Observer<'_> {
    pub fn observe(&self, parts: SplitFrame, distances: Option<Distances>) -> Observation {
        let SplitFrame { frame, estimate, mask } = parts;
        let detections =
            self.detector.as_ref().map(|it| it.detect(&frame.planes, &estimate, &mask));
        let row = Row {
            moment: Moment { index: frame.index, time_s: frame.time_s },
            activity: self.masker.activity(&mask),
            mask,
            distances,
            state: 1,
            marked: estimate.status.marked,
            tracks: None,
            is_written: true,
        };
        let scene = estimate.scene.map(|map| map.number);
        Observation {
            row,
            status: estimate.status,
            scene,
            detections: detections.unwrap_or_default(),
        }
    }
}

/// The half that takes the frames in order. It holds rows back until their tracks are settled.
pub struct RowQueue {
    /// One in this many of the frames that it takes is written.
    pub every: usize,
    frames: usize,
    pub states: StateLog,
    tracker: Option<Tracker>,
    /// Whether a frame that cannot be tracked only ends the tracking, with a warning.
    pub can_do_without_tracks: bool,
    corrections: Corrections,
    doubts: SceneDoubts,
    waiting: VecDeque<Row>,
}

impl RowQueue {
    pub fn new(settings: &Settings, tracking: Option<&TrackSettings>) -> Result<Self, TrackError> {
        Ok(Self {
            every: settings.every,
            frames: 0,
            states: StateLog::default(),
            tracker: tracking.map(Tracker::new).transpose()?,
            can_do_without_tracks: false,
            corrections: Corrections::new(&settings.results.swaps),
            doubts: SceneDoubts::new(settings, tracking.is_some()),
            waiting: VecDeque::new(),
        })
    }

    /// Returns the rows that are now complete.
    pub fn push(
        &mut self,
        next: Observation,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Row>, TrackError> {
        let Observation { mut row, status, scene, detections } = next;
        self.doubts.see(row.moment, scene, monitor);
        row.state = self.states.push(row.moment.index, &status);
        row.is_written = self.frames.is_multiple_of(self.every);
        self.frames += 1;
        let settled = self.tracker.as_mut().map(|tracker| tracker.push(row.moment, detections));
        self.waiting.push_back(row);
        match settled {
            Some(Ok(frames)) => Ok(self.join(frames, monitor)),
            Some(Err(error)) if !self.can_do_without_tracks => Err(error),
            Some(Err(error)) => {
                monitor.warning(&format!("objects get no tracks from here on, as {error}"));
                Ok(self.end_tracking(monitor))
            }
            None => Ok(self.waiting.drain(..).collect()),
        }
    }

    /// Call it after the last frame. Returns all rows that are left.
    pub fn finish(&mut self, monitor: &dyn Monitor) -> Vec<Row> {
        self.tracker.iter().for_each(|tracker| warn_of_missing_individuals(tracker, monitor));
        self.end_tracking(monitor)
    }

    fn end_tracking(&mut self, monitor: &dyn Monitor) -> Vec<Row> {
        let frames = self.tracker.take().map(|tracker| tracker.finish()).unwrap_or_default();
        let mut rows = self.join(frames, monitor);
        rows.extend(self.waiting.drain(..));
        rows
    }

    fn join(&mut self, frames: Vec<TrackFrame>, monitor: &dyn Monitor) -> Vec<Row> {
        let rows = self.waiting.drain(..frames.len());
        let with_tracks = |(row, mut tracks)| {
            self.corrections.apply(&mut tracks).iter().for_each(|it| monitor.warning(it));
            Row { tracks: Some(tracks), ..row }
        };
        rows.zip(frames).map(with_tracks).collect()
    }
}
