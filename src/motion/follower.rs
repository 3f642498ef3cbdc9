//! Follows a live camera: the same split as for a recording, from past frames only.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::choice::REACH;
use super::lookout::Lookout;
use super::picture::Picture;
use super::reduction::Reduction;
use super::route::{Glimpse, Route};
use super::scene::SceneMap;
use super::study::{Separation, Study};
use super::tuning::choice::{GRID, KEYS, NEAREST};
use super::tuning::follower::{FIRST_SUSPICION, LONGEST_WATCH, RECENT_FRAMES, SETTLING};
use super::tuning::lookout::CLOSE_GAP;
use super::tuning::stretches::SHORTEST_STILL;
use crate::image::Frame;

/// What the camera does in one frame.
#[derive(Debug, Default)]
pub struct Followed {
    /// Whether `separation` stands in for a still model's split.
    pub moves: bool,
    /// Whether it has stopped, so that a still model may start to learn the new view.
    pub rests: bool,
    /// `None` if it is still, or the frame cannot be registered.
    pub separation: Option<Separation>,
    /// `None` until it first moves.
    pub scene: Option<SceneMap>,
}

/// Until the camera moves, it costs little more than a glance. Its memory is bounded.
#[derive(Debug)]
pub struct Follower {
    reduction: Reduction,
    is_forced: bool,
    lookout: Lookout,
    /// Frames since the camera was last found to be still.
    watched: usize,
    recent: VecDeque<Arc<Frame>>,
    trail: Option<Trail>,
}

/// Counts frames from the first move, with no gaps for those that were dropped.
#[derive(Debug)]
struct Trail {
    route: Route,
    /// Where the present move began.
    moving_since: Option<usize>,
    resting_since: usize,
    pictures: BTreeMap<usize, Picture>,
    studies: BTreeMap<usize, Study>,
    keys: Vec<usize>,
}

impl Follower {
    /// With `is_forced`, the camera always counts as moving.
    pub fn new(reduction: Reduction, is_forced: bool) -> Self {
        let lookout = Lookout::new(reduction);
        Self { reduction, is_forced, lookout, watched: 0, recent: VecDeque::new(), trail: None }
    }

    /// The frame has the reduction's format.
    pub fn push(&mut self, frame: &Arc<Frame>) -> Followed {
        self.recent.push_back(Arc::clone(frame));
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_FRAMES));
        let was_moving = self.trail.as_ref().is_some_and(|trail| trail.moving_since.is_some());
        let starts = !was_moving && (self.is_forced || self.sees_a_move(frame));
        let trail = match &mut self.trail {
            Some(trail) => trail,
            None if !starts => return Followed { rests: true, ..Followed::default() },
            none => {
                let trail = none.insert(Trail::new(self.reduction));
                self.recent.iter().rev().skip(1).rev().for_each(|frame| _ = trail.extend(frame));
                trail
            }
        };
        let index = trail.extend(frame);
        if starts {
            (trail.moving_since, trail.resting_since) = (Some(index), index);
        } else if !self.is_forced && trail.has_stopped(index) {
            trail.moving_since = None;
        }
        let moves = trail.moving_since.is_some();
        Followed {
            moves,
            rests: !moves || !self.is_forced && index - trail.resting_since >= SETTLING,
            separation: moves.then(|| trail.separate(index, &self.recent)).flatten(),
            scene: trail.route.scene_map(index),
        }
    }

    fn sees_a_move(&mut self, frame: &Arc<Frame>) -> bool {
        self.watched += 1;
        if self.lookout.wish().map_or(self.watched % CLOSE_GAP == 1, |wish| wish <= frame.index) {
            self.lookout.see(frame);
        }
        let moves = self.watched > FIRST_SUSPICION && self.lookout.travel.is_steady();
        // Errors would add up to a move in the end.
        if moves || self.watched > LONGEST_WATCH {
            self.watched = FIRST_SUSPICION;
            self.lookout.restart();
        }
        moves
    }
}

impl Trail {
    fn new(reduction: Reduction) -> Self {
        let (pictures, studies, keys) = Default::default();
        Self {
            route: Route::new(reduction),
            moving_since: None,
            resting_since: 0,
            pictures,
            studies,
            keys,
        }
    }

    /// Returns the frame's number.
    fn extend(&mut self, frame: &Frame) -> usize {
        let index = self.route.frames().end;
        self.route.push(index, Glimpse::of(&self.route.reduction, &frame.planes));
        if self.route.has_left(self.resting_since, index) {
            self.resting_since = index;
        }
        let is_key = |at: &usize| self.keys.contains(at);
        self.route.waypoints.retain(|at, _| {
            at + 2 * SHORTEST_STILL >= index || is_key(at) || *at == self.resting_since
        });
        self.studies.retain(|at, _| {
            at + NEAREST >= index || at.is_multiple_of(GRID) && at + REACH >= index || is_key(at)
        });
        self.pictures.retain(|at, _| at + GRID >= index);
        index
    }

    /// It is quite still, or only shakes.
    fn has_stopped(&self, index: usize) -> bool {
        let long_ago = index.saturating_sub(2 * SHORTEST_STILL);
        index - self.resting_since >= SHORTEST_STILL
            || self.moving_since.is_some_and(|since| {
                since < long_ago && !self.route.travel(long_ago..index + 1).is_steady()
            })
    }

    fn separate(&mut self, index: usize, recent: &VecDeque<Arc<Frame>>) -> Option<Separation> {
        let frame_at = |at: usize| recent.get((recent.len() - 1).checked_sub(index - at)?);
        let layers = self.route.layers(index, &self.keys).into_iter().map(|(at, _)| at);
        for at in Vec::from_iter(layers.chain([index]).filter(|at| !self.studies.contains_key(at)))
        {
            for other in self.route.neighbours(at).into_iter().chain([at]) {
                if let Some(frame) = frame_at(other) {
                    self.pictures
                        .entry(other)
                        .or_insert_with(|| self.route.reduction.picture(&frame.planes));
                }
            }
            self.studies
                .extend(self.route.study(at, |other| self.pictures.get(&other)).map(|it| (at, it)));
        }
        if index.is_multiple_of(GRID) && self.studies.contains_key(&index) {
            self.add_key(index);
        }
        self.route.separate(index, &frame_at(index)?.planes, &self.keys, |at| self.studies.get(&at))
    }

    /// Makes room by dropping the key whose neighbours are closest, in travel and for their age.
    fn add_key(&mut self, index: usize) {
        self.keys.push(index);
        if self.keys.len() > KEYS {
            let gap = |three: &[usize]| {
                self.route.travel_between(three[0], three[2])
                    + (three[2] - three[0]) as f64 / (index - three[0]) as f64
            };
            let closest =
                self.keys.windows(3).map(gap).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            self.keys.remove(closest.map_or(0, |(at, _)| at + 1));
        }
    }
}
