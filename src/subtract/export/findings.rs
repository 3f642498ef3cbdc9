//! What a report says of the recording itself: its states, its events and the counts at its lines.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

use super::rows::Row;
use crate::background::StateLog;
use crate::media::Timeline;
use crate::objects::{CrossingList, Event, EventList, Line, Moment, ResultSettings};

/// Frames count from 1.
#[derive(Debug, Clone, Serialize)]
pub struct Findings {
    pub states: Vec<Span>,
    pub marked_frames: Vec<usize>,
    pub camera_bumps: Vec<CameraBump>,
    /// The number of those of the whole picture.
    pub events: usize,
    /// These two are `None` if nothing was tracked.
    pub tracks: Option<usize>,
    /// By line, and then by direction.
    pub crossings: Option<BTreeMap<String, BTreeMap<&'static str, usize>>>,
}

/// Frames in which the scene is in one state. They count from 1, and both ends are included.
#[derive(Debug, Clone, Serialize)]
pub struct Span {
    pub state: usize,
    start_frame: usize,
    end_frame: usize,
    start_s: f64,
    end_s: f64,
}

impl Span {
    pub fn new(state: usize, first: Moment, last: Moment) -> Self {
        let (start_frame, end_frame) = (first.index + 1, last.index + 1);
        Self { state, start_frame, end_frame, start_s: first.time_s, end_s: last.time_s }
    }

    pub fn extend_to(&mut self, last: Moment) {
        (self.end_frame, self.end_s) = (last.index + 1, last.time_s);
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct CameraBump {
    frame: usize,
    time_s: f64,
    /// How far the picture moved right and down, in the source's pixels.
    shift: [f64; 2],
}

/// Takes the rows in order.
pub struct Finder<'a> {
    lines: &'a [Line],
    events: EventList,
    crossings: CrossingList,
    tracks: BTreeSet<usize>,
    all_are_tracked: bool,
}

impl<'a> Finder<'a> {
    pub fn new(settings: &'a ResultSettings) -> Self {
        Self {
            lines: &settings.lines,
            events: EventList::new(settings.events),
            crossings: CrossingList::new(&settings.lines),
            tracks: BTreeSet::new(),
            all_are_tracked: true,
        }
    }

    pub fn push(&mut self, row: &Row) {
        self.events.push(row.moment, [row.activity[0].fraction > 0.0]);
        self.all_are_tracked &= row.tracks.is_some();
        if let Some(frame) = &row.tracks {
            self.crossings.push(frame);
            self.tracks.extend(frame.points.iter().map(|point| point.track));
        }
    }

    /// Those of the whole picture.
    pub fn events(&self) -> Vec<Event> {
        self.events.all()
    }

    pub fn findings(&self, log: &StateLog, timeline: &Timeline, to_source: (f64, f64)) -> Findings {
        let moment = |index| Moment { index, time_s: timeline.time_s(index) };
        let span = |state, &Range { start, end }| Span::new(state, moment(start), moment(end - 1));
        let bumps = log.bumps().iter().map(|bump| CameraBump {
            frame: bump.index + 1,
            time_s: timeline.time_s(bump.index),
            shift: [f64::from(bump.shift[0]) * to_source.0, f64::from(bump.shift[1]) * to_source.1],
        });
        let crossings = self.lines.iter().zip(self.crossings.counts()).map(|(line, counts)| {
            (line.name.clone(), line.directions().into_iter().zip(counts).collect())
        });
        Findings {
            states: log.spans().iter().map(|it| span(it.state, &it.frames)).collect(),
            marked_frames: log.marked().iter().cloned().flatten().map(|index| index + 1).collect(),
            camera_bumps: bumps.collect(),
            events: self.events().len(),
            tracks: self.all_are_tracked.then_some(self.tracks.len()),
            crossings: self.all_are_tracked.then(|| crossings.collect()),
        }
    }
}
