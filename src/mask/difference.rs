//! How far each pixel is from the background.

use super::Polarity;
use super::tuning::decide::{SWAY_REACH, TOLERATED};
use crate::background::{Estimate, NOISE_STEPS_PER_LEVEL, Plane, energy, round_small};
use crate::image::{Format, Grid, Planes, Sample};
use crate::simd::vectorised;

/// The tolerated difference is `levels` + `sigmas` times the sample's noise.
#[derive(Debug, Clone, Copy)]
pub struct Tolerance {
    pub luma_levels: f32,
    pub chroma_levels: f32,
    pub sigmas: f32,
    pub polarity: Polarity,
}

/// A frame beside its background.
pub struct Difference<'a, T> {
    pub estimate: &'a Estimate,
    seen: &'a [T],
    empty: &'a [T],
    per_unit: f32,
}

/// One pixel, in grey levels from black and from neutral.
pub struct Pixel {
    pub seen: [f32; 3],
    pub empty: [f32; 3],
    pub chroma_noise: f32,
}

impl Pixel {
    pub fn lighter_by(&self) -> f32 {
        self.seen[0] - self.empty[0]
    }

    /// Chroma counts for less, as it bleeds past an object's edge.
    #[inline(always)]
    pub fn contrast(&self) -> f32 {
        let [luma, u, v] = [0, 1, 2].map(|plane| self.seen[plane] - self.empty[plane]);
        luma.abs() + 0.5 * (u * u + v * v).sqrt()
    }
}

impl<'a, T: Sample> Difference<'a, T> {
    pub fn new(frame: &'a Planes, estimate: &'a Estimate) -> Self {
        let [seen, empty] = [frame, &estimate.background]
            .map(|planes| T::slice_of(&planes.samples).expect("one depth"));
        Self { estimate, seen, empty, per_unit: 1.0 / estimate.levels.unit }
    }

    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> Pixel {
        let Estimate { background: Planes { format, .. }, levels, noise, .. } = self.estimate;
        let mut pixel = Pixel { seen: [0.0; 3], empty: [0.0; 3], chroma_noise: 0.0 };
        let mut read = |plane: usize, position: usize| {
            let level =
                |sample: T| (Into::<f32>::into(sample) - levels.zero(plane)) * self.per_unit;
            pixel.seen[plane] = level(self.seen[position]);
            pixel.empty[plane] = level(self.empty[position]);
        };
        read(0, y * format.width + x);
        if format.colour {
            let ([_, u, v], offset) =
                (format.plane_ranges(), y / 2 * format.chroma_size().0 + x / 2);
            read(1, u.start + offset);
            read(2, v.start + offset);
            pixel.chroma_noise = f32::from(noise[u.start + offset]) / NOISE_STEPS_PER_LEVEL;
        }
        pixel
    }

    pub fn format(&self) -> &Format {
        &self.estimate.background.format
    }

    /// The contrast of the nearest pixel within the picture.
    #[inline(always)]
    pub fn contrast_at(&self, x: i32, y: i32) -> f32 {
        let format = self.format();
        let within = |at: i32, length: usize| (at.max(0) as usize).min(length - 1);
        self.at(within(x, format.width), within(y, format.height)).contrast()
    }

    pub fn energy(&self) -> Grid<f32> {
        energy(self.format(), self.estimate.levels.unit, self.seen, self.empty)
    }

    /// Whether the background has the pixel's colour close by, as where a leaf, an edge or the
    /// camera has moved a little.
    pub fn could_be_sway(&self, x: i32, y: i32, tolerance: &Tolerance) -> bool {
        let format = self.format();
        let within = |plane: Plane| {
            let reach = SWAY_REACH.div_ceil(plane.subsampling);
            let [x, y] = [x, y].map(|at| at.max(0) as usize / plane.subsampling);
            let (x, y) = (x.min(plane.width - 1), y.min(plane.height - 1));
            let near = |at: usize, end: usize| at.saturating_sub(reach)..(at + reach + 1).min(end);
            let row =
                |y: usize| &self.empty[plane.offset + y * plane.width..][near(x, plane.width)];
            let seen = self.seen[plane.offset + y * plane.width + x];
            let (least, most) = near(y, plane.height)
                .flat_map(row)
                .fold((T::truncate(u32::MAX), T::default()), |(least, most), &sample| {
                    (least.min(sample), most.max(sample))
                });
            let [seen, nearest]: [f32; 2] = [seen, seen.clamp(least, most)].map(Into::into);
            let levels =
                if plane.number == 0 { tolerance.luma_levels } else { tolerance.chroma_levels };
            (seen - nearest).abs() * self.per_unit <= levels
        };
        Plane::all(format).all(within)
    }

