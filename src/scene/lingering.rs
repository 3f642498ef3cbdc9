//! Finds the empty scene, and what covers it in each sampled frame.
//!
//! The median over time is the first guess. It holds whatever stayed for more than half of the
//! time, which time alone cannot tell from scenery. Edges can: where a frame differs from the
//! plate, the picture that has an edge along the rim of the difference holds the object.

use rayon::prelude::*;

use super::light::Light;
use super::thumbnail::Thumbnail;
use crate::raster::{Bounds, Grid, Shape, quantile};
use crate::rpca::simd;

/// The differences in luma and in chroma, in grey levels, that count in a scene without noise.
const TOLERANCE: [f32; 3] = [7.0, 4.0, 4.0];
const NOISE_MULTIPLE: f32 = 3.0;
/// The squared difference, in tolerances, that an object reaches somewhere.
const CERTAIN: f32 = 5.0;
/// How much stronger the plate's rim must be than the frame's to be called a ghost.
const GHOST_RIM_RATIO: f32 = 1.3;
/// Successive sampled frames that must show the same thing behind a ghost. Passers-by don't.
const WITNESSES: usize = 3;
const GHOST_ROUNDS: usize = 5;
/// A frame that differs from the plate over more than this share shows another view or light.
const UNRECOGNISED_SHARE: f32 = 0.6;

/// A sampled frame, explained.
pub struct Sighting {
    pub light: Light,
    /// The frame in the plate's light.
    pub relit: Thumbnail,
    /// The cells that objects cover.
    pub covered: Shape,
    /// False if it is too unlike the plate for `covered` to mean anything.
    pub recognised: bool,
}

/// The empty scene, with the differences from it that are ordinary in each cell.
pub struct Plate {
    pub picture: Thumbnail,
    per_tolerance: [Grid<f32>; 3],
}

/// `frames` are in order of time. The first guess comes from those marked as `own`; the others,
/// from elsewhere in the recording, only bear witness.
pub fn find_empty_scene(frames: &[&Thumbnail], own: &[bool]) -> (Plate, Vec<Sighting>) {
    let own_among = |frames: Vec<_>, most: usize| -> Vec<&Thumbnail> {
        let kept: Vec<_> = frames.into_iter().zip(own).filter(|(_, own)| **own).collect();
        let step = kept.len().div_ceil(most);
        kept.into_iter().step_by(step).map(|(frame, _)| frame).collect()
    };
    let relight = |plate: &Thumbnail| -> (Vec<Light>, Vec<Thumbnail>) {
        let explain = |frame: &&Thumbnail| {
            let light = Light::estimate(frame, plate);
            let relit = light.undo(frame, plate);
            (light, relit)
        };
        frames.par_iter().map(explain).unzip()
    };

    let (lights, relit) = relight(&median_picture(&own_among(frames.to_vec(), 31)));
    let mut plate = {
        let kept: Vec<_> = relit.iter().zip(own).filter(|(_, own)| **own).map(|p| p.0).collect();
        Plate::median_of(&kept)
    };
    let blobs_in = |plate: &Plate| -> Vec<Vec<Shape>> {
        relit.par_iter().map(|frame| plate.blobs(frame)).collect()
    };
    let mut blobs = blobs_in(&plate);
    for _ in 0..GHOST_ROUNDS {
        if !plate.remove_ghosts(&relit, &blobs) {
            break;
        }
        blobs = blobs_in(&plate);
    }

    let whole = Bounds::of_size(plate.picture.width(), plate.picture.height());
    let sighting = |((light, relit), blobs): ((Light, Thumbnail), Vec<Shape>)| {
        let found = Shape::union(&blobs);
        let recognised = plate.recognises(found.area());
        // Generous, since a missed part of an object is worse than hidden scenery.
        let covered = found.closed(3).with_holes_filled().dilated(1).clipped(whole);
        Sighting { light, relit, covered, recognised }
    };
    let sightings = lights.into_par_iter().zip(relit).zip(blobs).map(sighting).collect();
    (plate, sightings)
}

