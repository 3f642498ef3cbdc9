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
use super::tuning::panorama::{EXPOSURE_BLUR, EXPOSURE_CELLS, MOST_ENTRIES, MOST_PIXELS};
use crate::image::{Grid, Planes};
use crate::progress::Monitor;
use crate::rpca::{Matrix, SolveError, SolveOptions, solve};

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
    /// In grey levels. NaN where a frame does not reach.
    entries: Vec<f32>,
    /// Whether something moves at each entry.
    moves: Vec<bool>,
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
            moves: Vec::new(),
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
                *pixel = if *shown > 0.0 { *pixel } else { [f32::NAN; 4] };
            }
        }
        for channel in 0..3 {
            let plane = |channel: usize| warped.map(|pixel| pixel[channel]);
            let [levels, moving] =
                [channel, 3].map(|at| if channel == 0 { plane(at) } else { halved(&plane(at)) });
            self.entries.extend(levels.values.iter().map(|level| level / STEPS));
            self.moves.extend(moving.values.iter().map(|&moves| moves > MOVING / 2.0));
        }
    }

    pub fn solve(mut self, monitor: &dyn Monitor) -> Result<Panorama, SolveError> {
        let (width, height) = self.size;
        let rows = width * height * 3 / 2;
        self.leave_out_movers(rows);
        let matrix = Matrix::new(&self.entries, rows, self.entries.len() / rows)?;
        let solution = solve(matrix, &SolveOptions::new(1), monitor)?;
        let exposures = self.local_exposures(&solution.right_f32());
        let is_seen = |row: usize| self.entries[row..].iter().step_by(rows).any(|it| !it.is_nan());
        let scene = solution.left_f32().into_iter().enumerate();
        let mut levels = scene.map(|(row, level)| if is_seen(row) { level } else { 0.0 });
        let channels = [1, 2, 2].map(|side| {
            let step = self.exposure_cell() as f32 / side as f32;
            let mut plane = enlarged(&exposures, [0.0; 2], step, (width / side, height / side));
            plane.values.iter_mut().zip(&mut levels).for_each(|(value, level)| *value *= level);
            plane
        });
        let Self { corner, scale, .. } = self;
        Ok(Panorama { planes: self.reduction.planes(&channels), corner, scale })
    }

    /// Pixels between the places at which the exposure is measured.
    fn exposure_cell(&self) -> usize {
        (self.reduction.size().0 / EXPOSURE_CELLS).max(1)
    }

    /// Each place is shown in the mean exposure of the frames that saw it, as those of frames that
    /// are far apart are only loosely tied. That is smoothed, or a frame's edge would leave a seam.
    fn local_exposures(&self, exposures: &[f32]) -> Grid<f32> {
        let ((width, height), cell) = (self.size, self.exposure_cell());
        let seen = Grid::from_fn(width.div_ceil(cell), height.div_ceil(cell), |x, y| {
            let columns = self.entries.chunks(self.entries.len() / exposures.len());
            let seen =
                columns.zip(exposures).filter(|(it, _)| !it[(y * width + x) * cell].is_nan());
            let (sum, count) = seen.fold((0.0, 0.0_f32), |(sum, n), (_, it)| (sum + it, n + 1.0));
            [sum / count.max(1.0), count.min(1.0)]
        });
        let [sums, weights] = [0, 1]
            .map(|part| seen.map(|it| it[part]).blurred(EXPOSURE_BLUR).blurred(EXPOSURE_BLUR));
        sums.zip(&weights, |sum, weight| if weight > 0.0 { sum / weight } else { 0.0 })
    }

    /// A place that something always covers shows that thing, rather than a hole.
    fn leave_out_movers(&mut self, rows: usize) {
        let mut is_bare = vec![false; rows];
        for (at, (entry, &moves)) in self.entries.iter().zip(&self.moves).enumerate() {
            is_bare[at % rows] |= !moves && !entry.is_nan();
        }
        for (at, (entry, &moves)) in self.entries.iter_mut().zip(&self.moves).enumerate() {
            if moves && is_bare[at % rows] {
                *entry = f32::NAN;
            }
        }
    }
}
