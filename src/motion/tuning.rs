//! The numbers that tune a moving camera's masks, by stage.
//!
//! Pixels are those of a reduced picture, and levels are grey levels. Texture is in levels squared
//! for each pixel squared. Travel is a share of the picture's diagonal. Support is the share of the
//! textured patches that follow a homography.

/// Making the pictures on which motion is measured.
pub mod reduction {
    /// Pixels: 427×240 and 480×270 fit. Flow costs in proportion, and outlines gain little.
    pub const MOST_PIXELS: usize = 135_000;
    /// A frame's pixels that are cut from each side. Many cameras leave a dark line there.
    pub const MARGIN: usize = 2;
}

/// Optical flow.
pub mod flow {
    /// Pixels. The smallest scale has at least so many along each side, for two rows of patches.
    pub const COARSEST_SIDE: usize = 14;
    /// Texture. It keeps a flat patch from following its noise.
    pub const DAMPING: f32 = 0.5;
    /// Gauss–Newton steps at each scale.
    pub const MOST_STEPS: usize = 4;
    /// Pixels. A shorter step is taken on trust, and is the last.
    pub const SETTLED: f32 = 0.15;
    /// Share of the miss at rest that another start must stay under.
    pub const REST_PREFERENCE: f32 = 0.8;
    /// Levels squared by which it must do so, as noise alone gives such a gain.
    pub const NOISE: f32 = 0.3;
    /// Pixels. Closer starts descend to the same place.
    pub const SAME_SHIFT: f32 = 0.5;
}

/// Fitting a homography to the flow.
pub mod register {
    /// Texture at which a patch has half a vote. Coding noise has about half of it, and so has tarmac.
    pub const HALF_TEXTURE: f32 = 2.0;
    /// Share of a patch's variance. One that leaves more was not found.
    pub const LARGEST_MISS: f32 = 0.4;
    /// The vote of a patch in the middle, where that of one at the edge is 1.
    pub const CENTRE_WEIGHT: f32 = 0.2;
    /// Patches. Fewer cannot fix eight parameters robustly.
    pub const FEWEST_PATCHES: usize = 12;
    /// Patches. More add cost, and no accuracy.
    pub const VOTERS: usize = 500;
    /// Triples that are tried. If half the patches are scenery, all miss it once in 200 times.
    pub const HYPOTHESES: usize = 40;
    /// Reweighted steps after that.
    pub const REFINEMENTS: usize = 6;
    /// Pixels beyond which a patch has no say. Flow errs by about a fifth of it.
    pub const TOLERANCE: f32 = 0.5;
    /// Share of the normal matrix's trace. It holds still what the patches do not fix.
    pub const PERSPECTIVE_DAMPING: f32 = 0.0001;
}

/// Bending the homography to near and far scenery.
pub mod bend {
    /// Pixels between its nodes.
    pub const CELL: usize = 16;
    /// Cells over which each step is smoothed. Finer steps would fit objects.
    pub const RADII: [usize; 5] = [4, 2, 2, 1, 1];
    /// Share of a neighbourhood's patches. With fewer votes, a node moves by less than they ask.
    pub const DAMPING: f32 = 0.02;
    /// Factor on the typical patch's departure, beyond which one is taken for an object's.
    pub const TOLERANCE_OVER_USUAL: f32 = 4.0;
    /// Added for each pixel that the camera moves, as the parallax of near things grows with it.
    pub const TOLERANCE_OVER_PAN: f32 = 0.07;
    /// Pixels. The most that this adds, or far layers would bend onto objects.
    pub const MOST_PARALLAX: f32 = 1.0;
}

/// Telling what moves from the scenery.
pub mod movers {
    /// Pixels between a frame and its neighbour. Twice this is sure motion.
    pub const SLOWEST: f32 = 0.3;
    /// Added to that for each pixel by which the scenery's own patches scatter.
    pub const SLOWEST_OVER_SCATTER: f32 = 2.5;
    /// Share by which the scenery's motion must miss more than the patch's own.
    pub const SMALLEST_GAIN: f32 = 0.7;
    /// Levels squared that are added to both misses, so that flat patches gain nothing.
    pub const GAIN_NOISE: f32 = 1.0;
    /// Texture at which a patch that stays is half sure to be at rest.
    pub const FLAT_TEXTURE: f32 = 4.0;
    /// Factor from the mean verdict around a pixel to its mark. A quarter of movers is enough.
    pub const MARK_GAIN: f32 = 4.0;
}

