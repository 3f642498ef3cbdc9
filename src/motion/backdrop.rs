//! A frame's background, from other frames that are warped onto it.
//!
//! What another frame does not show, and what moves in it, is a missing entry. Of the entries that
//! are left, each pixel takes the weighted medoid.

use pulp::{Simd, WithSimd};

use super::lanes::{LANES, Lanes, with_lanes};
use super::layer::{Block, Layer};
use super::mesh::Taps;
use super::tuning::backdrop::ALIKE;
use crate::image::Grid;

#[derive(Debug, Clone)]
pub struct Backdrop {
    /// In grey levels. Where no layer shows anything, it is the frame itself.
    pub channels: [Grid<f32>; 3],
    /// How many layers show the scenery there.
    pub known: Grid<f32>,
}

impl Backdrop {
    pub fn of(frame: &[Grid<f32>; 3], layers: &[Layer]) -> Self {
        with_lanes(Merge { frame, layers })
    }
}

struct Merge<'a> {
    frame: &'a [Grid<f32>; 3],
    layers: &'a [Layer<'a>],
}

impl WithSimd for Merge<'_> {
    type Output = Backdrop;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Backdrop {
        let Self { frame, layers } = self;
        let (mut channels, mut known) = (frame.clone(), frame[0].map(|_| 0.0));
        let (count, empty) = (known.width.div_ceil(LANES), [Lanes::splat(simd, 0.0); 4]);
        let (mut taps, mut pixels) = (Taps::default(), vec![[0.0; 4]; count * LANES]);
        let (mut rows, mut stack) = (vec![vec![empty; count]; layers.len()], Vec::new());
        for y in 0..known.height {
            for (layer, row) in layers.iter().zip(&mut rows) {
                layer.read(simd, y, &mut taps, &mut pixels, row);
            }
            for at in 0..count {
                stack.clear();
                let mut seen = empty[0];
                for (layer, row) in rows.iter().enumerate() {
                    if row[at][3].sum() > 0.0 {
                        stack.push(row[at]);
                        seen = seen + row[at][3] / Lanes::splat(simd, layers[layer].weight);
                    }
                }
                let merged = mean_near(simd, &medoid(simd, &stack), &stack);
                let start = y * known.width + at * LANES;
                for lane in 0..LANES.min(known.width - at * LANES) {
                    if seen.values[lane] > 0.0 {
                        known.values[start + lane] = seen.values[lane];
                        for channel in 0..3 {
                            channels[channel].values[start + lane] = merged[channel].values[lane];
                        }
                    }
                }
            }
        }
        Backdrop { channels, known }
    }
}

#[inline(always)]
fn distance<S: Simd>(a: &Block<S>, b: &Block<S>) -> Lanes<S> {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs() + (a[2] - b[2]).abs()
}

/// The entry with the least weighted distance to the others.
#[inline(always)]
fn medoid<S: Simd>(simd: S, stack: &[Block<S>]) -> Block<S> {
    let (zero, mut least) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, f32::MAX));
    let mut best = [zero; 4];
    for candidate in stack {
        let mut cost = zero;
        for other in stack {
            cost = cost + other[3] * distance(candidate, other);
        }
        let cost = zero.below(candidate[3], cost, least);
        for channel in 0..3 {
            best[channel] = cost.below(least, candidate[channel], best[channel]);
        }
        least = least.min(cost);
    }
    best
}

/// The mean of the entries that are like `middle`, which has less noise than any one.
#[inline(always)]
fn mean_near<S: Simd>(simd: S, middle: &Block<S>, stack: &[Block<S>]) -> [Lanes<S>; 3] {
    let zero = Lanes::splat(simd, 0.0);
    let [mut y, mut u, mut v, mut total] = [zero; 4];
    for entry in stack {
        let weight = distance(entry, middle).below(Lanes::splat(simd, ALIKE), entry[3], zero);
        (y, u, v) = (y + weight * entry[0], u + weight * entry[1], v + weight * entry[2]);
        total = total + weight;
    }
    [y / total, u / total, v / total]
}
