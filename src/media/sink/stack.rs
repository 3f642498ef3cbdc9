//! Writing a TIFF stack, in the layouts that ImageJ 1.53 reads.
//!
//! The pixels are written first, end to end, after room for the pages' directories. Those are
//! filled in when the size is known, so that only a file that needs it becomes a BigTIFF, which
//! ImageJ cannot open.

use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use image::{ColorType, DynamicImage};
use tiff::TiffResult;
use tiff::encoder::{DirectoryEncoder, Rational, TiffEncoder, TiffKind};
use tiff::tags::{
    CompressionMethod, ExtraSamples, PhotometricInterpretation, PlanarConfiguration,
    ResolutionUnit, Tag,
};

use super::spec::SinkSpec;

/// More than the file's header, or one page's directory, takes in a BigTIFF.
const DIRECTORY_BYTES: u64 = 400;

/// A page's compressed pixels: one strip, or one for each channel.
pub type Page = Vec<Vec<u8>>;

/// ImageJ takes interleaved alpha only beside 8-bit RGB. So 8-bit grey with alpha is stored as
/// that, and 16-bit pictures with alpha are stored channel by channel.
pub fn encode_page(picture: &DynamicImage) -> io::Result<Page> {
    match (picture.color(), picture.as_bytes()) {
        (ColorType::La8, _) => Ok(vec![deflate(&picture.to_rgba8())?]),
        (color @ (ColorType::La16 | ColorType::Rgba16), bytes) => {
            let pixels = bytes.as_chunks::<2>().0.chunks_exact(color.channel_count().into());
            let plane = |channel: u8| pixels.clone().map(move |it| it[usize::from(channel)]);
            let planes = (0..color.channel_count()).map(plane).map(Vec::from_iter);
            planes.map(|plane| deflate(plane.as_flattened())).collect()
        }
        (_, bytes) => Ok(vec![deflate(bytes)?]),
    }
}

/// There is no predictor, as ImageJ ignores it with Deflate. This compressor is made for speed and
/// for runs of zeros, and what it would enlarge is stored as it is.
fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let deflated = fdeflate::compress_to_vec(bytes);
    if deflated.len() <= bytes.len() {
        return Ok(deflated);
    }
    let mut stored = fdeflate::StoredOnlyCompressor::new(io::Cursor::new(Vec::new()))?;
    stored.write_data(bytes)?;
    Ok(stored.finish()?.into_inner())
}

pub struct Stack {
    spec: SinkSpec,
    /// Where each strip of each page lies.
    pages: Vec<Vec<Range<u64>>>,
    end: u64,
}

impl Stack {
    pub fn start(file: &mut impl Seek, spec: &SinkSpec) -> io::Result<Self> {
        let end = file.seek(SeekFrom::Start(DIRECTORY_BYTES * (1 + spec.frames as u64)))?;
        Ok(Self { spec: spec.clone(), pages: Vec::new(), end })
    }

    pub fn push(&mut self, file: &mut impl Write, page: &Page) -> io::Result<()> {
        if self.pages.len() == self.spec.frames {
            return Err(io::Error::other("it was given more frames than were announced"));
        }
        let places = page.iter().map(|strip| {
            self.end += strip.len() as u64;
            self.end - strip.len() as u64..self.end
        });
        self.pages.push(places.collect());
        page.iter().try_for_each(|strip| file.write_all(strip))
    }

    pub fn finish(self, file: &mut (impl Write + Seek)) -> io::Result<()> {
        let mut head = io::Cursor::new(Vec::new());
        if u32::try_from(self.end).is_ok() {
            TiffEncoder::new(&mut head).and_then(|encoder| self.describe(encoder))
        } else {
            TiffEncoder::new_big(&mut head).and_then(|encoder| self.describe(encoder))
        }
        .map_err(io::Error::other)?;
        file.rewind()?;
        file.write_all(head.get_ref())
    }

    fn describe<W: Write + Seek, K: TiffKind>(&self, mut to: TiffEncoder<W, K>) -> TiffResult<()> {
        self.pages
            .iter()
            .try_for_each(|strips| describe_page(&self.spec, strips, to.image_directory()?))
    }
}