/// Merging other frames into a background.
pub mod backdrop {
    /// Patches by which a layer is registered, about. More give no better masks.
    pub const PATCHES: usize = 400;
    /// Support that a layer needs.
    pub const LEAST_SUPPORT: f32 = 0.25;
    /// Pixels within which that is counted. It is wide, as the bend takes up the rest.
    pub const SUPPORT_TOLERANCE: f32 = 2.0;
    /// Rows on which exposures are compared.
    pub const EXPOSURE_ROWS: usize = 12;
    /// The weight of what moves. It is shown only where no layer has anything else.
    pub const MOVER_WEIGHT: f32 = 0.02;
    /// Levels, summed over the channels. Entries this close to the medoid are averaged.
    pub const ALIKE: f32 = 15.0;
}

/// Choosing those frames.
pub mod choice {
    /// Frames to a neighbour. With 1, slow objects move too little; with more, limbs are lost.
    pub const NEIGHBOUR_GAP: usize = 2;
    /// Frames to the nearest layer on each side.
    pub const NEAREST: usize = 3;
    /// Frames to the other near layers, before they are rounded to the grid.
    pub const REACHES: [usize; 2] = [11, 32];
    /// Frames between those that can be such layers, or keys.
    pub const GRID: usize = 8;
    /// Key frames of a route. Each takes about a megabyte.
    pub const KEYS: usize = 48;
    /// Those of them that one frame uses.
    pub const FAR_LAYERS: usize = 4;
    /// Share of the frame that a layer must show.
    pub const LEAST_OVERLAP: f64 = 0.3;
    /// Factor between their scales, past which one is too blurred beside the other.
    pub const MOST_ZOOM: f64 = 1.6;
}

/// Weighing the evidence. Odds are added, and an object is where they end above 0.
pub mod odds {
    /// The weight of chroma in a distance, where luma's is 1.
    pub const CHROMA_WEIGHT: f32 = 1.0;
    /// Factor on the blurred distance, which caps the sharp one.
    pub const SOFT_FACTOR: f32 = 1.6;
    /// Levels of distance that are always tolerated.
    pub const LEAST_TOLERATED: f32 = 8.0;
    /// Factor on the usual distance nearby, which is added to that.
    pub const NOISE_FACTOR: f32 = 1.6;
    /// Levels. No pixel adds more to the usual distance, so that objects do not raise it.
    pub const MOST_NOISE: f32 = 20.0;
    /// Share of an edge's height that is added too: a third of a pixel of misregistration.
    pub const EDGE_SHARE: f32 = 0.15;
    /// Pixels to each side over which lenses and codecs spread an object.
    pub const BLUR: usize = 2;
    /// Share of the largest distance within that. A pixel with less is blur.
    pub const BLUR_SHARE: f32 = 0.35;

    /// Odds for each tolerated distance by which a pixel differs more, or less.
    pub const SLOPE: f32 = 3.0;
    /// The most odds against a pixel that matches the backdrop.
    pub const MATCH_ODDS: f32 = 1.5;
    /// The most odds for one that does not.
    pub const MISMATCH_ODDS: f32 = 1.5;
    /// Odds for what moves. They are less than a match's, as flow spills past outlines.
    pub const MOVING_ODDS: f32 = 0.8;
    /// Odds against what is at rest. They are small, as a foot rests at each step.
    pub const RESTING_ODDS: f32 = 0.3;
    /// Odds of a pixel of which nothing is known.
    pub const PRIOR: f32 = -0.2;

    /// Share of the light that is left in the darkest shadow.
    pub const SHADE_DARKEST: f32 = 0.25;
    /// Levels by which a shadow's chroma may differ from the backdrop's, dimmed.
    pub const SHADE_CHROMA: f32 = 6.0;
    /// Levels by which its fine detail may differ from the backdrop's, dimmed.
    pub const SHADE_DETAIL: f32 = 3.0;
    /// Share of an object and its shadow that the shadow can be.
    pub const MOST_SHADE: f32 = 0.4;

    /// Pixels around an object from which its surroundings' colours are taken.
    pub const COLOUR_REACH: usize = 12;
    /// The odds of a colour that only the object has.
    pub const COLOUR_WEIGHT: f32 = 1.2;
    /// Share of the pixels that each colour is given beforehand, so that rare ones say little.
    pub const RARE_COLOUR: f32 = 0.0003;

    /// Pixels of the smallest object.
    pub const SMALLEST_OBJECT: usize = 15;
    /// Pixels from the picture's edge. What stays within them is the blurred end of a black border.
    pub const FRINGE: i32 = 4;
    /// The mean verdict of an object that moves.
    pub const LEAST_MOVING: f32 = 0.15;
    /// Tolerated distances by which it must differ, on average.
    pub const LEAST_EXCESS: f32 = 0.7;
    /// The same for one that rests, of which there is no other sign.
    pub const RESTING_EXCESS: f32 = 2.0;
}

