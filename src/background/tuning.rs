//! The numbers that tune a fit and a projection, by stage.
//!
//! A *level* is one grey level (see [`Levels`](super::Levels)), a *cell* is a pixel of a thumbnail,
//! a *probe* is a pixel that is read in place of many, and a *share* runs from 0 to 1.

/// Which frames and pixels are looked at.
pub mod sampling {
    /// Frames in a fit. More hardly changes a background.
    pub const DEFAULT_FRAMES: usize = 120;
    /// Bytes. Large frames get a smaller sample, to stay within this.
    pub const DEFAULT_BYTES: usize = 300_000_000;
    /// Frames. Fewer do not show what lies behind the objects.
    pub const FEWEST_FRAMES: usize = 16;
    /// Cells in a thumbnail, which bounds the cost of preparing at any frame size.
    pub const MAX_CELLS: usize = 80_000;
    /// Frames in a median picture. More would only cost time.
    pub const FRAMES_IN_MEDIAN: usize = 31;
}

/// The grey level.
pub mod levels {
    /// Levels from a scene's darkest to its brightest parts, as in well-exposed 8-bit video.
    pub const CONTRAST_LEVELS: f32 = 220.0;
    /// Levels added to both sides of a ratio, so that it is stable near black.
    pub const PEDESTAL: f32 = 8.0;
    /// Probes of each frame, enough for its 0.1% quantiles.
    pub const PROBES_PER_FRAME: usize = 2048;
}

/// Leaving out blank frames.
pub mod blank {
    /// Probes of each frame.
    pub const PROBES: usize = 256;
    /// Share of the usual contrast. A frame with less may be blank.
    pub const BLANK_CONTRAST: f32 = 0.1;
}

/// Telling states of the scene apart, and frames that none explains.
pub mod states {
    /// Probes of each frame.
    pub const PROBES: usize = 400;
    /// Levels of Y, U and V within which two probes are alike, beside the noise.
    pub const TOLERANCE: [f32; 3] = [5.0, 3.0, 3.0];
    /// Levels. What is darker looks much the same in any light.
    pub const BLACK_LEVELS: f32 = 20.0;
    /// Share of the probes, beyond chance, that two frames of one state have alike. Few objects
    /// leave less of the picture uncovered.
    pub const LEAST_ALIKE: f32 = 0.2;
    /// Share of the probes that is enough whatever the chance, as on a bare floor.
    pub const SURELY_ALIKE: f32 = 0.5;
    /// Weight of a frame's distance from a state's usual picture. It decides between states that fit
    /// equally well.
    pub const DISTANCE_WEIGHT: f32 = 0.1;
    /// Sampled frames. Fewer cannot tell objects from the background, and stay in the main state.
    pub const FEWEST_FRAMES: usize = 4;
    /// States in a segment. Each takes the memory of a model.
    pub const MOST_STATES: usize = 4;
    /// Frames of a state with which another frame is compared, to tell if it shows the same view.
    pub const FRAMES_COMPARED: usize = 5;
    /// States that are known again when they return.
    pub const MOST_REMEMBERED: usize = 64;
    /// Share of the probes, beyond chance, that a frame has in common with its background. With less
    /// it is marked. Even leaves that brush the lens leave more.
    pub const LEAST_EXPLAINED: f32 = 0.08;
    /// Multiples of the typical energy that are tolerated in that comparison.
    pub const NOISE_MULTIPLE: f32 = 2.0;
    /// Levels of contrast. Only in a scene with more can a frame be told to be blank.
    pub const LEAST_CONTRAST: f32 = 30.0;
    /// Pixels. A smaller shift is no bump.
    pub const SMALLEST_BUMP: f32 = 1.0;
    /// Frames for which a camera is still before and after a bump. A shake has no such pauses.
    pub const STEADY_FRAMES: usize = 10;
}

/// Finding black borders and clipped highlights.
pub mod unobserved {
    /// Probes of a row or column.
    pub const PROBES: usize = 48;
    /// Levels. A border is black, but for the codec's ringing.
    pub const BORDER_LEVELS: f32 = 10.0;
    /// Levels that a third of the picture has just inside a border.
    pub const LIT_LEVELS: f32 = 20.0;
    /// Share of the width or height. Something wider is more likely an object close to the lens.
    pub const WIDEST_BORDER: f32 = 0.15;
    /// Share of white, in luma. One of red, green and blue is often clipped above it.
    pub const CLIPPED_SHARE: f32 = 0.92;
}

