//! Measures how the camera moved between the background and a frame.
//!
//! Robust Lucas–Kanade on a pyramid of band-passed thumbnails, at a few hundred strong edges.

use nalgebra::{Matrix6, Vector6};

use super::landmarks::{Landmark, are_in_place};
use super::tuning::align::{
    FEWEST_EDGES, FEWEST_MATCHING_EDGES, LARGEST_SHAKE, LEAST_SPREAD, MATCHING_EDGES_IF_FAR,
    REQUIRED_MISMATCH, SMALLEST_SHIFT, TILES, WEAKEST_EDGE,
};
use crate::image::{Grid, quantile};
use crate::simd::vectorised;

/// Whether the frames of a shaking camera are aligned to the background.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stabilize {
    /// Align the frames that have clearly moved.
    #[default]
    Auto,
    /// Align every frame, however little it has moved.
    On,
    /// Align none.
    Off,
}

/// An affine map from the background's pixels to a frame's, as what it adds to (x, y).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Motion {
    /// Each row multiplies (1, x, y).
    rows: [[f32; 3]; 2],
}

impl Motion {
    #[inline(always)]
    pub fn shift_at(&self, x: f32, y: f32) -> [f32; 2] {
        self.rows.map(|[constant, per_x, per_y]| constant + per_x * x + per_y * y)
    }

    /// The same motion in a picture `factor` times as large.
    pub fn scaled(&self, factor: f32) -> Self {
        Self { rows: self.rows.map(|[constant, per_x, per_y]| [constant * factor, per_x, per_y]) }
    }

    pub fn inverse(&self) -> Self {
        let [[tx, a, b], [ty, c, d]] = self.rows;
        let determinant = (1.0 + a) * (1.0 + d) - b * c;
        let [p, q, r, s] = [1.0 + d, -b, -c, 1.0 + a].map(|entry| entry / determinant);
        Self { rows: [[-(p * tx + q * ty), p - 1.0, q], [-(r * tx + s * ty), r, s - 1.0]] }
    }

    fn largest_shift(&self, width: usize, height: usize) -> f32 {
        let (width, height) = (width as f32, height as f32);
        let corners = [(0.0, 0.0), (width, 0.0), (0.0, height), (width, height)];
        corners
            .map(|(x, y)| self.shift_at(x, y))
            .iter()
            .fold(0.0, |most, s| s[0].hypot(s[1]).max(most))
    }
}

/// What the camera did in one frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Camera {
    /// In thumbnail cells. `None` if the frame is used as it is.
    pub motion: Option<Motion>,
    /// More than a shake: a pan, a zoom or a cut.
    pub left_the_scene: bool,
}

#[derive(Debug, Clone)]
struct Edge {
    x: f32,
    y: f32,
    level: f32,
    gradient: [f32; 2],
}

/// The background's edges at each scale, finest first.
#[derive(Debug, Clone)]
pub struct Reference {
    scales: Vec<Vec<Edge>>,
    landmarks: Vec<Landmark>,
    /// Edges that lie close together may all be those of one animal on a plain floor.
    is_spread: bool,
}

impl Reference {
    pub fn new(luma: &Grid<f32>) -> Self {
        let scales: Vec<_> =
            pyramid(luma).map(|picture| strongest_edges(&band_pass(&picture))).collect();
        let landmark =
            |edge: &Edge| Landmark::at(luma, edge.x as usize, edge.y as usize, edge.is_upright());
        let spread = |place: fn(&Edge) -> f32, side: usize| {
            let mut places = Vec::from_iter(scales[0].iter().map(place));
            (quantile(&mut places, 0.9) - quantile(&mut places, 0.1)) / side as f32
        };
        let is_spread = scales[0].len() >= FEWEST_EDGES
            && spread(|it| it.x, luma.width).max(spread(|it| it.y, luma.height)) >= LEAST_SPREAD;
        Self { landmarks: scales[0].iter().filter_map(landmark).collect(), is_spread, scales }
    }

