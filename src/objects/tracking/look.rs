//! What tells one body from another: its colours from top to bottom, and its build.

use nalgebra::SVector;

use super::geometry::Rect;
use super::shape::{Cell, Colour, Shape};
use super::tuning::look::*;

const BANDS: usize = 4;
const FEATURES: usize = 3 * BANDS + 4;

type Features = SVector<f32, FEATURES>;

/// The mean colour of each band, the spread of luma, and the logarithms of three lengths.
#[derive(Debug, Clone, Copy)]
pub struct Look(Features);

impl Look {
    pub fn of(cells: &[Cell], shape: &Shape) -> Self {
        let (mut bands, mut luma_squares) = ([(Colour::zeros(), 0.0); BANDS], 0.0);
        for cell in cells {
            // The rim is mixed with the background.
            let weight = cell.area * cell.depth;
            let (sum, total) = &mut bands[band_of(cell, &shape.bounds)];
            *sum += weight * cell.colour;
            *total += weight;
            luma_squares += weight * cell.colour.x * cell.colour.x;
        }
        let total: f32 = bands.iter().map(|band| band.1).sum();
        let mean = bands.iter().map(|band| band.0).sum::<Colour>() / total;
        let colours = bands.map(|(sum, total)| if total > 0.0 { sum / total } else { mean });
        let luma_spread = (luma_squares / total - mean.x * mean.x).max(0.0).sqrt();
        let lengths = [shape.size(), shape.length(), shape.bounds.size().y];
        let build = lengths.map(|length| LEVELS_PER_LOG * length.ln());
        let colours = colours.iter().flatten().copied();
        Self(Features::from_iterator(colours.chain([luma_spread]).chain(build)))
    }

    /// The colour that a body within `bounds` has at the cell's height.
    pub fn colour_at(&self, cell: &Cell, bounds: &Rect) -> Colour {
        self.0.fixed_rows::<3>(3 * band_of(cell, bounds)).into()
    }
}

fn band_of(cell: &Cell, bounds: &Rect) -> usize {
    (((cell.at.y - bounds.min.y) / bounds.size().y * BANDS as f32) as usize).min(BANDS - 1)
}

/// The mean of a body's latest looks.
#[derive(Debug, Clone, Copy, Default)]
pub struct Memory {
    mean: Features,
    frames: f32,
}

impl Memory {
    pub fn of<'a>(looks: impl Iterator<Item = &'a Look>) -> Self {
        looks.fold(Self::default(), Self::with)
    }

    pub fn with(self, look: &Look) -> Self {
        self.then(&Self { mean: look.0, frames: 1.0 })
    }

    pub fn then(self, later: &Self) -> Self {
        let frames = self.frames + later.frames;
        let mean = self.mean.lerp(&later.mean, later.frames / frames.max(1.0));
        Self { mean, frames: frames.min(REMEMBERED) }
    }

    pub fn look(&self) -> Option<Look> {
        (self.frames > 0.0).then_some(Look(self.mean))
    }
}

/// The variance of each feature within a body, and between bodies, in this footage. So clothes
/// count for people, and for animals that turn, or that look alike, only what does differ.
#[derive(Debug, Clone)]
pub struct Variation {
    within: Features,
    between: Features,
}

impl Variation {
    /// Takes the looks of each body.
    pub fn of<'a>(bodies: impl Iterator<Item = impl Iterator<Item = &'a Look> + Clone>) -> Self {
        let square = |features: Features| features.component_mul(&features);
        let ([mut sum, mut squares, mut within], mut frames) = ([Features::zeros(); 3], 0.0_f32);
        for looks in bodies {
            let count = (looks.clone().count() as f32).max(f32::EPSILON);
            let mean = looks.clone().map(|look| look.0).sum::<Features>() / count;
            within += looks.map(|look| square(look.0 - mean)).sum::<Features>();
            (sum, squares) = (sum + count * mean, squares + count * square(mean));
            frames += count;
        }
        let frames = frames.max(1.0);
        Self {
            within: (within / frames).add_scalar(LEAST_VARIANCE),
            between: (squares / frames - square(sum / frames)).sup(&Features::zeros()),
        }
    }

    /// The log-odds that two memories are of one body.
    pub fn likeness(&self, a: &Memory, b: &Memory) -> f32 {
        if a.frames.min(b.frames) == 0.0 {
            return 0.0;
        }
        let unsteadiness = |it: &Memory| DRIFT + 1.0 / (1.0 + it.frames / STEADY_FRAMES);
        let same = self.within * (unsteadiness(a) + unsteadiness(b));
        let other = same + 2.0 * self.between;
        // The ratio of two products of Student densities, one for each feature.
        let (mut tails, mut widths) = (1.0, 1.0);
        for feature in 0..FEATURES {
            let square = (a.mean[feature] - b.mean[feature]).powi(2) / FREEDOM;
            tails *= f64::from((1.0 + square / other[feature]) / (1.0 + square / same[feature]));
            widths *= f64::from(other[feature] / same[feature]);
        }
        INDEPENDENCE * ((FREEDOM + 1.0) * tails.ln() as f32 + widths.ln() as f32) / 2.0
    }
}

/// The cost of an error in place, of this square and this variance along each axis, over that of
/// none. It is by Student's t, so that a sudden turn is unlikely but not ruled out.
pub fn surprise(square: f32, variance: f32) -> f32 {
    (FREEDOM + 2.0) / 2.0 * (square / (FREEDOM * variance)).ln_1p()
}
