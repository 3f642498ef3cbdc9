//! JPEGs, as a camera would store a generated scene.

use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;

use crate::media::MediaError;

/// `quality` runs from 1 to 100.
pub fn encode_jpeg(picture: &RgbImage, quality: u8) -> Result<Vec<u8>, MediaError> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, quality)
        .encode_image(picture)
        .map_err(|cause| MediaError::Encoding(cause.to_string()))?;
    Ok(bytes)
}
