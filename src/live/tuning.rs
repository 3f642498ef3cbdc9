//! The numbers that tune live subtraction.
//!
//! Most count frames and not seconds, so that frames with no times get the same masks.

/// Which past frames are kept for the next fit.
pub mod history {
    /// Frames. More hardly changes a background, and slows every fit.
    pub const MOST_FRAMES: usize = 32;
    /// Frames. Fewer do not show what lies behind the objects.
    pub const FEWEST_FRAMES: usize = 16;
    /// Samples in all kept frames. Large frames get a smaller sample, to stay within this.
    pub const MOST_SAMPLES: usize = 28_000_000;
    /// Frames after which one is forgotten: a minute of ordinary video.
    pub const SPAN_FRAMES: usize = 1500;
    /// Frames. Up to about this age, kept frames are evenly spaced. Older ones lie further apart.
    pub const EVEN_FRAMES: f64 = 60.0;
}

/// When a background is fitted again.
pub mod refits {
    /// Share of the time since a scene began, after which the next fit starts.
    pub const GROWTH: f64 = 0.6;
    /// Frames between two fits of a scene that does not change.
    pub const LONGEST_PAUSE: usize = 250;
    /// Samples that may be fitted for each frame that passes. It bounds the share of the time that
    /// fitting takes.
    pub const SAMPLES_PER_FRAME: usize = 800_000;
    /// Share of the picture. When the background explains this much less than it did, the light has
    /// changed, and fits come quickly again.
    pub const LIGHT_CHANGE_SHARE: f32 = 0.15;
    /// Frames after such a change before the first fit. A state needs four.
    pub const FRAMES_AFTER_LIGHT_CHANGE: usize = 8;
    /// Multiples of the shortest pause, before a ghost calls for a fit. Masks leave it out meanwhile.
    pub const PAUSES_WITH_GHOST: usize = 5;
    /// Share of the time allowed for a fit after which its model takes over. A pipe from a camera
    /// then seldom waits.
    pub const LAG_SHARE: f64 = 0.75;
    /// Frames, so that large ones too recover from a change of light within two seconds.
    pub const LONGEST_LAG: usize = 30;
    /// Kept frames for each that passes between two fits. It bounds the share of the time that
    /// fitting takes where frames are small.
    pub const KEPT_PER_FRAME: usize = 3;
    /// Frames before a stored background is first replaced, for the noise to be known.
    pub const FRAMES_AFTER_STORED: usize = 25;
}

/// Carrying the empty scene from one fit to the next.
pub mod prior {
    /// Share of the kept frames. A fit could come to take what covers more for the background.
    pub const RESTING_SHARE: f64 = 0.2;
    /// Pictures of the empty scene among a fit's context. A fit believes what three frames show.
    pub const PICTURES: usize = 3;
    /// Multiples of the kept frames' time for which those count as seen. An object that covers all
    /// kept frames then stays foreground if its outline is any stronger than the empty scene's.
    pub const WEIGHT: f64 = 3.0;
}

/// Telling states of the scene apart.
pub mod states {
    /// Share of the picture. A frame unlike the one before, of which the background also explains
    /// this much less, is in another state.
    pub const DROP_SHARE: f32 = 0.08;
    /// Share of the picture that an earlier state must explain, to be taken up again.
    pub const RETURN_SHARE: f32 = 0.5;
    /// Share of the picture that two frames have in common once a new state has settled.
    pub const STEADY_SHARE: f32 = 0.5;
    /// Frames, or else seconds, that may go unexplained before a state starts whatever they show.
    /// Until then, what came by degrees is taken for something that passes close to the lens.
    pub const LONGEST_LOSS: (usize, f64) = (25, 1.5);
    /// Frames that a new state takes in whatever they show, as it does not know its noise yet.
    pub const TRUSTING_FRAMES: usize = 4;
    /// Frames that a state must last, to be remembered.
    pub const WORTH_REMEMBERING: usize = 25;
}

/// Telling objects from ghosts, light and wind.
pub mod vetting {
    /// Factor by which a ghost's outline is stronger in the background than in the frame. An object
    /// that is still joined to its ghost mostly stays under it.
    pub const GHOST_RATIO: f32 = 2.0;
    /// Factor by which a sure object's is stronger in the frame. Leaves are a little sharper too.
    pub const OBJECT_RATIO: f32 = 1.5;
    /// Correlation with the background's pattern, above which a component is no sure object.
    pub const MOST_PATTERN: f32 = 0.3;
    /// The same, above which a large component is the scenery itself, in other light or swaying.
    pub const SCENERY_PATTERN: f32 = 0.5;
    /// Share of the picture. A smaller component that shows the pattern may be a faint object.
    pub const SCENERY_SHARE: f32 = 0.02;
    /// Pixels from an outline to the readings on either side, which puts them past its blur.
    pub const REACH: i32 = 2;
    /// Pixels of a shape that are read.
    pub const PROBES: usize = 200;
    /// Pixels added around what is copied, for its blur.
    pub const MARGIN: i32 = 3;
}

/// Making scenery of what stays.
pub mod dwell {
    /// Frames for which a ghost is seen in one place before it is taken out of the kept frames.
    pub const GHOST_FRAMES: f64 = 4.0;
    /// Steps in which the time of a stay is measured. It can run over by one.
    pub const STEPS: f64 = 8.0;
    /// Seconds for which a stopped object may go unseen.
    pub const LONGEST_LAPSE_S: f64 = 1.0;
}

/// Taking frames from a source.
pub mod feed {
    use std::time::Duration;

    /// Frames that a source which can wait is read ahead by.
    pub const FRAMES_AHEAD: usize = 6;
    /// A camera's frame that has waited longer is dropped, if a newer one has come. Networks deliver
    /// in bursts, and those should lose nothing.
    pub const LONGEST_WAIT: Duration = Duration::from_millis(500);
    /// Bytes of a camera's frames that may wait.
    pub const MOST_BYTES: usize = 128 << 20;
    /// A camera or an address that sends nothing for this long has stalled.
    pub const TIMEOUT: Duration = Duration::from_secs(10);
    /// The pause before the first retry. Each further one is twice as long.
    pub const FIRST_PAUSE: Duration = Duration::from_millis(250);
    /// The longest pause, which is the most that is missed of a camera that has come back.
    pub const LONGEST_PAUSE: Duration = Duration::from_secs(8);
    /// A connection that lasts this long has recovered, and the pauses start short again.
    pub const RECOVERED: Duration = Duration::from_secs(2);
    /// Retries of a source that never gave a frame. It may be starting up, or be mistyped.
    pub const FIRST_RETRIES: usize = 3;
    /// How often a wait looks whether it should end.
    pub const POLL: Duration = Duration::from_millis(50);
}

/// Writing clips of events.
pub mod clips {
    /// Seconds by which a clip starts before its event, to show what led to it.
    pub const LEAD_S: f64 = 1.0;
    /// Share of the setting `memory` that the frames before an event may take.
    pub const MEMORY_SHARE: f64 = 0.25;
}
