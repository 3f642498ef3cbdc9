//! The constants of counts and measurements. A body's size is the square root of its area.

/// In seconds. Times that differ by less are the same, but for rounding.
pub const ROUNDING_S: f64 = 1e-6;

/// A body stays while its centre keeps within a radius of its mean place. The radius is this many
/// times the mean second difference of its places, which for white noise is 6 standard deviations.
pub const STAY_JITTERS: f64 = 2.0;
/// The frames over which that mean is taken.
pub const JITTER_FRAMES: usize = 25;
/// The least radius, in pixels and in body sizes. Grooming and breathing move a centre smoothly, so
/// they do not show as jitter.
pub const LEAST_STAY: (f64, f64) = (1.5, 0.1);
/// The largest radius, likewise. True darts and turns must not widen it without limit.
pub const LARGEST_STAY: (f64, f64) = (4.0, 0.4);
/// The fewest frames in a rest. In a time-lapse, every single frame lasts long enough for one.
pub const FEWEST_REST_FRAMES: usize = 3;
/// The cosine of the least turn that is a corner, which a stay's mean would cut.
pub const CORNER_COSINE: f64 = 0.5;

/// In body sizes. Only a centre that has been this far outside a region enters it anew.
pub const EXIT_MARGIN: f64 = 0.25;
/// In body sizes. A correction applies to the nearest track within this distance of its place.
pub const SWAP_REACH: f64 = 1.5;

/// The most cells along a side of a heat map.
pub const HEAT_CELLS: f64 = 1024.0;
