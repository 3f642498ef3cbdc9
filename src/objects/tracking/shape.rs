//! A body's centre, size and direction, from the cells that it covers.

use nalgebra::{Matrix2, Vector3};

use super::geometry::{Point, Rect};
use super::tuning::detect::{FULL_CONTRAST, FULL_DEPTH, STRONG_SHARE};
use crate::image::quantile;

/// Luma and chroma, in grey levels.
pub type Colour = Vector3<f32>;

/// The pixels of an object within one small square.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    /// The mean place of the pixels.
    pub at: Point,
    pub area: f32,
    /// The distance to the object's outline.
    pub depth: f32,
    /// The distance in colour from the background, taken as less where it could be a shadow.
    pub contrast: f32,
    pub colour: Colour,
}

impl Cell {
    /// Its say in the centre of a body. Thin parts and faint parts have little.
    pub fn weight(&self, body: &Shape) -> f32 {
        let thickness = (self.depth / (FULL_DEPTH * body.depth)).min(1.0);
        self.area * self.solidity(body.contrast) * thickness.powi(3)
    }

    pub fn solidity(&self, body_contrast: f32) -> f32 {
        (self.contrast / (FULL_CONTRAST * body_contrast)).clamp(0.1, 1.0).powi(2)
    }
}

/// That of the strong parts.
pub fn contrast_of(cells: &[Cell]) -> f32 {
    quantile(&mut Vec::from_iter(cells.iter().map(|cell| cell.contrast)), STRONG_SHARE).max(1.0)
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub centre: Point,
    /// The covariance of its places about the centre.
    pub spread: Matrix2<f32>,
    pub area: f32,
    /// Its area, with faint parts such as wings counting for less.
    pub mass: f32,
    /// That of its deepest solid cell.
    pub depth: f32,
    pub contrast: f32,
    pub bounds: Rect,
}

impl Shape {
    /// `cells` must not be empty.
    pub fn of(cells: &[Cell], bounds: Rect) -> Self {
        let contrast = contrast_of(cells);
        let (centre, spread) = (bounds.middle(), Matrix2::zeros());
        let mut shape = Self { centre, spread, area: 0.0, mass: 0.0, depth: 0.0, contrast, bounds };
        for cell in cells {
            let solidity = cell.solidity(contrast);
            shape.area += cell.area;
            shape.mass += cell.area * solidity;
            shape.depth = shape.depth.max(cell.depth * solidity);
        }
        let mut moments = Moments::about(centre);
        cells.iter().for_each(|cell| moments.add(cell, cell.weight(&shape)));
        Self { centre: moments.centre(), spread: moments.spread(), ..shape }
    }

    /// The side of a square of its area: the unit in which distances are judged.
    pub fn size(&self) -> f32 {
        self.area.sqrt()
    }

    /// The standard deviation along its long axis.
    pub fn length(&self) -> f32 {
        (self.spread.trace() / 2.0 + direction(&self.spread).norm()).sqrt()
    }

    /// A unit vector along its long axis.
    pub fn axis(&self) -> Point {
        let doubled = direction(&self.spread);
        let (y, x) = (doubled.y.atan2(doubled.x) / 2.0).sin_cos();
        Point::new(x, y)
    }

    pub fn move_to(&mut self, centre: Point) {
        (self.bounds, self.centre) = (self.bounds.shifted(centre - self.centre), centre);
    }

    /// Multiplies its area.
    pub fn scale(&mut self, factor: f32) {
        self.reshape(self.spread * factor);
        self.area *= factor;
        self.mass *= factor;
        self.depth *= factor.sqrt();
    }

    /// Turns it to lie as `spread` does. Its axes keep their lengths.
    pub fn turn_to(&mut self, spread: &Matrix2<f32>) {
        let Some(towards) = direction(spread).try_normalize(1e-6) else { return };
        let turned = towards * direction(&self.spread).norm();
        let mean = self.spread.trace() / 2.0;
        self.reshape(Matrix2::new(mean + turned.x, turned.y, turned.y, mean - turned.x));
    }

    /// Gives it the form of `spread`. It keeps its area.
    pub fn bend_to(&mut self, spread: &Matrix2<f32>) {
        let factor = (self.spread.determinant() / spread.determinant()).sqrt();
        if factor.is_normal() {
            self.reshape(spread * factor);
        }
    }

    /// Gives it another spread, and a box in proportion.
    fn reshape(&mut self, spread: Matrix2<f32>) {
        let growth = spread.diagonal().component_div(&self.spread.diagonal()).map(f32::sqrt);
        self.bounds = Rect::around(self.bounds.middle(), self.bounds.size().component_mul(&growth));
        self.spread = spread;
    }
}

/// A vector at twice the angle of the long axis. Its length is half the gap between the eigenvalues.
fn direction(spread: &Matrix2<f32>) -> Point {
    Point::new((spread.m11 - spread.m22) / 2.0, spread.m12)
}

/// Weighted sums over cells. They are taken about a point close by, which keeps them precise.
#[derive(Debug, Clone, Copy)]
pub struct Moments {
    origin: Point,
    weight: f32,
    first: Point,
    second: Matrix2<f32>,
    /// The weighted sum of the cells' areas.
    grain: f32,
}

impl Moments {
    /// With no cells, it is one pixel at the origin.
    pub fn about(origin: Point) -> Self {
        let (first, second) = (Point::zeros(), Matrix2::zeros());
        Self { origin, weight: 1e-20, first, second, grain: 1e-20 }
    }

    pub fn add(&mut self, cell: &Cell, weight: f32) {
        let offset = cell.at - self.origin;
        let weighted = weight * offset;
        self.weight += weight;
        self.first += weighted;
        self.second += weighted * offset.transpose();
        self.grain += weight * cell.area;
    }

    pub fn centre(&self) -> Point {
        self.origin + self.first / self.weight
    }

    /// With the spread within the cells, so that it can be inverted.
    pub fn spread(&self) -> Matrix2<f32> {
        let mean = self.first / self.weight;
        let between = self.second / self.weight - mean * mean.transpose();
        // The last term covers the rounding of the first, for a long and thin shape.
        let within = self.grain / self.weight / 12.0 + 1e-4 * self.second.trace() / self.weight;
        between + Matrix2::identity() * within
    }
}
