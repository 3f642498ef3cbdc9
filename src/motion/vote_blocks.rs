//! Votes laid out so that many affine maps can be tried on them quickly.

use super::homography::Homography;
use super::register::{Vote, shift_at};
use crate::simd::vectorised;

const LANES: usize = 16;

/// Each field of `LANES` votes: their places, shifts, textures and weights. Padding has no weight.
pub struct VoteBlocks(Vec<[[f32; LANES]; 8]>);

impl VoteBlocks {
    pub fn of(votes: &[Vote]) -> Self {
        let mut blocks = vec![[[0.0; LANES]; 8]; votes.len().div_ceil(LANES)];
        for (number, vote) in votes.iter().enumerate() {
            let Vote { at: [x, y], shift: [right, down], texture, weight } = *vote;
            let [xx, xy, yy] = texture.0;
            let fields = blocks[number / LANES].iter_mut();
            for (field, value) in fields.zip([x, y, right, down, xx, xy, yy, weight]) {
                field[number % LANES] = value;
            }
        }
        Self(blocks)
    }

    /// [`support`](super::register::support), for a map that is affine.
    pub fn support(&self, map: &Homography, tolerance: f32) -> f32 {
        /// Pixels. Slopes that are measured over a long way keep their precision.
        const BASE: f32 = 256.0;
        let origin = shift_at(map, [0.0; 2]);
        let [across, down] = [[BASE, 0.0], [0.0, BASE]]
            .map(|point| [0, 1].map(|axis| (shift_at(map, point)[axis] - origin[axis]) / BASE));
        let per_cost = tolerance.powi(-2);
        vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0_f32; LANES];
                for [x, y, right, below, xx, xy, yy, weight] in &self.0 {
                    for at in 0..LANES {
                        let u = right[at] - (origin[0] + across[0] * x[at] + down[0] * y[at]);
                        let v = below[at] - (origin[1] + across[1] * x[at] + down[1] * y[at]);
                        let cost = xx[at] * u * u + 2.0 * xy[at] * u * v + yy[at] * v * v;
                        sums[at] += weight[at] * (1.0 - cost * per_cost).max(0.0).powi(2);
                    }
                }
                sums.iter().sum()
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Matrix3;

    use super::*;
    use crate::motion::patch::Texture;
    use crate::motion::register::support;

    #[test]
    fn support_agrees_with_asking_each_vote() {
        let vote = |number: usize| {
            let wave = |rate: f32| (number as f32 * rate).sin();
            Vote {
                at: [200.0 + 190.0 * wave(1.0), 100.0 + 90.0 * wave(2.3)],
                shift: [1.0 + wave(0.7), wave(1.9)],
                texture: Texture([0.8, 0.2 * wave(3.1), 0.5]),
                weight: 1.5 + wave(5.0),
            }
        };
        let votes = Vec::from_iter((0..75).map(vote));
        let map = Matrix3::new(1.002, 0.001, 0.5, -0.002, 0.999, 0.4, 0.0, 0.0, 1.0);
        let map = Homography::new(map).unwrap();
        let expected = support(&map, &votes, 1.0);
        assert!((10.0..100.0).contains(&expected));
        assert!((VoteBlocks::of(&votes).support(&map, 1.0) - expected).abs() < 1e-2);
    }
}
