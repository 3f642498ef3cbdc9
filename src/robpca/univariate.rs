//! The minimum covariance determinant estimate of location and scale in one dimension.

use std::ops::Range;

use super::consistency::{COVERAGE, Z, chi_squared_quantile};

/// Which of several equally tight windows is taken. R's routines differ, and we follow each.
#[derive(Debug, Clone, Copy)]
pub enum Tie {
    First,
    Middle,
}

/// Estimates from samples of one size, with buffers that are kept between them.
#[derive(Debug, Clone)]
pub struct UnivariateMcd {
    h: usize,
    tie: Tie,
    /// How far reweighting reaches, in half-widths of the tightest window.
    reach: f64,
    keys: Vec<i64>,
    sorted: Vec<f64>,
    sums: Vec<[f64; 2]>,
}

impl UnivariateMcd {
    /// For samples of `n` values, of which `h`, more than half, are trusted.
    pub fn new(n: usize, h: usize, tie: Tie) -> Self {
        let reach = if h < n {
            (chi_squared_quantile(1, COVERAGE) / chi_squared_quantile(1, h as f64 / n as f64))
                .sqrt()
        } else {
            f64::INFINITY
        };
        Self { h, tie, reach, keys: Vec::new(), sorted: Vec::new(), sums: Vec::new() }
    }

    /// The reweighted location and scale.
    pub fn estimate(&mut self, values: &[f64]) -> (f64, f64) {
        let window = self.tightest_window(values);
        let sorted = &self.sorted;
        if self.reach.is_infinite() {
            return mean_and_deviation(sorted);
        }
        let centre = sum(&sorted[window.clone()], |value| value) / self.h as f64;
        // The tightest window holds the h values that are nearest to its own mean.
        let half_width = (centre - sorted[window.start]).max(sorted[window.end - 1] - centre);
        let reach = half_width * self.reach;
        let start = sorted.partition_point(|value| centre - value > reach);
        let end = sorted.partition_point(|value| value - centre <= reach);
        mean_and_deviation(if end > start + 1 { &sorted[start..end] } else { &sorted[window] })
    }

    /// The ranks of the `h` consecutive values with the least variance.
    pub fn tightest_window(&mut self, values: &[f64]) -> Range<usize> {
        self.sort(values);
        let (n, h, sorted) = (values.len(), self.h, &self.sorted);
        // Every window holds the values of rank n - h to h - 1. Summing outwards from there keeps
        // a huge outlier's rounding out of the windows that do not hold it.
        let origin = sorted[n / 2];
        let add = |[sum, squares]: [f64; 2], value: f64| {
            [sum + (value - origin), squares + (value - origin).powi(2)]
        };
        self.sums.clear();
        self.sums.resize(n - h + 1, [0.0; 2]);
        for start in (0..n - h).rev() {
            self.sums[start] = add(self.sums[start + 1], sorted[start]);
        }
        let shared = &sorted[n - h..h];
        let mut upper = [sum(shared, |it| it - origin), sum(shared, |it| (it - origin).powi(2))];
        let mut least = f64::INFINITY;
        let mut tied = Vec::new();
        for (start, lower) in self.sums.iter().enumerate() {
            if start > 0 {
                upper = add(upper, sorted[start + h - 1]);
            }
            let spread = (lower[1] + upper[1] - (lower[0] + upper[0]).powi(2) / h as f64).max(0.0);
            if spread < least * (1.0 - 1e-13) {
                least = spread;
                tied.clear();
            }
            if spread <= least * (1.0 + 1e-13) {
                tied.push(start);
            }
        }
        let choice = match self.tie {
            Tie::First => 0,
            Tie::Middle => tied.len().saturating_sub(1) / 2,
        };
        let start = tied.get(choice).copied().unwrap_or(0);
        start..start + h
    }

    /// Most of ROBPCA's time goes here.
    fn sort(&mut self, values: &[f64]) {
        self.keys.clear();
        self.keys.extend(values.iter().map(|value| ordered(value.to_bits() as i64)));
        self.keys.sort_unstable();
        self.sorted.clear();
        self.sorted.extend(self.keys.iter().map(|&key| f64::from_bits(ordered(key) as u64)));
    }
}

/// Turns a float's bits into an integer in the floats' order, and back. Integers sort faster.
pub fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// The orthogonal distance that 97.5% of regular points stay under, judged by `h` of them.
pub fn orthogonal_cutoff(distances: &[f64], h: usize) -> f64 {
    // To this power the distances are nearly normal (Wilson and Hilferty).
    let powers: Vec<f64> = distances.iter().map(|distance| distance.powf(2.0 / 3.0)).collect();
    let (location, scale) = UnivariateMcd::new(powers.len(), h, Tie::Middle).estimate(&powers);
    // The margin keeps rounding from making outliers of distances that are all equal.
    (location + Z * scale).powf(1.5) * (1.0 + 1e-12)
}

/// The mean, and the standard deviation with divisor n − 1.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = sum(values, |value| value) / values.len() as f64;
    (mean, (sum(values, |value| (value - mean).powi(2)) / (values.len() - 1) as f64).sqrt())
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    statrs::statistics::Median::median(&statrs::statistics::Data::new(Vec::from_iter(values)))
}

/// Adds in four lanes, which the processor overlaps.
pub fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<4>();
    let add =
        |lanes: [f64; 4], chunk: &[f64; 4]| std::array::from_fn(|at| lanes[at] + term(chunk[at]));
    chunks.iter().fold([0.0; 4], add).into_iter().chain(rest.iter().map(|&it| term(it))).sum()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn reference(values: &[f64], h: usize) -> (f64, f64) {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let windows = sorted.windows(h).map(mean_and_deviation);
        let (centre, _) = windows.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        let mut squares: Vec<f64> = values.iter().map(|value| (value - centre).powi(2)).collect();
        squares.sort_by(f64::total_cmp);
        let variance = squares[h - 1] / chi_squared_quantile(1, h as f64 / values.len() as f64);
        sorted.retain(|value| (value - centre).powi(2) <= Z_SQUARED * variance);
        mean_and_deviation(&sorted)
    }

    /// The 97.5% quantile of χ² with one degree of freedom.
    const Z_SQUARED: f64 = 5.023886187;

    #[test]
    fn a_worked_example_matches_r() {
        let values = [1.0, 2.0, 4.0, 7.0, 8.0, 10.0, 13.0, 50.0, 60.0, -40.0];
        let (location, scale) = UnivariateMcd::new(10, 7, Tie::First).estimate(&values);
        assert!((location - 6.42857143).abs() < 1e-8 && (scale - 4.35343324).abs() < 1e-8);
    }

    #[test]
    fn running_sums_agree_with_the_plain_definition_despite_huge_outliers() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for n in 6..120 {
            let mut values: Vec<f64> =
                (0..n).map(|_| random.random_range(-2.0_f64..3.0).powi(3)).collect();
            values[0] = -1e30;
            let h = random.random_range(n / 2 + 1..=n * 9 / 10);
            let found = UnivariateMcd::new(n, h, Tie::First).estimate(&values);
            let expected = reference(&values, h);
            assert!((found.0 - expected.0).abs() + (found.1 - expected.1).abs() < 1e-10, "n = {n}");
        }
    }
}
