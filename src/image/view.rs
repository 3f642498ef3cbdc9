//! Frames that borrow the caller's pixels.

use image::DynamicImage;

use super::colour::{image_of, samples_of};
use super::frame::{ColourMatrix, Depth, Format, Planes, Sample, Samples};

/// The most pixels in a frame: twice those of 8K.
pub const MAX_PIXELS: usize = 8192 * 8192;
pub const MAX_SIDE: usize = 32_768;

pub fn is_valid_size(width: usize, height: usize) -> bool {
    width.min(height) > 0 && width.max(height) <= MAX_SIDE && width * height <= MAX_PIXELS
}

/// Borrowed rows of 8- or 16-bit samples, top row first.
///
/// A slice or a vector of `u8` or `u16` converts into rows with no padding.
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a> {
    samples: Borrowed<'a>,
    stride: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
enum Borrowed<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
}

macro_rules! rows_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl<'a> From<&'a $source> for Rows<'a> {
            fn from(samples: &'a $source) -> Self {
                Self { samples: Borrowed::$variant(samples), stride: None }
            }
        }
    )*};
}

rows_from!([u8] => U8, Vec<u8> => U8, [u16] => U16, Vec<u16> => U16);

impl<'a> Rows<'a> {
    /// Rows that start `stride` samples (not bytes) apart. The last needs no padding.
    pub fn with_stride(samples: impl Into<Self>, stride: usize) -> Self {
        Self { stride: Some(stride), ..samples.into() }
    }

    fn depth_and_length(&self) -> (Depth, usize) {
        match self.samples {
            Borrowed::U8(samples) => (Depth::Eight, samples.len()),
            Borrowed::U16(samples) => (Depth::Sixteen, samples.len()),
        }
    }
}

/// What the samples of a YUV frame mean. The default is limited-range BT.601.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct YuvCoding {
    /// How Y, U and V derive from red, green and blue.
    pub matrix: ColourMatrix,
    /// Whether black and white are 0 and 255, rather than 16 and 235 (in 8 bits).
    pub full_range: bool,
}

impl Default for YuvCoding {
    fn default() -> Self {
        Self { matrix: ColourMatrix::Bt601, full_range: false }
    }
}

/// Why pixels do not make a frame.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The frame is empty or too large.
    #[error(
        "a frame of {width}×{height} is outside the limits: at least one pixel, at most \
         {MAX_PIXELS}, and {MAX_SIDE} a side"
    )]
    Size {
        /// In pixels.
        width: usize,
        /// In pixels.
        height: usize,
    },
    /// The rows would overlap.
    #[error("the stride is {stride} samples, but a row has {row}")]
    Stride {
        /// As given.
        stride: usize,
        /// The samples in a row.
        row: usize,
    },
    /// There are too few samples or, with no stride, too many.
    #[error("a plane has {found} samples, but its size needs {needed}")]
    Length {
        /// As given.
        found: usize,
        /// By the width, height and stride.
        needed: usize,
    },
    /// Some planes have 8 bits, and others 16.
    #[error("the planes differ in bit depth")]
    MixedDepths,
}

/// One frame, in memory that the caller owns. Making one copies nothing.
#[derive(Debug, Clone)]
pub struct FrameView<'a> {
    format: Format,
    /// Grey or RGB in one, or else Y, U and V. Each has its row's length and its number of rows.
    planes: Vec<(Rows<'a>, usize, usize)>,
}

impl<'a> FrameView<'a> {
    const FULL_RANGE: YuvCoding = YuvCoding { matrix: ColourMatrix::Bt601, full_range: true };

    /// One sample for each pixel, where 0 is black.
    pub fn grey(
        rows: impl Into<Rows<'a>>,
        width: usize,
        height: usize,
    ) -> Result<Self, FrameError> {
        Self::new(&[rows.into()], 1, (width, height), Self::FULL_RANGE)
    }

    /// Red, green and blue of each pixel in turn.
    pub fn rgb(rows: impl Into<Rows<'a>>, width: usize, height: usize) -> Result<Self, FrameError> {
        Self::new(&[rows.into()], 3, (width, height), Self::FULL_RANGE)
    }