/// Measuring the camera's motion.
pub mod align {
    /// Tiles of the picture. Each gives at most one edge, so that the edges are spread out.
    pub const TILES: usize = 900;
    /// Edges. Fewer cannot fix six parameters robustly.
    pub const FEWEST_EDGES: usize = 24;
    /// Share of the width, or else the height, over which the middle four fifths of them must lie.
    pub const LEAST_SPREAD: f32 = 0.45;
    /// Levels a cell. A weaker gradient may be noise.
    pub const WEAKEST_EDGE: f32 = 1.5;
    /// Cells. A smaller shift is within the error of measuring.
    pub const SMALLEST_SHIFT: f32 = 0.12;
    /// Share of the diagonal. A larger shift is a pan, not a shake.
    pub const LARGEST_SHAKE: f32 = 0.1;
    /// Share of the mismatch without motion. A motion must leave less to be accepted.
    pub const REQUIRED_MISMATCH: f32 = 0.8;
    /// Share of the edges that keep their direction. In another view a quarter do, by chance.
    pub const FEWEST_MATCHING_EDGES: f32 = 0.4;
    /// The same share, that a shift above a shake must reach. Waves can match a wild motion.
    pub const MATCHING_EDGES_IF_FAR: f32 = 0.7;
}

/// The quick test that the camera is still.
pub mod landmarks {
    /// Cells from an edge to the readings on either side, which puts them past its blur.
    pub const REACH: usize = 2;
    /// Levels across an edge. The position of a weaker one is too noisy.
    pub const WEAKEST_RISE: f32 = 4.0;
    /// Factor. If an edge's contrast changes by more, an object hides it.
    pub const LARGEST_GAIN: f32 = 2.0;
    /// Share of the landmarks. With fewer in view, the full alignment decides.
    pub const FEWEST_VISIBLE: f32 = 0.7;
    /// Landmarks in a group, for its median shift to be reliable.
    pub const FEWEST_IN_GROUP: usize = 6;
}

/// Telling light from objects.
pub mod light {
    /// Blocks along the picture's longer side. Light is taken to be even within one.
    pub const BLOCKS_ACROSS: usize = 24;
    /// Share of the picture. Objects of one gain are smaller than this, and patches of light larger.
    pub const SMALLEST_PATCH: f32 = 0.1;
    /// Log gain. Neighbouring blocks that differ by less belong to one patch.
    pub const GAIN_STEP: f32 = 0.12;
    /// The same for chroma, in levels.
    pub const TINT_STEP: f32 = 4.0;
    /// Squared levels. A block with less variance has no texture, only noise.
    pub const NOISE_VARIANCE: f32 = 3.0;
    /// Log gain. A stronger change is light only if it covers most of the picture; else it is an
    /// object, such as a dark coat.
    pub const STRONG_LOG_GAIN: f32 = 0.9;
    /// Share of the picture that counts as most of it.
    pub const MOST_OF_PICTURE: f32 = 0.7;
    /// Log gain. Where there is no texture, a larger change is taken for an object.
    pub const MILD_LOG_GAIN: f32 = 0.45;
}

/// Comparing thumbnails with the plate.
pub mod plate {
    /// Levels of Y, U and V that are tolerated where there is no noise.
    pub const TOLERANCE: [f32; 3] = [7.0, 4.0, 4.0];
    /// Standard deviations of the noise that are tolerated as well.
    pub const NOISE_MULTIPLE: f32 = 3.0;
    /// Squared tolerances. An object differs by this much somewhere, and noise does not.
    pub const CERTAIN: f32 = 5.0;
    /// Share of the frames in which the background of a cell is assumed to be seen at rest.
    pub const STILL_SHARE: f32 = 0.06;
    /// Share of the picture's width. Motion in a narrower area is an object's; water and foliage
    /// are wider.
    pub const WIDEST_OBJECT_MOTION: f32 = 0.12;
    /// Share of the picture. A frame that differs over more shows another view or other light.
    pub const UNRECOGNISED_SHARE: f32 = 0.6;
    /// Share of the picture. If the median was wrong in more, it misled the estimates of light.
    pub const MISLEADING_SHARE: f32 = 0.03;
}

