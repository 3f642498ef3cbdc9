//! Writing a TIFF stack. The list of pages comes last, when the size is known, so that only a file
//! that needs it becomes a BigTIFF, which fewer programs read.

use std::io::{self, Seek, Write};

use image::DynamicImage;

use super::SinkSpec;

/// Room for either kind of header.
const HEADER_BYTES: u64 = 16;
/// More than the description of one page takes.
const DIRECTORY_BYTES: u64 = 320;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const RATIONAL: u16 = 5;
const LONG8: u16 = 16;

/// A page's pixels: each sample less its left neighbour, deflated.
pub fn compress(picture: &DynamicImage) -> Vec<u8> {
    let (color, bytes) = (picture.color(), picture.as_bytes());
    let step = usize::from(color.bytes_per_pixel());
    let row_bytes = picture.width() as usize * step;
    let mut differences = bytes.to_vec();
    for (to, row) in differences.chunks_mut(row_bytes).zip(bytes.chunks(row_bytes)) {
        if color.bytes_per_pixel() == color.channel_count() {
            to[step..]
                .iter_mut()
                .zip(row)
                .for_each(|(value, &left)| *value = value.wrapping_sub(left));
        } else {
            for (value, &left) in to[step..].as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
                *value =
                    u16::from_ne_bytes(*value).wrapping_sub(u16::from_ne_bytes(left)).to_ne_bytes();
            }
        }
    }
    fdeflate::compress_to_vec(&differences)
}

/// Where the pages written so far lie. Numbers are in this processor's byte order.
pub struct Stack {
    /// The start and length of each page's pixels.
    pages: Vec<(u64, u64)>,
    end: u64,
}

impl Stack {
    pub fn start(file: &mut dyn Write) -> io::Result<Self> {
        file.write_all(&[0; HEADER_BYTES as usize])?;
        Ok(Self { pages: Vec::new(), end: HEADER_BYTES })
    }

    pub fn push(&mut self, file: &mut dyn Write, page: &[u8]) -> io::Result<()> {
        file.write_all(page)?;
        // What follows must start at an even offset.
        file.write_all(&[0][..page.len() % 2])?;
        self.pages.push((self.end, page.len() as u64));
        self.end += page.len().next_multiple_of(2) as u64;
        Ok(())
    }

    pub fn finish(self, file: &mut (impl Write + Seek), spec: &SinkSpec) -> io::Result<()> {
        let is_big = self.end + DIRECTORY_BYTES * self.pages.len() as u64 > u64::from(u32::MAX);
        let mut start = self.end;
        for (number, &page) in self.pages.iter().enumerate() {
            let is_last = number + 1 == self.pages.len();
            let bytes = directory(&fields(spec, page, is_big), start, is_last, is_big);
            file.write_all(&bytes)?;
            start += bytes.len() as u64;
        }
        file.rewind()?;
        file.write_all(if cfg!(target_endian = "little") { b"II" } else { b"MM" })?;
        file.write_all(bytemuck::cast_slice::<u16, u8>(if is_big { &[43, 8, 0] } else { &[42] }))?;
        file.write_all(&word(self.end, is_big))
    }
}

/// An offset or a count.
fn word(value: u64, is_big: bool) -> Vec<u8> {
    if is_big { value.to_ne_bytes().into() } else { (value as u32).to_ne_bytes().into() }
}

/// A tag, its type, its count of values, and their bytes.
type Field = (u16, u16, u64, Vec<u8>);

fn fields(spec: &SinkSpec, (start, length): (u64, u64), is_big: bool) -> Vec<Field> {
    let shorts = |tag, values: &[u16]| {
        (tag, SHORT, values.len() as u64, bytemuck::cast_slice(values).into())
    };
    let long = |tag, value: usize| (tag, LONG, 1, word(value as u64, false));
    let offset = |tag, value| (tag, if is_big { LONG8 } else { LONG }, 1, word(value, is_big));
    let density = |tag, value: f64| {
        (
            tag,
            RATIONAL,
            1,
            [word((value * 1e4).round() as u64, false), word(10_000, false)].concat(),
        )
    };
    let channels = u16::from(spec.color.channel_count());
    let mut fields = vec![
        long(256, spec.width),
        long(257, spec.height),
        shorts(258, &vec![spec.color.bits_per_pixel() / channels; channels.into()]),
        shorts(259, &[8]), // Deflate.
        shorts(262, &[if spec.color.has_color() { 2 } else { 1 }]),
        offset(273, start),
        shorts(277, &[channels]),
        long(278, spec.height), // All rows are one strip.
        offset(279, length),
        density(282, 1.0),
        density(283, spec.pixel_aspect),
        shorts(296, &[1]), // The densities have no unit.
        shorts(317, &[2]), // Samples are differences.
    ];
    if spec.color.has_alpha() {
        fields.push(shorts(338, &[2])); // The extra sample is alpha, not multiplied in.
    }
    fields
}

/// A page's description, to lie at `start`, followed by the values too long for their fields.
fn directory(fields: &[Field], start: u64, is_last: bool, is_big: bool) -> Vec<u8> {
    let word_bytes = if is_big { 8 } else { 4 };
    let mut bytes = if is_big {
        word(fields.len() as u64, true)
    } else {
        (fields.len() as u16).to_ne_bytes().into()
    };
    let overflow_start =
        start + (bytes.len() + fields.len() * (4 + 2 * word_bytes) + word_bytes) as u64;
    let mut overflow = Vec::new();
    for (tag, kind, count, values) in fields {
        bytes.extend([tag.to_ne_bytes(), kind.to_ne_bytes()].as_flattened());
        bytes.extend(word(*count, is_big));
        if values.len() <= word_bytes {
            bytes.extend(values.iter().chain(&[0; 8]).take(word_bytes));
        } else {
            bytes.extend(word(overflow_start + overflow.len() as u64, is_big));
            overflow.extend_from_slice(values);
        }
    }
    bytes.extend(word(if is_last { 0 } else { overflow_start + overflow.len() as u64 }, is_big));
    bytes.extend(overflow);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_past_4_gb_read_back() {
        let picture =
            DynamicImage::from(image::RgbImage::from_fn(3, 2, |x, y| [x as u8, y as u8, 9].into()));
        let spec = SinkSpec {
            width: 3,
            height: 2,
            color: picture.color(),
            fps: 1.0,
            pixel_aspect: 1.0,
            frames: 2,
        };
        let mut file = tempfile::tempfile().unwrap();
        let mut stack = Stack::start(&mut file).unwrap();
        stack.push(&mut file, &compress(&picture)).unwrap();
        // A hole stands for the pages between.
        stack.end = file.seek(io::SeekFrom::Start(1 << 32)).unwrap();
        stack.push(&mut file, &compress(&picture)).unwrap();
        stack.finish(&mut file, &spec).unwrap();

        file.rewind().unwrap();
        let mut decoder = tiff::decoder::Decoder::new(file).unwrap();
        decoder.next_image().unwrap();
        assert_eq!(decoder.read_image().unwrap().as_buffer(0).as_bytes(), picture.as_bytes());
        assert!(!decoder.more_images());
    }
}
