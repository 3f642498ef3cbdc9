//! The data matrix Y, borrowed in the type that it came in.

use std::fmt;
use std::ops::Range;

use rayon::prelude::*;

use super::SolveError;
use super::kernel::{Real, vectorised};

/// Entries looked at to find the typical size of all.
const SCALE_SAMPLE: usize = 8192;
/// Entries in one task of the norm. So many squared bytes fit a `u32`.
const NORM_CHUNK: usize = 1 << 16;

#[derive(Clone, Copy)]
pub enum Values<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
    F32(&'a [f32]),
    F64(&'a [f64]),
}

/// Evaluates an expression on the slice, whatever its type.
macro_rules! with_values {
    ($values:expr, $slice:ident => $body:expr) => {
        match $values {
            Values::U8($slice) => $body,
            Values::U16($slice) => $body,
            Values::F32($slice) => $body,
            Values::F64($slice) => $body,
        }
    };
}

pub trait Sealed: Copy + Into<f64> + Send + Sync {
    fn values(slice: &[Self]) -> Values<'_>;
}

/// A type that a [`Matrix`] can hold: `u8`, `u16`, `f32` or `f64`.
///
/// Passes over `f64` data compute in `f64`, and all others in `f32`.
pub trait Element: Sealed {}

macro_rules! impl_element {
    ($($type:ty => $variant:ident),*) => {$(
        impl Element for $type {}

        impl Sealed for $type {
            fn values(slice: &[Self]) -> Values<'_> {
                Values::$variant(slice)
            }
        }
    )*};
}

impl_element!(u8 => U8, u16 => U16, f32 => F32, f64 => F64);

/// A borrowed matrix, stored column after column. For video, a frame is a column.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub(super) values: Values<'a>,
    rows: usize,
    columns: usize,
}

impl<'a> Matrix<'a> {
    /// Views `values` as `columns` columns of `rows` entries each.
    pub fn new<T: Element>(
        values: &'a [T],
        rows: usize,
        columns: usize,
    ) -> Result<Self, SolveError> {
        if rows.checked_mul(columns) != Some(values.len()) {
            Err(SolveError::Shape { values: values.len(), rows, columns })
        } else if values.is_empty() {
            Err(SolveError::Empty)
        } else {
            Ok(Self { values: T::values(values), rows, columns })
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn len(&self) -> usize {
        self.rows * self.columns
    }

    /// The entry at `index`, counting down the columns.
    pub(crate) fn entry(&self, index: usize) -> f64 {
        with_values!(self.values, slice => as_f64(slice[index]))
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.values, Values::U8(_) | Values::U16(_))
    }

    pub(crate) fn is_double(&self) -> bool {
        matches!(self.values, Values::F64(_))
    }

    /// A quantile of the magnitudes of the non-zero entries, or 0 if there are none.
    ///
    /// Zeros are left out so that dark footage, which is mostly zeros, still has a scale.
    pub(crate) fn magnitude(&self, quantile: f64) -> f64 {
        let usable = |index| Some(self.entry(index).abs()).filter(|size| size.is_normal());
        let mut sizes: Vec<f64> = spread(self.len(), SCALE_SAMPLE).filter_map(usable).collect();
        if sizes.is_empty() {
            sizes = (0..self.len()).filter_map(usable).take(SCALE_SAMPLE).collect();
        }
        let Some(last) = sizes.len().checked_sub(1) else { return 0.0 };
        *sizes.select_nth_unstable_by((last as f64 * quantile) as usize, f64::total_cmp).1
    }
}

impl fmt::Debug for Matrix<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Matrix({} x {})", self.rows, self.columns)
    }
}

#[inline(always)]
fn as_f64(value: impl Sealed) -> f64 {
    value.into()
}

/// Up to `count` indices below `len`, one from each equal part. The offsets follow the golden
/// ratio, so they fall in step with no row length.
pub(crate) fn spread(len: usize, count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(len);
    (0..count).map(move |part| {
        let (start, end) = (part * len / count, (part + 1) * len / count);
        let fraction = (part as u32).wrapping_mul(0x9E37_79B9);
        start + ((u128::from(fraction) * (end - start) as u128) >> 32) as usize
    })
}

