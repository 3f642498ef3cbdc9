//! Remembers what has lately moved against the scenery, so that it has less say in the next step.
//!
//! Between two frames, a row of cars moves by a pixel or so, and one homography can suit them and
//! the road's markings alike. Added up along each patch's way, their departure is plain.

use super::homography::Homography;
use super::patch::SIDE;
use super::picture::size_of;
use super::register::{Registration, is_shown, moved};
use super::tuning::strays::{HALF_TRUST, LEAST_TRUST, MEMORY};
use crate::image::Grid;

/// For each patch of a picture, the pixels by which it has strayed. By default nothing has.
#[derive(Debug, Clone)]
pub struct Strays {
    offsets: Grid<[f32; 2]>,
    stride: f32,
}

impl Default for Strays {
    fn default() -> Self {
        Self { offsets: Grid::filled(1, 1, [0.0; 2]), stride: 1.0 }
    }
}

impl Strays {
    /// Those of the next picture. It was `found` in this one, and its scenery moved by `step`.
    pub fn next(&self, found: &Registration, step: &Homography) -> Self {
        let Registration { flow, guess, warped, .. } = found;
        let offset = |patch: usize| {
            let (at, matched) = (flow.centre(patch), &flow.matches.values[patch]);
            let with_scenery = moved(step, at);
            if !matched.is_found() || !is_shown(guess, at, size_of(warped)) {
                return self.at(with_scenery).map(|earlier| MEMORY * earlier);
            }
            let from = moved(guess, [0, 1].map(|axis| at[axis] + matched.shift[axis]));
            // A shift along an edge cannot be seen, and so does not count.
            let departure = matched.certainty().times([0, 1].map(|at| from[at] - with_scenery[at]));
            [0, 1].map(|axis| MEMORY * self.at(from)[axis] + departure[axis])
        };
        let offsets = flow.matches.with((0..flow.matches.values.len()).map(offset).collect());
        Self { offsets, stride: flow.stride as f32 }
    }

    /// The factor on the vote of the patch at `point`: 1 if it has kept to the scenery.
    pub fn trust(&self, point: [f32; 2]) -> f32 {
        let [right, down] = self.at(point).map(|offset| offset / HALF_TRUST);
        LEAST_TRUST + (1.0 - LEAST_TRUST) / (1.0 + (right * right + down * down).powi(2))
    }

    fn at(&self, point: [f32; 2]) -> [f32; 2] {
        let [x, y] = point.map(|at| ((at - (SIDE / 2) as f32) / self.stride).round() as i32);
        self.offsets.clamped(x, y)
    }
}
