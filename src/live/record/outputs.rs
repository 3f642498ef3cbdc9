//! All outputs of one recording of a live source.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind::BrokenPipe;
use std::path::Path;
use std::sync::Arc;

use super::News;
#[cfg(feature = "video")]
use super::clips::Clips;
use super::report::{Report, Run, Tally};
use super::tables::{Table, is_json_lines};
use crate::background::Model;
use crate::mask::Masker;
use crate::media::{
    Finished, GrowingSink, MediaError, Origin, SinkSpec, SourceInfo, Stamp, encode_png,
};
use crate::objects::{Detector, TrackError};
use crate::staged::{OutputError, Replace, StagedFile, commit_all};
use crate::subtract::export::{
    Context, Observer, Row, RowQueue, sheet_of, warn_if_misnamed, warn_of_settings,
};
use crate::subtract::pictures::Viewer;
use crate::subtract::{Error, Output, Picture, Settings, SplitFrame, Targets};

/// What outputs are made for.
pub struct Setup {
    pub targets: Targets,
    pub settings: Settings,
    pub origin: Origin,
    pub info: SourceInfo,
    pub masker: Masker,
    /// The model so far.
    pub model: Arc<Model>,
}

/// A frame to write.
pub struct Item {
    pub parts: Arc<SplitFrame>,
    /// The name that its PNGs take in place of its number.
    pub name: Option<OsString>,
    pub model: Arc<Model>,
}

pub struct Outputs<'a> {
    setup: &'a Setup,
    monitor: &'a News,
    pictures: Vec<(Picture, GrowingSink)>,
    #[cfg(feature = "video")]
    clips: Option<Clips>,
    tables: Vec<Table<'a>>,
    /// The files that are written at the end, and are not made of rows.
    closing: BTreeMap<Output, StagedFile>,
    observer: Observer<'a>,
    rows: RowQueue,
    tally: Tally,
    /// Frames so far, the first one's time, and the latest model.
    frames: usize,
    start_s: Option<f64>,
    model: Arc<Model>,
}

impl<'a> Outputs<'a> {
    /// Puts the growing outputs in place, all or none.
    pub fn create(setup: &'a Setup, monitor: &'a News) -> Result<Self, Error> {
        let Setup { targets, settings, info, masker, .. } = setup;
        let tracking = targets.need_tracks().then(|| settings.live_track_settings());
        let size = (info.format.width, info.format.height);
        let detector = tracking.as_ref().map(|it| Detector::new(it, size, info.source_size));
        let rows = RowQueue::new(settings, tracking.as_ref()).map_err(|it| untracked(setup, it))?;
        let mut outputs = Self {
            setup,
            monitor,
            pictures: Vec::new(),
            #[cfg(feature = "video")]
            clips: None,
            tables: Vec::new(),
            closing: BTreeMap::new(),
            observer: Observer { masker, detector },
            rows,
            tally: Tally::new(settings),
            frames: 0,
            start_s: None,
            model: Arc::clone(&setup.model),
        };
        let inputs =
            settings.input_files().chain([setup.origin.name()]).chain(targets.protected.clone());
        let replace = Replace { overwrite: targets.overwrite, inputs: inputs.collect() };
        let empty = targets.paths.iter().map(|(&output, path)| outputs.add(output, path, &replace));
        commit_all(empty.collect::<Result<_, _>>()?)?;
        outputs.tables.iter_mut().try_for_each(Table::start).or_else(ignore_closed_pipe)?;
        warn_of_settings(settings, masker, info, monitor);
        Ok(outputs)
    }

