//! When a body's blob splits: whether those are its parts, or it was two bodies all along.

use super::body::Body;
use super::detect::Blob;
use super::geometry::{Point, Rect, meeting};
use super::trail::Mark;
use super::tuning::follow::*;

/// The body from which a blob came.
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    pub body: usize,
    /// The blob in which that body is seated.
    pub home: usize,
    /// The share of the blob's box that lies within the body's outline.
    inside: f32,
}

fn outline(body: &Body) -> Rect {
    body.outline.grown(PART_MARGIN * body.shape.size())
}

/// For each blob, the seated body whose outline holds the most of it.
pub fn origins(blobs: &[&Blob], bodies: &[Body], seats: &[Option<usize>]) -> Vec<Option<Origin>> {
    let outlines: Vec<_> = bodies[..seats.len()].iter().map(outline).collect();
    let boxes: Vec<_> = blobs.iter().map(|blob| blob.shape.bounds).collect();
    let mut origins: Vec<Option<Origin>> = vec![None; blobs.len()];
    for (blob, body) in meeting(&boxes, &outlines) {
        let inside = boxes[blob].share_in(&outlines[body]);
        let is_best = inside > origins[blob].map_or(CHILD_INSIDE, |best| best.inside);
        if let Some(home) = seats[body].filter(|_| is_best) {
            origins[blob] = Some(Origin { body, home, inside });
        }
    }
    origins
}

impl Origin {
    /// Whether a large `blob` is a part of `body`, whose other part is `home`. If others are seated
    /// there too, its box says nothing. `typical` is the area of the typical body.
    pub fn has_part(
        &self,
        body: &Body,
        [blob, home]: [&Blob; 2],
        is_shared: bool,
        typical: f32,
    ) -> bool {
        let (blob, home) = (&blob.shape, &home.shape);
        let fits = is_shared || blob.bounds.union(home.bounds).size() <= outline(body).size();
        let is_cut = blob.area + home.area < CUT * body.usual_area;
        let are_whole = blob.area.min(home.area) >= WHOLE * typical;
        self.inside > PART_INSIDE && fits && (is_cut || !are_whole)
    }
}

/// Divides the marks that a parent left before a child split from it, back to where its blob could
/// not have held both. Each keeps to its side of the blob.
pub fn trace_back(parent: &mut [Mark], child: &mut Vec<Mark>) {
    let Some(&first) = child.first() else { return };
    let Some(split) = parent.iter().position(|mark| mark.frame == first.frame) else { return };
    let other = parent[split];
    if first.area.min(other.area) < PEER * first.area.max(other.area) {
        return;
    }
    let joint = first.bounds.union(other.bounds);
    let placed = |part: &Mark, whole: &Mark| {
        let room = |around: &Rect| (around.size() - part.bounds.size()).sup(&Point::zeros());
        let offset = part.bounds.middle() - joint.middle();
        let side = offset.component_div(&room(&joint).add_scalar(1.0));
        let middle = whole.bounds.middle() + side.component_mul(&room(&whole.bounds));
        let shift = middle - part.bounds.middle();
        let (centre, bounds) = (part.centre + shift, part.bounds.shifted(shift));
        Mark { centre, bounds, area: part.area, look: None, is_seen: false, ..*whole }
    };
    let least_area = HOLDS_BOTH * (first.area + other.area);
    let holds_both = |mark: &Mark| mark.look.is_some() && mark.area > least_area;
    let start = parent[..split].iter().rposition(|it| !holds_both(it)).map_or(0, |at| at + 1);
    child.splice(..0, parent[start..split].iter().map(|whole| placed(&first, whole)));
    parent[start..split].iter_mut().for_each(|whole| *whole = placed(&other, whole));
}
