//! Follows a camera that pans or zooms, for as long as a still background cannot serve.

use std::sync::Arc;

use crate::background::{Estimate, Levels, reduction_for};
use crate::image::{Format, Frame};
use crate::motion::{Follower, SceneMap};

#[derive(Debug)]
pub struct CameraFollower {
    pub format: Format,
    follower: Follower,
    levels: Levels,
    rests: bool,
}

/// What the camera does in one frame. By default it is still.
#[derive(Debug, Default)]
pub struct View {
    /// While it moves, this stands in for a still model's.
    pub estimate: Option<Estimate>,
    pub scene: Option<SceneMap>,
    /// Whether it is under way, so that a still model has nothing to learn.
    pub is_travelling: bool,
    /// Whether it has just come to rest, in a new view.
    pub has_arrived: bool,
}

impl CameraFollower {
    pub fn new(first: &Frame, is_forced: bool) -> Self {
        let (format, samples) = (first.planes.format, &first.planes.samples);
        let (reduction, levels) = reduction_for(&format, samples);
        Self { format, follower: Follower::new(reduction, is_forced), levels, rests: true }
    }

    pub fn push(&mut self, frame: &Arc<Frame>) -> View {
        let it = self.follower.push(frame);
        let moving = || Estimate::moving(&frame.planes, it.separation, it.scene, self.levels);
        let estimate = it.moves.then(moving);
        let rested = std::mem::replace(&mut self.rests, it.rests);
        View {
            estimate,
            scene: it.scene,
            is_travelling: !it.rests,
            has_arrived: it.rests && !rested,
        }
    }
}
