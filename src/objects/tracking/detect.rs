//! A frame's objects, in the form that tracking needs.

use super::geometry::{Point, Rect};
use super::shape::{Cell, Colour, Shape, contrast_of};
use super::tuning::detect::*;
use super::{MAX_OBJECTS, TrackSettings};
use crate::background::{Estimate, Levels};
use crate::image::{Bounds, Grid, Planes, RleMask};
use crate::mask::Mask;
use crate::motion::SceneMap;

/// What a tracker needs of one frame. The default has nothing in view.
#[derive(Debug, Clone, Default)]
pub struct Detections {
    pub(super) blobs: Vec<Blob>,
    /// The number of the mask's objects. Past the limit, there are no blobs.
    pub(super) objects: usize,
    /// In the source's pixels. `None` if the camera is still.
    pub(super) scene: Option<SceneMap>,
}

/// An object of a mask, or the part of it in one arena. It may be a body, a part of one, or several.
/// Its places are in the scene.
#[derive(Debug, Clone)]
pub struct Blob {
    pub object: usize,
    pub arena: usize,
    pub cells: Vec<Cell>,
    pub shape: Shape,
    /// Whether it touches the edge of the picture, or of its arena.
    pub is_at_edge: bool,
}

impl Blob {
    /// Takes it from the frame to the scene. It keeps its size.
    fn move_into(&mut self, map: &SceneMap) {
        let centre = map.to_scene(self.shape.centre.cast().into());
        let centre = Point::from(centre.map(|at| at as f32));
        self.cells.iter_mut().for_each(|cell| cell.at += centre - self.shape.centre);
        self.shape.move_to(centre);
    }
}

/// Makes [`Detections`], on any thread and in any order.
#[derive(Debug, Clone)]
pub struct Detector {
    pub(super) size: (usize, usize),
    /// Source pixels in a working pixel, across and down.
    to_source: (f64, f64),
    /// The regions that have a count, and their boxes.
    regions: Vec<RleMask>,
    boxes: Vec<Rect>,
}

impl Detector {
    pub fn new(settings: &TrackSettings, size: (usize, usize), source: (usize, usize)) -> Self {
        let to_source = (source.0 as f64 / size.0 as f64, source.1 as f64 / size.1 as f64);
        let picture = Bounds::of_size(size.0, size.1);
        let regions: Vec<_> =
            settings.regions.iter().map(|(region, _)| region.shape(to_source, picture)).collect();
        let boxes = regions.iter().map(|region| rect(region.bounds())).collect();
        Self { size, to_source, regions, boxes }
    }

    pub fn detect(&self, frame: &Planes, estimate: &Estimate, mask: &Mask) -> Detections {
        let scene = estimate.scene.map(|map| map.scaled(self.to_source));
        let mut found = Detections { blobs: Vec::new(), objects: mask.objects.len(), scene };
        if found.objects > MAX_OBJECTS {
            return found;
        }
        for (object, pixels) in mask.objects.iter().enumerate() {
            for (arena, part) in self.by_arena(pixels) {
                let (bounds, cells) = (part.bounds(), self.cells(&part, frame, estimate));
                let Rect { min, max } = rect(bounds);
                let [min, max] = [min, max].map(|corner| corner.component_mul(&self.scale()));
                let shape = Shape::of(&cells, Rect { min, max });
                let mut blob =
                    Blob { object, arena, cells, shape, is_at_edge: self.is_at_edge(&part, arena) };
                scene.inspect(|map| blob.move_into(map));
                found.blobs.push(blob);
            }
        }
        found
    }

    fn scale(&self) -> Point {
        Point::new(self.to_source.0 as f32, self.to_source.1 as f32)
    }

    fn is_at_edge(&self, part: &RleMask, arena: usize) -> bool {
        let Bounds { left, top, right, bottom } = part.bounds();
        let (width, height) = (self.size.0 as i32, self.size.1 as i32);
        left.min(top).min(width - right).min(height - bottom) <= EDGE_PIXELS
            || self.regions.get(arena).is_some_and(|it| !part.dilated(1).without(it).is_empty())
    }

    /// An object's pixels in each region, and in the rest of the picture, which is the last arena.
    fn by_arena(&self, object: &RleMask) -> Vec<(usize, RleMask)> {
        let bounds = rect(object.bounds());
        let mut near: Vec<_> =
            (0..self.boxes.len()).filter(|&at| self.boxes[at].meets(&bounds)).collect();
        near.sort_by_cached_key(|&region| self.regions[region].area());
        let (mut parts, mut rest) = (Vec::new(), object.clone());
        for region in near {
            let outside = rest.without(&self.regions[region]);
            parts.push((region, rest.without(&outside)));
            rest = outside;
        }
        // What reaches out of a region is no object of its own.
        if 2 * rest.area() > object.area() {
            parts.push((self.regions.len(), rest));
        }
        parts.retain(|(_, part)| !part.is_empty());
        parts
    }

