//! Chooses the rank that follows a scene's light.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::Levels;
use super::thumbnail::Thumbnail;
use super::tuning::rank::{
    LARGEST_BASIS, LIT_SHARE, MAX_BLOCKS, MAX_FRAMES, MAX_RANK, VISIBLE_LEVELS,
};
use crate::image::{Format, Grid, quantile};

/// The most that is chosen. Very large frames get less, so that they fit the default memory.
pub fn largest_rank(format: &Format) -> usize {
    (LARGEST_BASIS / format.samples()).clamp(2, MAX_RANK)
}

/// The components of a scene's light, as columns with a weight for each frame. Their number is the
/// rank. `frames` have had their objects painted out, so none of it is spent on them.
pub fn light_components(format: &Format, frames: &[Thumbnail], levels: &Levels) -> DMatrix<f32> {
    let (width, height) = (frames[0].width(), frames[0].height());
    let side = (width * height / MAX_BLOCKS).isqrt().clamp(1, width.min(height));
    let (across, down) = (width / side, height / side);
    let blocks_of = |frame: &Thumbnail| {
        let mut blocks = Vec::with_capacity(3 * across * down);
        for (channel, cells) in frame.channels.iter().enumerate() {
            // The solver sees samples as they are stored, where a change of gain has rank 2.
            let zero = levels.zero(channel) / levels.unit;
            let mean = |cells: &[i16]| {
                f64::from(cells.iter().copied().map(f32::from).sum::<f32>() / side as f32 + zero)
            };
            for y in 0..down {
                blocks.extend(cells.row(y * side + side / 2).chunks_exact(side).map(mean));
            }
        }
        DVector::from_vec(blocks)
    };
    let some = frames.par_iter().step_by(frames.len().div_ceil(MAX_FRAMES));
    let blocks = DMatrix::from_columns(&some.map(blocks_of).collect::<Vec<_>>());

    let eigen = (blocks.transpose() * &blocks).symmetric_eigen();
    let mut order: Vec<usize> = (0..blocks.ncols()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let is_light = |&component: &usize| {
        let weights = eigen.eigenvectors.column(component);
        // Not the very largest weight: a component of one or two frames is an event, not light.
        let mut sizes: Vec<f32> = weights.iter().map(|weight| weight.abs() as f32).collect();
        let swing = quantile(&mut sizes, 0.98);
        let pattern = &blocks * weights;
        pattern.as_slice().chunks(across * down).any(|channel| {
            let change = Grid::from_fn(across, down, |x, y| channel[y * across + x] as f32 * swing);
            quantile(&mut change.blurred(2).map(f32::abs).values, 1.0 - LIT_SHARE) > VISIBLE_LEVELS
        })
    };
    // With few frames, each further component would be one frame's own picture.
    order.truncate(largest_rank(format).min(blocks.ncols().div_ceil(4)));
    order.truncate(order.par_iter().position_last(is_light).map_or(1, |last| last + 1));
    let patterns = &blocks * eigen.eigenvectors.select_columns(&order);
    let weights = frames.par_iter().map(|frame| blocks_of(frame).tr_mul(&patterns));
    DMatrix::from_rows(&weights.collect::<Vec<_>>()).cast()
}