    /// `cell` gives one cell of the frame's luma thumbnail, and `whole` makes all of it.
    pub fn locate(
        &self,
        cell: impl Fn(usize, usize) -> f32,
        whole: impl FnOnce() -> Grid<f32>,
        stabilize: Stabilize,
    ) -> Camera {
        let is_still = match stabilize {
            _ if self.scales[0].len() < FEWEST_EDGES => true,
            Stabilize::Auto => {
                !self.is_spread || are_in_place(&self.landmarks, cell, SMALLEST_SHIFT)
            }
            Stabilize::On => false,
            Stabilize::Off => true,
        };
        if is_still { Camera::default() } else { self.search(&whole(), stabilize) }
    }

    fn search(&self, luma: &Grid<f32>, stabilize: Stabilize) -> Camera {
        let edges = &self.scales[0];
        let finest = band_pass(luma);
        if is_featureless(edges, &finest) {
            return Camera::default();
        }
        let size = |motion: &Motion| motion.largest_shift(luma.width, luma.height);
        let still = Motion::default();
        let nudged = improve(edges, &finest, still, 1);
        if size(&nudged) < SMALLEST_SHIFT && matching_share(edges, &finest, &still) > 0.7 {
            let motion = (stabilize == Stabilize::On).then_some(nudged);
            return Camera { motion, left_the_scene: false };
        }

        let coarser: Vec<_> = pyramid(luma).skip(1).map(|picture| band_pass(&picture)).collect();
        let mut motion = still;
        for (edges, picture) in self.scales[1..].iter().zip(&coarser).rev() {
            motion = improve(edges, picture, motion, 5).scaled(2.0);
        }
        // Coarse scales can be led astray by a large object, so also try without them.
        let mismatch = |motion: &Motion| quantile(&mut misses(edges, &finest, motion), 0.6);
        let [from_afar, from_here] =
            [motion, nudged].map(|start| improve(edges, &finest, start, 4));
        let motion =
            if mismatch(&from_afar) < mismatch(&from_here) { from_afar } else { from_here };

        let required = if stabilize == Stabilize::On { 1.0 } else { REQUIRED_MISMATCH };
        let believed =
            size(&motion) >= SMALLEST_SHIFT && mismatch(&motion) < required * mismatch(&still);
        let motion = believed.then_some(motion);
        let matching = matching_share(edges, &finest, &motion.unwrap_or(still));
        let lost = matching < FEWEST_MATCHING_EDGES;
        let diagonal = (luma.width as f32).hypot(luma.height as f32);
        let far = motion.is_some_and(|motion| size(&motion) > LARGEST_SHAKE * diagonal);
        Camera {
            motion: motion.filter(|_| !far || matching >= MATCHING_EDGES_IF_FAR),
            left_the_scene: lost || far,
        }
    }
}

fn pyramid(luma: &Grid<f32>) -> impl Iterator<Item = Grid<f32>> {
    std::iter::successors(Some(luma.clone()), |picture| {
        let mean = |x: usize, y: usize| {
            let pair = |row: usize| picture[(2 * x, row)] + picture[(2 * x + 1, row)];
            (pair(2 * y) + pair(2 * y + 1)) / 4.0
        };
        let (width, height) = (picture.width / 2, picture.height / 2);
        (width.min(height) >= 12).then(|| Grid::from_fn(width, height, mean))
    })
}

/// Removes noise, and slow changes of light.
fn band_pass(picture: &Grid<f32>) -> Grid<f32> {
    vectorised(
        #[inline(always)]
        || picture.blurred(1).zip(&picture.blurred(4), |fine, coarse| fine - coarse),
    )
}

fn gradient_at(picture: &Grid<f32>, x: i32, y: i32) -> [f32; 2] {
    let across =
        |u: i32, v: i32| (picture.clamped(x + u, y + v) - picture.clamped(x - u, y - v)) / 2.0;
    [across(1, 0), across(0, 1)]
}