/// Writes the directory of a page whose strips lie at these places in the file.
pub fn describe_page<W: Write + Seek, K: TiffKind>(
    spec: &SinkSpec,
    strips: &[Range<u64>],
    mut page: DirectoryEncoder<W, K>,
) -> TiffResult<()> {
    let SinkSpec { width, height, color, pixel_aspect, .. } = *spec;
    let color = if color == ColorType::La8 { ColorType::Rgba8 } else { color };
    let channels = u16::from(color.channel_count());
    let bits = vec![color.bits_per_pixel() / channels; channels.into()];
    let colours = if color.has_color() {
        PhotometricInterpretation::RGB
    } else {
        PhotometricInterpretation::BlackIsZero
    };
    let density = |value: f64| Rational { n: (value * 1e4).round() as u32, d: 10_000 };
    let list = |of: fn(&Range<u64>) -> u64| -> TiffResult<Vec<_>> {
        strips.iter().map(of).map(K::convert_offset).collect()
    };
    let (starts, lengths) = (list(|it| it.start)?, list(|it| it.end - it.start)?);
    let layout = match strips.len() {
        1 => PlanarConfiguration::Chunky,
        _ => PlanarConfiguration::Planar,
    };
    page.write_tag(Tag::ImageWidth, width as u32)?;
    page.write_tag(Tag::ImageLength, height as u32)?;
    match bits[..] {
        // Two shorts would lie in the entry itself, and ImageJ would take them for an offset.
        [each, _] => page.write_tag(Tag::BitsPerSample, &[u32::from(each); 2][..])?,
        _ => page.write_tag(Tag::BitsPerSample, &bits[..])?,
    }
    page.write_tag(Tag::Compression, CompressionMethod::Deflate.to_u16())?;
    page.write_tag(Tag::PhotometricInterpretation, colours.to_u16())?;
    page.write_tag(Tag::SamplesPerPixel, channels)?;
    page.write_tag(Tag::PlanarConfiguration, layout.to_u16())?;
    page.write_tag(Tag::RowsPerStrip, height as u32)?;
    page.write_tag(Tag::StripOffsets, K::convert_slice(&starts))?;
    page.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    page.write_tag(Tag::XResolution, density(1.0))?;
    page.write_tag(Tag::YResolution, density(pixel_aspect))?;
    page.write_tag(Tag::ResolutionUnit, ResolutionUnit::None.to_u16())?;
    if color.has_alpha() {
        page.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    }
    page.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_past_4_gb_read_back() {
        let rgb = image::RgbImage::from_fn(3, 2, |x, y| [x as u8, y as u8, 9].into());
        let flat = image::ImageBuffer::from_pixel(3, 2, image::Rgba([0x0707_u16; 4]));
        // The second has the longest directories. Being flat, it reads the same in any layout.
        for picture in [DynamicImage::from(rgb), flat.into()] {
            let color = picture.color();
            let (width, height, frames) = (3, 2, 40);
            let spec = SinkSpec { width, height, color, fps: 1.0, pixel_aspect: 1.0, frames };
            let mut file = tempfile::tempfile().unwrap();
            let mut stack = Stack::start(&mut file, &spec).unwrap();
            for page in 0..frames {
                if page == 1 {
                    // A hole in the file stands for 4 GB of pages.
                    stack.end = file.seek(SeekFrom::Start(1 << 32)).unwrap();
                }
                stack.push(&mut file, &encode_page(&picture).unwrap()).unwrap();
            }
            assert!(stack.push(&mut file, &Page::new()).is_err());
            stack.finish(&mut file).unwrap();

            file.rewind().unwrap();
            let mut decoder = tiff::decoder::Decoder::new(file).unwrap();
            for _ in 1..frames {
                decoder.next_image().unwrap();
            }
            let mut read = tiff::decoder::DecodingResult::U8(Vec::new());
            decoder.read_image_to_buffer(&mut read).unwrap();
            assert_eq!(read.as_buffer(0).as_bytes(), picture.as_bytes());
            assert!(!decoder.more_images());
        }
    }
}
