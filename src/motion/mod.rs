//! Cameras that pan, tilt, zoom or are carried.

mod homography;
mod scene;

pub use scene::SceneMap;
