//! A few frames of a moving camera, with all the others that their backgrounds come from.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Weak};

use rayon::prelude::*;

use super::Tour;
use crate::background::Estimate;
use crate::image::Frame;
use crate::motion::{Picture, REACH, Study};
use crate::progress::Monitor;
use crate::subtract::Error;
use crate::subtract::clip::{ClipReader, Keep};

/// By frame. One that cannot be registered has none.
pub type Studies = BTreeMap<usize, Option<Arc<Study>>>;

#[derive(Debug)]
pub struct Span {
    pub tour: Arc<Tour>,
    studies: Studies,
}

impl Span {
    /// A frame from outside the span, which the window shows while it waits, is marked.
    pub fn estimate(&self, frame: &Frame) -> Estimate {
        let Tour { route, keys, levels, .. } = &*self.tour;
        let study_of = |index| self.studies.get(&index)?.as_deref();
        let separation = route.separate(frame.index, &frame.planes, keys, study_of);
        Estimate::moving(&frame.planes, separation, route.scene_map(frame.index), *levels)
    }
}

/// Keeps what one span shares with the next, so that a pass reads and studies each frame once.
#[derive(Default)]
pub struct SpanReader {
    tour: Weak<Tour>,
    reader: Option<ClipReader>,
    pictures: BTreeMap<usize, Picture>,
    studies: Studies,
}

impl SpanReader {
    pub fn read(
        &mut self,
        tour: &Arc<Tour>,
        frames: Range<usize>,
        monitor: &dyn Monitor,
    ) -> Result<Span, Error> {
        if !self.tour.ptr_eq(&Arc::downgrade(tour)) {
            *self = Self { tour: Arc::downgrade(tour), ..Self::default() };
        }
        let (route, keys) = (&tour.route, tour.studied_keys(monitor)?);
        let layers = frames.clone().flat_map(|index| route.layers(index, &tour.keys));
        let wanted = BTreeSet::from_iter(layers.map(|(layer, _)| layer).chain(frames.clone()));
        self.studies.retain(|index, _| {
            wanted.contains(index) || (frames.end..frames.end + REACH).contains(index)
        });
        self.pictures.retain(|index, _| {
            (frames.start.saturating_sub(8)..frames.end + REACH).contains(index)
        });

        let is_new = |index: &usize| !keys.contains_key(index) && !self.studies.contains_key(index);
        let new = Vec::from_iter(wanted.iter().copied().filter(is_new));
        // The frames in between are needed soon, and going back for them would take a seek.
        let last = new
            .last()
            .map_or(0, |last| route.neighbours(*last).into_iter().fold(*last, usize::max));
        let studied = self.study(tour, &new, frames.start..last, monitor)?;
        self.studies.extend(studied);
        let study_of =
            |index: usize| keys.get(&index).or(self.studies.get(&index)).cloned().flatten();
        Ok(Span {
            tour: Arc::clone(tour),
            studies: wanted.into_iter().map(|at| (at, study_of(at))).collect(),
        })
    }

    /// For frames that share nothing with those that follow.
    pub(super) fn study_apart(
        &mut self,
        tour: &Tour,
        frames: &[usize],
        monitor: &dyn Monitor,
    ) -> Result<Studies, Error> {
        self.pictures.clear();
        self.study(tour, frames, 0..0, monitor)
    }

    fn study(
        &mut self,
        tour: &Tour,
        frames: &[usize],
        also_read: Range<usize>,
        monitor: &dyn Monitor,
    ) -> Result<Studies, Error> {
        let route = &tour.route;
        let with_neighbours = |&index: &usize| route.neighbours(index).into_iter().chain([index]);
        let reader = match &mut self.reader {
            Some(reader) => reader,
            unopened => unopened.insert(tour.clip.reader()?),
        };
        for index in BTreeSet::from_iter(frames.iter().flat_map(with_neighbours).chain(also_read)) {
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            if let std::collections::btree_map::Entry::Vacant(place) = self.pictures.entry(index) {
                place.insert(route.reduction.picture(&reader.read(index, Keep::No)?.planes));
            }
        }
        let pictures = &self.pictures;
        let study =
            |&index: &usize| (index, route.study(index, |at| pictures.get(&at)).map(Arc::new));
        Ok(frames.par_iter().with_max_len(1).map(study).collect())
    }
}
