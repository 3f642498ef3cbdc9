//! Tells small changes of light from objects, by how they vary over time.
//!
//! In one frame, a tree's shadow or a band from an LED lamp looks like an object. But it grows and
//! fades with the light of the whole scene, by degrees. An object may also come with a lamp, but it
//! is either there or not.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::empty_scene::Observation;
use super::plate::Plate;
use super::thumbnail::Thumbnail;
use super::tuning::local_light::{
    CLIPPED_LEVELS, FOLLOWING_SHARE, GRADED_SHARE, PROBE_STEP, ROUNDS, SHARE_BETWEEN,
};
use crate::image::{Grid, RleMask};

/// How one cell goes with the light.
struct Course {
    /// For each frame, whether the light explains the cell.
    follows: Vec<bool>,
    /// `None` if it hardly changes. Else whether it changes by degrees.
    is_graded: Option<bool>,
}

/// Takes out of `covered` the components that are light. `light` has a row for each frame, and a
/// column for each component of the scene's light.
pub fn uncover_light(
    covered: &mut [RleMask],
    frames: &[(&Thumbnail, &Observation)],
    light: DMatrix<f32>,
    plate: &Plate,
) {
    let basis = light.insert_column(0, 1.0).qr().q();
    let width = plate.picture.width();
    let probes = RleMask::union(&*covered).filtered(|x, y| x % PROBE_STEP + y % PROBE_STEP == 0);
    let probes = Vec::from_iter(probes.positions(width));
    let courses: Vec<Course> =
        probes.par_iter().map(|&cell| course_of(cell, frames, &basis, plate)).collect();
    let mut course_at = Grid::filled(width, plate.picture.height(), None);
    probes.iter().zip(&courses).for_each(|(&cell, course)| course_at.values[cell] = Some(course));

    covered.par_iter_mut().enumerate().for_each(|(frame, covered)| {
        let is_light = |part: &RleMask| {
            let courses = part.positions(width).filter_map(|cell| course_at.values[cell]);
            let courses = Vec::from_iter(courses);
            let count = |test: &dyn Fn(&Course) -> bool| {
                courses.iter().filter(|course| test(course)).count() as f32
            };
            count(&|it| it.follows[frame]) > FOLLOWING_SHARE * courses.len() as f32
                && count(&|it| it.is_graded == Some(true))
                    > GRADED_SHARE * count(&|it| it.is_graded.is_some())
        };
        *covered = RleMask::union(covered.components().iter().filter(|part| !is_light(part)));
    });
}

fn course_of(
    cell: usize,
    frames: &[(&Thumbnail, &Observation)],
    basis: &DMatrix<f32>,
    plate: &Plate,
) -> Course {
    let seen = DMatrix::from_fn(frames.len(), 3, |frame, channel| {
        f32::from(frames[frame].0.channels[channel].values[cell])
    });
    // Huber's regression, so that passing objects weigh little.
    let mut fitted = basis * basis.tr_mul(&seen);
    for _ in 0..ROUNDS {
        let misses = (&seen - &fitted).map(|miss| miss.clamp(-CLIPPED_LEVELS, CLIPPED_LEVELS));
        fitted += basis * basis.tr_mul(&misses);
    }
    let colour = |matrix: &DMatrix<f32>, frame: usize| [0, 1, 2].map(|c| matrix[(frame, c)]);
    let follows = |frame: usize| plate.alike(cell, colour(&seen, frame), colour(&fitted, frame));
    let follows = Vec::from_iter((0..frames.len()).map(follows));

    let explained = frames.iter().zip(&follows).filter(|(_, follows)| **follows);
    let mut relit = Vec::from_iter(explained.map(|((_, it), _)| it.relit.colour(cell)));
    relit.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    let ends = relit.first().zip(relit.last());
    let is_graded =
        ends.filter(|(low, high)| !plate.alike(cell, **low, **high)).map(|(low, high)| {
            let third = (high[0] - low[0]) / 3.0;
            let between =
                relit.iter().filter(|it| (low[0] + third..high[0] - third).contains(&it[0]));
            between.count() as f32 > SHARE_BETWEEN * frames.len() as f32
        });
    Course { follows, is_graded }
}
