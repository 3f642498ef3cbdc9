//! Why principal components could not be found.

/// Why principal components could not be found.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RobpcaError {
    /// A parameter is out of its range.
    #[error("{name} is {value}, but must be {allowed}")]
    #[non_exhaustive]
    Parameter { name: &'static str, value: String, allowed: &'static str },
    /// The values do not make whole rows.
    #[error("{values} values do not make whole rows of {columns}")]
    #[non_exhaustive]
    Shape { values: usize, columns: usize },
    /// A value is not finite, or too large to square. Rows and columns count from 0.
    #[error(
        "the value {value:e} is not a finite number under 1e150: correct it, or remove its row"
    )]
    #[non_exhaustive]
    Value { row: usize, column: usize, value: f64 },
    /// There are fewer than three observations.
    #[error("at least 3 observations are needed, and there are {0}")]
    TooFewObservations(usize),
    /// There are both too many observations and too many variables.
    #[error(
        "{observations} observations of {variables} variables are too many: \
         one of the two must be at most {limit}"
    )]
    #[non_exhaustive]
    TooLarge { observations: usize, variables: usize, limit: usize },
    /// So many observations are equal that the ones to be kept have no spread.
    #[error(
        "most observations are equal, or too close to tell apart, so there is no spread to \
         analyse: remove the repeats, or raise alpha"
    )]
    NoSpread,
    /// A singular value decomposition did not converge.
    #[error("the singular value decomposition did not converge: scale the variables")]
    NotConverged,
    /// The [`Monitor`](crate::Monitor) asked to stop.
    #[error("cancelled")]
    Cancelled,
}
