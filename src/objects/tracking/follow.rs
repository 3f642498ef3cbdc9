//! Follows the bodies of one arena from each frame to the next, and leaves their trails.

use super::body::Body;
use super::census::{Census, Typical};
use super::detect::Blob;
use super::geometry::Rect;
use super::look::Look;
use super::parts::{Origin, origins, trace_back};
use super::seat::seat;
use super::shape::{Cell, Shape};
use super::share::{share, slices};
use super::trail::{Mark, Trail, Trails};
use super::tuning::follow::*;
use super::tuning::report::LEAST_FRAMES_IF_WHOLE;

#[derive(Debug, Clone)]
pub struct Follower {
    census: Option<Census>,
    bodies: Vec<Body>,
    born: usize,
    pub typical_area: Typical,
    pub trails: Trails,
}

/// A frame's place in time.
#[derive(Debug, Clone, Copy)]
pub struct Tick {
    pub frame: usize,
    /// Usual frame periods since the frame before: more than 1 where frames were dropped.
    pub periods: f32,
    /// Frames for which a hidden body is waited for.
    pub patience: usize,
}

/// The bodies that are seated in a blob, and the blobs that they cover: that one, and loose parts.
struct Group {
    bodies: Vec<usize>,
    blobs: Vec<usize>,
}

impl Follower {
    /// With a `count`, so many bodies are born, and none ends.
    pub fn new(count: Option<usize>) -> Self {
        let (census, typical_area) = (count.map(Census::new), Typical::default());
        Self { census, bodies: Vec::new(), born: 0, typical_area, trails: Trails::new() }
    }

    /// Whether it should have individuals, and has found none so far.
    pub fn lacks_individuals(&self) -> bool {
        self.born == 0 && self.census.is_some_and(|census| census.count > 0)
    }

    /// The individuals that would start in the largest of `blobs`. `None` if none would start.
    pub fn starting_together(&self, blobs: &[&Blob]) -> Option<usize> {
        let count = self.census.filter(|_| self.born == 0)?.count;
        let masses = blobs.iter().map(|blob| blob.shape.mass);
        let share = masses.clone().reduce(f32::max)? / masses.sum::<f32>();
        Some((share * count as f32).round() as usize)
    }

    pub fn step(&mut self, tick: Tick, blobs: &[&Blob]) {
        self.bodies.iter_mut().for_each(|body| body.predict(tick.periods));
        self.census.iter_mut().for_each(|census| census.see(blobs));
        let (seats, known) = (seat(&self.bodies, blobs, self.census), self.bodies.len());
        let mut groups = self.groups(&seats, blobs);
        for (blob, origin) in origins(blobs, &self.bodies, &seats[..known]).into_iter().enumerate()
        {
            if groups[blob].bodies.is_empty() {
                self.place_loose_blob(blob, origin, &mut groups, blobs, tick.patience);
            }
        }
        for body in (0..known).filter(|&body| seats[body].is_none()) {
            if self.census.is_some() {
                // It is more likely in a shelter than on its way, which may lead out of the arena.
                self.bodies[body].predict(-tick.periods);
            }
            self.bodies[body].miss(if self.census.is_some() { COUNTED_INERTIA } else { INERTIA });
            self.add_mark(body, self.bodies[body].mark(tick.frame));
        }
        for group in groups.iter().filter(|group| !group.bodies.is_empty()) {
            self.see(group, blobs, tick.frame);
        }
        if self.census.is_none() {
            self.measure_typical_area();
            self.confirm_splits();
            self.retire(tick.patience);
        }
    }

    /// One for each blob. Individuals that are found for the first time get their bodies.
    fn groups(&mut self, seats: &[Option<usize>], blobs: &[&Blob]) -> Vec<Group> {
        let group = |blob| Group { bodies: Vec::new(), blobs: vec![blob] };
        let mut groups: Vec<_> = (0..blobs.len()).map(group).collect();
        let (known, new) = seats.split_at(self.bodies.len());
        for (body, blob) in known.iter().enumerate() {
            blob.inspect(|&blob| groups[blob].bodies.push(body));
        }
        let mut new: Vec<usize> = new.iter().flatten().copied().collect();
        new.sort_unstable();
        for together in new.chunk_by(usize::eq) {
            let (blob, bodies) = (blobs[together[0]], &mut groups[together[0]].bodies);
            let shapes = slices(&blob.cells, &blob.shape, bodies.len() + together.len());
            bodies
                .extend(shapes.into_iter().take(together.len()).map(|shape| self.add_body(shape)));
        }
        groups
    }

    fn add_body(&mut self, shape: Shape) -> usize {
        self.born += 1;
        self.trails.insert(self.born, Trail { marks: Vec::new(), is_open: true });
        self.bodies.push(Body::new(self.born, shape));
        self.bodies.len() - 1
    }

    fn add_mark(&mut self, body: usize, mark: Mark) {
        let trail = self.trails.get_mut(&self.bodies[body].number);
        trail.expect("an open trail is kept").marks.push(mark);
    }

