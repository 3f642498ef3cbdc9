//! Masks from past frames alone, for cameras, streams and pipes.
//!
//! A [`Subtractor`] takes frames and gives masks. A [`Session`] feeds one from a source, and writes
//! outputs as they happen.

mod feed;
mod figures;
mod ghosts;
mod history;
mod queue;
#[cfg(feature = "video")]
mod reconnect;
mod record;
mod refit;
mod replay;
mod scene;
mod scenes;
mod session;
mod stays;
mod subtractor;
mod tuning;

pub use feed::FeedOptions;
pub use record::{Report, check};
pub use replay::replay;
pub use session::{Figures, Session, Step};
pub use subtractor::Subtractor;
