//! Finds a small square of one picture in another, by inverse compositional Lucas–Kanade.

use pulp::Simd;

use super::lanes::{LANES, Lanes};
use super::tuning::flow::{DAMPING, MOST_STEPS, SETTLED};
use crate::image::Grid;

/// Pixels along a patch's side: one vector of samples.
pub const SIDE: usize = LANES;
const AREA: f32 = (SIDE * SIDE) as f32;

type Square<S> = [Lanes<S>; SIDE];

/// The means of gx², gx·gy and gy² over a patch. It says in which directions a shift would show.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Texture(pub [f32; 3]);

impl Texture {
    /// The mean square difference that a small shift causes.
    #[inline(always)]
    pub fn cost(&self, [x, y]: [f32; 2]) -> f32 {
        let [xx, xy, yy] = self.0;
        xx * x * x + 2.0 * xy * x * y + yy * y * y
    }

    #[inline(always)]
    pub fn strength(&self) -> f32 {
        self.0[0] + self.0[2]
    }

    #[inline(always)]
    pub fn times(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let [xx, xy, yy] = self.0;
        [xx * x + xy * y, xy * x + yy * y]
    }

    /// Solves (T + damping · I) s = pull.
    #[inline(always)]
    pub fn solve(&self, damping: f32, [x, y]: [f32; 2]) -> [f32; 2] {
        let [xx, xy, yy] = [self.0[0] + damping, self.0[1], self.0[2] + damping];
        let inverse = 1.0 / (xx * yy - xy * xy).max(damping * damping);
        [(yy * x - xy * y) * inverse, (xx * y - xy * x) * inverse]
    }

    /// T (T + half · I)⁻¹, which is near 1 along directions with texture well above `half`, and
    /// near 0 along others. Strong edges then count for no more than faint ones.
    pub fn saturated(&self, half: f32) -> Self {
        let [xx, xy, yy] = self.0;
        let (first, second) = (self.solve(half, [xx, xy]), self.solve(half, [xy, yy]));
        Self([first[0], first[1], second[1]])
    }
}

/// A shift, and the variance of the difference that it leaves.
#[derive(Debug, Clone, Copy)]
pub struct Trial {
    pub shift: [f32; 2],
    pub miss: f32,
    /// The gradient of the miss.
    pull: [f32; 2],
}

/// A square of a picture. Means are left out, so that a change of light does not move it.
pub struct Patch<S> {
    simd: S,
    corner: [f32; 2],
    levels: Square<S>,
    across: Square<S>,
    down: Square<S>,
    pub texture: Texture,
}

impl<S: Simd> Patch<S> {
    /// `slopes` are the picture's gradients, across and down.
    #[inline(always)]
    pub fn cut(simd: S, picture: &Grid<f32>, slopes: &[Grid<f32>; 2], corner: [usize; 2]) -> Self {
        let across = centred(simd, &slopes[0], corner);
        let down = centred(simd, &slopes[1], corner);
        let texture = Texture([dot(&across, &across), dot(&across, &down), dot(&down, &down)]);
        let levels = centred(simd, picture, corner);
        Self { simd, corner: [corner[0] as f32, corner[1] as f32], levels, across, down, texture }
    }

    /// The variance of its own levels.
    #[inline(always)]
    pub fn contrast(&self) -> f32 {
        dot(&self.levels, &self.levels)
    }

    /// Compares it with `other` at `shift`, or at the nearest shift that lies within `other`.
    #[inline(always)]
    pub fn attempt(&self, other: &Grid<f32>, shift: [f32; 2]) -> Trial {
        let x = (self.corner[0] + shift[0]).max(0.0).min((other.width - SIDE) as f32 - 0.01);
        let y = (self.corner[1] + shift[1]).max(0.0).min((other.height - SIDE) as f32 - 0.01);
        let (left, top) = (x as u32, y as u32);
        let (across, down) = (x - left as f32, y - top as f32);
        let values = &other.values[top as usize * other.width + left as usize..];
        let zero = Lanes::splat(self.simd, 0.0);
        let [mut above, mut sums, mut squares, mut rightwards, mut downwards] = [zero; 5];
        for y in 0..=SIDE {
            let line = &values[y * other.width..][..=SIDE];
            let row =
                Lanes::load(self.simd, line).towards(Lanes::load(self.simd, &line[1..]), across);
            if y > 0 {
                let difference = above.towards(row, down) - self.levels[y - 1];
                sums = sums + difference;
                squares = squares + difference * difference;
                rightwards = rightwards + difference * self.across[y - 1];
                downwards = downwards + difference * self.down[y - 1];
            }
            above = row;
        }
        Trial {
            shift: [x - self.corner[0], y - self.corner[1]],
            miss: (squares.sum() / AREA - (sums.sum() / AREA).powi(2)).max(0.0),
            pull: [rightwards.sum() / AREA, downwards.sum() / AREA],
        }
    }

    /// Gauss–Newton steps, for as long as they help.
    #[inline(always)]
    pub fn descend(&self, other: &Grid<f32>, mut best: Trial) -> Trial {
        for _ in 0..MOST_STEPS {
            let step = self.texture.solve(DAMPING, best.pull);
            let shift = [best.shift[0] - step[0], best.shift[1] - step[1]];
            if step[0].abs() + step[1].abs() < SETTLED {
                return Trial { shift, ..best };
            }
            let next = self.attempt(other, shift);
            if next.miss >= best.miss {
                break;
            }
            best = next;
        }
        best
    }
}

#[inline(always)]
fn centred<S: Simd>(simd: S, grid: &Grid<f32>, [left, top]: [usize; 2]) -> Square<S> {
    let mut sums = Lanes::splat(simd, 0.0);
    let mut square = [sums; SIDE];
    for (y, row) in square.iter_mut().enumerate() {
        *row = Lanes::load(simd, &grid.values[(top + y) * grid.width + left..]);
        sums = sums + *row;
    }
    let mean = Lanes::splat(simd, sums.sum() / AREA);
    for row in &mut square {
        *row = *row - mean;
    }
    square
}

/// The mean product.
#[inline(always)]
fn dot<S: Simd>(a: &Square<S>, b: &Square<S>) -> f32 {
    let mut sums = a[0] * b[0];
    for y in 1..SIDE {
        sums = sums + a[y] * b[y];
    }
    sums.sum() / AREA
}
