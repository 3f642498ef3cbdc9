//! Cameras that pan, tilt, zoom or are carried.
//!
//! | step | where |
//! |---|---|
//! | notice, from a few frames, that the camera may move | `tiles`, `lookout`, `travel` |
//! | follow it frame by frame, and tell where it rests | `route`, `strays`, `landmarks`, `stretches` |
//! | find what moves against the scenery | `flow`, `register`, `bend`, `movers` |
//! | warp other frames onto a frame, for its background | `choice`, `layer`, `backdrop` |
//! | weigh both, pixel by pixel | `odds`, `restless` |
//! | show the whole empty scene | `panorama` |
//! | do the same live, from past frames only | `follower` |

mod backdrop;
mod bend;
mod choice;
mod flow;
mod follower;
mod homography;
mod landmarks;
mod lanes;
mod layer;
mod locate;
mod lookout;
mod mesh;
mod movers;
mod odds;
mod overlay;
mod panorama;
mod patch;
mod picture;
mod reduction;
mod register;
mod restless;
mod route;
mod scene;
mod smooth;
mod strays;
mod stretches;
mod study;
#[cfg(test)]
mod tests;
mod thumbnails;
mod tiles;
mod travel;
mod tuning;
mod vote_blocks;

pub use choice::REACH;
pub use follower::Follower;
pub use lookout::{Lookout, turned};
pub use odds::Odds;
pub use panorama::{Canvas, Panorama};
pub use picture::Picture;
pub use reduction::Reduction;
pub use route::{Glimpse, Route};
pub use scene::SceneMap;
pub use stretches::Stretch;
pub use study::{Separation, Study};
