//! The camera's way through a recording, found frame by frame.
//!
//! Each frame is registered to the one before, which is exact over short spans and drifts over long
//! ones. So every few frames are also registered to a landmark: an earlier frame of the same place.

use std::collections::BTreeMap;
use std::ops::Range;

use super::flow::Template;
use super::homography::Homography;
use super::landmarks::{Landmarks, Place};
use super::overlay::Overlay;
use super::reduction::Reduction;
use super::register::moved;
use super::scene::SceneMap;
use super::strays::Strays;
use super::thumbnails::Located;
use super::tiles::Tiles;
use super::tuning::route::{
    CHECK_EVERY, LONGEST_CHAIN, MOST_DISTORTION, SHORTEST_LEG, STEP_SUPPORT,
};
use crate::image::{Grid, Planes};

#[derive(Debug, Clone, Copy)]
pub(super) struct Waypoint {
    /// The first frame of its leg: the frames that are registered one to the next.
    pub leg: usize,
    /// To the leg's frame before it.
    pub step: Homography,
    /// Whether most of the picture took that step, so that it is no crowd's.
    pub is_sure: bool,
    /// Whether the scenery has left the place that it had in the last frame of which this is true.
    /// Steps alone can be those of a shoal, or of bands of light.
    pub has_shifted: bool,
    /// Legs that show the same view share a scene.
    pub place: Place,
}

/// The end of a leg, which the next frame may continue.
#[derive(Debug, Clone)]
struct End {
    index: usize,
    luma: Grid<f32>,
    strays: Strays,
    /// The leg's length.
    frames: usize,
}

/// What a route needs of a frame. It depends on no other frame, so any thread can make it.
pub struct Glimpse {
    luma: Grid<f32>,
    template: Option<Template>,
    tiles: Tiles,
}

impl Glimpse {
    pub fn of(reduction: &Reduction, frame: &Planes) -> Self {
        let luma = reduction.thumbnail(frame);
        let (template, tiles) = (Template::new(&luma), Tiles::of(reduction, frame));
        Self { luma, template, tiles }
    }
}

/// Its maps are between the reduction's pictures.
#[derive(Debug, Clone)]
pub struct Route {
    pub reduction: Reduction,
    pub(super) waypoints: BTreeMap<usize, Waypoint>,
    pub(super) overlay: Overlay,
    /// In half widths. It is measured once, as scene coordinates depend on it.
    focal: Option<f64>,
    landmarks: Landmarks,
    /// A leg that a few broken frames interrupt goes on after them, so it is kept beside theirs.
    ends: Vec<End>,
    /// Those of the last frame that had shifted.
    tiles: Option<Tiles>,
}

impl Route {
    pub fn new(reduction: Reduction) -> Self {
        let (waypoints, overlay, landmarks, ends) = Default::default();
        Self { reduction, waypoints, overlay, focal: None, landmarks, ends, tiles: None }
    }

    /// Makes a frame from before the route a landmark, so that its scene is known when it is met.
    pub fn remember(&mut self, index: usize, frame: &Planes) {
        self.landmarks.add(Place::first_of(index), self.reduction.thumbnail(frame));
    }

    /// Frames come in order.
    pub fn push(&mut self, index: usize, Glimpse { luma, template, tiles }: Glimpse) {
        let (size, step) = (self.reduction.extent(), Homography::IDENTITY);
        let alone = Waypoint {
            leg: index,
            step,
            is_sure: false,
            has_shifted: self.has_shifted(tiles),
            place: Place::first_of(index),
        };
        self.ends.retain(|end| index - end.index <= SHORTEST_LEG);
        let continued = template.as_ref().and_then(|template| self.continue_leg(template, &alone));
        let (mut waypoint, strays, frames) = continued.unwrap_or((alone, Strays::default(), 1));
        if waypoint.place.pose.distortion(size) > MOST_DISTORTION {
            waypoint.place = alone.place;
        }
        if let Some(template) = template.filter(|_| frames % CHECK_EVERY == 2) {
            self.check(&mut waypoint, &template, &strays);
        }
        self.focal = self.focal.or_else(|| waypoint.place.pose.focal(size));
        self.waypoints.insert(index, waypoint);
        self.ends.push(End { index, luma, strays, frames });
        self.ends.sort_by_key(|end| (end.frames < SHORTEST_LEG, std::cmp::Reverse(end.index)));
        self.ends.truncate(2);
    }

