//! A warp that bends: where a lattice of one picture's points lies in another.

use pulp::Simd;

use super::homography::{Homography, Point};
use super::lanes::Lanes;
use super::picture::Picture;
use crate::image::Grid;
use crate::simd::{round_small, vectorised};

/// Pixels between nodes. Perspective is linear over so short a way.
const STEP: usize = 16;
/// Where a point behind the camera lies.
const NOWHERE: Point = [-1e6; 2];

#[derive(Debug, Clone)]
pub struct Mesh {
    width: usize,
    height: usize,
    /// Node (i, j) is for the pixel (i, j) · `STEP`, and counts in the other picture's pixel indices.
    nodes: Grid<[f32; 2]>,
}

/// The pixels of the other picture that one row is interpolated from.
#[derive(Debug, Default)]
pub struct Taps {
    /// The upper left of each four.
    corners: Vec<u32>,
    across: Vec<f32>,
    down: Vec<f32>,
    /// 1 where the other picture shows the pixel, and 0 elsewhere.
    pub shown: Vec<f32>,
}

impl Mesh {
    /// `map` gives `None` for a point behind the camera.
    pub fn through(
        (width, height): (usize, usize),
        map: impl Fn([f32; 2]) -> Option<Point>,
    ) -> Self {
        let node = |column: usize, row: usize| {
            let moved = map([column, row].map(|at| (at * STEP) as f32 + 0.5));
            moved.unwrap_or(NOWHERE).map(|at| at as f32 - 0.5)
        };
        let nodes = Grid::from_fn(width.div_ceil(STEP) + 1, height.div_ceil(STEP) + 1, node);
        Self { width, height, nodes }
    }

    pub fn flat(size: (usize, usize), map: &Homography) -> Self {
        Self::through(size, |point| map.apply(point.map(f64::from)))
    }

    /// Where one pixel lies in the other picture, in pixel indices.
    pub fn at(&self, x: usize, y: usize) -> [f32; 2] {
        let mix = |a: [f32; 2], b: [f32; 2], at: usize| {
            [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * (at % STEP) as f32 / STEP as f32)
        };
        let along = |row| mix(self.nodes[(x / STEP, row)], self.nodes[(x / STEP + 1, row)], x);
        mix(along(y / STEP), along(y / STEP + 1), y)
    }

    /// Finds row `y` in a picture of at least 2×2 pixels. Its edges repeat outwards.
    #[inline(always)]
    pub fn tap<T>(&self, y: usize, source: &Grid<T>, taps: &mut Taps) {
        let length = (self.nodes.width - 1) * STEP;
        taps.corners.resize(length, 0);
        for shares in [&mut taps.across, &mut taps.down, &mut taps.shown] {
            shares.resize(length, 0.0);
        }
        let (upper, lower) = (self.nodes.row(y / STEP), self.nodes.row(y / STEP + 1));
        let share = (y % STEP) as f32 / STEP as f32;
        let node =
            |at: usize, axis: usize| upper[at][axis] + (lower[at][axis] - upper[at][axis]) * share;
        let (last_x, last_y) = ((source.width - 1) as f32, (source.height - 1) as f32);
        let within = |at: f32, last: f32| {
            let at = if at > 0.001 { at } else { 0.001 };
            if at < last - 0.001 { at } else { last - 0.001 }
        };
        for span in 0..self.nodes.width - 1 {
            let (x, y) = (node(span, 0), node(span, 1));
            let (right, below) = (node(span + 1, 0) - x, node(span + 1, 1) - y);
            let corners = &mut taps.corners.as_chunks_mut::<STEP>().0[span];
            let across = &mut taps.across.as_chunks_mut::<STEP>().0[span];
            let down = &mut taps.down.as_chunks_mut::<STEP>().0[span];
            let shown = &mut taps.shown.as_chunks_mut::<STEP>().0[span];
            for at in 0..STEP {
                let share = at as f32 / STEP as f32;
                let (x, y) = (x + right * share, y + below * share);
                let (inner_x, inner_y) = (within(x, last_x), within(y, last_y));
                let (left, top) = (round_small(inner_x - 0.5), round_small(inner_y - 0.5));
                corners[at] = (top * source.width as i32 + left) as u32;
                (across[at], down[at]) = (inner_x - left as f32, inner_y - top as f32);
                shown[at] = if (x - inner_x).abs() + (y - inner_y).abs() < 0.5 { 1.0 } else { 0.0 };
            }
        }
    }

    /// One channel of the other picture, as this one would show it.
    pub fn warp(&self, source: &Grid<f32>) -> Grid<f32> {
        let (mut warped, mut taps) = (Grid::filled(self.width, self.height, 0.0), Taps::default());
        vectorised(
            #[inline(always)]
            || {
                for y in 0..self.height {
                    self.tap(y, source, &mut taps);
                    for (span, values) in warped.row_mut(y).chunks_mut(STEP).enumerate() {
                        let found = taps.interpolate(span, source);
                        match values.first_chunk_mut() {
                            Some(whole) => *whole = found,
                            None => values.copy_from_slice(&found[..values.len()]),
                        }
                    }
                }
            },
        );
        warped
    }
}

impl Taps {
    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, f32, f32)> {
        let shares = self.across.iter().zip(&self.down);
        self.corners.iter().zip(shares).map(|(&corner, (&x, &y))| (corner as usize, x, y))
    }

    /// The values of the pixels between two nodes.
    #[inline(always)]
    fn interpolate(&self, span: usize, source: &Grid<f32>) -> [f32; STEP] {
        let corners = &self.corners.as_chunks::<STEP>().0[span];
        let across = &self.across.as_chunks::<STEP>().0[span];
        let down = &self.down.as_chunks::<STEP>().0[span];
        let mut four = [[0.0; STEP]; 4];
        // Under a mild warp, most spans lie along one row and can be read whole.
        let bends = (0..STEP).fold(0, |any, at| any | corners[at] ^ (corners[0] + at as u32));
        if bends == 0 {
            for (values, offset) in four.iter_mut().zip([0, 1, source.width, source.width + 1]) {
                values.copy_from_slice(&source.values[corners[0] as usize + offset..][..STEP]);
            }
        } else {
            for at in 0..STEP {
                let square = &source.values[corners[at] as usize..][..source.width + 2];
                (four[0][at], four[1][at]) = (square[0], square[1]);
                (four[2][at], four[3][at]) = (square[source.width], square[source.width + 1]);
            }
        }
        let mut values = [0.0; STEP];
        for at in 0..STEP {
            let upper = four[0][at] + (four[1][at] - four[0][at]) * across[at];
            let lower = four[2][at] + (four[3][at] - four[2][at]) * across[at];
            values[at] = upper + (lower - upper) * down[at];
        }
        values
    }

    /// Interpolates all four channels, in the picture's steps.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, source: &Picture, row: &mut [[f32; 4]]) {
        for (pixel, (corner, across, down)) in row.iter_mut().zip(self.iter()) {
            let four = source.values[corner..corner + source.width + 2].as_flattened();
            let upper = Lanes::widen(simd, four);
            let lower = Lanes::widen(simd, &four[4 * source.width..]);
            *pixel = upper.towards(lower, down).fold_towards(across);
        }
    }
}
