//! Optical flow on a lattice of patches, from coarse to fine.
//!
//! After Kroeger, Timofte, Dai and Van Gool, "Fast optical flow using dense inverse search" (2016).
//! The other picture is already warped by the camera's motion, so a patch prefers to stay put.

use pulp::{Simd, WithSimd};

use super::lanes::with_lanes;
use super::patch::{Patch, SIDE, Texture, Trial};
use super::picture::halved;
use super::tuning::flow::{COARSEST_SIDE, NOISE, REST_PREFERENCE, SAME_SHIFT};
use super::tuning::register::{HALF_TEXTURE, LARGEST_MISS};
use crate::image::Grid;

/// Where a patch went.
#[derive(Debug, Clone, Copy, Default)]
pub struct Match {
    pub shift: [f32; 2],
    /// The variance of the difference that is left, in levels squared.
    pub miss: f32,
    /// The variance of the patch itself.
    pub contrast: f32,
    pub texture: Texture,
}

impl Match {
    pub fn is_found(&self) -> bool {
        self.miss < LARGEST_MISS * self.contrast
    }

    /// Near 1 along the directions in which its shift is known, and near 0 along others.
    pub fn certainty(&self) -> Texture {
        self.texture.saturated(HALF_TEXTURE + self.miss / 4.0)
    }
}

#[derive(Debug, Clone)]
pub struct Flow {
    pub matches: Grid<Match>,
    /// Pixels between patches.
    pub stride: usize,
}

impl Flow {
    pub fn corner(&self, patch: usize) -> [usize; 2] {
        [patch % self.matches.width * self.stride, patch / self.matches.width * self.stride]
    }

    pub fn centre(&self, patch: usize) -> [f32; 2] {
        self.corner(patch).map(|at| (at + SIDE / 2) as f32)
    }

    /// The shift that it gives a patch at twice the scale, taken so many patches `ahead`.
    #[inline(always)]
    fn finer(&self, [left, top]: [usize; 2], ahead: i32) -> [f32; 2] {
        let cell = |at: usize| (at as u32 / (2 * self.stride) as u32) as i32 + ahead;
        let [right, down] = self.matches.clamped(cell(left), cell(top)).shift;
        [2.0 * right, 2.0 * down]
    }
}

/// Luma, and its gradients across and down.
type Level = (Grid<f32>, [Grid<f32>; 2]);

/// A picture's luma at each scale, finest first, ready to be found in others.
#[derive(Debug, Clone)]
pub struct Template {
    levels: Vec<Level>,
}

impl Template {
    /// `None` if the picture is too small.
    pub fn new(luma: &Grid<f32>) -> Option<Self> {
        let with_slopes = |level: Grid<f32>| {
            let slopes = slopes(&level);
            (level, slopes)
        };
        let is_large = luma.width.min(luma.height) >= COARSEST_SIDE;
        is_large.then(|| Self { levels: pyramid(luma.clone()).map(with_slopes).collect() })
    }

    pub fn luma(&self) -> &Grid<f32> {
        &self.levels[0].0
    }

    /// `other` has the same size.
    pub fn flow(&self, other: &Grid<f32>, stride: usize) -> Flow {
        let coarser = Vec::from_iter(pyramid(halved(other)).take(self.levels.len() - 1));
        let mut flow = None;
        for (level, other) in coarser.iter().enumerate().rev() {
            let stride = if level == 0 { stride } else { SIDE / 2 };
            let level = &self.levels[level + 1];
            flow = Some(with_lanes(Search { level, other, stride, coarser: flow }));
        }
        with_lanes(Search { level: &self.levels[0], other, stride, coarser: flow })
    }

    /// The miss of the patch at `corner`, had it moved by `shift`.
    pub fn miss(&self, other: &Grid<f32>, corner: [usize; 2], shift: [f32; 2]) -> f32 {
        with_lanes(Probe { level: &self.levels[0], other, corner, shift })
    }
}

struct Probe<'a> {
    level: &'a Level,
    other: &'a Grid<f32>,
    corner: [usize; 2],
    shift: [f32; 2],
}

impl WithSimd for Probe<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let (luma, slopes) = self.level;
        Patch::cut(simd, luma, slopes, self.corner).attempt(self.other, self.shift).miss
    }
}

/// Each patch starts from the best of rest, the coarser flow, and its finished neighbours.
struct Search<'a> {
    level: &'a Level,
    other: &'a Grid<f32>,
    stride: usize,
    coarser: Option<Flow>,
}

impl WithSimd for Search<'_> {
    type Output = Flow;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Flow {
        let Self { level: (luma, slopes), other, stride, coarser } = self;
        let count = |side: usize| (side - SIDE) / stride + 1;
        let mut matches = Grid::filled(count(luma.width), count(luma.height), Match::default());
        for y in 0..matches.height {
            for x in 0..matches.width {
                let corner = [x * stride, y * stride];
                let inherited =
                    |ahead| coarser.as_ref().map_or([0.0; 2], |it| it.finer(corner, ahead));
                let [left, above] = [(x.saturating_sub(1), y), (x, y.saturating_sub(1))];
                // Looking ahead makes up for the neighbours that are not finished.
                let starts =
                    [inherited(0), matches[left].shift, matches[above].shift, inherited(1)];
                let patch = Patch::cut(simd, luma, slopes, corner);
                let Trial { shift, miss, .. } =
                    patch.descend(other, best_start(&patch, other, starts));
                matches[(x, y)] =
                    Match { shift, miss, contrast: patch.contrast(), texture: patch.texture };
            }
        }
        Flow { matches, stride }
    }
}

#[inline(always)]
fn best_start<S: Simd>(patch: &Patch<S>, other: &Grid<f32>, starts: [[f32; 2]; 4]) -> Trial {
    let mut best = patch.attempt(other, [0.0; 2]);
    let mut to_beat = REST_PREFERENCE * best.miss - NOISE;
    for start in starts {
        let is_new =
            (start[0] - best.shift[0]).abs() + (start[1] - best.shift[1]).abs() > SAME_SHIFT;
        if is_new && to_beat > 0.0 {
            let trial = patch.attempt(other, start);
            if trial.miss < to_beat {
                (best, to_beat) = (trial, trial.miss);
            }
        }
    }
    best
}

fn pyramid(luma: Grid<f32>) -> impl Iterator<Item = Grid<f32>> {
    let is_large = |level: &Grid<f32>| level.width.min(level.height) >= 2 * COARSEST_SIDE;
    std::iter::successors(Some(luma), move |level| is_large(level).then(|| halved(level)))
}

/// Central differences, across and down.
pub fn slopes(luma: &Grid<f32>) -> [Grid<f32>; 2] {
    let [mut across, mut down] = [(); 2].map(|()| luma.map(|_| 0.0));
    for y in 0..luma.height {
        let row = luma.row(y);
        for (slope, (left, right)) in
            across.row_mut(y)[1..].iter_mut().zip(row.iter().zip(&row[2..]))
        {
            *slope = (right - left) / 2.0;
        }
        let (above, below) =
            (luma.row(y.saturating_sub(1)), luma.row((y + 1).min(luma.height - 1)));
        for (slope, (above, below)) in down.row_mut(y).iter_mut().zip(above.iter().zip(below)) {
            *slope = (below - above) / 2.0;
        }
    }
    [across, down]
}
