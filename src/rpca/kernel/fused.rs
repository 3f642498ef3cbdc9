//! A layer's whole work on a tile in one call, when the filter is a clip. Other filters and the
//! matrix's edges take the steps of `block` in turn.
//!
//! Up to rank 3, which is most video, all sums fit the registers and one loop does everything.
//! Above it, C is stored and Cᵀ L follows in loops of its own.

use std::array;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::block::{BLOCK, Panel, splat_all, split, split_mut};
use super::dispatch::prefetch_line;
use super::real::Real;
use super::tiles::Weights;
use super::widen::{Entry, Wide};

/// The most entries in a vector of any instruction set.
pub(super) const MAX_LANES: usize = 16;
/// Vectors of rows that high ranks work on together, so that each weight is loaded half as often.
const PAIR: usize = 2;

/// With C = clip(Y − L Rᵀ, ±limit) on the first `blocks` blocks of a tile: step += C B, and
/// gradient += Cᵀ L. Its result is ‖C‖².
pub(super) struct Fused<'a, T: Entry> {
    /// Y from the tile's first entry on.
    pub y: &'a [T],
    pub gain: T::Wide,
    /// The rows of Y.
    pub stride: usize,
    /// The rows of the tile: a multiple of `ROW_MULTIPLE`.
    pub rows: usize,
    pub blocks: usize,
    pub limit: T::Wide,
    pub left: &'a Panel<T::Wide>,
    pub minus_right: &'a Weights<T::Wide>,
    pub b: &'a Weights<T::Wide>,
    /// Scratch space for a block of C, row by row.
    pub block: &'a mut Panel<T::Wide>,
    pub step: &'a mut Panel<T::Wide>,
    /// A column of [`MAX_LANES`] for each sum. Adding up lanes is slow, and is left to the caller.
    pub gradient: &'a mut Panel<T::Wide>,
}

impl<T: Entry> WithSimd for Fused<'_, T> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> f64 {
        let mut squares = 0.0;
        for index in 0..self.blocks {
            squares += match self.b.of_block(index).len() {
                1 => self.low_rank::<S, 1>(simd, index),
                2 => self.low_rank::<S, 2>(simd, index),
                3 => self.low_rank::<S, 3>(simd, index),
                rank => self.high_rank(simd, index, rank),
            };
        }
        squares
    }
}

