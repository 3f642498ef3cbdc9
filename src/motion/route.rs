//! The camera's way through a recording, found frame by frame.
//!
//! Each frame is registered to the one before, which is exact over short spans and drifts over long
//! ones. So every few frames are also registered to a landmark: an earlier frame of the same place.

use std::collections::BTreeMap;
use std::ops::Range;

use super::flow::Template;
use super::homography::{Homography, Point};
use super::locate::{agreement, anywhere, near, rim_stays};
use super::overlay::Overlay;
use super::picture::halved;
use super::reduction::Reduction;
use super::register::Registration;
use super::scene::SceneMap;
use super::tuning::route::{
    CHECK_EVERY, LANDMARK_OVERLAP, LANDMARK_SUPPORT, LANDMARK_ZOOM, LONGEST_CHAIN, LONGEST_FOCAL,
    MOST_DISTORTION, MOST_LANDMARKS, PIXELS, RESTING_STEP, REUNION_SUPPORT, SHORTEST_LEG,
    STEP_SUPPORT, SURE_SUPPORT,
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
    /// The first frame of its scene. Legs that show the same place share a scene.
    pub scene: usize,
    /// To that frame.
    pub pose: Homography,
}

#[derive(Debug, Clone)]
struct Landmark {
    scene: usize,
    pose: Homography,
    luma: Grid<f32>,
    /// The frame that it last served.
    used: usize,
}

/// The end of a leg, which the next frame may continue.
#[derive(Debug, Clone)]
struct End {
    waypoint: Waypoint,
    luma: Grid<f32>,
    index: usize,
    frames: usize,
}

/// Its maps are between the reduction's pictures.
#[derive(Debug, Clone)]
pub struct Route {
    pub reduction: Reduction,
    pub(super) waypoints: BTreeMap<usize, Waypoint>,
    pub(super) overlay: Overlay,
    /// In half widths. It is measured once, as scene coordinates depend on it.
    focal: Option<f64>,
    /// Oldest first.
    landmarks: Vec<Landmark>,
    /// A leg that a few broken frames interrupt goes on after them, so it is kept beside theirs.
    ends: Vec<End>,
}

impl Route {
    pub fn new(reduction: Reduction) -> Self {
        let (waypoints, overlay, landmarks, ends) = Default::default();
        Self { reduction, waypoints, overlay, focal: None, landmarks, ends }
    }

    /// Makes a frame from before the route a landmark, so that its scene is known when it is met.
    pub fn remember(&mut self, index: usize, frame: &Planes) {
        let luma = self.thumbnail(frame);
        self.landmarks.push(Landmark {
            scene: index,
            pose: Homography::IDENTITY,
            luma,
            used: usize::MAX,
        });
    }

    /// Frames come in order.
    pub fn push(&mut self, index: usize, frame: &Planes) {
        let luma = self.thumbnail(frame);
        let template = Template::new(&luma);
        self.ends.retain(|end| index - end.index <= SHORTEST_LEG);
        let continued = self
            .ends
            .iter()
            .enumerate()
            .find_map(|(place, end)| Some((place, self.step(template.as_ref()?, end)?)));
        let (rest, mut frames) = (Homography::IDENTITY, 1);
        let mut waypoint =
            Waypoint { leg: index, step: rest, is_sure: false, scene: index, pose: rest };
        if let Some((place, (step, support))) = continued {
            let end = self.ends.remove(place);
            frames += end.frames;
            let (is_sure, pose) = (support >= SURE_SUPPORT, step.then(&end.waypoint.pose));
            waypoint = Waypoint { step, is_sure, pose, ..end.waypoint };
        }
        if waypoint.pose.distortion(self.reduction.extent()) > MOST_DISTORTION {
            (waypoint.scene, waypoint.pose) = (index, rest);
        }
        if let Some(template) = template.filter(|_| frames % CHECK_EVERY == 2) {
            self.check(index, &mut waypoint, &template);
            self.overlay.see(&luma, &waypoint.step.scaled([1.0 / self.scale(); 2]));
        }
        self.focal = self.focal.or_else(|| waypoint.pose.focal(self.reduction.extent()));
        self.waypoints.insert(index, waypoint);
        self.ends.push(End { waypoint, luma, index, frames });
        self.ends.sort_by_key(|end| (end.frames < SHORTEST_LEG, std::cmp::Reverse(end.index)));
        self.ends.truncate(2);
    }

    /// Call it after the last frame. If the recording opens with lost frames, as in a fade, the
    /// scene after them counts as its first.
    pub fn finish(&mut self) {
        (self.landmarks, self.ends) = Default::default();
        let first = self.frames().find(|&index| !self.is_lost(index));
        if let Some(first) = first.filter(|_| self.frames().start == 0) {
            self.merge(self.waypoints[&first].scene, 0, &Homography::IDENTITY);
        }
    }

    /// Thumbnails are pictures that are halved, if they are large enough.
    pub(super) fn scale(&self) -> f64 {
        if self.reduction.size().0 * self.reduction.size().1 > PIXELS { 2.0 } else { 1.0 }
    }

    fn thumbnail(&self, frame: &Planes) -> Grid<f32> {
        let luma = self.reduction.channel(frame, 0);
        if self.scale() > 1.0 { halved(&luma) } else { luma }
    }

