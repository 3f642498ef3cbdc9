//! The numbers that tune tracking, by stage. A share runs from 0 to 1.

/// Linking pieces into tracks.
pub mod link {
    /// Frames. Most encounters are over, and those in them seen apart again, within so many.
    pub const LOOKAHEAD: usize = 240;
    /// Frames. Enough to tell an object from a flicker, and a quarter of a second of most video.
    pub const LIVE_LOOKAHEAD: usize = 6;
}
