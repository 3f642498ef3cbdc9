//! Learning LRPCA's schedules, and the problems and scenes to learn them on.

mod adam;
mod families;
mod footage;
mod gradient;
mod load;
mod problem;
pub(crate) mod scenes;
pub(crate) mod synthetic;
mod train;

pub(crate) use footage::{ClipSample, FRAMES, noise_of, slow_solve};
pub(crate) use load::{LoadScheduleError, load_schedule};
pub(crate) use problem::{Approach, Problem, ProblemSet};
pub(crate) use train::{Course, Loss, train};
