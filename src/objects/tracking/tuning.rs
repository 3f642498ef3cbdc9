//! The numbers that tune tracking, by stage.
//!
//! A share runs from 0 to 1. A size is the side of a square of a body's area. Costs and gains are
//! natural logarithms of odds. Levels are grey levels.

/// Measuring an object.
pub mod detect {
    /// Factor on the cube root of an object's area: the side of its cells. A fish has 75 cells and
    /// a bus 500.
    pub const CELL_SIDE: f32 = 0.27;
    /// Pixels from the edge of the picture, within which an object may be cut off.
    pub const EDGE_PIXELS: i32 = 2;
    /// Share of a body's greatest depth from which a part counts in full. A tail stays far under it.
    pub const FULL_DEPTH: f32 = 0.5;
    /// Quantile of its cells' contrast that is a body's. With its shadow and its reflection
    /// attached, a mouse is a fifth of its blob.
    pub const STRONG_SHARE: f32 = 0.9;
    /// Share of that from which a part counts in full. Wings, blur and reflections stay under it.
    pub const FULL_CONTRAST: f32 = 0.5;
    /// Share of the light that is left in the darkest shadow.
    pub const DARKEST_SHADOW: f32 = 0.35;
    /// Levels by which a shadow's colour may differ from the ground's.
    pub const SHADOW_TINT: f32 = 8.0;
    /// Share of its contrast that a cell keeps if it could be a shadow. A body that is grey all
    /// over loses nothing by it.
    pub const SHADOW_CONTRAST: f32 = 0.4;
}

/// Predicting one body.
pub mod body {
    /// Sizes: the error of prediction for a body whose motion is not yet known.
    pub const FIRST_ERROR: f32 = 0.7;
    /// Sizes: the least error of prediction, as outlines flicker.
    pub const LEAST_ERROR: f32 = 0.12;
    /// Frames. The error grows no further in a longer absence, which is left to the linker.
    pub const LONGEST_DOUBT: usize = 8;
    /// Errors of prediction within which a blob is considered.
    pub const REACH: f32 = 5.0;
    /// Weight of the distance between centres, beside those between boxes and to the nearest cell.
    pub const CENTRE_WEIGHT: f32 = 0.3;
    /// Cost for each factor of e in variance, so that a vague body takes no blob from a sure one.
    pub const VAGUENESS_COST: f32 = 0.3;
    /// Share of an error that corrects the velocity.
    pub const VELOCITY_RATE: f32 = 0.4;
    /// Share of that among other bodies, whose pull is no motion.
    pub const SHARED_TRUST: f32 = 0.5;
    /// Share by which each frame renews the variance of the errors.
    pub const VARIANCE_RATE: f32 = 0.1;
    /// Share by which each frame renews the usual area.
    pub const AREA_RATE: f32 = 0.3;
    /// The same where the body seems to be covered from one side.
    pub const COVERED_AREA_RATE: f32 = 0.1;
    /// The same for its outline, which must outlast the passage behind a pillar.
    pub const COVERED_OUTLINE_RATE: f32 = 0.03;
    /// A body is covered if one side has lost this share, besides so many times the other's change.
    pub const LEAST_COVERED: f32 = 0.05;
    pub const UNEVEN: f32 = 3.0;
    /// Factor by which a body in several parts may lengthen in a frame, unless its area grows more.
    pub const STRETCH: f32 = 1.02;
    /// Share of its usual area under which a body's centre no longer shows its motion.
    pub const SHRUNK: f32 = 0.9;
    /// Factor on its area in one frame, above which the same holds.
    pub const GROWN: f32 = 1.2;
    /// Share of its usual area under which what is seen does not replace its shape.
    pub const PARTLY_SEEN: f32 = 0.8;
    /// The same if it is covered from one side.
    pub const NEARLY_ALL: f32 = 0.93;
    /// Share of its area that a body still shows in the first frame of going behind something.
    pub const GRADUAL: f32 = 0.7;
    /// Factor in area, and errors of prediction, past which it may be another body.
    pub const BREAK_AREA: f32 = 1.5;
    pub const BREAK_ERROR: f32 = 4.0;
}

