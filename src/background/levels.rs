//! The unit in which differences are judged, so that one setting serves any depth and brightness.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tuning::levels::{CONTRAST_LEVELS, PEDESTAL, PROBES_PER_FRAME};
use crate::image::{Depth, Format, Sample, quantile};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    /// The luma sample of no light.
    pub black: f32,
    /// The luma sample of the scene's brightest parts.
    pub white: f32,
    /// The chroma sample of no colour.
    pub neutral: f32,
    /// One grey level in samples: about 1 for ordinary 8-bit video, and 16 for its 12-bit twin.
    pub unit: f32,
}

impl Levels {
    pub fn measure<T: Sample>(format: &Format, frames: &[T]) -> Self {
        let per_byte = if format.depth == Depth::Eight { 1.0 } else { 256.0 };
        let black = if format.full_range { 0.0 } else { 16.0 * per_byte };

        let frames = frames.par_chunks_exact(format.samples());
        let stride = frames.len().div_ceil(128);
        let probes = frames.step_by(stride).enumerate().flat_map_iter(|(number, frame)| {
            let probes = scattered(format.pixels(), PROBES_PER_FRAME, number);
            probes.map(|position| -> f32 { frame[position].into() })
        });
        let mut lumas: Vec<f32> = probes.collect();
        let step = lumas.iter().fold(0, |step, &luma| match step {
            1 => 1,
            _ => gcd(step, (luma - lumas[0]).abs() as u32),
        });
        // In a picture of a few flat tones, the common step is larger than the camera's.
        let step = if step == 0 { per_byte } else { (step as f32).min(per_byte * 257.0 / 256.0) };
        let (dark, bright) = (quantile(&mut lumas, 0.001), quantile(&mut lumas, 0.999));

        let is_from_instrument = format.full_range && bright - black > 256.0 * step;
        let span = if is_from_instrument {
            // A scientific camera adds an offset, and a few spots may be far brighter than the rest.
            (bright - dark).min(2.0 * (quantile(&mut lumas, 0.99) - dark))
        } else {
            // Limit the stretching of a flat or dim scene, or its coding noise would stand out.
            (bright - dark).max((bright - black) / 2.0)
        };
        Self {
            // Measured from zero, an object on a large offset would look like a slight change of gain.
            black: if is_from_instrument { (dark - span).max(0.0) } else { black },
            white: bright,
            neutral: 128.0 * per_byte,
            unit: (span / CONTRAST_LEVELS).max(step / 2.0),
        }
    }

    /// For 16-bit sample, the samples in a level on the screen. A power of two, so that the
    /// brightness does not change from one segment to the next.
    pub fn viewing_step(&self) -> f32 {
        (self.white / 256.0).log2().ceil().clamp(0.0, 8.0).exp2()
    }

    /// The sample that counts as zero in the given plane.
    pub fn zero(&self, plane: usize) -> f32 {
        if plane == 0 { self.black } else { self.neutral }
    }
}

/// The gain of light that turns the luma level `empty` into `seen`.
#[inline(always)]
pub fn gain(seen: f32, empty: f32) -> f32 {
    (seen + PEDESTAL) / (empty.max(0.0) + PEDESTAL)
}

/// Up to `count` rising positions below `length`, evenly spread. They are jittered, so that they
/// cannot fall in step with a repeating pattern.
pub fn scattered(length: usize, count: usize, seed: usize) -> impl Iterator<Item = usize> {
    let count = count.min(length);
    (0..count).map(move |index| {
        let (start, end) = (index * length / count, (index + 1) * length / count);
        let hash = ((index + seed * count) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        start + hash as usize % (end - start)
    })
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::ColourMatrix;

    #[test]
    fn neither_a_cameras_offset_nor_a_bright_bead_coarsens_the_unit() {
        let (depth, matrix) = (Depth::Sixteen, ColourMatrix::Bt601);
        let format =
            Format { width: 50, height: 40, colour: false, depth, matrix, full_range: true };
        let mut frame: Vec<u16> = (0..2000).map(|position| 2000 + position * 11 % 441).collect();
        assert!((Levels::measure(&format, &frame).unit - 2.0).abs() < 0.02);
        frame[..10].fill(60_000);
        assert!(Levels::measure(&format, &frame).unit <= 4.0);
    }
}
