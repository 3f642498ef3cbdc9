//! Reads what a moving camera's masks need: its route, and the frames around each frame.

mod span;
mod tour;
mod watch;

pub use span::{Span, SpanReader};
pub use tour::Tour;
pub use watch::{suspects_motion, turned_view};
