//! The marks that a track takes from one piece to the next.

use std::iter::once;

use super::geometry::Point;
use super::piece::Piece;
use super::trail::Mark;
use super::tuning::link::{GAP_COST, LEAP_COST};

/// A mark on a track's way, and the trail that it is from.
pub type Step<'a> = (&'a Mark, usize);

/// A change of trail: so many marks after one piece, a leap, and so many marks before another.
pub struct Route {
    after: usize,
    before: usize,
    pub cost: f32,
}

impl Route {
    /// The one with the least leap, which for bodies that were swapped is where they came closest.
    pub fn between(end: &Piece, start: &Piece, longest_gap: usize) -> Option<Self> {
        let entry = &start.core[0];
        let earliest = start.before.first().unwrap_or(entry).frame;
        let latest = end.after.last().unwrap_or(end.last).frame;
        if entry.frame <= end.last.frame || earliest > latest + longest_gap + 1 {
            return None;
        }
        let size = (end.exit.size() * entry.size()).sqrt();
        let is_found = |it: &(usize, &Mark)| it.0 == 0 || it.1.object.is_some();
        let lead_in = start.before.iter().chain([entry]).enumerate();
        let lead_in = lead_in.map(|(at, mark)| (start.before.len() - at, mark));
        let mut lead_in = lead_in.filter(is_found).peekable();
        let leap = |(after, from): (usize, &Mark)| {
            while lead_in.next_if(|it| it.1.frame <= from.frame).is_some() {}
            let &(before, to) = lead_in.peek()?;
            let (frames, way) = (to.frame - from.frame, to.centre - from.centre);
            let excess = [from, to].map(|it| beyond_course(way, it.velocity * frames as f32));
            let excess = (excess[0] + excess[1]) / 2.0 / size;
            let unseen = (frames - 1) as f32 / longest_gap as f32;
            // The last term only breaks ties.
            let cost = LEAP_COST * excess * excess + GAP_COST * unseen + 0.01 * way.norm() / size;
            (unseen <= 1.0).then_some(Self { after, before, cost })
        };
        let lead_out = once(end.last).chain(end.after).enumerate().filter(is_found);
        lead_out.filter_map(leap).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

/// How far `way` is from any that a body could go by keeping its `course`, or stopping on it.
fn beyond_course(way: Point, course: Point) -> f32 {
    let share = way.dot(&course) / course.norm_squared().max(f32::MIN_POSITIVE);
    (way - share.clamp(0.0, 1.0) * course).norm()
}

/// The marks of the chain of pieces that starts with `first`.
pub fn way<'a>(
    pieces: &[Piece<'a>],
    links: &[Option<usize>],
    first: usize,
    longest_gap: usize,
) -> Vec<Step<'a>> {
    let mut way = Vec::new();
    let mut add =
        |piece: &Piece, marks: &'a [Mark]| way.extend(marks.iter().map(|mark| (mark, piece.trail)));
    if pieces[first].is_first {
        add(&pieces[first], pieces[first].before);
    }
    for at in std::iter::successors(Some(first), |&at| links[at]) {
        let piece = &pieces[at];
        add(piece, piece.core);
        if links[at] == piece.next {
            add(piece, piece.after);
        } else if let Some(start) = links[at].map(|next| &pieces[next]) {
            let route = Route::between(piece, start, longest_gap).expect("a link has a route");
            add(piece, &piece.after[..route.after]);
            add(start, &start.before[start.before.len() - route.before..]);
        }
    }
    way
}

/// A mark for each frame from `from` to the end of the way, with its trail if it has one. A hidden
/// body goes straight from where it was last found, at first `last`, to where it is found next.
pub fn filled(last: &Mark, from: usize, way: &[Step]) -> Vec<(Mark, Option<usize>)> {
    let (mut steps, mut known) = (Vec::with_capacity(way.len()), last);
    for (at, &(mark, trail)) in way.iter().enumerate() {
        if mark.object.is_none() && at + 1 < way.len() {
            continue;
        }
        for frame in from + steps.len()..mark.frame {
            let hidden = way.binary_search_by_key(&frame, |step| step.0.frame).ok();
            steps.push((known.towards(mark, frame), hidden.map(|at| way[at].1)));
        }
        steps.push((*mark, Some(trail)));
        known = mark;
    }
    steps
}