/// The value of the given rank in each cell, among `values(frame, cells)` of all frames.
///
/// It bisects on counts, which vectorises across cells where sorting each cell would not.
fn order_statistic(rows: &[&[i16]], rank: usize) -> Vec<i16> {
    const LANES: usize = 256;
    let mut result = vec![0; rows[0].len()];
    result.par_chunks_mut(LANES).enumerate().for_each(|(chunk, result)| {
        let cells = chunk * LANES..chunk * LANES + result.len();
        simd().dispatch(
            #[inline(always)]
            || {
                let values = || rows.iter().flat_map(|row| &row[cells.clone()]);
                let (low, high) =
                    values().fold((i16::MAX, i16::MIN), |(l, h), &v| (l.min(v), h.max(v)));
                result.fill(low);
                for bit in (0..i16::BITS - (high - low).leading_zeros()).rev() {
                    let mut below = [0_u16; LANES];
                    for row in rows {
                        for ((below, &value), &known) in
                            below.iter_mut().zip(&row[cells.clone()]).zip(&*result)
                        {
                            *below += u16::from(value < known + (1 << bit));
                        }
                    }
                    for (known, below) in result.iter_mut().zip(below) {
                        *known += i16::from(usize::from(below) <= rank) << bit;
                    }
                }
            },
        );
    });
    result
}

/// The median of one channel of several thumbnails.
pub fn median_grid(grids: &[&Grid<i16>]) -> Grid<i16> {
    let rows: Vec<&[i16]> = grids.iter().map(|grid| grid.values.as_slice()).collect();
    grids[0].with(order_statistic(&rows, rows.len() / 2))
}

fn median_picture(frames: &[&Thumbnail]) -> Thumbnail {
    let channel = |c| median_grid(&frames.iter().map(|f| &f.channels[c]).collect::<Vec<_>>());
    Thumbnail { channels: std::array::from_fn(channel) }
}

impl Plate {
    fn median_of(frames: &[&Thumbnail]) -> Self {
        let frames: Vec<_> = frames.iter().copied().step_by(frames.len().div_ceil(256)).collect();
        let picture = median_picture(&frames);
        let per_tolerance = std::array::from_fn(|channel| {
            let plate = &picture.channels[channel];
            let deviation = |frame: &&Thumbnail| {
                frame.channels[channel].zip(plate, |seen, empty| (seen - empty).abs())
            };
            let deviations: Vec<_> = frames.par_iter().step_by(2).map(deviation).collect();
            let rows: Vec<&[i16]> = deviations.iter().map(|grid| grid.values.as_slice()).collect();
            // A third of normal deviations lie within 0.43 σ. Objects would inflate the median.
            let sigma = plate.with(order_statistic(&rows, rows.len() / 3));
            let sigma = sigma.map(|deviation| f32::from(deviation) / 0.43).blurred(1);
            sigma.map(|sigma| 1.0 / (TOLERANCE[channel] + NOISE_MULTIPLE * sigma))
        });
        Self { picture, per_tolerance }
    }

    fn recognises(&self, differing_cells: usize) -> bool {
        (differing_cells as f32) < UNRECOGNISED_SHARE * self.picture.cells() as f32
    }

    /// Whether two colours are the same within the cell's tolerance.
    pub fn alike(&self, cell: usize, a: [f32; 3], b: [f32; 3]) -> bool {
        let difference = |c: usize| ((a[c] - b[c]) * self.per_tolerance[c].values[cell]).powi(2);
        (0..3).map(difference).sum::<f32>() <= 1.0
    }

    /// The patches where a frame differs from the plate, clearly so somewhere.
    fn blobs(&self, frame: &Thumbnail) -> Vec<Shape> {
        let mut score = Grid::filled(frame.width(), frame.height(), 0.0_f32);
        let differing = simd().dispatch(
            #[inline(always)]
            || {
                for channel in 0..3 {
                    let pairs = frame.channels[channel].values.iter();
                    let pairs = pairs.zip(&self.picture.channels[channel].values);
                    let weights = &self.per_tolerance[channel].values;
                    for ((score, (seen, empty)), weight) in
                        score.values.iter_mut().zip(pairs).zip(weights)
                    {
                        *score += (f32::from(seen - empty) * weight).powi(2);
                    }
                }
                Shape::select(&score, |score| score > 1.0)
            },
        );
        let is_certain =
            |blob: &Shape| blob.positions(score.width).any(|c| score.values[c] > CERTAIN);
        differing.components().into_iter().filter(is_certain).collect()
    }