/// Dropping restless scenery.
pub mod restless {
    /// Share of the picture. What is larger may be someone who moves about in one place.
    pub const LARGEST_SHARE: f32 = 0.04;
    /// Frames from the first layer to the last. In fewer, a slow object has not left its place.
    pub const SHORTEST_SPAN: usize = 100;
    /// Layers that must show the place.
    pub const FEWEST_LAYERS: usize = 4;
    /// Factor by which an object differs more than its place does at a calm time.
    pub const LEAST_RATIO: f32 = 3.0;
    /// Pixels of a part that are compared.
    pub const PROBES: usize = 64;
}

/// Spreading the odds within areas of one colour.
pub mod smooth {
    /// Pixels over which they spread on a flat area.
    pub const REACH: f32 = 10.0;
    /// Levels of a step that lets about a third through.
    pub const EDGE_LEVELS: f32 = 20.0;
    /// The weight of chroma in a step, where luma's is 1. Chroma's edges are blurred.
    pub const CHROMA_WEIGHT: f32 = 2.0;
}

/// Registering small pictures.
pub mod locate {
    /// Pixels within which support is counted.
    pub const TOLERANCE: f32 = 1.0;
    /// Pixels. In a smaller picture the patches overlap, so that there are enough.
    pub const FEW_PIXELS: usize = 12_000;
    /// Pixels of the copies between which every shift is tried.
    pub const SEARCHED_PIXELS: usize = 1000;
    /// Share of the picture that those must have in common.
    pub const LEAST_OVERLAP: f32 = 0.35;
    /// Factor between a patch's misses under two motions, for it to tell them apart.
    pub const CLEAR_RATIO: f32 = 2.0;
    /// Levels squared that are added to both. Codecs leave flat areas in place, whatever moves.
    pub const FAINTEST_MISS: f32 = 0.1;
    /// Share of the picture's width or height that is one of its sides.
    pub const SIDE_SHARE: f32 = 0.15;
    /// Share of the way from the middle to the edge at which the rim starts.
    pub const RIM: f32 = 0.7;
    /// Support for rest, at the rim, that overrules the majority.
    pub const MOST_DISSENT: f32 = 0.12;
    /// Share of the patches. What stays and is smaller may be a caption, however strong its texture.
    pub const LARGEST_CAPTION: f32 = 0.1;
}

/// Noticing that the camera may move.
pub mod lookout {
    /// Levels between a tile's samples. A flatter tile says nothing.
    pub const WEAKEST_STEP: f32 = 3.0;
    /// The correlation of a tile that is in place.
    pub const IN_PLACE_CORRELATION: f32 = 0.7;
    /// Share of the tiles. With so many in place the camera is still, whatever the others do.
    pub const IN_PLACE_SHARE: f32 = 0.35;
    /// Tiles. Fewer may be a caption's.
    pub const FEWEST_IN_PLACE: usize = 5;
    /// Levels by which a pixel may differ, and count as unchanged.
    pub const UNCHANGED_LEVELS: f32 = 0.5;
    /// Share of the pixels. With more unchanged, too few are left to cover a camera's step.
    pub const UNCHANGED_SHARE: f32 = 0.8;
    /// Pixels of the pictures that are registered otherwise.
    pub const PIXELS: usize = 5000;
    /// Support of a camera's step. Crowds, leaves and waves reach about 0.3.
    pub const LEAST_SUPPORT: f32 = 0.4;
    /// Share of the patches that must clearly take that step. Animals on a bare floor cover less.
    pub const LEAST_COVER: f32 = 0.25;
    /// Share of the patches that need texture, for a turn to be judged from two pictures alone.
    pub const TURN_TEXTURE: f32 = 0.4;
    /// Travel. Bands of light and passing objects can feign a shorter step.
    pub const SHORTEST_STEP: f64 = 0.004;
    /// Frames between two that all but a fast camera's motion lets be registered.
    pub const CLOSE_GAP: usize = 3;
    /// Travel of a step after which it asks for the very next frame instead.
    pub const FAST_STEP: f64 = 0.02;
    /// Times that it asks for closer frames. In a crowd, each time is in vain.
    pub const MOST_ASKINGS: usize = 4;
    /// Frames that it asks for in a row.
    pub const MOST_WISHES: usize = 8;
}

