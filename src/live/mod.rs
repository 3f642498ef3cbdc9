//! Masks from past frames alone, for cameras, streams and pipes.
//!
//! A [`Subtractor`] takes frames and gives masks. A [`Session`] feeds one from a source, and writes
//! outputs as they happen.

// What serves only streams is unused without FFmpeg.
#![cfg_attr(not(feature = "video"), allow(dead_code))]

mod camera;
mod dwell;
mod feed;
mod figures;
mod history;
mod learning;
mod patch;
mod prior;
mod queue;
#[cfg(feature = "video")]
mod reconnect;
mod record;
mod refit;
mod replay;
mod scene;
mod scenes;
mod schedule;
mod session;
mod subtractor;
mod tuning;
mod vetting;

pub use feed::FeedOptions;
pub use record::{Report, check};
pub use replay::replay;
pub use session::{Figures, Session, Step};
pub use subtractor::Subtractor;
