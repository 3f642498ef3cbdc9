//! The one test of whether two pictures show the same scene in the same state.
//!
//! It groups sampled frames into states, knows a state when it returns, and marks a frame that its
//! background does not explain.

use super::levels::{Levels, gain, scattered};
use super::thumbnail::{Plane, cell_side};
use super::tuning::states::{BLACK_LEVELS, PROBES, SURELY_ALIKE, TOLERANCE};
use crate::image::{Format, Sample, quantile};

/// The colours of a few cells of a picture.
#[derive(Debug, Clone, PartialEq)]
pub struct Appearance {
    /// Y, U and V, in samples from black and from neutral.
    colours: Vec<[f32; 3]>,
    unit: f32,
}

impl Appearance {
    pub fn of<T: Sample>(format: &Format, levels: &Levels, picture: &[T]) -> Self {
        let side = cell_side(format);
        let (across, down) = (format.width / side, format.height / side);
        let cells = scattered(across * down, PROBES, 0);
        let cells = Vec::from_iter(cells.map(|cell| (cell % across, cell / across)));
        let mut colours = vec![[0.0; 3]; cells.len()];
        for plane in Plane::all(format) {
            for (colour, &(x, y)) in colours.iter_mut().zip(&cells) {
                let mean = plane.cell_mean(picture, x, y, side / plane.subsampling);
                colour[plane.number] = mean - levels.zero(plane.number);
            }
        }
        Self { colours, unit: levels.unit }
    }

    /// The share of the picture that it has in common with `other`, beyond chance. `noise` is in
    /// samples.
    pub fn likeness(&self, other: &Self, noise: f32) -> f32 {
        // Two views of a plain scene are alike in places by chance, and so are unrelated probes.
        let alike = self.share_alike(other, 0, noise);
        if alike >= SURELY_ALIKE {
            return alike;
        }
        let by_chance = self.share_alike(other, other.colours.len() / 7, noise);
        (alike - by_chance) / (1.0 - by_chance).max(f32::EPSILON)
    }

    /// As it would be in the light of `other`.
    pub fn lit_like(&self, other: &Self) -> Self {
        let pairs = other.colours.iter().zip(&self.colours);
        let gains = pairs.map(|(to, from)| gain(to[0].max(0.0) / self.unit, from[0] / self.unit));
        let gain = quantile(&mut gains.collect::<Vec<_>>(), 0.5);
        let colours = self.colours.iter().map(|colour| colour.map(|level| gain * level));
        Self { colours: colours.collect(), unit: self.unit }
    }

    /// The grey levels from its dark to its bright parts.
    pub fn contrast(&self) -> f32 {
        let mut lumas = Vec::from_iter(self.colours.iter().map(|colour| colour[0]));
        (quantile(&mut lumas, 0.95) - quantile(&mut lumas, 0.05)) / self.unit
    }

    /// Compares each probe with the one `shift` places on. Black ones don't count, as they stay
    /// black in any light.
    fn share_alike(&self, other: &Self, shift: usize, noise: f32) -> f32 {
        let tolerance = TOLERANCE.map(|levels| levels * self.unit + noise);
        let pairs = self.colours.iter().zip(other.colours[shift..].iter().chain(&other.colours));
        let lit = pairs.filter(|(a, b)| a[0].max(b[0]) > BLACK_LEVELS * self.unit);
        let is_near =
            |(a, b): &(&[f32; 3], &[f32; 3])| (0..3).all(|c| (a[c] - b[c]).abs() <= tolerance[c]);
        // In a picture that is mostly black, the lit probes may all be objects.
        match lit.clone().count() {
            count if 2 * count <= self.colours.len() => 1.0,
            count => lit.filter(is_near).count() as f32 / count as f32,
        }
    }
}
