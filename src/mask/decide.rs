//! Decides which pixels are foreground.

use super::MaskSettings;
use super::difference::{TOLERATED, Tolerance, scores};
use crate::media::{Depth, Planes};
use crate::raster::{Bounds, Shape};
use crate::scene::Estimate;

pub fn foreground(
    frame: &Planes,
    estimate: &Estimate,
    settings: &MaskSettings,
    plain: bool,
) -> Shape {
    let MaskSettings { threshold, polarity, .. } = *settings;
    let tolerance = if plain {
        Tolerance { luma_levels: threshold, chroma_levels: threshold, sigmas: 0.0, polarity }
    } else {
        Tolerance {
            luma_levels: 0.4 * threshold,
            chroma_levels: 0.25 * threshold,
            sigmas: 0.11 * threshold,
            polarity,
        }
    };
    let scores = match frame.format.depth {
        Depth::Eight => scores::<u8>(frame, estimate, &tolerance),
        Depth::Sixteen => scores::<u16>(frame, estimate, &tolerance),
    };
    let differing = Shape::select(&scores, |score| score > TOLERATED);
    if plain {
        return differing;
    }
    let is_certain = |part: &Shape| part.positions(scores.width).any(|p| scores.values[p] > 80);
    let parts: Vec<Shape> = differing.components().into_iter().filter(is_certain).collect();
    let found = Shape::union(&parts);
    if !settings.cleanup {
        return found;
    }
    found
        .closed(2)
        .with_holes_filled()
        .opened(1)
        .clipped(Bounds::of_size(scores.width, scores.height))
}
