//! The frames that one fit sees.

use super::outlier_map::ReducedFrames;
use super::thumbnail::cell_side;
use super::tuning::sampling::{DEFAULT_BYTES, DEFAULT_FRAMES, FEWEST_FRAMES};
use crate::image::{Depth, Format, Frame, Planes, Samples};
use crate::rpca::Solver;

/// The number of frames in a fit, unless it is given.
pub fn default_sample_size(format: &Format) -> usize {
    (DEFAULT_BYTES / format.bytes()).clamp(FEWEST_FRAMES, DEFAULT_FRAMES)
}

/// The sampled frames of one segment, as the columns of a data matrix.
pub struct FrameSample {
    pub(super) format: Format,
    pub(super) samples: Samples,
    /// The index and time of each column.
    pub(super) stamps: Vec<(usize, f64)>,
    /// How many of the first columns lie in the segment. The rest are context: frames from other
    /// segments, which show the background behind an object that rests for this whole one.
    pub(super) own: usize,
}

impl FrameSample {
    /// Room for `own` frames of the segment, in order, and then `context` frames.
    pub fn new(format: Format, own: usize, context: usize) -> Self {
        let length = format.samples() * (own + context);
        let samples = match format.depth {
            Depth::Eight => Samples::U8(vec![0; length]),
            Depth::Sixteen => Samples::U16(vec![0; length]),
        };
        Self { format, samples, stamps: vec![(0, 0.0); own + context], own }
    }

    pub fn set(&mut self, column: usize, frame: &Frame) {
        self.set_planes(column, &frame.planes, (frame.index, frame.time_s));
    }

    /// `stamp` is the picture's index and time.
    pub fn set_planes(&mut self, column: usize, planes: &Planes, stamp: (usize, f64)) {
        let span = column * self.format.samples()..(column + 1) * self.format.samples();
        match (&mut self.samples, &planes.samples) {
            (Samples::U8(all), Samples::U8(one)) => all[span].copy_from_slice(one),
            (Samples::U16(all), Samples::U16(one)) => all[span].copy_from_slice(one),
            _ => unreachable!("a recording has one depth"),
        }
        self.stamps[column] = stamp;
    }

    /// The indices of the segment's own frames, in order.
    pub fn own_indices(&self) -> impl ExactSizeIterator<Item = usize> {
        self.stamps[..self.own].iter().map(|(index, _)| *index)
    }

    /// A copy of one column.
    pub fn frame(&self, column: usize) -> Frame {
        let (format, (index, time_s)) = (self.format, self.stamps[column]);
        let span = column * format.samples()..(column + 1) * format.samples();
        let samples = match &self.samples {
            Samples::U8(all) => Samples::U8(all[span].into()),
            Samples::U16(all) => Samples::U16(all[span].into()),
        };
        Frame { index, time_s, planes: Planes { format, samples }, exact: None }
    }

    /// The most memory that a fit takes, the sample included.
    pub fn fitting_bytes(
        format: &Format,
        own: usize,
        context: usize,
        rank: usize,
        solver: Solver,
        plain: bool,
    ) -> u64 {
        let thumbnails =
            if plain { 0 } else { 16 * format.pixels().div_ceil(cell_side(format).pow(2)) };
        let sample = (own + context) as u64 * (format.bytes() + thumbnails) as u64;
        sample
            + ReducedFrames::bytes(solver, format, own)
            + solver.working_bytes(format.samples(), own, rank)
    }
}
