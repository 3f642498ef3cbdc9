//! Smoothing that stops at a picture's edges.
//!
//! The recursive filter of Gastal and Oliveira, "Domain transform for edge-aware image and video
//! processing" (2011).

use super::tuning::smooth::{CHROMA_WEIGHT, EDGE_LEVELS, REACH};
use crate::image::Grid;
use crate::simd::vectorised;

/// The share of a value that passes to each pixel from its neighbour.
pub struct Smoother {
    from_above: Grid<f32>,
    /// Transposed, so that both directions work on whole rows at once.
    from_left: Grid<f32>,
}

impl Smoother {
    pub fn along(channels: &[Grid<f32>; 3]) -> Self {
        let passing = |step: usize| {
            let mut shares = channels[0].map(|_| 0.0);
            let [y, u, v] = channels.each_ref().map(|it| {
                it.values.iter().zip(&it.values[step..]).map(|(from, to)| (to - from).abs())
            });
            for (share, (y, (u, v))) in shares.values[step..].iter_mut().zip(y.zip(u.zip(v))) {
                let edge = (y + CHROMA_WEIGHT * (u + v)) / EDGE_LEVELS;
                *share = 1.0 / (1.0 + 1.0 / REACH + edge * (1.0 + edge));
            }
            shares
        };
        Self { from_above: passing(channels[0].width), from_left: transposed(&passing(1)) }
    }

    pub fn smoothed(&self, mut values: Grid<f32>) -> Grid<f32> {
        values = transposed(&values);
        sweep(&mut values, &self.from_left);
        values = transposed(&values);
        sweep(&mut values, &self.from_above);
        values
    }
}

/// Down the rows, and up again.
fn sweep(values: &mut Grid<f32>, shares: &Grid<f32>) {
    let Grid { width, height, .. } = *values;
    let steps = (1..height).map(|y| (y, true)).chain((1..height).rev().map(|y| (y, false)));
    vectorised(
        #[inline(always)]
        || {
            for (y, is_downwards) in steps {
                let (above, below) = values.values[(y - 1) * width..].split_at_mut(width);
                let (from, to) = if is_downwards { (above, below) } else { (below, above) };
                for ((to, from), share) in to.iter_mut().zip(from).zip(shares.row(y)) {
                    *to += (*from - *to) * share;
                }
            }
        },
    );
}

fn transposed(grid: &Grid<f32>) -> Grid<f32> {
    let mut values = Vec::with_capacity(grid.values.len());
    for x in 0..grid.width {
        values.extend(grid.values.chunks_exact(grid.width).map(|row| row[x]));
    }
    Grid { width: grid.height, height: grid.width, values }
}
