//! A thumbnail of the empty scene, and how far a frame may differ from it.

use rayon::prelude::*;

use super::quantiles::{ABSENT, quantiles};
use super::thumbnail::Thumbnail;
use super::tuning::plate::{CERTAIN, NOISE_MULTIPLE, STILL_SHARE, TOLERANCE, WIDEST_OBJECT_MOTION};
use crate::image::{Grid, RleMask};
use crate::simd::vectorised;

pub struct Plate {
    pub picture: Thumbnail,
    per_tolerance: [Grid<f32>; 3],
}

/// Frames in order of time, and in which of them each cell's surroundings are at rest.
pub struct RestingFrames<'a> {
    frames: Vec<&'a Thumbnail>,
    /// Between each frame and the next, summed over each cell's surroundings.
    changes: Vec<Grid<i16>>,
    limit: Grid<i16>,
}

impl<'a> RestingFrames<'a> {
    pub fn of(frames: Vec<&'a Thumbnail>) -> Self {
        const RADIUS: usize = 2;
        const CELLS: i16 = (2 * RADIUS as i16 + 1).pow(2);
        let change = |frame: usize| {
            let (this, next) = (frames[frame], frames[(frame + 1).min(frames.len() - 1)]);
            let mut sums = this.channels[0].map(|_| 0_i16);
            vectorised(
                #[inline(always)]
                || {
                    for (this, next) in this.channels.iter().zip(&next.channels) {
                        for ((sum, a), b) in
                            sums.values.iter_mut().zip(&this.values).zip(&next.values)
                        {
                            *sum += (a - b).abs().min(255);
                        }
                    }
                    sums.fold_squares(RADIUS, |a, b| a + b)
                },
            )
        };
        let changes: Vec<_> = (0..(frames.len() - 1).max(1)).into_par_iter().map(change).collect();
        let least =
            quantiles(&changes[0], changes.len(), STILL_SHARE / 2.0, |frame, cells, row| {
                row.copy_from_slice(&changes[frame].values[cells]);
            });
        Self { frames, changes, limit: least.map(|least| least + least / 2 + 2 * CELLS) }
    }

    /// A quantile of `value(level, plate's level)` over the frames that are at rest, or over all.
    fn quantiles(
        &self,
        channel: usize,
        plate: &Thumbnail,
        (share, only_still): (f32, bool),
        value: impl Fn(i16, i16) -> i16 + Sync,
    ) -> Grid<i16> {
        quantiles(
            &self.limit,
            self.frames.len(),
            share,
            #[inline(always)]
            |frame, cells, row| {
                let [before, after] = [frame.saturating_sub(1), frame.min(self.changes.len() - 1)]
                    .map(|at| &self.changes[at]);
                let [before, after, limit, seen, empty] = [
                    before,
                    after,
                    &self.limit,
                    &self.frames[frame].channels[channel],
                    &plate.channels[channel],
                ]
                .map(|grid| &grid.values[cells.start..][..row.len()]);
                let changes = before.iter().zip(after).zip(limit);
                for ((slot, ((&before, &after), &limit)), (&seen, &empty)) in
                    row.iter_mut().zip(changes).zip(seen.iter().zip(empty))
                {
                    let is_absent = only_still & (before.min(after) > limit);
                    *slot = value(seen, empty).max(if is_absent { ABSENT } else { i16::MIN });
                }
            },
        )
    }

    /// The standard deviation around the plate. A third of normal deviations lie within 0.43 σ;
    /// objects would inflate the median.
    fn sigma(&self, channel: usize, plate: &Thumbnail, only_still: bool) -> Grid<f32> {
        let third = self
            .quantiles(channel, plate, (1.0 / 3.0, only_still), |seen, empty| (seen - empty).abs());
        third.map(|deviation| f32::from(deviation) / 0.43).blurred(1)
    }
}

fn per_tolerance(channel: usize, sigma: &Grid<f32>) -> Grid<f32> {
    sigma.map(|sigma| 1.0 / (TOLERANCE[channel] + NOISE_MULTIPLE * sigma))
}

/// Lowers peaks that are narrower than [`WIDEST_OBJECT_MOTION`].
fn without_object_motion(sigma: &Grid<f32>) -> Grid<f32> {
    let radius = (WIDEST_OBJECT_MOTION / 2.0 * sigma.width.max(sigma.height) as f32) as usize;
    let steps = sigma.map(|sigma| (sigma * 8.0) as i16);
    let opened = vectorised(
        #[inline(always)]
        || steps.fold_squares(radius, i16::min).fold_squares(radius, i16::max),
    );
    opened.map(|steps| f32::from(steps) / 8.0)
}

impl Plate {
    /// The median of the frames that are at rest, which sees through a crowd that hides the scene
    /// for most of the time. Its tolerances are tight, so that ghosts in it stand out.
    pub fn first_guess(resting: &RestingFrames) -> Self {
        let median =
            |channel| resting.quantiles(channel, resting.frames[0], (0.5, true), |seen, _| seen);
        let picture = Thumbnail { channels: std::array::from_fn(median) };
        let per_tolerance = std::array::from_fn(|c| {
            per_tolerance(c, &without_object_motion(&resting.sigma(c, &picture, true)))
        });
        Self { picture, per_tolerance }
    }

    /// Widens the tolerances to the scenery's own motion, except in the `rebuilt` cells, where the
    /// frames mostly show an object.
    pub fn tolerate_scenery(&mut self, resting: &RestingFrames, rebuilt: &RleMask) {
        for channel in 0..3 {
            let [at_rest, overall] =
                [true, false].map(|still| resting.sigma(channel, &self.picture, still));
            // Water and leaves vary only a little less in resting frames. Any excess is from objects.
            let sigma = overall.zip(&at_rest, |overall, at_rest| overall.min(2.5 * at_rest + 0.5));
            let mut widened = per_tolerance(channel, &sigma);
            for cell in rebuilt.positions(sigma.width) {
                widened.values[cell] = self.per_tolerance[channel].values[cell];
            }
            self.per_tolerance[channel] = widened;
        }
    }

    /// Whether two colours are the same within the cell's tolerance. Both may be noisy, which
    /// doubles the square of their difference.
    #[inline(always)]
    pub fn alike(&self, cell: usize, a: [f32; 3], b: [f32; 3]) -> bool {
        let difference = |c: usize| ((a[c] - b[c]) * self.per_tolerance[c].values[cell]).powi(2);
        (0..3).map(difference).sum::<f32>() <= 2.0
    }

    /// The components in which a frame differs from the plate, by hysteresis.
    pub fn blobs(&self, frame: &Thumbnail) -> Vec<RleMask> {
        let mut score = Grid::filled(frame.width(), frame.height(), 0.0_f32);
        let differing = vectorised(
            #[inline(always)]
            || {
                for channel in 0..3 {
                    let pairs = frame.channels[channel].values.iter();
                    let pairs = pairs.zip(&self.picture.channels[channel].values);
                    let weights = &self.per_tolerance[channel].values;
                    for ((score, (seen, empty)), weight) in
                        score.values.iter_mut().zip(pairs).zip(weights)
                    {
                        *score += (f32::from(seen - empty) * weight).powi(2);
                    }
                }
                RleMask::select(&score, |score| score > 1.0)
            },
        );
        differing.components_with(|(x, y)| score[(x as usize, y as usize)] > CERTAIN)
    }
}