/// The strongest edge of each tile, in the better half of the tiles.
fn strongest_edges(picture: &Grid<f32>) -> Vec<Edge> {
    let side = (picture.values.len() / TILES).isqrt().max(1);
    let strength = |edge: &Edge| edge.gradient[0].powi(2) + edge.gradient[1].powi(2);
    let tiles = |length: usize| {
        let end = length.saturating_sub(1);
        (1..end).step_by(side).map(move |start| start..(start + side).min(end))
    };
    let mut edges = Vec::new();
    for rows in tiles(picture.height) {
        for columns in tiles(picture.width) {
            let cells = rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y)));
            let candidates = cells.map(|(x, y)| Edge {
                x: x as f32,
                y: y as f32,
                level: picture[(x, y)],
                gradient: gradient_at(picture, x as i32, y as i32),
            });
            edges.extend(candidates.max_by(|a, b| strength(a).total_cmp(&strength(b))));
        }
    }
    let middle = quantile(&mut edges.iter().map(strength).collect::<Vec<_>>(), 0.5);
    edges.retain(|edge| strength(edge) >= middle.max(WEAKEST_EDGE.powi(2)));
    edges
}

impl Edge {
    fn is_upright(&self) -> bool {
        self.gradient[0].abs() > self.gradient[1].abs()
    }

    /// Where the edge lies in a frame. A cell's centre is half a cell from its index.
    fn moved(&self, motion: &Motion) -> (f32, f32) {
        let [right, down] = motion.shift_at(self.x + 0.5, self.y + 0.5);
        (self.x + right, self.y + down)
    }

    fn difference(&self, picture: &Grid<f32>, motion: &Motion) -> f32 {
        let (x, y) = self.moved(motion);
        picture.interpolate(x, y) - self.level
    }
}

fn misses(edges: &[Edge], picture: &Grid<f32>, motion: &Motion) -> Vec<f32> {
    edges.iter().map(|edge| edge.difference(picture, motion).abs()).collect()
}

/// A frame that has faded out says nothing about the camera.
fn is_featureless(edges: &[Edge], picture: &Grid<f32>) -> bool {
    let total = |gradient: &dyn Fn(&Edge) -> [f32; 2]| {
        edges.iter().map(gradient).map(|[across, down]| across.hypot(down)).sum::<f32>()
    };
    total(&|edge| gradient_at(picture, edge.x as i32, edge.y as i32))
        < 0.05 * total(&|edge| edge.gradient)
}

/// The share of edges that point the same way in the frame, whatever the light.
fn matching_share(edges: &[Edge], picture: &Grid<f32>, motion: &Motion) -> f32 {
    let matches = |edge: &&Edge| {
        let (x, y) = edge.moved(motion);
        let ([a, b], [c, d]) =
            (edge.gradient, gradient_at(picture, (x + 0.5) as i32, (y + 0.5) as i32));
        a * c + b * d > (a * d - b * c).abs()
    };
    edges.iter().filter(matches).count() as f32 / edges.len() as f32
}

