//! Generated footage whose true background and masks are known.
//!
//! Frames count from 0. Positions are in pixels from the top left of the unmoved picture.

mod actor;
mod camera;
mod canvas;
mod figures;
mod light;
mod presets;
mod render;
mod scene;
mod street;
#[cfg(test)]
mod tests;
mod write;

pub use actor::{Actor, Shape};
#[cfg(test)]
pub use camera::Shot;
pub use light::Light;
#[cfg(test)]
pub use scene::Pan;
pub use scene::Scene;
