//! Tracks and counts of a camera's frames, for the screen.

use std::sync::Arc;

use crate::objects::{
    Crossings, Detector, Line, Moment, TrackError, TrackFrame, TrackSettings, Tracker,
};
use crate::subtract::{Settings, SplitFrame};

/// Enough frames for any trail.
const KEPT_FRAMES: usize = 120;

/// Each line counts on its own, so that drawing or moving one leaves the others' counts.
struct Gate {
    line: Line,
    crossings: Crossings,
    certain: [usize; 2],
}

impl Gate {
    fn new(line: &Line) -> Self {
        let crossings = Crossings::new(std::slice::from_ref(line));
        Self { line: line.clone(), crossings, certain: [0; 2] }
    }

    fn counts(&self) -> [usize; 2] {
        let mut counts = self.certain;
        self.crossings.open().for_each(|crossing| counts[crossing.direction] += 1);
        counts
    }
}

pub struct Counter {
    settings: TrackSettings,
    /// It starts with the next frame.
    tracking: Option<(Detector, Tracker)>,
    gates: Vec<Gate>,
    pub recent: Vec<Arc<TrackFrame>>,
    /// Why the latest frame could not be tracked.
    pub failure: Option<String>,
}

impl Counter {
    pub fn new(settings: &Settings) -> Self {
        let gates = settings.results.lines.iter().map(Gate::new).collect();
        let settings = settings.live_track_settings();
        Self { settings, tracking: None, gates, recent: Vec::new(), failure: None }
    }

    pub fn follow(&mut self, settings: &Settings) {
        let mut old = std::mem::take(&mut self.gates);
        let gate = |line: &Line| {
            let same = old.iter().position(|gate| gate.line.ends == line.ends);
            same.map_or_else(|| Gate::new(line), |place| old.swap_remove(place))
        };
        self.gates = settings.results.lines.iter().map(gate).collect();
        if std::mem::replace(&mut self.settings, settings.live_track_settings()) != self.settings {
            self.end_tracks();
        }
    }

    /// Numbers start again from 1, and counts from 0.
    pub fn reset(&mut self) {
        self.end_tracks();
        self.gates.iter_mut().for_each(|gate| gate.certain = [0; 2]);
    }

    fn end_tracks(&mut self) {
        (self.tracking, self.recent) = (None, Vec::new());
        for gate in &mut self.gates {
            *gate = Gate { certain: gate.counts(), ..Gate::new(&gate.line) };
        }
    }

    pub fn counts(&self) -> Vec<[usize; 2]> {
        self.gates.iter().map(Gate::counts).collect()
    }

    pub fn push(&mut self, parts: &SplitFrame, source_size: (usize, usize)) {
        let settled = self.track(parts, source_size);
        self.failure = settled.as_ref().err().map(TrackError::to_string);
        let Ok(settled) = settled else { return self.end_tracks() };
        for frame in settled {
            for Gate { crossings, certain, .. } in &mut self.gates {
                crossings.push(&frame).iter().for_each(|it| certain[it.direction] += 1);
            }
            self.recent.push(frame.into());
        }
        self.recent.drain(..self.recent.len().saturating_sub(KEPT_FRAMES));
    }

    fn track(
        &mut self,
        SplitFrame { frame, estimate, mask }: &SplitFrame,
        source_size: (usize, usize),
    ) -> Result<Vec<TrackFrame>, TrackError> {
        let (detector, tracker) = match &mut self.tracking {
            Some(tracking) => tracking,
            none => {
                let detector = Detector::new(&self.settings, mask.size, source_size);
                none.insert((detector, Tracker::new(&self.settings)?))
            }
        };
        let moment = Moment { index: frame.index, time_s: frame.time_s };
        tracker.push(moment, detector.detect(&frame.planes, estimate, mask))
    }
}
