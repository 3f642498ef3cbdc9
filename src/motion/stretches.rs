//! Cuts a route into stretches in which the camera is still, and stretches in which it moves.

use std::ops::Range;

use super::flow::Template;
use super::homography::Homography;
use super::landmarks::Place;
use super::register::EVEN_TRUST;
use super::route::{Route, Waypoint};
use super::travel::Travel;
use super::tuning::route::SURE_SUPPORT;
use super::tuning::stretches::{LEAST_CREEP, LONGEST_CROSSING, SHORTEST_STILL, STILL_TRAVEL};
use crate::image::Planes;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stretch {
    pub frames: Range<usize>,
    pub moves: bool,
}

impl Route {
    /// They cover the route, and alternate. Shakes, nudges and cuts are part of a still stretch.
    pub fn stretches(&self) -> Vec<Stretch> {
        let (frames, mut stretches) = (self.frames(), Vec::new());
        let (mut start, mut done) = (frames.start, frames.start);
        while start < frames.end {
            let end = self.end_of_rest(start);
            if end - start >= SHORTEST_STILL {
                self.add(&mut stretches, done..start);
                self.add(&mut stretches, start..end);
                done = end;
            }
            start = end;
        }
        self.add(&mut stretches, done..frames.end);
        // A pan can be so slow that it is one rest after another.
        let mut joined = Vec::new();
        for Stretch { frames, moves } in stretches {
            join(
                &mut joined,
                Stretch {
                    moves: moves || self.travel(frames.clone()).steadily > LEAST_CREEP,
                    frames,
                },
            );
        }
        joined
    }

    /// Whether what seemed a move was an object that filled the picture: the steps lead away, and
    /// yet the view after them is the one before.
    pub fn was_crossed(&self, frames: Range<usize>, before: &Planes, after: &Planes) -> bool {
        let (size, rest) = (self.reduction.extent(), Homography::IDENTITY);
        let steps = self.waypoints.range(frames.clone()).map(|(_, waypoint)| waypoint.step);
        let (whole, farthest) = steps.fold((rest, 0.0_f64), |(whole, farthest), step| {
            (step.then(&whole), farthest.max(step.then(&whole).travel(size)))
        });
        let direct = || {
            let template = Template::new(&self.reduction.thumbnail(after))?;
            self.reduction.locate(
                &template,
                &self.reduction.thumbnail(before),
                Some((rest, EVEN_TRUST)),
                SURE_SUPPORT,
            )
        };
        frames.len() <= LONGEST_CROSSING
            && whole.travel(size) > farthest / 2.0
            && direct().is_some_and(|it| it.map.travel(size) < STILL_TRAVEL)
    }

    fn add(&self, stretches: &mut Vec<Stretch>, frames: Range<usize>) {
        if !frames.is_empty() {
            join(stretches, Stretch { moves: self.travel(frames.clone()).is_steady(), frames });
        }
    }

    /// The first frame after `start` that has left its place.
    fn end_of_rest(&self, start: usize) -> usize {
        let end = self.frames().end;
        (start + 1..end).find(|&index| self.has_left(start, index)).unwrap_or(end)
    }

    /// Whether a frame is no longer in the place of an earlier one.
    pub(super) fn has_left(&self, earlier: usize, index: usize) -> bool {
        !self.is_lost(index) && self.travel_between(index, earlier) > STILL_TRAVEL
    }

    pub(super) fn travel(&self, frames: Range<usize>) -> Travel {
        let mut travel = Travel::new(self.reduction.extent());
        let mut before: Option<Place> = None;
        // Places are used rather than steps, as their small errors do not add up.
        for (_, &Waypoint { is_sure, has_shifted, place, .. }) in self.waypoints.range(frames) {
            if has_shifted || !is_sure || before.is_none() {
                let before = before.replace(place).filter(|it| is_sure && it.scene == place.scene);
                travel.push(before.map(|before| place.pose.then(&before.pose.inverse())));
            }
        }
        travel
    }
}

fn join(stretches: &mut Vec<Stretch>, next: Stretch) {
    match stretches.last_mut() {
        Some(last) if last.moves == next.moves => last.frames.end = next.frames.end,
        _ => stretches.push(next),
    }
}
