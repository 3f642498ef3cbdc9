//! One body that is being followed: where it should be next, and what it is like.

use super::detect::Blob;
use super::geometry::{Point, Rect};
use super::look::{Look, Memory, surprise};
use super::shape::Shape;
use super::trail::Mark;
use super::tuning::body::*;

#[derive(Debug, Clone)]
pub struct Body {
    /// That of its trail.
    pub number: usize,
    /// Its own shape, also while it is covered, at its latest or its predicted place.
    pub shape: Shape,
    /// Its area when nothing covers it.
    pub usual_area: f32,
    /// Its box, with the parts that were lately hidden.
    pub outline: Rect,
    pub memory: Memory,
    /// Pixels a frame.
    pub velocity: Point,
    /// That of the errors of prediction, along each axis.
    variance: f32,
    /// Frames in which it was found, and those in which it was alone.
    found: usize,
    pub alone: usize,
    pub lately: Lately,
    pub is_at_edge: bool,
    /// The body that it split from, until the split is confirmed.
    pub parent: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Lately {
    /// When it was last alone: whether it was all in view, or going behind something.
    was_in_view: bool,
    is_behind: bool,
    /// The others are frames in a row.
    pub hidden: usize,
    pub in_parts: usize,
    /// In a blob with a body that was alone for longer, or is far larger.
    pub junior: usize,
    /// Not needed to explain that blob.
    pub spare: usize,
}

impl Body {
    pub fn new(number: usize, shape: Shape) -> Self {
        Self {
            number,
            shape,
            usual_area: shape.area,
            outline: shape.bounds,
            memory: Memory::default(),
            velocity: Point::zeros(),
            variance: (FIRST_ERROR * shape.size()).powi(2),
            found: 0,
            alone: 0,
            lately: Lately::default(),
            is_at_edge: false,
            parent: None,
        }
    }

    /// Forgets its motion, as it turned up somewhere else.
    pub fn restart(&mut self, centre: Point) {
        self.shape.move_to(centre);
        let Self { usual_area, memory, alone, .. } = *self;
        *self = Self { usual_area, memory, alone, ..Self::new(self.number, self.shape) };
    }

    pub fn predict(&mut self, frames: f32) {
        self.shape.move_to(self.shape.centre + frames * self.velocity);
        self.outline = self.outline.shifted(frames * self.velocity);
    }

    fn least_variance(&self) -> f32 {
        (LEAST_ERROR * LEAST_ERROR * self.usual_area).max(0.25)
    }

    /// The standard deviation of its predicted place.
    fn uncertainty(&self) -> f32 {
        let frames = 1 + self.lately.hidden.min(LONGEST_DOUBT);
        ((self.variance + self.least_variance()) * frames as f32).sqrt()
    }

    /// Where its blob may be.
    pub fn reach(&self) -> Rect {
        self.outline.grown(REACH * self.uncertainty())
    }

    /// How unlikely it is to be in `blob`. It can be anywhere within a larger blob, and around a
    /// smaller one.
    pub fn distance_cost(&self, blob: &Blob) -> f32 {
        let Shape { centre, bounds, area, .. } = self.shape;
        let slack = (blob.shape.bounds.size() - bounds.size()).abs() / 2.0;
        let offset = blob.shape.centre - centre;
        let between_boxes = (offset.abs() - slack).sup(&Point::zeros()).norm_squared();
        let to_cells = blob.cells.iter().map(|cell| (cell.at - centre).norm_squared());
        let likeness = (area / blob.shape.area).min(blob.shape.area / area);
        // The centre of a partly hidden body need not lie in what is seen of it.
        let to_blob = to_cells.fold(f32::MAX, f32::min) * (blob.shape.area / area).min(1.0);
        let square =
            (between_boxes + to_blob) / 2.0 + CENTRE_WEIGHT * (likeness * offset).norm_squared();
        let variance = self.uncertainty().powi(2);
        surprise(square, variance) + VAGUENESS_COST * (variance / self.least_variance()).ln()
    }

