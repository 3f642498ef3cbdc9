//! Warnings of settings that can do nothing in this recording, of misleading names, and of damage.

use std::path::Path;

use super::output::{Output, extension};
use crate::mask::{Masker, RegionKind};
use crate::media::{Source, SourceInfo};
use crate::objects::{Moment, Tracker};
use crate::progress::Monitor;
use crate::subtract::settings::clock;
use crate::subtract::{Backgrounds, Clip, Settings};
use crate::table::{four_digits, short_list};

pub fn warn_of_settings(
    settings: &Settings,
    masker: &Masker,
    info: &SourceInfo,
    monitor: &dyn Monitor,
) {
    /// A rate as people round it, such as 23.98, is within this share of the true one.
    const SAME_RATE: f64 = 5e-4;
    if settings.input.fps.is_some_and(|given| (given / info.fps - 1.0).abs() > SAME_RATE) {
        monitor.warning(&format!(
            "the setting `fps` is not applied, as this video has its own rate: {} frames a second",
            four_digits(info.fps)
        ));
    }
    let (width, height) = info.source_size;
    for name in masker.empty_regions() {
        monitor
            .warning(&format!("region `{name}` covers no pixel of the {width}×{height} picture"));
    }
    masker.hindrance().inspect(|why| monitor.warning(&format!("every mask is empty, as {why}")));
    for line in &settings.results.lines {
        let misses = |axis: usize, side: usize| {
            let [a, b] = line.ends.map(|end| end[axis]);
            a.max(b) <= 0.0 || a.min(b) >= side as f64
        };
        if misses(0, width) || misses(1, height) {
            monitor.warning(&format!(
                "line `{}` lies outside the {width}×{height} picture",
                line.name
            ));
        }
    }
    let wells = settings.mask.regions.iter().filter(|it| it.kind == RegionKind::Include);
    let wells = wells.filter(|it| it.radius.is_some() && it.individuals.is_none()).count();
    if let Some(count) = settings.results.individuals.filter(|&count| wells >= 2 * count.max(2)) {
        monitor.warning(&format!(
            "the setting `individuals` is {count} in the whole picture, which has {wells} wells; for \
             {count} in each, end the setting `wells` with `:{count}` instead"
        ));
    }
}

/// These two tables are CSV under any name, so a name may promise another format.
pub fn warn_if_misnamed(output: Output, path: &Path, monitor: &dyn Monitor) {
    if matches!(output, Output::Activity | Output::Events)
        && ["json", "jsonl", "npy", "tsv", "xls", "xlsx"].contains(&extension(path).as_str())
    {
        monitor.warning(&format!(
            "the output `{}` is written as CSV, though its name is {}",
            output.flag(),
            path.display()
        ));
    }
}

pub fn warn_of_late_swaps(settings: &Settings, frames: usize, monitor: &dyn Monitor) {
    for swap in settings.results.swaps.iter().filter(|swap| swap.index >= frames) {
        monitor.warning(&format!(
            "the setting `swap` for frame {} is not applied, as the last frame is {frames}",
            swap.index + 1
        ));
    }
}

/// Call it after the last frame.
pub fn warn_of_missing_individuals(tracker: &Tracker, monitor: &dyn Monitor) {
    let places = short_list(tracker.empty_arenas());
    if !places.is_empty() {
        monitor
            .warning(&format!("nothing was found in {places}, so no individual is tracked there"));
    }
}

/// Warns, once each, of what a moving camera takes from the scale, and from regions and lines.
pub struct SceneDoubts {
    has_scale: bool,
    has_shapes: bool,
}

impl SceneDoubts {
    pub fn new(settings: &Settings, is_tracking: bool) -> Self {
        let has_scale = is_tracking && settings.results.scale.is_some();
        Self { has_scale, has_shapes: settings.named_shapes() > 0 }
    }

    /// `scene` is the number of that which a moving camera sees.
    pub fn see(&mut self, now: Moment, scene: Option<usize>, monitor: &dyn Monitor) {
        if scene.is_some() && std::mem::take(&mut self.has_scale) {
            monitor.warning(
                "the camera moves, so a pixel has no one real length, and distances, areas and speeds \
                 are left empty; leave out the setting `scale` to get them in pixels",
            );
        }
        if scene > Some(0) && std::mem::take(&mut self.has_shapes) {
            monitor.warning(&format!(
                "at {} the camera has lost the scene of the first frame, and until it finds that again, \
                 regions and lines stay on the screen",
                clock(now.time_s)
            ));
        }
    }
}

/// The footage that the background is fitted on, if there is any, and the recording.
pub fn sources(backgrounds: &Backgrounds) -> impl Iterator<Item = &Source> {
    backgrounds.other_footage().into_iter().chain([backgrounds.clip()]).map(Clip::source)
}

/// Returns whether there was any.
pub fn warn_of_damage(backgrounds: &Backgrounds, monitor: &dyn Monitor) -> bool {
    sources(backgrounds).filter(|source| warn_if_damaged(source, monitor)).count() > 0
}

/// Returns whether it is.
pub fn warn_if_damaged(source: &Source, monitor: &dyn Monitor) -> bool {
    let warn =
        |damage: &_| monitor.warning(&format!("{} is damaged: {damage}", source.path().display()));
    source.damage().inspect(warn).is_some()
}
