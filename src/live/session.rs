//! A live source, taken frame by frame to masks and outputs. The command and the window both drive it.

use std::cmp::Ordering;
use std::ffi::OsString;
use std::sync::Arc;
use std::time::Instant;

use super::feed::{Feed, FeedOptions};
use super::figures::Delays;
use super::queue::Arrival;
use super::record::{Delay, Item, Recorder, Report, Run, Setup, check};
use super::subtractor::Subtractor;
use crate::image::Frame;
use crate::media::{Damage, Origin, SourceInfo};
use crate::progress::Monitor;
use crate::subtract::settings::Position;
use crate::subtract::{Error, Settings, SplitFrame, Targets};

/// Warnings that a report keeps: the first ones. A source can fail every minute for months.
const MOST_WARNINGS: usize = 100;

/// What a short wait on a source brought.
#[derive(Debug)]
pub enum Step {
    Frame(Arc<SplitFrame>),
    /// No frame came for a twentieth of a second.
    Idle,
    /// The source has no more, the setting `end` is reached, or an output can take no more.
    Ended,
}

/// How a session is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Figures {
    /// Frames that got a mask.
    pub frames: usize,
    pub dropped: usize,
    /// Masks a second, and the mean time from a frame to its mask, over the last second.
    pub fps: f64,
    pub delay_s: f64,
    pub is_reconnecting: bool,
}

pub struct Session {
    origin: Origin,
    settings: Settings,
    feed: Feed,
    subtractor: Subtractor,
    /// Outputs that wait for the next frame, and those being written.
    requested: Option<Targets>,
    recorder: Option<Recorder>,
    /// When the first frame came, and the size at which the latest was sent.
    started: Option<Instant>,
    sent_size: Option<(usize, usize)>,
    frames: usize,
    is_at_end: bool,
    delays: Delays,
    damage: Option<Damage>,
    warnings: Vec<String>,
}

impl Session {
    /// Starts to connect, and does not wait. Dropping the session disconnects.
    pub fn start(
        origin: &Origin,
        options: &FeedOptions,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let subtractor = Subtractor::open(settings)?;
        let mut read = settings.input.clone();
        read.like = subtractor.model().map(|model| *model.format());
        Ok(Self {
            origin: origin.clone(),
            settings: settings.clone(),
            feed: Feed::start(origin, &read, options),
            subtractor,
            requested: None,
            recorder: None,
            started: None,
            sent_size: None,
            frames: 0,
            is_at_end: false,
            delays: Delays::default(),
            damage: None,
            warnings: Vec::new(),
        })
    }

    /// It is known by the first frame.
    pub fn info(&self) -> Option<SourceInfo> {
        self.feed.queue.inbox().info.clone()
    }

    pub fn figures(&self) -> Figures {
        let inbox = self.feed.queue.inbox();
        let (fps, delay_s) = (self.delays.recent_fps(), self.delays.recent_s());
        Figures {
            frames: self.frames,
            dropped: inbox.dropped,
            fps,
            delay_s,
            is_reconnecting: inbox.is_reconnecting,
        }
    }

    /// Keeps the background. How frames are read stays as it was, and so do a recording's columns.
    pub fn set_settings(&mut self, settings: &Settings) -> Result<(), Error> {
        self.subtractor.set_settings(settings)?;
        self.settings = settings.clone();
        Ok(())
    }

    /// Writes outputs from the next frame on. That frame's step fails if they cannot be created, and
    /// the session can then go on without them.
    pub fn record(&mut self, targets: &Targets) -> Result<(), Error> {
        check(targets, &self.settings)?;
        (self.requested, self.recorder) = (Some(targets.clone()), None);
        Ok(())
    }

    /// Ends the outputs, and says why if one has failed. `None` if no frame was written.
    pub fn stop_recording(&mut self, monitor: &dyn Monitor) -> Result<Option<Report>, Error> {
        self.pass_on_warnings(monitor);
        self.requested = None;
        let Some(mut recorder) = self.recorder.take() else { return Ok(None) };
        let report = recorder.finish(self.run());
        recorder.take_warnings().iter().for_each(|warning| monitor.warning(warning));
        report.map(Some)
    }

    /// Takes the next frame, if one comes soon.
    pub fn step(&mut self, monitor: &dyn Monitor) -> Result<Step, Error> {
        if self.is_at_end || self.recorder.as_ref().is_some_and(|recorder| !recorder.is_writing()) {
            return Ok(Step::Ended);
        }
        let arrival = self.feed.next();
        self.pass_on_warnings(monitor);
        match arrival {
            Some(arrival) => self.take(arrival, monitor),
            None => self.without_frame(monitor),
        }
    }

