//! Subset sizes, and the factors that make a trimmed scatter estimate the normal one.
//!
//! The small-sample corrections are those of Pison, Van Aelst and Willems (Metrika 2002), with the
//! constants of R's `robustbase`.

use statrs::distribution::{ChiSquared, ContinuousCDF};

/// The share of normal data that every cutoff lets pass.
pub const COVERAGE: f64 = 0.975;
/// The normal quantile of [`COVERAGE`].
pub const Z: f64 = 1.959_963_984_540_054;

/// How many of `n` points in `dimensions` are trusted: just over half at `alpha` = 0.5, all at 1.
pub fn subset_size(alpha: f64, n: usize, dimensions: usize) -> usize {
    let half = ((n + dimensions).div_ceil(2)).min(n);
    ((2 * half - n) as f64 + 2.0 * (n - half) as f64 * alpha) as usize
}

fn chi_squared(dimensions: usize) -> ChiSquared {
    ChiSquared::new(dimensions as f64).expect("at least one dimension")
}

pub fn chi_squared_quantile(dimensions: usize, share: f64) -> f64 {
    chi_squared(dimensions).inverse_cdf(share)
}

/// Undoes the shrinking of a covariance that is taken from the central `share` of normal data.
pub fn trimming_factor(dimensions: usize, share: f64) -> f64 {
    if share >= 1.0 {
        return 1.0;
    }
    share / chi_squared(dimensions + 2).cdf(chi_squared_quantile(dimensions, share))
}

/// Fitted curves for one estimator, each at alpha = 0.5 and at alpha = 0.875.
pub struct SmallSample {
    one_dimension: [[f64; 2]; 2],
    two_dimensions: [[f64; 2]; 2],
    more_dimensions: [[f64; 4]; 2],
}

pub const RAW: SmallSample = SmallSample {
    one_dimension: [[0.262024211897, 0.604756680630], [-0.351584646689, 1.016465675025]],
    two_dimensions: [[0.673292623522, 0.691365864962], [0.446537815635, 1.066907829959]],
    more_dimensions: [
        [1.427645716878, 1.262633369322, 1.061411159817, 1.289079914404],
        [0.455179464071, 1.111925412788, 0.294241208321, 1.096493291498],
    ],
};

pub const REWEIGHTED: SmallSample = SmallSample {
    one_dimension: [[1.110981434150, 1.518289027045], [-0.660467767729, 0.889395958319]],
    two_dimensions: [[3.111017129090, 1.914010567219], [0.794735505811, 1.100819303501]],
    more_dimensions: [
        [1.028425727248, 1.676598830819, 0.268002734509, 1.359685628936],
        [0.544482443574, 1.259944832223, 0.343791072183, 1.251590042571],
    ],
};

impl SmallSample {
    pub fn factor(&self, dimensions: usize, n: usize, alpha: f64) -> f64 {
        let (d, n) = (dimensions as f64, n as f64);
        let power_law = |[a, b]: [f64; 2]| a.exp() / n.powf(b);
        let [at_half, at_seven_eighths] = match dimensions {
            1 => self.one_dimension.map(power_law),
            2 => self.two_dimensions.map(power_law),
            _ => self.more_dimensions.map(|[a, b, c, e]| {
                // The biases at n = 2d² and n = 3d² fix a power of n.
                let (at_two, at_three) = (a / d.powf(b), c / d.powf(e));
                at_two * (2.0 * d * d / n).powf((at_two / at_three).ln() / 1.5_f64.ln())
            }),
        };
        let bias = if alpha <= 0.875 {
            at_half + (at_seven_eighths - at_half) * (alpha - 0.5) / 0.375
        } else {
            at_seven_eighths * (1.0 - alpha) / 0.125
        };
        // With hardly more points than dimensions, the curves would make the scatter negative.
        1.0 / (1.0 - bias).max(0.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_match_robustbase() {
        assert_eq!(subset_size(0.76, 75, 3), 57);
        assert_eq!(subset_size(0.75, 1599, 10), 1202);
        let found = [
            trimming_factor(3, 0.76),
            trimming_factor(3, COVERAGE),
            RAW.factor(3, 75, 0.76),
            REWEIGHTED.factor(3, 75, 0.76),
        ];
        for (found, expected) in found.iter().zip([1.58355630, 1.07847872, 1.05936938, 1.02130487])
        {
            assert!((found - expected).abs() < 1e-8, "{found} is not {expected}");
        }
    }

    #[test]
    fn quantiles_are_accurate_over_the_range_in_use() {
        for dimensions in [1, 2, 3, 10, 200] {
            for share in [0.5, 0.51, 0.75, COVERAGE, 0.99999] {
                let back = chi_squared(dimensions).cdf(chi_squared_quantile(dimensions, share));
                assert!((back - share).abs() < 1e-9, "{dimensions} dimensions at {share}: {back}");
            }
        }
    }
}
