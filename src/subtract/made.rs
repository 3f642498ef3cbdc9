//! The models, tours and spans of a recording that are in memory, and what a frame still lacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::SegmentFit;
use super::kept::Kept;
use super::moving::{Span, Tour};
use crate::background::Model;
use crate::motion::SceneMap;

/// A segment, and the number of a stretch in it. If the camera is still, that is 0.
type Stretch = (usize, usize);

#[derive(Default)]
pub struct Made {
    pub models: Kept<Stretch, Model>,
    /// By segment.
    pub tours: Kept<usize, Tour>,
    /// By segment and first frame.
    pub spans: Kept<(usize, usize), Span>,
    /// The segments that have no tour, each with its place in the scene if the camera has turned.
    pub still: BTreeMap<usize, Option<SceneMap>>,
    /// By segment and first frame.
    pub fits: BTreeMap<(usize, usize), SegmentFit>,
    /// Counts repeated fits of a segment too.
    #[cfg(test)]
    pub fits_made: usize,
}

/// The next thing to make for a frame's background, in a segment.
pub enum Need {
    Survey,
    Rest(Arc<Tour>),
    Span(Arc<Tour>),
}

/// Keeps what was made for a frame in memory until the rest is.
pub type Held = Arc<dyn Send + Sync>;

impl Made {
    /// `None` if the camera is still throughout the segment.
    pub fn tour(&self, segment: usize) -> Result<Option<Arc<Tour>>, (usize, Need)> {
        match self.still.contains_key(&segment) {
            true => Ok(None),
            false => self.tours.get(&segment).map(Some).ok_or((segment, Need::Survey)),
        }
    }

    /// `None` if the camera moves at that frame.
    pub fn model(&self, segment: usize, index: usize) -> Result<Option<Arc<Model>>, (usize, Need)> {
        let (stretch, need) = match self.tour(segment)? {
            None => (0, Need::Survey),
            Some(tour) if tour.stretches[tour.stretch_at(index)].moves => return Ok(None),
            Some(tour) => (tour.stretch_at(index), Need::Rest(tour)),
        };
        self.models.get(&(segment, stretch)).map(Some).ok_or((segment, need))
    }

    pub fn insert(
        &mut self,
        stretch: Stretch,
        first: usize,
        model: Model,
        fit: SegmentFit,
    ) -> Held {
        #[cfg(test)]
        (self.fits_made += 1);
        self.fits.insert((stretch.0, first), fit);
        self.models.insert(stretch, model)
    }
}
