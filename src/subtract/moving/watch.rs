//! Shows a segment's sample to the lookout while it is being read.

use std::ops::Range;
use std::sync::Arc;

use crate::background::reduction_for;
use crate::image::Frame;
use crate::motion::Lookout;
use crate::subtract::Error;

/// Frames between two that are shown. Closer ones add cost, and tell no more.
const GAPS: std::ops::RangeInclusive<usize> = 4..=12;
/// The frames that are shown of a segment, within those gaps.
const FRAMES: usize = 30;

/// The default looks at nothing.
#[derive(Default)]
pub struct Watch {
    /// Those that may still be shown.
    frames: Range<usize>,
    gap: usize,
    lookout: Option<Lookout>,
}

impl Watch {
    pub fn new(frames: Range<usize>, is_on: bool) -> Self {
        let gap = (frames.len() / FRAMES).clamp(*GAPS.start(), *GAPS.end());
        Self { frames: if is_on { frames } else { 0..0 }, gap, lookout: None }
    }

    /// `read` gives a frame that the lookout asks for, if it comes before the sample's `next`.
    pub fn see(
        &mut self,
        frame: &Arc<Frame>,
        next: Option<usize>,
        mut read: impl FnMut(usize) -> Result<Arc<Frame>, Error>,
    ) -> Result<(), Error> {
        if !self.frames.contains(&frame.index) {
            return Ok(());
        }
        let new = || Lookout::new(reduction_for(&frame.planes.format, &frame.planes.samples).0);
        let lookout = self.lookout.get_or_insert_with(new);
        lookout.see(frame);
        while let Some(wish) = lookout.wish().filter(|&wish| wish < next.unwrap_or(self.frames.end))
        {
            lookout.see(&read(wish)?);
        }
        self.frames.start = lookout.wish().unwrap_or(frame.index + self.gap);
        Ok(())
    }

    pub fn suspects(&self) -> bool {
        self.lookout.as_ref().is_some_and(Lookout::suspects)
    }
}
