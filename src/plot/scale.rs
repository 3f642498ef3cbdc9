//! An axis' range and ticks.

use super::AxisKind;

/// Room left around the data, as a share of its range.
const PADDING: f64 = 0.05;

#[derive(Debug)]
pub struct Scale {
    is_log: bool,
    /// The ends, as powers of ten on a log scale.
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// A scale that shows all `values`, with about `tick_count` ticks.
    pub fn fit(kind: &AxisKind, values: &[f64], tick_count: usize) -> Self {
        if let AxisKind::Categories(names) = kind {
            let step = names.len().div_ceil(3 * tick_count).max(1);
            let ticks = (0..).map(f64::from).zip(names.iter().cloned()).step_by(step).collect();
            return Self { is_log: false, low: -0.6, high: names.len() as f64 - 0.4, ticks };
        }
        let is_log = *kind == AxisKind::Log;
        let places = values.iter().map(|&value| if is_log { value.log10() } else { value });
        let places = places.filter(|place| place.is_finite());
        let least = places.clone().reduce(f64::min).unwrap_or(0.0);
        let most = places.reduce(f64::max).unwrap_or(1.0);
        let is_flat = most - least <= 1e-12 * most.abs();
        let padding = if is_flat { (0.1 * most.abs()).max(0.5) } else { PADDING * (most - least) };
        let (low, high) = (least - padding, most + padding);
        let ticks = if is_log {
            log_ticks(low, high, tick_count)
        } else {
            let is_whole = values.iter().all(|value| value.fract() == 0.0);
            linear_ticks(low, high, tick_count, if is_whole { 1.0 } else { 0.0 })
        };
        Self { is_log, low, high, ticks }
    }

    /// Where a value lies, from 0 to 1. Not finite for one that the scale cannot show.
    pub fn share(&self, value: f64) -> f64 {
        (if self.is_log { value.log10() } else { value } - self.low) / (self.high - self.low)
    }
}

/// One, two or five times a power of ten, near to `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps.find(|step| *step >= 0.8 * rough).unwrap_or(10.0 * power)
}

fn linear_ticks(low: f64, high: f64, count: usize, least_step: f64) -> Vec<(f64, String)> {
    let step = round_step(((high - low) / count as f64).max(least_step));
    let first = (low / step).ceil();
    let values = (0..=2 * count).map(|index| (first + index as f64) * step);
    values.take_while(|value| *value <= high).map(|value| (value, label(value))).collect()
}

fn log_ticks(low: f64, high: f64, count: usize) -> Vec<(f64, String)> {
    let decades = high - low;
    if decades < 0.8 {
        return linear_ticks(10_f64.powf(low), 10_f64.powf(high), count, 0.0);
    }
    let digits: &[f64] = if decades < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let stride = (decades / (count + 2) as f64).ceil() as i32;
    (low.floor() as i32..=high.ceil() as i32)
        .filter(|power| power % stride == 0)
        .flat_map(|power| digits.iter().map(move |digit| digit * 10_f64.powi(power)))
        .filter(|value| (low..=high).contains(&value.log10()))
        .map(|value| (value, if low < -4.0 { format!("{value:.0e}") } else { label(value) }))
        .map(|(value, text)| (value, text.replace('-', "−")))
        .collect()
}

/// A round number without the noise of its last binary digits.
pub fn label(value: f64) -> String {
    let rounded = format!("{value:.12e}").parse().unwrap_or(value) + 0.0;
    let is_plain = rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs());
    if is_plain { format!("{rounded}") } else { format!("{rounded:e}") }.replace('-', "−")
}
