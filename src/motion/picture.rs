//! Frames at the size at which motion is measured, and changes of scale.

use super::homography::Point;
use crate::image::Grid;
use crate::simd::vectorised;

/// Y, U and V in steps of [`STEPS`], and a fourth channel for the caller. Keeping them together
/// lets one vector instruction interpolate all four.
pub type Picture = Grid<[i16; 4]>;

/// Steps in a grey level.
pub const STEPS: f32 = 16.0;

/// In grey levels.
pub fn channel_of(picture: &Picture, channel: usize) -> Grid<f32> {
    // A channel that is known at compile time lets it vectorise.
    fn levels<const CHANNEL: usize>(picture: &Picture) -> Grid<f32> {
        let mut levels = Grid::filled(picture.width, picture.height, 0.0);
        vectorised(
            #[inline(always)]
            || {
                for (level, pixel) in levels.values.iter_mut().zip(&picture.values) {
                    *level = f32::from(pixel[CHANNEL]) * (1.0 / STEPS);
                }
            },
        );
        levels
    }
    [levels::<0>, levels::<1>, levels::<2>][channel](picture)
}

pub fn size_of<T>(grid: &Grid<T>) -> Point {
    [grid.width as f64, grid.height as f64]
}

/// The mean of each square of 2×2.
pub fn halved(grid: &Grid<f32>) -> Grid<f32> {
    let mut half = Grid::filled(grid.width / 2, grid.height / 2, 0.0);
    for y in 0..half.height {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| grid.row(y).as_chunks::<2>().0);
        for (mean, (upper, lower)) in half.row_mut(y).iter_mut().zip(upper.iter().zip(lower)) {
            *mean = (upper[0] + upper[1] + lower[0] + lower[1]) / 4.0;
        }
    }
    half
}

/// Interpolates a grid whose cells lie `step` pixels apart, the first centred at `first`.
pub fn enlarged(cells: &Grid<f32>, first: [f32; 2], step: f32, size: (usize, usize)) -> Grid<f32> {
    let between = |at: usize, first: f32, count: usize| {
        let place = ((at as f32 + 0.5 - first) / step).clamp(0.0, (count - 1) as f32);
        (place as usize, (place as usize + 1).min(count - 1), place.fract())
    };
    let columns = Vec::from_iter((0..size.0).map(|x| between(x, first[0], cells.width)));
    let mut wide = Grid::filled(size.0, cells.height, 0.0);
    for y in 0..cells.height {
        let row = cells.row(y);
        for (value, &(left, right, share)) in wide.row_mut(y).iter_mut().zip(&columns) {
            *value = row[left] + (row[right] - row[left]) * share;
        }
    }
    let mut values = Vec::with_capacity(size.0 * size.1);
    vectorised(
        #[inline(always)]
        || {
            for (top, bottom, share) in (0..size.1).map(|y| between(y, first[1], cells.height)) {
                let pairs = wide.row(top).iter().zip(wide.row(bottom));
                values.extend(pairs.map(|(a, b)| a + (b - a) * share));
            }
        },
    );
    Grid { width: size.0, height: size.1, values }
}
