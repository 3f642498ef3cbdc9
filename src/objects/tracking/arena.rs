//! The tracks of one counted region, or of the rest of the picture.

use std::ops::Range;

use super::follow::Follower;
use super::link::Linker;
use super::piece::{Track, pieces};
use super::route::{Step, filled, way};
use super::trail::Mark;
use super::tuning::follow::WHOLE;
use super::tuning::report::*;

#[derive(Debug, Clone)]
pub struct Arena {
    pub follower: Follower,
    /// The number of its first track, if it has a count.
    first_number: Option<usize>,
    tracks: Vec<Track>,
}

/// One round of settling.
pub struct Round {
    pub frames: Range<usize>,
    /// The frames in which the last of them, at least, could show an object.
    pub frames_in_view: usize,
    pub longest_gap: usize,
}

impl Arena {
    pub fn new(count: Option<usize>, first_number: usize) -> Self {
        let first_number = count.map(|_| first_number);
        Self { follower: Follower::new(count), first_number, tracks: Vec::new() }
    }

    /// Settles the round's frames. Gives the number of each track in them, and its marks from there
    /// on, as far as they are known. `newest` is the highest number that is taken.
    pub fn settle(&mut self, round: &Round, newest: &mut usize) -> Vec<(usize, Vec<Mark>)> {
        let (Range { start, end }, longest_gap) = (round.frames.clone(), round.longest_gap);
        let is_counted = self.first_number.is_some();
        let pieces = pieces(&self.follower.trails, &self.tracks, is_counted);
        let links = Linker { is_counted, longest_gap }.link(&pieces);
        let mut is_linked = vec![false; pieces.len()];
        links.iter().flatten().for_each(|&piece| is_linked[piece] = true);
        let firsts = (0..pieces.len()).filter(|&at| !is_linked[at]);
        let mut ways: Vec<_> =
            firsts.map(|at| (pieces[at].track, way(&pieces, &links, at, longest_gap))).collect();
        ways.sort_by_key(|(track, way)| (track.is_none(), way.first().map(|step| step.0.frame)));

        let (mut tracks, mut paths) = (Vec::new(), Vec::new());
        for (track, way) in ways {
            let (mut track, from) = match (track, self.first_number) {
                (Some(track), _) => (self.tracks[track].clone(), start),
                // An individual that is found late was there all along.
                (_, Some(first)) => {
                    (Track::new(first + tracks.len(), way[0].0.hidden_at(start)), start)
                }
                _ if way[0].0.frame < end && self.is_object(&way, round.frames_in_view) => {
                    *newest += 1;
                    (Track::new(*newest, *way[0].0), way[0].0.frame)
                }
                _ => continue,
            };
            let steps = filled(&track.last, from, &way);
            steps.iter().take(end - from).for_each(|(mark, trail)| track.advance(mark, *trail));
            paths.push((track.number, steps.into_iter().map(|step| step.0).collect()));
            tracks.extend(Some(track).filter(|track| track.last.frame + 1 == end));
        }
        self.tracks = tracks;
        self.follower.trails.retain(|_, trail| {
            trail.marks.drain(..trail.marks.partition_point(|mark| mark.frame < end));
            trail.is_open || !trail.marks.is_empty()
        });
        paths
    }

    /// Ends all tracks, unless they are counted. All frames must be settled.
    pub fn forget(&mut self) {
        self.follower.close(true);
        self.tracks.retain(|_| self.first_number.is_some());
    }

    /// Whether a way is more than a flicker, or than a speck that stays in one place.
    fn is_object(&self, way: &[Step], frames_in_view: usize) -> bool {
        let typical = self.follower.typical_area.0;
        let areas = way.iter().filter(|step| step.0.look.is_some()).map(|step| step.0.area);
        let frames = areas.clone().count();
        let area = areas.sum::<f32>() / frames.max(1) as f32;
        let least = if typical > 0.0 && area > WHOLE * typical {
            LEAST_FRAMES_IF_WHOLE
        } else {
            LEAST_FRAMES
        };
        let travels = |run: &[Step]| {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            (last.centre - first.centre).norm()
                > TRAVEL * first.size() + TRAVEL_TYPICAL * typical.sqrt()
        };
        let mut runs = way.chunk_by(|a, b| a.1 == b.1 && a.0.leads_surely_to(b.0));
        frames >= least.min(frames_in_view) && (area >= CLUTTER * typical || runs.any(travels))
    }
}
