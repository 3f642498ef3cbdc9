//! Counts the tracks that cross lines.
//!
//! A crossing counts once the body is wholly past the line, or its track ends there. Until then,
//! going back undoes it, so that a body that dithers on the line counts once at most.

use std::collections::BTreeMap;

use super::geometry::Point;
use super::{Line, Moment, TrackFrame, TrackPoint};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crossing {
    /// The first frame after the centre last passed the line.
    pub moment: Moment,
    /// The position of its line among all.
    pub line: usize,
    pub track: usize,
    /// Its position in [`Line::directions`].
    pub direction: usize,
}

impl Line {
    /// The two ways across it, as seen on the screen. The order of its ends makes no difference.
    pub fn directions(&self) -> [&'static str; 2] {
        if self.is_upright() { ["left", "right"] } else { ["up", "down"] }
    }

    fn is_upright(&self) -> bool {
        let [from, to] = self.ends;
        (to[1] - from[1]).abs() > (to[0] - from[0]).abs()
    }

    /// The unit vector across it, in the second of its directions.
    pub fn normal(&self) -> Point {
        let [from, to] = self.ends;
        let normal = Point::new(to[1] - from[1], from[0] - to[0]).normalize();
        normal * if self.is_upright() { normal.x.signum() } else { normal.y.signum() }
    }

    /// How far the point lies beyond the line, along its normal.
    fn offset(&self, point: Point) -> f64 {
        (point - Point::from(self.ends[0])).dot(&self.normal())
    }

    fn side(&self, point: Point) -> usize {
        (self.offset(point) >= 0.0).into()
    }

    fn is_cut_by(&self, from: Point, to: Point) -> bool {
        let [a, b] = self.ends.map(|end| (to - from).perp(&(Point::from(end) - from)));
        self.side(from) != self.side(to) && a * b <= 0.0
    }

    fn is_clear_of(&self, point: &TrackPoint, place: Point) -> bool {
        // The reach of the ellipse in the body's box, unless a tail stretches that.
        let reach =
            self.normal().component_mul(&Point::new(point.width, point.height)).norm() / 2.0;
        self.offset(place).abs() > reach.min(point.size())
    }
}

/// Finds crossings as they happen.
#[derive(Debug, Clone)]
pub struct Crossings {
    lines: Vec<Line>,
    /// For each track in view, its place and the crossings that it could still undo.
    tracks: BTreeMap<usize, (Point, Vec<Crossing>)>,
}

impl Crossings {
    pub fn new(lines: &[Line]) -> Self {
        Self { lines: lines.to_vec(), tracks: BTreeMap::new() }
    }

    /// Takes the next frame, and returns the crossings that have become certain.
    pub fn push(&mut self, frame: &TrackFrame) -> Vec<Crossing> {
        let (mut before, mut certain) = (std::mem::take(&mut self.tracks), Vec::new());
        for point @ &TrackPoint { track, .. } in &frame.points {
            let (moment, to) = (frame.moment, frame.place_of(point));
            let (from, mut open) = before.remove(&track).unwrap_or((to, Vec::new()));
            for (line, it) in self.lines.iter().enumerate().filter(|(_, it)| it.is_cut_by(from, to))
            {
                let direction = it.side(to);
                let earlier = open.extract_if(.., |other| other.line == line).last();
                if earlier.is_none_or(|earlier| earlier.direction == direction) {
                    open.push(Crossing { moment, line, track, direction });
                }
            }
            certain.extend(open.extract_if(.., |it| self.lines[it.line].is_clear_of(point, to)));
            self.tracks.insert(track, (to, open));
        }
        certain.extend(before.into_values().flat_map(|(_, open)| open));
        certain
    }

    /// The crossings that count if the recording ends here.
    pub fn open(&self) -> impl Iterator<Item = Crossing> {
        self.tracks.values().flat_map(|(_, open)| open).copied()
    }
}

/// All crossings of a recording.
#[derive(Debug, Clone)]
pub struct CrossingList {
    crossings: Crossings,
    certain: Vec<Crossing>,
}

impl CrossingList {
    pub fn new(lines: &[Line]) -> Self {
        Self { crossings: Crossings::new(lines), certain: Vec::new() }
    }

    pub fn push(&mut self, frame: &TrackFrame) {
        self.certain.extend(self.crossings.push(frame));
    }

    /// The crossings so far, in order of time.
    pub fn all(&self) -> Vec<Crossing> {
        let mut all = Vec::from_iter(self.certain.iter().copied().chain(self.crossings.open()));
        all.sort_by_key(|it| (it.moment.index, it.line, it.track));
        all
    }

    /// For each line, the number in each of its directions.
    pub fn counts(&self) -> Vec<[usize; 2]> {
        let mut counts = vec![[0; 2]; self.crossings.lines.len()];
        self.all().iter().for_each(|it| counts[it.line][it.direction] += 1);
        counts
    }
}
