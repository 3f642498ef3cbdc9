//! Morphology and connected components. Results can reach past the picture, so callers clip.

use super::{RleMask, Run};

impl RleMask {
    /// The pixels within `radius` (and a half) of the shape.
    pub fn dilated(&self, radius: i32) -> Self {
        let reaches = Vec::from_iter((0..=radius).map(|down| disc_half_width(radius, down)));
        let (mut shape, mut row) = (Self::default(), Vec::<Run>::new());
        let (mut ahead, mut y) = (self.runs(), i32::MIN);
        while let Some(first) = ahead.first() {
            y = y.max(first.y - radius);
            for run in ahead.iter().take_while(|run| run.y <= y + radius) {
                let reach = reaches[run.y.abs_diff(y) as usize];
                let (start, end) = (run.start - reach, run.end + reach);
                // Runs of neighbouring rows mostly overlap, and joining them at once spares sorting.
                match row.last_mut() {
                    Some(last) if start <= last.end && end >= last.start => {
                        (last.start, last.end) = (last.start.min(start), last.end.max(end));
                    }
                    _ => row.push(Run { y, start, end }),
                }
            }
            row.sort_unstable_by_key(|run| run.start);
            row.drain(..).for_each(|run| shape.push(run));
            y += 1;
            ahead = &ahead[ahead.iter().take_while(|run| run.y < y - radius).count()..];
        }
        shape
    }

    /// The pixels farther than `radius` (and a half) from the outside.
    pub fn eroded(&self, radius: i32) -> Self {
        let outside = Self::rectangle(self.bounds().grown(1)).without(self);
        self.without(&outside.dilated(radius))
    }

    /// Closing with a disc of `radius`.
    pub fn closed(&self, radius: i32) -> Self {
        self.dilated(radius).eroded(radius)
    }

    /// A 3×3 median filter.
    pub fn smoothed(&self) -> Self {
        let bounds = self.bounds().grown(1);
        let mut columns = vec![0_u8; bounds.width()];
        let mut squares = columns.clone();
        let mut shape = Self::default();
        for y in bounds.top..bounds.bottom {
            let runs = self.rows(y - 1..y + 2);
            if runs.is_empty() {
                continue;
            }
            columns.fill(0);
            for run in runs {
                let span = (run.start - bounds.left) as usize..(run.end - bounds.left) as usize;
                columns[span].iter_mut().for_each(|count| *count += 1);
            }
            let triples = columns.iter().zip(&columns[1..]).zip(&columns[2..]);
            squares.iter_mut().zip(triples).for_each(|(sum, ((a, b), c))| *sum = a + b + c);
            shape.push_row(bounds.left + 1, y, &squares, |sum| sum > 4);
        }
        shape
    }

    /// The pixels that have a side on the outside.
    pub fn outline(&self) -> Self {
        let mut inner = Self::default();
        for &Run { y, start, end } in self.runs() {
            inner.push(Run { y, start: start + 1, end: end - 1 });
        }
        self.without(&inner.intersection(&self.shifted(0, 1)).intersection(&self.shifted(0, -1)))
    }

    /// The 8-connected components, in reading order.
    pub fn components(&self) -> Vec<Self> {
        self.split(1)
    }

    /// Hysteresis: the components that have at least one strong pixel.
    pub fn components_with(&self, is_strong: impl Fn((i32, i32)) -> bool) -> Vec<Self> {
        let mut parts = self.components();
        parts.retain(|part| part.pixels().any(&is_strong));
        parts
    }

    /// The areas that the shape encloses.
    pub fn holes(&self) -> Vec<Self> {
        let outside = Self::rectangle(self.bounds().grown(1)).without(self);
        // The first part holds the top row, and so all that is open to the outside.
        outside.split(0).into_iter().skip(1).collect()
    }

    pub fn with_holes_filled(&self) -> Self {
        Self::union(self.holes().iter().chain([self]))
    }

    /// Fills the holes that are smaller than `share` of the part around them. A larger one is more
    /// likely the space between objects.
    pub fn with_small_holes_filled(&self, share: f32) -> Self {
        let small_holes = |part: &Self| {
            let largest = share * part.area() as f32;
            part.holes().into_iter().filter(move |hole| hole.area() as f32 <= largest)
        };
        let holes: Vec<Self> = self.components().iter().flat_map(small_holes).collect();
        Self::union(holes.iter().chain([self]))
    }

