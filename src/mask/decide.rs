//! Decides which pixels are foreground.

use super::difference::{Difference, Tolerance};
use super::faint::faint_objects;
use super::scores::Scores;
use super::surround::stands_out;
use super::tuning::decide::{CERTAIN, TOLERATED, TOLERATED_SHARES, USUAL_THRESHOLD};
use super::{MaskSettings, outline, shadows};
use crate::background::Estimate;
use crate::image::{Depth, Planes, RleMask, Sample};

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
    if plain {
        return Scores::around(TOLERATED, difference, &tolerance).above(TOLERATED);
    }
    let scores = Scores::around(CERTAIN, difference, &tolerance);
    let differing = if cleanup { scores.differing_squares() } else { scores.above(TOLERATED) };

    let is_certain = |(x, y): (i32, i32)| match cleanup {
        true => scores.square_exceeds(x, y, CERTAIN) && !difference.could_be_sway(x, y, &tolerance),
        false => scores.at(x, y) > CERTAIN,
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
    let sharp = scores.above(CERTAIN).without(&shade);
    let found = outline::with_thin_parts(&outline::tidy(&found, difference), &sharp);
    if !is_auto {
        return found;
    }
    RleMask::union([
        &faint_objects(difference, &RleMask::union([&found, &strong]), polarity),
        &found,
    ])
}
