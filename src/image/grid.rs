//! A dense two-dimensional array, row by row.

use std::ops::{Index, IndexMut};

#[derive(Debug, Clone, PartialEq)]
pub struct Grid<T> {
    pub width: usize,
    pub height: usize,
    pub values: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn filled(width: usize, height: usize, value: T) -> Self {
        Self { width, height, values: vec![value; width * height] }
    }

    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Self { width, height, values }
    }

    /// A grid of the same size that holds `values`.
    pub fn with<U>(&self, values: Vec<U>) -> Grid<U> {
        debug_assert_eq!(values.len(), self.values.len());
        Grid { width: self.width, height: self.height, values }
    }

    #[inline(always)]
    pub fn map<U>(&self, change: impl Fn(T) -> U) -> Grid<U> {
        self.with(self.values.iter().map(|&value| change(value)).collect())
    }

    #[inline(always)]
    pub fn zip<U: Copy, V>(&self, other: &Grid<U>, join: impl Fn(T, U) -> V) -> Grid<V> {
        self.with(self.values.iter().zip(&other.values).map(|(&a, &b)| join(a, b)).collect())
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.values[y * self.width..][..self.width]
    }

    /// The value at the nearest position inside the grid.
    #[inline(always)]
    pub fn clamped(&self, x: i32, y: i32) -> T {
        let x = x.clamp(0, self.width as i32 - 1) as usize;
        let y = y.clamp(0, self.height as i32 - 1) as usize;
        self[(x, y)]
    }

    /// Folds each square of side 2 · `radius` + 1 with `join`. Edge values repeat outwards.
    #[inline(always)]
    pub fn fold_squares(&self, radius: usize, join: impl Fn(T, T) -> T) -> Self {
        let mut values = Vec::with_capacity(self.values.len());
        let Some(&any) = self.values.first() else { return self.clone() };
        let mut line = vec![any; self.width + 2 * radius];
        for y in 0..self.height {
            let row_at =
                |offset: usize| self.row((y + offset).saturating_sub(radius).min(self.height - 1));
            fold_rows(&mut line[radius..][..self.width], radius, row_at, &join);
            let (first, last) = (line[radius], line[radius + self.width - 1]);
            line[..radius].fill(first);
            line[radius + self.width..].fill(last);

            values.extend_from_slice(&line[..self.width]);
            let row = &mut values[y * self.width..];
            fold_rows(row, radius, |offset| &line[offset..], &join);
        }
        self.with(values)
    }
}

/// Folds the 2 · `radius` + 1 rows that `row_at` gives, two more in each pass.
#[inline(always)]
fn fold_rows<'a, T: Copy + 'a>(
    folded: &mut [T],
    radius: usize,
    row_at: impl Fn(usize) -> &'a [T],
    join: &impl Fn(T, T) -> T,
) {
    let pair = |step: usize| row_at(2 * step - 1).iter().zip(row_at(2 * step));
    if radius == 0 {
        return folded.copy_from_slice(&row_at(0)[..folded.len()]);
    }
    for ((folded, &first), (&a, &b)) in folded.iter_mut().zip(row_at(0)).zip(pair(1)) {
        *folded = join(join(first, a), b);
    }
    for step in 2..=radius {
        for (folded, (&a, &b)) in folded.iter_mut().zip(pair(step)) {
            *folded = join(join(*folded, a), b);
        }
    }
}

impl Grid<f32> {
    /// The mean over each square of side 2 · `radius` + 1.
    #[inline(always)]
    pub fn blurred(&self, radius: usize) -> Self {
        let mut sums = self.fold_squares(radius, |a, b| a + b);
        let share = 1.0 / (2 * radius + 1).pow(2) as f32;
        sums.values.iter_mut().for_each(|sum| *sum *= share);
        sums
    }

    /// Bilinear interpolation, with edge values repeating outwards.
    #[inline(always)]
    pub fn interpolate(&self, x: f32, y: f32) -> f32 {
        let x = x.clamp(0.0, (self.width - 1) as f32);
        let y = y.clamp(0.0, (self.height - 1) as f32);
        let (left, top) = (x as usize, y as usize);
        let (right, bottom) = ((left + 1).min(self.width - 1), (top + 1).min(self.height - 1));
        let along = |row: usize| {
            self[(left, row)] + (self[(right, row)] - self[(left, row)]) * (x - left as f32)
        };
        let upper = along(top);
        upper + (along(bottom) - upper) * (y - top as f32)
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.values[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    #[inline(always)]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.values[y * self.width + x]
    }
}

/// The value below which `share` of `values` lie, or 0 if there are none. Reorders them.
pub fn quantile(values: &mut [f32], share: f32) -> f32 {
    if values.is_empty() {
        return 0.0;
    }
    let position = ((values.len() as f32 * share) as usize).min(values.len() - 1);
    // As integers in the order of `total_cmp`, which would convert them for every comparison.
    let in_order = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
    let keys: &mut [i32] = bytemuck::cast_slice_mut(values);
    keys.iter_mut().for_each(|key| *key = in_order(*key));
    keys.select_nth_unstable(position);
    keys.iter_mut().for_each(|key| *key = in_order(*key));
    values[position]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_agrees_with_visiting_each_square() {
        let grid = Grid::from_fn(7, 5, |x, y| ((x * 31 + y * 17) % 23) as i32);
        for radius in [0, 1, 2, 9] {
            let expected = Grid::from_fn(7, 5, |x, y| {
                let around = |centre: usize| centre as i32 - radius..=centre as i32 + radius;
                let row_sum = |row| around(x).map(|column| grid.clamped(column, row)).sum::<i32>();
                around(y).map(row_sum).sum::<i32>()
            });
            assert_eq!(grid.fold_squares(radius as usize, |a, b| a + b), expected);
        }
    }
}
