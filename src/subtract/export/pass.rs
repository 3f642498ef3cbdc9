//! The pass over a recording's frames, which feeds all outputs.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use image::RgbImage;

use super::file::Context;
use super::findings::Finder;
use super::frames::{Encoded, FrameWriter};
use super::maps::empty_scene;
use super::report::Tally;
use super::rows::{Observation, Observer, Row, RowQueue};
use super::space::check_pace;
use super::track_tables::{TrackRow, TrackRows};
use super::warnings::{sources, warn_of_damage, warn_of_settings};
use super::writers::{Files, Writers};
use super::{Output, Recorder, Report, Targets};
use crate::mask::Mask;
use crate::media::{Source, Stamp, encode_png};
use crate::objects::{Detector, TrackError};
use crate::progress::Monitor;
use crate::staged::commit_all;
use crate::subtract::frames::StageTimes;
use crate::subtract::{Backgrounds, Error, ModelBlend, Settings, SplitFrame};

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
    let size = (info.format.width, info.format.height);
    let detector = tracking.map(|tracking| Detector::new(&tracking, size, info.source_size));

    let mut writers =
        Writers::create(targets, settings, source, range.len().div_ceil(settings.every))?;
    targets.check_space(&info.format, range.len(), settings.every, monitor)?;
    warn_of_settings(settings, &masker, info.source_size, monitor);
    let Opening { rank, has_distances, empty_scene } =
        Opening::write(&backgrounds.at(range.start, monitor)?, targets, &mut writers.files)?;
    writers.files.start(Context { settings, masker: &masker, info, has_distances }, source)?;

    let (mut tally, mut finder) =
        (Tally::new(range.clone(), rank, has_distances), Finder::new(&settings.results));
    let track_rows = TrackRows::new(settings);
    let pass = Pass {
        backgrounds,
        range,
        every: settings.every,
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

fn untracked(source: &Source, cause: TrackError) -> Error {
    Error::Track { path: source.path().into(), cause }
}

/// What is kept of the first frame's background. The memory budget counts on the model itself
/// being freed when the pass leaves its segment.
struct Opening {
    rank: usize,
    has_distances: bool,
    /// Only if an output is drawn on it.
    empty_scene: Option<RgbImage>,
}

impl Opening {
    /// Writes the plate and the model.
    fn write(first: &ModelBlend, targets: &Targets, files: &mut Files) -> Result<Self, Error> {
        let model = first.still_model();
        if model.is_none() && targets.paths.contains_key(&Output::SaveModel) {
            let advice = "the camera moves, so there is no model for the output `save-model`: leave \
                          it out, or give the setting `camera` as static";
            return Err(Error::Conflict(advice.into()));
        }
        files.fill(Output::SaveModel, || Ok(model.map(|it| it.to_bytes()).unwrap_or_default()))?;
        if targets.paths.contains_key(&Output::Plate) {
            let plate = first.plate()?.to_image();
            files.fill(Output::Plate, || encode_png(&plate).map_err(io::Error::other))?;
        }
        let has_maps = targets.paths.keys().any(|output| output.is_map());
        Ok(Self {
            rank: first.rank(),
            has_distances: model.is_some_and(|model| model.has_distances()),
            empty_scene: has_maps.then(|| empty_scene(first)).transpose()?,
        })
    }
}

struct Pass<'a> {
    backgrounds: &'a Backgrounds,
    range: Range<usize>,
    every: usize,
    observer: Observer<'a>,
    monitor: &'a Recorder<'a>,
}

impl Pass<'_> {
    /// Writes the pictures and the rows, and gives each row to `see` as well.
    fn run(
        &self,
        writers: &mut Writers,
        queue: &mut RowQueue,
        mut see: impl FnMut(&Row),
    ) -> Result<StageTimes, Error> {
        let Self { backgrounds, ref range, every, ref observer, monitor } = *self;
        let (Writers { pictures, files, .. }, source) = (writers, backgrounds.clip().source());
        let on_any_thread = |parts: SplitFrame, background: &ModelBlend| {
            let (index, time_s) = (parts.frame.index, parts.frame.time_s);
            let stamp = Stamp { index, time_s, name: source.frame_name(index) };
            let wanted = pictures.iter().filter(|_| (index - range.start).is_multiple_of(every));
            let encode = |(_, writer): &(_, FrameWriter)| writer.encode(&stamp, &parts, background);
            let encoded = wanted.map(encode).collect::<Result<Vec<_>, _>>()?;
            let distances = background.distances(&parts.frame);
            Ok((encoded, observer.observe(parts, distances)))
        };
        let mut write = |rows: Vec<Row>, files: &mut Files| {
            rows.iter().inspect(|row| see(row)).try_for_each(|row| files.push(row))
        };
        let in_order = |(encoded, next): (Vec<Encoded>, Observation)| {
            let place = next.row.moment.index - range.start;
            if place.is_multiple_of(every) {
                let done = place / every + 1;
                let is_again = monitor.pictures.fetch_max(done, Relaxed) >= done;
                pictures
                    .iter()
                    .zip(encoded)
                    .try_for_each(|((_, writer), it)| writer.push(it, is_again))?;
                let sizes = pictures.iter().map(|(path, writer)| (*path, writer.size()));
                check_pace(sizes.chain(files.sizes()), done, range.len().div_ceil(every))?;
            }
            Ok(write(queue.push(next, monitor).map_err(|it| untracked(source, it))?, files)?)
        };
        let times = backgrounds.for_each_frame(
            range.clone(),
            observer.masker,
            monitor,
            on_any_thread,
            in_order,
        )?;
        write(queue.finish(monitor), files)?;
        Ok(times)
    }
}
