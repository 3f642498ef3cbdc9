//! Quantiles over time, for every cell of a thumbnail at once.

use std::ops::Range;

use rayon::prelude::*;

use crate::image::Grid;
use crate::simd::vectorised;

/// Marks a value that is left out of its cell's quantile.
pub const ABSENT: i16 = i16::MAX;
const LANES: usize = 128;
/// Blocks of lanes that are read from a frame in a row, so that memory is streamed.
const BLOCKS: usize = 8;

/// For each cell of `like`, the value below which `share` of the frames' values lie.
/// `values(frame, cells, row)` fills `row`, and every cell needs one frame that is not absent.
///
/// It bisects on counts, which vectorises across cells where sorting each cell would not.
pub fn quantiles<T: Copy>(
    like: &Grid<T>,
    frames: usize,
    share: f32,
    values: impl Fn(usize, Range<usize>, &mut [i16]) + Sync,
) -> Grid<i16> {
    let mut result = vec![0; like.values.len()];
    let chunks = result.par_chunks_mut(BLOCKS * LANES).enumerate();
    chunks.for_each_init(
        || vec![[ABSENT; LANES]; BLOCKS * frames],
        |rows, (chunk, result)| {
            vectorised(
                #[inline(always)]
                || {
                    for frame in 0..frames {
                        for (block, cells) in result.chunks(LANES).enumerate() {
                            let first = (chunk * BLOCKS + block) * LANES;
                            let row = &mut rows[block * frames + frame][..cells.len()];
                            values(frame, first..first + cells.len(), row);
                        }
                    }
                    for (cells, rows) in result.chunks_mut(LANES).zip(rows.chunks(frames)) {
                        cells.copy_from_slice(&bisect(rows, share)[..cells.len()]);
                    }
                },
            );
        },
    );
    like.with(result)
}

#[inline(always)]
fn bisect(rows: &[[i16; LANES]], share: f32) -> [i16; LANES] {
    let (mut known, mut high, mut present) = ([ABSENT; LANES], [i16::MIN; LANES], [0_u32; LANES]);
    for row in rows {
        for lane in 0..LANES {
            known[lane] = known[lane].min(row[lane]);
            high[lane] = high[lane].max(if row[lane] == ABSENT { i16::MIN } else { row[lane] });
            present[lane] += u32::from(row[lane] != ABSENT);
        }
    }
    let ranks = present.map(|count| (count as f32 * share) as u16);
    let span = (0..LANES).map(|lane| high[lane].saturating_sub(known[lane])).fold(0, i16::max);
    for bit in (0..i16::BITS - span.leading_zeros()).rev() {
        let trial = known.map(|known| known.saturating_add(1 << bit));
        let mut below = [0_u16; LANES];
        for row in rows {
            for lane in 0..LANES {
                below[lane] = below[lane].saturating_add(u16::from(row[lane] < trial[lane]));
            }
        }
        for lane in 0..LANES {
            known[lane] = if below[lane] <= ranks[lane] { trial[lane] } else { known[lane] };
        }
    }
    known
}

pub fn median_grid(grids: &[&Grid<i16>]) -> Grid<i16> {
    quantiles(grids[0], grids.len(), 0.5, |frame, cells, row| {
        row.copy_from_slice(&grids[frame].values[cells])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_agrees_with_sorting() {
        let value = |frame: usize, cell: usize| match (frame + cell) % 5 {
            0 => ABSENT,
            _ => ((frame * 7919 + cell * frame * 104_729) % 1201) as i16 - 300,
        };
        for share in [0.0, 0.33, 0.5, 0.99] {
            let found = quantiles(&Grid::filled(30, 10, 0), 11, share, |frame, cells, row| {
                row.iter_mut().zip(cells).for_each(|(slot, cell)| *slot = value(frame, cell));
            });
            for (cell, &found) in found.values.iter().enumerate() {
                let mut column: Vec<i16> =
                    (0..11).map(|frame| value(frame, cell)).filter(|&v| v != ABSENT).collect();
                column.sort_unstable();
                assert_eq!(found, column[(column.len() as f32 * share) as usize]);
            }
        }
    }
}
