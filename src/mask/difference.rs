//! How far each pixel is from the background.

use super::Polarity;
use super::tuning::decide::SWAY_REACH;
use crate::background::{Estimate, NOISE_STEPS_PER_LEVEL, Plane, energy};
use crate::image::{Format, Grid, Planes, Sample};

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
    pub seen: &'a [T],
    pub empty: &'a [T],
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
}
