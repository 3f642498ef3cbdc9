//! The backgrounds that one choice of settings gives, fitted as the playhead needs them.

use std::ops::Range;
use std::sync::Arc;

use egui::Context;

use super::notices::{Notices, is_reindexed};
use super::task::Task;
use crate::app::labels::settings_in;
use crate::progress::Monitor;
use crate::rpca::Schedule;
use crate::subtract::{Backgrounds, Clip, Error, ModelBlend, SegmentFit, Settings, Use};

pub struct Solution {
    pub backgrounds: Backgrounds,
    /// The settings that it was made with. Those of the masks may have changed since.
    pub settings: Settings,
}

impl Solution {
    pub fn new(clip: &Clip, settings: Settings, monitor: &dyn Monitor) -> Result<Self, Error> {
        // The marks can move without a new fit, so the fit must not count on them.
        let settings = Settings { start: None, end: None, ..settings };
        let backgrounds = Backgrounds::new(clip, &settings, Use::Interactive, monitor)?;
        Ok(Self { backgrounds, settings })
    }

    pub fn clip(&self) -> &Clip {
        self.backgrounds.clip()
    }

    /// There is none for a model from a file.
    pub fn schedule(&self) -> Option<&Schedule> {
        self.backgrounds.fitter.as_ref().map(|fitter| &fitter.solve.schedule)
    }

    pub fn is_fitted_at(&self, index: usize) -> bool {
        self.backgrounds.missing_segment(index).is_none()
    }

    /// The frames around `index` that need no further fit.
    pub fn fitted_around(&self, index: usize) -> Range<usize> {
        /// In frames. Segments are much longer, so not every frame is asked about.
        const STRIDE: usize = 32;
        let frames = self.backgrounds.timeline().len();
        let is_ready = |&index: &usize| self.is_fitted_at(index);
        let before = (0..=index).rev().step_by(STRIDE).chain([0]).take_while(is_ready).last();
        let after = (index..frames).step_by(STRIDE).chain([frames - 1]).take_while(is_ready).last();
        before.zip(after).map_or(index..index, |(first, last)| first..last + 1)
    }

    /// The figures of the fit that serves a frame. A model from a file has none.
    pub fn fit_at(&self, index: usize) -> Option<SegmentFit> {
        self.backgrounds.ready_at(index)?;
        let time_s = self.backgrounds.timeline().time_s(index);
        let distance = |fit: &SegmentFit| (fit.start_s - time_s).max(time_s - fit.end_s);
        self.backgrounds.fits().into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Whether damage has changed the frames' numbers since it was made.
    pub(super) fn is_outdated(&self) -> bool {
        let timeline = self.clip().source().try_timeline();
        timeline.is_none_or(|timeline| !Arc::ptr_eq(&timeline, self.backgrounds.timeline()))
    }
}

/// Why there is no fit, and none is under way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stopped {
    Cancelled,
    Failed(String),
}

impl Stopped {
    /// Whether it is a failure that another value of a setting would mend.
    pub fn names_a_setting(&self) -> bool {
        matches!(self, Self::Failed(message) if settings_in(message).next().is_some())
    }
}

/// A solution, and the fit that it is waiting for.
pub(super) struct Fitting {
    pub solution: Arc<Solution>,
    /// It may hand over a rough background first.
    pub task: Option<Task<ModelBlend, ModelBlend>>,
    /// The segment that the task fits.
    segment: Option<usize>,
    /// The playhead's background, or else the latest that there was.
    pub latest: Option<ModelBlend>,
    /// Like `latest`, it is held so that the fits of a scan or an export do not evict it.
    ahead: Option<ModelBlend>,
    pub stopped: Option<Stopped>,
}

/// What the playhead asks of a [`Fitting`].
#[derive(Clone, Copy)]
pub(super) struct FitRequest {
    pub index: usize,
    /// A frame that playing will soon reach.
    pub ahead: Option<usize>,
    pub wants_rough: bool,
    /// Not while the user is still scrubbing.
    pub may_start: bool,
}

impl Fitting {
    pub fn new(solution: Arc<Solution>) -> Self {
        Self { solution, task: None, segment: None, latest: None, ahead: None, stopped: None }
    }

    /// What to show until the playhead's fit is done. A moving camera's backgrounds suit no other time.
    pub fn stand_in(&self) -> Option<ModelBlend> {
        self.latest.clone().filter(|latest| latest.still_model().is_some())
    }

    pub fn advance(&mut self, ctx: &Context, request: FitRequest, notices: &mut Notices) {
        let outcome = notices.poll(&mut self.task, |rough| self.latest = Some(rough));
        let backgrounds = &self.solution.backgrounds;
        self.latest = backgrounds.ready_at(request.index).or(self.latest.take());
        let ahead = request.ahead.map(|ahead| backgrounds.next_to_make(request.index, ahead));
        self.ahead = ahead.and_then(|index| backgrounds.ready_at(index));
        if let Some(error) = outcome.and_then(Result::err).filter(|error| !is_reindexed(error)) {
            self.stopped = Some(Stopped::Failed(format!("{error:#}")));
        }
        let missing = |index| Some((index, backgrounds.missing_segment(index)?));
        let wanted = missing(request.index).or_else(|| missing(ahead?));
        let Some((index, segment)) = wanted else { return };
        if self.segment != Some(segment) {
            self.task = None;
        }
        if self.task.is_none() && self.stopped.is_none() && request.may_start {
            let solution = Arc::clone(&self.solution);
            let wants_rough = request.wants_rough && index == request.index;
            self.segment = Some(segment);
            self.task = Some(Task::spawn_in_parts(ctx, move |monitor, outbox| {
                if wants_rough {
                    monitor.progress("Making a rough preview", 0, None);
                    outbox.show_now(solution.backgrounds.rough(index, &OnlyCancel(monitor))?);
                }
                Ok(solution.backgrounds.at(index, monitor)?)
            }));
        }
    }
}

/// Keeps a rough fit's stages and iterations out of the figures.
struct OnlyCancel<'a>(&'a dyn Monitor);

impl Monitor for OnlyCancel<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
