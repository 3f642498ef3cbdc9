//! How far each pixel's difference exceeds its tolerance, computed only where it can matter.
//!
//! An object has a pixel with a high score, and the rest of it is joined to that pixel through
//! scores above [`TOLERATED`]. So scoring starts in the tiles that may hold such a pixel, and spreads
//! from tile to tile for as long as such scores reach their edges.

use std::ops::Range;

use super::Polarity;
use super::difference::{Difference, Tolerance};
use super::tuning::decide::TOLERATED;
use crate::background::{NOISE_STEPS_PER_LEVEL, Plane};
use crate::image::{Grid, RleMask, Run, Sample};
use crate::simd::{round_small, vectorised};

/// A tile's pixels, across and down. Both are even, so that chroma divides the same way.
const WIDTH: usize = 32;
const HEIGHT: usize = 16;
/// Pixels between two scores whose squares of 3×3 touch.
const REACH: usize = 3;

pub struct Scores {
    /// The length of each pixel's difference in luma and chroma, each over its tolerance. It is
    /// zero outside `tiles`.
    values: Grid<u8>,
    tiles: RleMask,
}

impl Scores {
    /// Scores the pixels above `seed`, and all that can be joined to them.
    pub fn around<T: Sample>(seed: u8, difference: &Difference<T>, tolerance: &Tolerance) -> Self {
        let (format, scale) = (difference.format(), Scale::of(difference, tolerance));
        let mut values = Grid::filled(format.width, format.height, 0);
        let tiles = vectorised(
            #[inline(always)]
            || {
                // Half a step allows for rounding.
                let mut is_wanted = scale.bounds(difference).map(|it| it + 0.5 > f32::from(seed));
                let mut waiting = Vec::from_iter(RleMask::select(&is_wanted, |it| it).pixels());
                while let Some((x, y)) = waiting.pop() {
                    let (columns, rows) = pixels_of_tile(&values, x, y);
                    scale.score(difference, columns.clone(), rows.clone(), &mut values);
                    let reached = reached_neighbours(&values, columns, rows);
                    for at in (0..9).filter(|&at| reached[at as usize]) {
                        let x = (x + at % 3 - 1).clamp(0, is_wanted.width as i32 - 1);
                        let y = (y + at / 3 - 1).clamp(0, is_wanted.height as i32 - 1);
                        if !std::mem::replace(&mut is_wanted[(x as usize, y as usize)], true) {
                            waiting.push((x, y));
                        }
                    }
                }
                RleMask::select(&is_wanted, |it| it)
            },
        );
        Self { values, tiles }
    }

    /// The score of the nearest pixel within the picture.
    pub fn at(&self, x: i32, y: i32) -> u8 {
        self.values.clamped(x, y)
    }

    /// Whether the mean score of the 3×3 square is above `limit`. A score counts for at most twice
    /// the limit, so that no one pixel decides.
    pub fn square_exceeds(&self, x: i32, y: i32, limit: u8) -> bool {
        let limit = u16::from(limit);
        let score = |at: i32| u16::from(self.at(x + at % 3 - 1, y + at / 3 - 1)).min(2 * limit);
        (0..9).map(score).sum::<u16>() > 9 * limit
    }

    /// The pixels whose score is above `limit`.
    pub fn above(&self, limit: u8) -> RleMask {
        self.select(
            #[inline(always)]
            |y, columns, passes| {
                for (passes, &score) in passes.iter_mut().zip(&self.values.row(y)[columns]) {
                    *passes = score > limit;
                }
            },
        )
    }

