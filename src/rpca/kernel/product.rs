//! A residual times thin matrices, from either side, in one pass.

use super::block::{BLOCK, Panel};
use super::real::Real;
use super::residual::{Blocks, Residual};
use super::tiles::{ColumnSums, Tiling, Weights};
use crate::rpca::Dense;

/// What one pass learns about C. A product that was not asked for has no columns.
#[derive(Debug, Clone)]
pub(crate) struct Products {
    /// C B.
    pub times: Dense,
    /// Cᵀ A.
    pub transposed_times: Dense,
    /// ‖C‖.
    pub norm: f64,
}

impl Residual<'_> {
    /// C B, Cᵀ A and ‖C‖.
    pub fn products(&self, b: Option<&Dense>, a: Option<&Dense>) -> Products {
        if self.data.matrix.is_double() { self.pass::<f64>(b, a) } else { self.pass::<f32>(b, a) }
    }

    pub fn times(&self, thin: &Dense) -> Dense {
        self.products(Some(thin), None).times
    }

    pub fn transposed_times(&self, thin: &Dense) -> Dense {
        self.products(None, Some(thin)).transposed_times
    }

    pub fn norm(&self) -> f64 {
        self.products(None, None).norm
    }

    fn pass<F: Real>(&self, b: Option<&Dense>, a: Option<&Dense>) -> Products {
        let (rows, columns) = (self.data.rows(), self.data.columns());
        let [b_width, a_width] = [b, a].map(|thin| thin.map_or(0, Dense::ncols));
        let tiling = Tiling::new::<F>(rows, columns, self.rank() + b_width + a_width);
        let blocks = Blocks::<F>::new(self);
        let weights = b.map(|b| Weights::new(b, 1.0));
        let layout = ColumnSums { columns, width: a_width };

        let mut times = vec![0.0; rows * b_width];
        let sums = tiling.sweep(&mut times, layout.len() + 1, &|strip, sums| {
            let [mut block, mut left, mut product, mut a_tile] =
                [BLOCK, self.rank(), b_width, a_width].map(|width| Panel::new(tiling.tile, width));
            for tile in strip.tiles() {
                self.load_left(&tile, &mut left);
                if let Some(a) = a {
                    a_tile.load(a, &tile);
                }
                product.clear();
                for index in 0..blocks.count() {
                    blocks.form(&tile, index, &left, &mut block);
                    sums[layout.len()] += block.squared_norm();
                    if let Some(weights) = &weights {
                        block.times(weights.of_block(index), &mut product);
                    }
                    block.transposed_times(&a_tile, layout.of_block(sums, index));
                }
                strip.add(&tile, &product);
            }
        });
        Products {
            times: Dense::from_vec(rows, b_width, times),
            transposed_times: layout.gather(&sums),
            norm: sums[layout.len()].sqrt(),
        }
    }
}
