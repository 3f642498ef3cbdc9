//! Reads tracks from MOTChallenge's text files, and from our own table.

use std::collections::BTreeMap;
use std::path::Path;

use super::identities::TrackBox;
use super::sequence::refuse;
use crate::progress::Monitor;
use crate::subtract::Error;
use crate::table::{Column, Kind, Table, quoted};

/// Scoring tries every pair of boxes in a frame.
const MAX_BOXES_IN_FRAME: usize = 5000;
const MAX_VALUE: f64 = 1e12;

/// The fields in MOTChallenge's order, with the headings that people give them.
const FIELDS: [&[&str]; 7] = [
    &["frame", "frameid", "framenumber"],
    &["identity", "id", "track", "trackid", "objectid"],
    &["left", "bbleft", "bboxleft", "x"],
    &["top", "bbtop", "bboxtop", "y"],
    &["width", "bbwidth", "bboxwidth", "w"],
    &["height", "bbheight", "bboxheight", "h"],
    &["conf", "confidence", "flag", "consider"],
];

/// The boxes of each frame, by its number from 1.
pub type TrackFile = BTreeMap<usize, Vec<TrackBox>>;

/// With `is_truth`, rows whose seventh field is 0 are left out, as MOTChallenge marks boxes that are
/// not to be scored.
pub fn read_tracks(path: &Path, is_truth: bool, monitor: &dyn Monitor) -> Result<TrackFile, Error> {
    if path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0) {
        return Ok(TrackFile::new());
    }
    let table =
        Table::read(path, monitor).map_err(|it| refuse(path, format!("it {}", it.problem)))?;
    table.notes.iter().for_each(|note| monitor.warning(&format!("{}: {note}", path.display())));
    let layout = Layout::of(&table).map_err(|reason| refuse(path, reason))?;
    let mut frames = TrackFile::new();
    for row in 0..table.row_count() {
        if is_truth && layout.flag.is_some_and(|flag| flag.values[row] == 0.0) {
            continue;
        }
        let on_line = |reason: String| refuse(path, format!("line {} {reason}", table.line(row)));
        let (frame, new) = layout.row(row).map_err(on_line)?;
        let boxes = frames.entry(frame).or_default();
        if boxes.iter().any(|it| it.track == new.track) {
            let advice = "give each track one row in a frame";
            return Err(on_line(format!(
                "repeats identity {} in frame {frame}: {advice}",
                new.track
            )));
        }
        if boxes.len() == MAX_BOXES_IN_FRAME {
            let most = MAX_BOXES_IN_FRAME;
            return Err(on_line(format!("is past the {most} boxes that a frame may have")));
        }
        boxes.push(new);
    }
    Ok(frames)
}

struct Layout<'a> {
    table: &'a Table,
    fields: [&'a Column; 6],
    flag: Option<&'a Column>,
    /// Only our own table has centres. Its pixels count from 0, and MOTChallenge's from 1.
    centre: Option<[&'a Column; 2]>,
}

impl<'a> Layout<'a> {
    /// Goes by the headings if they name all six fields, and else by the order.
    fn of(table: &'a Table) -> Result<Self, String> {
        let plain = |column: &Column| {
            column.name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase()
        };
        let named = |names: &[&str]| {
            names.iter().find_map(|&name| table.columns.iter().find(|it| plain(it) == name))
        };
        let by_name: Option<Vec<_>> = FIELDS[..6].iter().map(|names| named(names)).collect();
        let is_ours = named(&["times"]).is_some();
        let centre = named(&["x"]).zip(named(&["y"])).filter(|_| is_ours).map(Into::into);
        let mut in_order = table.columns.iter().filter(|column| column.kind != Kind::RowNames);
        let (fields, flag) = match by_name {
            Some(fields) => (fields, named(FIELDS[6])),
            None if is_ours => (Vec::new(), None),
            None => (in_order.by_ref().take(6).collect(), in_order.next()),
        };
        let fields = fields
            .try_into()
            .map_err(|_| "it needs the columns frame, identity, left, top, width and height")?;
        Ok(Self { table, fields, flag, centre })
    }

    fn number(&self, row: usize, column: &Column, name: &str) -> Result<f64, String> {
        Some(column.values[row]).filter(|value| value.abs() <= MAX_VALUE).ok_or_else(|| {
            format!("has {} as its {name}: give a number", quoted(self.table.text(row, column)))
        })
    }

    fn row(&self, row: usize) -> Result<(usize, TrackBox), String> {
        let mut values = [0.0; 6];
        for (at, column) in self.fields.iter().enumerate() {
            values[at] = self.number(row, column, FIELDS[at][0])?;
        }
        let [frame, track, left, top, width, height] = values;
        if frame < 1.0 || frame.fract() != 0.0 || track.fract() != 0.0 {
            return Err(format!(
                "has frame {frame} and identity {track}: give whole numbers, and count frames from 1"
            ));
        }
        if width < 0.0 || height < 0.0 {
            return Err(format!("has a box of {width}×{height}: give its width and height"));
        }
        let (corner, centre) = match self.centre {
            Some([x, y]) => ([left, top], [self.number(row, x, "x")?, self.number(row, y, "y")?]),
            None => ([left - 1.0, top - 1.0], [left - 1.0 + width / 2.0, top - 1.0 + height / 2.0]),
        };
        Ok((
            frame as usize,
            TrackBox { track: track as i64, centre, corner, size: [width, height] },
        ))
    }
}
