//! Finds what moves against the scenery, from the flow to a frame's close neighbours.

use super::bend::Bend;
use super::flow::Template;
use super::homography::Homography;
use super::patch::SIDE;
use super::picture::{enlarged, size_of};
use super::register::{EVEN_TRUST, Registration, is_shown};
use super::tuning::movers::{
    FLAT_TEXTURE, GAIN_NOISE, SLOWEST, SLOWEST_OVER_SCATTER, SMALLEST_GAIN,
};
use crate::image::Grid;

const STRIDE: usize = SIDE / 2;

/// For each patch: 1 if it surely moves, -1 if it is surely at rest, and 0 if there is no telling.
#[derive(Debug, Clone)]
pub struct Movers(pub Grid<f32>);

impl Movers {
    /// Each neighbour is a picture's luma, and the map to it. Scenery that an object covers in one
    /// neighbour shows in the other, so a patch must move in both.
    pub fn find(
        template: &Template,
        neighbours: impl Iterator<Item = (Grid<f32>, Homography)>,
    ) -> Option<Self> {
        let verdicts = neighbours.filter_map(|(luma, map)| verdicts(template, &luma, map));
        let least = verdicts.reduce(|a, b| a.zip(&b, f32::min))?;
        Some(Self(least.map(|verdict| if verdict.is_nan() { 0.0 } else { verdict })))
    }

    /// The verdict at each pixel.
    pub fn enlarged(&self, size: (usize, usize)) -> Grid<f32> {
        enlarged(&self.0, [(SIDE / 2) as f32; 2], STRIDE as f32, size)
    }
}

/// NaN for a patch that the neighbour does not show.
fn verdicts(template: &Template, other: &Grid<f32>, map: Homography) -> Option<Grid<f32>> {
    let registration = Registration::new(template, other, map, STRIDE, EVEN_TRUST)?;
    let (bend, flow) = (Bend::fit(&registration, |_| true), &registration.flow);
    let slowest = SLOWEST + SLOWEST_OVER_SCATTER * bend.scatter;
    let verdict = |patch: usize| {
        if !is_shown(&map, flow.centre(patch), size_of(other)) {
            return f32::NAN;
        }
        let (found, scenery) = (flow.matches.values[patch], bend.at(flow.centre(patch)));
        let [right, down] = [found.shift[0] - scenery[0], found.shift[1] - scenery[1]];
        let speed = (right * right + down * down).sqrt() / slowest;
        let at_rest = match speed > 1.0 {
            true => template.miss(&registration.warped, flow.corner(patch), scenery),
            false => found.miss,
        };
        let gain = (at_rest + GAIN_NOISE) / (found.miss + GAIN_NOISE);
        let moves = (speed - 1.0).clamp(0.0, 1.0) * ((gain - 1.0) / SMALLEST_GAIN).clamp(0.0, 1.0);
        let shows = found.texture.strength();
        let rests = shows / (shows + FLAT_TEXTURE + at_rest);
        moves - (1.0 - moves) * rests * (2.0 - speed).clamp(0.0, 1.0)
    };
    Some(flow.matches.with((0..flow.matches.values.len()).map(verdict).collect()))
}