    /// The pixels whose square exceeds what is tolerated.
    pub fn differing_squares(&self) -> RleMask {
        let Grid { width, height, .. } = self.values;
        let mut sums = vec![0_u8; width + 2];
        self.select(
            #[inline(always)]
            |y, columns, passes| {
                let [above, here, below] =
                    [y.saturating_sub(1), y, (y + 1).min(height - 1)].map(|y| self.values.row(y));
                let limited = |score: u8| score.min(2 * TOLERATED);
                let sum = |x: usize| limited(above[x]) + limited(here[x]) + limited(below[x]);
                let sums = &mut sums[..columns.len() + 2];
                sums[0] = sum(columns.start.saturating_sub(1));
                sums[columns.len() + 1] = sum(columns.end.min(width - 1));
                let [above, here, below] = [above, here, below].map(|row| &row[columns.clone()]);
                for (sum, ((&a, &b), &c)) in
                    sums[1..].iter_mut().zip(above.iter().zip(here).zip(below))
                {
                    *sum = limited(a) + limited(b) + limited(c);
                }
                let triples = sums.iter().zip(&sums[1..]).zip(&sums[2..]);
                for (passes, ((&a, &b), &c)) in passes.iter_mut().zip(triples) {
                    *passes = u16::from(a) + u16::from(b) + u16::from(c) > 9 * u16::from(TOLERATED);
                }
            },
        )
    }

    /// `test(y, columns, passes)` judges a stretch of a row that lies in scored tiles.
    #[inline(always)]
    fn select(&self, mut test: impl FnMut(usize, Range<usize>, &mut [bool])) -> RleMask {
        let (mut shape, mut passes) = (RleMask::default(), vec![false; self.values.width]);
        vectorised(
            #[inline(always)]
            || {
                for band in self.tiles.runs().chunk_by(|a, b| a.y == b.y) {
                    for y in pixels_of_tile(&self.values, 0, band[0].y).1 {
                        for &Run { start, end, .. } in band {
                            let left = start as usize * WIDTH;
                            let columns = left..(end as usize * WIDTH).min(self.values.width);
                            let passes = &mut passes[..columns.len()];
                            test(y, columns, passes);
                            shape.push_row(left as i32, y as i32, passes, |it| it);
                        }
                    }
                }
            },
        );
        shape
    }
}

#[inline(always)]
fn pixels_of_tile(values: &Grid<u8>, x: i32, y: i32) -> (Range<usize>, Range<usize>) {
    let (left, top) = (x as usize * WIDTH, y as usize * HEIGHT);
    (left..(left + WIDTH).min(values.width), top..(top + HEIGHT).min(values.height))
}

/// For the 3×3 tiles around one, whether a score above the tolerated lies within reach of it.
#[inline(always)]
fn reached_neighbours(values: &Grid<u8>, columns: Range<usize>, rows: Range<usize>) -> [bool; 9] {
    let mut reached = [false; 9];
    let sides = |all: Range<usize>| {
        let reach = REACH.min(all.len());
        [all.start..all.start + reach, all.clone(), all.end - reach..all.end]
    };
    for (down, rows) in sides(rows).into_iter().enumerate() {
        let mut highest = [0; WIDTH];
        for y in rows {
            for (highest, &score) in highest.iter_mut().zip(&values.row(y)[columns.clone()]) {
                *highest = score.max(*highest);
            }
        }
        for (across, side) in sides(0..columns.len()).into_iter().enumerate() {
            reached[3 * down + across] = highest[side].iter().fold(0, |a, &b| b.max(a)) > TOLERATED;
        }
    }
    reached
}

/// From differences in samples to scores.
struct Scale {
    /// The samples that give a score of 1 where there is no noise, for each plane.
    least: [f32; 3],
    /// Added to that for each step of noise.
    per_step: f32,
    polarity: Polarity,
}

impl Scale {
    fn of<T: Sample>(difference: &Difference<T>, tolerance: &Tolerance) -> Self {
        let unit = difference.estimate.levels.unit / f32::from(TOLERATED);
        let Tolerance { luma_levels, chroma_levels, sigmas, polarity } = *tolerance;
        Self {
            least: [luma_levels, chroma_levels, chroma_levels].map(|levels| levels * unit),
            per_step: sigmas * unit / NOISE_STEPS_PER_LEVEL,
            polarity,
        }
    }

