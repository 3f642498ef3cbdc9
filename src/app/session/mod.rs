//! An open recording in the window: its settings, and the workers that keep up with them.
//!
//! Nothing here computes on the caller's thread, or waits there for over a screen frame.
//! [`Session::advance`] collects what the workers have finished, compares it with what the settings
//! and the playhead now call for, and starts or cancels work to close the gap.

mod activity;
mod agreement;
mod camera;
mod comparison;
mod findings;
mod history;
mod jobs;
mod notices;
mod painter;
mod panes;
mod scan;
mod showing;
mod solution;
mod solving;
mod split;
mod stage;
mod tally;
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
pub use painter::Shown;
pub use panes::{CURRENT_COLOUR, DIFFERENCE_GAIN, ForegroundView, MapView, PINNED_COLOUR, Pane};
pub use solution::{Solution, Stopped};
pub use split::{Fitted, Quality, Split};
pub use stage::{Geometry, Stage};
pub use task::{Progress, Task, Workers};
pub use tile::{Tile, Viewport};
pub use transport::{Transport, frame_at};
pub use viewer::PaneViews;

use crate::media::Timeline;
use crate::objects::Swap;
use crate::progress::{Iteration, Silent};
use crate::subtract::{Clip, ModelBlend, Settings};
use activity::FrameFigures;
use scan::Scan;
use solution::Fitting;
use split::Recipe;
use tally::Tally;
use tracks::Tracks;
use viewer::Viewer;

/// Costly work starts once a setting, or the playhead, has been left alone for this long.
const DEBOUNCE: Duration = Duration::from_millis(200);

pub struct Session {
    ctx: Context,
    path: PathBuf,
    pub history: History,
    pub transport: Transport,
    pub activity: Activity,
    pub tracks: Tracks,
    pub scan: Scan,
    tally: Tally,
    /// The corrections as they were last saved or loaded.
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
        // No other background can stand in for a moving camera's, so playing waits for it.
        if self.camera_moves() && !self.is_fitted() && self.stopped().is_none() {
            self.transport.wait();
        }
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
}
