//! The empty scene as one picture, larger than any frame.
//!
//! Each key frame, warped onto the scene, is a column of a matrix. What it does not show and what
//! moves in it are missing entries. The matrix has rank 1: the scene, times each frame's exposure.

use super::homography::Point;
use super::layer::MOVING;
use super::mesh::{Mesh, Taps};
use super::picture::{STEPS, enlarged, halved};
use super::reduction::Reduction;
use super::scene::SceneMap;
use super::study::Study;
use super::tuning::panorama::{MOST_ENTRIES, MOST_PIXELS, PEDESTAL};
use crate::image::{Grid, Planes};
use crate::progress::Monitor;
use crate::rpca::{Matrix, SolveError, SolveOptions, solve};

/// Steps in a grey level of the matrix.
const MATRIX_STEPS: f32 = 32.0;

#[derive(Debug, Clone)]
pub struct Panorama {
    /// Black where no frame looked.
    pub planes: Planes,
    /// Its top left corner in the scene.
    pub corner: Point,
    /// The scene's pixels along the side of one of its own.
    pub scale: f64,
}

/// Collects the matrix, one frame at a time.
pub struct Canvas {
    /// To pictures at about the panorama's scale.
    reduction: Reduction,
    /// That of the studies' pictures.
    studied_factor: usize,
    corner: Point,
    scale: f64,
    size: (usize, usize),
    entries: Vec<u16>,
    /// Whether a frame shows each entry, and whether something moves there.
    shown: Vec<bool>,
    missing: Vec<bool>,
}

impl Canvas {
    /// One that holds all of `views`, which must not be empty.
    pub fn new(reduction: Reduction, views: &[SceneMap]) -> Self {
        let format = reduction.format;
        let outline = (0..25)
            .map(|at| [at % 5 * format.width, at / 5 * format.height].map(|it| it as f64 / 4.0));
        let points = Vec::from_iter(
            views.iter().flat_map(|view| outline.clone().map(|at| view.to_scene(at))),
        );
        let extreme = |pick: fn(f64, f64) -> f64| {
            let limit = 16.0 * format.width as f64;
            [0, 1].map(|axis| {
                points
                    .iter()
                    .map(|it| it[axis])
                    .reduce(pick)
                    .unwrap_or(0.0)
                    .clamp(-limit, limit)
                    .round()
            })
        };
        let (corner, end) = (extreme(f64::min), extreme(f64::max));
        let sides = [end[0] - corner[0], end[1] - corner[1]];
        let pixels = MOST_PIXELS.min(MOST_ENTRIES / views.len()) as f64;
        let scale = (sides[0] * sides[1] / pixels).sqrt().max(1.0);
        let [width, height] =
            sides.map(|side| ((side / scale) as usize).max(2).next_multiple_of(2));
        let (studied_factor, reduction) = (reduction.factor, reduction.by(scale as usize));
        Self {
            reduction,
            studied_factor,
            corner,
            scale,
            size: (width, height),
            entries: Vec::new(),
            shown: Vec::new(),
            missing: Vec::new(),
        }
    }

    pub fn add(&mut self, frame: &Planes, view: &SceneMap, study: &Study) {
        let (mut picture, ratio) = (
            self.reduction.picture(frame),
            self.studied_factor as f32 / self.reduction.factor as f32,
        );
        let moving = study.picture.map(|pixel| f32::from(pixel[3]));
        let moving = enlarged(&moving, [ratio / 2.0; 2], ratio, (picture.width, picture.height));
        picture
            .values
            .iter_mut()
            .zip(moving.values)
            .for_each(|(pixel, moves)| pixel[3] = moves as i16);

        let mesh = Mesh::through(self.size, |point| {
            let in_scene =
                [0, 1].map(|axis| self.corner[axis] + f64::from(point[axis]) * self.scale);
            view.to_frame(in_scene).map(|point| self.reduction.reduced(point))
        });
        let (width, height) = self.size;
        let (mut taps, mut warped) = (Taps::default(), Grid::filled(width, height, [0.0; 4]));
        for y in 0..height {
            mesh.tap(y, &picture, &mut taps);
            taps.read(pulp::Scalar::new(), &picture, warped.row_mut(y));
            for (pixel, shown) in warped.row_mut(y).iter_mut().zip(&taps.shown) {
                pixel[3] = if *shown > 0.0 { pixel[3] } else { f32::INFINITY };
            }
        }
        for (channel, pedestal) in PEDESTAL.into_iter().enumerate() {
            let plane = |channel: usize| warped.map(|pixel| pixel[channel]);
            let [levels, moving] =
                [channel, 3].map(|at| if channel == 0 { plane(at) } else { halved(&plane(at)) });
            let entry = |level: &f32| ((level / STEPS + pedestal) * MATRIX_STEPS) as u16;
            self.entries.extend(levels.values.iter().map(entry));
            self.shown.extend(moving.values.iter().map(|moves| moves.is_finite()));
            self.missing.extend(moving.values.iter().map(|&moves| moves > MOVING / 2.0));
        }
    }

    pub fn solve(mut self, monitor: &dyn Monitor) -> Result<Panorama, SolveError> {
        let (width, height) = self.size;
        let rows = width * height * 3 / 2;
        let columns = self.entries.len() / rows;
        let places = |row: usize| (0..columns).map(move |column| column * rows + row);
        // A place that something always covers shows that thing, rather than a hole.
        let mut is_seen = vec![true; rows];
        for (row, is_seen) in is_seen.iter_mut().enumerate() {
            if places(row).all(|at| self.missing[at]) {
                places(row).for_each(|at| self.missing[at] = !self.shown[at]);
                *is_seen = places(row).any(|at| self.shown[at]);
            }
        }
        let matrix = Matrix::new(&self.entries, rows, columns)?.with_missing(&self.missing);
        let solution = solve(matrix, &SolveOptions::new(1), monitor)?;
        let exposure =
            crate::image::quantile(&mut solution.right_f32().to_vec(), 0.5) / MATRIX_STEPS;
        let left = solution.left_f32();
        let mut rows = left.iter().zip(is_seen);
        let channels = [0, 1, 2].map(|channel| {
            let (width, height) = if channel == 0 { self.size } else { (width / 2, height / 2) };
            let level = |(value, is_seen): (&f32, bool)| {
                if is_seen { value * exposure - PEDESTAL[channel] } else { 0.0 }
            };
            Grid { width, height, values: rows.by_ref().take(width * height).map(level).collect() }
        });
        Ok(Panorama {
            planes: self.reduction.planes(&channels),
            corner: self.corner,
            scale: self.scale,
        })
    }
}
