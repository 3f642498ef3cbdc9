//! A track's speed and heading.

use std::collections::VecDeque;

use super::geometry::Point;
use super::tuning::report::{LEAST_MOVE, SPEED_SPAN_FRAMES, SPEED_SPAN_S};

/// A time and a place.
pub type Fix = (f64, Point);

/// Both are taken from a little before each frame to a little after it.
#[derive(Debug, Clone, Default)]
pub struct Travel {
    past: VecDeque<Fix>,
    /// Where the heading was last set.
    anchor: Option<Point>,
    pub heading: Option<f64>,
    /// Pixels a second.
    pub speed: f64,
}

impl Travel {
    /// Moves on to the first of `fixes`. The others are those after it.
    pub fn advance(&mut self, fixes: impl Iterator<Item = Fix>, size: f32) {
        let mut fixes = fixes.take(1 + SPEED_SPAN_FRAMES);
        let now = fixes.next().expect("there is a fix");
        let is_near = |fix: &Fix| (fix.0 - now.0).abs() <= SPEED_SPAN_S;
        let next = fixes.next().unwrap_or(now);
        let to = fixes.take_while(is_near).last().unwrap_or(next);
        let from = *self.past.iter().find(|it| is_near(it)).or(self.past.back()).unwrap_or(&now);
        let way = to.1 - from.1;
        if to.0 > from.0 {
            self.speed = f64::from(way.norm()) / (to.0 - from.0);
        }
        // A slow walker shows its heading only over a longer time.
        let slow_way = now.1 - *self.anchor.get_or_insert(now.1);
        let least = (LEAST_MOVE * size).max(1.0);
        if let Some(way) = [way, slow_way].into_iter().find(|way| way.norm() > least) {
            self.heading = Some(f64::from(way.y.atan2(way.x)).to_degrees().rem_euclid(360.0));
            self.anchor = Some(now.1);
        }
        self.past.push_back(now);
        self.past.drain(..self.past.len().saturating_sub(SPEED_SPAN_FRAMES));
    }
}