/// Removing objects that lingered from the plate.
pub mod ghosts {
    /// Factor by which the plate's outline must be stronger than the frame's, if both are seen for
    /// equally long.
    pub const RIM_RATIO: f32 = 1.3;
    /// What is seen n times as long needs an outline ratio that is smaller by n to this power.
    pub const TIME_EXPONENT: f32 = 0.3;
    /// Factor. If the frame's outline is this much stronger, the frame holds the object.
    pub const OBJECT_RIM_RATIO: f32 = 1.35;
    /// Frames that must show the same thing behind a ghost. Passing objects do not repeat.
    pub const FEWEST_MATCHES: usize = 3;
    /// Share of a component's cells that are alike if two pictures show the same thing.
    pub const AGREEMENT: f32 = 0.85;
    /// Probes of a component, for that comparison.
    pub const PROBES: usize = 48;
    /// Frames in the median that replaces a ghost.
    pub const FRAMES_AVERAGED: usize = 15;
    /// Rounds of removal, as one ghost can hide another.
    pub const ROUNDS: usize = 6;
}

/// Seeing through a crowd of like objects.
pub mod crowd {
    /// Cells that are read to tell if there is one.
    pub const PROBES: usize = 200;
    /// Colours among them that are tried as the crowd's.
    pub const CANDIDATES: usize = 20;
    /// Times that the crowd's colour must come to a cell. One that lingers is a ghost.
    pub const FEWEST_VISITS: usize = 2;
    /// Share of the frames in which it must be there, and also away. A floor under a few animals
    /// is away for less.
    pub const LEAST_SHARE: f32 = 0.15;
    /// Share of the other frames that must show one colour. The rest show the objects' rims.
    pub const STEADY_SHARE: f32 = 0.5;
    /// Levels of Y, U and V within which two colours are alike.
    pub const TOLERANCE: [f32; 3] = [12.0, 8.0, 8.0];
}

/// Finding small changes of light by their course over time.
pub mod local_light {
    /// Cells between probes, across and down.
    pub const PROBE_STEP: usize = 2;
    /// Levels to which residuals are limited in the regression.
    pub const CLIPPED_LEVELS: f32 = 7.0;
    /// Rounds of that regression.
    pub const ROUNDS: usize = 3;
    /// Share of a component that the light must explain.
    pub const FOLLOWING_SHARE: f32 = 0.8;
    /// Share of its changing cells that must change by degrees. An object's rim does too.
    pub const GRADED_SHARE: f32 = 0.6;
    /// Share of the frames in the middle third of a cell's range, if it changes by degrees.
    pub const SHARE_BETWEEN: f32 = 0.05;
}

/// Finding threads and twigs that sway.
pub mod swaying {
    /// Share of the picture's diagonal. Something shorter may be an animal at the edge.
    pub const SHORTEST_SHARE: f32 = 0.25;
    /// Width over length, of the area and of what sways in it.
    pub const WIDEST_SHARE: f32 = 0.25;
    /// Share of the area's length that shows. The rest may match the scene behind it.
    pub const SPANNED_SHARE: f32 = 0.4;
    /// Share of that length. Shorter pieces may be animals that keep to a wall.
    pub const SHORTEST_PIECE: f32 = 0.1;
    /// Share of the area that it covers on average. Such animals cover less.
    pub const FILLED_SHARE: f32 = 0.18;
    /// Share of the frames in which that much shows.
    pub const PRESENT_SHARE: f32 = 0.85;
    /// Times that it enters the average cell. A long vehicle does so once.
    pub const FEWEST_RETURNS: usize = 2;
    /// Share of its contrast that it may have with the other sign, where it leaves a trace in the plate.
    pub const OTHER_SIDE: f32 = 0.6;
    /// Cells around the area, for its rarest swings.
    pub const MARGIN: i32 = 2;
    /// Factor by which its strongest pixels exceed the mean of a cell.
    pub const PEAK_OVER_CELL: f32 = 1.4;
}

/// Absorbing stopped objects, and painting out the others.
pub mod absorb {
    /// Share of the frames in which a stopped object looks the same. Others may pass in front.
    pub const STEADY_SHARE: f32 = 0.6;
    /// Frames averaged for its picture, to lower the noise.
    pub const FRAMES_AVERAGED: usize = 8;
    /// Weight of a context frame in painting out. Its light differs, so it is the last resort.
    pub const CONTEXT_WEIGHT: f32 = 1e-3;
}

