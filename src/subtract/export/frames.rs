//! The outputs that hold a picture for each frame.

use std::path::Path;

use image::DynamicImage;

use super::output::extension;
use crate::media::{Finished, Prepared, Sink, SinkSpec, SourceInfo, Stamp};
use crate::staged::{Replace, StagedFile};
use crate::subtract::{Error, ModelBlend, Picture, SplitFrame};
use crate::table::NpyWriter;

pub struct FrameWriter {
    picture: Picture,
    target: Target,
}

enum Target {
    Pictures(Box<Sink>),
    Array(std::sync::Mutex<NpyWriter>),
}

/// A frame that is ready to be written in its turn.
pub enum Encoded {
    Picture(Prepared),
    Values(Vec<f32>),
}

impl FrameWriter {
    pub fn create(
        picture: Picture,
        path: &Path,
        info: &SourceInfo,
        frames: usize,
        every: usize,
        replace: &Replace,
    ) -> Result<Self, Error> {
        let ((width, color), height) = (picture.layout(&info.format), info.format.height);
        let has_values = matches!(picture, Picture::Background | Picture::Sparse);
        let target = if has_values && extension(path) == "npy" {
            let shape = [frames, height, width, 3];
            let shape = &shape[..if info.format.colour { 4 } else { 3 }];
            Target::Array(NpyWriter::new(StagedFile::create(path, replace)?, shape)?.into())
        } else {
            let (fps, pixel_aspect) = (info.fps / every as f64, info.pixel_aspect);
            let spec = SinkSpec { width, height, color, fps, pixel_aspect, frames };
            Target::Pictures(Sink::create(path, &spec, replace)?.into())
        };
        Ok(Self { picture, target })
    }

    /// The part of writing that any thread can do, in any order.
    pub fn encode(
        &self,
        stamp: &Stamp,
        parts: &SplitFrame,
        background: &ModelBlend,
    ) -> Result<Encoded, Error> {
        if let Target::Pictures(sink) = &self.target {
            return Ok(Encoded::Picture(sink.prepare(stamp, &parts.picture(self.picture))?));
        }
        let mut values = match background.exact(&parts.frame) {
            Some(samples) => parts.frame.planes.format.unrounded_pixels(&samples),
            None => values_of(&parts.picture(Picture::Background)),
        };
        if self.picture == Picture::Sparse {
            for (value, original) in values.iter_mut().zip(values_of(&parts.original())) {
                *value = original - *value;
            }
        }
        Ok(Encoded::Values(values))
    }

    /// `is_again` says that an earlier try has written this frame.
    pub fn push(&self, encoded: Encoded, is_again: bool) -> Result<(), Error> {
        match (&self.target, encoded) {
            (Target::Pictures(sink), Encoded::Picture(it)) if is_again => sink.push_again(it)?,
            (Target::Pictures(sink), Encoded::Picture(prepared)) => sink.push(prepared)?,
            (Target::Array(writer), Encoded::Values(values)) => {
                writer.lock().expect("one thread appends").append(&values)?
            }
            _ => unreachable!("each writer gets back what it encoded"),
        }
        Ok(())
    }

    /// The bytes written so far. Those of an array are known, and checked, before it starts.
    pub fn size(&self) -> u64 {
        if let Target::Pictures(sink) = &self.target { sink.size() } else { 0 }
    }

    pub fn finish(self) -> Result<Finished, Error> {
        Ok(match self.target {
            Target::Pictures(sink) => sink.finish()?,
            Target::Array(writer) => {
                writer.into_inner().expect("one thread appends").finish()?.into()
            }
        })
    }
}

fn values_of(picture: &DynamicImage) -> Vec<f32> {
    match picture.as_flat_samples_u16() {
        Some(deep) => deep.samples.iter().copied().map(f32::from).collect(),
        None => picture.as_bytes().iter().copied().map(f32::from).collect(),
    }
}
