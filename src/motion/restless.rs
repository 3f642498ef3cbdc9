//! Tells scenery that never keeps one look, such as leaves in wind or moiré, from objects.
//!
//! An object's place is calm at other times. That of restless scenery differs from the backdrop in
//! every layer.

use super::layer::Layer;
use super::tuning::restless::{FEWEST_LAYERS, LARGEST_SHARE, LEAST_RATIO, PROBES, SHORTEST_SPAN};
use crate::image::{Grid, RleMask};

/// `layers` are in order of time, and `indices` are their frames.
pub struct OtherTimes<'a> {
    pub layers: &'a [Layer<'a>],
    pub indices: &'a [usize],
}

impl OtherTimes<'_> {
    /// Whether `part` of a frame differs from the backdrop little more than its place always does.
    pub fn is_restless(
        &self,
        part: &RleMask,
        frame: &[Grid<f32>; 3],
        backdrop: &[Grid<f32>; 3],
    ) -> bool {
        if part.area() as f32 > LARGEST_SHARE * frame[0].values.len() as f32 {
            return false;
        }
        let probes = Vec::from_iter(part.probes(PROBES).map(|(x, y)| (x as usize, y as usize)));
        let distance = |colour_at: &dyn Fn((usize, usize)) -> Option<[f32; 3]>| {
            let of_probe = |&at: &(usize, usize)| {
                let pairs = colour_at(at)?.into_iter().zip(backdrop);
                Some(pairs.map(|(level, empty)| (level - empty[at]).abs()).sum::<f32>())
            };
            let shown = Vec::from_iter(probes.iter().filter_map(of_probe));
            (2 * shown.len() > probes.len()).then(|| shown.iter().sum::<f32>() / shown.len() as f32)
        };
        let of_layer = |(layer, &index): (&Layer, &usize)| {
            Some((index, distance(&|(x, y)| layer.colour(x, y))?))
        };
        let (indices, mut distances): (Vec<usize>, Vec<f32>) =
            self.layers.iter().zip(self.indices).filter_map(of_layer).unzip();
        if indices.len() < FEWEST_LAYERS || indices[indices.len() - 1] - indices[0] < SHORTEST_SPAN
        {
            return false;
        }
        // The closest layer may be the backdrop itself.
        let usual = *distances.select_nth_unstable_by(1, f32::total_cmp).1;
        let own = distance(&|at| Some(frame.each_ref().map(|channel| channel[at])));
        own.is_some_and(|own| own < LEAST_RATIO * usual)
    }
}
