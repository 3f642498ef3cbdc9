//! A pass that hands over residuals entry by entry, for the solvers that keep a dense matrix.

use super::block::{BLOCK, Panel};
use super::real::Real;
use super::residual::{Blocks, Residual};
use super::tiles::Tiling;

/// Takes a stretch of one column of each residual, and the same stretch of the dense matrix.
type Visitor<'a, F, T, const N: usize> = dyn Fn([&[F]; N], &mut [T]) -> f64 + Sync + 'a;

/// Runs `visit` over all of `dense`, which has the residuals' shape, and sums what it returns.
pub(crate) fn visit_entries<F: Real, T: Send, const N: usize>(
    residuals: [Residual; N],
    dense: &mut [T],
    visit: &Visitor<F, T, N>,
) -> f64 {
    let (rows, columns) = (residuals[0].data.rows(), residuals[0].data.columns());
    let ranks: usize = residuals.iter().map(Residual::rank).sum();
    let tiling = Tiling::new::<F>(rows, columns, ranks + (N - 1) * BLOCK);
    let blocks = residuals.each_ref().map(Blocks::<F>::new);

    let sums = tiling.sweep(dense, 1, &|strip, sum| {
        let mut lefts = residuals.map(|residual| Panel::new(tiling.tile, residual.rank()));
        let mut formed = residuals.map(|_| Panel::new(tiling.tile, BLOCK));
        for tile in strip.tiles() {
            for (residual, left) in residuals.iter().zip(&mut lefts) {
                residual.load_left(&tile, left);
            }
            for column in 0..columns {
                if column % BLOCK == 0 {
                    for n in 0..N {
                        blocks[n].form(&tile, column / BLOCK, &lefts[n], &mut formed[n]);
                    }
                }
                let entries = formed.each_ref().map(|it| &it.column(column % BLOCK)[..tile.len()]);
                sum[0] += visit(entries, strip.column_mut(column, &tile));
            }
        }
    });
    sums[0]
}