    /// For each tile, a score that none of its pixels exceeds.
    #[inline(always)]
    fn bounds<T: Sample>(&self, difference: &Difference<T>) -> Grid<f32> {
        let format = difference.format();
        let mut squares =
            Grid::filled(format.width.div_ceil(WIDTH), format.height.div_ceil(HEIGHT), 0.0);
        for plane in Plane::all(format) {
            let (width, height) = (WIDTH / plane.subsampling, HEIGHT / plane.subsampling);
            let [seen, empty] = [difference.seen, difference.empty]
                .map(|samples| samples[plane.range()].chunks(plane.width * height));
            let mut largest = vec![T::default(); plane.width.next_multiple_of(width)];
            for (y, (seen, empty)) in seen.zip(empty).enumerate() {
                largest.fill(T::default());
                for (seen, empty) in seen.chunks(plane.width).zip(empty.chunks(plane.width)) {
                    for (largest, (&a, &b)) in largest.iter_mut().zip(seen.iter().zip(empty)) {
                        *largest = a.distance(b).max(*largest);
                    }
                }
                let halves = largest.as_chunks::<{ WIDTH / 2 }>().0.chunks(2 / plane.subsampling);
                for (square, halves) in squares.row_mut(y).iter_mut().zip(halves) {
                    let of_half = |half: &[T; _]| half.iter().fold(T::default(), |a, &b| a.max(b));
                    let largest: f32 =
                        of_half(&halves[0]).max(of_half(&halves[halves.len() - 1])).into();
                    *square += (largest / self.least[plane.number]).powi(2);
                }
            }
        }
        squares.map(f32::sqrt)
    }

    #[inline(always)]
    fn score<T: Sample>(
        &self,
        difference: &Difference<T>,
        columns: Range<usize>,
        rows: Range<usize>,
        values: &mut Grid<u8>,
    ) {
        let format = difference.format();
        let [_, u, v] = format.plane_ranges();
        let mut chroma = [[0.0_f32; 2]; WIDTH / 2];
        for y in rows {
            if y % 2 == 0 && format.colour {
                let start = y / 2 * format.chroma_size().0 + columns.start / 2;
                let u = self.ratios::<T, { WIDTH / 2 }>(difference, 1, u.start + start);
                let v = self.ratios::<T, { WIDTH / 2 }>(difference, 2, v.start + start);
                for at in 0..WIDTH / 2 {
                    chroma[at] = [u[at] * u[at] + v[at] * v[at]; 2];
                }
            }
            let lumas = self.ratios::<T, WIDTH>(difference, 0, y * format.width + columns.start);
            let mut scores = [0; WIDTH];
            for at in 0..WIDTH {
                let length = (lumas[at] * lumas[at] + chroma.as_flattened()[at]).sqrt();
                // `min` would also handle NaN, which takes longer.
                let length = if length < 255.0 { length } else { 255.0 };
                scores[at] = round_small(length) as u8;
            }
            if self.polarity != Polarity::Both {
                for at in 0..WIDTH {
                    scores[at] *= u8::from(self.polarity.admits(lumas[at]));
                }
            }
            match values.row_mut(y)[columns.start..].first_chunk_mut() {
                Some(whole) => *whole = scores,
                None => {
                    values.row_mut(y)[columns.clone()].copy_from_slice(&scores[..columns.len()])
                }
            }
        }
    }

    /// The differences of the samples from `start` on, each over its tolerance.
    #[inline(always)]
    fn ratios<T: Sample, const N: usize>(
        &self,
        difference: &Difference<T>,
        plane: usize,
        start: usize,
    ) -> [f32; N] {
        let seen: [T; N] = padded(&difference.seen[start..]);
        let empty: [T; N] = padded(&difference.empty[start..]);
        let noise: [u8; N] = padded(&difference.estimate.noise[start..]);
        let mut ratios = [0.0; N];
        for at in 0..N {
            let (seen, empty): (f32, f32) = (seen[at].into(), empty[at].into());
            ratios[at] =
                (seen - empty) / (self.least[plane] + self.per_step * f32::from(noise[at]));
        }
        ratios
    }
}

