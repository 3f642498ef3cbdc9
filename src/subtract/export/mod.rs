//! One pass over a recording that writes its outputs, all of them or none.
//!
//! A new export is a variant of [`Output`], a [`Content`] that writes it, and an arm in
//! [`content_of`]. One with a picture for each frame needs only a [`Picture`](super::Picture).

#[cfg(feature = "video")]
mod clips;
mod coco;
mod file;
mod findings;
mod frames;
#[cfg(feature = "charts")]
mod maps;
mod opening;
mod output;
mod pass;
mod recorder;
mod report;
mod rows;
mod run;
mod space;
mod tables;
mod targets;
mod track_tables;
mod warnings;
mod writers;

pub use file::{Content, Context, content_of};
pub use findings::Span;
#[cfg(feature = "charts")]
pub use maps::{heat_picture, paths_picture, track_colour};
pub use opening::{empty_scene, sheet_of};
pub use output::Output;
pub use recorder::Recorder;
pub use report::Report;
pub use rows::{Observation, Observer, Row, RowQueue};
pub use run::{Listener, export, export_to};
pub use tables::{EVENT_HEADER, rounded_s, write_event};
pub use targets::Targets;
pub use track_tables::{CROSSING_HEADER, SUMMARY_HEADER, TrackRow, write_crossing};
pub use warnings::{warn_if_damaged, warn_if_misnamed, warn_of_damage, warn_of_settings};
