//! An open recording in the window: its settings, and the workers that keep up with them.
//!
//! Nothing here waits or computes on the caller's thread. [`Session::advance`] collects what the
//! workers have finished, compares it with what the settings and the playhead now call for, and
//! starts or cancels work to close the gap.

mod activity;
mod agreement;
mod camera;
mod comparison;
mod findings;
mod history;
mod jobs;
mod notices;
mod panes;
mod scan;
mod solution;
mod split;
mod stage;
mod task;
mod tile;
mod tracks;
mod transport;
mod viewer;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Context;

pub use activity::Activity;
pub use agreement::{Agreement, Masking};
pub use camera::{Camera, HISTORY_S};
pub use comparison::SolverRun;
pub use findings::Findings;
pub use history::History;
pub use notices::{Notice, Notices, Severity};
pub use panes::{CURRENT_COLOUR, DIFFERENCE_GAIN, ForegroundView, MapView, PINNED_COLOUR, Pane};
pub use solution::{Solution, Stopped};
pub use split::{Fitted, Quality, Split};
pub use stage::{Geometry, Stage};
pub use task::{Progress, Task, Workers};
pub use tile::{Tile, Viewport};
pub use transport::{Transport, frame_at};
pub use viewer::{PaneViews, Shown};

use crate::media::Timeline;
use crate::objects::Swap;
use crate::progress::{Iteration, Silent};
use crate::subtract::{Clip, ModelBlend, Settings};
use activity::FrameFigures;
use findings::Tally;
use notices::is_reindexed;
use scan::Scan;
use solution::{FitRequest, Fitting};
use split::Recipe;
use tracks::Tracks;
use viewer::{Identical, Recorded, Request, Subject, Viewer, quickest_near};

/// Costly work starts once a setting, or the playhead, has been left alone for this long.
const DEBOUNCE: Duration = Duration::from_millis(200);
/// While playing, fits run this far ahead.
const LOOK_AHEAD_S: f64 = 20.0;

pub struct Session {
    ctx: Context,
    path: PathBuf,
    pub history: History,
    pub transport: Transport,
    pub activity: Activity,
    pub tracks: Tracks,
    pub scan: Scan,
    tally: Tally,
    /// The corrections as they were last saved, loaded or exported.
    pub saved_swaps: Vec<Swap>,
    /// The settings at the last [`Self::advance`], and when they last changed.
    seen: (Settings, Option<Instant>),
    /// The open clip, and the settings that it was opened with.
    clip: Option<(Clip, Settings)>,
    timeline: Option<Arc<Timeline>>,
    preparing: Option<Task<Solution, (Clip, Settings)>>,
    /// Why there is no `current`.
    stopped: Option<Stopped>,
    current: Option<Fitting>,
    /// The last solution that was on screen. It stays there until `current` can take its place.
    previous: Option<Arc<Solution>>,
    pinned: Option<(Fitting, Settings)>,
    viewer: Viewer,
    shown: Option<Shown>,
}

impl Session {
    pub fn open(ctx: &Context, path: &Path, settings: Settings) -> Self {
        let mut session = Self {
            ctx: ctx.clone(),
            path: path.into(),
            seen: (settings.clone(), None),
            history: History::new(settings),
            transport: Transport::default(),
            activity: Activity::default(),
            tracks: Tracks::default(),
            scan: Scan::default(),
            tally: Tally::default(),
            saved_swaps: Vec::new(),
            clip: None,
            timeline: None,
            preparing: None,
            stopped: None,
            current: None,
            previous: None,
            pinned: None,
            viewer: Viewer::start(ctx),
            shown: None,
        };
        session.prepare(None);
        session
    }

    /// The file or folder that the recording is known by. A labelled sequence has its frames in a
    /// folder that is always called `input`.
    pub fn home(&self) -> &Path {
        self.path.parent().filter(|_| self.path.ends_with("input")).unwrap_or(&self.path)
    }

    pub fn stem(&self) -> String {
        self.home().file_stem().map_or("clip".into(), |stem| stem.to_string_lossy().into())
    }

