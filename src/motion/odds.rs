//! Weighs the evidence that each pixel is an object's.
//!
//! The difference from the backdrop draws sharp outlines, but has holes, and errs where the scenery
//! is not registered. Flow fills objects, but spills past them. Colours settle what is between.

use super::backdrop::Backdrop;
use super::picture::{enlarged, halved};
use super::restless::OtherTimes;
use super::smooth::Smoother;
use super::tuning::odds::{
    BLUR, BLUR_SHARE, CHROMA_WEIGHT, COLOUR_REACH, COLOUR_WEIGHT, EDGE_SHARE, FRINGE, LEAST_EXCESS,
    LEAST_MOVING, LEAST_TOLERATED, MATCH_ODDS, MISMATCH_ODDS, MOST_NOISE, MOST_SHADE, MOVING_ODDS,
    NOISE_FACTOR, PRIOR, RARE_COLOUR, RESTING_EXCESS, RESTING_ODDS, SHADE_CHROMA, SHADE_DARKEST,
    SHADE_DETAIL, SLOPE, SMALLEST_OBJECT, SOFT_FACTOR,
};
use crate::image::{Bounds, Grid, RleMask};
use crate::simd::{round_small, vectorised};

/// Levels added to both sides of a ratio of light, which would be noise near black.
const PEDESTAL: f32 = 8.0;

/// Where a frame's objects are.
#[derive(Debug, Clone, PartialEq)]
pub struct Odds {
    /// Above 0 on objects, and below 0 elsewhere.
    pub pixels: Grid<f32>,
    /// The pixels whose difference was put down to an object's shadow.
    pub shadows: RleMask,
}

/// A frame, and what is known of it.
pub struct Evidence<'a> {
    pub frame: &'a [Grid<f32>; 3],
    pub backdrop: &'a Backdrop,
    /// The verdict of [`Movers`](super::movers::Movers) at each pixel.
    pub moves: &'a Grid<f32>,
    pub others: OtherTimes<'a>,
}

