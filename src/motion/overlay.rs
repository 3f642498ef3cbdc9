//! Finds captions, clocks and logos: what stays on the screen while the scene passes behind it.

use super::flow::slopes;
use super::homography::Homography;
use super::picture::size_of;
use super::register::{outwards, shift_at};
use super::tuning::overlay::{
    FEWEST_SIGHTS, MARGIN, RIM, SHORTEST_SHIFT, STEADY_SHARE, WEAKEST_EDGE,
};
use crate::image::{Grid, RleMask};

/// An edge that runs along the camera's motion stays in place too, as a horizon does in a pan. So
/// each direction counts only the frames in which the camera moved that way.
#[derive(Debug, Clone, Default)]
pub struct Overlay {
    /// For the slopes across and down: each pixel's sum, its sum of sizes, and the frames summed.
    sums: [Option<(Grid<[f32; 2]>, usize)>; 2],
    /// In the pixels of the pictures that it was shown.
    pub shape: RleMask,
}

impl Overlay {
    /// `step` is the camera's motion in this frame.
    pub fn see(&mut self, luma: &Grid<f32>, step: &Homography) {
        let shift = shift_at(step, size_of(luma).map(|side| side as f32 / 2.0));
        if shift.iter().all(|shift| shift.abs() < SHORTEST_SHIFT) {
            return;
        }
        for ((sums, slopes), shift) in self.sums.iter_mut().zip(slopes(luma)).zip(shift) {
            if shift.abs() >= SHORTEST_SHIFT {
                let (sums, frames) = sums.get_or_insert_with(|| (luma.map(|_| [0.0; 2]), 0));
                *sums = sums.zip(&slopes, |[sum, sizes], slope| [sum + slope, sizes + slope.abs()]);
                *frames += 1;
            }
        }
        let steady = self.sums.iter().flatten().filter(|(_, frames)| *frames >= FEWEST_SIGHTS).map(
            |(sums, frames)| {
                let weakest = WEAKEST_EDGE * *frames as f32;
                RleMask::select(sums, |[sum, sizes]| sum.abs() > weakest.max(STEADY_SHARE * sizes))
            },
        );
        // In the middle, it may be an object that the camera follows.
        let is_at_rim = |x: usize, y: usize| outwards([x as f32, y as f32], size_of(luma)) > RIM;
        self.shape = RleMask::union(&Vec::from_iter(steady))
            .filtered(is_at_rim)
            .dilated(MARGIN)
            .closed(2 * MARGIN);
    }

    /// Sets its pixels in a picture `scale` times as large.
    pub fn cover<T: Copy>(&self, picture: &mut Grid<T>, scale: usize, set: impl Fn(&mut T)) {
        let span = |start: i32, end: i32, side: usize| {
            let [start, end] = [start, end].map(|at| (at.max(0) as usize * scale).min(side));
            start..end
        };
        for run in self.shape.runs() {
            let columns = span(run.start, run.end, picture.width);
            for y in span(run.y, run.y + 1, picture.height) {
                picture.row_mut(y)[columns.clone()].iter_mut().for_each(&set);
            }
        }
    }
}
