//! The pictures that can be made of a split frame, for the window and for files alike.

use image::DynamicImage::{ImageLuma8, ImageLuma16, ImageRgb8, ImageRgb16};
use image::{ColorType, DynamicImage, GrayImage, ImageBuffer, RgbImage, imageops};

use super::SplitFrame;
use crate::background::Levels;
use crate::image::{Depth, Format, Planes, RleMask, Sample, Samples};

const OVERLAY_COLOUR: [u8; 3] = [255, 48, 96];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Picture {
    Mask,
    Background,
    /// The objects, transparent and black elsewhere.
    Foreground,
    /// Half of the frame's difference from the background, around mid-grey.
    Sparse,
    Overlay,
    /// Original, background and foreground side by side.
    Panels,
    Original,
}

impl Picture {
    /// Whether it shows the source's own pixels.
    pub fn shows_source(self) -> bool {
        !matches!(self, Self::Mask | Self::Background)
    }

    /// Its width and kind of pixel, for frames of `format`.
    pub fn layout(self, format: &Format) -> (usize, ColorType) {
        use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
        let (opaque, with_alpha) = match (format.colour, format.depth) {
            (false, Depth::Eight) => (L8, La8),
            (false, Depth::Sixteen) => (L16, La16),
            (true, Depth::Eight) => (Rgb8, Rgba8),
            (true, Depth::Sixteen) => (Rgb16, Rgba16),
        };
        match self {
            Self::Mask => (format.width, L8),
            Self::Background | Self::Sparse | Self::Original => (format.width, opaque),
            Self::Foreground => (format.width, with_alpha),
            Self::Overlay => (format.width, Rgb8),
            Self::Panels => (3 * format.width, Rgb8),
        }
    }
}

impl SplitFrame {
    pub fn picture(&self, picture: Picture) -> DynamicImage {
        let Format { width, height, .. } = self.frame.planes.format;
        match picture {
            Picture::Mask => {
                let pixels = self.mask.shape.to_grid(width, height, u8::MAX).values;
                let mask = GrayImage::from_raw(width as u32, height as u32, pixels);
                mask.expect("one byte a pixel").into()
            }
            Picture::Background => self.estimate.background.to_image(),
            Picture::Original => self.original(),
            Picture::Foreground => cut_out(&self.original(), &self.mask.shape),
            Picture::Sparse => difference(self.original(), &self.picture(Picture::Background)),
            Picture::Overlay => overlay(self.for_viewing(self.original()), &self.mask.shape).into(),
            Picture::Panels => {
                let original = self.for_viewing(self.original());
                let mut objects = RgbImage::new(original.width(), original.height());
                for (x, y) in self.mask.shape.pixels() {
                    objects[(x as u32, y as u32)] = original[(x as u32, y as u32)];
                }
                let mut panels = RgbImage::new(3 * width as u32, height as u32);
                let background = self.for_viewing(self.picture(Picture::Background));
                for (number, panel) in (0..).zip([original, background, objects]) {
                    imageops::replace(&mut panels, &panel, number * width as i64, 0);
                }
                panels.into()
            }
        }
    }

    /// The frame, with the kind of pixel that the background has.
    pub fn original(&self) -> DynamicImage {
        let image = self.frame.to_image();
        match Picture::Background.layout(&self.frame.planes.format).1 {
            wanted if wanted == image.color() => image,
            ColorType::Rgb8 => image.into_rgb8().into(),
            ColorType::Rgb16 => image.into_rgb16().into(),
            _ => self.frame.planes.to_image(),
        }
    }

    /// Eight bits of RGB. Deep footage often fills a small part of its range, so it is brightened.
    pub fn for_viewing(&self, image: DynamicImage) -> RgbImage {
        if self.frame.planes.format.depth == Depth::Eight {
            return image.into_rgb8();
        }
        brightened(&image, &self.estimate.levels)
    }
}

/// Makes 8-bit RGB of pictures that have no model, with the brightness that suits one of them.
pub struct Viewer(Option<Levels>);

