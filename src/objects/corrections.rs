//! Puts swapped identities right, as the user has said.

use std::collections::{HashMap, VecDeque};

use super::geometry::Point;
use super::tuning::SWAP_REACH;
use super::{Pair, Swap, TrackFrame, TrackPoint};

/// Takes a tracker's frames in order.
#[derive(Debug, Clone)]
pub struct Corrections {
    /// Those still to come, by frame.
    swaps: VecDeque<Swap>,
    /// The numbers that new tracks have taken. The tracker's later numbers move up past them.
    inserted: Vec<usize>,
    /// The number to show for each track's own number, where the two differ.
    shown: HashMap<usize, usize>,
    /// The highest number so far. The tracker gives them out in order.
    highest: usize,
}

impl Corrections {
    pub fn new(swaps: &[Swap]) -> Self {
        let mut swaps = swaps.to_vec();
        swaps.sort_by_key(|swap| swap.index);
        Self { swaps: swaps.into(), inserted: Vec::new(), shown: HashMap::new(), highest: 0 }
    }

    /// Renumbers the frame's tracks. Returns a warning for each swap that finds no two tracks.
    pub fn apply(&mut self, frame: &mut TrackFrame) -> Vec<String> {
        let (index, mut warnings) = (frame.moment.index, Vec::new());
        for TrackPoint { track, .. } in &mut frame.points {
            self.inserted.iter().for_each(|&taken| *track += usize::from(*track >= taken));
            self.highest = self.highest.max(*track);
        }
        let is_there = |track| frame.points.iter().any(|point| point.track == track);
        while let Some(swap) = self.swaps.pop_front_if(|swap| swap.index <= index) {
            let pair = match swap.pair {
                // Tracking began after the mistake, and numbered the tracks anew.
                Pair::Places(_) if swap.index < index => continue,
                _ if swap.index < index => [None; 2],
                Pair::Tracks(numbers) => {
                    numbers.map(|shown| Some(self.behind(shown)).filter(|&it| it <= self.highest))
                }
                Pair::Places(places) => places.map(|place| nearest(frame, place.into())),
                Pair::WithNew(shown) => {
                    let track = Some(self.behind(shown)).filter(|&track| is_there(track));
                    [track, track.map(|_| self.insert_number())]
                }
            };
            match pair {
                [Some(a), Some(b)] if a != b && (is_there(a) || is_there(b)) => {
                    self.shown.extend([(a, self.number(b)), (b, self.number(a))]);
                }
                _ => warnings.push(format!(
                    "the setting `swap` for frame {} is not applied, as its tracks are not there; \
                     make that correction again",
                    swap.index + 1
                )),
            }
        }
        frame.points.iter_mut().for_each(|point| point.track = self.number(point.track));
        frame.points.sort_by_key(|point| point.track);
        warnings
    }

    fn insert_number(&mut self) -> usize {
        self.highest += 1;
        self.inserted.push(self.highest);
        self.highest
    }

    fn number(&self, track: usize) -> usize {
        self.shown.get(&track).copied().unwrap_or(track)
    }

    /// The own number of the track that is shown as `number`.
    fn behind(&self, number: usize) -> usize {
        self.shown.iter().find(|(_, shown)| **shown == number).map_or(number, |(track, _)| *track)
    }
}

fn nearest(frame: &TrackFrame, place: Point) -> Option<usize> {
    let distance = |point: &TrackPoint| (Point::new(point.x, point.y) - place).norm();
    let near = frame.points.iter().filter(|point| distance(point) <= SWAP_REACH * point.size());
    near.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|point| point.track)
}
