//! Backplate splits static-camera video into background and foreground by robust PCA.

mod cli;
mod media;
mod plot;
mod progress;
mod staged;
mod table;

#[doc(hidden)]
pub use cli::run_command_line;
pub use progress::{Iteration, Monitor, Silent};
