//! The executable, tried from the outside. One binary holds all modules, as each takes long to link.

mod accuracy;
mod batch;
mod changed_input;
mod decompose;
mod eval;
#[cfg(feature = "video")]
mod guides;
mod inputs;
mod live;
mod live_streams;
mod manual;
mod models;
mod outputs;
mod pca;
mod results;
mod safety;
mod settings;
mod support;
mod track_scores;
mod train;
#[cfg(feature = "video")]
mod videos;
