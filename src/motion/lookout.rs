//! Watches frames that may be far apart for a sign that the camera moves. It is quick while it
//! does not, as a still camera's footage must not pay for it.

use std::sync::Arc;

use super::flow::Template;
use super::homography::Homography;
use super::locate::{anywhere, cover, near, rim_stays};
use super::reduction::Reduction;
use super::travel::Travel;
use super::tuning::lookout::{
    CLOSE_GAP, FEWEST_IN_PLACE, IN_PLACE_CORRELATION, IN_PLACE_SHARE, LEAST_COVER, LEAST_SUPPORT,
    MOST_WISHES, PIXELS, WEAKEST_STEP,
};
use crate::image::{Frame, Grid, Sample, Samples};

/// Across and down.
const TILES: usize = 8;
/// Samples along a tile's side.
const SIDE: usize = 6;

/// The steps between a tile's samples, across and down.
type Tile = [[f32; (SIDE - 1) * (SIDE - 1)]; 2];

#[derive(Debug, Clone)]
pub struct Lookout {
    reduction: Reduction,
    anchor: Option<Anchor>,
    pub(super) travel: Travel,
    /// The latest frames in a row that could not be registered.
    unknown: usize,
    /// Frames that it has asked for, in all and since the last that it did not.
    asked: (usize, usize),
    /// The frame that it asks for.
    wish: Option<usize>,
}

/// The latest frame that was not in the place of the one before.
#[derive(Debug, Clone)]
struct Anchor {
    frame: Arc<Frame>,
    tiles: Vec<Tile>,
    /// Made only once it is needed.
    luma: Option<Grid<f32>>,
}

impl Lookout {
    pub fn new(reduction: Reduction) -> Self {
        let reduction = reduction.to_at_most(PIXELS);
        let travel = Travel::new(reduction.extent());
        Self { reduction, anchor: None, travel, unknown: 0, asked: (0, 0), wish: None }
    }

    /// Whether the frames so far are reason to follow the camera frame by frame.
    pub fn suspects(&self) -> bool {
        self.travel.is_steady() || self.travel.is_far()
    }

    pub(super) fn restart(&mut self) {
        self.anchor = None;
        self.travel.restart();
    }

    /// A frame soon after the last, if those so far are too far apart to tell a move from a cut.
    pub fn wish(&self) -> Option<usize> {
        self.wish
    }

    /// Frames come in order.
    pub fn see(&mut self, frame: &Arc<Frame>) {
        let was_wished = self.wish.take() == Some(frame.index);
        let tiles = match &frame.planes.samples {
            Samples::U8(samples) => self.tiles(samples),
            Samples::U16(samples) => self.tiles(samples),
        };
        if self.anchor.as_ref().is_some_and(|anchor| are_in_place(&anchor.tiles, &tiles)) {
            self.unknown = 0;
            return;
        }
        let luma = self.anchor.is_some().then(|| self.reduction.channel(&frame.planes, 0));
        let template = luma.as_ref().and_then(Template::new);
        let Some(before) = self.anchor.replace(Anchor { frame: Arc::clone(frame), tiles, luma })
        else {
            return;
        };
        let is_distant = frame.index.abs_diff(before.frame.index) > 2 * CLOSE_GAP;
        let before = before.luma.unwrap_or_else(|| self.reduction.channel(&before.frame.planes, 0));
        let step = template.and_then(|template| step(&template, &before, is_distant));
        self.travel.push(step);
        self.unknown = if step.is_some() { 0 } else { self.unknown + 1 };

        let (all, in_row) =
            if was_wished { (self.asked.0 + 1, self.asked.1 + 1) } else { (self.asked.0, 0) };
        let is_curious = if was_wished { step.is_some() } else { is_distant && self.unknown >= 2 };
        self.asked = (all, in_row);
        self.wish = (is_curious && all < MOST_WISHES && in_row < MOST_WISHES / 4)
            .then_some(frame.index + CLOSE_GAP);
    }

    fn tiles<T: Sample>(&self, samples: &[T]) -> Vec<Tile> {
        let (width, height) = (self.reduction.format.width, self.reduction.format.height);
        let spacing = (width.max(height) / 200).max(1);
        let place = |tile: usize, at: usize, side: usize| {
            (((2 * tile + 1) * side / (2 * TILES)).saturating_sub(SIDE / 2 * spacing)
                + at * spacing)
                .min(side - 1)
        };
        let tile = |number: usize| {
            let columns: [usize; SIDE] = std::array::from_fn(|at| place(number % TILES, at, width));
            let levels: [[f32; SIDE]; SIDE] = std::array::from_fn(|at| {
                let row = &samples[place(number / TILES, at, height) * width..];
                columns.map(|x| Into::<f32>::into(row[x]) / self.reduction.unit)
            });
            [(1, 0), (0, 1)].map(|(right, down)| {
                std::array::from_fn(|at| {
                    let (x, y) = (at % (SIDE - 1), at / (SIDE - 1));
                    levels[y + down][x + right] - levels[y][x]
                })
            })
        };
        (0..TILES * TILES).map(tile).collect()
    }
}

fn step(template: &Template, before: &Grid<f32>, is_distant: bool) -> Option<Homography> {
    let rest = Homography::IDENTITY;
    let found = match near(template, before, rest, LEAST_SUPPORT) {
        Some(found) if rim_stays(&found) => return Some(rest),
        None if is_distant => anywhere(template, before, LEAST_SUPPORT),
        found => found,
    };
    found.filter(|it| cover(it) >= LEAST_COVER).map(|it| it.map())
}

/// Edges that run along a pan, such as a kerb, keep matching. So each direction is judged by itself.
fn are_in_place(before: &[Tile], after: &[Tile]) -> bool {
    let holds = |direction: usize| {
        let (mut textured, mut kept) = (0, 0);
        for (before, after) in before.iter().zip(after).map(|(a, b)| (&a[direction], &b[direction]))
        {
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let energies = [dot(before, before), dot(after, after)];
            if energies[0].max(energies[1]) > WEAKEST_STEP.powi(2) * before.len() as f32 {
                textured += 1;
                kept += usize::from(
                    dot(before, after) > IN_PLACE_CORRELATION * (energies[0] * energies[1]).sqrt(),
                );
            }
        }
        kept >= FEWEST_IN_PLACE && kept as f32 >= IN_PLACE_SHARE * textured as f32
    };
    holds(0) && holds(1)
}
