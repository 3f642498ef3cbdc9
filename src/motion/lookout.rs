//! Watches frames that may be far apart for a sign that the camera moves. It is quick while it
//! does not, as a still camera's footage must not pay for it.

use std::sync::Arc;

use super::flow::Template;
use super::homography::Homography;
use super::locate::{Verdicts, anywhere, near, rim_stays};
use super::patch::SIDE;
use super::picture::size_of;
use super::reduction::Reduction;
use super::register::EVEN_TRUST;
use super::scene::SceneMap;
use super::tiles::Tiles;
use super::travel::Travel;
use super::tuning::lookout::{
    CLOSE_GAP, FAST_STEP, LEAST_COVER, LEAST_SUPPORT, MOST_ASKINGS, MOST_WISHES, PIXELS,
    SHORTEST_STEP, TURN_TEXTURE, UNCHANGED_LEVELS, UNCHANGED_SHARE,
};
use super::tuning::register::HALF_TEXTURE;
use super::tuning::stretches::LEAST_CREEP;
use crate::image::{Frame, Grid, Planes};

#[derive(Debug, Clone)]
pub struct Lookout {
    reduction: Reduction,
    anchor: Option<Anchor>,
    pub(super) travel: Travel,
    /// The times that it has asked for closer frames, and the frames that it got the last time.
    asked: (usize, usize),
    /// The frame that it asks for.
    wish: Option<usize>,
}

/// The latest frame that was not in the place of the one before.
#[derive(Debug, Clone)]
struct Anchor {
    frame: Arc<Frame>,
    tiles: Tiles,
    /// Made only once it is needed.
    luma: Option<Grid<f32>>,
}

impl Lookout {
    pub fn new(reduction: Reduction) -> Self {
        let reduction = reduction.to_at_most(PIXELS);
        let travel = Travel::new(reduction.extent());
        Self { reduction, anchor: None, travel, asked: (0, 0), wish: None }
    }

    /// Whether the frames so far are reason to follow the camera frame by frame.
    pub fn suspects(&self) -> bool {
        self.travel.is_steady() || self.travel.is_far()
    }

    pub(super) fn restart(&mut self) {
        (self.anchor, self.asked, self.wish) = Default::default();
        self.travel.restart();
    }

    /// A frame soon after the last, if those so far are too far apart to tell a move from a cut.
    pub fn wish(&self) -> Option<usize> {
        self.wish
    }

    /// Frames come in order.
    pub fn see(&mut self, frame: &Arc<Frame>) {
        let was_wished = self.wish.take().is_some_and(|wish| wish == frame.index);
        let travel = self.measure(frame, was_wished);
        let gap = match travel {
            None if !was_wished && self.asked.0 < MOST_ASKINGS => {
                self.asked = (self.asked.0 + 1, 0);
                1
            }
            Some(travel)
                if was_wished
                    && self.asked.1 < MOST_WISHES
                    && (travel > 0.0 || self.asked.1 == 0) =>
            {
                self.asked.1 += 1;
                if travel > FAST_STEP { 1 } else { CLOSE_GAP }
            }
            _ => return,
        };
        self.wish = Some(frame.index + gap);
    }

    /// The frame's travel from the anchor, if that can be told.
    fn measure(&mut self, frame: &Arc<Frame>, was_wished: bool) -> Option<f64> {
        let tiles = Tiles::of(&self.reduction, &frame.planes);
        let Some(anchor) = &mut self.anchor else {
            self.anchor = Some(Anchor { frame: Arc::clone(frame), tiles, luma: None });
            return Some(0.0);
        };
        if anchor.tiles.are_in_place(&tiles) {
            return Some(0.0);
        }
        let is_distant = was_wished || frame.index.abs_diff(anchor.frame.index) > 2 * CLOSE_GAP;
        let luma = self.reduction.channel(&frame.planes, 0);
        let before =
            anchor.luma.get_or_insert_with(|| self.reduction.channel(&anchor.frame.planes, 0));
        if is_mostly_unchanged(before, &luma) {
            return Some(0.0);
        }
        let step = Template::new(&luma).and_then(|template| step(&template, before, is_distant));
        let travel = step.map(|step| step.travel(self.reduction.extent()));
        // Errors in steps this small would add up, so the anchor stays.
        if travel.is_some_and(|travel| travel < SHORTEST_STEP) {
            anchor.tiles = tiles;
            return Some(0.0);
        }
        *anchor = Anchor { frame: Arc::clone(frame), tiles, luma: Some(luma) };
        self.travel.push(step);
        travel
    }
}

/// Where `later` lies in the scene of `first`, if the camera has surely turned between them.
pub fn turned(reduction: Reduction, first: &Planes, later: &Planes) -> Option<SceneMap> {
    let [before, after] = [first, later].map(|it| reduction.thumbnail(it));
    let template = Template::new(&after)?;
    if Tiles::of(&reduction, first).are_in_place(&Tiles::of(&reduction, later))
        || textured_share(&template) < TURN_TEXTURE
    {
        return None;
    }
    let (scale, size) = (reduction.thumbnail_scale() as f64, reduction.extent());
    let pose = step(&template, &before, true)?.scaled([scale; 2]);
    (pose.travel(size) > LEAST_CREEP).then(|| reduction.scene_map(0, &pose, pose.focal(size)))
}

fn textured_share(template: &Template) -> f32 {
    let patches = template.flow(template.luma(), SIDE).matches.values;
    let textured = patches.iter().filter(|patch| patch.texture.strength() > HALF_TEXTURE);
    textured.count() as f32 / patches.len() as f32
}

/// A plain floor has no tile to show that it is in place, and a warp can fit the few animals on it.
fn is_mostly_unchanged(before: &Grid<f32>, after: &Grid<f32>) -> bool {
    let pairs = before.values.iter().zip(&after.values);
    let unchanged = pairs.filter(|(before, after)| (*before - *after).abs() <= UNCHANGED_LEVELS);
    unchanged.count() as f32 > UNCHANGED_SHARE * before.values.len() as f32
}

fn step(template: &Template, before: &Grid<f32>, is_distant: bool) -> Option<Homography> {
    let rest = Homography::IDENTITY;
    let found = match near(template, before, rest, LEAST_SUPPORT, EVEN_TRUST) {
        None if is_distant => anywhere(template, before, LEAST_SUPPORT),
        found => found,
    };
    let found = found?;
    let verdicts = Verdicts::of(template, before, &found);
    if rim_stays(&found, &verdicts) && found.guess == rest {
        return Some(rest);
    }
    let moved = verdicts.share(true) > LEAST_COVER.max(2.0 * verdicts.share(false))
        && verdicts.on_both_sides() > LEAST_COVER;
    // A faint scene may yet tell once the step has grown. A long one that it does not is an object's.
    let is_short = found.map().travel(size_of(before)) < FAST_STEP;
    if moved { Some(found.map()) } else { is_short.then_some(rest) }
}