/// Learning whether a scene has hard shadows.
pub mod shadows {
    /// Share of the light. Skylight leaves at least this much in a shadow.
    pub const DARKEST: f32 = 0.3;
    /// Share of the light. A shadow that leaves more is a soft one.
    pub const LIGHTEST: f32 = 0.66;
    /// Share of a column. If more of it cannot be shadow, it belongs to the object.
    pub const OBJECT_SHARE: f32 = 0.2;
    /// Cells. A smaller component shows no direction.
    pub const SMALLEST_COMPONENT: usize = 40;
    /// Share of a component that its shadow, and its object, must each have.
    pub const SMALLEST_SHARE: f32 = 0.15;
    /// Share of all components by which shadows in one direction must outnumber the others.
    pub const CONSENSUS: f32 = 0.2;
    /// Radians by which perspective turns shadows.
    pub const SPREAD: f32 = 0.3;
    /// Squares of a grid in which shadows must be seen. One resting animal's tail would pass
    /// the other tests.
    pub const FEWEST_PLACES: usize = 8;
    /// Columns of that grid.
    pub const PLACES_ACROSS: usize = 12;
}

/// Choosing the rank.
pub mod rank {
    /// The rank of the paper's video experiments, for plain solves that name none.
    pub const PLAIN_RANK: usize = 2;
    /// Each component slows every frame's projection.
    pub const MAX_RANK: usize = 6;
    /// Samples in the basis, so that 4K fits the default memory.
    pub const LARGEST_BASIS: usize = 25_000_000;
    /// Blocks of the picture, which bounds the cost of choosing.
    pub const MAX_BLOCKS: usize = 3000;
    /// Frames, for the same reason.
    pub const MAX_FRAMES: usize = 160;
    /// Share of the picture that a component must change to count as light.
    pub const LIT_SHARE: f32 = 0.08;
    /// Levels by which it must change them. Less stays under the masks' threshold.
    pub const VISIBLE_LEVELS: f32 = 6.0;
}

/// Measuring the noise.
pub mod noise {
    /// Frames, which give a standard deviation to about a tenth.
    pub const FRAMES_MEASURED: usize = 40;
    /// Levels to which residuals are limited, so that a missed object weighs little.
    pub const LARGEST_RESIDUAL: f32 = 50.0;
    /// Frames that the scene's typical noise counts for, in pixels that are seldom uncovered.
    pub const PRIOR_FRAMES: f32 = 1.5;
    /// Levels of noise given to pixels that a shake brings into view, whose background is unknown.
    pub const UNSEEN_LEVELS: f32 = 40.0;
}

/// Measuring the usual residual of each patch.
pub mod energy {
    /// Weight of each chroma plane beside luma. Chroma bleeds past an object's edge.
    pub const CHROMA_WEIGHT: f32 = 0.35;
    /// Cells read for a quantile over the picture.
    pub const PROBES: usize = 1024;
    /// Quantile over the picture. It is above the median, as black bars and sky have no noise.
    pub const TYPICAL_SHARE: f32 = 0.6;
    /// Quantile over time of a cell's energy that counts as usual.
    pub const BUSY_SHARE: f32 = 0.8;
    /// Quantile over time that counts as usual where swaying explains it.
    pub const GUST_SHARE: f32 = 0.92;
    /// Quantile over time that objects seldom reach.
    pub const CALM_SHARE: f32 = 0.25;
    /// Factor by which noise alone makes the first of those exceed the second.
    pub const MOST_OVER_CALM: f32 = 2.0;
    /// Cells. Raised energy in an area narrower than twice this may be a slow, faint object.
    pub const OBJECT_RADIUS: usize = 4;
    /// Factor by which such an area's energy may exceed its neighbours'.
    pub const MOST_OVER_NEIGHBOURS: f32 = 1.5;
}

/// Finding a frame's coefficients.
pub mod projection {
    /// Probes of the luma plane: hundreds for each coefficient.
    pub const LUMA_PROBES: usize = 2048;
    /// Probes of each chroma plane.
    pub const CHROMA_PROBES: usize = 768;
    /// Steps towards least absolute deviations, which is convex and so needs no good start.
    pub const CONVEX_STEPS: usize = 4;
    /// Steps with Tukey's weights after those, which ignore objects altogether.
    pub const TUKEY_STEPS: usize = 3;
    /// Share of the diagonal added, which keeps undetermined coefficients near the typical ones.
    pub const RIDGE: f64 = 1e-4;
    /// Factor. If two thirds of the probes have gains within it, no object covers the picture.
    pub const UNCOVERED_SPREAD: f32 = 1.2;
    /// Levels. A probe with a smaller residual shows the background.
    pub const CLOSE_LEVELS: f32 = 5.0;
}

/// ROBPCA's outlier map of frames.
pub mod outlier_map {
    /// Pixels of a reduced frame. Averaging removes noise that would hide a small glitch.
    pub const MAX_PIXELS: usize = 10_000;
    /// Levels. A smaller orthogonal distance is rounding.
    pub const LEAST_ORTHOGONAL_CUTOFF: f32 = 1.0;
}
