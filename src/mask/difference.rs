//! How far each pixel is from the background, in units of what is tolerated there.

use super::Polarity;
use crate::media::{Planes, Sample};
use crate::raster::Grid;
use crate::rpca::simd;
use crate::scene::{Estimate, NOISE_STEPS_PER_LEVEL, round_small};

/// The score of a difference that is just tolerated.
pub const TOLERATED: u8 = 32;

/// The tolerated difference is `levels` + `sigmas` times the sample's noise.
#[derive(Debug, Clone, Copy)]
pub struct Tolerance {
    pub luma_levels: f32,
    pub chroma_levels: f32,
    pub sigmas: f32,
    pub polarity: Polarity,
}

/// The length of each pixel's difference in luma and chroma, each over its tolerance.
pub fn scores<T: Sample>(frame: &Planes, estimate: &Estimate, tolerance: &Tolerance) -> Grid<u8> {
    let format = &frame.format;
    let [seen, empty] = [frame, &estimate.background]
        .map(|planes| T::slice_of(&planes.samples).expect("one depth"));
    let [luma, u, v] = format.plane_ranges();
    let (width, chroma_width) = (format.width, format.chroma_size().0);
    let unit = estimate.levels.unit / f32::from(TOLERATED);
    let per_step = tolerance.sigmas * unit / NOISE_STEPS_PER_LEVEL;
    let (darker, lighter) =
        (tolerance.polarity != Polarity::Lighter, tolerance.polarity != Polarity::Darker);

    let mut result = Grid::filled(width, format.height, 0);
    let mut chroma = vec![[0.0_f32; 2]; width.div_ceil(2)];
    simd().dispatch(
        #[inline(always)]
        || {
            for y in 0..format.height {
                let row = |start: usize, length: usize, levels: f32| {
                    let samples = seen[start..][..length].iter().zip(&empty[start..][..length]);
                    samples.zip(&estimate.noise[start..][..length]).map(
                        move |((&seen, &empty), &noise)| {
                            let (seen, empty): (f32, f32) = (seen.into(), empty.into());
                            (seen - empty) / (levels * unit + per_step * f32::from(noise))
                        },
                    )
                };
                if y % 2 == 0 {
                    let [u, v] = [&u, &v].map(|plane| {
                        row(
                            plane.start + y / 2 * chroma_width,
                            chroma_width,
                            tolerance.chroma_levels,
                        )
                    });
                    for (pair, (u, v)) in chroma.iter_mut().zip(u.zip(v)) {
                        *pair = [u * u + v * v; 2];
                    }
                }
                let lumas = row(luma.start + y * width, width, tolerance.luma_levels);
                for ((score, luma), chroma) in
                    result.row_mut(y).iter_mut().zip(lumas).zip(chroma.as_flattened())
                {
                    let counts = (darker | (luma > 0.0)) & (lighter | (luma < 0.0));
                    let length = (luma * luma + chroma).sqrt();
                    let length = if length < 255.0 { length } else { 255.0 };
                    *score = if counts { round_small(length) as u8 } else { 0 };
                }
            }
        },
    );
    result
}