    fn cells(&self, object: &RleMask, frame: &Planes, estimate: &Estimate) -> Vec<Cell> {
        let side = ((object.area() as f32).cbrt() * CELL_SIDE).round().max(1.0) as i32;
        let (squares, scale) = (squares(object, side), self.scale());
        let (mut cells, mut places) = (Vec::with_capacity(squares.values.len()), Vec::new());
        for (place, square) in squares.values.iter().enumerate().filter(|it| it.1.pixels > 0) {
            let doubled = Point::from(square.doubled_sum.map(|sum| sum as f32));
            let at = doubled / (2 * square.pixels) as f32;
            let [colour, ground] =
                [frame, &estimate.background].map(|it| colour_at(it, at, &estimate.levels));
            let is_shade = could_be_shadow(colour, ground);
            let contrast = (colour - ground).norm() * if is_shade { SHADOW_CONTRAST } else { 1.0 };
            let (at, area) = (at.component_mul(&scale), square.pixels as f32 * scale.product());
            cells.push(Cell { at, area, depth: 0.0, contrast, colour });
            places.push((place, is_shade));
        }

        // A shadow beside a body must not make that side seem thicker.
        let (contrast, mut solidity) = (contrast_of(&cells), squares.map(|_| 1.0));
        for (cell, &(place, _)) in cells.iter().zip(&places).filter(|it| it.1.1) {
            solidity.values[place] = cell.solidity(contrast);
        }
        let depths = depths(&squares.map(|it| it.pixels as f32 / (side * side) as f32), &solidity);
        let unit = side as f32 * scale.product().sqrt();
        for (cell, (place, _)) in cells.iter_mut().zip(places) {
            cell.depth = depths.values[place] * unit;
        }
        cells
    }
}

fn rect(Bounds { left, top, right, bottom }: Bounds) -> Rect {
    Rect { min: Point::new(left as f32, top as f32), max: Point::new(right as f32, bottom as f32) }
}

#[derive(Clone, Copy, Default)]
struct Square {
    pixels: i32,
    /// Twice the sums of their x and y, which makes them whole numbers.
    doubled_sum: [i64; 2],
}

/// The object on a grid with an empty border. The grid is fixed to the picture, so that a resting
/// object keeps its cells.
fn squares(object: &RleMask, side: i32) -> Grid<Square> {
    let bounds = object.bounds();
    let (left, top) = (bounds.left / side - 1, bounds.top / side - 1);
    let (right, bottom) = ((bounds.right - 1) / side + 2, (bounds.bottom - 1) / side + 2);
    let mut grid =
        Grid::filled((right - left) as usize, (bottom - top) as usize, Square::default());
    for run in object.runs() {
        let row = grid.row_mut((run.y / side - top) as usize);
        for column in run.start / side..=(run.end - 1) / side {
            let (start, end) = (run.start.max(column * side), run.end.min((column + 1) * side));
            let square = &mut row[(column - left) as usize];
            square.pixels += end - start;
            square.doubled_sum[0] += i64::from((end - start) * (start + end));
            square.doubled_sum[1] += i64::from((end - start) * (2 * run.y + 1));
        }
    }
    grid
}

/// The distance from each square's middle to the outside, in squares: a chamfer transform in which
/// a square is as wide as it is full, and passes on only its `solidity` of the depth beside it.
fn depths(fullness: &Grid<f32>, solidity: &Grid<f32>) -> Grid<f32> {
    let mut depths = fullness.map(|full| if full > 0.0 { f32::MAX } else { 0.0 });
    let mut relax = |at: usize, step: isize| {
        let full = fullness.values[at];
        if full > 0.0 {
            let near = |offset: isize| {
                solidity.values[at] * depths.values[at.wrapping_add_signed(step * offset)]
            };
            let row = fullness.width as isize;
            let straight = near(1).min(near(row)) + full;
            let slanted = near(row - 1).min(near(row + 1)) + full * std::f32::consts::SQRT_2;
            depths.values[at] = depths.values[at].min(straight).min(slanted);
        }
    };
    (0..fullness.values.len()).for_each(|at| relax(at, -1));
    (0..fullness.values.len()).rev().for_each(|at| relax(at, 1));
    depths.zip(fullness, |depth, full| depth - full / 2.0)
}

fn colour_at(planes: &Planes, at: Point, levels: &Levels) -> Colour {
    let (format, x, y) = (&planes.format, at.x as usize, at.y as usize);
    let level = |plane: usize, position: usize| {
        (planes.sample(position) - levels.zero(plane)) / levels.unit
    };
    let luma = level(0, y * format.width + x);
    if !format.colour {
        return Colour::new(luma, 0.0, 0.0);
    }
    let ([_, u, v], offset) = (format.plane_ranges(), y / 2 * format.chroma_size().0 + x / 2);
    Colour::new(luma, level(1, u.start + offset), level(2, v.start + offset))
}

/// Whether `colour` is the ground in less light.
fn could_be_shadow(colour: Colour, ground: Colour) -> bool {
    let light = colour.x / ground.x.max(1.0);
    (DARKEST_SHADOW..1.0).contains(&light) && (colour - light * ground).norm() < SHADOW_TINT
}
