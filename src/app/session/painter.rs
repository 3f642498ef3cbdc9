//! Makes the panels' pictures, and redoes only those that have changed.

use image::RgbImage;
use rayon::prelude::*;

use super::agreement::Agreement;
use super::panes::{ForegroundView, Pane};
use super::split::{Recipe, Split, Splitter};
use super::tile::{Tile, Viewport};
use super::viewer::{Identical, Recorded, Request, Subject};

/// One frame as it is on screen.
#[derive(Clone)]
pub struct Shown {
    pub current: Split,
    pub pinned: Option<Split>,
    pub tiles: Vec<(Pane, Tile)>,
    /// Of the current mask with the pinned one.
    pub agreement: Option<Agreement>,
    map: Option<Identical<RgbImage>>,
    view: ForegroundView,
}

impl Shown {
    pub fn tile(&self, pane: Pane) -> Option<&Tile> {
        self.tiles.iter().find(|(own, _)| *own == pane).map(|(_, tile)| tile)
    }

    /// The shape of the map, if it is a moving camera's panorama and so not the frame's.
    pub fn panorama_aspect(&self) -> Option<f32> {
        let (width, height) = self.map.as_ref()?.0.dimensions();
        (self.current.original.width() != width || self.current.original.height() != height)
            .then(|| width as f32 / height as f32)
    }

    /// Whether a pane has the same picture in both.
    fn looks_like(&self, other: &Self, pane: Pane) -> bool {
        if pane == Pane::Map {
            return self.map == other.map;
        }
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

#[derive(Default)]
pub(super) struct Painter {
    current: Splitter,
    pinned: Splitter,
    last: Option<Shown>,
}

impl Painter {
    /// With no tiles yet.
    fn split(&mut self, subject: &Subject, view: ForegroundView) -> anyhow::Result<Shown> {
        let (current, pinned, map) = match subject {
            Subject::Live(parts) => (Split::of_camera(&parts.0), None, None),
            Subject::Recorded(recorded) => {
                let Recorded { clip, index, current, pinned, map } = &**recorded;
                let split = |it: &Recipe| self.pinned.split(it.solution.clip(), *index, Some(it));
                let pinned = pinned.as_ref().map(split).transpose()?;
                (self.current.split(clip, *index, current.as_ref())?, pinned, map.clone())
            }
        };
        let both = current.fitted.as_ref().zip(pinned.as_ref().and_then(|it| it.fitted.as_ref()));
        let agreement = both.map(|(own, its)| Agreement::of(&own.parts.mask, &its.parts.mask));
        Ok(Shown { current, pinned, tiles: Vec::new(), agreement, map, view })
    }

    pub fn paint(&mut self, Request { subject, views, .. }: &Request) -> anyhow::Result<Shown> {
        let (mut shown, last) = (self.split(subject, views.view)?, self.last.take());
        let tile_of = |&(pane, viewport): &(Pane, Viewport)| {
            let format = shown.split(pane)?.frame.planes.format;
            let map = shown.map.as_ref().filter(|_| pane == Pane::Map).map(|map| &*map.0);
            let size = map.map(|map| (map.width() as usize, map.height() as usize));
            let (width, height) = size.unwrap_or((format.width, format.height));
            let crop = viewport.crop(width, height);
            let last = last.as_ref().filter(|last| last.looks_like(&shown, pane));
            let tile = match (last.and_then(|last| last.tile(pane)), map) {
                (Some(tile), _) if tile.crop == crop => tile.clone(),
                (_, Some(map)) => crop.tile(map),
                _ => crop.tile(&pane.draw(views.view, &shown.current, shown.pinned.as_ref())?),
            };
            Some((pane, tile))
        };
        shown.tiles = views.panes.par_iter().filter_map(tile_of).collect();
        Ok(self.last.insert(shown).clone())
    }
}
