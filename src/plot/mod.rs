//! Charts, described as data and rendered to SVG or PNG.

mod annotations;
mod chart;
mod colour;
mod draw;
mod render;
mod scale;

pub use annotations::Annotations;
pub use chart::{Axis, AxisKind, Chart, Rule, Series, Style};
pub use colour::{Colour, PALETTE, ramp};
pub use render::ImageFormat;
pub use scale::{round_step, tick_label};

#[cfg(test)]
mod tests;