    fn take(
        &mut self,
        Arrival { frame, came, sent_size, name }: Arrival,
        monitor: &dyn Monitor,
    ) -> Result<Step, Error> {
        let to_end = self.settings.end.map_or(Ordering::Less, |end| compare(&frame, end));
        self.is_at_end = to_end.is_ge();
        if to_end.is_gt() {
            return Ok(Step::Ended);
        }
        let is_written = self.settings.start.is_none_or(|start| compare(&frame, start).is_ge());
        if self.sent_size.replace(sent_size).is_some_and(|before| before != sent_size) {
            self.begin_other_size(frame.index, sent_size, monitor);
        }
        if came.is_some() {
            self.subtractor.never_wait();
        }
        let came = came.unwrap_or_else(Instant::now);
        self.started.get_or_insert(came);
        let source_size =
            self.feed.queue.inbox().info.as_ref().map_or(sent_size, |info| info.source_size);
        let parts = self.subtractor.push(frame, source_size)?;
        self.delays.push(came.elapsed());
        self.frames += 1;
        if is_written {
            self.write(&parts, name)?;
        }
        Ok(Step::Frame(parts))
    }

    fn write(&mut self, parts: &Arc<SplitFrame>, name: Option<OsString>) -> Result<(), Error> {
        const KNOWN: &str = "a frame has come";
        let model = Arc::clone(self.subtractor.model().expect(KNOWN));
        if let Some(targets) = self.requested.take() {
            self.recorder = Some(Recorder::start(Setup {
                targets,
                settings: self.settings.clone(),
                origin: self.origin.clone(),
                info: self.info().expect(KNOWN),
                masker: self.subtractor.masker().expect(KNOWN).clone(),
                model: Arc::clone(&model),
            })?);
        }
        if let Some(recorder) = &self.recorder {
            recorder.push(Item { parts: Arc::clone(parts), name, model });
        }
        Ok(())
    }

    fn without_frame(&mut self, monitor: &dyn Monitor) -> Result<Step, Error> {
        let Some(ending) = self.feed.ending(self.frames) else { return Ok(Step::Idle) };
        self.pass_on_warnings(monitor);
        // Ctrl-C also ends the program that feeds a pipe, in the middle of a frame.
        if let Some(damage) = ending?.filter(|_| !monitor.is_cancelled()) {
            self.warn(format!("{} is damaged: {damage}", self.origin.name().display()), monitor);
            self.damage = Some(damage);
        }
        Ok(Step::Ended)
    }

    fn begin_other_size(
        &mut self,
        index: usize,
        (width, height): (usize, usize),
        monitor: &dyn Monitor,
    ) {
        let warning = format!(
            "from frame {} the frames are {width}×{height}: they are scaled to the first size, and a \
             new state starts",
            index + 1
        );
        self.warn(warning, monitor);
        self.subtractor.leave_state();
    }

    fn pass_on_warnings(&mut self, monitor: &dyn Monitor) {
        let mut warnings = std::mem::take(&mut self.feed.queue.inbox().warnings);
        warnings.extend(self.recorder.iter().flat_map(Recorder::take_warnings));
        warnings.into_iter().for_each(|warning| self.warn(warning, monitor));
    }

    fn warn(&mut self, warning: String, monitor: &dyn Monitor) {
        monitor.warning(&warning);
        self.warnings.extend((self.warnings.len() < MOST_WARNINGS).then_some(warning));
    }

    fn run(&self) -> Run {
        let (inbox, [median, p99, max]) =
            (self.feed.queue.inbox(), [0.5, 0.99, 1.0].map(|it| self.delays.quantile_s(it)));
        let elapsed_s = self.started.map_or(0.0, |started| started.elapsed().as_secs_f64());
        Run {
            rank: self.subtractor.model().map_or(0, |model| model.rank()),
            dropped: inbox.dropped,
            reconnections: inbox.reconnections,
            damaged: self.damage.is_some(),
            damage: self.damage.clone(),
            delay_s: Delay { median, p99, max },
            elapsed_s,
            masks_per_second: self.frames as f64 / elapsed_s,
            warnings: self.warnings.clone(),
        }
    }
}

/// Whether the frame lies before a position, at it to the microsecond, or after it.
fn compare(frame: &Frame, position: Position) -> Ordering {
    match position {
        Position::Frame(number) => (frame.index + 1).cmp(&number),
        Position::Seconds(time_s) => (((frame.time_s - time_s) * 1e6).round() as i64).cmp(&0),
    }
}
