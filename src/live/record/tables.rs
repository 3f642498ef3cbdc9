//! Files that are made of rows. Each frame's rows are written at once, so a kill cuts none short.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use image::RgbImage;
use serde_json::json;

use crate::mask::Region;
use crate::media::{Finished, Sink};
use crate::objects::{Crossings, Event, EventChange, Events, Line};
use crate::staged::{OutputError, Replace, StagedFile};
use crate::subtract::export::{
    CROSSING_HEADER, Content, Context, EVENT_HEADER, Row, content_of, rounded_s, write_crossing,
    write_event,
};
use crate::subtract::{Error, Output};

/// Whether its rows come frame by frame, and so can go to standard output.
pub fn can_print(output: Output) -> bool {
    use Output::{Activity, Crossings, Events, Objects, Tracks};
    matches!(output, Activity | Crossings | Events | Objects | Tracks)
}

pub fn is_json_lines(output: Output, path: &Path) -> bool {
    let is_named = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jsonl"));
    output == Output::Events && (is_named || Sink::is_stream(path))
}

pub struct Table<'a> {
    path: PathBuf,
    content: Box<dyn Content + 'a>,
    place: Place,
}

enum Place {
    Growing(Box<dyn Write>),
    /// It is about the whole run, and appears at the end.
    Staged(StagedFile),
}

impl<'a> Table<'a> {
    pub fn create(
        output: Output,
        path: &Path,
        context: Context<'a>,
        replace: &Replace,
    ) -> Result<(Self, Finished), Error> {
        let (results, is_printed) = (&context.settings.results, Sink::is_stream(path));
        let content: Box<dyn Content> = match output {
            Output::Events => Box::new(EventLines {
                events: Events::new(results.events),
                names: [Region::WHOLE].into_iter().chain(context.masker.region_names()).collect(),
                as_json: is_json_lines(output, path),
            }),
            Output::Crossings => Box::new(CrossingLines {
                crossings: Crossings::new(&results.lines),
                lines: &results.lines,
            }),
            _ => content_of(output, if is_printed { "a.csv".as_ref() } else { path }, context)
                .expect("other outputs were refused"),
        };
        if is_printed {
            let place = Place::Growing(Box::new(io::stdout()));
            return Ok((
                Self { path: "standard output".into(), content, place },
                Finished::NOTHING,
            ));
        }
        let file = StagedFile::create(path, replace)?;
        let (place, empty) = match can_print(output) {
            true => (
                Place::Growing(Box::new(file.handle().map_err(|cause| file.error(cause))?)),
                file.into(),
            ),
            false => (Place::Staged(file), Finished::NOTHING),
        };
        Ok((Self { path: path.into(), content, place }, empty))
    }

    pub fn start(&mut self) -> Result<(), Error> {
        self.write(|content, out| content.start(out))
    }

    pub fn push(&mut self, row: &Row) -> Result<(), Error> {
        self.write(|content, out| content.push(out, row))
    }

    pub fn finish(mut self, empty_scene: &RgbImage) -> Result<(), Error> {
        self.write(|content, out| content.finish(out, Some(empty_scene)))?;
        let Place::Staged(file) = self.place else { return Ok(()) };
        Ok(file.commit()?)
    }

    fn write(
        &mut self,
        make: impl FnOnce(&mut dyn Content, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let out: &mut dyn Write = match &mut self.place {
            Place::Growing(out) => out,
            Place::Staged(file) => file,
        };
        let mut bytes = Vec::new();
        let written = make(&mut *self.content, &mut bytes).and_then(|()| out.write_all(&bytes));
        written
            .and_then(|()| out.flush())
            .map_err(|cause| OutputError::write(&self.path, cause).into())
    }
}

/// A CSV row when an event ends, or a line of JSON both when it starts and when it ends.
struct EventLines<'a> {
    events: Events,
    names: Vec<&'a str>,
    as_json: bool,
}

impl EventLines<'_> {
    fn write(&self, out: &mut dyn Write, change: EventChange) -> io::Result<()> {
        let line = match change {
            EventChange::Started(_) if !self.as_json => return Ok(()),
            EventChange::Ended(event) if !self.as_json => {
                return write_event(out, &event, &self.names);
            }
            EventChange::Started(Event { region, first, .. }) => json!({
                "event": "start", "region": self.names[region],
                "frame": first.index + 1, "time_s": rounded_s(first.time_s),
            }),
            EventChange::Ended(Event { region, first, last }) => json!({
                "event": "end", "region": self.names[region],
                "frame": last.index + 1, "time_s": rounded_s(last.time_s),
                "start_frame": first.index + 1, "start_s": rounded_s(first.time_s),
            }),
        };
        writeln!(out, "{line}")
    }
}

impl Content for EventLines<'_> {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.as_json { Ok(()) } else { writeln!(out, "{EVENT_HEADER}") }
    }

    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        let changes = self.events.push(row.moment, row.activity.iter().map(|it| it.fraction > 0.0));
        changes.into_iter().try_for_each(|change| self.write(out, change))
    }

    fn finish(&mut self, out: &mut dyn Write, _: Option<&RgbImage>) -> io::Result<()> {
        self.events.open().try_for_each(|event| self.write(out, EventChange::Ended(event)))
    }
}

/// A row as soon as a track is clear of the line.
struct CrossingLines<'a> {
    crossings: Crossings,
    lines: &'a [Line],
}

impl Content for CrossingLines<'_> {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{CROSSING_HEADER}")
    }

    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        let mut certain = row.tracks.iter().flat_map(|frame| self.crossings.push(frame));
        certain.try_for_each(|crossing| write_crossing(out, &crossing, self.lines))
    }

    fn finish(&mut self, out: &mut dyn Write, _: Option<&RgbImage>) -> io::Result<()> {
        self.crossings.open().try_for_each(|crossing| write_crossing(out, &crossing, self.lines))
    }
}
