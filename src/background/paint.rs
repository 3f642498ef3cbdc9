//! Paints objects out of the sampled frames, so that no solver can take them for background.

use rayon::prelude::*;

use super::levels::{Levels, gain};
use super::thumbnail::{Plane, Thumbnail, cell_side};
use super::tuning::absorb::CONTEXT_WEIGHT;
use super::tuning::levels::PEDESTAL;
use crate::image::{Format, RleMask, Run, Sample};
use crate::simd::{round_small, vectorised};

/// The columns of a plane that a run of cells covers.
pub fn columns_of(run: &Run, side: usize, plane: &Plane) -> std::ops::Range<usize> {
    run.start as usize * side..(run.end as usize * side).min(plane.width)
}

/// Replaces the `covered` cells of the first `own` frames. Their colour comes from `thumbnails`,
/// which hold the empty scene in each frame's light, and their detail from the frames in which
/// they are not covered.
pub fn paint_out<T: Sample>(
    format: &Format,
    levels: &Levels,
    frames: &mut [T],
    own: usize,
    thumbnails: &[Thumbnail],
    covered: &[RleMask],
) {
    let ever_covered = RleMask::union(&covered[..own]);
    let donors: Vec<RleMask> =
        covered.par_iter().map(|covered| ever_covered.without(covered)).collect();
    let weight_of = |frame: usize| if frame < own { 1.0 } else { CONTEXT_WEIGHT };

    let cells_across = thumbnails[0].width();
    let mut weights = vec![0.0; thumbnails[0].cells()];
    for (frame, donor) in donors.iter().enumerate() {
        donor.positions(cells_across).for_each(|cell| weights[cell] += weight_of(frame));
    }

    for plane in Plane::all(format) {
        let side = cell_side(format) / plane.subsampling;
        let mut pixel_sums = vec![0.0_f32; plane.width * plane.height];
        let mut cell_sums = vec![0.0_f32; weights.len()];
        let bands = pixel_sums
            .par_chunks_mut(plane.width * side)
            .zip(cell_sums.par_chunks_mut(cells_across));
        bands.enumerate().for_each(|(y, (pixel_sums, cell_sums))| {
            vectorised(
                #[inline(always)]
                || {
                    for (number, frame) in frames.chunks_exact(format.samples()).enumerate() {
                        let weight = weight_of(number);
                        let band = &frame[plane.range()][y * side * plane.width..];
                        let cells = thumbnails[number].channels[plane.number].row(y);
                        for run in donors[number].rows(y as i32..y as i32 + 1) {
                            let span = run.start as usize..run.end as usize;
                            add_weighted(&mut cell_sums[span.clone()], &cells[span], weight);
                            let columns = columns_of(run, side, &plane);
                            for (sums, row) in
                                pixel_sums.chunks_mut(plane.width).zip(band.chunks(plane.width))
                            {
                                add_weighted(
                                    &mut sums[columns.clone()],
                                    &row[columns.clone()],
                                    weight,
                                );
                            }
                        }
                    }
                },
            );
        });

        let dark = levels.black - PEDESTAL * levels.unit;
        let own_frames = frames.par_chunks_exact_mut(format.samples()).take(own);
        own_frames.zip(thumbnails).zip(covered).for_each(|((frame, thumbnail), covered)| {
            let frame = &mut frame[plane.range()];
            for cell in covered.positions(cells_across).filter(|&cell| weights[cell] > 0.0) {
                let wanted = f32::from(thumbnail.channels[plane.number].values[cell]);
                let usual = cell_sums[cell] / weights[cell];
                // Light scales luma, and shifts chroma.
                let (gain, offset) = if plane.number == 0 {
                    let gain = gain(wanted.max(0.0), usual);
                    (gain, dark * (1.0 - gain))
                } else {
                    (1.0, (wanted - usual) * levels.unit)
                };
                let gain = gain / weights[cell];
                for position in plane.cell_positions(cell, side) {
                    let value = (pixel_sums[position] * gain + offset).clamp(0.0, T::MAX);
                    frame[position] = T::truncate(round_small(value) as u32);
                }
            }
        });
    }
}

#[inline(always)]
fn add_weighted<T: Copy + Into<f32>>(sums: &mut [f32], values: &[T], weight: f32) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += weight * value.into();
    }
}
