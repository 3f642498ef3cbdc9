//! From masks to answers: objects, tracks, and the counts, measures and events that follow.

mod clock;
mod corrections;
mod crossings;
mod events;
mod geometry;
mod heat_map;
mod object;
mod odometer;
mod paths;
mod places;
mod settings;
mod sheet;
mod summary;
#[cfg(test)]
mod tests;
mod tracking;
mod tuning;

pub use corrections::Corrections;
pub use crossings::{Crossing, CrossingList, Crossings};
pub use events::{Event, EventChange, EventList, EventSettings, Events, Moment};
pub use heat_map::HeatMap;
pub use object::Object;
pub use paths::Paths;
pub use places::Places;
pub use settings::{Line, Pair, ResultSettings, Scale, Swap};
pub use sheet::Sheet;
pub use summary::{Summary, SummaryRow};
pub use tracking::*;
