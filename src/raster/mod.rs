//! Small tools for pictures: dense grids, and sets of pixels stored as runs.

mod grid;
mod morphology;
mod shape;

pub use grid::{Grid, quantile};
pub use shape::{Bounds, Run, Shape};