    /// Gives a blob in which no body is seated to the body that it is a part of, or to a new one.
    fn place_loose_blob(
        &mut self,
        at: usize,
        origin: Option<Origin>,
        groups: &mut [Group],
        blobs: &[&Blob],
        patience: usize,
    ) {
        let blob = blobs[at];
        let is_part = |origin: &Origin| {
            let (body, is_shared) =
                (&self.bodies[origin.body], groups[origin.home].bodies.len() > 1);
            blob.shape.area < SMALL_PART * body.usual_area
                || self.census.is_some_and(|census| blob.shape.mass < WHOLE * census.mass.0)
                || body.lately.in_parts < patience
                    && origin.has_part(
                        body,
                        [blob, blobs[origin.home]],
                        is_shared,
                        self.typical_area.0,
                    )
        };
        if let Some(origin) = origin.filter(is_part) {
            groups[origin.home].blobs.push(at);
        } else if self.census.is_none() {
            let child = self.add_body(blob.shape);
            groups[at].bodies.push(child);
            let Some(Origin { body, home, .. }) = origin else { return };
            let [parent, child] = self.bodies.get_disjoint_mut([body, child]).expect("they differ");
            (child.parent, child.velocity) = (Some(parent.number), parent.velocity);
            if groups[home].bodies.len() == 1 {
                parent.outline = blobs[home].shape.bounds;
                parent.usual_area = blobs[home].shape.area.max(parent.usual_area - blob.shape.area);
            }
        }
    }

    /// Measures the bodies of a group, and leaves their marks.
    fn see(&mut self, group: &Group, blobs: &[&Blob], frame: usize) {
        let (parts, main) = (group.blobs.iter().map(|&blob| blobs[blob]), blobs[group.blobs[0]]);
        let cells: Vec<Cell> = parts.clone().flat_map(|blob| &blob.cells).copied().collect();
        let bounds = parts.map(|blob| blob.shape.bounds).fold(main.shape.bounds, Rect::union);
        let whole = if group.blobs.len() == 1 { main.shape } else { Shape::of(&cells, bounds) };
        for &body in &group.bodies {
            if !self.bodies[body].reach().meets(&bounds) {
                self.bodies[body].restart(whole.centre);
            }
            self.bodies[body].is_at_edge = main.is_at_edge;
        }

        let bodies: Vec<_> = group.bodies.iter().map(|&body| &self.bodies[body]).collect();
        let total: f32 = bodies.iter().map(|body| body.usual_area).sum();
        let dominant = bodies.iter().position(|body| body.usual_area >= DOMINANT * total);
        let youngest = (0..bodies.len()).min_by_key(|&place| bodies[place].alone);
        let shapes = if bodies.len() > 1 {
            share(&bodies, &cells, self.census.is_none())
        } else {
            vec![whole]
        };
        for (place, (&at, shape)) in group.bodies.iter().zip(shapes).enumerate() {
            let body = &mut self.bodies[at];
            let mark = if dominant == Some(place) {
                body.see_alone(&whole, Look::of(&cells, &whole), group.blobs.len(), frame)
            } else {
                let is_junior = dominant.is_some() || youngest == Some(place);
                let is_spare = dominant.is_some() || total - whole.area > SPARE * body.usual_area;
                body.see_shared(shape, &bounds);
                body.lately.junior = if is_junior { body.lately.junior + 1 } else { 0 };
                body.lately.spare = if is_junior && is_spare { body.lately.spare + 1 } else { 0 };
                body.mark(frame)
            };
            self.add_mark(at, Mark { object: Some(main.object), is_seen: true, ..mark });
        }
    }

    /// A geometric mean by size, in which many specks do not outweigh a few bodies.
    fn measure_typical_area(&mut self) {
        let is_sure = |body: &&Body| body.alone >= LEAST_FRAMES_IF_WHOLE && body.lately.hidden == 0;
        let areas = self.bodies.iter().filter(is_sure).map(|body| body.usual_area);
        let sum: f32 = areas.clone().map(|area| area.sqrt() * area.ln()).sum();
        self.typical_area.see((sum / areas.map(f32::sqrt).sum::<f32>()).exp());
    }

    fn confirm_splits(&mut self) {
        for body in self.bodies.iter_mut().filter(|body| body.alone >= CONFIRMED) {
            let Some(number) = body.parent.take() else { continue };
            let Some(mut parent) = self.trails.remove(&number) else { continue };
            let child = self.trails.get_mut(&body.number).expect("an open trail is kept");
            trace_back(&mut parent.marks, &mut child.marks);
            self.trails.insert(number, parent);
        }
    }

    /// Gives up the bodies that left, or that seem to have been no more than a part of another.
    fn retire(&mut self, patience: usize) {
        let whole = WHOLE * self.typical_area.0;
        self.end(|Body { lately, alone, usual_area, is_at_edge, .. }| {
            let credit = alone * if *usual_area > whole { WHOLE_CREDIT } else { 1 };
            let waited_for = if *is_at_edge { 1 } else { patience.min(*alone) };
            if lately.junior > credit {
                Some(lately.junior)
            } else {
                (lately.hidden > waited_for || lately.spare > SPARE_PATIENCE * patience)
                    .then_some(lately.spare)
            }
        });
    }

    /// At the end of a recording or of a scene, ends the bodies that are hidden, or all of them.
    /// Counted individuals go on.
    pub fn close(&mut self, all: bool) {
        if self.census.is_none() {
            self.end(|body| (all || body.lately.hidden > 0).then_some(0));
        }
    }

    /// Ends each body for which `unfounded` gives a number. It loses so many of its last marks,
    /// besides those in which it was hidden.
    fn end(&mut self, unfounded: impl Fn(&Body) -> Option<usize>) {
        self.bodies.retain(|body| {
            let Some(unfounded) = unfounded(body) else { return true };
            let trail = self.trails.get_mut(&body.number).expect("an open trail is kept");
            trail.marks.truncate(trail.marks.len().saturating_sub(unfounded + body.lately.hidden));
            trail.is_open = false;
            false
        });
    }
}
