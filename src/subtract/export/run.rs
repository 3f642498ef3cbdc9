//! An export from start to end: the checks, the pass, the clips, the report and the commit.

use super::file::Context;
use super::findings::Finder;
use super::opening::Opening;
use super::pass::{Pass, untracked};
use super::report::Tally;
use super::rows::{Observer, RowQueue};
use super::track_tables::{TrackRow, TrackRows};
use super::warnings::{
    sources, warn_if_misnamed, warn_of_damage, warn_of_late_swaps, warn_of_settings,
};
use super::writers::Writers;
use super::{Output, Recorder, Report, Targets};
use crate::mask::Mask;
use crate::media::Source;
use crate::objects::Detector;
use crate::progress::Monitor;
use crate::staged::commit_all;
use crate::subtract::{Backgrounds, Error, Settings};

/// Gets in memory what the outputs get, for each frame that is written, in order.
pub trait Listener {
    fn wants_tracks(&self) -> bool {
        false
    }

    fn frame(&mut self, _index: usize, _mask: &Mask) {}

    fn track_row(&mut self, _row: &TrackRow) {}
}

impl Listener for () {}

/// `backgrounds` must have been made with the same `settings`, from a clip with exact pixels if
/// [`Targets::show_source`].
pub fn export(
    backgrounds: &Backgrounds,
    settings: &Settings,
    targets: &Targets,
    monitor: &Recorder,
) -> Result<Report, Error> {
    export_to(backgrounds, settings, targets, monitor, &mut ())
}

pub fn export_to(
    backgrounds: &Backgrounds,
    settings: &Settings,
    targets: &Targets,
    monitor: &Recorder,
    listener: &mut dyn Listener,
) -> Result<Report, Error> {
    let (clip, masker) = (backgrounds.clip(), backgrounds.masker(&settings.mask));
    let (source, info) = (clip.source(), clip.source().info());
    let range = clip.range([settings.start, settings.end], ["start", "end"], monitor)?;
    targets.check_against(settings)?;
    targets.check(range.clone().map_while(|index| source.frame_name(index)))?;

    let needs_tracks = targets.need_tracks() || listener.wants_tracks();
    let tracking =
        (needs_tracks || targets.can_use_tracks(settings)).then(|| settings.track_settings());
    let mut queue =
        RowQueue::new(settings, tracking.as_ref()).map_err(|it| untracked(source, it))?;
    queue.can_do_without_tracks = !needs_tracks;
    let step = if tracking.is_some() || targets.need_all_frames() { 1 } else { settings.every };
    queue.every /= step;
    let size = (info.format.width, info.format.height);
    let detector = tracking.map(|tracking| Detector::new(&tracking, size, info.source_size));

    let mut writers =
        Writers::create(targets, settings, source, range.len().div_ceil(settings.every))?;
    targets.check_space(&info.format, range.len(), settings.every, monitor)?;
    warn_of_settings(settings, &masker, info, monitor);
    targets.paths.iter().for_each(|(&output, path)| warn_if_misnamed(output, path, monitor));
    warn_of_late_swaps(settings, backgrounds.timeline().len(), monitor);
    let Opening { rank, has_distances, empty_scene, sheet } =
        Opening::write(&backgrounds.at(range.start, monitor)?, info, targets, &mut writers.files)?;
    let context = Context { settings, masker: &masker, info, has_distances, sheet };
    writers.files.start(context, backgrounds)?;

    let (mut tally, mut finder) =
        (Tally::new(range.clone(), rank, has_distances), Finder::new(&settings.results));
    let track_rows = TrackRows::new(settings);
    let pass = Pass {
        backgrounds,
        range,
        every: settings.every,
        step,
        observer: Observer { masker: &masker, detector },
        monitor,
    };
    let times = pass.run(&mut writers, &mut queue, |row| {
        tally.add(row);
        finder.push(row);
        if row.is_written {
            listener.frame(row.moment.index, &row.mask);
            track_rows.of(row).for_each(|it| listener.track_row(&it));
        }
    })?;

    let pictures = writers.pictures.into_iter().map(|(_, writer)| writer.finish());
    let mut finished: Vec<_> = pictures.collect::<Result<_, _>>()?;
    #[cfg(feature = "video")]
    finished.extend(
        writers.clips.map(|clips| clips.write(&finder.events(), source, monitor)).transpose()?,
    );
    let damaged = warn_of_damage(backgrounds, monitor);
    let findings = finder.findings(&queue.states, backgrounds.timeline(), masker.to_source());
    let report = tally.into_report(damaged, findings, times, backgrounds, settings, monitor);
    writers
        .files
        .fill(Output::Report, || Ok((serde_json::to_string_pretty(&report)? + "\n").into()))?;
    finished.extend(writers.files.finish(empty_scene.as_ref())?.into_iter().map(Into::into));
    if monitor.is_cancelled() {
        return Err(Error::CANCELLED);
    }
    sources(backgrounds).try_for_each(Source::check_unchanged)?;
    commit_all(finished)?;
    Ok(report)
}
