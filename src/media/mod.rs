//! The only place that knows FFmpeg and image files: frames in, frames out.

mod damage;
mod error;
mod fingerprint;
mod index;
mod info;
mod origin;
mod resize;
mod search;
mod sink;
mod source;
mod stills;
mod supplied;
#[cfg(test)]
mod tests;
mod timeline;
#[cfg(feature = "video")]
mod video;
mod watchdog;

pub use damage::Damage;
pub use error::MediaError;
pub use info::{DEFAULT_FPS, ReadOptions, SourceInfo};
pub use origin::{Origin, without_passwords};
pub use resize::resize;
pub use search::recordings_in;
#[cfg(feature = "video")]
pub use sink::{ClipFolder, GrowingClips};
pub use sink::{Finished, GrowingSink, Prepared, Sink, SinkSpec, Stamp, encode_jpeg, encode_png};
pub use source::{Reader, Source};
pub use stills::Scale;
pub use supplied::SuppliedFrames;
pub use timeline::Timeline;
#[cfg(feature = "video")]
pub use video::{Stream, cameras};
pub use watchdog::Watchdog;

/// Without the `video` feature there are none.
#[cfg(not(feature = "video"))]
pub fn cameras() -> Vec<(String, String)> {
    Vec::new()
}

/// Stops FFmpeg's own messages on standard error, for the whole process. Only a program should
/// call this, and never the library. Without the `video` feature it does nothing.
pub fn silence_ffmpeg() {
    #[cfg(feature = "video")]
    ffmpeg_next::log::set_level(ffmpeg_next::log::Level::Quiet);
}
