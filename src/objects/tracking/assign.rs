//! The best one-to-one pairing, when few pairs are possible.
//!
//! This is the Hungarian method by shortest augmenting paths. It follows only the offers, so its
//! time goes by their number, and not by rows times columns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Gains are rounded to this many steps in 1, so that sums are exact.
const STEPS: f64 = 1e6;

/// A row, a column, and what is gained by pairing them.
pub type Offer = (usize, usize, f64);

/// For each of `rows`, its column in the pairing with the greatest total gain. Only offers with a
/// positive gain are taken.
pub fn best_pairs(rows: usize, offers: &[Offer]) -> Vec<Option<usize>> {
    let real = offers.iter().map(|offer| offer.1 + 1).max().unwrap_or(0);
    // Each row has a column of its own, which stands for staying single.
    let mut costs: Vec<_> = (0..rows).map(|row| vec![(real + row, 0)]).collect();
    for &(row, column, gain) in offers.iter().filter(|offer| offer.2 > 0.0) {
        costs[row].push((column, -(gain * STEPS).ceil() as i64));
    }
    let mut pairing =
        Pairing { costs, columns: vec![Column::default(); real + rows], chosen: vec![0; rows] };
    (0..rows).for_each(|row| pairing.add(row));
    pairing.chosen.into_iter().map(|column| (column < real).then_some(column)).collect()
}

#[derive(Clone, Copy, Default)]
struct Column {
    /// Its row, and the cost of that pair.
    holder: Option<(usize, i64)>,
    /// Added to its costs. At these prices, no row would rather have another column than its own.
    price: i64,
    is_reached: bool,
    /// The row from which the search reached it, and the cost of that pair.
    reached_from: (usize, i64),
}

struct Pairing {
    costs: Vec<Vec<(usize, i64)>>,
    columns: Vec<Column>,
    chosen: Vec<usize>,
}

impl Pairing {
    /// Gives `new` a column, and moves other rows aside in the cheapest way.
    fn add(&mut self, new: usize) {
        let (mut queue, mut reached) = (BinaryHeap::new(), Vec::new());
        let (mut row, mut so_far) = (new, 0);
        let (mut free, length) = loop {
            for &(column, cost) in &self.costs[row] {
                let Column { price, holder, .. } = self.columns[column];
                // Among equals a free column comes first, as it ends the search.
                queue.push(Reverse((so_far + cost + price, holder.is_some(), column, row, cost)));
            }
            let Reverse((length, _, column, from, cost)) = std::iter::from_fn(|| queue.pop())
                .find(|Reverse(step)| !self.columns[step.2].is_reached)
                .expect("the new row can stay single");
            let next = &mut self.columns[column];
            (next.is_reached, next.reached_from) = (true, (from, cost));
            reached.push((column, length));
            match next.holder {
                Some((holder, cost)) => (row, so_far) = (holder, length - cost - next.price),
                None => break (column, length),
            }
        };
        for (column, distance) in reached {
            self.columns[column].price += length - distance;
            self.columns[column].is_reached = false;
        }
        loop {
            let (row, cost) = self.columns[free].reached_from;
            self.columns[free].holder = Some((row, cost));
            free = std::mem::replace(&mut self.chosen[row], free);
            if row == new {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use pathfinding::prelude::{Matrix, kuhn_munkres};
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_pairing_gains_as_much_as_the_dense_hungarian_method() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for size in (1..30).cycle().take(300) {
            let (mut offers, mut gains) = (Vec::new(), Matrix::new(size, size, 0_i32));
            for (row, column) in (0..size * size).map(|at| (at / size, at % size)) {
                if random.random_bool(0.25) {
                    let gain = random.random_range(-3..20);
                    offers.push((row, column, f64::from(gain)));
                    gains[(row, column)] = gain.max(0);
                }
            }
            let pairs = best_pairs(size, &offers).into_iter().enumerate();
            let pairs: Vec<_> = pairs.filter_map(|(row, column)| Some((row, column?))).collect();
            assert!(pairs.iter().all(|a| pairs.iter().all(|b| a == b || a.1 != b.1)));
            assert_eq!(pairs.iter().map(|&at| gains[at]).sum::<i32>(), kuhn_munkres(&gains).0);
        }
    }
}
