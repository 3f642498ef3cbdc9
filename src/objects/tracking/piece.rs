//! Cuts trails into pieces whose identity is certain.

use std::collections::{BTreeMap, BTreeSet};

use super::look::{Look, Memory};
use super::trail::{Mark, Trail, Trails};
use super::tuning::link::SHORTEST_CORE;

/// A track up to the last settled frame.
#[derive(Debug, Clone)]
pub struct Track {
    pub number: usize,
    pub last: Mark,
    /// The trail that `last` is from, unless it lies between two.
    trail: Option<usize>,
    /// The last mark at which it was alone.
    exit: Mark,
    memory: Memory,
}

impl Track {
    pub fn new(number: usize, first: Mark) -> Self {
        Self { number, last: first, trail: None, exit: first, memory: Memory::default() }
    }

    pub fn advance(&mut self, mark: &Mark, trail: Option<usize>) {
        (self.last, self.trail) = (*mark, trail);
        if let Some(look) = &mark.look {
            (self.exit, self.memory) = (*mark, self.memory.with(look));
        }
    }
}

/// A stretch of a trail in which the body was alone, with the doubtful marks on both sides.
#[derive(Debug, Clone, Copy)]
pub struct Piece<'a> {
    pub trail: usize,
    pub before: &'a [Mark],
    /// Empty only for a track whose latest core is all settled.
    pub core: &'a [Mark],
    pub after: &'a [Mark],
    /// The last mark that is surely its own.
    pub exit: &'a Mark,
    /// The mark just before `after`.
    pub last: &'a Mark,
    pub memory: Memory,
    /// The piece to which the follower went on.
    pub next: Option<usize>,
    /// Whether its trail has no earlier piece.
    pub is_first: bool,
    /// Whether it reaches the newest frame.
    pub is_ongoing: bool,
    /// The place of its track, if it began in a settled frame.
    pub track: Option<usize>,
}

impl<'a> Piece<'a> {
    pub fn looks(&self) -> impl Iterator<Item = &'a Look> + Clone + use<'a> {
        self.core.iter().flat_map(|mark| &mark.look)
    }
}

/// The pieces of all trails, and one for each track. If `is_counted`, every piece that ends has a
/// `next` of its own, so that no track need end.
pub fn pieces<'a>(trails: &'a Trails, tracks: &'a [Track], is_counted: bool) -> Vec<Piece<'a>> {
    let marks_of = |track: &Track| Some(&trails.get(&track.trail?)?.marks[..]);
    let goes_on = |track: &Track| Some(track.last.leads_surely_to(marks_of(track)?.first()?));
    let owners: BTreeMap<_, _> = (0..tracks.len())
        .filter(|&at| goes_on(&tracks[at]) == Some(true))
        .map(|at| (tracks[at].trail, at))
        .collect();

    let (mut pieces, mut unclaimed, mut uncut) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    for (&number, trail) in trails {
        let (first, owner) = (pieces.len(), owners.get(&Some(number)));
        cut(number, trail, owner.is_some(), &mut pieces);
        if let Some(&track) = owner {
            pieces[first].memory = tracks[track].memory.then(&pieces[first].memory);
            pieces[first].track = Some(track);
        } else if pieces.len() > first {
            unclaimed.insert(Some(number), first);
        } else {
            uncut.insert(Some(number));
        }
    }

    let waiting = (0..tracks.len()).filter(|&at| owners.get(&tracks[at].trail) != Some(&at));
    let waiting: Vec<_> = waiting.map(|at| (at, unclaimed.remove(&tracks[at].trail))).collect();
    for (at, next) in waiting {
        let Track { last, trail, exit, memory, .. } = &tracks[at];
        let next = next.or_else(|| is_counted.then(|| unclaimed.pop_first())?.map(|it| it.1));
        let rest = marks_of(&tracks[at]).filter(|_| uncut.contains(trail)).unwrap_or_default();
        pieces.push(Piece {
            trail: next.map_or(trail.unwrap_or(0), |next| pieces[next].trail),
            before: &[],
            core: &[],
            after: next.map_or(rest, |next| pieces[next].before),
            exit,
            last,
            memory: *memory,
            next,
            is_first: false,
            is_ongoing: false,
            track: Some(at),
        });
    }
    pieces
}

/// Adds the pieces of a trail. `is_owned` says that its first marks continue a settled core. The
/// newest mark of an open trail is always in a core, so that a track can stay with its body.
fn cut<'a>(number: usize, trail: &'a Trail, is_owned: bool, pieces: &mut Vec<Piece<'a>>) {
    let (marks, mut cores, mut start) = (&trail.marks[..], Vec::new(), 0);
    for run in marks.chunk_by(Mark::leads_surely_to) {
        let end = start + run.len();
        if run.len() >= SHORTEST_CORE
            || is_owned && start == 0
            || trail.is_open && end == marks.len()
        {
            cores.push(start..end);
        }
        start = end;
    }
    for (at, range) in cores.iter().enumerate() {
        let (core, next) = (&marks[range.clone()], cores.get(at + 1));
        let last = &core[core.len() - 1];
        pieces.push(Piece {
            trail: number,
            before: &marks[at.checked_sub(1).map_or(0, |it| cores[it].end)..range.start],
            core,
            after: &marks[range.end..next.map_or(marks.len(), |next| next.start)],
            exit: last,
            last,
            memory: Memory::of(core.iter().flat_map(|mark| &mark.look)),
            next: next.map(|_| pieces.len() + 1),
            is_first: at == 0,
            is_ongoing: trail.is_open && next.is_none(),
            track: None,
        });
    }
}
