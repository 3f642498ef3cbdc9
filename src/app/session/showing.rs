//! What a recording's session asks the viewer to paint.

use std::sync::Arc;

use super::Session;
use super::notices::{Notices, is_reindexed};
use super::solution::Solution;
use super::split::{Quality, Recipe};
use super::viewer::{Identical, PaneViews, Recorded, Request, Subject, quickest_near};
use crate::subtract::Settings;

impl Session {
    pub(super) fn advance_viewer(&mut self, views: &PaneViews, notices: &mut Notices) {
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
            .or_else(|| recipe(&own?.solution, own?.stand_in()?, Quality::Rough, settings));
        let pinned = self.pinned.as_ref().filter(|_| views.needs_pinned());
        let pinned = pinned.and_then(|(it, its)| fitted(&it.solution, Quality::Final, its));
        let clip = current.as_ref().map_or(self.clip()?, |it| it.solution.clip()).clone();
        let is_playing = self.transport.is_playing();
        let map = self.findings().and_then(|findings| findings.map.clone()).map(Identical);
        let subject = Subject::Recorded(Recorded { clip, index, current, pinned, map }.into());
        Some(Request { subject, views: views.clone(), is_playing })
    }
}
