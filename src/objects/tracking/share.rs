//! Finds the places of several bodies within one blob.
//!
//! Each body is an ellipse of its own size and colours. Expectation maximisation fits them to the
//! cells, starting from the predicted places. Bodies that only touch divide the cells among them.
//! Where the blob is too small for that, a cell may belong to several, so they can pass through
//! each other.

use nalgebra::Matrix2;

use super::body::Body;
use super::geometry::Rect;
use super::look::Look;
use super::shape::{Cell, Moments, Shape};
use super::tuning::share::*;

struct Fit {
    shape: Shape,
    /// `None` if it was never alone, so that only its area is known, and not its form.
    look: Option<Look>,
    inverse: Matrix2<f32>,
    /// Of the cells that it has taken in this round.
    moments: Moments,
    area: f32,
}

impl Fit {
    fn new(shape: Shape, look: Option<Look>) -> Self {
        let inverse = shape.spread.try_inverse().unwrap_or_else(Matrix2::identity) / RIM;
        Self { shape, look, inverse, moments: Moments::about(shape.centre), area: 0.0 }
    }

    /// The chance that the body covers the cell. It is never zero.
    fn cover(&self, cell: &Cell) -> f32 {
        let offset = cell.at - self.shape.centre;
        let square = offset.dot(&(self.inverse * offset)).min(1e3);
        let unlike = self.look.as_ref().map_or(0.0, |look| {
            let error = (cell.colour - look.colour_at(cell, &self.shape.bounds)) / COLOUR_LEVELS;
            error.x.powi(2) + (CHROMA_WEIGHT * error.yz()).norm_squared()
        });
        COVER / ((1.0 + square.powi(4)) * (1.0 + unlike))
    }

    /// Moves it onto the cells that it has taken.
    fn settle(&mut self) {
        self.shape.move_to(self.moments.centre());
        match self.look {
            Some(_) => self.shape.turn_to(&self.moments.spread()),
            None => self.shape.bend_to(&self.moments.spread()),
        }
    }
}

/// The shape of each of `bodies`, which cover `cells` together. With `may_grow`, they take up area
/// that none of them had, as they do when they come nearer or into the picture.
pub fn share(bodies: &[&Body], cells: &[Cell], may_grow: bool) -> Vec<Shape> {
    let expected: f32 = bodies.iter().map(|body| body.usual_area).sum();
    let missing = 1.0 - cells.iter().map(|cell| cell.area).sum::<f32>() / expected;
    let overlap = (missing / OVERLAPPING).clamp(0.0, 1.0);
    let mut fits: Vec<_> = bodies.iter().map(|it| Fit::new(it.shape, it.memory.look())).collect();
    for _ in 0..ROUNDS {
        fits.iter_mut().for_each(|fit| *fit = Fit::new(fit.shape, fit.look));
        hand_out(cells, &mut fits, overlap);
        fits.iter_mut().for_each(Fit::settle);
    }
    let resized = |Fit { mut shape, area, .. }| {
        let excess = (area / shape.area - 1.0).min(1.0);
        if may_grow && excess > 0.0 && missing < 0.0 {
            shape.scale(1.0 + GROW_RATE * excess);
        } else if excess < 0.0 && missing > 0.0 {
            shape.scale(1.0 - SHRINK_RATE * missing);
        }
        shape
    };
    fits.into_iter().map(resized).collect()
}

/// The expectation step. With no `overlap` the shares of a cell add up to 1. With full overlap,
/// each is the chance that the body covers the cell, given that some body does.
fn hand_out(cells: &[Cell], fits: &mut [Fit], overlap: f32) {
    let mut covers = vec![0.0; fits.len()];
    for cell in cells {
        let (mut sum, mut any) = (f32::MIN_POSITIVE, f32::MIN_POSITIVE);
        for (cover, fit) in covers.iter_mut().zip(&*fits) {
            *cover = fit.cover(cell);
            (sum, any) = (sum + *cover, any + *cover - any * *cover);
        }
        let whole = overlap * any + (1.0 - overlap) * sum;
        let pull = (any / STRAY_COVER).min(1.0);
        for (fit, share) in fits.iter_mut().zip(covers.iter().map(|cover| cover / whole)) {
            if share > 1e-3 {
                fit.area += share * cell.area;
                fit.moments.add(cell, share * pull * cell.weight(&fit.shape));
            }
        }
    }
}

/// Where `count` new bodies start within a blob: in equal slices across its long axis.
pub fn slices(cells: &[Cell], whole: &Shape, count: usize) -> Vec<Shape> {
    let (mut cells, axis) = (cells.to_vec(), whole.axis());
    cells.sort_by(|a, b| a.at.dot(&axis).total_cmp(&b.at.dot(&axis)));
    let slice = |at: usize| {
        let start = at * cells.len() / count;
        let cells = &cells[start..((at + 1) * cells.len() / count).max(start + 1)];
        let shape = Shape::of(cells, whole.bounds);
        let size = whole.bounds.size() / (count as f32).sqrt();
        Shape { bounds: Rect::around(shape.centre, size), ..shape }
    };
    (0..count).map(slice).collect()
}