    /// The length of each pixel's difference in luma and chroma, each over its tolerance.
    pub fn scores(&self, tolerance: &Tolerance) -> Grid<u8> {
        let Self { estimate, seen, empty, .. } = self;
        let format = &estimate.background.format;
        let [luma, u, v] = format.plane_ranges();
        let (width, chroma_width) = (format.width, format.chroma_size().0);
        let unit = estimate.levels.unit / f32::from(TOLERATED);
        let per_step = tolerance.sigmas * unit / NOISE_STEPS_PER_LEVEL;

        let mut result = Grid::filled(width, format.height, 0);
        let mut chroma = vec![[0.0_f32; 2]; width.div_ceil(2)];
        vectorised(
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
                            let start = plane.start + y / 2 * chroma_width;
                            row(start, chroma_width, tolerance.chroma_levels)
                        });
                        for (pair, (u, v)) in chroma.iter_mut().zip(u.zip(v)) {
                            *pair = [u * u + v * v; 2];
                        }
                    }
                    let lumas = row(luma.start + y * width, width, tolerance.luma_levels);
                    for ((score, luma), chroma) in
                        result.row_mut(y).iter_mut().zip(lumas).zip(chroma.as_flattened())
                    {
                        let counts = tolerance.polarity.admits(luma);
                        let length = (luma * luma + chroma).sqrt();
                        let length = if length < 255.0 { length } else { 255.0 };
                        *score = if counts { round_small(length) as u8 } else { 0 };
                    }
                }
            },
        );
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::background::Levels;
    use crate::image::{ColourMatrix, Depth, Samples};

    #[test]
    fn scores_agree_with_judging_each_pixel() {
        let (depth, matrix) = (Depth::Eight, ColourMatrix::Bt601);
        let format =
            Format { width: 141, height: 9, colour: true, depth, matrix, full_range: true };
        let pattern = |step: usize, range: usize| -> Vec<u8> {
            (0..format.samples()).map(|p| (90 + p * p * step % (1 + p % range)) as u8).collect()
        };
        let planes = |samples| Planes { format, samples: Samples::U8(samples) };
        let frame = planes(pattern(7, 150));
        let estimate = Estimate {
            background: planes(pattern(3, 9)),
            noise: (0..format.samples()).map(|p| (p % 23) as u8).collect::<Vec<_>>().into(),
            levels: Levels { black: 0.0, white: 200.0, neutral: 128.0, unit: 0.8 },
            usual_energy: Grid::filled(71, 5, 0.0).into(),
            camera: Default::default(),
            status: Default::default(),
            scene: None,
            odds: None,
            shadow_depth: None,
        };
        let tolerance = Tolerance {
            luma_levels: 9.0,
            chroma_levels: 5.0,
            sigmas: 2.0,
            polarity: Polarity::Both,
        };
        let difference = Difference::<u8>::new(&frame, &estimate);
        let scores = difference.scores(&tolerance);

        for (x, y) in (0..9).flat_map(|y| (0..141).map(move |x| (x, y))) {
            let Pixel { seen, empty, .. } = difference.at(x, y);
            let square = |plane: usize| {
                let (offset, levels) = match plane {
                    0 => (y * 141 + x, 9.0),
                    _ => (y / 2 * 71 + x / 2, 5.0),
                };
                let noise = estimate.noise[format.plane_ranges()[plane].start + offset];
                let tolerated = levels + 2.0 * f32::from(noise) / NOISE_STEPS_PER_LEVEL;
                ((seen[plane] - empty[plane]) / tolerated).powi(2)
            };
            let exact = f32::from(TOLERATED) * (0..3).map(square).sum::<f32>().sqrt();
            assert!((f32::from(scores[(x, y)]) - exact.min(255.0)).abs() < 0.51);
        }
    }
}