/// Gauss–Newton steps with Cauchy weights, so that objects don't drag the picture along.
fn improve(edges: &[Edge], picture: &Grid<f32>, mut motion: Motion, steps: usize) -> Motion {
    if edges.len() < FEWEST_EDGES {
        return motion;
    }
    let (centre_x, centre_y) = (picture.width as f32 / 2.0, picture.height as f32 / 2.0);
    let reach = centre_x.max(centre_y);
    for _ in 0..steps {
        let differences: Vec<f32> = edges.iter().map(|e| e.difference(picture, &motion)).collect();
        let scale =
            2.0 * quantile(&mut differences.iter().map(|d| d.abs()).collect::<Vec<_>>(), 0.5) + 0.5;
        let (mut normal, mut pull) = (Matrix6::<f32>::zeros(), Vector6::<f32>::zeros());
        for (edge, difference) in edges.iter().zip(differences) {
            let (u, v) = ((edge.x + 0.5 - centre_x) / reach, (edge.y + 0.5 - centre_y) / reach);
            let [gx, gy] = edge.gradient;
            let slope = Vector6::new(gx, gx * u, gx * v, gy, gy * u, gy * v);
            let weighted = slope / (1.0 + (difference / scale).powi(2));
            normal += weighted * slope.transpose();
            pull -= weighted * difference;
        }
        // Damping keeps directions that the edges don't fix, such as along a road, near rest.
        normal += Matrix6::identity() * (normal.trace() * 2e-3);
        let Some(step) = normal.cholesky().map(|factors| factors.solve(&pull)) else { break };
        for (row, step) in motion.rows.iter_mut().zip(step.as_slice().chunks(3)) {
            let (per_x, per_y) = (step[1] / reach, step[2] / reach);
            *row = [
                row[0] + step[0] - per_x * centre_x - per_y * centre_y,
                row[1] + per_x,
                row[2] + per_y,
            ];
        }
    }
    motion
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn motion(rows: [[f32; 3]; 2]) -> Motion {
        Motion { rows }
    }

    fn view(motion: &Motion, seed: f32) -> Grid<f32> {
        let back = motion.inverse();
        Grid::from_fn(160, 120, |x, y| {
            let (x, y) = (x as f32 + 0.5, y as f32 + 0.5);
            let [right, down] = back.shift_at(x, y);
            let wave = |n: i32| {
                let (angle, frequency) = (n as f32 * seed, 0.05 * 1.25_f32.powi(n));
                (((x + right) * angle.cos() + (y + down) * angle.sin()) * frequency + angle).sin()
            };
            128.0 + 12.0 * (0..12).map(wave).sum::<f32>()
        })
    }

    fn locate(reference: &Reference, luma: &Grid<f32>) -> Camera {
        reference.locate(|x, y| luma[(x, y)], || luma.clone(), Stabilize::Auto)
    }

    #[test]
    fn the_quick_check_passes_only_what_the_search_would_leave_alone() {
        let reference = Reference::new(&view(&Motion::default(), 2.4));
        let in_place = |rows| {
            let luma = view(&motion(rows), 2.4).map(|level| 0.8 * level + 9.0);
            are_in_place(&reference.landmarks, |x, y| luma[(x, y)], SMALLEST_SHIFT)
        };
        assert!(in_place([[0.03, 0.0, 0.0], [-0.02, 0.0, 0.0]]));
        assert!(!in_place([[0.0; 3], [0.2, 0.0, 0.0]]));
        assert!(!in_place([[9.0, 0.0, 0.0], [0.0; 3]]));
        assert!(!in_place([[0.6, 0.0, -0.01], [-0.8, 0.01, 0.0]]), "a turn about the centre");
    }

    #[test]
    fn a_shift_with_a_turn_is_measured() {
        let reference = Reference::new(&view(&Motion::default(), 2.4));
        let truth = motion([[4.3, 0.0, -0.01], [-2.6, 0.01, 0.0]]);
        let camera = locate(&reference, &view(&truth, 2.4));

        assert!(!camera.left_the_scene);
        for (x, y) in [(0.0, 0.0), (160.0, 120.0)] {
            let (found, expected) = (camera.motion.unwrap().shift_at(x, y), truth.shift_at(x, y));
            assert!((found[0] - expected[0]).hypot(found[1] - expected[1]) < 0.15);
        }
    }

    #[test]
    fn a_change_of_gain_is_no_motion_and_another_view_is_a_cut() {
        let picture = view(&Motion::default(), 2.4);
        let reference = Reference::new(&picture);
        assert_eq!(locate(&reference, &picture.map(|l| l * 0.7)), Camera::default());
        assert!(locate(&reference, &view(&Motion::default(), 1.1)).left_the_scene);
    }
}
