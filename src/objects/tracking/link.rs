//! Links the ends of pieces to the starts of later ones, by motion, size and colour.

use super::assign::best_pairs;
use super::geometry::{Rect, meeting};
use super::look::{Memory, Variation, surprise};
use super::piece::Piece;
use super::route::Route;
use super::trail::Mark;
use super::tuning::link::*;

/// A gain that outweighs any costs, once they are limited to a thousandth of it.
const COMPULSORY: f64 = 1e5;

#[derive(Debug, Clone, Copy)]
pub struct Linker {
    /// Whether every piece that ends must be continued.
    pub is_counted: bool,
    /// The most frames in a row for which a track may be unseen.
    pub longest_gap: usize,
}

/// The end of one piece, the start of another, and the gain for linking them, looks aside.
type Candidate = (usize, usize, f32);

impl Linker {
    /// For each piece, the one that continues it.
    pub fn link(&self, pieces: &[Piece]) -> Vec<Option<usize>> {
        let (candidates, mut links) = (self.candidates(pieces), vec![None; pieces.len()]);
        if candidates.is_empty() {
            return links;
        }
        let variation = Variation::of(pieces.iter().map(Piece::looks));
        let openings: Vec<_> =
            pieces.iter().map(|it| Memory::of(it.looks().take(OPENING))).collect();
        for _ in 0..PASSES {
            let pasts = pasts(pieces, &links);
            let offer = |&(end, start, gain): &Candidate| {
                let likeness = variation.likeness(&pasts[end], &openings[start]);
                let gain = f64::from(gain + likeness.clamp(-UNLIKE_COST, ALIKE_GAIN));
                let Piece { next, after, .. } = pieces[end];
                let is_unbroken = next == Some(start)
                    && after.iter().all(|mark| mark.object.is_some())
                    && (after.is_empty() || likeness > -CUTTING_COST);
                match (self.is_counted, is_unbroken) {
                    (true, _) => (end, start, COMPULSORY + gain.max(-COMPULSORY / 1e3)),
                    // It is taken if neither piece has a better link.
                    (_, true) => (end, start, gain.max(0.1)),
                    _ => (end, start, gain),
                }
            };
            let chosen =
                best_pairs(pieces.len(), &candidates.iter().map(offer).collect::<Vec<_>>());
            if std::mem::replace(&mut links, chosen) == links {
                break;
            }
        }
        links
    }

    fn candidates(&self, pieces: &[Piece]) -> Vec<Candidate> {
        let reach = |mark: &Mark, lead: &[Mark]| {
            let places = lead.iter().map(|it| Rect::at(it.centre));
            // Together, the two pieces reach across half of the longest gap.
            let unseen = mark.velocity.norm() * self.longest_gap as f32 / 4.0;
            places.fold(Rect::at(mark.centre), Rect::union).grown(REACH * mark.size() + unseen)
        };
        let ends: Vec<_> = (0..pieces.len()).filter(|&at| !pieces[at].is_ongoing).collect();
        let starts: Vec<_> = (0..pieces.len()).filter(|&at| pieces[at].track.is_none()).collect();
        let from: Vec<_> =
            ends.iter().map(|&at| reach(pieces[at].last, pieces[at].after)).collect();
        let to: Vec<_> =
            starts.iter().map(|&at| reach(&pieces[at].core[0], pieces[at].before)).collect();
        let near = meeting(&from, &to).into_iter().map(|(end, start)| (ends[end], starts[start]));

        let leaping = near.filter(|&(end, start)| pieces[end].next != Some(start)).filter_map(
            |(at, next)| {
                let (end, start) = (&pieces[at], &pieces[next]);
                let route = Route::between(end, start, self.longest_gap)?;
                let gain = gain(end, start) - route.cost;
                (self.is_counted || gain + ALIKE_GAIN > 0.0).then_some((at, next, gain))
            },
        );
        let followed = ends.iter().filter_map(|&at| {
            let next = pieces[at].next?;
            Some((at, next, gain(&pieces[at], &pieces[next]) + FOLLOWED_GAIN))
        });
        leaping.chain(followed).collect()
    }
}

/// The memory at the end of each piece. A short piece says little about its body, so it inherits
/// from those before it.
fn pasts(pieces: &[Piece], links: &[Option<usize>]) -> Vec<Memory> {
    let mut pasts: Vec<_> = pieces.iter().map(|piece| piece.memory).collect();
    let mut links: Vec<_> =
        (0..).zip(links).filter_map(|(end, start)| Some((end, (*start)?))).collect();
    links.sort_by_key(|&(end, _): &(usize, _)| pieces[end].last.frame);
    for (end, start) in links {
        pasts[start] = pasts[end].then(&pieces[start].memory);
    }
    pasts
}

/// What a link saves, by sparing one track's end and another's start, less what it costs in motion
/// and size.
fn gain(end: &Piece, start: &Piece) -> f32 {
    let leaves = end.next.is_none() && end.after.last().unwrap_or(end.last).is_at_edge;
    let enters = start.is_first && start.before.first().unwrap_or(&start.core[0]).is_at_edge;
    let spared = |is_at_edge| if is_at_edge { EDGE_END_COST } else { END_COST };
    // A body that is still coming into view has its size only later.
    let areas = [start.core[0].area, start.core[0].area.max(start.last.area)];
    let [first, later] = areas.map(|area| (area / end.exit.area).ln().abs());
    let area_cost = AREA_COST * (first.min(later) - 1.0).max(0.0).powi(2);
    spared(leaves) + spared(enters) - area_cost - motion_cost(end.exit, start)
}

/// How unlikely the way from `exit` to the start of a piece is, by the motion at both ends.
fn motion_cost(exit: &Mark, start: &Piece) -> f32 {
    let (entry, settled) = (&start.core[0], &start.core[SETTLING.min(start.core.len() - 1)]);
    let (frames, way) = ((entry.frame - exit.frame) as f32, entry.centre - exit.centre);
    let area = exit.area.max(entry.area);
    let cost = |mark: &Mark| {
        let straying = frames * (mark.unsteadiness + STRAYING * mark.velocity.norm());
        let variance = PLACE_ERROR.powi(2) * area + straying.powi(2);
        surprise((way - frames * mark.velocity).norm_squared(), variance) + (variance / area).ln()
    };
    (cost(exit) + cost(settled)) / 2.0
}
