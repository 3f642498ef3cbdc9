//! Removes from a plate the objects that lingered in it.
//!
//! A median cannot tell them from the background, but edges can. Where a frame differs from the
//! plate, the object is in whichever picture has an edge along the outline of the difference.

use rayon::prelude::*;

use super::levels::scattered;
use super::plate::Plate;
use super::thumbnail::Thumbnail;
use super::tuning::ghosts::{
    AGREEMENT, FEWEST_MATCHES, FRAMES_AVERAGED, OBJECT_RIM_RATIO, PROBES, RIM_RATIO, ROUNDS,
    TIME_EXPONENT,
};
use crate::image::{Bounds, Grid, RleMask, quantile};

/// A blob in which some frames show the scenery, and the plate does not.
struct Ghost {
    blob: RleMask,
    /// The frames that show the same thing there.
    matches: Vec<usize>,
    evidence: f32,
}

/// Rebuilds the plate behind each ghost, and returns the cells that were rebuilt. `weights` are
/// the times that the frames stand for, with a mean of 1.
pub fn remove_ghosts(plate: &mut Plate, frames: &[Thumbnail], weights: &[f32]) -> RleMask {
    let whole = Bounds::of_size(plate.picture.width(), plate.picture.height());
    let mut all_rebuilt = RleMask::default();
    for round in 0..ROUNDS {
        // Several frames show each ghost, so every other frame is enough for one round.
        let in_frame = |frame: &Thumbnail| -> Vec<Ghost> {
            let judge = |blob| Ghost::judge(blob, frame, plate, frames, weights);
            plate.blobs(frame).into_iter().filter_map(judge).collect()
        };
        let mut ghosts: Vec<Ghost> =
            frames.par_iter().skip(round % 2).step_by(2).flat_map_iter(in_frame).collect();
        if ghosts.is_empty() && round > 0 {
            break;
        }
        ghosts.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        let mut rebuilt = RleMask::default();
        for Ghost { blob, matches, .. } in ghosts {
            if blob.intersection(&rebuilt).is_empty() {
                let area = blob.closed(3).with_holes_filled().dilated(1).clipped(whole);
                let matches = matches.iter().step_by(matches.len().div_ceil(FRAMES_AVERAGED));
                for cell in area.positions(whole.width()) {
                    let colour =
                        median_colour(matches.clone().map(|&frame| frames[frame].colour(cell)));
                    plate.picture.set_colour(cell, colour);
                }
                rebuilt = RleMask::union([&rebuilt, &area]);
            }
        }
        all_rebuilt = RleMask::union([&all_rebuilt, &rebuilt]);
    }
    all_rebuilt
}

impl Ghost {
    fn judge(
        blob: RleMask,
        frame: &Thumbnail,
        plate: &Plate,
        frames: &[Thumbnail],
        weights: &[f32],
    ) -> Option<Self> {
        let [in_plate, in_frame] = rim_contrasts(&blob, [&plate.picture, frame]);
        let rim_ratio = (in_plate + 1.0) / (in_frame + 1.0);
        if rim_ratio * OBJECT_RIM_RATIO < 1.0 {
            return None;
        }
        let cells: Vec<usize> = blob.positions(frame.width()).collect();
        let probes: Vec<usize> = scattered(cells.len(), PROBES, 0).map(|at| cells[at]).collect();
        let allowed = ((1.0 - AGREEMENT) * probes.len() as f32) as usize;
        // All frames are read for one probe at a time, so that their loads from memory overlap.
        let agreeing = |picture: &Thumbnail| {
            let mut left = Vec::from_iter((0..frames.len()).map(|other| (other, 0)));
            for &cell in &probes {
                let colour = picture.colour(cell);
                for (other, misses) in &mut left {
                    *misses += usize::from(!plate.alike(cell, colour, frames[*other].colour(cell)));
                }
                left.retain(|(_, misses)| *misses <= allowed);
            }
            left.into_iter().map(|(other, _)| other)
        };
        let matches = Vec::from_iter(agreeing(frame));
        if matches.len() < FEWEST_MATCHES.min(frames.len().div_ceil(8)).max(2) {
            return None;
        }
        // The frame matches itself, which is no evidence.
        let repeated = matches.iter().map(|&other| weights[other]).sum::<f32>()
            * (1.0 - 1.0 / matches.len() as f32);
        // The blob is a ghost unless the plate's picture is seen for this long.
        let convincing = repeated * (rim_ratio / RIM_RATIO).powf(1.0 / TIME_EXPONENT);
        let seen_for = || agreeing(&plate.picture).fold(1.0, |time, other| time + weights[other]);
        let seen_for = (convincing > 1.0).then(seen_for).filter(|&time| time < convincing)?;
        let evidence = (convincing / seen_for).ln() * (cells.len() as f32).sqrt();
        Some(Self { blob, matches, evidence })
    }
}

pub fn median_colour(colours: impl Iterator<Item = [f32; 3]> + Clone) -> [f32; 3] {
    std::array::from_fn(|channel| {
        quantile(&mut colours.clone().map(|colour| colour[channel]).collect::<Vec<_>>(), 0.5)
    })
}

/// The summed step in colour across a blob's outline, in each of two pictures.
fn rim_contrasts(blob: &RleMask, pictures: [&Thumbnail; 2]) -> [f32; 2] {
    let blob = blob.with_holes_filled();
    let mut contrasts = [0.0; 2];
    for (right, down) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        for (x, y) in blob.without(&blob.shifted(right, down)).pixels() {
            for (contrast, picture) in contrasts.iter_mut().zip(pictures) {
                // An edge is often two cells wide, so look one and two cells in.
                let step = |depth: i32| -> i32 {
                    let difference = |channel: &Grid<i16>| {
                        let inside = channel.clamped(x + depth * right, y + depth * down);
                        i32::from(inside - channel.clamped(x - right, y - down)).abs()
                    };
                    picture.channels.iter().map(difference).sum()
                };
                *contrast += step(0).max(step(1)) as f32;
            }
        }
    }
    contrasts
}
