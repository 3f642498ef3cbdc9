//! Decides which pixels are foreground.

use super::difference::{Difference, Tolerance};
use super::faint::faint_objects;
use super::surround::stands_out;
use super::tuning::decide::{CERTAIN, TOLERATED, TOLERATED_SHARES, USUAL_THRESHOLD};
use super::{MaskSettings, outline, shadows};
use crate::background::Estimate;
use crate::image::{Depth, Grid, Planes, RleMask, Sample};
use crate::simd::vectorised;

pub fn foreground(
    frame: &Planes,
    estimate: &Estimate,
    settings: &MaskSettings,
    plain: bool,
) -> RleMask {
    match frame.format.depth {
        _ if estimate.status.marked => RleMask::default(),
        Depth::Eight => decide(&Difference::<u8>::new(frame, estimate), settings, plain),
        Depth::Sixteen => decide(&Difference::<u16>::new(frame, estimate), settings, plain),
    }
}

fn decide<T: Sample>(difference: &Difference<T>, settings: &MaskSettings, plain: bool) -> RleMask {
    if let Some(odds) = &difference.estimate.odds {
        return super::moving::foreground(odds, difference, settings);
    }
    let MaskSettings { threshold, polarity, cleanup, remove_shadows, .. } = *settings;
    let (is_auto, threshold) = (threshold.is_none(), threshold.unwrap_or(USUAL_THRESHOLD));
    let [luma, chroma, sigmas] = if plain { [1.0, 1.0, 0.0] } else { TOLERATED_SHARES };
    let tolerance = Tolerance {
        luma_levels: luma * threshold,
        chroma_levels: chroma * threshold,
        sigmas: sigmas * threshold,
        polarity,
    };
    let scores = difference.scores(&tolerance);
    let differing = vectorised(
        #[inline(always)]
        || match cleanup && !plain {
            true => differing_squares(&scores),
            false => RleMask::select(&scores, |score| score > TOLERATED),
        },
    );
    if plain {
        return differing;
    }

    let is_certain = |(x, y): (i32, i32)| match cleanup {
        true => {
            square_exceeds(&scores, x, y, CERTAIN) && !difference.could_be_sway(x, y, &tolerance)
        }
        false => scores.clamped(x, y) > CERTAIN,
    };
    let mut parts = differing.components_with(is_certain);
    let candidates = RleMask::union(&parts);
    if is_auto {
        parts.retain(|part| stands_out(part, &candidates, difference));
    }
    let strong = RleMask::union(&parts);
    let mut found = strong.clone();
    let mut shade = RleMask::default();
    if remove_shadows {
        let lit: Vec<_> = parts.iter().map(|part| shadows::remove(part, difference)).collect();
        let lit = RleMask::union(&lit);
        shade = found.without(&lit);
        let lit = if cleanup { lit.smoothed() } else { lit };
        found = RleMask::union(&lit.components_with(is_certain));
    }
    if !cleanup {
        return found;
    }
    let sharp = vectorised(
        #[inline(always)]
        || RleMask::select(&scores, |score| score > CERTAIN),
    );
    let found =
        outline::with_thin_parts(&outline::tidy(&found, difference), &sharp.without(&shade));
    if !is_auto {
        return found;
    }
    RleMask::union([
        &faint_objects(difference, &RleMask::union([&found, &strong]), polarity),
        &found,
    ])
}

/// Whether the mean score of the 3×3 square is above `limit`. A score counts for at most twice the
/// limit, so that no one pixel decides.
fn square_exceeds(scores: &Grid<u8>, x: i32, y: i32, limit: u8) -> bool {
    let limit = u16::from(limit);
    let score = |at: i32| u16::from(scores.clamped(x + at % 3 - 1, y + at / 3 - 1)).min(2 * limit);
    (0..9).map(score).sum::<u16>() > 9 * limit
}

/// The pixels whose square exceeds what is tolerated.
#[inline(always)]
fn differing_squares(scores: &Grid<u8>) -> RleMask {
    let Grid { width, height, .. } = *scores;
    let (mut columns, mut squares) = (vec![0_u8; width + 2], vec![0_u16; width]);
    let mut shape = RleMask::default();
    for y in 0..height {
        let [above, here, below] =
            [y.saturating_sub(1), y, (y + 1).min(height - 1)].map(|y| &scores.row(y)[..width]);
        let limited = |score: u8| score.min(2 * TOLERATED);
        let mut largest = 0;
        for (x, sum) in columns[1..=width].iter_mut().enumerate() {
            *sum = limited(above[x]) + limited(here[x]) + limited(below[x]);
            largest = largest.max(*sum);
        }
        if largest <= 3 * TOLERATED {
            continue;
        }
        (columns[0], columns[width + 1]) = (columns[1], columns[width]);
        let triples = columns.iter().zip(&columns[1..]).zip(&columns[2..]);
        for (sum, ((&a, &b), &c)) in squares.iter_mut().zip(triples) {
            *sum = u16::from(a) + u16::from(b) + u16::from(c);
        }
        shape.push_row(y as i32, &squares, |sum| sum > 9 * u16::from(TOLERATED));
    }
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differing_squares_agree_with_summing_each_square() {
        let scores = Grid::from_fn(77, 19, |x, y| ((x * x + 7 * y * x) % (9 * y + 1)) as u8);
        let expected =
            Grid::from_fn(77, 19, |x, y| square_exceeds(&scores, x as i32, y as i32, TOLERATED));
        let expected = RleMask::select(&expected, |exceeds| exceeds);
        assert!((100..1300).contains(&expected.area()));
        assert_eq!(differing_squares(&scores), expected);
    }
}
