//! The figures of a live run.

use serde::Serialize;

use super::outputs::Setup;
use crate::media::Damage;
use crate::objects::{EventChange, Events};
use crate::simd::simd_name;
use crate::subtract::Settings;
use crate::subtract::export::{Row, Span};

/// It serialises to the JSON of `--report`.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub program: &'static str,
    /// With no password.
    pub input: String,
    /// The number of frames written.
    pub frames: usize,
    pub width: usize,
    pub height: usize,
    /// The rate that the source states.
    pub fps: f64,
    pub simd: &'static str,
    pub threads: usize,
    /// The mean over frames.
    pub foreground_fraction: f64,
    /// The number of those of the whole picture.
    pub events: usize,
    pub states: Vec<Span>,
    /// The number of frames that no background explained.
    pub frames_marked: usize,
    #[serde(flatten)]
    pub run: Run,
    pub settings: toml::Table,
    #[serde(skip)]
    pub is_pipe_closed: bool,
}

/// What is known of the source and the masks' speed.
#[derive(Debug, Clone, Serialize)]
pub struct Run {
    pub rank: usize,
    pub dropped: usize,
    pub reconnections: usize,
    pub damaged: bool,
    pub damage: Option<Damage>,
    /// From a frame's arrival, decoded, to its mask.
    pub delay_s: Delay,
    /// The time since the first frame, and the masks made in a second of that.
    pub elapsed_s: f64,
    pub masks_per_second: f64,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Delay {
    pub median: f64,
    pub p99: f64,
    pub max: f64,
}

/// What the report counts as the rows pass.
pub struct Tally {
    frames: usize,
    marked: usize,
    foreground: f64,
    events: Events,
    event_count: usize,
    states: Vec<Span>,
}

impl Tally {
    pub fn new(settings: &Settings) -> Self {
        let events = Events::new(settings.results.events);
        Self { frames: 0, marked: 0, foreground: 0.0, events, event_count: 0, states: Vec::new() }
    }

    pub fn add(&mut self, row: &Row) {
        let fraction = row.activity[0].fraction;
        self.frames += usize::from(row.is_written);
        self.marked += usize::from(row.marked);
        self.foreground += if row.is_written { fraction } else { 0.0 };
        let changes = self.events.push(row.moment, [fraction > 0.0]);
        self.event_count +=
            changes.iter().filter(|it| matches!(it, EventChange::Started(_))).count();
        match self.states.last_mut() {
            Some(span) if span.state == row.state => span.extend_to(row.moment),
            _ => self.states.push(Span::new(row.state, row.moment, row.moment)),
        }
    }

    pub fn report(self, run: Run, Setup { origin, info, settings, .. }: &Setup) -> Report {
        Report {
            program: concat!("backplate ", env!("CARGO_PKG_VERSION")),
            input: origin.name().display().to_string(),
            frames: self.frames,
            width: info.format.width,
            height: info.format.height,
            fps: info.fps,
            simd: simd_name(),
            threads: rayon::current_num_threads(),
            foreground_fraction: self.foreground / self.frames.max(1) as f64,
            events: self.event_count,
            states: self.states,
            frames_marked: self.marked,
            run,
            settings: settings.to_table(),
            is_pipe_closed: false,
        }
    }
}

impl Report {
    pub fn to_json(&self) -> Vec<u8> {
        (serde_json::to_string_pretty(self).expect("its keys are text") + "\n").into()
    }
}
