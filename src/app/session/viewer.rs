//! The thread that makes the panels' pictures. It skips to the latest request.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use egui::Context;
use rayon::prelude::*;

use super::agreement::Agreement;
use super::panes::{ForegroundView, Pane};
use super::split::{Recipe, Split, Splitter};
use super::task::{guarded, spawn_worker};
use super::tile::{Tile, Viewport};
use crate::subtract::Clip;

/// A new mask that is ready within this time is waited for, so that it is drawn in the same screen
/// frame as the control that changed it.
const SCREEN_FRAME: Duration = Duration::from_millis(16);

/// The panes on screen, and what each shows of its picture.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PaneViews {
    pub panes: Vec<(Pane, Viewport)>,
    pub view: ForegroundView,
}

impl PaneViews {
    pub(super) fn needs_pinned(&self) -> bool {
        self.panes.iter().any(|(pane, _)| pane.is_pinned() || pane.is_difference())
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Request {
    pub clip: Clip,
    pub index: usize,
    pub current: Option<Recipe>,
    pub pinned: Option<Recipe>,
    pub views: PaneViews,
    /// The window then redraws for each frame anyway, and waking it would double its work.
    pub is_playing: bool,
}

impl Request {
    fn differs_only_in_mask(&self, other: &Self) -> bool {
        let recipes = self.current.as_ref().zip(other.current.as_ref());
        self.index == other.index
            && recipes.is_some_and(|(own, its)| own.has_background_of(its) && own.mask != its.mask)
    }
}

/// The nearest frame within `slack` that is decoded already or is a keyframe, or else `index`.
pub(super) fn quickest_near(clip: &Clip, index: usize, slack: usize) -> usize {
    let Some(timeline) = clip.source().try_timeline() else { return index };
    let mut near = (0..=slack).flat_map(|step| [index.saturating_sub(step), index + step]);
    let is_quick = |frame: &usize| {
        timeline.keyframes().binary_search(frame).is_ok() || clip.kept(*frame).is_some()
    };
    near.find(is_quick).unwrap_or(index)
}

/// One frame as it is on screen.
#[derive(Clone)]
pub struct Shown {
    pub current: Split,
    pub pinned: Option<Split>,
    pub tiles: Vec<(Pane, Tile)>,
    /// Of the current mask with the pinned one.
    pub agreement: Option<Agreement>,
    view: ForegroundView,
}

impl Shown {
    pub fn tile(&self, pane: Pane) -> Option<&Tile> {
        self.tiles.iter().find(|(own, _)| *own == pane).map(|(_, tile)| tile)
    }

    /// Whether a pane has the same picture in both.
    fn looks_like(&self, other: &Self, pane: Pane) -> bool {
        let is_same = |own: &Split, other: &Split| own.looks_like(other, pane.shows_mask());
        let has_same_pin = match (&self.pinned, &other.pinned) {
            (Some(own), Some(other)) => is_same(own, other),
            (own, other) => own.is_none() && other.is_none(),
        };
        let has_same_view = self.view == other.view || !pane.shows_mask();
        has_same_pin && has_same_view && is_same(&self.current, &other.current)
    }

    /// The result that a pane shows.
    pub fn split(&self, pane: Pane) -> Option<&Split> {
        if pane.is_pinned() { self.pinned.as_ref() } else { Some(&self.current) }
    }
}

pub(super) struct Viewer {
    requests: Sender<Request>,
    results: Receiver<anyhow::Result<Shown>>,
    /// The same request is not sent twice in a row.
    pub asked: Option<Request>,
    /// Until when [`Self::latest`] waits for the answer to it.
    awaited: Option<Instant>,
}

impl Viewer {
    pub fn start(ctx: &Context) -> Self {
        let ((requests, inbox), (outbox, results)) = (channel::<Request>(), channel());
        let (window, threads) = (ctx.clone(), rayon::current_num_threads());
        spawn_worker(ctx, move || {
            // In the common pool, a redraw would wait its turn behind a solve.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let mut painter = Painter::default();
            while let Ok(first) = inbox.recv() {
                let request = inbox.try_iter().last().unwrap_or(first);
                let result = guarded(|| match &pool {
                    Ok(pool) => pool.install(|| painter.paint(&request)),
                    Err(_) => painter.paint(&request),
                });
                if result.is_err() {
                    painter = Painter::default();
                }
                if outbox.send(result).is_ok() && !request.is_playing {
                    window.request_repaint();
                }
            }
        });
        Self { requests, results, asked: None, awaited: None }
    }

    /// Returns whether the answer is worth waiting for.
    pub fn ask(&mut self, request: Request) -> bool {
        if self.asked.as_ref() != Some(&request) {
            let is_quick = self.asked.as_ref().is_some_and(|it| it.differs_only_in_mask(&request));
            self.awaited = is_quick.then(|| Instant::now() + SCREEN_FRAME);
            _ = self.requests.send(self.asked.insert(request).clone());
        }
        self.awaited.is_some()
    }

    pub fn latest(&mut self) -> Option<anyhow::Result<Shown>> {
        let patience = self.awaited.take().map(|it| it.saturating_duration_since(Instant::now()));
        let awaited = patience.and_then(|patience| self.results.recv_timeout(patience).ok());
        self.results.try_iter().last().or(awaited)
    }
}

#[derive(Default)]
struct Painter {
    current: Splitter,
    pinned: Splitter,
    last: Option<Shown>,
}

impl Painter {
    fn paint(&mut self, request: &Request) -> anyhow::Result<Shown> {
        let Request { clip, index, views, .. } = request;
        let current = self.current.split(clip, *index, request.current.as_ref())?;
        let split =
            |recipe: &Recipe| self.pinned.split(recipe.solution.clip(), *index, Some(recipe));
        let pinned = request.pinned.as_ref().map(split).transpose()?;
        let both = current.fitted.as_ref().zip(pinned.as_ref().and_then(|it| it.fitted.as_ref()));
        let agreement = both.map(|(own, its)| Agreement::of(&own.parts.mask, &its.parts.mask));
        let mut shown = Shown { current, pinned, tiles: Vec::new(), agreement, view: views.view };

        let last = self.last.take();
        let tile_of = |&(pane, viewport): &(Pane, Viewport)| {
            let format = shown.split(pane)?.frame.planes.format;
            let crop = viewport.crop(format.width, format.height);
            let last = last.as_ref().filter(|last| last.looks_like(&shown, pane));
            let tile = match last.and_then(|last| last.tile(pane)) {
                Some(tile) if tile.crop == crop => tile.clone(),
                _ => crop.tile(&pane.draw(views.view, &shown.current, shown.pinned.as_ref())?),
            };
            Some((pane, tile))
        };
        shown.tiles = views.panes.par_iter().filter_map(tile_of).collect();
        Ok(self.last.insert(shown).clone())
    }
}
