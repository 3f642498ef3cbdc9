//! The foreground of a moving camera, from each pixel's odds.

use super::difference::Difference;
use super::tuning::decide::USUAL_THRESHOLD;
use super::tuning::outline::CLOSING_RADIUS;
use super::{MaskSettings, Polarity};
use crate::image::{Bounds, RleMask, Sample};
use crate::motion::Odds;

/// The odds that a threshold e times the usual one asks for.
const ODDS_PER_FOLD: f32 = 0.8;
/// Share of an object. Flow has filled it already, so a larger hole is the scenery showing through.
const LARGEST_HOLE: f32 = 0.1;

pub fn foreground<T: Sample>(
    odds: &Odds,
    difference: &Difference<T>,
    settings: &MaskSettings,
) -> RleMask {
    let least = settings.threshold.map_or(0.0, |it| ODDS_PER_FOLD * (it / USUAL_THRESHOLD).ln());
    let mut found = RleMask::select(&odds.pixels, |odds| odds > least);
    if !settings.remove_shadows {
        let with_shadows = RleMask::union([&found, &odds.shadows]);
        found = RleMask::union(&with_shadows.components_with(|(x, y)| found.contains(x, y)));
    }
    if settings.polarity != Polarity::Both {
        found = found.filtered(|x, y| settings.polarity.admits(difference.at(x, y).lighter_by()));
    }
    if !settings.cleanup {
        return found;
    }
    let whole = Bounds::of_size(odds.pixels.width, odds.pixels.height);
    found.closed(CLOSING_RADIUS).with_small_holes_filled(LARGEST_HOLE).clipped(whole)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::background::{Estimate, Levels};
    use crate::image::{ColourMatrix, Depth, Format, Grid, Planes, Samples};

    #[test]
    fn shadows_can_be_kept_where_they_touch_an_object() {
        let (depth, matrix) = (Depth::Eight, ColourMatrix::Bt601);
        let format =
            Format { width: 60, height: 10, colour: false, depth, matrix, full_range: true };
        let frame = Planes { format, samples: Samples::U8(vec![100; 600]) };
        let levels = Levels { black: 0.0, white: 255.0, neutral: 128.0, unit: 1.0 };
        let estimate = Estimate::moving(&frame, None, None, levels);
        let columns = |left, right| RleMask::rectangle(Bounds { left, top: 0, right, bottom: 10 });
        let odds = Odds {
            pixels: Grid::from_fn(60, 10, |x, _| if (10..20).contains(&x) { 1.0 } else { -1.0 }),
            shadows: RleMask::union([&columns(20, 30), &columns(40, 50)]),
        };
        for (remove_shadows, right) in [(true, 20), (false, 30)] {
            let settings = MaskSettings { remove_shadows, cleanup: false, ..Default::default() };
            let found = foreground(&odds, &Difference::<u8>::new(&frame, &estimate), &settings);
            assert_eq!(found, columns(10, right));
        }
    }
}
