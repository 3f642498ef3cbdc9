//! The tables of tracks, crossings and summaries.

use std::io::{self, Write};

use image::RgbImage;

use super::file::Content;
use super::rows::Row;
use super::tables::{frame_and_time, pixels_text, time_text, write_row};
use crate::objects::{
    Crossing, CrossingList, Line, Moment, Places, Scale, Summary, SummaryRow, TrackFrame,
    TrackPoint,
};
use crate::subtract::Settings;
use crate::table::as_text;

/// Six significant digits, as a real unit can make a figure tiny. No figure is an empty cell.
fn measure_text(figure: Option<f64>) -> String {
    let rounded = figure
        .filter(|figure| figure.is_finite())
        .and_then(|figure| format!("{figure:.5e}").parse::<f64>().ok());
    rounded.map(|figure| figure.to_string()).unwrap_or_default()
}

fn written(row: &Row) -> Option<&TrackFrame> {
    row.tracks.as_ref().filter(|_| row.is_written)
}

/// A row of the table of tracks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackRow<'a> {
    pub moment: Moment,
    pub point: TrackPoint,
    /// In the scale's unit a second. With a scale and a moving camera it is NaN.
    pub speed: f64,
    /// The smallest that holds the centre.
    pub region: Option<&'a str>,
}

pub struct TrackRows {
    places: Places,
    scale: Option<Scale>,
}

impl TrackRows {
    pub fn new(settings: &Settings) -> Self {
        Self { places: Places::new(&settings.mask.regions), scale: settings.results.scale.clone() }
    }

    /// There are none if the frame is not written.
    pub fn of<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = TrackRow<'a>> {
        written(row).into_iter().flat_map(move |frame| {
            let pixel = Scale::pixel_of(self.scale.as_ref(), frame.scene.is_some());
            frame.points.iter().map(move |&point| TrackRow {
                moment: frame.moment,
                point,
                speed: point.speed * pixel.unwrap_or(f64::NAN),
                region: self.places.smallest(frame.place_of(&point)),
            })
        })
    }
}

impl Content for TrackRows {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "frame,time_s,track,x,y,left,top,width,height,area,heading,speed,region,seen")
    }

    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        self.of(row).try_for_each(|TrackRow { moment, point: it, speed, region }| {
            let mut cells = frame_and_time(moment);
            cells.push(it.track.to_string());
            cells.extend(
                [it.x, it.y, it.left, it.top, it.width, it.height, it.area].map(pixels_text),
            );
            cells.extend([
                it.heading.map(pixels_text).unwrap_or_default(),
                measure_text(Some(speed)),
            ]);
            cells.extend([as_text(region.unwrap_or("")).into(), it.seen.to_string()]);
            write_row(out, cells)
        })
    }
}

/// MOTChallenge's format, whose pixels count from 1. The confidence marks rows that are filled in.
pub struct MotTable;

impl Content for MotTable {
    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        written(row).into_iter().flat_map(|frame| &frame.points).try_for_each(|it| {
            let bounds =
                [it.left + 1.0, it.top + 1.0, it.width, it.height].map(pixels_text).join(",");
            let (frame, confidence) = (row.moment.index + 1, if it.seen { 1.0 } else { 0.5 });
            writeln!(out, "{frame},{},{bounds},{confidence},-1,-1,-1", it.track)
        })
    }
}

pub const CROSSING_HEADER: &str = "frame,time_s,line,track,direction";

pub fn write_crossing(out: &mut dyn Write, crossing: &Crossing, lines: &[Line]) -> io::Result<()> {
    let line = &lines[crossing.line];
    let direction = line.directions()[crossing.direction];
    let cells = [as_text(&line.name).into(), crossing.track.to_string(), direction.into()];
    write_row(out, frame_and_time(crossing.moment).into_iter().chain(cells))
}

pub struct CrossingTable<'a> {
    pub lines: &'a [Line],
    pub list: CrossingList,
}

impl Content for CrossingTable<'_> {
    fn push(&mut self, _: &mut dyn Write, row: &Row) -> io::Result<()> {
        row.tracks.iter().for_each(|frame| self.list.push(frame));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, _: Option<&RgbImage>) -> io::Result<()> {
        writeln!(out, "{CROSSING_HEADER}")?;
        self.list.all().iter().try_for_each(|crossing| write_crossing(out, crossing, self.lines))
    }
}

pub const SUMMARY_HEADER: &str = "track,region,time_s,entries,distance,mean_speed,top_speed,rest_s,\
    first_entry_s,mean_area,filled_s,unit,bin_start_s,bin_end_s";

pub struct SummaryTable(pub Summary);

impl Content for SummaryTable {
    fn push(&mut self, _: &mut dyn Write, row: &Row) -> io::Result<()> {
        row.tracks.iter().for_each(|frame| self.0.push(frame));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, _: Option<&RgbImage>) -> io::Result<()> {
        writeln!(out, "{SUMMARY_HEADER}")?;
        self.0.rows().try_for_each(|row| write_row(out, summary_cells(row)))
    }
}

fn summary_cells(row: SummaryRow) -> [String; 14] {
    [
        row.track.to_string(),
        as_text(&row.region).into(),
        time_text(row.time_s),
        row.entries.to_string(),
        measure_text(row.distance),
        measure_text(row.mean_speed),
        measure_text(row.top_speed),
        time_text(row.rest_s),
        row.first_entry.map(|moment| time_text(moment.time_s)).unwrap_or_default(),
        measure_text(row.mean_area),
        time_text(row.filled_s),
        row.unit,
        time_text(row.bin_s[0]),
        time_text(row.bin_s[1]),
    ]
}
