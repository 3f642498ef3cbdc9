//! Eight numbers that are worked on at once.
//!
//! The compiler does not vectorise patches this small by itself. Each lane is computed alone, with
//! no fused operations, so every instruction set gives the same result.

use std::ops::{Add, Div, Mul, Sub};

use pulp::{Simd, WithSimd};

use crate::simd::simd;

pub const LANES: usize = 8;

#[derive(Debug, Clone, Copy)]
pub struct Lanes<S> {
    simd: S,
    pub values: [f32; LANES],
}

/// Runs a kernel with vectors of at most eight lanes.
pub fn with_lanes<K: WithSimd>(kernel: K) -> K::Output {
    match simd() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        pulp::Arch::V4(wide) => Simd::vectorize(*wide, kernel),
        narrow => narrow.dispatch(kernel),
    }
}

#[inline(always)]
fn vectors<S: Simd>(values: &[f32; LANES]) -> &[S::f32s] {
    S::as_simd_f32s(values).0
}

#[inline(always)]
fn vectors_mut<S: Simd>(values: &mut [f32; LANES]) -> &mut [S::f32s] {
    S::as_mut_simd_f32s(values).0
}

macro_rules! lanewise {
    ($($visibility:vis $name:ident => $operation:ident),*) => {$(
        #[inline(always)]
        $visibility fn $name(mut self, other: Self) -> Self {
            let (own, other) = (vectors_mut::<S>(&mut self.values), vectors::<S>(&other.values));
            for at in 0..own.len() {
                own[at] = self.simd.$operation(own[at], other[at]);
            }
            self
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $name:ident => $operation:ident),*) => {$(
        impl<S: Simd> $operator for Lanes<S> {
            type Output = Self;
            lanewise!($name => $operation);
        }
    )*};
}

operators!(Add add => add_f32s, Sub sub => sub_f32s, Mul mul => mul_f32s, Div div => div_f32s);

impl<S: Simd> Lanes<S> {
    lanewise!(pub min => min_f32s, max => max_f32s);

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self { simd, values: [value; LANES] }
    }

    /// The first eight of `values`.
    #[inline(always)]
    pub fn load(simd: S, values: &[f32]) -> Self {
        Self { simd, values: *values.first_chunk().expect("eight values") }
    }

    /// The first eight of `values`. The compiler would convert them one by one.
    #[inline(always)]
    pub fn widen(simd: S, values: &[i16]) -> Self {
        let values: [i16; LANES] = *values.first_chunk().expect("eight values");
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(set) = (&simd as &dyn std::any::Any).downcast_ref::<pulp::x86::V3>() {
            let whole = set.convert_i16x8_to_i32x8(bytemuck::cast(values));
            return Self { simd, values: bytemuck::cast(set.convert_i32x8_to_f32x8(whole)) };
        }
        Self { simd, values: values.map(f32::from) }
    }

    /// The first four lanes, each `share` of the way to the lane four on.
    #[inline(always)]
    pub fn fold_towards(self, share: f32) -> [f32; 4] {
        let [first, second]: [[f32; 4]; 2] = bytemuck::cast(self.values);
        [0, 1, 2, 3].map(|lane| first[lane] + (second[lane] - first[lane]) * share)
    }

    /// `share` of the way to `other`.
    #[inline(always)]
    pub fn towards(self, other: Self, share: f32) -> Self {
        self + (other - self) * Self::splat(self.simd, share)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.max(Self::splat(self.simd, 0.0) - self)
    }

    /// `then` in the lanes that are below `limit`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn below(mut self, limit: Self, then: Self, otherwise: Self) -> Self {
        let (own, limit) = (vectors_mut::<S>(&mut self.values), vectors::<S>(&limit.values));
        let (then, otherwise) = (vectors::<S>(&then.values), vectors::<S>(&otherwise.values));
        for at in 0..own.len() {
            let is_below = self.simd.less_than_f32s(own[at], limit[at]);
            own[at] = self.simd.select_f32s(is_below, then[at], otherwise[at]);
        }
        self
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.values;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}