    /// Planes of Y, U and V, as decoders give them. U and V have half the width and height, rounded
    /// up. Samples of 9 to 15 bits must be shifted up to fill 16.
    pub fn yuv420(
        planes: [impl Into<Rows<'a>>; 3],
        width: usize,
        height: usize,
        coding: YuvCoding,
    ) -> Result<Self, FrameError> {
        Self::new(&planes.map(Into::into), 1, (width, height), coding)
    }

    fn new(
        planes: &[Rows<'a>],
        channels: usize,
        (width, height): (usize, usize),
        YuvCoding { matrix, full_range }: YuvCoding,
    ) -> Result<Self, FrameError> {
        if !is_valid_size(width, height) {
            return Err(FrameError::Size { width, height });
        }
        let (depth, colour) = (planes[0].depth_and_length().0, planes.len() * channels == 3);
        let format = Format { width, height, colour, depth, matrix, full_range };
        let sizes = [(width * channels, height), format.chroma_size(), format.chroma_size()];
        let check = |(plane, (row, rows)): (&Rows<'a>, (usize, usize))| {
            let ((own_depth, found), stride) =
                (plane.depth_and_length(), plane.stride.unwrap_or(row));
            let needed = stride.saturating_mul(rows - 1).saturating_add(row);
            if own_depth != depth {
                Err(FrameError::MixedDepths)
            } else if stride < row {
                Err(FrameError::Stride { stride, row })
            } else if found < needed || (plane.stride.is_none() && found > needed) {
                Err(FrameError::Length { found, needed })
            } else {
                Ok((*plane, row, rows))
            }
        };
        Ok(Self { format, planes: planes.iter().zip(sizes).map(check).collect::<Result<_, _>>()? })
    }

    pub(crate) fn format(&self) -> &Format {
        &self.format
    }

    /// The frame in the working colour space.
    pub(crate) fn to_planes(&self) -> Planes {
        if self.is_rgb() {
            Planes::from_image(&self.to_image(), false)
        } else {
            Planes { format: self.format, samples: self.packed() }
        }
    }

    /// The frame in grey or RGB.
    pub(crate) fn to_image(&self) -> DynamicImage {
        if self.planes.len() == 1 {
            image_of(self.packed(), (self.format.width, self.format.height))
        } else {
            self.to_planes().to_image()
        }
    }

    fn is_rgb(&self) -> bool {
        self.format.colour && self.planes.len() == 1
    }

    /// Its samples with no padding.
    fn packed(&self) -> Samples {
        let mut samples = match self.format.depth {
            Depth::Eight => Samples::U8(Vec::new()),
            Depth::Sixteen => Samples::U16(Vec::new()),
        };
        for &(plane, row, rows) in &self.planes {
            let layout = (plane.stride.unwrap_or(row), row, rows);
            match (&mut samples, plane.samples) {
                (Samples::U8(packed), Borrowed::U8(padded)) => append(packed, padded, layout),
                (Samples::U16(packed), Borrowed::U16(padded)) => append(packed, padded, layout),
                _ => unreachable!("the planes have one depth"),
            }
        }
        samples
    }
}

/// A picture in rows with no padding. Those that the library makes have the depth and kind that were
/// fitted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pixels {
    /// One sample for each pixel.
    Grey8(Vec<u8>),
    /// One sample for each pixel.
    Grey16(Vec<u16>),
    /// Red, green and blue of each pixel in turn.
    Rgb8(Vec<u8>),
    /// Red, green and blue of each pixel in turn.
    Rgb16(Vec<u16>),
}

impl Pixels {
    /// Borrows it as a frame of this width and height.
    pub fn view(&self, width: usize, height: usize) -> Result<FrameView<'_>, FrameError> {
        match self {
            Self::Grey8(samples) => FrameView::grey(samples, width, height),
            Self::Grey16(samples) => FrameView::grey(samples, width, height),
            Self::Rgb8(samples) => FrameView::rgb(samples, width, height),
            Self::Rgb16(samples) => FrameView::rgb(samples, width, height),
        }
    }

    pub(crate) fn into_image(self, size: (usize, usize)) -> Result<DynamicImage, FrameError> {
        self.view(size.0, size.1)?;
        let samples = match self {
            Self::Grey8(samples) | Self::Rgb8(samples) => Samples::U8(samples),
            Self::Grey16(samples) | Self::Rgb16(samples) => Samples::U16(samples),
        };
        Ok(image_of(samples, size))
    }

    pub(crate) fn of(planes: &Planes) -> Self {
        match samples_of(planes.to_image()) {
            (Samples::U8(samples), 1) => Self::Grey8(samples),
            (Samples::U16(samples), 1) => Self::Grey16(samples),
            (Samples::U8(samples), _) => Self::Rgb8(samples),
            (Samples::U16(samples), _) => Self::Rgb16(samples),
        }
    }
}

fn append<T: Sample>(
    packed: &mut Vec<T>,
    padded: &[T],
    (stride, row, rows): (usize, usize, usize),
) {
    packed.reserve(row * rows);
    padded.chunks(stride).take(rows).for_each(|line| packed.extend_from_slice(&line[..row]));
}
