//! Learning LRPCA's schedules, and the problems and scenes to learn them on.

mod load;
pub(crate) mod scenes;
pub(crate) mod synthetic;

pub(crate) use load::{LoadScheduleError, load_schedule};
