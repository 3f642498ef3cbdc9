//! Footage whose frames a caller supplies by index.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use image::DynamicImage;

use super::error::check_size;
use super::index::{Cursor, Footage, Index, Opened, Picture, Scan, picture_of};
use super::resize::resize;
use super::{DEFAULT_FPS, Damage, MediaError, ReadOptions, SourceInfo, Timeline};
use crate::image::{Format, Pixels};

/// Over 46 days at 25 frames a second. Each frame takes 24 bytes of index.
const MAX_FRAMES: usize = 100_000_000;

type ReadFrame = dyn FnMut(usize) -> Result<Pixels, String> + Send;

/// Frames of one size and kind of pixel.
#[derive(Clone)]
pub struct SuppliedFrames {
    pub count: usize,
    pub size: (usize, usize),
    /// A fit and the pass read at the same time, and the supplier may be one decoder that seeks.
    pub read: Arc<Mutex<ReadFrame>>,
}

impl fmt::Debug for SuppliedFrames {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} frames of {}×{}", self.count, self.size.0, self.size.1)
    }
}

impl SuppliedFrames {
    /// What messages say in place of a file's name.
    pub(super) fn name() -> &'static Path {
        Path::new("the recording")
    }

    pub(super) fn open(&self, options: &ReadOptions) -> Result<Opened, MediaError> {
        let refuse = |reason: &str| Err(MediaError::unreadable(Self::name(), reason));
        if !(1..=MAX_FRAMES).contains(&self.count) {
            return refuse(&format!("it has {} frames; give 1 to {MAX_FRAMES}", self.count));
        }
        if options.channel.or(options.slice).is_some() {
            return refuse(
                "its frames are taken as they are supplied; leave out the setting `channel` and \
                 the setting `slice`",
            );
        }
        check_size(Self::name(), self.size)?;
        let native = Format::of_image(&self.image(0)?);
        let info = SourceInfo {
            format: options.working_format(native),
            source_size: self.size,
            pixel_aspect: 1.0,
            fps: options.fps.unwrap_or(DEFAULT_FPS),
            codec: "memory".into(),
            estimated_frames: Some(self.count),
            rotation: 0,
            mirrored: false,
        };
        Ok((Arc::new(Supplied { frames: self.clone(), native, info: info.clone() }), info))
    }

    fn image(&self, index: usize) -> Result<DynamicImage, MediaError> {
        let pixels = self.read.lock().unwrap_or_else(PoisonError::into_inner)(index);
        let pixels = pixels.map_err(|cause| fault(index, cause))?;
        pixels.into_image(self.size).map_err(|cause| fault(index, cause))
    }
}

fn fault(index: usize, cause: impl fmt::Display) -> MediaError {
    MediaError::unreadable(SuppliedFrames::name(), format!("frame {}: {cause}", index + 1))
}

struct Supplied {
    frames: SuppliedFrames,
    /// That of the first frame.
    native: Format,
    info: SourceInfo,
}

impl Supplied {
    fn picture(&self, index: usize, exact: bool) -> Result<Picture, MediaError> {
        let (image, format) = (self.frames.image(index)?, &self.info.format);
        if Format::of_image(&image) != self.native {
            return Err(fault(index, "it has another kind of pixel than the first; convert it"));
        }
        Ok(picture_of(resize(image, (format.width, format.height)), format, exact))
    }
}

impl Footage for Supplied {
    fn index(self: Arc<Self>, _: bool, _: &Scan) -> Result<Index, MediaError> {
        let count = self.frames.count;
        Ok(Index {
            timeline: Arc::new(Timeline::even(count, self.info.fps)),
            units: (0..count).collect(),
            damage: Damage::default(),
            thorough: true,
            open_cursor: Box::new(move |access| {
                Ok(Box::new(SuppliedCursor { footage: Arc::clone(&self), exact: access.exact }))
            }),
        })
    }

    fn first(&self, exact: bool) -> Result<Picture, MediaError> {
        self.picture(0, exact)
    }
}

/// It never reads ahead on other threads: the supplier may be a decoder, which is slow to seek.
struct SuppliedCursor {
    footage: Arc<Supplied>,
    exact: bool,
}

impl Cursor for SuppliedCursor {
    fn read(&mut self, index: usize) -> Result<Option<Picture>, MediaError> {
        self.footage.picture(index, self.exact).map(Some)
    }
}
