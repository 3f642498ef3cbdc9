//! A layer's whole work on a block in one loop, for video at the usual ranks. C never leaves the
//! registers. Other data, ranks, filters and the matrix's edges take the steps of `block` in turn.

use std::array;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::block::{BLOCK, Panel, ROW_MULTIPLE, splat_all, split, split_mut};
use super::dispatch::prefetch_line;
use super::real::Real;
use super::simd;
use crate::rpca::Data;
use crate::rpca::matrix::Values;

/// With C = clip(Y − L Rᵀ, ±limit) on one block: step += C B, and gradient += Cᵀ L.
pub(super) struct Fused<'a, F> {
    pub limit: F,
    pub left: &'a Panel<F>,
    pub minus_right: &'a [[F; BLOCK]],
    pub b: &'a [[F; BLOCK]],
    pub step: &'a mut Panel<F>,
    pub gradient: &'a mut [[f64; BLOCK]],
}

impl Fused<'_, f32> {
    /// Returns ‖C‖², or `None`, having done nothing, for a block that is not its kind.
    pub fn run(self, data: Data, tile: &Range<usize>, block: usize) -> Option<f64> {
        if (block + 1) * BLOCK > data.columns() || !tile.len().is_multiple_of(ROW_MULTIPLE) {
            return None;
        }
        let first = block * BLOCK * data.rows() + tile.start;
        match data.matrix.values {
            Values::U8(all) => self.at_its_rank(&all[first..], data.rows(), tile.len()),
            Values::U16(all) => self.at_its_rank(&all[first..], data.rows(), tile.len()),
            _ => None,
        }
    }

    fn at_its_rank<T: Copy + Into<f32>>(self, y: &[T], stride: usize, rows: usize) -> Option<f64> {
        match self.b.len() {
            1 => Some(simd().dispatch(Kernel::<T, 1> { work: self, y, stride, rows })),
            2 => Some(simd().dispatch(Kernel::<T, 2> { work: self, y, stride, rows })),
            3 => Some(simd().dispatch(Kernel::<T, 3> { work: self, y, stride, rows })),
            4 => Some(simd().dispatch(Kernel::<T, 4> { work: self, y, stride, rows })),
            _ => None,
        }
    }
}

struct Kernel<'a, 'y, T, const RANK: usize> {
    work: Fused<'a, f32>,
    /// Y from the block's first entry on.
    y: &'y [T],
    stride: usize,
    rows: usize,
}

impl<T: Copy + Into<f32>, const RANK: usize> WithSimd for Kernel<'_, '_, T, RANK> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self { work, y, stride, rows } = self;
        let lanes = size_of::<S::f32s>() / size_of::<f32>();
        let (len, height) = (rows / lanes, work.left.values().len() / RANK / lanes);
        let columns: [&[T]; BLOCK] = array::from_fn(|j| &y[j * stride..][..len * lanes]);
        let left = split::<S::f32s, RANK>(cast_slice(work.left.values()), height);
        let step = split_mut::<S::f32s, RANK>(cast_slice_mut(work.step.values_mut()), height);
        let minus_right = splat_all::<f32, S, RANK>(simd, work.minus_right);
        let b = splat_all::<f32, S, RANK>(simd, work.b);
        let [zero, low, high] =
            [simd.splat_f32s(0.0), simd.splat_f32s(-work.limit), simd.splat_f32s(work.limit)];

        let (mut gradient, mut squares) = ([[zero; BLOCK]; RANK], [zero; 2]);
        for i in 0..len.min(height) {
            // The next block's columns in turn, so that the fetching is spread over the work.
            prefetch_line(y.as_ptr().wrapping_add((BLOCK + i % BLOCK) * stride + i * lanes).cast());
            let row: [S::f32s; RANK] = array::from_fn(|k| left[k][i]);
            let mut moved: [S::f32s; RANK] = array::from_fn(|k| step[k][i]);
            for j in 0..BLOCK {
                let mut c = [zero];
                let samples = &columns[j][i * lanes..][..lanes];
                for (lane, &sample) in cast_slice_mut::<_, f32>(&mut c).iter_mut().zip(samples) {
                    *lane = sample.into();
                }
                let [mut c] = c;
                for k in 0..RANK {
                    c = simd.mul_add_e_f32s(row[k], minus_right[k][j], c);
                }
                c = simd.max_f32s(simd.min_f32s(c, high), low);
                squares[j % 2] = simd.mul_add_e_f32s(c, c, squares[j % 2]);
                for k in 0..RANK {
                    moved[k] = simd.mul_add_e_f32s(c, b[k][j], moved[k]);
                    gradient[k][j] = simd.mul_add_e_f32s(c, row[k], gradient[k][j]);
                }
            }
            for k in 0..RANK {
                step[k][i] = moved[k];
            }
        }
        for k in 0..RANK {
            for j in 0..BLOCK {
                work.gradient[k][j] += f32::sum(simd, gradient[k][j]);
            }
        }
        f32::sum(simd, simd.add_f32s(squares[0], squares[1]))
    }
}
