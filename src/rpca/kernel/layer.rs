//! The pass of one LRPCA layer, which also moves L, a tile at a time and in place.

use std::ops::Range;

use super::block::{BLOCK, Panel, dot};
use super::fused::Fused;
use super::real::Real;
use super::residual::{Blocks, Filter};
use super::tiles::{ColumnSums, Tiling, Weights};
use crate::rpca::{Data, Dense, Factors};

/// What is known after L has moved by Δ = C B. Here L is the old one.
#[derive(Debug, Clone)]
pub(crate) struct Moved {
    /// Cᵀ L.
    pub right_gradient: Dense,
    /// Δᵀ L.
    pub step_by_left: Dense,
    /// Δᵀ Δ.
    pub step_gram: Dense,
    /// ‖C‖.
    pub norm: f64,
}

/// With C = filter(Y − L Rᵀ), adds C B to L.
pub(crate) fn descend(data: Data, filter: Filter, factors: &mut Factors, b: &Dense) -> Moved {
    if data.matrix.is_double() {
        pass::<f64>(data, filter, factors, b, |_, _, _, _| None)
    } else {
        pass::<f32>(data, filter, factors, b, |work, data, tile, block| work.run(data, tile, block))
    }
}

type Shortcut<F> = fn(Fused<F>, Data, &Range<usize>, usize) -> Option<f64>;

fn pass<F: Real>(
    data: Data,
    filter: Filter,
    factors: &mut Factors,
    b: &Dense,
    shortcut: Shortcut<F>,
) -> Moved {
    let rank = factors.rank();
    let tiling = Tiling::new::<F>(data.rows(), data.columns(), 2 * rank);
    let blocks = Blocks { data, filter, minus_right: Some(Weights::new(&factors.right, -1.0)) };
    let weights = Weights::<F>::new(b, 1.0);
    let layout = ColumnSums { columns: data.columns(), width: rank };
    let (square, sums_len) = (rank * rank, layout.len() + 2 * rank * rank + 1);

    let sums = tiling.sweep(factors.left.as_mut_slice(), sums_len, &|strip, sums| {
        let (gradient, figures) = sums.split_at_mut(layout.len());
        let [mut block, mut left, mut step] =
            [BLOCK, rank, rank].map(|width| Panel::new(tiling.tile, width));
        for tile in strip.tiles() {
            strip.load(&tile, &mut left);
            step.clear();
            for index in 0..blocks.count() {
                let (b, gradient) = (weights.of_block(index), layout.of_block(gradient, index));
                if let (Filter::Clip(limit), Some(minus_right)) = (filter, &blocks.minus_right) {
                    let (limit, minus_right) = (F::of(limit), minus_right.of_block(index));
                    let work =
                        Fused { limit, left: &left, minus_right, b, step: &mut step, gradient };
                    if let Some(squares) = shortcut(work, data, &tile, index) {
                        figures[2 * square] += squares;
                        continue;
                    }
                }
                blocks.form(&tile, index, &left, &mut block);
                figures[2 * square] += block.squared_norm();
                block.times(b, &mut step);
                block.transposed_times(&left, gradient);
            }
            for entry in 0..square {
                let (row, column) = (step.column(entry % rank), entry / rank);
                figures[entry] += dot(row, left.column(column));
                figures[square + entry] += dot(row, step.column(column));
            }
            strip.add(&tile, &step);
        }
    });
    let figures = &sums[layout.len()..];
    Moved {
        right_gradient: layout.gather(&sums),
        step_by_left: Dense::from_column_slice(rank, rank, &figures[..square]),
        step_gram: Dense::from_column_slice(rank, rank, &figures[square..2 * square]),
        norm: figures[2 * square].sqrt(),
    }
}
