//! Backplate splits static-camera video into background and foreground by robust PCA.

// Some functions serve only the window. The full build still finds what nothing uses.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

#[cfg(feature = "gui")]
mod app;
mod cli;
mod learn;
mod mask;
mod media;
mod pipeline;
mod plot;
mod progress;
mod raster;
mod robpca;
mod rpca;
mod scene;
mod simd;
mod staged;
mod table;

#[doc(hidden)]
pub use cli::run_command_line;
pub use pipeline::{Output, Report, Settings, SettingsError, SubtractError, Subtraction};
pub use progress::{Iteration, Monitor, Silent};
pub use robpca::{Directions, PrincipalComponents, Robpca, RobpcaError};
pub use rpca::{
    Decomposition, Element, Matrix, Parameter, Schedule, ScheduleError, SolveError, SolveOptions,
    Solver, Stop, solve,
};