    pub fn clip(&self) -> Option<&Clip> {
        self.clip.as_ref().map(|(clip, _)| clip)
    }

    /// There is none until the frames are counted.
    pub fn timeline(&self) -> Option<&Arc<Timeline>> {
        self.timeline.as_ref()
    }

    /// The frames between the in and out marks, or all if the marks hold none.
    pub fn marked(&self) -> Range<usize> {
        let Some(timeline) = &self.timeline else { return 0..1 };
        let Settings { start, end, .. } = self.history.settings;
        let counted = self.clip().filter(|clip| clip.source().try_timeline().is_some());
        let marked =
            counted.and_then(|clip| clip.range([start, end], ["start", "end"], &Silent).ok());
        marked.filter(|marked| marked.end <= timeline.len()).unwrap_or(0..timeline.len())
    }

    /// The solution for the settings in force. Its fits may still be to come.
    pub fn solution(&self) -> Option<&Arc<Solution>> {
        let solution = &self.current.as_ref()?.solution;
        solution.settings.give_the_same_backgrounds(&self.history.settings).then_some(solution)
    }

    /// Whether the frame under the playhead has its final background.
    pub fn is_fitted(&self) -> bool {
        self.solution().is_some_and(|it| it.is_fitted_at(self.transport.index()))
    }

