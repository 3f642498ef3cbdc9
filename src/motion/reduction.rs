//! From a recording's frames to the pictures on which motion is measured, and back.

use super::homography::{Homography, Point};
use super::picture::{Picture, STEPS, enlarged};
use super::scene::SceneMap;
use super::tuning::reduction::{MARGIN, MOST_PIXELS};
use super::tuning::route::LONGEST_FOCAL;
use crate::image::{Bounds, Depth, Format, Grid, Planes, RleMask, Run, Sample, Samples};
use crate::simd::{round_small, vectorised};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reduction {
    pub format: Format,
    /// The part of a frame that lies within its black borders.
    visible: Bounds,
    /// Pixels of a frame along the side of a picture's.
    pub factor: usize,
    /// The sample that counts as zero, in each plane.
    zeros: [f32; 3],
    /// Samples in a grey level.
    pub(super) unit: f32,
}

impl Reduction {
    pub fn new(format: Format, visible: Bounds, zeros: [f32; 3], unit: f32) -> Self {
        Self { format, visible, factor: 1, zeros, unit }.to_at_most(MOST_PIXELS)
    }

    /// The same for pictures of another size.
    pub fn to_at_most(self, pixels: usize) -> Self {
        let fits = |factor: &usize| {
            self.visible.width() * self.visible.height() <= pixels * factor * factor
        };
        self.by((1..).find(fits).unwrap_or(1))
    }

    pub(super) fn by(self, factor: usize) -> Self {
        Self { factor, ..self }
    }

    /// The pictures' top left corner in a frame. It is even, so that chroma starts there too.
    fn origin(&self) -> [usize; 2] {
        [self.visible.left, self.visible.top].map(|at| (at as usize + MARGIN).next_multiple_of(2))
    }

    /// The pictures' width and height, which are zero for a tiny frame.
    pub fn size(&self) -> (usize, usize) {
        let side =
            |end: i32, start: usize| (end as usize).saturating_sub(start + MARGIN) / self.factor;
        (side(self.visible.right, self.origin()[0]), side(self.visible.bottom, self.origin()[1]))
    }

    pub fn extent(&self) -> Point {
        [self.size().0 as f64, self.size().1 as f64]
    }

    /// For a `pose` between pictures. `focal` is in half widths, if it is known.
    pub fn scene_map(&self, number: usize, pose: &Homography, focal: Option<f64>) -> SceneMap {
        // Rounded, so that the segments of one recording tend to agree.
        let focal = focal.unwrap_or(LONGEST_FOCAL).clamp(1.0, LONGEST_FOCAL);
        let focal = ((2.0 * focal.log2()).round() / 2.0).exp2();
        let origin = Homography::shift(self.origin().map(|at| at as f64));
        let pose = origin.inverse().then(&pose.scaled([self.factor as f64; 2])).then(&origin);
        SceneMap::new(number, pose, [self.format.width as f64, self.format.height as f64], focal)
    }

    /// Where a frame's point lies in its picture.
    pub fn reduced(&self, point: Point) -> Point {
        [0, 1].map(|axis| (point[axis] - self.origin()[axis] as f64) / self.factor as f64)
    }

    pub fn picture(&self, frame: &Planes) -> Picture {
        let mut picture = Grid::filled(self.size().0, self.size().1, [0; 4]);
        for channel in 0..self.channels() {
            for (pixel, level) in picture.values.iter_mut().zip(self.channel(frame, channel).values)
            {
                pixel[channel] = round_small((level * STEPS).clamp(-16_000.0, 16_000.0)) as i16;
            }
        }
        picture
    }

    fn channels(&self) -> usize {
        if self.format.colour { 3 } else { 1 }
    }

    /// In grey levels.
    pub fn channel(&self, frame: &Planes, channel: usize) -> Grid<f32> {
        let range = self.format.plane_ranges()[channel].clone();
        match &frame.samples {
            Samples::U8(samples) => self.reduce(&samples[range], channel),
            Samples::U16(samples) => self.reduce(&samples[range], channel),
        }
    }

    fn reduce<T: Sample>(&self, samples: &[T], channel: usize) -> Grid<f32> {
        let ((width, height), [left, top], factor) = (self.size(), self.origin(), self.factor);
        let shift = usize::from(channel > 0);
        let stride = self.format.width.div_ceil(1 << shift);
        let (share, zero) =
            (1.0 / ((factor * factor) as f32 * self.unit), self.zeros[channel] / self.unit);
        let mut plane = Grid::filled(width, height, 0.0);
        let mut sums = vec![0.0_f32; (width * factor).div_ceil(1 << shift)];
        vectorised(
            #[inline(always)]
            || {
                for y in 0..if width > 0 { height } else { 0 } {
                    sums.fill(0.0);
                    for row in top + y * factor..top + (y + 1) * factor {
                        let row = &samples[(row >> shift) * stride + (left >> shift)..];
                        sums.iter_mut()
                            .zip(row)
                            .for_each(|(sum, &it)| *sum += Into::<f32>::into(it));
                    }
                    let (row, level) = (plane.row_mut(y), |sum: f32| sum * share - zero);
                    // Constant sizes let the common cases vectorise.
                    match (factor, shift) {
                        (1, 0) | (2, 1) => {
                            sum_cells(&sums, 1, 0, row, |sum| level(sum * factor as f32))
                        }
                        (2, 0) => sum_cells(&sums, 2, 0, row, level),
                        (4, 0) => sum_cells(&sums, 4, 0, row, level),
                        _ => sum_cells(&sums, factor, shift, row, level),
                    }
                }
            },
        );
        plane
    }