    /// Rebuilds the cells where frames show the scenery behind something in the plate. Returns
    /// whether there were any.
    fn remove_ghosts(&mut self, frames: &[Thumbnail], blobs: &[Vec<Shape>]) -> bool {
        let width = self.picture.width();
        let ghosts_in = |(frame, blobs): (&Thumbnail, &Vec<Shape>)| {
            if !self.recognises(blobs.iter().map(Shape::area).sum()) {
                return Shape::default();
            }
            let is_ghost = |blob: &&Shape| {
                let [in_plate, in_frame] = rim_contrasts(blob, [&self.picture, frame]);
                in_plate > GHOST_RIM_RATIO * in_frame
            };
            Shape::union(blobs.iter().filter(is_ghost))
        };
        let ghosts: Vec<Shape> = frames.par_iter().zip(blobs).map(ghosts_in).collect();

        let mut voters: Vec<Vec<usize>> = vec![Vec::new(); self.picture.cells()];
        for (frame, ghost) in ghosts.iter().enumerate() {
            ghost.positions(width).for_each(|cell| voters[cell].push(frame));
        }
        let needed = WITNESSES.min(frames.len().div_ceil(8)).max(2);
        let rebuilt: Vec<(usize, [f32; 3])> = (voters.par_iter().enumerate())
            .filter(|(_, voters)| voters.len() >= needed)
            .filter_map(|(cell, voters)| {
                let colour = median_colour(voters.iter().map(|&frame| frames[frame].colour(cell)));
                let agrees = |&frame: &usize| self.alike(cell, frames[frame].colour(cell), colour);
                let in_a_row = |group: &[usize]| {
                    group[needed - 1] - group[0] == needed - 1 && group.iter().all(agrees)
                };
                voters.windows(needed).any(in_a_row).then_some((cell, colour))
            })
            .collect();
        rebuilt.iter().for_each(|&(cell, colour)| self.picture.set_colour(cell, colour));
        !rebuilt.is_empty()
    }
}

pub fn median_colour(colours: impl Iterator<Item = [f32; 3]> + Clone) -> [f32; 3] {
    std::array::from_fn(|channel| {
        quantile(&mut colours.clone().map(|colour| colour[channel]).collect::<Vec<_>>(), 0.5)
    })
}

/// The summed step in colour across a blob's outline, in each of two pictures.
fn rim_contrasts(blob: &Shape, pictures: [&Thumbnail; 2]) -> [f32; 2] {
    let blob = blob.with_holes_filled();
    let mut contrasts = [0.0; 2];
    for (right, down) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        for (x, y) in blob.without(&blob.shifted(right, down)).pixels() {
            for (contrast, picture) in contrasts.iter_mut().zip(pictures) {
                // An edge is often two cells wide, so look one and two cells in.
                let step = |depth: i32| -> i32 {
                    let difference = |channel: &Grid<i16>| {
                        let inside = channel.clamped(x + depth * right, y + depth * down);
                        i32::from(inside - channel.clamped(x - right, y - down)).abs()
                    };
                    picture.channels.iter().map(difference).sum()
                };
                *contrast += step(0).max(step(1)) as f32;
            }
        }
    }
    contrasts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_agrees_with_sorting() {
        let value = |row: i64, cell: i64| ((row * 7919 + cell * row * 104_729) % 1201 - 300) as i16;
        let rows: Vec<Vec<i16>> =
            (1..12).map(|row| (0..300).map(|cell| value(row, cell)).collect()).collect();
        let slices: Vec<&[i16]> = rows.iter().map(Vec::as_slice).collect();
        for rank in [0, 5, 10] {
            for (cell, found) in order_statistic(&slices, rank).into_iter().enumerate() {
                let mut column: Vec<i16> = rows.iter().map(|row| row[cell]).collect();
                column.sort_unstable();
                assert_eq!(found, column[rank]);
            }
        }
    }
}
