//! The CSV tables of activity, events and objects.

use std::io::{self, Write};

use image::RgbImage;

use super::file::Content;
use super::rows::Row;
use crate::mask::{Masker, Region};
use crate::objects::{Event, EventList, Moment};
use crate::table::as_text;

pub fn write_row(out: &mut dyn Write, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut line = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    line.write_record(cells)?;
    out.write_all(&line.into_inner().map_err(|error| error.into_error())?)
}

/// To a microsecond.
pub fn rounded_s(time_s: f64) -> f64 {
    (time_s * 1e6).round() / 1e6
}

pub fn time_text(time_s: f64) -> String {
    rounded_s(time_s).to_string()
}

/// Rounded to a hundredth.
pub fn pixels_text(pixels: f64) -> String {
    ((pixels * 100.0).round() / 100.0 + 0.0).to_string()
}

pub fn frame_and_time(moment: Moment) -> Vec<String> {
    vec![(moment.index + 1).to_string(), time_text(moment.time_s)]
}

pub struct ActivityTable<'a> {
    pub masker: &'a Masker,
    pub has_distances: bool,
}

impl Content for ActivityTable<'_> {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut header =
            ["frame", "time_s", "foreground_fraction", "objects"].map(String::from).to_vec();
        for name in self.masker.region_names() {
            let heading = |figure| as_text(&format!("{name}_{figure}")).into_owned();
            header.extend(["foreground_fraction", "objects"].map(heading));
        }
        if self.has_distances {
            let names = "score_distance,orthogonal_distance,score_cutoff,orthogonal_cutoff,outlier";
            header.extend(names.split(',').map(String::from));
        }
        header.extend(["state", "marked"].map(String::from));
        write_row(out, header)
    }

    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        if !row.is_written {
            return Ok(());
        }
        let mut cells = frame_and_time(row.moment);
        for activity in &row.activity {
            cells.extend([(activity.fraction as f32).to_string(), activity.objects.to_string()]);
        }
        if let Some(it) = row.distances.filter(|_| self.has_distances) {
            let figures = [it.score, it.orthogonal, it.cutoffs[0], it.cutoffs[1]];
            cells.extend(figures.map(|figure| (figure as f32).to_string()));
            cells.push(it.is_outlying().to_string());
        } else if self.has_distances {
            cells.resize(cells.len() + 5, String::new());
        }
        cells.extend([row.state.to_string(), row.marked.to_string()]);
        write_row(out, cells)
    }
}

pub struct EventTable<'a> {
    pub masker: &'a Masker,
    pub events: EventList,
}

impl Content for EventTable<'_> {
    fn push(&mut self, _: &mut dyn Write, row: &Row) -> io::Result<()> {
        self.events.push(row.moment, row.activity.iter().map(|region| region.fraction > 0.0));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, _: Option<&RgbImage>) -> io::Result<()> {
        writeln!(out, "{EVENT_HEADER}")?;
        let names: Vec<&str> =
            [Region::WHOLE].into_iter().chain(self.masker.region_names()).collect();
        self.events.all().iter().try_for_each(|event| write_event(out, event, &names))
    }
}

pub const EVENT_HEADER: &str = "region,start_s,end_s,start_frame,end_frame";

/// `names` are those of the whole picture, and then of each region.
pub fn write_event(out: &mut dyn Write, event: &Event, names: &[&str]) -> io::Result<()> {
    let times = [event.first, event.last].map(|it| time_text(it.time_s));
    let frames = [event.first, event.last].map(|it| (it.index + 1).to_string());
    write_row(out, [as_text(names[event.region]).into()].into_iter().chain(times).chain(frames))
}

pub struct ObjectTable<'a> {
    pub masker: &'a Masker,
}

impl Content for ObjectTable<'_> {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "frame,time_s,x,y,width,height,area,centroid_x,centroid_y,region")
    }

    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        let (across, down) = self.masker.to_source();
        row.mask.objects.iter().filter(|_| row.is_written).try_for_each(|object| {
            let (bounds, (x, y)) = (object.bounds(), object.centroid());
            let (left, top) = (f64::from(bounds.left) * across, f64::from(bounds.top) * down);
            let (width, height) = (bounds.width() as f64 * across, bounds.height() as f64 * down);
            let figures =
                [left, top, width, height, self.masker.source_area(object), x * across, y * down];
            let mut cells = frame_and_time(row.moment);
            cells.extend(figures.map(pixels_text));
            cells.push(as_text(self.masker.region_of(&row.mask, object).unwrap_or("")).into());
            write_row(out, cells)
        })
    }
}
