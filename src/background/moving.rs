//! Where a moving camera's frames meet the terms of a still one's: levels, borders and estimates.

use std::sync::Arc;

use super::thumbnail::cell_grid;
use super::unobserved::within_borders;
use super::{Estimate, FitSummary, FrameSample, FrameStatus, Levels, NOISE_STEPS_PER_LEVEL};
use crate::image::{Bounds, Format, Planes, Sample, Samples};
use crate::motion::{Reduction, SceneMap, Separation};
use crate::rpca::Stop;

/// Levels. Resampling leaves about so much in a moving camera's background.
const USUAL_RESIDUAL: f32 = 3.0;

/// How to reduce the frames of a recording, from some of them, end to end.
pub fn reduction_for(format: &Format, frames: &Samples) -> (Reduction, Levels) {
    match frames {
        Samples::U8(frames) => measure(format, frames),
        Samples::U16(frames) => measure(format, frames),
    }
}

fn measure<T: Sample>(format: &Format, frames: &[T]) -> (Reduction, Levels) {
    let levels = Levels::measure(format, frames);
    let each = Vec::from_iter(
        frames.chunks_exact(format.samples()).map(|it| within_borders(format, &levels, it)),
    );
    // A border is hard to see beside a dark scene, and a dark object can look like one.
    let median = |side: fn(&Bounds) -> i32| {
        let mut sides = Vec::from_iter(each.iter().map(side));
        *sides.select_nth_unstable(each.len() / 2).1
    };
    let (left, right) = (median(|it| it.left), median(|it| it.right));
    let (top, bottom) = (median(|it| it.top), median(|it| it.bottom));
    let visible = Bounds { left, top, right: right.max(left), bottom: bottom.max(top) };
    (
        Reduction::new(*format, visible, [0, 1, 2].map(|plane| levels.zero(plane)), levels.unit),
        levels,
    )
}

impl FrameSample {
    pub fn reduction(&self) -> (Reduction, Levels) {
        reduction_for(&self.format, &self.samples)
    }
}

impl FitSummary {
    /// For a stretch in which the camera moves.
    pub fn moving(key_frames: usize, aligned_frames: usize) -> Self {
        Self {
            sampled_frames: key_frames,
            aligned_frames,
            camera_moves: true,
            rank: 1,
            states: 1,
            shadow_depth: None,
            iterations: Vec::new(),
            stop: Stop::Direct,
            prepare_seconds: 0.0,
            solve_seconds: 0.0,
        }
    }
}

impl Estimate {
    /// With no separation the frame is marked, and is its own background.
    pub fn moving(
        frame: &Planes,
        separation: Option<Separation>,
        scene: Option<SceneMap>,
        levels: Levels,
    ) -> Self {
        let format = frame.format;
        let (background, odds) = separation.map(|it| (it.background, it.odds)).unzip();
        Self {
            status: FrameStatus::moving(background.is_none()),
            background: background.unwrap_or_else(|| frame.clone()),
            noise: Arc::new(vec![(USUAL_RESIDUAL * NOISE_STEPS_PER_LEVEL) as u8; format.samples()]),
            usual_energy: Arc::new(cell_grid(&format, USUAL_RESIDUAL)),
            levels,
            camera: Default::default(),
            shadow_depth: None,
            scene,
            odds,
        }
    }
}