impl<T: Entry<Wide = F>, F: Real> Fused<'_, T> {
    /// All the work on one block. Returns its ‖C‖².
    #[inline(always)]
    fn low_rank<S: Simd, const RANK: usize>(&mut self, simd: S, index: usize) -> f64 {
        let lanes = lanes::<T, S>();
        let y = &self.y[index * BLOCK * self.stride..];
        let [y0, y1, y2, y3] =
            array::from_fn(|j| y[j * self.stride..][..self.rows].chunks_exact(lanes));
        let height = self.left.height() / lanes;
        let left = split::<Wide<T, S>, RANK>(cast_slice(self.left.values()), height);
        let step = split_mut::<Wide<T, S>, RANK>(cast_slice_mut(self.step.values_mut()), height);
        let minus_right = splat_all::<F, S, RANK>(simd, self.minus_right.of_block(index));
        let b = splat_all::<F, S, RANK>(simd, self.b.of_block(index));
        let [zero, gain] = [F::splat(simd, F::ZERO), F::splat(simd, self.gain)];
        let bounds = [F::splat(simd, -self.limit), F::splat(simd, self.limit)];

        let mut sums = Sums::<Wide<T, S>, RANK>::of(self.gradient, index * RANK);
        let (mut gradient, mut squares) = (sums.load(), [zero; 2]);
        for ((((y0, y1), y2), y3), i) in y0.zip(y1).zip(y2).zip(y3).zip(0..height) {
            prefetch_next_block(y, self.stride, i, lanes);
            let row: [Wide<T, S>; RANK] = array::from_fn(|k| left[k][i]);
            let mut moved: [Wide<T, S>; RANK] = array::from_fn(|k| step[k][i]);
            let entries = [y0, y1, y2, y3];
            for j in 0..BLOCK {
                let mut c = T::widen(simd, entries[j], gain);
                for k in 0..RANK {
                    c = F::mul_add(simd, [row[k], minus_right[k][j], c]);
                }
                c = F::clamp(simd, c, bounds);
                squares[j % 2] = F::mul_add(simd, [c, c, squares[j % 2]]);
                for k in 0..RANK {
                    moved[k] = F::mul_add(simd, [c, b[k][j], moved[k]]);
                    gradient[k][j] = F::mul_add(simd, [c, row[k], gradient[k][j]]);
                }
            }
            for k in 0..RANK {
                step[k][i] = moved[k];
            }
        }
        sums.store(gradient);
        F::sum(simd, squares[0]) + F::sum(simd, squares[1])
    }

    #[inline(always)]
    fn high_rank<S: Simd>(&mut self, simd: S, index: usize, rank: usize) -> f64 {
        let squares = self.clip_and_step(simd, index, rank);
        for pair in 0..rank / 2 {
            self.add_gradient::<S, 2>(simd, index * rank, 2 * pair);
        }
        if rank % 2 == 1 {
            self.add_gradient::<S, 1>(simd, index * rank, rank - 1);
        }
        squares
    }

    /// Forms one block of C, adds its share of C B to the step, and returns its ‖C‖².
    #[inline(always)]
    fn clip_and_step<S: Simd>(&mut self, simd: S, index: usize, rank: usize) -> f64 {
        let lanes = lanes::<T, S>();
        let (span, height) = (PAIR * lanes, self.left.height() / (PAIR * lanes));
        let len = (self.rows / span).min(height);
        let y = &self.y[index * BLOCK * self.stride..];
        let columns: [&[T]; BLOCK] = array::from_fn(|j| &y[j * self.stride..][..len * span]);
        let minus_right = &self.minus_right.of_block(index)[..rank];
        let b = &self.b.of_block(index)[..rank];
        let left = &cast_slice::<F, Wide<T, S>>(self.left.values()).as_chunks::<PAIR>().0;
        let step =
            cast_slice_mut::<F, Wide<T, S>>(self.step.values_mut()).as_chunks_mut::<PAIR>().0;
        let block = cast_slice_mut::<F, Wide<T, S>>(self.block.values_mut());
        let block = &mut block.as_chunks_mut::<BLOCK>().0.as_chunks_mut::<PAIR>().0[..len];
        let [zero, gain] = [F::splat(simd, F::ZERO), F::splat(simd, self.gain)];
        let bounds = [F::splat(simd, -self.limit), F::splat(simd, self.limit)];

        let mut squares = [zero; PAIR];
        for i in 0..len {
            prefetch_next_block(y, self.stride, i, span);
            let mut c = [[zero; BLOCK]; PAIR];
            for j in 0..BLOCK {
                let (first, second) = columns[j][i * span..][..span].split_at(lanes);
                (c[0][j], c[1][j]) = (T::widen(simd, first, gain), T::widen(simd, second, gain));
            }
            for k in 0..rank {
                let row = left[k * height + i];
                for j in 0..BLOCK {
                    let weight = F::splat(simd, minus_right[k][j]);
                    for p in 0..PAIR {
                        c[p][j] = F::mul_add(simd, [row[p], weight, c[p][j]]);
                    }
                }
            }
            for j in 0..BLOCK {
                for p in 0..PAIR {
                    c[p][j] = F::clamp(simd, c[p][j], bounds);
                    squares[p] = F::mul_add(simd, [c[p][j], c[p][j], squares[p]]);
                }
            }
            block[i] = c;
            for k in 0..rank {
                let mut moved = step[k * height + i];
                for j in 0..BLOCK {
                    let weight = F::splat(simd, b[k][j]);
                    for p in 0..PAIR {
                        moved[p] = F::mul_add(simd, [c[p][j], weight, moved[p]]);
                    }
                }
                step[k * height + i] = moved;
            }
        }
        F::sum(simd, squares[0]) + F::sum(simd, squares[1])
    }

    /// Adds Cᵀ L for `W` columns of L from `first` on. The block's sums begin at group `base`.
    #[inline(always)]
    fn add_gradient<S: Simd, const W: usize>(&mut self, simd: S, base: usize, first: usize) {
        let len = self.rows / lanes::<T, S>();
        let block = &cast_slice::<F, Wide<T, S>>(self.block.values()).as_chunks::<BLOCK>().0[..len];
        let left: [&[Wide<T, S>]; W] =
            array::from_fn(|k| &cast_slice(self.left.column(first + k))[..len]);

        let mut sums = Sums::<Wide<T, S>, W>::of(self.gradient, base + first);
        let mut gradient = sums.load();
        for i in 0..len {
            for k in 0..W {
                for j in 0..BLOCK {
                    gradient[k][j] = F::mul_add(simd, [block[i][j], left[k][i], gradient[k][j]]);
                }
            }
        }
        sums.store(gradient);
    }
}

#[inline(always)]
fn lanes<T: Entry, S: Simd>() -> usize {
    size_of::<Wide<T, S>>() / size_of::<T::Wide>()
}

/// `W` groups of a block's sums in [`Fused::gradient`], as vectors.
struct Sums<'a, V, const W: usize> {
    vectors: &'a mut [V],
    spacing: usize,
}

impl<'a, V: bytemuck::Pod, const W: usize> Sums<'a, V, W> {
    #[inline(always)]
    fn of<F: Real>(gradient: &'a mut Panel<F>, first_group: usize) -> Self {
        let spacing = MAX_LANES * size_of::<F>() / size_of::<V>();
        let all = cast_slice_mut(gradient.values_mut());
        Self { vectors: &mut all[first_group * BLOCK * spacing..][..W * BLOCK * spacing], spacing }
    }

    #[inline(always)]
    fn load(&self) -> [[V; BLOCK]; W] {
        let mut sums = [[V::zeroed(); BLOCK]; W];
        for (index, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
            *sum = self.vectors[index * self.spacing];
        }
        sums
    }

    #[inline(always)]
    fn store(&mut self, sums: [[V; BLOCK]; W]) {
        for (index, &sum) in sums.as_flattened().iter().enumerate() {
            self.vectors[index * self.spacing] = sum;
        }
    }
}

/// Step `i`'s share of fetching the block after the one at `y`, where a step takes `span` rows.
#[inline(always)]
fn prefetch_next_block<T>(y: &[T], stride: usize, i: usize, span: usize) {
    let line = 64 / size_of::<T>();
    let steps_in_line = (line / span).clamp(1, BLOCK);
    for group in 0..BLOCK / steps_in_line {
        let column = BLOCK + group * steps_in_line + i % steps_in_line;
        for part in 0..span.div_ceil(line) {
            prefetch_line(y.as_ptr().wrapping_add(column * stride + i * span + part * line).cast());
        }
    }
}
