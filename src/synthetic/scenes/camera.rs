//! A camera that pans, zooms, rolls or is carried through a background larger than its picture.

use image::{GrayImage, RgbImage};

use super::canvas::Point;
use super::scene::{Scene, SceneFrame};

/// Where the camera looks at one frame. It moves steadily from each shot to the next.
#[derive(Debug, Clone, Copy)]
pub struct Shot {
    pub frame: usize,
    /// The point of the background that is in the middle of the picture.
    pub centre: Point,
    pub zoom: f32,
    /// In radians.
    pub roll: f32,
}

impl Scene {
    /// The point of the background that a frame shows at `point`. The scene must have shots.
    pub fn seen_at(&self, index: usize, point: Point) -> Point {
        let next = self.shots.partition_point(|shot| shot.frame <= index);
        let (from, to) =
            (self.shots[next.saturating_sub(1)], self.shots[next.min(self.shots.len() - 1)]);
        let share = index.saturating_sub(from.frame) as f32 / (to.frame - from.frame).max(1) as f32;
        let mix = |from: f32, to: f32| from + (to - from) * share;
        let (zoom, (sine, cosine)) = (mix(from.zoom, to.zoom), mix(from.roll, to.roll).sin_cos());
        let [x, y] = [point[0] - self.width as f32 / 2.0, point[1] - self.height as f32 / 2.0];
        let centre = [0, 1].map(|axis| mix(from.centre[axis], to.centre[axis]));
        // The lower half is ground, which comes closer towards the bottom, and so passes faster.
        let nearness = (2.0 * y / self.height as f32).max(0.0);
        let slide = self.parallax * nearness * (centre[0] - self.shots[0].centre[0]);
        [
            centre[0] + slide + (x * cosine - y * sine) / zoom,
            centre[1] + (x * sine + y * cosine) / zoom,
        ]
    }

    /// Draws the whole background with its actors, and then takes the frame's view of it.
    pub(super) fn shoot(&self, index: usize) -> SceneFrame {
        let (width, height) = self.background.dimensions();
        let still = Self { shots: Vec::new(), lights: Vec::new(), noise: 0.0, ..self.clone() };
        let world = Self { width: width as usize, height: height as usize, ..still }.frame(index);
        let place = |x: u32, y: u32| {
            let [x, y] = self.seen_at(index, [x as f32 + 0.5, y as f32 + 0.5]);
            [(x - 0.5).clamp(0.0, width as f32 - 1.0), (y - 0.5).clamp(0.0, height as f32 - 1.0)]
        };
        let (wide, high) = (self.width as u32, self.height as u32);
        let [picture, background] = [&world.picture, &world.background].map(|whole| {
            RgbImage::from_fn(wide, high, |x, y| {
                let [x, y] = place(x, y);
                image::imageops::interpolate_bilinear(whole, x, y).expect("the place is clamped")
            })
        });
        let mask = GrayImage::from_fn(wide, high, |x, y| {
            world.mask[place(x, y).map(|at| at.round() as u32).into()]
        });
        SceneFrame { picture, background, mask }
    }
}