    /// A picture's values at each sample of a frame's plane. The borders get `beyond`.
    pub fn enlarged(&self, values: &Grid<f32>, channel: usize, beyond: f32) -> Grid<f32> {
        let side = if channel == 0 { 1 } else { 2 };
        let size = (self.format.width.div_ceil(side), self.format.height.div_ceil(side));
        let step = self.factor as f32 / side as f32;
        let mut plane =
            enlarged(values, self.origin().map(|at| (at / side) as f32 + step / 2.0), step, size);
        let Bounds { left, top, right, bottom } = self.visible;
        let span = |start: i32, end: i32| start as usize / side..(end as usize).div_ceil(side);
        for y in 0..size.1 {
            let kept = if span(top, bottom).contains(&y) { span(left, right) } else { 0..0 };
            plane.row_mut(y)[..kept.start].fill(beyond);
            plane.row_mut(y)[kept.end..].fill(beyond);
        }
        plane
    }

    /// The pixels of a frame that a picture's `shape` stands for.
    pub fn enlarged_shape(&self, shape: &RleMask) -> RleMask {
        let in_frame = |at: i32, axis: usize| self.origin()[axis] as i32 + at * self.factor as i32;
        let rows_of = |run: &Run| {
            let (start, end) = (in_frame(run.start, 0), in_frame(run.end, 0));
            (in_frame(run.y, 1)..in_frame(run.y + 1, 1)).map(move |y| Run { y, start, end })
        };
        RleMask::from_runs(shape.runs().iter().flat_map(rows_of).collect())
    }

    /// A background at the frame's size. Where it is `like` the frame (from 0 to 1), it takes the
    /// frame's fine detail, which the pictures lack. `seen` is the frame's own picture.
    pub fn background(
        &self,
        frame: &Planes,
        seen: &[Grid<f32>; 3],
        empty: &[Grid<f32>; 3],
        like: &Grid<f32>,
    ) -> Planes {
        let shares = [0, 1].map(|channel| self.enlarged(like, channel, 1.0));
        let channel = |channel: usize| {
            let shared = seen[channel].zip(like, |seen, like| seen * like);
            let mut levels =
                self.enlarged(&empty[channel].zip(&shared, |a, b| a - b), channel, 0.0);
            let (range, zero) = (self.format.plane_ranges()[channel].clone(), self.zeros[channel]);
            let pairs = levels.values.iter_mut().zip(&shares[channel.min(1)].values);
            let add = |((level, share), sample): ((&mut f32, &f32), f32)| {
                *level += share * (sample - zero) / self.unit
            };
            match &frame.samples {
                Samples::U8(all) => pairs.zip(all[range].iter().map(|&it| it.into())).for_each(add),
                Samples::U16(all) => {
                    pairs.zip(all[range].iter().map(|&it| it.into())).for_each(add)
                }
            }
            levels
        };
        self.planes(&Vec::from_iter((0..self.channels()).map(channel)))
    }

    /// From the levels of each plane, of any size.
    pub fn planes(&self, channels: &[Grid<f32>]) -> Planes {
        let format = Format { width: channels[0].width, height: channels[0].height, ..self.format };
        let samples = match format.depth {
            Depth::Eight => Samples::U8(self.samples(channels)),
            Depth::Sixteen => Samples::U16(self.samples(channels)),
        };
        Planes { format, samples }
    }

    fn samples<T: Sample>(&self, channels: &[Grid<f32>]) -> Vec<T> {
        let mut samples = Vec::new();
        for (levels, zero) in channels.iter().zip(self.zeros).take(self.channels()) {
            let sample = |level: &f32| round_small((level * self.unit + zero).clamp(0.0, T::MAX));
            samples.extend(levels.values.iter().map(|level| T::truncate(sample(level) as u32)));
        }
        samples
    }
}

/// Sums each `factor` pixels of a row, which has a value for every 2^`shift` of them.
#[inline(always)]
fn sum_cells(
    row: &[f32],
    factor: usize,
    shift: usize,
    cells: &mut [f32],
    finish: impl Fn(f32) -> f32,
) {
    if shift == 0 {
        for (cell, values) in cells.iter_mut().zip(row.chunks_exact(factor)) {
            *cell = finish(values.iter().sum());
        }
    } else {
        for (x, cell) in cells.iter_mut().enumerate() {
            *cell = finish((x * factor..(x + 1) * factor).map(|at| row[at >> shift]).sum());
        }
    }
}
