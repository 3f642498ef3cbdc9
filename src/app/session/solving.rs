//! Opens the clip and fits its backgrounds, as the settings and the playhead call for them.

use std::sync::Arc;

use super::notices::{Notices, is_reindexed};
use super::solution::{FitRequest, Fitting, Solution, Stopped};
use super::{PaneViews, Session, Task, frame_at};
use crate::subtract::{Clip, Settings};

/// While playing, fits run this far ahead.
const LOOK_AHEAD_S: f64 = 20.0;

impl Session {
    /// Whether it does at the playhead, or did where that last had a background.
    pub(super) fn camera_moves(&self) -> bool {
        self.current.as_ref().is_some_and(|it| it.latest.is_some() && it.stand_in().is_none())
    }

    /// Stops all work on the current solution, and keeps it to show until the next one is fitted.
    pub(super) fn retire(&mut self) {
        let index = self.transport.index();
        let retired = self.current.take().map(|current| current.solution);
        self.previous = retired.filter(|it| it.is_fitted_at(index)).or(self.previous.take());
        (self.preparing, self.stopped) = (None, None);
    }

    /// Going back to the previous or the pinned settings needs no new fit.
    pub(super) fn change_solution(&mut self) {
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

    pub(super) fn prepare(&mut self, clip: Option<Clip>) {
        let (path, settings) = (self.path.clone(), self.history.settings.clone());
        self.seen.0 = settings.clone();
        self.preparing = Some(Task::spawn_in_parts(&self.ctx, move |monitor, outbox| {
            monitor.progress("Opening", 0, None);
            let clip = clip.map_or_else(|| Clip::open(&path, &settings, true), Ok)?;
            outbox.show_now((clip.clone(), settings.clone()));
            Ok(Solution::new(&clip, settings, monitor)?)
        }));
    }

    pub(super) fn advance_preparing(&mut self, settings_rest: bool, notices: &mut Notices) {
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

    pub(super) fn advance_fits(
        &mut self,
        views: &PaneViews,
        may_start: bool,
        notices: &mut Notices,
    ) {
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
}
