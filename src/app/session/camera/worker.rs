//! The thread that takes a camera's frames to masks, tracks and outputs.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use super::counter::Counter;
use crate::app::session::task::{Outbox, lock};
use crate::live::{FeedOptions, Figures, Session, Step};
use crate::media::{Origin, SourceInfo};
use crate::objects::TrackFrame;
use crate::progress::Monitor;
use crate::subtract::{Error, Settings, SplitFrame, Targets};

/// The activity of this much of the past is kept, in so many steps at most.
pub const HISTORY_S: f64 = 60.0;
const HISTORY_STEPS: f64 = 600.0;

pub enum Order {
    Settings(Box<Settings>),
    Record(Targets),
    StopRecording,
    ResetCounts,
}

pub enum News {
    Refused(Error),
    /// A recording has ended, with so many frames.
    Recorded(Result<usize, Error>),
}

/// Each frame replaces it, so nothing piles up while the window is hidden.
#[derive(Clone, Default)]
pub struct Latest {
    pub parts: Option<Arc<SplitFrame>>,
    pub info: Option<SourceInfo>,
    pub figures: Figures,
    /// The last few frames whose identities are settled.
    pub tracks: Vec<Arc<TrackFrame>>,
    /// Why there are none.
    pub track_failure: Option<String>,
    /// For each line, the crossings in each direction.
    pub counts: Vec<[usize; 2]>,
    /// Times, and the highest share of foreground from each to the next.
    pub activity: VecDeque<(f64, f32)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Writing {
    No,
    /// The outputs are made with the next frame.
    Soon,
    Yes,
}

pub struct Worker<'a> {
    session: Session,
    counter: Counter,
    writing: Writing,
    shared: Arc<Mutex<Latest>>,
    outbox: &'a Outbox<News>,
    monitor: &'a dyn Monitor,
}

impl<'a> Worker<'a> {
    pub fn start(
        origin: &Origin,
        settings: Settings,
        shared: Arc<Mutex<Latest>>,
        outbox: &'a Outbox<News>,
        monitor: &'a dyn Monitor,
    ) -> Result<Self, Error> {
        let options = FeedOptions { exact: true, at_true_speed: true, ..FeedOptions::default() };
        let (session, counter) =
            (Session::start(origin, &options, &settings)?, Counter::new(&settings));
        Ok(Self { session, counter, writing: Writing::No, shared, outbox, monitor })
    }

    /// However it ends, a recording is finished and kept.
    pub fn run(mut self, orders: &Receiver<Order>) -> anyhow::Result<()> {
        let mut goes_on = Ok(true);
        while matches!(goes_on, Ok(true)) && !self.monitor.is_cancelled() {
            orders.try_iter().for_each(|order| self.obey(order));
            goes_on = self.step();
        }
        self.stop_recording();
        Ok(goes_on.map(drop)?)
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Settings(settings) => match self.session.set_settings(&settings) {
                Ok(()) => self.counter.follow(&settings),
                Err(error) => self.outbox.show_now(News::Refused(error)),
            },
            Order::Record(targets) => match self.session.record(&targets) {
                Ok(()) => {
                    self.writing = Writing::Soon;
                    // The numbers and counts on screen are then those in the files.
                    self.counter.reset();
                }
                Err(error) => self.outbox.show_now(News::Recorded(Err(error))),
            },
            Order::StopRecording => self.stop_recording(),
            Order::ResetCounts => self.counter.reset(),
        }
    }

    fn stop_recording(&mut self) {
        if std::mem::replace(&mut self.writing, Writing::No) != Writing::No {
            let report = self.session.stop_recording(self.monitor);
            self.outbox.show_now(News::Recorded(report.map(|it| it.map_or(0, |it| it.frames))));
        }
    }

    /// Returns whether the source has more. An output that fails ends only the recording.
    fn step(&mut self) -> Result<bool, Error> {
        match (self.session.step(self.monitor), self.writing) {
            (Ok(Step::Frame(parts)), writing) => {
                self.writing = if writing == Writing::No { writing } else { Writing::Yes };
                self.publish(parts);
            }
            (Ok(Step::Idle), _) => {
                let figures = self.session.figures();
                if std::mem::replace(&mut lock(&self.shared).figures, figures) != figures {
                    self.outbox.wake();
                }
            }
            (Ok(Step::Ended), Writing::No) => return Ok(false),
            (Ok(Step::Ended), _) => self.stop_recording(),
            (Err(error), Writing::Soon) => {
                self.writing = Writing::No;
                self.outbox.show_now(News::Recorded(Err(error)));
            }
            (Err(error), _) => return Err(error),
        }
        Ok(true)
    }

    fn publish(&mut self, parts: Arc<SplitFrame>) {
        let info = self.session.info();
        self.counter.push(&parts, info.as_ref().map_or(parts.mask.size, |info| info.source_size));
        let mut latest = lock(&self.shared);
        let mut activity = std::mem::take(&mut latest.activity);
        let (time_s, pixels) = (parts.frame.time_s, parts.frame.planes.format.pixels());
        let share = parts.mask.shape.area() as f32 / pixels as f32;
        match activity.back_mut() {
            Some((from_s, peak)) if time_s - *from_s < HISTORY_S / HISTORY_STEPS => {
                *peak = peak.max(share)
            }
            _ => activity.push_back((time_s, share)),
        }
        while activity.pop_front_if(|(from_s, _)| time_s - *from_s > HISTORY_S).is_some() {}
        *latest = Latest {
            parts: Some(parts),
            info,
            figures: self.session.figures(),
            tracks: self.counter.recent.clone(),
            track_failure: self.counter.failure.clone(),
            counts: self.counter.counts(),
            activity,
        };
        self.outbox.wake();
    }
}