/// Deciding which blob each body is in.
pub mod seat {
    /// Gain for being in any blob rather than hidden.
    pub const FOUND_GAIN: f32 = 2.0;
    /// Gain for explaining a whole body's area.
    pub const FILL_GAIN: f32 = 5.0;
    /// Share of a body's area that fills the first seat. A blob of its own is good evidence.
    pub const FIRST_SEAT: f32 = 0.7;
    /// Share of the gain for later seats, as a large blob may be one large body.
    pub const LATER_SEATS: f32 = 0.8;
    /// Cost for each factor of e between the areas of a body and its blob, up to two.
    pub const AREA_COST: f32 = 0.5;
    /// Cost of turning up anywhere else, for a counted individual. It is under the gain for filling.
    pub const JUMP_COST: f32 = 4.0;
    /// Share of the cost of distance that is added, so that the nearest jumps.
    pub const JUMP_DISTANCE: f32 = 0.1;
    /// Factor on the typical mass, above which a blob at the edge is likely an intruder.
    pub const OVERSIZE: f32 = 1.5;
    /// The free seats that are offered to every individual in one frame.
    pub const FAR_SEATS: usize = 16;
}

/// Learning the typical body.
pub mod census {
    /// Shares by which each frame raises and lowers it. Bodies are often partly hidden.
    pub const RISE_RATE: f32 = 0.05;
    pub const FALL_RATE: f32 = 0.01;
    /// Share of its mass that counts when a blob at the edge is ranked.
    pub const EDGE_CLAIM: f32 = 0.1;
    /// Share of it under which a blob is taken for a speck.
    pub const SPECK: f32 = 0.3;
    /// Sizes: the way that shows a speck to be a body, and the longest step on it.
    pub const TRAVEL: f32 = 2.0;
    pub const LONGEST_STEP: f32 = 1.0;
}

/// Fitting several bodies to one blob.
pub mod share {
    /// Rounds of expectation maximisation. The prediction is close, so more gain nothing.
    pub const ROUNDS: usize = 4;
    /// Squared standard deviations from the centre to the outline. An even ellipse has 4.
    pub const RIM: f32 = 3.5;
    /// The chance that a body covers a cell at its centre.
    pub const COVER: f32 = 0.9;
    /// A cell that every body covers less than this pulls none of them much.
    pub const STRAY_COVER: f32 = 0.001;
    /// Levels of difference from a body's colour that halve the chance.
    pub const COLOUR_LEVELS: f32 = 60.0;
    /// Factor on differences in chroma, which varies less than luma within a body.
    pub const CHROMA_WEIGHT: f32 = 3.0;
    /// Share of the bodies' area whose absence shows that they overlap, and do not just touch.
    pub const OVERLAPPING: f32 = 0.33;
    /// Shares by which each frame grows and shrinks a body towards its part of the blob. It
    /// shrinks slowly, as it is more often covered than receding.
    pub const GROW_RATE: f32 = 0.2;
    pub const SHRINK_RATE: f32 = 0.03;
}

/// Births, parts and ends of bodies.
pub mod follow {
    /// Seconds for which a hidden body is waited for, and the limits on that in frames.
    pub const PATIENCE_S: f64 = 1.0;
    pub const PATIENCE_FRAMES: (usize, usize) = (10, 60);
    /// Share of its speed that a hidden body keeps each frame.
    pub const INERTIA: f32 = 0.99;
    /// The same for a counted individual, which is looked for ever closer to where it was.
    pub const COUNTED_INERTIA: f32 = 0.5;
    /// Share of a group's area. A body this large is measured as if it were alone.
    pub const DOMINANT: f32 = 0.88;
    /// Sizes around a body's outline within which its parts lie.
    pub const PART_MARGIN: f32 = 0.1;
    /// Share of a blob's box within a body's outline, from which it came out of that body.
    pub const CHILD_INSIDE: f32 = 0.4;
    /// The share from which it may be a large part of that body.
    pub const PART_INSIDE: f32 = 0.8;
    /// Share of a body's area under which a blob within it is always a part.
    pub const SMALL_PART: f32 = 0.3;
    /// Share of a body's area. If two blobs have less together, something in front cuts it in two.
    pub const CUT: f32 = 0.85;
    /// Share of the typical body from which a blob is likely a whole one.
    pub const WHOLE: f32 = 0.55;
    /// Frames for which a whole body may share a blob, for each in which it was alone. A smaller
    /// one gets one for one, as it is likely a part that has joined up again.
    pub const WHOLE_CREDIT: usize = 30;
    /// Share of its area. If the others explain that much, a body is spare.
    pub const SPARE: f32 = 0.75;
    /// Multiple of the patience for which a spare body is kept.
    pub const SPARE_PATIENCE: usize = 2;
    /// Frames alone after which a split is taken to be of two bodies.
    pub const CONFIRMED: usize = 6;
    /// Share of the larger's area that the smaller needs, to have changed the blob that it was in.
    pub const PEER: f32 = 0.35;
    /// Share of both areas that an earlier blob needs to hold both.
    pub const HOLDS_BOTH: f32 = 0.65;
}

