//! Backplate splits static-camera video into background and foreground by robust PCA.

mod cli;
mod learn;
mod media;
mod pipeline;
mod plot;
mod progress;
mod robpca;
mod rpca;
mod staged;
mod table;

#[doc(hidden)]
pub use cli::run_command_line;
pub use progress::{Iteration, Monitor, Silent};
pub use robpca::{Directions, PrincipalComponents, Robpca, RobpcaError};
pub use rpca::{
    Decomposition, Element, Matrix, Parameter, Schedule, ScheduleError, SolveError, SolveOptions,
    Solver, Stop, solve,
};
