//! Numbered pictures, whether they are files or the planes of a stack. Some may be broken.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use image::{DynamicImage, ImageFormat};

use super::axes::{Axes, Selection, T, choose};
use super::fault::Fault;
use super::page::Pixels;
use super::scale::Scale;
use super::stack::Stack;
use super::{file, tiff};
use crate::image::{Samples, image_of};
use crate::media::ReadOptions;

pub enum Store {
    Files(Vec<PathBuf>),
    Stack(Stack, Selection),
}

pub struct Sequence {
    pub store: Store,
    options: ReadOptions,
    /// Measured when a picture first needs it.
    scale: OnceLock<Scale>,
    /// The channel and slice, in its OME-TIFF set, of the first file that was read.
    origin: OnceLock<[usize; 2]>,
}

impl Sequence {
    pub fn new(store: Store, options: &ReadOptions) -> Self {
        Self { store, options: options.clone(), scale: OnceLock::new(), origin: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        match &self.store {
            Store::Files(files) => files.len(),
            Store::Stack(_, selection) => selection.frames.len(),
        }
    }

    /// The file of a picture that has one to itself.
    pub fn file(&self, unit: usize) -> Option<&Path> {
        let Store::Files(files) = &self.store else { return None };
        Some(&files[unit])
    }

    pub fn file_name(&self, unit: usize) -> Option<String> {
        Some(self.file(unit)?.file_name()?.to_string_lossy().into())
    }

    /// A picture in grey or RGB.
    pub fn load(&self, unit: usize) -> Result<DynamicImage, Fault> {
        Ok(match self.pixels(unit)? {
            Pixels::Direct(image) => image,
            Pixels::Unscaled(values, size) => {
                image_of(Samples::U16(self.scale().apply(&values)), size)
            }
        })
    }

    fn scale(&self) -> &Scale {
        let values = |unit| match self.pixels(unit) {
            Ok(Pixels::Unscaled(values, _)) => Some(values),
            _ => None,
        };
        self.scale.get_or_init(|| Scale::of_pages(self.len(), values))
    }

    fn pixels(&self, unit: usize) -> Result<Pixels, Fault> {
        match &self.store {
            Store::Stack(stack, selection) => stack.frame(selection, unit),
            // A refusal names the file, not its folder.
            Store::Files(files) => self.pixels_of(&files[unit]).map_err(|fault| match fault {
                Fault::Refused(_) => fault.into_error(&files[unit]).into(),
                _ => fault,
            }),
        }
    }

    /// For a file that is one frame.
    fn pixels_of(&self, path: &Path) -> Result<Pixels, Fault> {
        if file::sniff(path) != Some(ImageFormat::Tiff) {
            choose("slice", 1, self.options.slice)?;
            return file::load(path)?.pixels(self.options.channel, None);
        }
        let stack = tiff::open(path)?;
        let Axes { shape, origin, .. } = stack.axes;
        let is_unchosen = self.options.channel.or(self.options.slice).is_none();
        if shape.sizes[T] > 1 || (is_unchosen && shape.is_recording()) {
            let reason = "it is a stack of several frames; open it on its own, not its folder";
            return Err(Fault::Refused(reason.into()));
        }
        if *self.origin.get_or_init(|| origin) != origin {
            let reason = "it holds another channel or slice than the first file does; give each \
                          channel and slice a folder of its own";
            return Err(Fault::Refused(reason.into()));
        }
        stack.frame(&stack.axes.select(&self.options, false)?, 0)
    }
}
