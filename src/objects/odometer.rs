//! The distance that a track travels and the time that it rests, free of its jitter.
//!
//! A track is cut into *stays*: runs of frames in which the centre keeps close to the run's mean.
//! The path joins one vertex for each stay, so nothing within a stay adds distance. A fast body has
//! a stay in every frame, a slow one every few pixels, and a stay that lasts is a rest.

use super::geometry::Point;
use super::tuning::{
    CORNER_COSINE, FEWEST_REST_FRAMES, JITTER_FRAMES, LARGEST_STAY, LEAST_STAY, ROUNDING_S,
    STAY_JITTERS,
};

/// A track's centre in one frame.
#[derive(Debug, Clone, Copy)]
pub struct Fix {
    /// In the scene, where distance is measured.
    pub place: Point,
    /// Among the regions, where it is booked.
    pub booked_at: Point,
    pub time_s: f64,
    /// The time that the frame counts for.
    pub period_s: f64,
}

/// What an odometer has become sure of, to be booked at a fix.
#[derive(Debug, Clone, Copy)]
pub enum Reading {
    /// In pixels.
    Travel(Fix, f64),
    Rest(Fix),
}

#[derive(Debug, Clone)]
pub struct Odometer {
    rest_min_s: f64,
    jitter: Jitter,
    /// That of the stay before.
    vertex: Option<Point>,
    stay: Option<Stay>,
}

#[derive(Debug, Clone)]
struct Stay {
    first: Fix,
    mean: Point,
    frames: usize,
    /// All of its fixes, until it turns out to be a rest. From then on there are none.
    fixes: Vec<Fix>,
}

/// The mean length of the second differences of the latest places.
#[derive(Debug, Clone, Default)]
struct Jitter {
    latest: [Point; 2],
    frames: usize,
    mean: f64,
}

impl Jitter {
    fn push(&mut self, place: Point) {
        let [older, newer] = self.latest;
        if self.frames >= 2 {
            let weight = 1.0 / (self.frames - 1).min(JITTER_FRAMES) as f64;
            self.mean += weight * ((place - 2.0 * newer + older).norm() - self.mean);
        }
        (self.latest, self.frames) = ([newer, place], self.frames + 1);
    }
}

impl Odometer {
    pub fn new(rest_min_s: f64) -> Self {
        Self { rest_min_s, jitter: Jitter::default(), vertex: None, stay: None }
    }

    /// `size` is the body's, in pixels.
    pub fn push(&mut self, fix: Fix, size: f64, mut book: impl FnMut(Reading)) {
        self.jitter.push(fix.place);
        let [least, largest] = [LEAST_STAY, LARGEST_STAY].map(|it| it.0.max(it.1 * size));
        let radius = (STAY_JITTERS * self.jitter.mean).clamp(least, largest);
        if let Some(stay) = self.stay.take_if(|stay| (fix.place - stay.mean).norm() > radius) {
            let vertex = stay.vertex(self.vertex, Some(fix.place));
            self.travel(&stay, vertex).map(&mut book);
            self.vertex = Some(vertex);
        }
        let fresh = || Stay { first: fix, mean: fix.place, frames: 0, fixes: Vec::new() };
        let stay = self.stay.get_or_insert_with(fresh);
        stay.frames += 1;
        stay.mean += (fix.place - stay.mean) / stay.frames as f64;
        stay.fixes.push(fix);
        let lasts = fix.time_s - stay.first.time_s >= self.rest_min_s - ROUNDING_S;
        if lasts && stay.frames >= FEWEST_REST_FRAMES {
            stay.fixes.drain(..).map(Reading::Rest).for_each(book);
        }
    }

    /// What is left to book if the track ends here.
    pub fn remainder(&self) -> Option<Reading> {
        let stay = self.stay.as_ref()?;
        self.travel(stay, stay.vertex(self.vertex, None))
    }

    fn travel(&self, stay: &Stay, to: Point) -> Option<Reading> {
        Some(Reading::Travel(stay.first, (to - self.vertex?).norm()))
    }
}

impl Stay {
    /// Its mean, unless that would cut a corner, or an end of the track, short.
    fn vertex(&self, before: Option<Point>, after: Option<Point>) -> Point {
        let mut places = self.fixes.iter().map(|fix| fix.place);
        let outermost = match (before, after) {
            (None, _) => places.next(),
            (_, None) => places.next_back(),
            (Some(before), Some(after)) => {
                let is_corner =
                    (self.mean - before).angle(&(after - self.mean)).cos() < CORNER_COSINE;
                let detour = |place: &Point| (place - before).norm() + (after - place).norm();
                places.filter(|_| is_corner).max_by(|a, b| detour(a).total_cmp(&detour(b)))
            }
        };
        outermost.unwrap_or(self.mean)
    }
}
