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
