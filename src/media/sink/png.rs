//! Quick PNGs that can be told from other programs'.

use std::io::Read;
use std::path::Path;

use image::DynamicImage;

use crate::media::MediaError;

/// The type and content of the chunk that follows the header in each of our PNGs.
const SIGNATURE: &[u8] = b"tEXtSoftware\0Backplate";
/// The magic number, the header chunk and the next chunk's length come before it.
const SIGNATURE_OFFSET: usize = 8 + 25 + 4;

/// Encodes an 8- or 16-bit picture, favouring speed over size.
pub fn encode_png(picture: &DynamicImage) -> Result<Vec<u8>, MediaError> {
    encode(picture).map_err(|cause| MediaError::Encoding(cause.to_string()))
}

fn encode(picture: &DynamicImage) -> Result<Vec<u8>, png::EncodingError> {
    let color = picture.color();
    let is_wide = color.bytes_per_pixel() > color.channel_count();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(match (color.has_color(), color.has_alpha()) {
        (false, false) => png::ColorType::Grayscale,
        (false, true) => png::ColorType::GrayscaleAlpha,
        (true, false) => png::ColorType::Rgb,
        (true, true) => png::ColorType::Rgba,
    });
    encoder.set_depth(if is_wide { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_deflate_compression(png::DeflateCompression::FdeflateUltraFast);
    // The compressor is quick on zeros, and this filter leaves only a mask's edges non-zero.
    encoder.set_filter(png::Filter::Up);
    let mut writer = encoder.write_header()?;
    writer.write_chunk(png::chunk::tEXt, &SIGNATURE[4..])?;
    if is_wide {
        let samples = picture.as_bytes().as_chunks().0.iter();
        let big_endian: Vec<_> =
            samples.map(|&value| u16::from_ne_bytes(value).to_be_bytes()).collect();
        writer.write_image_data(big_endian.as_flattened())?;
    } else {
        writer.write_image_data(picture.as_bytes())?;
    }
    writer.finish()?;
    Ok(bytes)
}

/// Whether [`encode_png`] made the file.
pub fn is_ours(path: &Path) -> bool {
    let mut head = [0; SIGNATURE_OFFSET + SIGNATURE.len()];
    path.extension().is_some_and(|extension| extension == "png")
        && path.symlink_metadata().is_ok_and(|entry| entry.is_file())
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && head.ends_with(SIGNATURE)
}
