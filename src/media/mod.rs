//! The only place that knows FFmpeg and image files: frames in, frames out.

mod frame;

pub use frame::{ColourMatrix, Depth, Format, Frame, Planes, Sample, Samples};