/// Telling a move from a shake.
pub mod travel {
    /// Travel. A still model is aligned over less, with better masks.
    pub const LEAST: f64 = 0.02;
    /// Added to that for each unit of shake.
    pub const OVER_SHAKE: f64 = 4.0;
    /// Travel that is more than any shake.
    pub const SURE: f64 = 0.15;
}

/// Following the camera.
pub mod route {
    /// Pixels. A larger picture is halved for it.
    pub const PIXELS: usize = 40_000;
    /// Support of a step to the frame before, or to a landmark. Unrelated pictures reach about 0.15.
    pub const STEP_SUPPORT: f32 = 0.2;
    /// The same, for the step to count as a sign that the camera moves.
    pub const SURE_SUPPORT: f32 = 0.45;
    /// Travel in one frame of a camera that rests.
    pub const RESTING_STEP: f64 = 0.0005;
    /// Frames. A leg goes on after an interruption that is shorter.
    pub const SHORTEST_LEG: usize = 5;
    /// Frames over which steps are more exact than poses.
    pub const LONGEST_CHAIN: usize = 24;
    /// Frames between two that are registered to a landmark.
    pub const CHECK_EVERY: usize = 4;
    /// Share of the frame that the landmark must show.
    pub const LANDMARK_OVERLAP: f64 = 0.6;
    /// Factor between their scales.
    pub const LANDMARK_ZOOM: f64 = 1.35;
    /// Support with a landmark of another scene, where a mistake would misplace many frames.
    pub const REUNION_SUPPORT: f32 = 0.5;
    /// Landmarks that are kept: about 15 megabytes.
    pub const MOST_LANDMARKS: usize = 96;
    /// Half widths. With a longer lens, the scene is as good as flat.
    pub const LONGEST_FOCAL: f64 = 64.0;
    /// Of a pose. No pan or zoom gives more, but a camera that is carried far does.
    pub const MOST_DISTORTION: f64 = 30.0;
}

/// Distrusting what has moved. Pixels are those of the route's thumbnails.
pub mod strays {
    /// Share of a patch's earlier departure that is kept in each frame.
    pub const MEMORY: f32 = 0.85;
    /// Pixels of departure at which a patch has about half its vote.
    pub const HALF_TRUST: f32 = 0.5;
    /// The share of its vote that it keeps, so that scenery can win back a step that an object took.
    pub const LEAST_TRUST: f32 = 0.15;
}

/// Finding captions. Pixels are those of the route's thumbnails.
pub mod overlay {
    /// Pixels in one frame by which the camera must move for the frame to count.
    pub const SHORTEST_SHIFT: f32 = 0.25;
    /// Frames, of those that are checked. In fewer, a wide edge of the scene has not passed.
    pub const FEWEST_SIGHTS: usize = 8;
    /// Levels a pixel. Captions are made to stand out.
    pub const WEAKEST_EDGE: f32 = 12.0;
    /// Share of a pixel's slopes that point one way.
    pub const STEADY_SHARE: f32 = 0.9;
    /// Share of the way from the middle to the edge beyond which captions lie.
    pub const RIM: f32 = 0.7;
    /// Pixels that are added around them, for the digits that change.
    pub const MARGIN: i32 = 4;
}

/// Finding where it rests.
pub mod stretches {
    /// Travel within which it is at rest.
    pub const STILL_TRAVEL: f64 = 0.003;
    /// Frames. A shorter rest gives a still model too little to learn from.
    pub const SHORTEST_STILL: usize = 50;
    /// Frames for which an object may fill the picture.
    pub const LONGEST_CROSSING: usize = 250;
    /// Travel over a row of rests, beyond which a still model cannot be aligned.
    pub const LEAST_CREEP: f64 = 0.08;
}

/// Following it live.
pub mod follower {
    /// Frames that are kept while it is still, so that a move has a past to start from.
    pub const RECENT_FRAMES: usize = 16;
    /// Frames before which no move is believed, as a shake is not yet known.
    pub const FIRST_SUSPICION: usize = 8;
    /// Frames after which the way so far is forgotten.
    pub const LONGEST_WATCH: usize = 1000;
    /// Frames at rest after which a still model starts to learn.
    pub const SETTLING: usize = 10;
}

/// The whole empty scene.
pub mod panorama {
    /// Pixels. A larger scene is scaled down.
    pub const MOST_PIXELS: usize = 4_000_000;
    /// Pixels times key frames. Each takes about 8 bytes.
    pub const MOST_ENTRIES: usize = 16_000_000;
    /// Cells across a frame, in which the exposure is measured.
    pub const EXPOSURE_CELLS: usize = 32;
    /// Cells to each side over which it is smoothed, twice.
    pub const EXPOSURE_BLUR: usize = 5;
}
