//! One mapping to 16 bits for a whole clip of floating-point, signed or wide integer data.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// The pages, spread evenly over the footage, from which its scale is measured.
const PAGES_MEASURED: usize = 32;
const PROBES_PER_PAGE: usize = 16_384;
/// The share of the values, at each end, that lies outside the bulk.
const TAIL: f64 = 0.01;
/// Values further from the bulk than this many times its span are clipped, so that it keeps 8 bits.
const REACH: f32 = 64.0;
/// A flat area far beyond the rest is left out of the bulk only if the rest has this share.
const LEAST_REST: f64 = 0.05;

/// Whether a value is one of those that conventionally mark a missing pixel.
fn is_marker(value: f32) -> bool {
    const NINES: [f32; 7] = [-999.0, -999.9, -9999.0, -99_999.0, -999_999.0, 9999.0, 99_999.0];
    const LIMITS: [f32; 5] =
        [-32_768.0, -32_767.0, i32::MIN as f32, i32::MAX as f32, u32::MAX as f32];
    NINES.contains(&value) || LIMITS.contains(&value) || value.abs() == 1e20 || value.abs() >= 1e30
}

/// Maps values to 16 bits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scale {
    black: f32,
    white: f32,
    /// A marker in this range is taken as a measurement.
    plausible: RangeInclusive<f32>,
    /// What a missing sample becomes: the dark end of the bulk. Black would count as contrast, and
    /// so raise the thresholds, in data such as temperatures that lies far from zero.
    fill: f32,
}

impl Scale {
    /// Measures some of `count` pages, which is at least one.
    pub fn of_pages(count: usize, values_of: impl FnMut(usize) -> Option<Vec<f32>>) -> Self {
        Self::measure((0..count).step_by(count.div_ceil(PAGES_MEASURED)).filter_map(values_of))
    }

    /// For values whose range is known.
    pub fn spanning(black: f32, white: f32) -> Self {
        Self { black, white, plausible: black..=white, fill: black }
    }

    /// The values that become 0 and 65535.
    pub fn ends(&self) -> (f32, f32) {
        (self.black, self.white)
    }

    /// Spans zero and the values of `pages`, less the missing and the extreme ones. The ends are
    /// rounded outwards to powers of two, which leaves room for the pages that were not measured.
    fn measure(pages: impl Iterator<Item = Vec<f32>>) -> Self {
        let mut values = Vec::new();
        for mut page in pages {
            page.retain(|&value| value.is_finite() && !is_marker(value));
            // The step shares no factor with 3 colours or an even width.
            let step = (page.len() / PROBES_PER_PAGE / 6) * 6 + 1;
            values.extend(page.iter().step_by(step));
            // The probes can miss a small object, so the least and greatest value are added.
            values.extend(
                [f32::min, f32::max].map(|end| page.iter().copied().reduce(end)).iter().flatten(),
            );
        }
        values.sort_by(f32::total_cmp);
        let magnitude = bulk_magnitude(&values);
        let ordinary = between(&values, -REACH * magnitude, REACH * magnitude);
        let [dark, bright] = [TAIL, 1.0 - TAIL].map(|share| quantile(ordinary, share));
        let span = if bright > dark { bright - dark } else { magnitude };
        let kept = between(&values, dark - REACH * span, bright + REACH * span);

        // Clipped values must still stand out from the bulk.
        let (low, high) = (dark - span / 2.0, bright + span / 2.0);
        let [least, most] = [0.0, 1.0].map(|share| quantile(kept, share));
        let least = if kept.first() == values.first() { least } else { least.min(low) };
        let most = if kept.last() == values.last() { most } else { most.max(high) };
        let outwards = |value: f32| value.max(0.0).log2().ceil().min(126.0).exp2();
        let (black, white) = (-outwards(-least), outwards(most));
        let white = if white > black { white } else { 1.0 };
        Self { black, white, plausible: low..=high, fill: dark }
    }

    /// Values beyond the ends are clipped.
    pub fn apply(&self, values: &[f32]) -> Vec<u16> {
        let scale = |&value: &f32| {
            let is_missing =
                !self.plausible.contains(&value) && (!value.is_finite() || is_marker(value));
            let value = if is_missing { self.fill } else { value };
            ((value - self.black) / (self.white - self.black) * 65535.0 + 0.5) as u16
        };
        values.iter().map(scale).collect()
    }
}

fn between(sorted: &[f32], low: f32, high: f32) -> &[f32] {
    &sorted[sorted.partition_point(|&it| it < low)..sorted.partition_point(|&it| it <= high)]
}

fn quantile(sorted: &[f32], share: f64) -> f32 {
    let position = (sorted.len().saturating_sub(1) as f64 * share).round();
    sorted.get(position as usize).copied().unwrap_or(0.0)
}

/// The magnitude that nearly all the values other than zero stay under.
fn bulk_magnitude(values: &[f32]) -> f32 {
    let mut all = Vec::from_iter(values.iter().map(|value| value.abs()).filter(|&it| it > 0.0));
    all.sort_by(f32::total_cmp);
    let mut bulk = &all[..];
    loop {
        // An unusual marker can fill much of the picture, so look for a gap under the top value.
        let top = quantile(bulk, 1.0 - TAIL);
        bulk = &bulk[..bulk.partition_point(|&value| value < top)];
        let is_most = bulk.len() as f64 <= LEAST_REST * values.len() as f64;
        if is_most || top <= REACH * quantile(bulk, 1.0 - TAIL) {
            return top;
        }
    }
}
