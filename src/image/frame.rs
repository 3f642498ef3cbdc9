//! Pictures in the working colour space: the decoder's own planes, with no padding.

use std::ops::{AddAssign, Range};

use serde::{Deserialize, Serialize};

/// Bits in a stored sample. 9- to 15-bit video is shifted up to fill 16.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Depth {
    Eight,
    Sixteen,
}

/// How luma and chroma derive from red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ColourMatrix {
    /// That of standard-definition video, and of JPEG.
    Bt601,
    /// That of high-definition video.
    Bt709,
    /// That of ultra-high-definition video.
    Bt2020,
}

/// The shape and meaning of a picture's samples: a luma plane and, in colour, U and V planes of
/// half the width and height, rounded up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format {
    pub width: usize,
    pub height: usize,
    pub colour: bool,
    pub depth: Depth,
    pub matrix: ColourMatrix,
    /// Whether black and white are the ends of the sample's range, rather than 16 and 235.
    pub full_range: bool,
}

impl Format {
    pub fn pixels(&self) -> usize {
        self.width * self.height
    }

    /// Width and height of the U and V planes; zero for grey.
    pub fn chroma_size(&self) -> (usize, usize) {
        if self.colour { (self.width.div_ceil(2), self.height.div_ceil(2)) } else { (0, 0) }
    }

    /// Samples in all planes: the height of the data matrix.
    pub fn samples(&self) -> usize {
        let (chroma_width, chroma_height) = self.chroma_size();
        self.pixels() + 2 * chroma_width * chroma_height
    }

    pub fn bytes(&self) -> usize {
        self.samples() * if self.depth == Depth::Eight { 1 } else { 2 }
    }

    /// Where Y, U and V lie among the samples. For grey the last two are empty.
    pub fn plane_ranges(&self) -> [Range<usize>; 3] {
        let (luma_end, end) = (self.pixels(), self.samples());
        let u_end = luma_end + (end - luma_end) / 2;
        [0..luma_end, luma_end..u_end, u_end..end]
    }
}

/// The type of a stored sample, for code that serves both depths.
pub trait Sample: bytemuck::Pod + Default + Ord + Into<f32> + Into<u32> + Send + Sync {
    const MAX: f32;
    /// Holds the sum of up to 256 samples.
    type Sum: Copy + Default + AddAssign + From<Self> + Into<u32>;

    fn slice_of(samples: &Samples) -> Option<&[Self]>;
    fn wrap(values: Vec<Self>) -> Samples;
    /// Keeps the low bits.
    fn truncate(value: u32) -> Self;
    fn distance(self, other: Self) -> Self;
}

macro_rules! impl_sample {
    ($type:ty, $sum:ty, $variant:ident) => {
        impl Sample for $type {
            const MAX: f32 = <$type>::MAX as f32;
            type Sum = $sum;

            fn slice_of(samples: &Samples) -> Option<&[Self]> {
                match samples {
                    Samples::$variant(values) => Some(values),
                    _ => None,
                }
            }

            fn wrap(values: Vec<Self>) -> Samples {
                Samples::$variant(values)
            }

            #[inline(always)]
            fn truncate(value: u32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn distance(self, other: Self) -> Self {
                self.abs_diff(other)
            }
        }
    };
}

impl_sample!(u8, u16, U8);
impl_sample!(u16, u32, U16);

/// Samples of either depth.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
}

impl Samples {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::U8(samples) => samples,
            Self::U16(samples) => bytemuck::cast_slice(samples),
        }
    }

    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::U8(samples) => samples,
            Self::U16(samples) => bytemuck::cast_slice_mut(samples),
        }
    }
}

/// One picture, its planes end to end: a column of the data matrix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Planes {
    pub format: Format,
    pub samples: Samples,
}

impl Planes {
    /// The sample at a position in the planes, of either depth.
    pub fn sample(&self, position: usize) -> f32 {
        match &self.samples {
            Samples::U8(samples) => samples[position].into(),
            Samples::U16(samples) => samples[position].into(),
        }
    }
}

/// A decoded frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    /// Position in the source, from 0.
    pub index: usize,
    /// Time since the first frame.
    pub time_s: f64,
    pub planes: Planes,
    /// The source's own pixels, when the reader was asked for them and `planes` has less colour
    /// detail than the source (RGB, 4:4:4, 4:2:2).
    pub exact: Option<image::DynamicImage>,
}
