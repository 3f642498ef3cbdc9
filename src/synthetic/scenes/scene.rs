//! What a generated clip shows.

use std::ops::Range;

use image::{GrayImage, RgbImage};

use super::camera::Shot;
use super::{Actor, Light};

/// A description of a clip. Start from [`Scene::empty`], and set fields.
#[derive(Debug, Clone)]
pub struct Scene {
    pub width: usize,
    pub height: usize,
    pub frames: usize,
    /// Image files hold no rate, so whoever reads a written scene must be told any but the usual.
    pub fps: f64,
    /// Seeds the noise, the shake and the actors' textures.
    pub seed: u64,
    /// Standard deviation of the Gaussian noise in each channel, in grey levels.
    pub noise: f32,
    /// The empty scene in unchanged light. It is mirrored where the camera looks past its edges.
    pub background: RgbImage,
    pub lights: Vec<Light>,
    /// Each frame is displaced by up to so many pixels along each axis.
    pub shake: f32,
    pub pan: Option<Pan>,
    /// In order of time. With any, `shake` and `pan` move the whole background instead.
    pub shots: Vec<Shot>,
    /// How much faster the picture's bottom edge passes than its upper half, as the shots move.
    pub parallax: f32,
    pub actors: Vec<Actor>,
    /// With a quality, [`Scene::write`] stores the pictures as JPEG instead of PNG.
    pub jpeg_quality: Option<u8>,
}

/// The camera moves steadily during `frames`, and stays there. An empty range is a cut at its start.
#[derive(Debug, Clone)]
pub struct Pan {
    pub frames: Range<usize>,
    pub by: [f32; 2],
}

/// One frame of a [`Scene`], with its truth.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneFrame {
    pub picture: RgbImage,
    /// The picture with no actors, shadows or noise.
    pub background: RgbImage,
    /// 255 where an actor covers at least half of a pixel, and 0 elsewhere.
    pub mask: GrayImage,
}
