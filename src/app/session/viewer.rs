//! The thread that makes the panels' pictures. It skips to the latest request.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use egui::Context;
use image::RgbImage;

use super::painter::{Painter, Shown};
use super::panes::{ForegroundView, MapView, Pane};
use super::split::Recipe;
use super::task::{guarded, spawn_worker};
use super::tile::Viewport;
use crate::subtract::{Clip, SplitFrame};

/// A new mask that is ready within this time is waited for, so that it is drawn in the same screen
/// frame as the control that changed it.
const SCREEN_FRAME: Duration = Duration::from_millis(16);

/// The panes on screen, and what each shows of its picture.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PaneViews {
    pub panes: Vec<(Pane, Viewport)>,
    pub view: ForegroundView,
    pub map: MapView,
}

impl PaneViews {
    pub(super) fn map(&self) -> Option<MapView> {
        self.panes.iter().any(|(pane, _)| *pane == Pane::Map).then_some(self.map)
    }

    pub(super) fn needs_pinned(&self) -> bool {
        self.panes.iter().any(|(pane, _)| pane.is_pinned() || pane.is_difference())
    }
}

/// Equal only to its clones, so that large things compare quickly.
pub(super) struct Identical<T>(pub Arc<T>);

impl<T> Clone for Identical<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Identical<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Recorded {
    pub clip: Clip,
    pub index: usize,
    pub current: Option<Recipe>,
    pub pinned: Option<Recipe>,
    pub map: Option<Identical<RgbImage>>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    Recorded(Box<Recorded>),
    Live(Identical<SplitFrame>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Request {
    pub subject: Subject,
    pub views: PaneViews,
    /// The window then redraws for each frame anyway, and waking it would double its work.
    pub is_playing: bool,
}

impl Subject {
    /// Whether it needs no decoding and no background, once `before` is painted.
    fn is_quick_after(&self, before: &Self) -> bool {
        let (Self::Recorded(own), Self::Recorded(before)) = (self, before) else { return true };
        let recipes = own.current.as_ref().zip(before.current.as_ref());
        own.index == before.index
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

/// Until when the window waits for an answer. It needs no waking before then.
type Deadline = Option<Instant>;

pub(super) struct Viewer {
    requests: Sender<(Request, Deadline)>,
    results: Receiver<(anyhow::Result<Shown>, Deadline)>,
    /// The same request is not sent twice in a row.
    pub asked: Option<Request>,
    awaited: Deadline,
}

impl Viewer {
    pub fn start(ctx: &Context) -> Self {
        let ((requests, inbox), (outbox, results)) = (channel::<(Request, Deadline)>(), channel());
        let (window, threads) = (ctx.clone(), rayon::current_num_threads());
        spawn_worker(ctx, move || {
            // In the common pool, a redraw would wait its turn behind a solve.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let mut painter = Painter::default();
            while let Ok(first) = inbox.recv() {
                let (request, deadline) = inbox.try_iter().last().unwrap_or(first);
                let result = guarded(|| match &pool {
                    Ok(pool) => pool.install(|| painter.paint(&request)),
                    Err(_) => painter.paint(&request),
                });
                if result.is_err() {
                    painter = Painter::default();
                }
                let is_sent = outbox.send((result, deadline)).is_ok();
                if is_sent && !request.is_playing && deadline.is_none_or(|it| it <= Instant::now())
                {
                    window.request_repaint();
                }
            }
        });
        Self { requests, results, asked: None, awaited: None }
    }

    /// Returns whether the answer is worth waiting for, which [`Self::latest`] then does.
    pub fn ask(&mut self, request: Request) -> bool {
        if self.asked.as_ref() != Some(&request) {
            let before = self.asked.replace(request.clone());
            let is_quick = before.is_some_and(|it| request.subject.is_quick_after(&it.subject));
            self.awaited = is_quick.then(|| Instant::now() + SCREEN_FRAME);
            _ = self.requests.send((request, self.awaited));
        }
        self.awaited.is_some()
    }

    pub fn latest(&mut self) -> Option<anyhow::Result<Shown>> {
        let mut latest = None;
        while let Some(deadline) = self.awaited {
            let answer =
                self.results.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            self.awaited.take_if(|_| !answer.as_ref().is_ok_and(|(_, its)| *its != Some(deadline)));
            latest = answer.ok().or(latest);
        }
        self.results.try_iter().last().or(latest).map(|(result, _)| result)
    }
}
