//! Reduced pictures, on which light, lingering objects and camera motion are judged.

use super::Levels;
use super::tuning::sampling::MAX_CELLS;
use crate::image::{Bounds, Format, Grid, RleMask, Run, Sample};
use crate::simd::{round_small, vectorised};

/// The side of a thumbnail's cell in pixels. It is even, so that chroma divides the same way.
pub fn cell_side(format: &Format) -> usize {
    let cells = |side: usize| format.width.div_ceil(side) * format.height.div_ceil(side);
    (2..).step_by(2).find(|&side| cells(side) <= MAX_CELLS).unwrap_or(2)
}

/// A value for each cell.
pub fn cell_grid<T: Copy>(format: &Format, value: T) -> Grid<T> {
    let side = cell_side(format);
    Grid::filled(format.width.div_ceil(side), format.height.div_ceil(side), value)
}

/// The pixels of some cells.
pub fn pixels_of(format: &Format, cells: &RleMask) -> RleMask {
    let side = cell_side(format) as i32;
    let rows = |&Run { y, start, end }: &Run| {
        (y * side..(y + 1) * side).map(move |y| Run { y, start: start * side, end: end * side })
    };
    RleMask::from_runs(cells.runs().iter().flat_map(rows).collect())
        .clipped(Bounds::of_size(format.width, format.height))
}

/// One of a picture's planes: where it lies, and its size.
#[derive(Debug, Clone, Copy)]
pub struct Plane {
    /// 0 for luma, 1 and 2 for chroma.
    pub number: usize,
    pub offset: usize,
    pub width: usize,
    pub height: usize,
    /// Pixels along the side of one of its samples.
    pub subsampling: usize,
}

impl Plane {
    pub fn all(format: &Format) -> impl Iterator<Item = Self> + use<> {
        let (chroma, luma) = (format.chroma_size(), (format.width, format.height));
        let ranges = format.plane_ranges().into_iter().enumerate();
        ranges.filter(|(_, range)| !range.is_empty()).map(move |(number, range)| {
            let ((width, height), subsampling) = if number == 0 { (luma, 1) } else { (chroma, 2) };
            Self { number, offset: range.start, width, height, subsampling }
        })
    }

    pub fn luma(format: &Format) -> Self {
        Self { number: 0, offset: 0, width: format.width, height: format.height, subsampling: 1 }
    }

    pub fn range(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.width * self.height
    }

    /// The positions in this plane of a cell's samples, where cells have `side` samples a side.
    pub fn cell_positions(&self, cell: usize, side: usize) -> impl Iterator<Item = usize> + use<> {
        let Self { width, height, .. } = *self;
        let across = width.div_ceil(side);
        let (left, top) = (cell % across * side, cell / across * side);
        let row = move |y: usize| y * width + left..y * width + (left + side).min(width);
        (top..(top + side).min(height)).flat_map(row)
    }

    /// The mean sample of one whole cell.
    pub fn cell_mean<T: Sample>(&self, frame: &[T], x: usize, y: usize, side: usize) -> f32 {
        let (corner, mut sum) = (self.offset + (y * self.width + x) * side, 0);
        for row in 0..side {
            for &value in &frame[corner + row * self.width..][..side] {
                sum += Into::<u32>::into(value);
            }
        }
        sum as f32 / (side * side) as f32
    }

    /// The mean of each cell, in grey levels from black or from neutral.
    pub fn reduce<T: Sample>(&self, frame: &[T], cell_side: usize, levels: &Levels) -> Grid<f32> {
        let zero = levels.zero(self.number);
        self.cell_means([frame; 2], cell_side, zero, levels.unit, |value, _| value)
    }