/// Comparing looks.
pub mod look {
    /// Levels for a factor of e in length, which makes 2% of a length as much as a level.
    pub const LEVELS_PER_LOG: f32 = 50.0;
    /// Frames of which a memory is the mean.
    pub const REMEMBERED: f32 = 60.0;
    /// Frames after which a look has changed afresh.
    pub const STEADY_FRAMES: f32 = 10.0;
    /// Share of a feature's variance that no mean removes, as light and pose drift.
    pub const DRIFT: f32 = 0.15;
    /// Squared levels: the least variance of a feature.
    pub const LEAST_VARIANCE: f32 = 1.0;
    /// Factor on the log-odds, as neighbouring bands say much the same.
    pub const INDEPENDENCE: f32 = 0.5;
    /// Degrees of freedom of Student's t, for all errors.
    pub const FREEDOM: f32 = 4.0;
}

/// Linking pieces into tracks.
pub mod link {
    /// Frames. Most encounters are over, and those in them seen apart again, within so many.
    pub const LOOKAHEAD: usize = 240;
    /// Frames. Enough to tell an object from a flicker, and a quarter of a second of most video.
    pub const LIVE_LOOKAHEAD: usize = 6;
    /// Frames alone that make a piece.
    pub const SHORTEST_CORE: usize = 2;
    /// Frames at the start of a piece that give its look.
    pub const OPENING: usize = 40;
    /// Frames into a piece by which the follower has learnt its velocity.
    pub const SETTLING: usize = 4;
    /// Times that the links are chosen. Each time, looks are carried along the links before.
    pub const PASSES: usize = 3;
    /// Multiple of the patience: the longest time unseen within a track.
    pub const GAP_PATIENCE: usize = 4;
    /// Cost of a track's start or end within the picture, and at its edge.
    pub const END_COST: f32 = 3.5;
    pub const EDGE_END_COST: f32 = 0.5;
    /// Gain for a link that the follower made too.
    pub const FOLLOWED_GAIN: f32 = 0.5;
    /// The most that looks count against a link, and for it. Many bodies look alike.
    pub const UNLIKE_COST: f32 = 10.0;
    pub const ALIKE_GAIN: f32 = 4.0;
    /// Cost by looks past which a trail is cut even if nothing else continues it.
    pub const CUTTING_COST: f32 = 10.0;
    /// Sizes around the marks of two pieces that must meet for a link.
    pub const REACH: f32 = 1.5;
    /// Sizes: the error of a place after an encounter, and the share of the way that is added.
    pub const PLACE_ERROR: f32 = 0.3;
    pub const STRAYING: f32 = 0.25;
    /// Cost of a leap of one size between trails. It goes by the square.
    pub const LEAP_COST: f32 = 2.0;
    /// Cost of the longest time unseen.
    pub const GAP_COST: f32 = 4.0;
    /// Cost of a change of area, by the square of its logarithm above 1.
    pub const AREA_COST: f32 = 2.0;
}

/// Telling objects from flickers and clutter.
pub mod report {
    /// Frames alone that a track needs, and the fewer that will do for one of the typical size.
    pub const LEAST_FRAMES: usize = 6;
    pub const LEAST_FRAMES_IF_WHOLE: usize = 3;
    /// Share of the typical area. What is smaller gets a track only if it travels.
    pub const CLUTTER: f32 = 0.15;
    /// Its own sizes, and typical sizes, that it must travel together. Tape and leaves swing less.
    pub const TRAVEL: f32 = 2.0;
    pub const TRAVEL_TYPICAL: f32 = 0.5;
    /// Seconds to each side over which speed is taken, and the most frames.
    pub const SPEED_SPAN_S: f64 = 0.1;
    pub const SPEED_SPAN_FRAMES: usize = 5;
    /// Sizes that a body must move to show a heading, though at least a pixel.
    pub const LEAST_MOVE: f32 = 0.1;
}
