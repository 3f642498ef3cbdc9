//! The only place that knows FFmpeg and image files: frames in, frames out.

mod damage;
mod error;
mod fingerprint;
mod index;
mod info;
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

pub use damage::Damage;
pub use error::MediaError;
pub use info::{DEFAULT_FPS, ReadOptions, SourceInfo};
pub use resize::resize;
pub use search::recordings_in;
#[cfg(feature = "video")]
pub use sink::ClipFolder;
pub use sink::{Finished, Prepared, Sink, SinkSpec, Stamp, encode_jpeg, encode_png};
pub use source::{Reader, Source};
pub use stills::Scale;
pub use supplied::SuppliedFrames;
pub use timeline::Timeline;

/// Stops FFmpeg's own messages on standard error, for the whole process. Only a program should
/// call this, and never the library. Without the `video` feature it does nothing.
pub fn silence_ffmpeg() {
    #[cfg(feature = "video")]
    ffmpeg_next::log::set_level(ffmpeg_next::log::Level::Quiet);
}
