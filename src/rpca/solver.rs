//! The methods, by name, and what each can be told.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::start::Start;
use super::svd::OVERSAMPLING;
use super::{SolveError, alt_proj, lrpca, pcp, robpca, scaled_gd};

/// A method of splitting a matrix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[non_exhaustive]
pub enum Solver {
    /// Learned robust PCA (Cai, Liu and Yin, 2021).
    #[default]
    Lrpca,
    /// Scaled gradient descent (Tong, Ma and Chi, 2021).
    ScaledGd,
    /// Alternating projections (Netrapalli, Niranjan, Sanghavi, Anandkumar and Jain, 2014).
    AltProj,
    /// Principal component pursuit (Candès, Li, Ma and Wright, 2011).
    Pcp,
    /// ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005), which resists whole outlying columns.
    Robpca,
    /// Classical PCA around the mean column, which is not robust.
    Pca,
}

/// A number that one solver takes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in [`SolveOptions::params`](super::SolveOptions::params).
    pub key: &'static str,
    /// What it does, in one line.
    pub help: &'static str,
    /// Its value when none is given.
    pub default: f64,
    /// The values that are accepted.
    pub range: RangeInclusive<f64>,
}

impl Solver {
    /// Every solver.
    pub const ALL: &'static [Self] =
        &[Self::Lrpca, Self::ScaledGd, Self::AltProj, Self::Pcp, Self::Robpca, Self::Pca];

    /// The name as papers write it. In lower case it is the name on the command line.
    pub fn label(self) -> &'static str {
        match self {
            Self::Lrpca => "LRPCA",
            Self::ScaledGd => "ScaledGD",
            Self::AltProj => "AltProj",
            Self::Pcp => "PCP",
            Self::Robpca => "ROBPCA",
            Self::Pca => "PCA",
        }
    }

    /// The solver's own parameters.
    pub fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::Lrpca => lrpca::PARAMETERS,
            Self::ScaledGd => scaled_gd::PARAMETERS,
            Self::AltProj => alt_proj::PARAMETERS,
            Self::Pcp => pcp::PARAMETERS,
            Self::Robpca => robpca::PARAMETERS,
            Self::Pca => &[],
        }
    }

    /// The most memory that a solve of 8-bit, 16-bit or `f32` data takes beyond the matrix itself,
    /// with room for a copy of L in `f32`. For PCP, `rank` is the rank that it finds.
    pub fn working_bytes(self, rows: usize, columns: usize, rank: usize) -> u64 {
        let start = Start::tall_bytes(rows, columns, rank);
        let (rows, columns, rank) = (rows as u64, columns as u64, rank as u64);
        // Each of up to 64 strips of rows has its own sums for the columns.
        let sums = |width: u64| 8 * width * 64 * columns;
        let thin = |width: u64| 8 * width * rows + sums(width);
        let svd = |wanted: u64| 3 * thin(wanted + OVERSAMPLING as u64);
        let descent = start.max(12 * rank * rows) + 2 * sums(rank + OVERSAMPLING as u64);
        match self {
            Self::Lrpca => descent,
            Self::ScaledGd => descent + 2 * thin(1) + 2 * rows * columns,
            // These two keep the last SVD and its factors while they find the next.
            Self::AltProj => svd(rank + 1) + thin(2 * rank + 3),
            Self::Pcp => svd(rank) + thin(2 * rank + 2) + 4 * rows * columns,
            Self::Robpca => thin(2 * rank + 4) + robpca::square_bytes(rows, columns),
            Self::Pca => svd(rank) + thin(2 * rank + 3),
        }
    }
}

impl fmt::Display for Solver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.label().to_lowercase())
    }
}

impl FromStr for Solver {
    type Err = SolveError;

    fn from_str(name: &str) -> Result<Self, SolveError> {
        let found =
            Self::ALL.iter().find(|solver| solver.label().eq_ignore_ascii_case(name.trim()));
        found.copied().ok_or_else(|| {
            let names: Vec<String> = Self::ALL.iter().map(Self::to_string).collect();
            SolveError::Option(format!("`{name}` is no solver: choose from {}", names.join(", ")))
        })
    }
}

impl TryFrom<String> for Solver {
    type Error = SolveError;

    fn try_from(name: String) -> Result<Self, SolveError> {
        name.parse()
    }
}