    /// Joins runs of neighbouring rows that overlap once stretched by `slack`.
    fn split(&self, slack: i32) -> Vec<Self> {
        let runs = self.runs();
        let mut parents: Vec<usize> = (0..runs.len()).collect();
        let mut first_above = 0;
        for (index, run) in runs.iter().enumerate() {
            let is_passed = |above: &Run| (above.y, above.end + slack) <= (run.y - 1, run.start);
            while is_passed(&runs[first_above]) {
                first_above += 1;
            }
            for (above_index, above) in runs.iter().enumerate().skip(first_above) {
                if above.y == run.y || above.start >= run.end + slack {
                    break;
                }
                let roots = (root(&mut parents, index), root(&mut parents, above_index));
                parents[roots.0.max(roots.1)] = roots.0.min(roots.1);
            }
        }

        let mut parts: Vec<Self> = Vec::new();
        let mut part_of_root = vec![0; runs.len()];
        for (index, &run) in runs.iter().enumerate() {
            let root = root(&mut parents, index);
            if root == index {
                part_of_root[root] = parts.len();
                parts.push(Self::default());
            }
            parts[part_of_root[root]].push(run);
        }
        parts
    }
}

fn disc_half_width(radius: i32, down: i32) -> i32 {
    (radius * (radius + 1) - down * down).isqrt()
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::image::{Bounds, Grid};

    const SIZE: usize = 45;

    fn random_shape(seed: u64, density: f64) -> RleMask {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        RleMask::select(&Grid::from_fn(SIZE, SIZE, |_, _| random.random_bool(density)), |on| on)
    }

    fn each_pixel(test: impl Fn(i32, i32) -> bool) -> RleMask {
        RleMask::select(&Grid::from_fn(SIZE, SIZE, |x, y| test(x as i32, y as i32)), |on| on)
    }

    fn disc(radius: i32) -> Vec<(i32, i32)> {
        let square = RleMask::rectangle(Bounds::of_size(1, 1).grown(radius));
        square.pixels().filter(|(x, y)| x * x + y * y <= radius * (radius + 1)).collect()
    }

    #[test]
    fn set_operations_agree_with_testing_each_pixel() {
        let (a, b) = (random_shape(1, 0.6), random_shape(2, 0.4));
        assert_eq!(a.without(&b), each_pixel(|x, y| a.contains(x, y) && !b.contains(x, y)));
        assert_eq!(a.intersection(&b), each_pixel(|x, y| a.contains(x, y) && b.contains(x, y)));
        assert_eq!(
            RleMask::union([&a, &b]),
            each_pixel(|x, y| a.contains(x, y) || b.contains(x, y))
        );
    }

    #[test]
    fn probes_agree_with_stepping_through_the_pixels() {
        let shape = random_shape(7, 0.6);
        for most in [1, 50, 5000] {
            assert!(shape.probes(most).eq(shape.pixels().step_by(shape.area() / most + 1)));
        }
    }

    #[test]
    fn dilation_and_erosion_agree_with_testing_each_pixel() {
        let (sparse, dense) = (random_shape(3, 0.02), random_shape(4, 0.98));
        for radius in 0..4 {
            let disc = disc(radius);
            let near = each_pixel(|x, y| disc.iter().any(|(u, v)| sparse.contains(x + u, y + v)));
            let deep = each_pixel(|x, y| disc.iter().all(|(u, v)| dense.contains(x + u, y + v)));
            assert_eq!(sparse.dilated(radius).clipped(Bounds::of_size(SIZE, SIZE)), near);
            assert_eq!(dense.eroded(radius), deep);
        }
    }

    #[test]
    fn smoothing_outlining_and_transposing_agree_with_testing_each_pixel() {
        let shape = random_shape(6, 0.7);
        let around = |x, y| disc(1).iter().filter(|(u, v)| shape.contains(x + u, y + v)).count();
        assert_eq!(shape.smoothed(), each_pixel(|x, y| around(x, y) > 4));
        let sides = [(1, 0), (-1, 0), (0, 1), (0, -1)];
        let is_open = |x, y| sides.iter().any(|(u, v)| !shape.contains(x + u, y + v));
        assert_eq!(shape.outline(), each_pixel(|x, y| shape.contains(x, y) && is_open(x, y)));
        assert_eq!(shape.transposed(), each_pixel(|x, y| shape.contains(y, x)));
    }

    #[test]
    fn components_agree_with_flooding() {
        let shape = random_shape(5, 0.35);
        let parts = shape.components();
        assert_eq!(RleMask::union(&parts), shape);
        for part in &parts {
            let first = part.runs()[0];
            let mut flooded = RleMask::from_runs(vec![first]);
            for _ in 0..part.area() {
                flooded = flooded.dilated(1).intersection(&shape);
            }
            assert_eq!(&flooded, part);
        }
    }

    #[test]
    fn a_diamond_encloses_its_middle() {
        let diamond = each_pixel(|x, y| (x - 9).abs() + (y - 9).abs() == 3);
        let holes = diamond.holes();
        assert_eq!(holes, [each_pixel(|x, y| (x - 9).abs() + (y - 9).abs() < 3)]);
    }
}
