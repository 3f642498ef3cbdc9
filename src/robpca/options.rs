//! The parameters of ROBPCA.

use std::str::FromStr;

use super::RobpcaError;

/// As in `rospca`.
const MAX_DIRECTIONS: usize = 10_000_000;

/// ROBPCA's parameters. The defaults give the answer of R's `rospca::robpca`.
///
/// ```
/// use backplate::{Robpca, Silent};
///
/// // Forty rows near the line y = 2x, and one far from it.
/// let mut values = Vec::new();
/// for row in 0..40 {
///     let x = f64::from(row);
///     values.extend([x, 2.0 * x + x.sin()]);
/// }
/// values.extend([500.0, -500.0]);
///
/// let mut robpca = Robpca::default();
/// robpca.k = Some(1);
/// let fit = robpca.fit(&values, 2, &Silent)?;
///
/// let slope = fit.loadings()[1] / fit.loadings()[0];
/// assert!((slope - 2.0).abs() < 0.05);
/// assert!(fit.is_outlier(40) && !fit.is_outlier(20));
/// # Ok::<(), backplate::RobpcaError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Robpca {
    /// The number of components. `None` takes the fewest that hold 80% of the variance.
    pub k: Option<usize>,
    /// The most components that are chosen when `k` is `None`.
    pub kmax: usize,
    /// The share of the observations that is trusted, from 0.5 to 1. `None` is about 0.75.
    ///
    /// As in R, the size of the trusted subset follows `kmax` when this is `None`, and `k` when
    /// both are given. So `Some(0.75)` may differ a little from `None`.
    pub alpha: Option<f64>,
    /// The directions in which outlyingness is measured.
    pub directions: Directions,
    /// Starts the generators of directions and of FAST-MCD's subsets. 10 draws R's directions.
    pub seed: u32,
}

impl Default for Robpca {
    fn default() -> Self {
        Self { k: None, kmax: 10, alpha: None, directions: Directions::Auto, seed: 10 }
    }
}

impl Robpca {
    pub(crate) fn check(&self) -> Result<(), RobpcaError> {
        let refuse = |name, value: &dyn ToString, allowed| {
            Err(RobpcaError::Parameter { name, value: value.to_string(), allowed })
        };
        match *self {
            Self { k: Some(0), .. } => refuse("k", &0, "at least 1"),
            Self { kmax: 0, .. } => refuse("kmax", &0, "at least 1"),
            Self { alpha: Some(alpha), .. } if !(0.5..=1.0).contains(&alpha) => {
                refuse("alpha", &alpha, "from 0.5 to 1")
            }
            Self { directions: Directions::Count(0), .. } => refuse("directions", &0, "at least 1"),
            _ => Ok(()),
        }
    }
}

/// How many directions, each through two observations, are searched for outliers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Directions {
    /// All pairs up to 500 observations, and 5000 of them above.
    Auto,
    /// All pairs. More than ten million are refused.
    All,
    /// So many random pairs, or all pairs where those are fewer.
    Count(usize),
}

impl Directions {
    pub(super) fn count(self, observations: usize) -> Result<usize, RobpcaError> {
        let pairs = pair_count(observations);
        let count = match self {
            Self::Auto if observations > 500 => 5000,
            Self::Auto | Self::All => pairs,
            Self::Count(count) => count.min(pairs),
        };
        if count > MAX_DIRECTIONS {
            let allowed = "at most ten million (5000 are usually enough)";
            return Err(RobpcaError::Parameter {
                name: "directions",
                value: count.to_string(),
                allowed,
            });
        }
        Ok(count)
    }
}

/// Reads `auto`, `all` or a number.
impl FromStr for Directions {
    type Err = RobpcaError;

    fn from_str(text: &str) -> Result<Self, RobpcaError> {
        match (text.to_lowercase().as_str(), text.parse()) {
            ("auto", _) => Ok(Self::Auto),
            ("all", _) => Ok(Self::All),
            (_, Ok(count @ 1..)) => Ok(Self::Count(count)),
            _ => Err(RobpcaError::Parameter {
                name: "directions",
                value: text.to_owned(),
                allowed: "all, auto or a whole number above 0",
            }),
        }
    }
}

pub(super) fn pair_count(observations: usize) -> usize {
    observations.saturating_mul(observations - 1) / 2
}