/// The first `N` values, with zeros for those that are lacking.
#[inline(always)]
fn padded<T: Copy + Default, const N: usize>(values: &[T]) -> [T; N] {
    match values.first_chunk() {
        Some(first) => *first,
        None => {
            let mut padded = [T::default(); N];
            padded[..values.len()].copy_from_slice(values);
            padded
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::background::{Estimate, Levels};
    use crate::image::{ColourMatrix, Depth, Format, Planes, Samples};
    use crate::mask::difference::Pixel;

    const TOLERANCE: Tolerance =
        Tolerance { luma_levels: 9.0, chroma_levels: 5.0, sigmas: 2.0, polarity: Polarity::Both };
    const FORMAT: Format = Format {
        width: 141,
        height: 71,
        colour: true,
        depth: Depth::Eight,
        matrix: ColourMatrix::Bt601,
        full_range: true,
    };

    fn planes(sample: impl Fn(usize) -> usize) -> Planes {
        let samples = Samples::U8((0..FORMAT.samples()).map(|at| sample(at) as u8).collect());
        Planes { format: FORMAT, samples }
    }

    fn estimate(background: Planes) -> Estimate {
        Estimate {
            background,
            noise: Vec::from_iter((0..FORMAT.samples()).map(|at| (at % 23) as u8)).into(),
            levels: Levels { black: 0.0, white: 200.0, neutral: 128.0, unit: 0.8 },
            usual_energy: Grid::filled(71, 36, 0.0).into(),
            camera: Default::default(),
            status: Default::default(),
            scene: None,
            odds: None,
            shadow_depth: None,
        }
    }

    fn each_pixel(test: impl Fn(i32, i32) -> bool) -> RleMask {
        let passes = Grid::from_fn(FORMAT.width, FORMAT.height, |x, y| test(x as i32, y as i32));
        RleMask::select(&passes, |passes| passes)
    }

    #[test]
    fn scores_agree_with_judging_each_pixel() {
        let pattern = |step, range| planes(|at| 90 + at * at * step % (1 + at % range));
        let (frame, estimate) = (pattern(7, 150), estimate(pattern(3, 9)));
        let difference = Difference::<u8>::new(&frame, &estimate);
        let scores = Scores::around(0, &difference, &TOLERANCE);

        for (x, y) in (0..71).flat_map(|y| (0..141).map(move |x| (x, y))) {
            let Pixel { seen, empty, .. } = difference.at(x, y);
            let square = |plane: usize| {
                let (offset, levels) = match plane {
                    0 => (y * 141 + x, 9.0),
                    _ => (y / 2 * 71 + x / 2, 5.0),
                };
                let noise = estimate.noise[FORMAT.plane_ranges()[plane].start + offset];
                let tolerated = levels + 2.0 * f32::from(noise) / NOISE_STEPS_PER_LEVEL;
                ((seen[plane] - empty[plane]) / tolerated).powi(2)
            };
            let exact = f32::from(TOLERATED) * (0..3).map(square).sum::<f32>().sqrt();
            assert!((f32::from(scores.values[(x, y)]) - exact.min(255.0)).abs() < 0.51);
        }
        assert_eq!(scores.above(100), each_pixel(|x, y| scores.at(x, y) > 100));
    }

    #[test]
    fn a_faint_trail_is_followed_from_its_one_strong_spot_and_other_tiles_are_left_out() {
        let level = |at: usize| match (at % 141, at / 141) {
            (1..5, 1..5) => 200,
            (x, y @ 0..71) if (x / 2).abs_diff(y) < 3 => 115 + at % 2,
            _ => 100,
        };
        let (frame, estimate) = (planes(level), estimate(planes(|_| 100)));
        let difference = Difference::<u8>::new(&frame, &estimate);
        let [all, some] = [0, 72].map(|seed| Scores::around(seed, &difference, &TOLERANCE));
        assert_eq!(all.tiles.area(), 25);
        assert!(some.tiles.area() < 20);

        let expected = each_pixel(|x, y| all.square_exceeds(x, y, TOLERATED));
        assert!(expected.contains(138, 69));
        assert_eq!(some.differing_squares(), expected);
    }
}