    /// It was found alone, in so many `parts`. Returns its mark, which lacks only the object.
    pub fn see_alone(&mut self, seen: &Shape, look: Look, parts: usize, frame: usize) -> Mark {
        let (visible, is_covered) = (seen.area / self.usual_area, self.is_covered(seen));
        let is_resized = is_covered || visible < SHRUNK || seen.area > GROWN * self.shape.area;
        let error = match is_resized && self.found > 0 {
            // When a part is covered or comes into view, the centre moves and the body does not.
            true => self.outline.shift_to_nest(&seen.bounds),
            false => seen.centre - self.shape.centre,
        };
        let is_break = visible > BREAK_AREA || error.norm() > BREAK_ERROR * self.uncertainty();
        self.steer(error, 1.0);
        self.alone += 1;
        self.resize(seen, parts, is_covered);
        let is_in_view = visible > if is_covered { NEARLY_ALL } else { PARTLY_SEEN };
        if self.found == 1 || parts == 1 && (is_in_view || self.found == 2) {
            self.shape = *seen;
        } else {
            self.shape.scale((self.usual_area / self.shape.area).min(1.0));
        }
        let look = Some(look).filter(|_| visible * BREAK_AREA > 1.0);
        self.memory = look.iter().fold(self.memory, Memory::with);

        // Cover comes on by degrees. What goes at once was something else, such as a reflection.
        let is_gradual = self.lately.is_behind || visible > GRADUAL && self.lately.was_in_view;
        let is_behind = is_covered && !is_in_view && is_gradual && !self.is_at_edge;
        let in_parts = if parts > 1 { self.lately.in_parts + 1 } else { 0 };
        self.lately = Lately { in_parts, is_behind, was_in_view: is_in_view, ..Lately::default() };
        let Shape { centre, bounds, .. } =
            if is_behind && visible < PARTLY_SEEN { self.shape } else { *seen };
        Mark { centre, bounds, area: seen.area, look, is_break, ..self.mark(frame) }
    }

    /// Whether it has shrunk from one side, and not evenly, as it would by receding.
    fn is_covered(&self, seen: &Shape) -> bool {
        let lost = seen.bounds.size().component_div(&self.outline.size()).map(|kept| 1.0 - kept);
        seen.area < self.usual_area && lost.max() > UNEVEN * lost.min().abs() + LEAST_COVERED
            || self.lately.is_behind && seen.area < PARTLY_SEEN * self.usual_area
    }

    /// Follows a change of size: slowly, if it is only covered.
    fn resize(&mut self, seen: &Shape, parts: usize, is_covered: bool) {
        let [area_rate, outline_rate] =
            if is_covered { [COVERED_AREA_RATE, COVERED_OUTLINE_RATE] } else { [AREA_RATE; 2] };
        // Parts that drift apart must not stretch it, or they would never count as two bodies.
        let growth =
            if parts > 1 { (seen.area / self.usual_area).max(STRETCH) } else { f32::INFINITY };
        let size = seen.bounds.size().inf(&(growth * self.outline.size()));
        let size = self.outline.size().lerp(&size, outline_rate).sup(&size);
        let outline = Rect::around(self.outline.middle(), size);
        self.outline = outline.shifted(outline.shift_to_nest(&seen.bounds));
        // The less that is seen of it, the less that says about its size.
        let area_rate = area_rate * (seen.area / self.usual_area).min(1.0);
        self.usual_area += (seen.area - self.usual_area) * area_rate.max(1.0 / self.alone as f32);
    }

    /// It was found among others, with this shape, in a blob with these `bounds`.
    pub fn see_shared(&mut self, mut shape: Shape, bounds: &Rect) {
        shape.move_to(shape.centre.sup(&bounds.min).inf(&bounds.max));
        self.steer(shape.centre - self.shape.centre, SHARED_TRUST);
        self.usual_area *= shape.area / self.shape.area;
        (self.shape, self.outline) = (shape, shape.bounds);
    }

    /// It was not found. It keeps `inertia` of its speed.
    pub fn miss(&mut self, inertia: f32) {
        self.velocity *= inertia;
        self.lately.hidden += 1;
    }

    /// Corrects its place and motion. `trust` is the share of the usual correction of its velocity.
    fn steer(&mut self, error: Point, trust: f32) {
        self.shape.move_to(self.shape.centre + error);
        let error = error / (1 + self.lately.hidden) as f32;
        // The first errors are averaged, so that the first guesses are soon forgotten.
        let rate = |usual: f32| usual.max(1.0 / self.found as f32);
        if self.found > 0 {
            self.velocity += error * rate(trust * VELOCITY_RATE);
        }
        if self.found > 1 {
            self.variance += (error.norm_squared() / 2.0 - self.variance) * rate(VARIANCE_RATE);
        }
        (self.found, self.lately.hidden) = (self.found + 1, 0);
    }

    /// Its mark, were it hidden.
    pub fn mark(&self, frame: usize) -> Mark {
        Mark {
            frame,
            centre: self.shape.centre,
            bounds: self.shape.bounds,
            area: self.shape.area,
            velocity: self.velocity,
            unsteadiness: self.variance.sqrt(),
            object: None,
            look: None,
            is_seen: false,
            is_break: false,
            is_at_edge: self.is_at_edge,
        }
    }
}
