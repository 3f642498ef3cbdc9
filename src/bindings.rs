//! What the Python package needs beyond the public API. It may change in any release.

use crate::background::{Background, BackgroundError, ModelFileError, Split};
use crate::image::{FrameView, Planes};
use crate::mask::{Mask, Masker};
pub use crate::media::Scale;
use crate::media::resize;
use crate::objects::{Moment, TrackPoint};
use crate::progress::Monitor;
use crate::rpca::Schedule;
use crate::subtract::settings::{Form, SETTINGS, Setting};
use crate::subtract::{Output, Recording, Report, Settings, SettingsError, SubtractError};
pub use crate::wording::reword;

/// Each setting's key, group, form of value, and help.
pub fn setting_table() -> Vec<[&'static str; 4]> {
    SETTINGS.iter().map(|it| [it.key, it.group, it.value_name, it.help]).collect()
}

/// The key and group of the setting of this name, and whether it can be given several times.
pub fn find_setting(name: &str) -> Result<(&'static str, &'static str, bool), SettingsError> {
    Setting::find(name).map(|it| (it.key, it.group, matches!(it.form, Form::List(_))))
}

/// The keys and values that turn the defaults into these settings.
pub fn changed_settings(settings: &Settings) -> Vec<(&'static str, String)> {
    let defaults = Settings::default();
    let changed = SETTINGS.iter().filter(|it| (it.get)(settings) != (it.get)(&defaults));
    changed.flat_map(|it| (it.get)(settings).into_iter().map(|value| (it.key, value))).collect()
}

/// Each output with its key.
pub fn outputs() -> impl Iterator<Item = (&'static str, Output)> {
    Output::ALL.into_iter().map(|output| (output.flag(), output))
}

/// [`Recording::tracks`], with the speed in the scale's unit and the region, as the table has them.
pub fn track_rows(
    recording: &Recording,
    settings: &Settings,
    monitor: &dyn Monitor,
    mut take: impl FnMut(Moment, &TrackPoint, f64, Option<&str>),
) -> Result<Report, SubtractError> {
    recording.track_rows(settings, monitor, |it| take(it.moment, &it.point, it.speed, it.region))
}

/// Removes the setting `channel`, for a caller that picks the channel itself.
pub fn take_channel(settings: &mut Settings) -> Option<usize> {
    settings.input.channel.take()
}

/// A mask's width and height.
pub fn mask_size(mask: &Mask) -> (usize, usize) {
    mask.size
}

/// The width and height of a split frame.
pub fn split_size(split: &Split) -> (usize, usize) {
    (split.frame.format.width, split.frame.format.height)
}

/// Sets the objects' pixels to 255 in a picture of the mask's size, and leaves the others.
pub fn draw_mask(mask: &Mask, picture: &mut [u8]) {
    for run in mask.shape.runs() {
        picture[run.span(mask.size.0)].fill(u8::MAX);
    }
}

/// A built-in schedule, or else the one in the file of that name.
pub fn load_schedule(name_or_file: &str) -> Result<Schedule, String> {
    crate::rpca::load_schedule(name_or_file).map_err(|cause| cause.to_string())
}

/// Why a solve that passed or had no verdict is in doubt all the same, and what to try.
pub fn missed_tolerance(options: &crate::SolveOptions, stop: crate::Stop) -> Option<String> {
    options.missed_tolerance(stop)
}

/// The content of a model's file.
pub fn model_bytes(background: &Background) -> Vec<u8> {
    background.model.to_bytes()
}

/// The model in a file's content.
pub fn read_model(bytes: &[u8]) -> Result<Background, ModelFileError> {
    Background::read(bytes)
}

/// Splits one frame as `subtract --model` does: at the setting `size`, with regions and areas in
/// the frame's own pixels.
pub fn split(
    background: &Background,
    frame: &FrameView,
    settings: &Settings,
) -> Result<(Split, Mask), BackgroundError> {
    let (format, model) = (frame.format(), background.model.format());
    let source_size = (format.width, format.height);
    let planes = match settings.input.size.filter(|&size| size != source_size) {
        Some(size) => Planes::from_image(&resize(frame.to_image(), size), !model.colour),
        None => frame.to_planes(),
    };
    let split = background.split_planes(planes, settings.fit.stabilize)?;
    let masker = Masker::new(&settings.mask, model, source_size, split.plain);
    let mask = masker.mask(&split.frame, &split.estimate);
    Ok((split, mask))
}
