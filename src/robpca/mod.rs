//! ROBPCA (Hubert, Rousseeuw and Vanden Branden, Technometrics 2005), as R's `rospca` computes it,
//! and classical PCA to set beside it.
//!
//! Inside this module a set of points is a matrix with one point in each column.

mod axes;
mod components;
mod consistency;
mod embedding;
mod error;
mod gram;
mod mcd;
mod options;
mod outlyingness;
mod subspace;
mod univariate;

pub use components::PrincipalComponents;
pub use embedding::most_central;
pub use error::RobpcaError;
pub use options::{Directions, Robpca};
pub use univariate::{mean_and_deviation, median};

#[cfg(test)]
mod tests;
