//! Numbered pictures, whether they are files or the pages of a stack.

use std::path::PathBuf;

use image::DynamicImage;

use super::stack::{Levels, Stack, StackReader};
use super::{Fault, file};

pub enum Store {
    Files(Vec<PathBuf>),
    Stack(Stack),
}

/// Some of its pictures may be broken.
pub struct Album {
    pub store: Store,
    levels: Levels,
}

impl Album {
    pub fn new(store: Store) -> Self {
        let album = Self { store, levels: Levels::default() };
        Self { levels: album.measure_levels(), ..album }
    }

    pub fn len(&self) -> usize {
        match &self.store {
            Store::Files(files) => files.len(),
            Store::Stack(stack) => stack.len(),
        }
    }

    /// `open` keeps a stack's file from one call to the next.
    pub fn load(&self, unit: usize, open: &mut Option<StackReader>) -> Result<DynamicImage, Fault> {
        match &self.store {
            Store::Files(files) => file::load(&files[unit], self.levels),
            Store::Stack(stack) => Ok(stack.page(unit, open)?.into_image(self.levels)),
        }
    }

    /// The range of floating-point and signed TIFF data, from pictures spread over the footage.
    fn measure_levels(&self) -> Levels {
        let mut open = None;
        let mut page = |unit: usize| match &self.store {
            Store::Files(files) => Stack::open(&files[unit]).ok()?.page(0, &mut None).ok(),
            Store::Stack(stack) => stack.page(unit, &mut open).ok(),
        };
        let step = self.len().div_ceil(32);
        let pages = (0..self.len()).step_by(step).filter_map(&mut page);
        Levels::covering(pages.map_while(|page| page.extremes()))
    }

    pub fn file_name(&self, unit: usize) -> Option<String> {
        let Store::Files(files) = &self.store else { return None };
        Some(files[unit].file_name()?.to_string_lossy().into())
    }
}
