//! The low-rank part of a background model.

use super::thumbnail::Plane;
use crate::image::{Format, Sample};
use crate::simd::{round_small, vectorised};

/// The coefficients and the offset of each plane.
pub type Projection = Vec<(Vec<f32>, f32)>;

/// A picture-sized vector in 16-bit fixed point, which halves what each frame must read.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub scale: f32,
    pub values: Vec<i16>,
}

impl Column {
    pub fn new(values: &[f32]) -> Self {
        let largest =
            values.iter().map(|value| value.abs().to_bits()).max().map_or(0.0, f32::from_bits);
        let scale = (largest / f32::from(i16::MAX)).max(f32::MIN_POSITIVE);
        Self {
            scale,
            values: values.iter().map(|value| round_small(value / scale) as i16).collect(),
        }
    }

    pub fn at(&self, position: usize) -> f32 {
        self.scale * f32::from(self.values[position])
    }
}

/// The backgrounds that a scene can have: the centre, if any, plus combinations of the basis.
#[derive(Debug, Clone, PartialEq)]
pub struct Subspace {
    pub basis: Vec<Column>,
    pub centre: Option<Column>,
    /// The coefficients of the scene in its usual light.
    pub typical: Vec<f32>,
}

impl Subspace {
    /// The columns that add up to a background, each with the factor on its stored values.
    #[inline(always)]
    fn terms<'a>(&'a self, coefficients: &'a [f32]) -> impl Iterator<Item = (f32, &'a Column)> {
        let centre = self.centre.iter().map(|centre| (centre, &1.0));
        let columns = self.basis.iter().zip(coefficients).chain(centre);
        columns.map(|(column, coefficient)| (coefficient * column.scale, column))
    }

    /// Fills `result` with the background's samples from position `start` on.
    #[inline(always)]
    pub fn combine(&self, coefficients: &[f32], offset: f32, start: usize, result: &mut [f32]) {
        result.fill(offset);
        for (weight, column) in self.terms(coefficients) {
            let values = &column.values[start..][..result.len()];
            for (sum, &value) in result.iter_mut().zip(values) {
                *sum += weight * f32::from(value);
            }
        }
    }
}

/// A projection with one entry serves all planes.
pub fn render<T: Sample>(format: &Format, subspace: &Subspace, projection: &Projection) -> Vec<T> {
    // Few enough for the sums to stay in registers.
    const CHUNK: usize = 64;
    let mut samples = Vec::with_capacity(format.samples());
    let to_sample = |sum: f32| T::truncate(round_small(sum).clamp(0, T::MAX as i32) as u32);
    for (plane, (coefficients, offset)) in Plane::all(format).zip(projection.iter().cycle()) {
        let terms = subspace
            .terms(coefficients)
            .map(|(weight, column)| (weight, column.values[plane.range()].as_chunks::<CHUNK>().0));
        let terms = Vec::from_iter(terms);
        vectorised(
            #[inline(always)]
            || {
                for at in 0..plane.range().len() / CHUNK {
                    let mut sums = [*offset; CHUNK];
                    for (weight, chunks) in &terms {
                        for lane in 0..CHUNK {
                            sums[lane] += weight * f32::from(chunks[at][lane]);
                        }
                    }
                    let mut chunk = [T::default(); CHUNK];
                    for lane in 0..CHUNK {
                        chunk[lane] = to_sample(sums[lane]);
                    }
                    samples.extend_from_slice(&chunk);
                }
            },
        );
        let mut rest = vec![0.0; plane.range().end - samples.len()];
        subspace.combine(coefficients, *offset, samples.len(), &mut rest);
        samples.extend(rest.into_iter().map(to_sample));
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::{ColourMatrix, Depth};

    #[test]
    fn rendering_agrees_with_the_plain_product() {
        let format = Format {
            width: 61,
            height: 35,
            colour: true,
            depth: Depth::Eight,
            matrix: ColourMatrix::Bt601,
            full_range: true,
        };
        let pattern =
            |step| (0..format.samples()).map(|p| (p * step % 199) as f32).collect::<Vec<_>>();
        let (centre, first, second) = (pattern(3), pattern(7), pattern(11));
        let basis = vec![Column::new(&first), Column::new(&second)];
        let subspace =
            Subspace { basis, centre: Some(Column::new(&centre)), typical: vec![0.0; 2] };

        let rendered: Vec<u8> = render(&format, &subspace, &vec![(vec![0.7, -0.4], 5.0)]);
        assert_eq!(rendered.len(), format.samples());
        for (p, &sample) in rendered.iter().enumerate() {
            let exact = (centre[p] + 0.7 * first[p] - 0.4 * second[p] + 5.0).clamp(0.0, 255.0);
            assert!((f32::from(sample) - exact).abs() < 0.52);
        }
    }
}
