//! From a frame and its background to a mask and its objects.

mod decide;
mod difference;
mod faint;
mod layout;
mod masker;
mod moving;
mod outline;
mod region;
mod scores;
mod settings;
mod shadows;
mod surround;
mod tuning;

pub use masker::{Activity, Mask, Masker};
pub use region::{MAX_COORDINATE, MAX_INDIVIDUALS, Region, RegionKind, measured_regions};
pub use settings::{MaskError, MaskSettings, Polarity, THRESHOLDS};