impl Evidence<'_> {
    pub fn odds(&self) -> Odds {
        let excess = self.excess();
        let (mut own, smoother) = (self.own_odds(&excess), Smoother::along(self.frame));
        let mut odds = smoother.smoothed(own.clone());
        let objects = self.keep_objects(&mut odds, &excess);
        if objects.is_empty() {
            return Odds { pixels: odds, shadows: RleMask::default() };
        }
        let shade = self.shade(&objects);
        for at in shade.runs().iter().flat_map(|run| run.span(own.width)) {
            own.values[at] = own.values[at].min(flow_odds(self.moves.values[at]));
        }
        let lit = Vec::from_iter(objects.iter().map(|object| object.without(&shade)));
        let mut odds = smoother.smoothed(self.with_colours(own, &lit));
        self.keep_objects(&mut odds, &excess);
        Odds { pixels: odds, shadows: shade }
    }

    /// Each pixel's difference from the backdrop, over what noise and misregistration explain.
    fn excess(&self) -> Grid<f32> {
        let Self { frame, backdrop, moves, .. } = self;
        vectorised(
            #[inline(always)]
            || {
                let size = |[luma, u, v]: &[Grid<f32>; 3]| {
                    let chroma = u.zip(v, |u, v| u.abs() + v.abs());
                    luma.zip(&chroma, |luma, chroma| luma.abs() + CHROMA_WEIGHT * chroma)
                };
                let mut apart =
                    [0, 1, 2].map(|at| frame[at].zip(&backdrop.channels[at], |a, b| a - b));
                let sharp = size(&apart);
                // Aliasing and misregistration change sign from pixel to pixel, and so blur away.
                apart[0] = apart[0].blurred(1);
                let distance =
                    sharp.zip(&size(&apart), |sharp, soft| sharp.min(SOFT_FACTOR * soft));
                let edges = edges(&frame[0]).zip(&edges(&backdrop.channels[0]), f32::min);
                let tolerated = usual_distance(&distance, moves).zip(&edges, |noise, edge| {
                    LEAST_TOLERATED + NOISE_FACTOR * noise + EDGE_SHARE * edge
                });
                // Lenses and codecs spread an object's contrast over the pixels beside it.
                let nearby = distance.fold_squares(BLUR, |a, b| if a > b { a } else { b });
                let tolerated =
                    tolerated.zip(&nearby, |tolerated, most| tolerated.max(BLUR_SHARE * most));
                distance.zip(&tolerated, |distance, tolerated| distance / tolerated)
            },
        )
    }

    /// What each pixel says by itself.
    fn own_odds(&self, excess: &Grid<f32>) -> Grid<f32> {
        let differs = excess.zip(&self.backdrop.known, |excess, known| {
            (SLOPE * (excess - 1.0)).clamp(-MATCH_ODDS, MISMATCH_ODDS) * known.min(1.0)
        });
        differs.zip(self.moves, |differs, moves| differs + flow_odds(moves))
    }

    /// The objects' shadows: where the backdrop is dimmed, and keeps its colour and its detail. What
    /// is mostly like that is a dark object on a plain ground.
    fn shade(&self, objects: &[RleMask]) -> RleMask {
        let (seen, empty) = (self.frame, &self.backdrop.channels);
        let lights =
            seen[0].zip(&empty[0], |seen, empty| (seen + PEDESTAL) / (empty.max(0.0) + PEDESTAL));
        let uneven = lights.zip(&lights.blurred(1), |light, around| (light - around).abs());
        let detail = uneven.zip(&empty[0], |uneven, empty| uneven * empty).blurred(1);
        let is_shaded = |x: usize, y: usize| {
            let (at, light) = ((x, y), lights[(x, y)]);
            let tint = |channel: usize| (seen[channel][at] - light * empty[channel][at]).abs();
            (SHADE_DARKEST..1.0).contains(&light)
                && tint(1) + tint(2) < SHADE_CHROMA
                && detail[at] < SHADE_DETAIL
        };
        let shade_of = |object: &RleMask| {
            Some(object.filtered(is_shaded))
                .filter(|it| (it.area() as f32) < MOST_SHADE * object.area() as f32)
        };
        RleMask::union(&Vec::from_iter(objects.iter().filter_map(shade_of)))
    }

    /// Turns the odds against each part that is no object, and returns the others.
    fn keep_objects(&self, odds: &mut Grid<f32>, excess: &Grid<f32>) -> Vec<RleMask> {
        let parts = RleMask::select(odds, |odds| odds > 0.0).components();
        let (objects, others): (_, Vec<_>) =
            parts.into_iter().partition(|it| self.is_object(it, excess));
        for run in others.iter().flat_map(RleMask::runs) {
            odds.values[run.span(excess.width)].fill(-MATCH_ODDS);
        }
        objects
    }

    /// An object moves, or else stands out clearly, and has its outline in the frame. What has its
    /// outline in the backdrop is the place that an object has left.
    fn is_object(&self, part: &RleMask, excess: &Grid<f32>) -> bool {
        let mean = |grid: &Grid<f32>, most: f32| {
            let values = part.runs().iter().flat_map(|run| &grid.values[run.span(grid.width)]);
            values.map(|value| value.clamp(0.0, most)).sum::<f32>() / part.area() as f32
        };
        let outline = |channels: &[Grid<f32>; 3]| {
            let step = |(x, y): (i32, i32), grid: &Grid<f32>| {
                let across = grid.clamped(x + 1, y) - grid.clamped(x - 1, y);
                across.abs() + (grid.clamped(x, y + 1) - grid.clamped(x, y - 1)).abs()
            };
            part.outline()
                .pixels()
                .flat_map(|at| channels.iter().map(move |it| step(at, it)))
                .sum::<f32>()
        };
        let inner = Bounds::of_size(excess.width, excess.height).grown(-FRINGE);
        if part.area() < SMALLEST_OBJECT
            || part.clipped(inner).is_empty()
            || self.others.is_restless(part, self.frame, &self.backdrop.channels)
        {
            return false;
        }
        let excess = mean(excess, 2.0 * RESTING_EXCESS);
        mean(self.moves, 1.0) > LEAST_MOVING && excess > LEAST_EXCESS
            || excess > RESTING_EXCESS && outline(self.frame) > outline(&self.backdrop.channels)
    }

    /// Adds, around each object, how much more common a pixel's colour is within it than beside it.
    fn with_colours(&self, mut odds: Grid<f32>, objects: &[RleMask]) -> Grid<f32> {
        let Grid { width, height, .. } = odds;
        let bin = |at: usize| {
            let step = |channel: usize, size: f32, first: i32| {
                (round_small(self.frame[channel].values[at] / size) + first).clamp(0, 15) as usize
            };
            (step(0, 16.0, 0) * 16 + step(1, 5.0, 8)) * 16 + step(2, 5.0, 8)
        };
        let all = RleMask::union(objects);
        let boxes =
            objects.iter().map(|it| RleMask::rectangle(it.bounds().grown(COLOUR_REACH as i32)));
        let areas = RleMask::union(&Vec::from_iter(boxes)).clipped(Bounds::of_size(width, height));
        for area in areas.components() {
            let [inside, beside] = [area.intersection(&all), area.without(&all)].map(|pixels| {
                let (mut shares, share) = (vec![RARE_COLOUR; 1 << 12], 1.0 / pixels.area() as f32);
                pixels
                    .runs()
                    .iter()
                    .flat_map(|run| run.span(width))
                    .for_each(|at| shares[bin(at)] += share);
                shares
            });
            let ratio = |(inside, beside): (&f32, &f32)| {
                COLOUR_WEIGHT * (inside - beside) / (inside + beside)
            };
            let ratios = Vec::from_iter(inside.iter().zip(&beside).map(ratio));
            for at in area.runs().iter().flat_map(|run| run.span(width)) {
                odds.values[at] += ratios[bin(at)];
            }
        }
        odds
    }
}

/// The odds of a pixel of which only the flow's verdict is known.
fn flow_odds(moves: f32) -> f32 {
    MOVING_ODDS * moves.max(0.0) + RESTING_ODDS * moves.min(0.0) + PRIOR
}

/// The range of levels around each pixel.
#[inline(always)]
fn edges(luma: &Grid<f32>) -> Grid<f32> {
    let highest = luma.fold_squares(1, |a, b| if a > b { a } else { b });
    highest.zip(&luma.fold_squares(1, |a, b| if a < b { a } else { b }), |high, low| high - low)
}

/// The mean distance over a wide area around each pixel, without what moves.
#[inline(always)]
fn usual_distance(distance: &Grid<f32>, moves: &Grid<f32>) -> Grid<f32> {
    let weights = moves.map(|moves| if moves < LEAST_MOVING { 1.0 } else { 0.001 });
    let weighted = distance.zip(&weights, |distance, weight| distance.min(MOST_NOISE) * weight);
    let [sums, weights] =
        [weighted, weights].map(|it| halved(&halved(&halved(&it))).blurred(2).blurred(2));
    enlarged(
        &sums.zip(&weights, |sum, weight| sum / weight),
        [4.0; 2],
        8.0,
        (moves.width, moves.height),
    )
}
