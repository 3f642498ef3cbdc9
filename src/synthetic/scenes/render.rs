//! From a scene's description to one frame: view, shadows, actors, light, noise.

use std::sync::LazyLock;

use image::{GrayImage, RgbImage};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::canvas::{Point, hash, speck};
use super::figures::Figure;
use super::light::ramp;
use super::scene::{Scene, SceneFrame};

/// Each row of a frame takes its noise from a random place here, which is far quicker than
/// drawing it afresh.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    ChaCha8Rng::seed_from_u64(0).sample_iter(StandardNormal).take(1 << 19).collect()
});

impl Scene {
    /// Frame `index`, which depends on no other.
    pub fn frame(&self, index: usize) -> SceneFrame {
        if !self.shots.is_empty() {
            let mut frame = self.shoot(index);
            self.expose(index, [0.0; 2], &mut frame.picture, &mut frame.background);
            return frame;
        }
        let camera = self.camera(index);
        let mut background = self.view(camera);
        let mut picture = background.clone();
        let mut mask = GrayImage::new(self.width as u32, self.height as u32);

        let mut figures = Vec::new();
        for (number, actor) in self.actors.iter().enumerate() {
            let Some(mut pose) = actor.pose(index) else { continue };
            pose.centre = [0, 1].map(|axis| pose.centre[axis] - camera[axis]);
            let figure = Figure::new(actor, &pose, hash(self.seed, number as u64, 0));
            if let Some(light_left) = actor.shadow {
                cast_shadow(&figure, light_left, &mut picture);
            }
            figures.push(figure);
        }
        // What stands lower in the picture is nearer.
        figures.sort_by(|a, b| a.ground.total_cmp(&b.ground));
        figures.iter().for_each(|figure| draw(figure, &mut picture, &mut mask));

        self.expose(index, camera, &mut picture, &mut background);
        SceneFrame { picture, background, mask }
    }

    /// The point of the scene that is at the picture's top left corner.
    fn camera(&self, index: usize) -> Point {
        [0, 1].map(|axis| {
            let pan = self.pan.as_ref();
            let panned =
                pan.map_or(0.0, |it| it.by[axis] * ramp(index, it.frames.start, it.frames.len()));
            panned + self.shake * speck(self.seed, [index as f32, axis as f32])
        })
    }

    /// The background as the camera sees it, interpolated between pixels.
    fn view(&self, camera: Point) -> RgbImage {
        let (size, world) = ((self.width as u32, self.height as u32), &self.background);
        if camera == [0.0; 2] && world.dimensions() == size {
            return world.clone();
        }
        let mirrored = |count: u32, from: f32, side: u32| -> Vec<u32> {
            let place = |at| (i64::from(at) + from.floor() as i64).rem_euclid(2 * i64::from(side));
            (0..=count).map(|at| place(at) as u32).map(|at| at.min(2 * side - 1 - at)).collect()
        };
        let columns = mirrored(size.0, camera[0], world.width());
        let rows = mirrored(size.1, camera[1], world.height());
        let [right, down] = camera.map(|at| at - at.floor());
        RgbImage::from_fn(size.0, size.1, |x, y| {
            let mut sum = [0.5; 3];
            for (&row, down) in rows[y as usize..].iter().zip([1.0 - down, down]) {
                for (&column, right) in columns[x as usize..].iter().zip([1.0 - right, right]) {
                    let pixel = world.get_pixel(column, row);
                    (0..3).for_each(|at| sum[at] += down * right * f32::from(pixel[at]));
                }
            }
            sum.map(|channel| channel as u8).into()
        })
    }

    /// Applies the light to both pictures, and the noise to the first.
    fn expose(&self, index: usize, camera: Point, picture: &mut [u8], background: &mut [u8]) {
        let length = 3 * self.width;
        let lights = self.lights.iter().filter(|light| light.strength(index) > 0.0).map(|light| {
            let columns = (0..self.width).map(|x| light.reach(0, x as f32 + camera[0]));
            let extra = light.gain.map(|gain| (gain - 1.0) * light.strength(index));
            (light, columns.flat_map(|reach| extra.map(|extra| extra * reach)).collect())
        });
        let lights: Vec<(_, Vec<f32>)> = lights.collect();
        let mut gains = vec![1.0; length];
        let rows = picture.chunks_mut(length).zip(background.chunks_mut(length));
        for (y, (picture, background)) in rows.enumerate() {
            gains.fill(1.0);
            for (light, extras) in &lights {
                let reach = light.reach(1, y as f32 + camera[1]);
                gains.iter_mut().zip(extras).for_each(|(gain, extra)| *gain *= 1.0 + extra * reach);
            }
            let start = hash(hash(self.seed, 0, 1), index as u64, y as u64) as usize;
            let noise = &NOISE[start % (NOISE.len() - length)..];
            for ((value, gain), noise) in picture.iter_mut().zip(&gains).zip(noise) {
                *value = quantise(f32::from(*value) * gain + self.noise * noise);
            }
            for (value, gain) in background.iter_mut().zip(&gains) {
                *value = quantise(f32::from(*value) * gain);
            }
        }
    }
}

/// Adding 2²³ leaves the rounded value in the low bits, which vectorises where a cast does not.
fn quantise(value: f32) -> u8 {
    (value.clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8
}

/// The pixels of a picture of `size` that lie within `bounds`, with their centres.
fn pixels_in(bounds: [f32; 4], size: (u32, u32)) -> impl Iterator<Item = (u32, u32, Point)> {
    let [left, top, right, bottom] = bounds.map(|side| side as u32);
    (top..bottom.min(size.1)).flat_map(move |y| {
        (left..right.min(size.0)).map(move |x| (x, y, [x as f32 + 0.5, y as f32 + 0.5]))
    })
}

fn cast_shadow(figure: &Figure, light_left: f32, picture: &mut RgbImage) {
    let Figure { bounds: [left, top, right, _], ground, lean, ref canvas } = *figure;
    let bounds =
        [left, ground, right + lean[0] * (ground - top), ground + lean[1] * (ground - top)];
    for (x, y, centre) in pixels_in(bounds, picture.dimensions()) {
        // A row of the shadow holds several of the figure's.
        let covered = [-0.375, -0.125, 0.125, 0.375].map(|offset| {
            let height = (centre[1] + offset - ground) / lean[1];
            if height < 0.0 {
                0.0
            } else {
                canvas.at([centre[0] - lean[0] * height, ground - height]).1
            }
        });
        let light = 1.0 - (1.0 - light_left) * covered.iter().sum::<f32>() / 4.0;
        let pixel = picture.get_pixel_mut(x, y);
        pixel.0 = pixel.0.map(|channel| quantise(f32::from(channel) * light));
    }
}

fn draw(figure: &Figure, picture: &mut RgbImage, mask: &mut GrayImage) {
    for (x, y, centre) in pixels_in(figure.bounds, picture.dimensions()) {
        let ((colour, covered), pixel) = (figure.canvas.at(centre), picture.get_pixel_mut(x, y));
        pixel.0 = [0, 1, 2].map(|at| quantise(colour[at] + f32::from(pixel[at]) * (1.0 - covered)));
        if covered >= 0.5 {
            mask.put_pixel(x, y, [255].into());
        }
    }
}
