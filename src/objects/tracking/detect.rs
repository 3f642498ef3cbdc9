//! A frame's objects, in the form that tracking needs.

use super::TrackSettings;
use crate::background::Estimate;
use crate::image::Planes;
use crate::mask::Mask;
use crate::objects::Object;

/// What a tracker needs of one frame. The default has nothing in view.
#[derive(Debug, Clone, Default)]
pub struct Detections {
    pub(super) objects: Vec<Object>,
    pub(super) to_source: (f64, f64),
}

/// Makes [`Detections`], on any thread and in any order.
#[derive(Debug, Clone)]
pub struct Detector {
    pub(super) size: (usize, usize),
    to_source: (f64, f64),
}

impl Detector {
    pub fn new(_: &TrackSettings, size: (usize, usize), source_size: (usize, usize)) -> Self {
        let to_source =
            (source_size.0 as f64 / size.0 as f64, source_size.1 as f64 / size.1 as f64);
        Self { size, to_source }
    }

    pub fn detect(&self, _: &Planes, _: &Estimate, mask: &Mask) -> Detections {
        Detections { objects: mask.objects(), to_source: self.to_source }
    }
}
