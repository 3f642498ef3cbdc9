//! Tells objects from what a background gets wrong because it knows only the past.
//!
//! A ghost is where the background holds something that has left: its outline is an edge in the
//! background, and none in the frame. For an object it is the other way round. Leaves and waves
//! have edges in both.

use super::patch::{paste, position, probes, with_margin};
use super::tuning::vetting::{
    GHOST_RATIO, MOST_PATTERN, OBJECT_RATIO, REACH, SCENERY_PATTERN, SCENERY_SHARE,
};
use crate::background::{Estimate, Plane};
use crate::image::{Planes, RleMask};
use crate::mask::{Mask, Masker};

/// What a frame's components turned out to be.
#[derive(Debug, Default)]
pub struct Found {
    /// Its mask, and the part of that which is surely objects.
    pub foreground: RleMask,
    pub objects: RleMask,
    pub ghosts: RleMask,
}

/// The frame's mask with no ghosts and no scenery. Its background then shows the frame there.
pub fn vetted_mask(
    masker: &Masker,
    frame: &Planes,
    estimate: &mut Estimate,
    is_limited: bool,
) -> (Mask, Found) {
    let mut mask = masker.mask(frame, estimate);
    let verdicts =
        Vec::from_iter(mask.objects.iter().map(|it| judge(it, frame, &estimate.background)));
    let all = |wanted| {
        RleMask::union(
            mask.objects.iter().zip(&verdicts).filter(|(_, it)| **it == wanted).map(|(it, _)| it),
        )
    };
    let [objects, ghosts, scenery] = [Verdict::Object, Verdict::Ghost, Verdict::Scenery].map(all);
    let wrong = RleMask::union([&ghosts, &scenery]);
    if !wrong.is_empty() {
        mask.shape = mask.shape.without(&wrong);
        let mut kept = verdicts.iter().map(|it| matches!(it, Verdict::Object | Verdict::Unsure));
        mask.objects.retain(|_| kept.next() == Some(true));
        paste(
            frame,
            &with_margin(&wrong, &frame.format).without(&mask.shape),
            &mut estimate.background,
        );
        // With a limit on their number, these may have taken the places of objects.
        if is_limited {
            mask = masker.mask(frame, estimate);
        }
    }
    let foreground = mask.shape.clone();
    (mask, Found { foreground, objects, ghosts })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Ghost,
    /// Light or wind that the background has yet to learn.
    Scenery,
    Object,
    Unsure,
}

fn judge(component: &RleMask, frame: &Planes, background: &Planes) -> Verdict {
    let [in_frame, in_background] = edges(&component.with_holes_filled(), [frame, background]);
    let pattern = pattern_shown(component, frame, background);
    let is_large = component.area() as f32 > SCENERY_SHARE * frame.format.pixels() as f32;
    if is_large && pattern > SCENERY_PATTERN {
        Verdict::Scenery
    } else if in_background > GHOST_RATIO * in_frame {
        Verdict::Ghost
    } else if in_frame > OBJECT_RATIO * in_background && pattern < MOST_PATTERN {
        Verdict::Object
    } else {
        Verdict::Unsure
    }
}

/// The summed step in colour across the outline, in each of two pictures.
fn edges(shape: &RleMask, pictures: [&Planes; 2]) -> [f32; 2] {
    let (mut sums, planes) = ([0.0; 2], Vec::from_iter(Plane::all(&pictures[0].format)));
    for (right, down) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        for (x, y) in probes(&shape.without(&shape.shifted(right, down))) {
            let ends = [REACH - 1, -REACH].map(|it| (x + it * right, y + it * down));
            for (sum, picture) in sums.iter_mut().zip(pictures) {
                *sum += planes.iter().map(|plane| step(picture, plane, ends).abs()).sum::<f32>();
            }
        }
    }
    sums
}

/// The correlation of the frame's detail with the background's. An object hides the background's
/// pattern, while light and swaying leaves keep it.
fn pattern_shown(shape: &RleMask, frame: &Planes, background: &Planes) -> f32 {
    let (luma, mut sums) = (Plane::luma(&frame.format), [0.0; 3]);
    for (x, y) in probes(&shape.eroded(REACH)) {
        for ends in [[(x - REACH, y), (x + REACH, y)], [(x, y - REACH), (x, y + REACH)]] {
            let [seen, empty] = [frame, background].map(|picture| step(picture, &luma, ends));
            sums = [sums[0] + seen * empty, sums[1] + seen * seen, sums[2] + empty * empty];
        }
    }
    sums[0] / (sums[1].sqrt() * sums[2].sqrt()).max(f32::MIN_POSITIVE)
}

fn step(picture: &Planes, plane: &Plane, [from, to]: [(i32, i32); 2]) -> f32 {
    picture.sample(position(plane, to)) - picture.sample(position(plane, from))
}
