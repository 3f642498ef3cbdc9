//! An open camera in the window: its settings, and the thread that keeps up with it.

mod counter;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use egui::Context;

use super::jobs::save;
use super::task::{Task, lock};
use super::viewer::{Identical, Request, Subject, Viewer};
use super::{Geometry, History, Notices, PaneViews, Shown, Stage, Stopped};
use crate::app::widgets::counted;
use crate::media::Origin;
use crate::subtract::{Settings, Targets};
pub use worker::HISTORY_S;
use worker::{Latest, News, Order, Worker};

/// The outputs that are being written.
pub struct Recording {
    pub folder: PathBuf,
    /// The time of the frame on screen when it began.
    pub since_s: f64,
    pub is_stopping: bool,
}

pub struct Camera {
    ctx: Context,
    origin: Origin,
    pub history: History,
    /// Those that the source was opened with, and those that the worker has now.
    opened_with: Settings,
    sent: Settings,
    task: Option<Task<(), News>>,
    orders: Sender<Order>,
    shared: Arc<Mutex<Latest>>,
    /// As it stood at the last [`Self::advance`].
    pub latest: Latest,
    pub recording: Option<Recording>,
    stopped: Option<Stopped>,
    viewer: Viewer,
    shown: Option<Shown>,
}

impl Camera {
    pub fn open(ctx: &Context, origin: Origin) -> Self {
        let mut camera = Self {
            ctx: ctx.clone(),
            origin,
            history: History::new(Settings::default()),
            opened_with: Settings::default(),
            sent: Settings::default(),
            task: None,
            orders: channel().0,
            shared: Arc::default(),
            latest: Latest::default(),
            recording: None,
            stopped: None,
            viewer: Viewer::start(ctx),
            shown: None,
        };
        camera.connect();
        camera
    }

    /// It has no password.
    pub fn name(&self) -> String {
        self.origin.name().display().to_string()
    }

    /// Starts afresh, with no background.
    pub fn connect(&mut self) {
        let (origin, settings) = (self.origin.clone(), self.history.settings.clone());
        (self.opened_with, self.sent) = (settings.clone(), settings.clone());
        (self.shared, self.stopped, self.recording) = (Arc::default(), None, None);
        let ((orders, inbox), shared) = (channel(), Arc::clone(&self.shared));
        self.orders = orders;
        self.task = Some(Task::spawn_in_parts(&self.ctx, move |monitor, outbox| {
            Worker::start(&origin, settings, shared, outbox, monitor)?.run(&inbox)
        }));
    }

    /// Whether the source has neither ended nor failed.
    pub fn is_open(&self) -> bool {
        self.task.is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.stopped.is_some()
    }

    #[cfg(all(test, feature = "video"))]
    pub fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref()
    }

    pub fn time_s(&self) -> f64 {
        self.latest.parts.as_ref().map_or(0.0, |parts| parts.frame.time_s)
    }

    pub fn record(&mut self, targets: Targets, folder: PathBuf) {
        self.send_settings();
        self.recording = Some(Recording { folder, since_s: self.time_s(), is_stopping: false });
        _ = self.orders.send(Order::Record(targets));
    }

    pub fn stop_recording(&mut self) {
        self.recording.iter_mut().for_each(|recording| recording.is_stopping = true);
        _ = self.orders.send(Order::StopRecording);
    }

    pub fn reset_counts(&self) {
        _ = self.orders.send(Order::ResetCounts);
    }

    pub fn save_settings(&self, path: PathBuf) -> Task<String> {
        let (settings, text) = (&self.history.settings, self.history.settings.to_toml());
        let inputs = settings.input_files().chain([self.origin.name()]).collect();
        save(&self.ctx, "settings", path, inputs, || text.into_bytes())
    }

    fn send_settings(&mut self) {
        if self.sent != self.history.settings {
            self.sent = self.history.settings.clone();
            _ = self.orders.send(Order::Settings(self.sent.clone().into()));
        }
    }

    pub fn advance(&mut self, views: &PaneViews, notices: &mut Notices) {
        if self.opened_with.input != self.history.settings.input && self.recording.is_none() {
            self.connect();
        }
        self.send_settings();
        let mut news = Vec::new();
        let end = notices.poll(&mut self.task, |it| news.push(it));
        news.into_iter().for_each(|news| self.tell(news, notices));
        if let Some(end) = end {
            self.stopped = end.err().map(|error| Stopped::Failed(format!("{error:#}")));
            self.recording = None;
        }
        self.latest = lock(&self.shared).clone();
        if let Some(parts) = self.latest.parts.clone() {
            let subject = Subject::Live(Identical(parts));
            self.viewer.ask(Request { subject, views: views.clone(), is_playing: false });
        }
        match self.viewer.latest() {
            Some(Ok(shown)) => self.shown = Some(shown),
            Some(Err(error)) => notices.fail(error),
            None => {}
        }
    }

    fn tell(&mut self, news: News, notices: &mut Notices) {
        match news {
            News::Refused(error) => notices.fail(error),
            News::Recorded(result) => {
                let folder = self.recording.take().map(|it| it.folder).unwrap_or_default();
                match result {
                    Ok(0) => notices.note("No frame came, so nothing was recorded."),
                    Ok(frames) => notices.note(format!(
                        "Recorded {} to {}",
                        counted(frames, "frame"),
                        folder.display()
                    )),
                    Err(error) => {
                        notices.fail(anyhow::Error::from(error).context("The recording failed"))
                    }
                }
            }
        }
    }

    pub fn stage(&mut self) -> Stage<'_> {
        Stage {
            geometry: self.latest.info.as_ref().map(Geometry::of),
            shown: self.shown.as_ref(),
            settings: &mut self.history.settings,
            pinned: None,
            stopped: self.stopped.clone(),
            tracks: &self.latest.tracks,
            counts: self.latest.counts.clone(),
            is_live: true,
        }
    }
}