impl Viewer {
    pub fn of(planes: &Planes) -> Self {
        Self(match &planes.samples {
            Samples::U8(_) => None,
            Samples::U16(samples) => Some(Levels::measure(&planes.format, samples)),
        })
    }

    pub fn show(&self, image: DynamicImage) -> RgbImage {
        match &self.0 {
            Some(levels) => brightened(&image, levels),
            None => image.into_rgb8(),
        }
    }
}

pub fn brightened(image: &DynamicImage, levels: &Levels) -> RgbImage {
    let (deep, gain) = (image.to_rgb16(), 1.0 / levels.viewing_step());
    let pixels = deep.iter().map(|&value| (f32::from(value) * gain + 0.5) as u8).collect();
    RgbImage::from_raw(deep.width(), deep.height(), pixels).expect("as many samples as before")
}

pub fn at_size<P: image::Pixel<Subpixel = u8> + 'static>(
    picture: ImageBuffer<P, Vec<u8>>,
    size: (u32, u32),
) -> ImageBuffer<P, Vec<u8>> {
    match picture.dimensions() == size {
        true => picture,
        false => imageops::resize(&picture, size.0, size.1, imageops::Nearest),
    }
}

fn cut_out(original: &DynamicImage, shape: &RleMask) -> DynamicImage {
    fn masked<T: Sample, P: image::Pixel<Subpixel = T>>(
        samples: &[T],
        size: (u32, u32),
        shape: &RleMask,
    ) -> ImageBuffer<P, Vec<T>> {
        let channels = usize::from(P::CHANNEL_COUNT) - 1;
        let mut result = vec![T::default(); samples.len() / channels * (channels + 1)];
        for position in shape.positions(size.0 as usize) {
            let pixel = &mut result[position * (channels + 1)..][..=channels];
            pixel[..channels].copy_from_slice(&samples[position * channels..][..channels]);
            pixel[channels] = T::truncate(u32::MAX);
        }
        ImageBuffer::from_raw(size.0, size.1, result).expect("one more sample a pixel")
    }
    let size = (original.width(), original.height());
    match original {
        ImageLuma8(samples) => DynamicImage::ImageLumaA8(masked(samples, size, shape)),
        ImageLuma16(samples) => DynamicImage::ImageLumaA16(masked(samples, size, shape)),
        ImageRgb8(samples) => DynamicImage::ImageRgba8(masked(samples, size, shape)),
        other => DynamicImage::ImageRgba16(masked(&other.to_rgb16(), size, shape)),
    }
}

pub fn difference(mut original: DynamicImage, background: &DynamicImage) -> DynamicImage {
    fn subtract<T: Sample>(samples: &mut [T], background: &DynamicImage) {
        for (sample, &behind) in
            samples.iter_mut().zip(bytemuck::cast_slice::<u8, T>(background.as_bytes()))
        {
            let (seen, behind): (u32, u32) = ((*sample).into(), behind.into());
            *sample = T::truncate((seen + T::MAX as u32 + 1 - behind) / 2);
        }
    }
    match &mut original {
        ImageLuma8(samples) => subtract(samples, background),
        ImageLuma16(samples) => subtract(samples, background),
        ImageRgb8(samples) => subtract(samples, background),
        ImageRgb16(samples) => subtract(samples, background),
        _ => unreachable!("originals have no alpha"),
    }
    original
}

/// Tints the objects, and draws their outlines.
fn overlay(mut picture: RgbImage, shape: &RleMask) -> RgbImage {
    for (x, y) in shape.pixels() {
        for (sample, tint) in picture[(x as u32, y as u32)].0.iter_mut().zip(OVERLAY_COLOUR) {
            *sample = ((2 * u16::from(*sample) + u16::from(tint)) / 3) as u8;
        }
    }
    for (x, y) in shape.outline().pixels() {
        picture[(x as u32, y as u32)].0 = OVERLAY_COLOUR;
    }
    picture
}
