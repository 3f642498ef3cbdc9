//! Reads tracks from MOTChallenge's text files, and from our own table.

use std::collections::BTreeMap;
use std::path::Path;

use super::identities::TrackBox;
use super::sequence::refuse;
use crate::progress::Monitor;
use crate::subtract::Error;
use crate::table::{Column, Kind, Problem, Table, quoted, short_list};

/// Scoring tries every pair of boxes in a frame.
const MAX_BOXES_IN_FRAME: usize = 5000;
const MAX_VALUE: f64 = 1e12;

/// The fields in MOTChallenge's order, with the headings that people give them.
const FIELDS: [&[&str]; 7] = [
    &["frame", "frameid", "framenumber", "frameno"],
    &["identity", "id", "track", "trackid", "objectid"],
    &["left", "bbleft", "bboxleft", "x"],
    &["top", "bbtop", "bboxtop", "y"],
    &["width", "bbwidth", "bboxwidth", "w"],
    &["height", "bbheight", "bboxheight", "h"],
    &["conf", "confidence", "flag", "consider"],
];

/// Headings of a box that is given by two corners, or by its centre.
const OTHER_BOXES: [&str; 9] =
    ["right", "bottom", "xmax", "y2", "cx", "xc", "centerx", "centrex", "xcenter"];
const NEEDED: &str = "the columns frame, identity, left, top, width and height";

/// The boxes of each frame, by its number from 1.
pub type TrackFile = BTreeMap<usize, Vec<TrackBox>>;

/// With `is_truth`, rows whose seventh field is 0 are left out, as MOTChallenge marks boxes that are
/// not to be scored.
pub fn read_tracks(path: &Path, is_truth: bool, monitor: &dyn Monitor) -> Result<TrackFile, Error> {
    let table = match Table::read(path, monitor).map_err(|error| error.problem) {
        Ok(table) => table,
        Err(Problem::Empty | Problem::OnlyHeader) => return Ok(TrackFile::new()),
        Err(problem) => return Err(refuse(path, format!("it {problem}"))),
    };
    let layout = Layout::of(&table).map_err(|reason| refuse(path, reason))?;
    for note in table.notes.iter().chain(&layout.note) {
        monitor.warning(&format!("{}: {note}", path.display()));
    }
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
    /// Says so, if a header is there and the columns were taken by their order.
    note: Option<String>,
}

impl<'a> Layout<'a> {
    /// Goes by the headings if they name all six fields, and else by the order.
    fn of(table: &'a Table) -> Result<Self, String> {
        let named = |names: &[&str]| {
            names.iter().find_map(|&name| table.columns.iter().find(|it| heading(it) == name))
        };
        let by_name: Option<Vec<_>> = FIELDS[..6].iter().map(|names| named(names)).collect();
        // In our own table `x` is the centre, and cannot stand for `left`.
        let is_ours = named(&["times", "seen"]).is_some();
        let centre = named(&["x"]).zip(named(&["y"])).filter(|_| is_ours).map(Into::into);
        let mut in_order = table.columns.iter().filter(|column| column.kind != Kind::RowNames);
        let ignores_header = by_name.is_none() && table.has_header;
        let (fields, flag) = match by_name {
            Some(fields) if !is_ours || heading(fields[2]) != "x" => (fields, named(FIELDS[6])),
            _ if is_ours => (Vec::new(), None),
            _ => (in_order.by_ref().take(6).collect(), in_order.next()),
        };
        let fields: [&Column; 6] = fields.try_into().map_err(|_| format!("it needs {NEEDED}"))?;
        let note = ignores_header.then(|| note_on_order(fields)).transpose()?;
        Ok(Self { table, fields, flag, centre, note })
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

/// A column's name in lower case, with only its letters and digits.
fn heading(column: &Column) -> String {
    column.name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase()
}

/// Tells which columns were taken by their order. Fails if a heading says that they hold something else.
fn note_on_order(fields: [&Column; 6]) -> Result<String, String> {
    for (column, expected) in fields.into_iter().zip(FIELDS) {
        let heading = heading(column);
        let is_among = |names: &[&str]| names.contains(&heading.as_str());
        if !is_among(expected) && (is_among(&OTHER_BOXES) || FIELDS.into_iter().any(is_among)) {
            let (name, field) = (quoted(&column.name), expected[0]);
            return Err(format!("it has {name} in place of `{field}`: give it {NEEDED}"));
        }
    }
    Ok(format!("Took {} as {NEEDED}.", short_list(fields.map(|column| quoted(&column.name)))))
}
