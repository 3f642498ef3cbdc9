//! Run-length masks. Operations on one take time by its number of runs, not by the picture's size.

use std::ops::Range;

use super::Grid;

/// Pixels `start..end` of row `y`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub y: i32,
    pub start: i32,
    pub end: i32,
}

impl Run {
    /// The run's positions in a picture of the given width, which must contain it.
    pub fn span(&self, width: usize) -> Range<usize> {
        let row = self.y as usize * width;
        row + self.start as usize..row + self.end as usize
    }
}

/// A rectangle. `right` and `bottom` lie just outside it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    pub fn of_size(width: usize, height: usize) -> Self {
        Self { left: 0, top: 0, right: width as i32, bottom: height as i32 }
    }

    pub fn width(&self) -> usize {
        (self.right - self.left) as usize
    }

    pub fn height(&self) -> usize {
        (self.bottom - self.top) as usize
    }

    pub fn grown(&self, margin: i32) -> Self {
        Self {
            left: self.left - margin,
            top: self.top - margin,
            right: self.right + margin,
            bottom: self.bottom + margin,
        }
    }
}

/// Runs in reading order, none touching another in its row.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RleMask {
    runs: Vec<Run>,
}

impl RleMask {
    /// Takes runs in any order, overlapping or empty.
    pub fn from_runs(mut runs: Vec<Run>) -> Self {
        // The stable sort is the quick one on sorted stretches, which is what callers bring.
        runs.sort();
        let mut shape = Self { runs: Vec::with_capacity(runs.len()) };
        runs.into_iter().for_each(|run| shape.push(run));
        shape
    }

    /// Adds a run that starts no earlier than the last one.
    pub fn push(&mut self, run: Run) {
        match self.runs.last_mut() {
            _ if run.start >= run.end => {}
            Some(last) if last.y == run.y && last.end >= run.start => {
                last.end = last.end.max(run.end);
            }
            _ => self.runs.push(run),
        }
    }

    pub fn rectangle(bounds: Bounds) -> Self {
        let row = |y| Run { y, start: bounds.left, end: bounds.right };
        Self::from_runs((bounds.top..bounds.bottom).map(row).collect())
    }

    /// The pixels whose value passes the test.
    #[inline(always)]
    pub fn select<T: Copy>(grid: &Grid<T>, test: impl Fn(T) -> bool) -> Self {
        let mut shape = Self::default();
        for y in 0..grid.height {
            shape.push_row(0, y as i32, grid.row(y), &test);
        }
        shape
    }

    /// Adds the values that pass the test, from pixel (`left`, `y`) on. That lies past all runs so far.
    #[inline(always)]
    pub fn push_row<T: Copy>(&mut self, left: i32, y: i32, row: &[T], test: impl Fn(T) -> bool) {
        const LANES: usize = 32;
        let (whole, rest) = row.as_chunks::<LANES>();
        let mut push_passing = |left: i32, passes: [u8; LANES]| {
            // The product gathers the lowest bits of eight bytes in its top byte.
            let bits_of =
                |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            let eights = passes.as_chunks().0.iter().rev();
            let mut bits = eights.fold(0, |bits, &eight| bits << 8 | bits_of(eight));
            while bits != 0 {
                let start = bits.trailing_zeros();
                let end = start + (bits >> start).trailing_ones();
                self.push(Run { y, start: left + start as i32, end: left + end as i32 });
                bits &= u64::MAX << end;
            }
        };
        let mut passes = [0; LANES];
        for (left, chunk) in (left..).step_by(LANES).zip(whole) {
            for lane in 0..LANES {
                passes[lane] = u8::from(test(chunk[lane]));
            }
            if passes != [0; LANES] {
                push_passing(left, passes);
            }
        }
        passes = [0; LANES];
        passes.iter_mut().zip(rest).for_each(|(passes, &value)| *passes = u8::from(test(value)));
        push_passing(left + (whole.len() * LANES) as i32, passes);
    }