    /// Call it after the last frame. If the recording opens with lost frames, as in a fade, the
    /// scene after them counts as its first.
    pub fn finish(&mut self) {
        (self.landmarks, self.ends) = Default::default();
        let first = self.frames().find(|&index| !self.is_lost(index));
        if let Some(first) = first.filter(|_| self.frames().start == 0) {
            self.merge(self.waypoints[&first].place.scene, &Place::first_of(0));
        }
    }

    fn has_shifted(&mut self, tiles: Tiles) -> bool {
        let has_shifted = self.tiles.as_ref().is_none_or(|before| !before.are_in_place(&tiles));
        if has_shifted {
            self.tiles = Some(tiles);
        }
        has_shifted
    }

    /// A frame's waypoint on the first leg that it can be registered to, its strays, and that leg's
    /// new length.
    fn continue_leg(
        &mut self,
        template: &Template,
        alone: &Waypoint,
    ) -> Option<(Waypoint, Strays, usize)> {
        let (at, Located { map: step, is_sure, found }) =
            self.ends.iter().enumerate().find_map(|(at, end)| {
                let guess = self.waypoints[&end.index].step;
                let back = self.reduction.between_thumbnails(&guess);
                let trust = |point| end.strays.trust(moved(&back, point));
                let locate =
                    |guess| self.reduction.locate(template, &end.luma, guess, STEP_SUPPORT);
                Some((at, locate(Some((guess, &trust))).or_else(|| locate(None))?))
            })?;
        let end = self.ends.remove(at);
        let Waypoint { leg, place, .. } = self.waypoints[&end.index];
        let place = Place { pose: step.then(&place.pose), ..place };
        let strays = end.strays.next(&found, &self.reduction.between_thumbnails(&step));
        Some((Waypoint { leg, step, is_sure, place, ..*alone }, strays, end.frames + 1))
    }

    fn check(
        &mut self,
        Waypoint { place, step, .. }: &mut Waypoint,
        template: &Template,
        strays: &Strays,
    ) {
        if let Some(link) = self.landmarks.rejoin(place, template, &self.reduction) {
            self.merge(place.scene, &link);
            place.merge(place.scene, &link);
        }
        self.landmarks.correct(place, template, &|point| strays.trust(point), &self.reduction);
        self.overlay.see(template.luma(), &self.reduction.between_thumbnails(step));
    }

    fn merge(&mut self, scene: usize, link: &Place) {
        self.waypoints.values_mut().for_each(|waypoint| waypoint.place.merge(scene, link));
    }

    pub fn frames(&self) -> Range<usize> {
        let [first, last] = [self.waypoints.first_key_value(), self.waypoints.last_key_value()];
        first.map_or(0, |(first, _)| *first)..last.map_or(0, |(last, _)| last + 1)
    }

    /// From one frame's picture to another's, if they are of one place.
    pub fn map(&self, from: usize, to: usize) -> Option<Homography> {
        let (start, end) = (self.waypoints.get(&from)?, self.waypoints.get(&to)?);
        if start.leg != end.leg || from.abs_diff(to) > LONGEST_CHAIN {
            let (start, end) = (start.place, end.place);
            return (start.scene == end.scene).then(|| start.pose.then(&end.pose.inverse()));
        }
        let between = self.waypoints.range(from.min(to)..=from.max(to)).skip(1).map(|(_, it)| it);
        let steps = between.filter(|it| it.leg == start.leg).map(|it| it.step);
        let back = steps.fold(Homography::IDENTITY, |back, step| step.then(&back));
        Some(if from > to { back } else { back.inverse() })
    }

    /// Whether a frame is registered to no other.
    pub fn is_lost(&self, index: usize) -> bool {
        let mut next = self.waypoints.range(index + 1..).take(SHORTEST_LEG);
        self.waypoints
            .get(&index)
            .is_none_or(|own| own.leg == index && next.all(|(_, it)| it.leg != index))
    }

    /// A lost frame takes that of the latest frame that is not.
    pub fn scene_map(&self, index: usize) -> Option<SceneMap> {
        let (_, waypoint) =
            self.waypoints.range(..=index).rev().find(|(at, _)| !self.is_lost(**at))?;
        Some(self.reduction.scene_map(waypoint.place.scene, &waypoint.place.pose, self.focal))
    }
}
