//! The quick test that the camera has not moved: a few thousand samples, on a lattice of tiles.

use super::reduction::Reduction;
use super::tuning::lookout::{FEWEST_IN_PLACE, IN_PLACE_CORRELATION, IN_PLACE_SHARE, WEAKEST_STEP};
use crate::image::{Planes, Sample, Samples};

/// Across and down.
const TILES: usize = 8;
/// Samples along a tile's side.
const SIDE: usize = 6;

/// The steps between a tile's samples, across and down.
type Tile = [[f32; (SIDE - 1) * (SIDE - 1)]; 2];

#[derive(Debug, Clone)]
pub struct Tiles(Vec<Tile>);

impl Tiles {
    pub fn of(reduction: &Reduction, frame: &Planes) -> Self {
        match &frame.samples {
            Samples::U8(samples) => Self::read(reduction, samples),
            Samples::U16(samples) => Self::read(reduction, samples),
        }
    }

    fn read<T: Sample>(reduction: &Reduction, samples: &[T]) -> Self {
        let (width, height) = (reduction.format.width, reduction.format.height);
        let spacing = (width.max(height) / 200).max(1);
        let place = |tile: usize, at: usize, side: usize| {
            (((2 * tile + 1) * side / (2 * TILES)).saturating_sub(SIDE / 2 * spacing)
                + at * spacing)
                .min(side - 1)
        };
        let tile = |number: usize| {
            let columns: [usize; SIDE] = std::array::from_fn(|at| place(number % TILES, at, width));
            let levels: [[f32; SIDE]; SIDE] = std::array::from_fn(|at| {
                let row = &samples[place(number / TILES, at, height) * width..];
                columns.map(|x| Into::<f32>::into(row[x]) / reduction.unit)
            });
            [(1, 0), (0, 1)].map(|(right, down)| {
                std::array::from_fn(|at| {
                    let (x, y) = (at % (SIDE - 1), at / (SIDE - 1));
                    levels[y + down][x + right] - levels[y][x]
                })
            })
        };
        Self((0..TILES * TILES).map(tile).collect())
    }

    /// Edges that run along a pan, such as a kerb, keep matching. So each direction is judged by itself.
    pub fn are_in_place(&self, after: &Self) -> bool {
        let holds = |direction: usize| {
            let (mut textured, mut kept) = (0, 0);
            for (before, after) in
                self.0.iter().zip(&after.0).map(|(a, b)| (&a[direction], &b[direction]))
            {
                let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
                let energies = [dot(before, before), dot(after, after)];
                if energies[0].max(energies[1]) > WEAKEST_STEP.powi(2) * before.len() as f32 {
                    textured += 1;
                    kept += usize::from(
                        dot(before, after)
                            > IN_PLACE_CORRELATION * (energies[0] * energies[1]).sqrt(),
                    );
                }
            }
            kept >= FEWEST_IN_PLACE && kept as f32 >= IN_PLACE_SHARE * textured as f32
        };
        holds(0) && holds(1)
    }
}