    /// The map and its support. With no guess, it searches widely.
    fn locate(
        &self,
        template: &Template,
        other: &Grid<f32>,
        guess: Option<Homography>,
        least: f32,
    ) -> Option<(Homography, f32)> {
        let found = match guess {
            Some(guess) => near(template, other, guess.scaled([1.0 / self.scale(); 2]), least),
            None => anywhere(template, other, least),
        };
        // A large object that crosses must not drag a resting camera along.
        let rest = guess.filter(|it| it.travel(self.reduction.extent()) < RESTING_STEP);
        let map = |it: &Registration| {
            rest.filter(|_| rim_stays(it))
                .map_or_else(|| it.map().scaled([self.scale(); 2]), |_| Homography::IDENTITY)
        };
        found.map(|it| (map(&it), agreement(&it)))
    }

    fn step(&self, template: &Template, end: &End) -> Option<(Homography, f32)> {
        let guesses = [Some(end.waypoint.step), None];
        guesses.into_iter().find_map(|guess| self.locate(template, &end.luma, guess, STEP_SUPPORT))
    }

    /// Corrects the pose by the oldest landmark in view, or else makes this frame one.
    fn check(&mut self, index: usize, waypoint: &mut Waypoint, template: &Template) {
        self.rejoin(index, waypoint, template);
        let size = self.reduction.extent();
        let guess = |landmark: &Landmark| waypoint.pose.then(&landmark.pose.inverse());
        let in_view = Vec::from_iter((0..self.landmarks.len()).filter(|&at| {
            let landmark = &self.landmarks[at];
            landmark.scene == waypoint.scene
                && is_alike(&guess(landmark), size, LANDMARK_OVERLAP, LANDMARK_ZOOM)
        }));
        let tried = in_view.first().into_iter().chain(in_view.iter().skip(1).last());
        let found = tried.copied().find_map(|at| {
            let landmark = &self.landmarks[at];
            Some((
                at,
                self.locate(template, &landmark.luma, Some(guess(landmark)), LANDMARK_SUPPORT)?.0,
            ))
        });
        if let Some((at, map)) = found {
            waypoint.pose = map.then(&self.landmarks[at].pose);
            self.landmarks[at].used = index.max(self.landmarks[at].used);
            return;
        }
        let Waypoint { scene, pose, .. } = *waypoint;
        let used = if scene == 0 && self.landmarks.is_empty() { usize::MAX } else { index };
        self.landmarks.push(Landmark { scene, pose, luma: template.luma().clone(), used });
        if self.landmarks.len() > MOST_LANDMARKS {
            let idlest = (0..MOST_LANDMARKS).min_by_key(|&at| self.landmarks[at].used);
            self.landmarks.remove(idlest.unwrap_or(0));
        }
    }

    /// Looks for this view in an earlier scene, one landmark at a time, and joins that scene.
    fn rejoin(&mut self, index: usize, waypoint: &mut Waypoint, template: &Template) -> Option<()> {
        let own = waypoint.scene;
        let earlier = Vec::from_iter(self.landmarks.iter().rev().filter(|it| it.scene < own));
        let landmark = earlier.get(((index - own) / CHECK_EVERY).checked_rem(earlier.len())?)?;
        let (map, _) = self.locate(template, &landmark.luma, None, REUNION_SUPPORT)?;
        let (scene, link) =
            (landmark.scene, waypoint.pose.inverse().then(&map).then(&landmark.pose));
        (waypoint.scene, waypoint.pose) = (scene, waypoint.pose.then(&link));
        self.merge(own, scene, &link);
        Some(())
    }

    /// `link` leads from the first frame of one scene to that of the other.
    fn merge(&mut self, scene: usize, into: usize, link: &Homography) {
        let waypoints =
            self.waypoints.values_mut().chain(self.ends.iter_mut().map(|it| &mut it.waypoint));
        let waypoints = waypoints.map(|it| (&mut it.scene, &mut it.pose));
        let landmarks = self.landmarks.iter_mut().map(|it| (&mut it.scene, &mut it.pose));
        for (number, pose) in waypoints.chain(landmarks).filter(|(number, _)| **number == scene) {
            (*number, *pose) = (into, pose.then(link));
        }
    }

    pub fn frames(&self) -> Range<usize> {
        let [first, last] = [self.waypoints.first_key_value(), self.waypoints.last_key_value()];
        first.map_or(0, |(first, _)| *first)..last.map_or(0, |(last, _)| last + 1)
    }

    /// From one frame's picture to another's, if they are of one place.
    pub fn map(&self, from: usize, to: usize) -> Option<Homography> {
        let (start, end) = (self.waypoints.get(&from)?, self.waypoints.get(&to)?);
        if start.leg != end.leg || from.abs_diff(to) > LONGEST_CHAIN {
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
        // Rounded, so that the routes of one recording tend to agree.
        let focal = self.focal.unwrap_or(LONGEST_FOCAL).clamp(1.0, LONGEST_FOCAL);
        let focal = ((2.0 * focal.log2()).round() / 2.0).exp2();
        Some(self.reduction.scene_map(waypoint.scene, &waypoint.pose, focal))
    }
}

/// Whether two views have at least `overlap` in common, at scales within a factor of `zoom`.
pub fn is_alike(map: &Homography, size: Point, overlap: f64, zoom: f64) -> bool {
    (1.0 / zoom..zoom).contains(&map.zoom(size)) && map.overlap(size) >= overlap
}