    pub fn union<'a>(shapes: impl IntoIterator<Item = &'a RleMask>) -> Self {
        Self::from_runs(shapes.into_iter().flat_map(|shape| shape.runs.iter().copied()).collect())
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The runs in the given rows.
    pub fn rows(&self, rows: Range<i32>) -> &[Run] {
        let first_at = |y: i32| self.runs.partition_point(|run| run.y < y);
        &self.runs[first_at(rows.start)..first_at(rows.end.max(rows.start))]
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn area(&self) -> usize {
        self.runs.iter().map(|run| (run.end - run.start) as usize).sum()
    }

    pub fn bounds(&self) -> Bounds {
        let (Some(first), Some(last)) = (self.runs.first(), self.runs.last()) else {
            return Bounds::default();
        };
        let (left, right) =
            self.runs.iter().fold((first.start, first.end), |(left, right), run| {
                (left.min(run.start), right.max(run.end))
            });
        Bounds { left, top: first.y, right, bottom: last.y + 1 }
    }

    /// The mean position, where the centre of the top left pixel is (0.5, 0.5).
    pub fn centroid(&self) -> (f64, f64) {
        let (x, y) = self.runs.iter().fold((0.0, 0.0), |(x, y), run| {
            let length = f64::from(run.end - run.start);
            let middle = f64::from(run.start + run.end) / 2.0;
            (x + length * middle, y + length * (f64::from(run.y) + 0.5))
        });
        let area = self.area() as f64;
        (x / area, y / area)
    }

    pub fn contains(&self, x: i32, y: i32) -> bool {
        self.rows(y..y + 1).iter().any(|run| (run.start..run.end).contains(&x))
    }

    pub fn pixels(&self) -> impl Iterator<Item = (i32, i32)> {
        self.runs.iter().flat_map(|run| (run.start..run.end).map(|x| (x, run.y)))
    }

    /// At most `most` of the pixels, evenly spread.
    pub fn probes(&self, most: usize) -> impl Iterator<Item = (i32, i32)> {
        let (step, mut skipped) = ((self.area() / most + 1) as i32, 0);
        self.runs.iter().flat_map(move |run| {
            let first = run.start + skipped;
            skipped = (first - run.end).rem_euclid(step);
            (first..run.end).step_by(step as usize).map(|x| (x, run.y))
        })
    }

    /// The pixels' positions in a picture of the given width, which must contain them.
    pub fn positions(&self, width: usize) -> impl Iterator<Item = usize> {
        self.runs.iter().flat_map(move |run| run.span(width))
    }

    /// The pixels that pass the test.
    #[inline(always)]
    pub fn filtered(&self, test: impl Fn(usize, usize) -> bool) -> Self {
        let mut shape = Self::default();
        for &Run { y, start, end } in &self.runs {
            let passing = (start..end).filter(|&x| test(x as usize, y as usize));
            passing.for_each(|x| shape.push(Run { y, start: x, end: x + 1 }));
        }
        shape
    }

    /// Mirrored in the diagonal, so that its runs are this shape's columns.
    pub fn transposed(&self) -> Self {
        let [tops, bottoms] = [1, -1].map(|down| {
            let mut ends: Vec<_> = self.without(&self.shifted(0, down)).pixels().collect();
            ends.sort_unstable();
            ends
        });
        let column = |((x, top), (_, bottom))| Run { y: x, start: top, end: bottom + 1_i32 };
        Self { runs: tops.into_iter().zip(bottoms).map(column).collect() }
    }

    pub fn shifted(&self, right: i32, down: i32) -> Self {
        let shift =
            |run: &Run| Run { y: run.y + down, start: run.start + right, end: run.end + right };
        Self { runs: self.runs.iter().map(shift).collect() }
    }

    pub fn clipped(&self, bounds: Bounds) -> Self {
        let mut shape = Self::default();
        for run in self.rows(bounds.top..bounds.bottom) {
            let (start, end) = (run.start.max(bounds.left), run.end.min(bounds.right));
            shape.push(Run { y: run.y, start, end });
        }
        shape
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut shape = Self::default();
        let top = self.runs.first().map_or(0, |run| run.y);
        let mut cuts = other.rows(top..i32::MAX);
        for &(mut run) in &self.runs {
            while cuts.first().is_some_and(|cut| (cut.y, cut.end) <= (run.y, run.start)) {
                cuts = &cuts[1..];
            }
            for cut in cuts.iter().take_while(move |cut| cut.y == run.y && cut.start < run.end) {
                shape.push(Run { end: cut.start, ..run });
                run.start = cut.end;
            }
            shape.push(run);
        }
        shape
    }

    /// A grid with `inside` on the shape, which must fit it, and the default value elsewhere.
    pub fn to_grid<T: Copy + Default>(&self, width: usize, height: usize, inside: T) -> Grid<T> {
        let mut grid = Grid::filled(width, height, T::default());
        self.runs.iter().for_each(|run| grid.values[run.span(width)].fill(inside));
        grid
    }
}
