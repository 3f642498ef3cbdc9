//! From masks to answers: objects, the activity of regions, and events.

mod events;
mod object;
mod settings;
mod tracking;

pub use events::{Event, EventChange, EventList, EventSettings, Events, Moment};
pub use object::Object;
pub use settings::{Line, Pair, ResultSettings, Scale, Swap};
pub use tracking::*;