    /// The mean over each cell of what `join` makes of two pictures' samples, in `unit`s from `zero`.
    #[inline(always)]
    pub fn cell_means<T: Sample>(
        &self,
        pictures: [&[T]; 2],
        cell_side: usize,
        zero: f32,
        unit: f32,
        join: impl Fn(T, T) -> T,
    ) -> Grid<f32> {
        let side = cell_side / self.subsampling;
        let mut cells = Grid::filled(self.width.div_ceil(side), self.height.div_ceil(side), 0.0);
        let mut sums = vec![T::Sum::default(); cells.width * side];
        let [bands, others] = pictures.map(|it| it[self.range()].chunks(self.width * side));
        vectorised(
            #[inline(always)]
            || {
                for (y, (band, other)) in bands.zip(others).enumerate() {
                    sums.fill(T::Sum::default());
                    for (row, other) in band.chunks_exact(self.width).zip(other.chunks(self.width))
                    {
                        for (sum, (&a, &b)) in sums.iter_mut().zip(row.iter().zip(other)) {
                            *sum += T::Sum::from(join(a, b));
                        }
                    }
                    let last = sums[self.width - 1];
                    sums[self.width..].fill(last);
                    let share = 1.0 / ((band.len() / self.width * side) as f32 * unit);
                    let mean = |sum: u32| sum as i32 as f32 * share - zero / unit;
                    // Constant sides let the common cases vectorise.
                    match side {
                        1 => sum_groups(&sums, 1, cells.row_mut(y), mean),
                        2 => sum_groups(&sums, 2, cells.row_mut(y), mean),
                        3 => sum_groups(&sums, 3, cells.row_mut(y), mean),
                        4 => sum_groups(&sums, 4, cells.row_mut(y), mean),
                        6 => sum_groups(&sums, 6, cells.row_mut(y), mean),
                        _ => sum_groups(&sums, side, cells.row_mut(y), mean),
                    }
                }
            },
        );
        cells
    }
}

#[inline(always)]
fn sum_groups<S: Copy + Into<u32>>(
    values: &[S],
    group: usize,
    results: &mut [f32],
    finish: impl Fn(u32) -> f32,
) {
    for (result, group) in results.iter_mut().zip(values.chunks_exact(group)) {
        *result = finish(group.iter().map(|&value| value.into()).sum());
    }
}

/// Luma and both chromas of each cell, in whole grey levels. A grey picture has zero chroma.
#[derive(Debug, Clone, PartialEq)]
pub struct Thumbnail {
    pub channels: [Grid<i16>; 3],
}

impl Thumbnail {
    pub fn of<T: Sample>(format: &Format, frame: &[T], levels: &Levels) -> Self {
        let side = cell_side(format);
        let mut planes =
            Plane::all(format).map(|plane| plane.reduce(frame, side, levels).map(to_level));
        Self {
            channels: std::array::from_fn(|_| {
                planes.next().unwrap_or_else(|| cell_grid(format, 0))
            }),
        }
    }

    pub fn width(&self) -> usize {
        self.channels[0].width
    }

    pub fn height(&self) -> usize {
        self.channels[0].height
    }

    pub fn cells(&self) -> usize {
        self.channels[0].values.len()
    }

    #[inline(always)]
    pub fn colour(&self, cell: usize) -> [f32; 3] {
        std::array::from_fn(|channel| f32::from(self.channels[channel].values[cell]))
    }

    pub fn set_colour(&mut self, cell: usize, colour: [f32; 3]) {
        for (channel, level) in self.channels.iter_mut().zip(colour) {
            channel.values[cell] = to_level(level);
        }
    }
}

/// Rounds to a whole level, within a range whose differences still fit an `i16`.
#[inline(always)]
pub fn to_level(level: f32) -> i16 {
    round_small(level.clamp(-8000.0, 8000.0)) as i16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reducing_agrees_with_averaging_each_cell() {
        let plane = Plane { number: 0, offset: 0, width: 48, height: 24, subsampling: 1 };
        let frame: Vec<u8> = (0..48 * 24).map(|index| (index * 37 % 251) as u8).collect();
        let levels = Levels { black: 16.0, white: 235.0, neutral: 128.0, unit: 0.5 };
        for side in [2, 4, 6, 8] {
            let cells = plane.reduce(&frame, side, &levels);
            for (cell, &level) in cells.values.iter().enumerate() {
                let corner = cell / cells.width * side * 48 + cell % cells.width * side;
                let value =
                    |index: usize| f32::from(frame[corner + index / side * 48 + index % side]);
                let mean = (0..side * side).map(value).sum::<f32>() / (side * side) as f32;
                assert!((level - (mean - 16.0) * 2.0).abs() < 1e-3);
            }
        }
    }
}
