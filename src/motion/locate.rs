//! Tells where one small picture lies in another, or that it does not.

use super::flow::Template;
use super::homography::{Homography, Point};
use super::patch::SIDE;
use super::picture::{halved, size_of};
use super::register::{
    EVEN_TRUST, Registration, Trust, Vote, is_shown, outwards, shift_at, support,
};
use super::tuning::locate::{
    CLEAR_RATIO, FAINTEST_MISS, FEW_PIXELS, LARGEST_CAPTION, LEAST_OVERLAP, MOST_DISSENT, RIM,
    SEARCHED_PIXELS, SIDE_SHARE, TOLERANCE,
};
use crate::image::Grid;

/// Registers `other` from a guess. `None` unless `least` of the textured patches agree.
pub fn near(
    template: &Template,
    other: &Grid<f32>,
    guess: Homography,
    least: f32,
    trust: Trust,
) -> Option<Registration> {
    let stride = if other.values.len() < FEW_PIXELS { SIDE / 2 } else { SIDE };
    Registration::new(template, other, guess, stride, trust).filter(|it| agreement(it) >= least)
}

/// The share of the textured patches that agree.
pub fn agreement(registration: &Registration) -> f32 {
    registration.support(TOLERANCE)
}

/// For each patch that both pictures show: its centre, and whether it clearly fits better if the
/// camera moved or if it did not. Faint patches count too, as a bare floor has more of them than the
/// animals on it have strong ones.
pub struct Verdicts(Vec<([f32; 2], Option<bool>)>);

impl Verdicts {
    pub fn of(template: &Template, other: &Grid<f32>, found: &Registration) -> Self {
        let (flow, map) = (&found.flow, found.map());
        let verdict = |patch: usize| {
            let miss = |shift| template.miss(other, flow.corner(patch), shift) + FAINTEST_MISS;
            let (moved, stayed) = (miss(shift_at(&map, flow.centre(patch))), miss([0.0; 2]));
            let is_clear = moved.max(stayed) > CLEAR_RATIO * moved.min(stayed);
            (flow.centre(patch), is_clear.then_some(moved < stayed))
        };
        let is_shown = |&patch: &usize| is_shown(&map, flow.centre(patch), size_of(other));
        Self((0..flow.matches.values.len()).filter(is_shown).map(verdict).collect())
    }

    /// The share of them that say that it `moved`, or that it stayed.
    pub fn share(&self, moved: bool) -> f32 {
        self.share_where(moved, |_| true)
    }

    /// The share that say that it moved, in the weaker of two opposite sides. An object is on one.
    pub fn on_both_sides(&self) -> f32 {
        let along = |axis: usize| {
            let places = || self.0.iter().map(|(at, _)| at[axis]);
            let (first, last) = (places().fold(f32::MAX, f32::min), places().fold(0.0, f32::max));
            let side = |end: f32| {
                self.share_where(true, |at| (at[axis] - end).abs() <= SIDE_SHARE * (last - first))
            };
            side(first).min(side(last))
        };
        along(0).max(along(1))
    }

    fn share_where(&self, moved: bool, counts: impl Fn([f32; 2]) -> bool) -> f32 {
        let counted = || self.0.iter().filter(|(at, _)| counts(*at));
        counted().filter(|(_, says)| *says == Some(moved)).count() as f32
            / counted().count().max(1) as f32
    }
}

/// The same with no guess, for pictures that may be far apart.
pub fn anywhere(template: &Template, other: &Grid<f32>, least: f32) -> Option<Registration> {
    near(template, other, Homography::shift(best_shift(template.luma(), other)), least, EVEN_TRUST)
}

/// Whether part of the rim follows the guess, though most of the picture does not. That is scenery
/// beside a large object. In the middle, it might be an object that the camera follows.
pub fn rim_stays(found: &Registration, verdicts: &Verdicts) -> bool {
    if verdicts.share(false) < LARGEST_CAPTION {
        return false;
    }
    let dissents = |vote: &&Vote| {
        outwards(vote.at, size_of(&found.warped)) > RIM
            && vote.agreement(shift_at(&found.correction, vote.at), TOLERANCE) == 0.0
    };
    let dissent = Vec::from_iter(found.votes.iter().filter(dissents).copied());
    support(&Homography::IDENTITY, &dissent, TOLERANCE / 2.0) > MOST_DISSENT * found.textured_weight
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