/// A matrix as the solvers see it: multiplied by a power of two that brings floating-point data
/// near 1, so that nothing overflows or underflows whatever its units.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Data<'a> {
    pub matrix: Matrix<'a>,
    pub gain: f64,
}

impl<'a> Data<'a> {
    pub fn normalised(matrix: Matrix<'a>) -> Self {
        let typical = if matrix.is_integer() { 0.0 } else { matrix.magnitude(0.5) };
        let limit = if matrix.is_double() { 1000.0 } else { 120.0 };
        let exponent = if typical > 0.0 { typical.log2().round() } else { 0.0 };
        Self { matrix, gain: (-exponent.clamp(-limit, limit)).exp2() }
    }

    /// Views values that a solver made itself, and whose shape is therefore right.
    pub fn of<T: Element>(values: &'a [T], rows: usize) -> Self {
        let matrix = Matrix { values: T::values(values), rows, columns: values.len() / rows };
        Self { matrix, gain: 1.0 }
    }

    pub fn rows(&self) -> usize {
        self.matrix.rows
    }

    pub fn columns(&self) -> usize {
        self.matrix.columns
    }

    /// Converts the entries `indices`, counting down the columns, into the start of `target`.
    pub fn widen<F: Real>(&self, indices: Range<usize>, target: &mut [F]) {
        let gain = F::of(self.gain);
        vectorised(
            #[inline(always)]
            || match self.matrix.values {
                Values::U8(all) => convert(&all[indices], target, |y| F::of_f32(y.into())),
                Values::U16(all) => convert(&all[indices], target, |y| F::of_f32(y.into())),
                Values::F32(all) => convert(&all[indices], target, |y| F::of_f32(y) * gain),
                Values::F64(all) => convert(&all[indices], target, |y| F::of(y) * gain),
            },
        );
    }

    /// Asks the processor to fetch the entries `indices` while it works on others.
    #[inline]
    pub fn prefetch(&self, indices: Range<usize>) {
        with_values!(self.matrix.values, slice => {
            super::kernel::prefetch(bytemuck::cast_slice(slice.get(indices).unwrap_or(&[])));
        });
    }

    /// ‖Y‖. This is also where entries that are not finite are found.
    pub fn norm(&self) -> Result<f64, SolveError> {
        let len = self.matrix.len();
        let chunk = |index: usize| index * NORM_CHUNK..len.min((index + 1) * NORM_CHUNK);
        let sums: Vec<f64> = (0..len.div_ceil(NORM_CHUNK))
            .into_par_iter()
            .map(|index| self.sum_of_squares(chunk(index)))
            .collect();
        let norm = sums.iter().sum::<f64>().sqrt();
        if norm.is_finite() {
            return Ok(norm);
        }
        let fault = (0..len).find(|&index| !self.matrix.entry(index).is_finite());
        Err(fault.map_or(SolveError::Range, |index| SolveError::NotFinite {
            row: index % self.rows() + 1,
            column: index / self.rows() + 1,
            value: self.matrix.entry(index),
        }))
    }

    fn sum_of_squares(&self, indices: Range<usize>) -> f64 {
        vectorised(
            #[inline(always)]
            || match self.matrix.values {
                Values::U8(all) => {
                    let mut sum = 0u32;
                    for &value in &all[indices] {
                        sum = sum.wrapping_add(u32::from(value) * u32::from(value));
                    }
                    sum.into()
                }
                Values::U16(all) => sum_of_squares(&all[indices], self.gain),
                Values::F32(all) => sum_of_squares(&all[indices], self.gain),
                Values::F64(all) => sum_of_squares(&all[indices], self.gain),
            },
        )
    }
}

#[inline(always)]
fn convert<T: Copy, F>(source: &[T], target: &mut [F], widen: impl Fn(T) -> F) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target = widen(source);
    }
}

#[inline(always)]
fn sum_of_squares<T: Sealed>(values: &[T], gain: f64) -> f64 {
    let square = |value: T| (value.into() * gain).powi(2);
    let (groups, rest) = values.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for group in groups {
        for lane in 0..16 {
            sums[lane] += square(group[lane]);
        }
    }
    sums.into_iter().chain(rest.iter().map(|&value| square(value))).sum()
}
