//! Another frame, warped and exposed to match the one whose background is wanted.

use pulp::{Scalar, Simd};

use super::bend::Bend;
use super::flow::Template;
use super::homography::Homography;
use super::lanes::{LANES, Lanes};
use super::mesh::{Mesh, Taps};
use super::patch::SIDE;
use super::picture::{Picture, STEPS, channel_of};
use super::register::{EVEN_TRUST, Registration};
use super::tuning::backdrop::{
    EXPOSURE_ROWS, LEAST_SUPPORT, MOVER_WEIGHT, PATCHES, SUPPORT_TOLERANCE,
};
use crate::image::quantile;

/// Y, U, V and the weight of a few pixels.
pub type Block<S> = [Lanes<S>; 4];

/// The fourth channel of a pixel that surely moves. That of scenery is 0.
pub const MOVING: f32 = 1024.0;

/// Another frame, registered to the one whose background is wanted.
pub struct Layer<'a> {
    picture: &'a Picture,
    mesh: Mesh,
    /// From the picture's steps to the frame's levels, for each channel.
    gains: [f32; 3],
    offsets: [f32; 3],
    pub weight: f32,
}

impl<'a> Layer<'a> {
    /// `None` if it cannot be registered. `template` is that of `frame`.
    pub fn register(
        frame: &Picture,
        template: &Template,
        picture: &'a Picture,
        guess: Homography,
        weight: f32,
    ) -> Option<Self> {
        let stride = (frame.values.len() / PATCHES).isqrt().clamp(SIDE, 2 * SIDE);
        let registration =
            Registration::new(template, &channel_of(picture, 0), guess, stride, EVEN_TRUST)?;
        let support = registration.support(SUPPORT_TOLERANCE);
        if support < LEAST_SUPPORT {
            return None;
        }
        let is_scenery =
            |[x, y]: [f32; 2]| f32::from(frame[(x as usize, y as usize)][3]) < MOVING / 2.0;
        let mesh = Bend::fit(&registration, is_scenery).mesh(&registration);
        Self::exposed_like(frame, picture, mesh, weight * support * support)
    }

    /// Matches the mean and the spread of each channel, over the scenery that both show.
    fn exposed_like(
        frame: &Picture,
        picture: &'a Picture,
        mesh: Mesh,
        weight: f32,
    ) -> Option<Self> {
        let (mut taps, mut row) = (Taps::default(), vec![[0.0; 4]; frame.width]);
        let mut pairs = Vec::new();
        for y in (0..EXPOSURE_ROWS).map(|at| (2 * at + 1) * frame.height / (2 * EXPOSURE_ROWS)) {
            mesh.tap(y, picture, &mut taps);
            taps.read(Scalar::new(), picture, &mut row);
            let shown = (0..frame.width).step_by(6).filter(|&x| taps.shown[x] > 0.0);
            let both = shown.map(|x| (row[x], frame[(x, y)].map(f32::from)));
            pairs.extend(both.filter(|(theirs, ours)| theirs[3] + ours[3] < MOVING / 2.0));
        }
        let line = |channel: usize| {
            line_through(&Vec::from_iter(pairs.iter().map(|(a, b)| [a[channel], b[channel]])))
        };
        let lines = [line(0)?, line(1)?, line(2)?];
        let [gains, offsets] = [0, 1].map(|at| lines.map(|line| line[at] / STEPS));
        Some(Self { picture, mesh, gains, offsets, weight })
    }

    /// Y, U and V of the pixel nearest to one of the frame's, if it shows that place.
    pub fn colour(&self, x: usize, y: usize) -> Option<[f32; 3]> {
        let [x, y] = self.mesh.at(x, y).map(|at| usize::try_from(at.round() as i32).ok());
        let (x, y) =
            (x.filter(|&x| x < self.picture.width)?, y.filter(|&y| y < self.picture.height)?);
        let pixel = self.picture[(x, y)];
        Some([0, 1, 2].map(|at| f32::from(pixel[at]) * self.gains[at] + self.offsets[at]))
    }

    /// Y, U, V and the weight of each pixel in a row.
    #[inline(always)]
    pub fn read<S: Simd>(
        &self,
        simd: S,
        y: usize,
        taps: &mut Taps,
        pixels: &mut [[f32; 4]],
        blocks: &mut [Block<S>],
    ) {
        self.mesh.tap(y, self.picture, taps);
        taps.read(simd, self.picture, pixels);
        let inputs = pixels.as_chunks::<LANES>().0.iter().zip(taps.shown.as_chunks::<LANES>().0);
        for (block, (pixels, shown)) in blocks.iter_mut().zip(inputs) {
            for lane in 0..LANES {
                for channel in 0..3 {
                    block[channel].values[lane] =
                        pixels[lane][channel] * self.gains[channel] + self.offsets[channel];
                }
                let moves = pixels[lane][3] * (1.0 - MOVER_WEIGHT) / MOVING;
                block[3].values[lane] = shown[lane] * self.weight * (1.0 - moves);
            }
        }
    }
}

/// The gain and offset from the first of each pair to the second, by trimmed moments.
fn line_through(pairs: &[[f32; 2]]) -> Option<[f32; 2]> {
    /// Keeps the gain of a flat channel near 1.
    const LEAST_SPREAD: f32 = 2.0 * STEPS;
    let mut line = [1.0, quantile(&mut Vec::from_iter(pairs.iter().map(|[x, y]| y - x)), 0.5)];
    for _ in 0..2 {
        let miss = |[x, y]: [f32; 2]| (line[0] * x + line[1] - y).abs();
        let limit = 3.0 * quantile(&mut Vec::from_iter(pairs.iter().copied().map(miss)), 0.5);
        let close = Vec::from_iter(pairs.iter().filter(|&&pair| miss(pair) <= limit + STEPS));
        let moments = |axis: usize| {
            let mean = close.iter().map(|pair| pair[axis]).sum::<f32>() / close.len() as f32;
            let squares = close.iter().map(|pair| (pair[axis] - mean).powi(2)).sum::<f32>();
            (mean, (squares / close.len() as f32 + LEAST_SPREAD.powi(2)).sqrt())
        };
        let (from, to) = (moments(0), moments(1));
        line = [to.1 / from.1, to.0 - from.0 * to.1 / from.1];
    }
    line[1].is_finite().then_some(line)
}
