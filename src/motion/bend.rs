//! What a homography leaves of the scenery's motion: parallax, a lens's distortion, a rolling shutter.
//!
//! Scenery joins up smoothly, and an object's motion breaks off at its outline. So the bend grows
//! from the patches that follow the homography, in steps too small to climb onto an object.

use super::mesh::Mesh;
use super::patch::Texture;
use super::register::{Registration, shift_at};
use super::tuning::bend::{
    CELL, DAMPING, MOST_PARALLAX, RADII, TOLERANCE_OVER_PAN, TOLERANCE_OVER_USUAL,
};
use super::tuning::register::TOLERANCE;
use crate::image::{Grid, quantile};

/// The scenery's shift in a registration's flow, at points `CELL` pixels apart.
#[derive(Debug, Clone)]
pub struct Bend {
    shifts: Grid<[f32; 2]>,
    /// Pixels by which a typical patch departs from it.
    pub scatter: f32,
}

impl Bend {
    /// `is_scenery` tells the points that may have a say.
    pub fn fit(registration: &Registration, is_scenery: impl Fn([f32; 2]) -> bool) -> Self {
        let Registration { warped, votes, correction, .. } = registration;
        let [width, height] = [warped.width, warped.height].map(|side| side.div_ceil(CELL) + 1);
        let node = |x: usize, y: usize| shift_at(correction, [x, y].map(|at| (at * CELL) as f32));
        let mut bend = Self { shifts: Grid::from_fn(width, height, node), scatter: 0.0 };
        let votes = Vec::from_iter(votes.iter().filter(|vote| is_scenery(vote.at)));
        let parallax = (TOLERANCE_OVER_PAN * registration.pan()).min(MOST_PARALLAX);
        for radius in RADII {
            let misses = votes.iter().map(|vote| {
                let shift = bend.at(vote.at);
                [vote.shift[0] - shift[0], vote.shift[1] - shift[1]]
            });
            let misses = Vec::from_iter(misses);
            let costs = votes.iter().zip(&misses).map(|(vote, &miss)| vote.texture.cost(miss));
            bend.scatter = quantile(&mut Vec::from_iter(costs.step_by(3)), 0.5).sqrt();
            let tolerance = TOLERANCE.max(TOLERANCE_OVER_USUAL * bend.scatter) + parallax;

            // Each node solves for the shift that best suits the patches around it.
            let mut sums = bend.shifts.map(|_| [0.0; 5]);
            for (vote, &miss) in votes.iter().zip(&misses) {
                let weight = (1.0 - vote.texture.cost(miss) / tolerance.powi(2)).max(0.0).powi(2);
                let ([xx, xy, yy], [x, y]) = (vote.texture.0, vote.texture.times(miss));
                let [column, row] = vote.at.map(|at| (at / CELL as f32 + 0.5) as usize);
                let sum = &mut sums[(column, row)];
                *sum = add(*sum, [xx, xy, yy, x, y].map(|term| term * weight));
            }
            let sums = sums.fold_squares(radius, add).fold_squares(1, add);
            let patches = (3 * (2 * radius + 1) * CELL / registration.flow.stride).pow(2);
            bend.shifts = bend.shifts.zip(&sums, |shift, [xx, xy, yy, x, y]| {
                let step = Texture([xx, xy, yy]).solve(DAMPING * patches as f32, [x, y]);
                [shift[0] + step[0], shift[1] + step[1]]
            });
        }
        bend
    }

    #[inline(always)]
    pub fn at(&self, point: [f32; 2]) -> [f32; 2] {
        let Grid { width, height, .. } = self.shifts;
        let [x, y] = point.map(|at| at / CELL as f32);
        let (left, top) = ((x as usize).min(width - 2), (y as usize).min(height - 2));
        let mix =
            |a: [f32; 2], b: [f32; 2], share: f32| [0, 1].map(|at| a[at] + (b[at] - a[at]) * share);
        let along =
            |row| mix(self.shifts[(left, row)], self.shifts[(left + 1, row)], x - left as f32);
        mix(along(top), along(top + 1), y - top as f32)
    }

    /// From the registration's template to the other picture.
    pub fn mesh(&self, registration: &Registration) -> Mesh {
        let size = (registration.warped.width, registration.warped.height);
        Mesh::through(size, |point| {
            let shift = self.at(point);
            registration.guess.apply([0, 1].map(|axis| f64::from(point[axis] + shift[axis])))
        })
    }
}

#[inline(always)]
fn add(a: [f32; 5], b: [f32; 5]) -> [f32; 5] {
    std::array::from_fn(|at| a[at] + b[at])
}