    fn add(&mut self, output: Output, path: &Path, replace: &Replace) -> Result<Finished, Error> {
        let Setup { settings, masker, info, model, .. } = self.setup;
        let spec = |picture: Picture, every: usize| {
            let ((width, color), height) = (picture.layout(&info.format), info.format.height);
            let (fps, pixel_aspect) = (info.fps / every as f64, info.pixel_aspect);
            SinkSpec { width, height, color, fps, pixel_aspect, frames: 0 }
        };
        match (output, output.picture()) {
            (_, Some(picture)) => {
                let (sink, empty) =
                    GrowingSink::create(path, spec(picture, settings.every), replace)?;
                self.pictures.push((picture, sink));
                Ok(empty)
            }
            #[cfg(feature = "video")]
            (Output::Clips, _) => {
                let (clips, empty) =
                    Clips::create(path, spec(Picture::Overlay, 1), settings, replace)?;
                self.clips = Some(clips);
                Ok(empty)
            }
            (Output::Plate | Output::SaveModel | Output::Report, _) => {
                self.closing.insert(output, StagedFile::create(path, replace)?);
                Ok(Finished::NOTHING)
            }
            _ => {
                let context = Context {
                    settings,
                    masker,
                    info,
                    sheet: sheet_of(info),
                    has_distances: model.has_distances(),
                };
                let (table, empty) = Table::create(output, path, context, replace)?;
                if !is_json_lines(output, path) {
                    warn_if_misnamed(output, path, self.monitor);
                }
                self.tables.push(table);
                Ok(empty)
            }
        }
    }

    pub fn push(&mut self, Item { parts, name, model }: Item) -> Result<(), Error> {
        let (index, time_s) = (parts.frame.index, parts.frame.time_s);
        let stamp = Stamp { index, time_s: time_s - *self.start_s.get_or_insert(time_s), name };
        let distances = model.distances(&parts.frame);
        self.model = model;
        if self.frames.is_multiple_of(self.setup.settings.every) {
            self.pictures
                .iter_mut()
                .try_for_each(|(picture, sink)| sink.push(&stamp, &parts.picture(*picture)))?;
        }
        self.frames += 1;
        #[cfg(feature = "video")]
        self.clips
            .iter_mut()
            .try_for_each(|clips| clips.push(&parts.frame, !parts.mask.shape.is_empty()))?;
        let rows = self
            .rows
            .push(self.observer.observe(Arc::unwrap_or_clone(parts), distances), self.monitor);
        self.write(rows.map_err(|cause| untracked(self.setup, cause))?)
    }

    fn write(&mut self, rows: Vec<Row>) -> Result<(), Error> {
        rows.iter().for_each(|row| self.tally.add(row));
        all(self.tables.iter_mut().map(|table| rows.iter().try_for_each(|row| table.push(row))))
    }

    /// Ends every output, even if one fails. Without the run's figures there is no report.
    pub fn finish(mut self, run: Option<Run>) -> Result<Option<Report>, Error> {
        let rows = self.rows.finish(self.monitor);
        let mut ends = vec![self.write(rows)];
        ends.extend(self.pictures.into_iter().map(|(_, sink)| Ok(sink.finish()?)));
        #[cfg(feature = "video")]
        ends.extend(self.clips.map(Clips::finish));
        let plate = self.model.plate();
        let empty_scene = Viewer::of(&plate).show(plate.to_image());
        ends.extend(self.tables.into_iter().map(|table| table.finish(&empty_scene)));
        let report = run.map(|mut run| {
            run.warnings.extend_from_slice(&self.monitor.warnings());
            self.tally.report(run, self.setup)
        });
        ends.extend(self.closing.into_iter().map(|(output, file)| {
            let bytes = match (output, &report) {
                (Output::Plate, _) => encode_png(&plate.to_image())?,
                (Output::SaveModel, _) => self.model.to_bytes(),
                (_, Some(report)) => report.to_json(),
                (_, None) => return Ok(()),
            };
            Ok(file.commit_bytes(&bytes)?)
        }));
        all(ends.into_iter().map(|end| end.or_else(ignore_closed_pipe))).map(|()| report)
    }
}

/// Runs through all results, and gives the first error.
fn all(results: impl IntoIterator<Item = Result<(), Error>>) -> Result<(), Error> {
    Vec::from_iter(results).into_iter().collect()
}

fn ignore_closed_pipe(error: Error) -> Result<(), Error> {
    if is_closed_pipe(&error) { Ok(()) } else { Err(error) }
}

pub fn is_closed_pipe(error: &Error) -> bool {
    let (Error::Output(error) | Error::Media(MediaError::Output(error))) = error else {
        return false;
    };
    matches!(error, OutputError::Write { cause, .. } if cause.kind() == BrokenPipe)
}

fn untracked(setup: &Setup, cause: TrackError) -> Error {
    Error::Track { path: setup.origin.name(), cause }
}
