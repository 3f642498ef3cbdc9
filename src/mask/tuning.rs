//! The numbers that tune a mask, by stage. Levels are grey levels, and a share runs from 0 to 1.

/// Deciding which pixels differ from the background.
pub mod decide {
    /// Levels. The threshold for strong objects, unless one is given.
    pub const USUAL_THRESHOLD: f32 = 20.0;
    /// The score of a difference that is just tolerated. Scores are bytes, so this is their unit.
    pub const TOLERATED: u8 = 32;
    /// The score that an object reaches somewhere, and noise does not.
    pub const CERTAIN: u8 = 72;
    /// Shares of the threshold: the tolerated levels of luma and of chroma, and the standard
    /// deviations of noise that are added to both.
    pub const TOLERATED_SHARES: [f32; 3] = [0.45, 0.28, 0.125];
    /// Pixels by which a leaf, an edge or the camera may move without being an object.
    pub const SWAY_REACH: usize = 3;
}

/// Comparing a component with its surroundings.
pub mod surround {
    /// Cells from the component to the outer edge of the ring around it.
    pub const REACH: i32 = 5;
    /// Quantile of the contrast inside. It is high, as parts of an object match the background.
    pub const INSIDE_SHARE: f32 = 0.85;
    /// Quantile of the contrast in the ring. A shadow on one side does not reach it.
    pub const AROUND_SHARE: f32 = 0.75;
    /// Factor by which a small object exceeds its ring. The peaks of leaves and waves stay under it.
    pub const STRONG_RATIO: f32 = 7.0;
    /// Share of the picture. A component this large is kept, whatever is around it.
    pub const LARGE_SHARE: f32 = 0.02;
    /// Length over width, as judged from the outline. A disc has 2.5, and a standing person about 4.
    pub const COMPACT: f32 = 4.0;
    /// The most multiples of that by which a shape's elongation counts against it.
    pub const MOST_EXCESS: f32 = 3.0;
    /// Levels of contrast in a ring that are only the camera's noise.
    pub const CALM_LEVELS: f32 = 3.0;
    /// Factor. A ring with more contrast than this times the usual energy is stirred only by chance.
    pub const OVER_USUAL: f32 = 1.5;
    /// Factor. A ring with more contrast than this times that of its lighter pixels is in shadow.
    pub const OVER_LIGHTER: f32 = 2.0;
    /// Pixels read for each quantile.
    pub const PROBES: usize = 300;
}

/// Finding faint objects.
pub mod faint {
    /// Levels added to the usual energy, as rounding leaves some even in noiseless footage.
    pub const LEAST_ENERGY: f32 = 0.3;
    /// Factor on a frame's excess noise, which is uneven over the picture.
    pub const EXCESS_WEIGHT: f32 = 1.5;
    /// Share of the picture that is taken to hold no faint object. Its significance is scaled to 1.
    pub const CALM_SHARE: f32 = 0.95;
    /// The significance of an object's cells.
    pub const SIGNIFICANT: f32 = 1.6;
    /// The significance that it reaches somewhere, and noise does not.
    pub const CERTAIN: f32 = 2.8;
    /// Share of the picture. A larger faint change is light.
    pub const LARGEST_SHARE: f32 = 0.05;
    /// Share of an area. If the threshold found more of it, the rest is blur.
    pub const KNOWN_SHARE: f32 = 0.5;
    /// Levels of contrast, above which the threshold finds an object whole.
    pub const STRONG_LEVELS: f32 = 60.0;
    /// Factor by which a faint object's contrast exceeds its surroundings'.
    pub const LEAST_RATIO: f32 = 3.0;
    /// Added to that for each level of contrast. What is strong and yet failed the threshold is
    /// usually a swaying edge.
    pub const RATIO_PER_LEVEL: f32 = 0.05;
    /// Share of an object's contrast at which its outline is drawn.
    pub const OUTLINE_SHARE: f32 = 0.2;
    /// Factor by which the outline must exceed the surroundings too.
    pub const OUTLINE_OVER_AROUND: f32 = 1.3;
}

/// Removing shadows and reflections.
pub mod shadows {
    /// Share of the light. Soft shadows and reflections change it by less.
    pub const SOFT_CHANGE: f32 = 0.25;
    /// Share of the object's own contrast that they stay under, so that a faint object is kept.
    pub const SOFT_CONTRAST: f32 = 0.35;
    /// Share of the light in the scene's usual hard shadow. What is darker is an object.
    pub const DEPTH_MARGIN: f32 = 0.7;
    /// Pixels read to find an object's contrast.
    pub const PROBES: usize = 200;
}

/// Cleaning up outlines.
pub mod outline {
    /// Pixels to each side over which lenses and codecs spread an edge.
    pub const BLUR: i32 = 2;
    /// Share of the contrast close by. A pixel with less is blur.
    pub const BLUR_CONTRAST: f32 = 0.3;
    /// Pixels. Gaps up to twice as wide are parts of an object that match the background.
    pub const CLOSING_RADIUS: i32 = 3;
    /// Share of an object. A larger hole is more likely the space between two.
    pub const LARGEST_HOLE: f32 = 0.5;
    /// Share of an object's contrast. A hole with less is the background itself, as in a crowd.
    pub const MATCHING_CONTRAST: f32 = 0.06;
    /// Pixels: what smoothing leaves of 4×3.
    pub const SMALLEST_OBJECT: usize = 8;
}
