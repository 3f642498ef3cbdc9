//! Moves a picture by a small affine motion.

use super::align::Motion;
use super::thumbnail::{Plane, cell_side};
use crate::image::{Format, Sample};
use crate::simd::{round_small, vectorised};

/// Pixels that share one shift. A shake turns the picture too little for the steps to show.
const SPAN: usize = 16;

/// The picture whose pixel p is `source` at p + motion(p), with `motion` in thumbnail cells.
/// Pixels from beyond the edge take the value `outside`, or else the edge's.
pub fn warp<T: Sample>(
    format: &Format,
    source: &[T],
    motion: &Motion,
    outside: Option<T>,
) -> Vec<T> {
    let mut result = vec![T::default(); source.len()];
    for plane in Plane::all(format) {
        let motion = motion.scaled((cell_side(format) / plane.subsampling) as f32);
        let (source, result) = (&source[plane.range()], &mut result[plane.range()]);
        vectorised(
            #[inline(always)]
            || warp_plane(&plane, source, result, &motion, outside),
        );
    }
    result
}

#[inline(always)]
fn warp_plane<T: Sample>(
    plane: &Plane,
    source: &[T],
    result: &mut [T],
    motion: &Motion,
    outside: Option<T>,
) {
    let (width, height) = (plane.width as i32, plane.height as i32);
    for (y, row) in result.chunks_exact_mut(plane.width).enumerate() {
        for (number, span) in row.chunks_mut(SPAN).enumerate() {
            let x = number * SPAN;
            let [right, down] = motion.shift_at((x + span.len() / 2) as f32, y as f32 + 0.5);
            let (left, top) = (x as i32 + right.floor() as i32, y as i32 + down.floor() as i32);
            let (across, below) = (right - right.floor(), down - down.floor());
            let mix = |corners: [T; 4]| {
                let [a, b, c, d]: [f32; 4] = corners.map(Into::into);
                let (upper, lower) = (a + (b - a) * across, c + (d - c) * across);
                T::truncate(round_small(upper + (lower - upper) * below) as u32)
            };

            let inside = left >= 0 && left + (SPAN as i32) < width && top >= 0 && top + 1 < height;
            if inside && span.len() == SPAN {
                let upper = &source[(top * width + left) as usize..][..=SPAN];
                let lower = &source[((top + 1) * width + left) as usize..][..=SPAN];
                for i in 0..SPAN {
                    span[i] = mix([upper[i], upper[i + 1], lower[i], lower[i + 1]]);
                }
                continue;
            }
            let at = |x: i32, y: i32| {
                source[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
            };
            for (x, value) in (left..).zip(span) {
                let beyond = !(-1..width).contains(&x) || !(-1..height).contains(&top);
                *value = outside.filter(|_| beyond).unwrap_or_else(|| {
                    mix([at(x, top), at(x + 1, top), at(x, top + 1), at(x + 1, top + 1)])
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::background::align::tests::motion;
    use crate::image::Grid;

    #[test]
    fn warping_agrees_with_interpolating_each_pixel() {
        let picture = Grid::from_fn(53, 20, |x, y| ((x * x + y * 13) % 256) as u8);
        let plane = Plane { number: 0, offset: 0, width: 53, height: 20, subsampling: 1 };
        let motion = motion([[2.3, 0.0, 0.02], [-1.6, 0.0, 0.01]]);
        let mut warped = picture.clone();
        warp_plane(&plane, &picture.values, &mut warped.values, &motion, None);

        let exact = picture.map(f32::from);
        for (index, &value) in warped.values.iter().enumerate() {
            let (x, y) = ((index % 53) as f32, (index / 53) as f32);
            let [right, down] = motion.shift_at(x + 0.5, y + 0.5);
            assert!((f32::from(value) - exact.interpolate(x + right, y + down)).abs() < 0.51);
        }
    }
}
