//! What a tracker is told, and why it may refuse.

use super::tuning::link::{LIVE_LOOKAHEAD, LOOKAHEAD};
use crate::mask::Region;

/// The most objects in one frame that can be tracked.
pub const MAX_OBJECTS: usize = 2000;
/// The most individuals, in all regions together.
const MAX_INDIVIDUALS: usize = MAX_OBJECTS;
/// The most individuals that may start in one object. Telling them apart takes time by the square of
/// their number.
pub(super) const MAX_IN_ONE_OBJECT: usize = 200;
const MAX_LOOKAHEAD: usize = 1000;

/// How a [`Tracker`](super::Tracker) follows objects.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrackSettings {
    /// Exactly so many are in view throughout, those in `regions` included. With `None`, objects
    /// come and go.
    pub individuals: Option<usize>,
    /// Regions that each hold a fixed number, such as the wells of a plate. Where they overlap, the
    /// smallest has the pixel.
    pub regions: Vec<(Region, usize)>,
    /// The later frames that are seen before a frame's identities are settled.
    pub lookahead: usize,
}

impl Default for TrackSettings {
    fn default() -> Self {
        Self { individuals: None, regions: Vec::new(), lookahead: LOOKAHEAD }
    }
}

impl TrackSettings {
    /// Settles each frame after a few more, at some cost in swapped identities.
    pub fn live() -> Self {
        Self { lookahead: LIVE_LOOKAHEAD, ..Self::default() }
    }

    /// The number in each arena: in each of the regions, and then in the rest of the picture.
    pub(super) fn counts(&self) -> Result<Vec<Option<usize>>, TrackError> {
        if self.lookahead > MAX_LOOKAHEAD {
            return Err(TrackError::Lookahead(self.lookahead));
        }
        self.regions.iter().try_for_each(|(it, _)| it.check()).map_err(TrackError::Region)?;
        let counts = self.regions.iter().map(|&(_, count)| count);
        let in_regions = counts.clone().fold(0, usize::saturating_add);
        let all = self.individuals.unwrap_or(in_regions);
        if all > MAX_INDIVIDUALS || self.individuals == Some(0) {
            return Err(TrackError::Individuals(all));
        }
        if all < in_regions {
            return Err(TrackError::FewerThanInRegions { all, in_regions });
        }
        Ok(counts.map(Some).chain([self.individuals.map(|all| all - in_regions)]).collect())
    }
}

/// Why objects could not be tracked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TrackError {
    /// A frame has more objects than can be tracked.
    #[error(
        "frame {frame} has {found} objects, and at most {MAX_OBJECTS} can be tracked: drop small \
         ones with the setting `min-area`, or keep the largest with the setting `max-objects`"
    )]
    TooManyObjects {
        /// Counted from 1.
        frame: usize,
        /// The number of its objects.
        found: usize,
    },
    /// The first objects that are found are far too few for the number of individuals.
    #[error(
        "{individuals} individuals would start in one object of frame {frame}, and at most \
         {MAX_IN_ONE_OBJECT} can: check their number, or start where they are apart with the setting \
         `start`"
    )]
    Crowded {
        /// Counted from 1.
        frame: usize,
        /// The largest object's share of the individuals.
        individuals: usize,
    },
    /// The number of individuals is out of range.
    #[error("the setting `individuals` comes to {0} in all: give 1 to {MAX_INDIVIDUALS}")]
    Individuals(usize),
    /// The regions hold more individuals than the whole picture.
    #[error(
        "the setting `individuals` is {all}, but the regions' own counts add up to {in_regions}: \
         give the number in the whole picture, or leave it out"
    )]
    FewerThanInRegions {
        /// The number in the whole picture.
        all: usize,
        /// The sum of the regions' counts.
        in_regions: usize,
    },
    /// A region has a bad name or bad corners. The text says which.
    #[error("{0}")]
    Region(String),
    /// The lookahead is too long.
    #[error("the lookahead is {0} frames: give at most {MAX_LOOKAHEAD}")]
    Lookahead(usize),
    /// A frame's time is not a number, or is earlier than the one before.
    #[error("frame {frame} has the time {time_s} s: give frames in order of time")]
    Time {
        /// Counted from 1.
        frame: usize,
        /// The time that was given.
        time_s: f64,
    },
    /// A mask or a frame differs in size from the first frame.
    #[error("a frame or mask is {}×{}, where {}×{} is needed", found.0, found.1, expected.0, expected.1)]
    OtherSize {
        /// Width and height.
        expected: (usize, usize),
        /// Width and height.
        found: (usize, usize),
    },
}
