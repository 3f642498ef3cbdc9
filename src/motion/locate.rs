//! Tells where one small picture lies in another, or that it does not.

use super::flow::Template;
use super::homography::{Homography, Point};
use super::patch::SIDE;
use super::picture::{halved, size_of};
use super::register::{Registration, Vote, is_shown, outwards, shift_at, support};
use super::tuning::locate::{
    CLEAR_RATIO, FAINTEST_MISS, FEW_PIXELS, LEAST_OVERLAP, MOST_DISSENT, RIM, SEARCHED_PIXELS,
    TOLERANCE,
};
use crate::image::Grid;

/// Registers `other` from a guess. `None` unless `least` of the textured patches agree.
pub fn near(
    template: &Template,
    other: &Grid<f32>,
    guess: Homography,
    least: f32,
) -> Option<Registration> {
    let stride = if other.values.len() < FEW_PIXELS { SIDE / 2 } else { SIDE };
    Registration::new(template, other, guess, stride).filter(|it| agreement(it) >= least)
}

/// The share of the textured patches that agree.
pub fn agreement(registration: &Registration) -> f32 {
    registration.support(TOLERANCE)
}

/// The shares of all patches that clearly fit better if the camera moved, and if it did not. Faint
/// ones count too, as a bare floor has more of them than the animals on it have strong ones.
pub fn moved_or_stayed(template: &Template, other: &Grid<f32>, found: &Registration) -> [f32; 2] {
    let (flow, map, mut counts) = (&found.flow, found.map(), [0.0; 2]);
    let shown = (0..flow.matches.values.len())
        .filter(|&at| is_shown(&map, flow.centre(at), size_of(other)));
    let shown = Vec::from_iter(shown);
    for &patch in &shown {
        let miss = |shift| template.miss(other, flow.corner(patch), shift) + FAINTEST_MISS;
        let (moved, stayed) = (miss(shift_at(&map, flow.centre(patch))), miss([0.0; 2]));
        if moved.max(stayed) > CLEAR_RATIO * moved.min(stayed) {
            counts[usize::from(stayed < moved)] += 1.0;
        }
    }
    counts.map(|count| count / shown.len().max(1) as f32)
}

/// The same with no guess, for pictures that may be far apart.
pub fn anywhere(template: &Template, other: &Grid<f32>, least: f32) -> Option<Registration> {
    near(template, other, Homography::shift(best_shift(template.luma(), other)), least)
}

/// Whether part of the rim follows the guess, though most of the picture does not. That is scenery
/// beside a large object. In the middle, it might be an object that the camera follows.
pub fn rim_stays(found: &Registration) -> bool {
    let dissents = |vote: &&Vote| {
        outwards(vote.at, size_of(&found.warped)) > RIM
            && vote.agreement(shift_at(&found.correction, vote.at), TOLERANCE) == 0.0
    };
    let dissent = Vec::from_iter(found.votes.iter().filter(dissents).copied());
    support(&Homography::IDENTITY, &dissent, TOLERANCE / 2.0) > MOST_DISSENT * found.electorate
}

/// Tries every whole shift between tiny copies, and takes the most significant correlation.
fn best_shift(from: &Grid<f32>, to: &Grid<f32>) -> Point {
    if from.values.len() > SEARCHED_PIXELS && from.width.min(from.height) >= 2 * SIDE {
        return best_shift(&halved(from), &halved(to)).map(|shift| 2.0 * shift);
    }
    // Bounded, so that one bright object does not outweigh the scenery.
    let detail = |luma: &Grid<f32>| {
        luma.zip(&luma.blurred(2), |own, mean| (own - mean) / ((own - mean).abs() + 4.0))
    };
    let (from, to) = (detail(from), detail(to));
    let (width, height) = (from.width as i32, from.height as i32);
    let overlap =
        |&(right, down): &(i32, i32)| ((width - right.abs()) * (height - down.abs())) as f32;
    let significance = |(right, down): (i32, i32)| {
        let row = |y: i32| {
            let from = &from.row(y as usize)[(-right).max(0) as usize..];
            let to = &to.row((y + down) as usize)[right.max(0) as usize..];
            from.iter().zip(to).map(|(a, b)| a * b).sum::<f32>()
        };
        ((-down).max(0)..height - down.max(0)).map(row).sum::<f32>()
            / overlap(&(right, down)).sqrt()
    };
    let shifts = (-height / 2..=height / 2)
        .flat_map(|down| (1 - width..width).map(move |right| (right, down)));
    let shifts = shifts.filter(|shift| overlap(shift) >= LEAST_OVERLAP * (width * height) as f32);
    let best = shifts.map(|shift| (significance(shift), shift)).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or([0.0; 2], |(_, (right, down))| [right.into(), down.into()])
}
