//! Scenes to start from.

use image::RgbImage;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::canvas::{Canvas, Form, mottle, scaled};
use super::{Actor, Light, Scene, Shape, street};
use crate::media::DEFAULT_FPS;

impl Scene {
    /// The length of [`Scene::demo`]: ten seconds at the rate of a folder of images.
    pub const DEMO_FRAMES: usize = 250;

    /// A textured background, mostly between levels 60 and 190, with noise of 2 levels.
    pub fn empty(width: usize, height: usize, frames: usize, seed: u64) -> Self {
        Self::before(texture(width, height, seed), frames, seed)
    }

    fn before(background: RgbImage, frames: usize, seed: u64) -> Self {
        Self {
            width: background.width() as usize,
            height: background.height() as usize,
            frames,
            fps: DEFAULT_FPS,
            seed,
            noise: 2.0,
            background,
            lights: Vec::new(),
            shake: 0.0,
            pan: None,
            shots: Vec::new(),
            parallax: 0.0,
            actors: Vec::new(),
            jpeg_quality: None,
        }
    }

    /// A still camera, with the noise, the light and the crowd all drawn from `seed`.
    pub fn random(width: usize, height: usize, frames: usize, seed: u64) -> Self {
        let mut scene = Self::empty(width, height, frames, seed);
        let mut random = ChaCha8Rng::seed_from_u64(!seed);
        scene.noise = random.random_range(0.5..5.0);
        let (start, columns) = (random.random_range(0..frames), random.random_range(0..width));
        let lit = [columns / 2..columns / 2 + width / 2, 0..height];
        let lights = [
            (0.6, Light::drift(frames, random.random_range(0.7..1.25))),
            (0.25, Light::sudden(random.random_range(0..frames), random.random_range(0.8..1.2))),
            (0.25, Light::lamp(start..start + frames / 3, lit, random.random_range(1.1..1.3))),
        ];
        scene.lights.extend(
            lights.into_iter().filter(|&(odds, _)| random.random_bool(odds)).map(|(_, it)| it),
        );
        let count = random.random_range(1..=12);
        scene.actors = (0..count).map(|_| scene.random_actor(&mut random)).collect();
        scene
    }

    /// Crosses the picture, and may rest on the way.
    fn random_actor(&self, random: &mut ChaCha8Rng) -> Actor {
        let (shape, aspect) =
            [(Shape::Ellipse, 1.4), (Shape::Box, 0.8), (Shape::Person, 0.4), (Shape::Car, 2.5)]
                [random.random_range(0..4)];
        let high = (self.height as f32 * random.random_range(0.08..0.35)).max(3.0);
        let size = [(high * aspect).ceil(), high];
        let mut ends = [-size[0], self.width as f32 + size[0]];
        ends.rotate_left(random.random_range(0..2));
        let mut place = |side: usize| side as f32 * random.random_range(0.1..0.9);
        let (x, ys) = (place(self.width), [(); 3].map(|()| place(self.height)));
        let mut span = |most: f32| (self.frames as f32 * random.random_range(0.0..most)) as usize;
        let start = span(0.6);
        let stop = start + self.frames / 10 + span(0.3);
        let resume = stop + span(0.6).saturating_sub(self.frames * 3 / 10);
        let end = resume + self.frames / 10 + span(0.3);
        let path =
            [(start, ends[0], ys[0]), (stop, x, ys[1]), (resume, x, ys[1]), (end, ends[1], ys[2])];
        let actor = Actor::new(shape, size.map(|side| side as usize), random.random(), &path);
        if random.random_bool(0.4) { actor.with_shadow() } else { actor }
    }

    /// A street, 640×360, with passers-by, someone who waits, traffic and a passing cloud.
    pub fn demo() -> Self {
        let person = |height: usize, colour, path: &[_]| {
            Actor::new(Shape::Person, [height * 2 / 5, height], colour, path).with_shadow()
        };
        let car = |length: usize, colour, path: &[_]| {
            Actor::new(Shape::Car, [length, length * 2 / 5], colour, path).with_shadow()
        };
        let waits = [(0, 150., 178.), (70, 282., 196.), (160, 282., 196.), (249, 452., 186.)];
        let actors = vec![
            person(56, [206, 48, 44], &waits),
            person(52, [34, 98, 178], &[(0, 575., 164.), (249, 70., 158.)]),
            person(58, [236, 178, 36], &[(0, 440., 200.), (235, -70., 198.)]),
            person(54, [28, 128, 118], &[(15, -60., 172.), (249, 410., 168.)]),
            person(55, [112, 62, 150], &[(60, 660., 184.), (249, 290., 176.)]),
            person(38, [240, 112, 32], &[(70, 660., 199.), (249, 310., 191.)]),
            car(122, [196, 40, 40], &[(0, 96., 296.), (70, 720., 296.)]),
            car(118, [232, 234, 238], &[(20, 710., 252.), (115, -110., 252.)]),
            car(124, [36, 92, 172], &[(90, -110., 295.), (185, 720., 295.)]),
            car(114, [238, 186, 40], &[(150, 710., 253.), (245, -110., 253.)]),
            car(122, [40, 124, 92], &[(205, -110., 296.), (300, 720., 296.)]),
        ];
        let scene = Self::before(street::paint(), Self::DEMO_FRAMES, 1);
        let at = |seconds: f64| (seconds * scene.fps) as usize;
        let evening = Light { gain: [1.04, 1.0, 0.94], ..Light::drift(Self::DEMO_FRAMES, 1.0) };
        let cloud =
            Light { frames: at(5.4)..at(7.6), fade: at(1.6), gain: [0.82, 0.84, 0.89], area: None };
        Self { lights: vec![evening, cloud], actors, jpeg_quality: Some(93), ..scene }
    }
}

/// Patches of muted colour with sharp edges, under detail at several scales.
fn texture(width: usize, height: usize, seed: u64) -> RgbImage {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut canvas = Canvas::new([0.0; 2], [width, height]);
    let (width, height) = (width as f32, height as f32);
    for patch in 0..9 {
        let [x, y] = [width, height].map(|side| side * random.random::<f32>());
        let [wide, high] = [width, height].map(|side| side * random.random_range(0.05..0.2));
        let sides = if patch == 0 {
            [0.0, 0.0, width, height]
        } else {
            [x - wide, y - high, x + wide, y + high]
        };
        let grey = random.random_range(95.0..150.0);
        let colour = [(); 3].map(|()| grey + random.random_range(-14.0..14.0));
        canvas.paint(Form::Block(sides, 0.0), |point| {
            let detail = [(23.0, 0.12), (6.0, 0.08), (2.0, 0.05)]
                .map(|(size, share)| share * mottle(seed, point, size));
            scaled(colour, 1.0 + detail.iter().sum::<f32>())
        });
    }
    canvas.into_image()
}
