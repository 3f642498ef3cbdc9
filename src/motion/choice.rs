//! Which other frames a frame is compared with. It depends on the route alone.

use super::route::Route;
use super::tuning::choice::{
    FAR_LAYERS, GRID, KEYS, LEAST_OVERLAP, MOST_ZOOM, NEAREST, NEIGHBOUR_GAP, REACHES,
};

/// The frames to either side within which a frame's near layers and their neighbours lie.
pub const REACH: usize = REACHES[REACHES.len() - 1] + GRID + 2 * NEIGHBOUR_GAP;

impl Route {
    /// The two frames against which a frame's flow is measured: one on each side, if there are.
    pub fn neighbours(&self, index: usize) -> Vec<usize> {
        let gap = NEIGHBOUR_GAP as isize;
        let near = [-gap, gap, -gap - 1, gap + 1, -1, 1].into_iter();
        let near = near.filter_map(|offset| index.checked_add_signed(offset));
        near.filter(|&other| self.shares_view(index, other)).take(2).collect()
    }

    /// Frames that stand for the whole route, evenly spread in time and in travel.
    pub fn keys(&self) -> Vec<usize> {
        let frames =
            self.frames().filter(|&index| index.is_multiple_of(GRID) && !self.is_lost(index));
        let frames = Vec::from_iter(frames);
        let travel = |pair: &[usize]| self.travel_between(pair[0], pair[1]);
        let travels = Vec::from_iter(frames.windows(2).map(travel));
        let total = travels.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let (mut keys, mut way) = (Vec::from_iter(frames.first().copied()), 0.0);
        for (&index, travel) in frames.iter().skip(1).zip(&travels) {
            way += (travel / total + 1.0 / travels.len() as f64) / 2.0 * KEYS as f64;
            if way >= 1.0 || frames.len() <= KEYS {
                keys.push(index);
                way = way.fract();
            }
        }
        keys
    }

    pub(super) fn travel_between(&self, from: usize, to: usize) -> f64 {
        self.map(from, to).map_or(1.0, |map| map.travel(self.reduction.extent()))
    }

    /// The frames that give a frame its background, in order, each with its weight. Near ones
    /// register best. Far `keys` show what lies behind an object that rests.
    pub fn layers(&self, index: usize, keys: &[usize]) -> Vec<(usize, f32)> {
        let frames = self.frames();
        // Most lie on a grid, so that few frames must be studied to show one.
        let on_grid =
            |at: isize| (at + GRID as isize / 2).div_euclid(GRID as isize) * GRID as isize;
        let sides = |reach: usize| [index as isize - reach as isize, (index + reach) as isize];
        let near =
            sides(NEAREST).into_iter().chain(REACHES.into_iter().flat_map(sides).map(on_grid));
        let near =
            near.map(|at| at.min(frames.end as isize - 1).max(frames.start as isize) as usize);
        let mut layers = Vec::from_iter(
            near.filter(|&at| at.abs_diff(index) > 1 && self.shares_view(index, at)),
        );

        let is_far = |&key: &usize| key.abs_diff(index) > REACH && self.shares_view(index, key);
        let far = Vec::from_iter(keys.iter().copied().filter(is_far));
        let count = far.len().min(FAR_LAYERS);
        layers.extend((0..count).map(|at| far[(2 * at + 1) * far.len() / (2 * count)]));
        layers.sort_unstable();
        layers.dedup();

        // A layer stands for the time around it.
        let weighted = |at: usize| {
            let time = layers[(at + 1).min(layers.len() - 1)] - layers[at.saturating_sub(1)];
            (layers[at], time.max(1) as f32)
        };
        (0..layers.len()).map(weighted).collect()
    }

    fn shares_view(&self, index: usize, other: usize) -> bool {
        let size = self.reduction.extent();
        self.map(index, other).is_some_and(|map| map.is_alike(size, LEAST_OVERLAP, MOST_ZOOM))
    }
}
