//! The FFmpeg calls that ffmpeg-next does not wrap, or wraps without what we need. Each exists in
//! every version from 4.4 on.

mod capture;
mod frame;
mod row_counter;
mod scale;
mod stream;

pub use capture::{bytes_read, capture_devices, is_capture_driver, open_stream};
pub use frame::{PixelFacts, is_flagged, pixel_facts, planes};
pub use row_counter::RowCounter;
pub use scale::{Layout, Scaler, without_range};
pub use stream::*;