    pub fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref()
    }

    /// Whether the screen has the playhead's frame, just as an export would write it.
    pub fn shows_the_result(&self) -> bool {
        self.final_figures().is_some_and(|(index, _)| index == self.transport.index())
    }

    /// The index and figures of the frame on screen, if it has those of the settings in force.
    fn final_figures(&self) -> Option<(usize, Arc<FrameFigures>)> {
        let fitted = self.shown.as_ref()?.current.fitted.as_ref()?;
        let Recipe { solution, quality, mask, .. } = fitted.recipe.as_ref()?;
        let is_current =
            Arc::ptr_eq(self.solution()?, solution) && *mask == self.history.settings.mask;
        (is_current && *quality == Quality::Final)
            .then(|| (fitted.parts.frame.index, Arc::clone(&fitted.figures)))
    }

    pub fn has_unsaved_swaps(&self) -> bool {
        self.history.settings.results.swaps.iter().any(|swap| !self.saved_swaps.contains(swap))
    }

    pub fn stopped(&self) -> Option<&Stopped> {
        self.current.as_ref().map_or(&self.stopped, |current| &current.stopped).as_ref()
    }

    fn fit_task(&self) -> Option<&Task<ModelBlend, ModelBlend>> {
        self.current.as_ref()?.task.as_ref()
    }

    /// The progress of opening the clip, or of the playhead's fit.
    pub fn progress(&self) -> Option<Progress> {
        self.preparing.as_ref().map(Task::progress).or_else(|| self.fit_task().map(Task::progress))
    }

    /// The iterations so far of the playhead's fit.
    pub fn iterations(&self) -> Vec<Iteration> {
        let done = self.solution().and_then(|solution| solution.fit_at(self.transport.index()));
        let running = || self.fit_task().map(Task::iterations).unwrap_or_default();
        done.map_or_else(running, |fit| fit.summary.iterations)
    }

    pub fn cancel(&mut self) {
        (self.preparing, self.stopped) = (None, Some(Stopped::Cancelled));
        if let Some(current) = &mut self.current {
            (current.task, current.stopped) = (None, Some(Stopped::Cancelled));
        }
    }

    /// Starts afresh, reading the files that the settings name again.
    pub fn solve_again(&mut self) {
        self.retire();
        self.prepare(None);
    }

    /// Keeps the result on screen, to compare later ones with.
    pub fn pin(&mut self) {
        let solution = self.solution().cloned();
        self.pinned = solution.map(|it| (Fitting::new(it), self.history.settings.clone()));
    }

    pub fn unpin(&mut self) {
        self.pinned = None;
    }

    pub fn pinned(&self) -> Option<(&Solution, &Settings)> {
        self.pinned.as_ref().map(|(fitting, settings)| (&*fitting.solution, settings))
    }

    /// While other work `is_busy`, the scan for activity waits, so as not to slow it down.
    pub fn advance(
        &mut self,
        views: &PaneViews,
        loops: bool,
        is_busy: bool,
        notices: &mut Notices,
    ) {
        if self.seen.0 != self.history.settings {
            if !self.seen.0.give_the_same_backgrounds(&self.history.settings) {
                self.change_solution();
            }
            self.seen = (self.history.settings.clone(), Some(Instant::now()));
        }
        let settings_rest = self.has_rested(self.seen.1);
        self.advance_preparing(settings_rest, notices);
        if let Some(timeline) = self.timeline.clone() {
            let due = self.transport.tick(Instant::now(), &timeline, &self.marked(), loops);
            due.inspect(|&due| self.ctx.request_repaint_after(due));
        }
        let playhead_rests = self.has_rested(self.transport.sought_at);
        if playhead_rests {
            self.transport.slack = 0;
        }
        self.advance_fits(views, playhead_rests, notices);

        self.follow_scan(notices);
        self.advance_viewer(views, notices);
        if let Some((index, figures)) = self.final_figures() {
            self.activity.record(index, figures);
        }
        // Playing needs two cores to itself.
        let has_room =
            rayon::current_num_threads() > 2 || (playhead_rests && !self.transport.is_playing());
        let is_free = !is_busy && self.progress().is_none() && self.stopped().is_none();
        let may_scan = settings_rest && has_room && is_free && self.is_fitted();
        self.advance_scan(may_scan);
        self.advance_tally(views.map(), notices);
    }

    /// Whether [`DEBOUNCE`] has passed. If not, it asks for a redraw when it has.
    fn has_rested(&self, since: Option<Instant>) -> bool {
        let left = since.and_then(|since| DEBOUNCE.checked_sub(since.elapsed()));
        left.inspect(|&left| self.ctx.request_repaint_after(left)).is_none()
    }

    /// Stops all work on the current solution, and keeps it to show until the next one is fitted.
    fn retire(&mut self) {
        let index = self.transport.index();
        let retired = self.current.take().map(|current| current.solution);
        self.previous = retired.filter(|it| it.is_fitted_at(index)).or(self.previous.take());
        (self.preparing, self.stopped) = (None, None);
    }

    /// Going back to the previous or the pinned settings needs no new fit.
    fn change_solution(&mut self) {
        let pinned = self.pinned.iter().map(|(pinned, _)| &pinned.solution);
        let suits =
            |it: &&Arc<Solution>| it.settings.give_the_same_backgrounds(&self.history.settings);
        let known = self.previous.iter().chain(pinned).find(suits).cloned();
        self.retire();
        if let Some(solution) = known {
            self.clip = Some((solution.clip().clone(), solution.settings.clone()));
            self.current = Some(Fitting::new(solution));
        }
    }

    fn prepare(&mut self, clip: Option<Clip>) {
        let (path, settings) = (self.path.clone(), self.history.settings.clone());
        self.seen.0 = settings.clone();
        self.preparing = Some(Task::spawn_in_parts(&self.ctx, move |monitor, outbox| {
            monitor.progress("Opening", 0, None);
            let clip = clip.map_or_else(|| Clip::open(&path, &settings, true), Ok)?;
            outbox.show_now((clip.clone(), settings.clone()));
            Ok(Solution::new(&clip, settings, monitor)?)
        }));
    }

    fn advance_preparing(&mut self, settings_rest: bool, notices: &mut Notices) {
        match notices.poll(&mut self.preparing, |opened| self.clip = Some(opened)) {
            Some(Ok(solution)) => self.current = Some(Fitting::new(solution.into())),
            Some(Err(error)) if !is_reindexed(&error) => {
                self.stopped = Some(Stopped::Failed(format!("{error:#}")))
            }
            _ => {}
        }
        self.current.take_if(|current| current.solution.is_outdated());
        self.previous.take_if(|previous| previous.is_outdated());
        self.pinned.take_if(|(pinned, _)| pinned.solution.is_outdated());
        if let Some(source) = self.clip().map(|clip| clip.source().clone()) {
            self.timeline = source.try_timeline().or(self.timeline.take());
            if let Some(damage) = source.damage() {
                notices.warn(format!("{} is damaged: {damage}", self.path.display()));
            }
        }
        if self.current.is_none()
            && self.preparing.is_none()
            && self.stopped.is_none()
            && settings_rest
        {
            let suits =
                |(_, its): &(Clip, Settings)| its.read_the_same_frames(&self.history.settings);
            self.prepare(self.clip.clone().filter(suits).map(|(clip, _)| clip));
        }
    }

    fn advance_fits(&mut self, views: &PaneViews, may_start: bool, notices: &mut Notices) {
        let Some(timeline) = &self.timeline else { return };
        let index = self.transport.index();
        let ahead_s = timeline.time_s(index) + LOOK_AHEAD_S * self.transport.speed.signum();
        let ahead = self.transport.is_playing().then(|| frame_at(timeline, ahead_s));
        let wants_rough = self.previous.as_ref().is_none_or(|it| !it.is_fitted_at(index));
        if let Some(current) = &mut self.current {
            let request = FitRequest { index, ahead, wants_rough, may_start };
            current.advance(&self.ctx, request, notices);
        }
        // Two fits at once would take twice the memory budget.
        let may_start = may_start && self.is_fitted() && self.progress().is_none();
        if let Some((pinned, _)) = self.pinned.as_mut().filter(|_| views.needs_pinned()) {
            let request = FitRequest { index, ahead: None, wants_rough: false, may_start };
            pinned.advance(&self.ctx, request, notices);
            if let Some(Stopped::Failed(message)) = &pinned.stopped {
                notices.warn(format!("the pinned result cannot be shown here: {message}"));
            }
        }
    }

    fn advance_viewer(&mut self, views: &PaneViews, notices: &mut Notices) {
        self.take_shown(notices);
        if self.request(views).is_some_and(|request| self.viewer.ask(request)) {
            self.take_shown(notices);
        }
    }

    fn take_shown(&mut self, notices: &mut Notices) {
        match self.viewer.latest() {
            Some(Ok(shown)) => self.shown = Some(shown),
            Some(Err(error)) if is_reindexed(&error) => self.viewer.asked = None,
            Some(Err(error)) => {
                self.transport.pause();
                notices.fail(error);
            }
            None => {}
        }
    }

    /// The playhead's frame, with the best background that there is for it.
    fn request(&self, views: &PaneViews) -> Option<Request> {
        let index = match self.clip()?.source().try_timeline() {
            Some(_) => quickest_near(self.clip()?, self.transport.index(), self.transport.slack),
            // While the frames are counted, only the first can be read.
            None => self.shown.is_none().then_some(0)?,
        };
        let recipe = |solution: &Arc<Solution>, background, quality, settings: &Settings| {
            let (solution, mask) = (Arc::clone(solution), settings.mask.clone());
            Some(Recipe { solution, background, quality, mask })
        };
        let fitted = |solution: &Arc<Solution>, quality, settings| {
            recipe(solution, solution.backgrounds.ready_at(index)?, quality, settings)
        };
        let (own, settings) = (self.current.as_ref(), &self.history.settings);
        let current = (own.and_then(|it| fitted(&it.solution, Quality::Final, settings)))
            .or_else(|| fitted(self.previous.as_ref()?, Quality::Previous, settings))
            .or_else(|| recipe(&own?.solution, own?.latest.clone()?, Quality::Rough, settings));
        let pinned = self.pinned.as_ref().filter(|_| views.needs_pinned());
        let pinned = pinned.and_then(|(it, its)| fitted(&it.solution, Quality::Final, its));
        let clip = current.as_ref().map_or(self.clip()?, |it| it.solution.clip()).clone();
        let is_playing = self.transport.is_playing();
        let map = self.findings().and_then(|findings| findings.map.clone()).map(Identical);
        let subject = Subject::Recorded(Recorded { clip, index, current, pinned, map }.into());
        Some(Request { subject, views: views.clone(), is_playing })
    }
}
