//! A table of named, typed columns.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cells::{Cells, Row, read_bytes};
use super::error::{Problem, TableError};
use super::layout::Layout;
use super::number::{Cell, Mark, common_unit};
use super::text::quoted;
use crate::progress::Monitor;

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Numbers,
    /// A first column with no heading, as R and pandas write it.
    RowNames,
    /// Whole numbers that name or count the rows.
    Identifiers,
    Text,
    Empty,
}

#[derive(Debug)]
pub struct Column {
    /// Never empty, and unlike every other column's.
    pub name: String,
    pub kind: Kind,
    /// One for each row; NaN where the cell holds no finite number.
    pub values: Vec<f64>,
    /// Its place in the file, counted from 0.
    pub position: usize,
}

#[derive(Debug)]
pub struct Table {
    pub path: PathBuf,
    pub columns: Vec<Column>,
    pub has_header: bool,
    /// What was passed over or assumed, for the user to see.
    pub notes: Vec<String>,
    cells: Cells,
    rows: Vec<Row>,
}

impl Table {
    pub fn read(path: &Path, monitor: &dyn Monitor) -> Result<Self, TableError> {
        let bytes = read_bytes(path).map_err(|problem| problem.in_file(path))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let mut table = Self::parse(path, &text, monitor)?;
        let note =
            "Some letters are not UTF-8, and show as \u{fffd}: save the table as CSV (UTF-8).";
        table.notes.extend(is_malformed.then(|| note.to_owned()));
        Ok(table)
    }

    /// Reads `text` as the content of a file at `path`.
    pub fn parse(path: &Path, text: &str, monitor: &dyn Monitor) -> Result<Self, TableError> {
        let table = Cells::parse(text, monitor).and_then(|cells| Self::from_cells(path, cells));
        table.map_err(|problem| problem.in_file(path))
    }

    fn from_cells(path: &Path, cells: Cells) -> Result<Self, Problem> {
        let Layout { names, has_header, data: rows, mut notes } = Layout::find(&cells)?;
        let read = |position, mark| Reading::of(&cells, &rows, position, mark);
        let readings: Vec<_> =
            (0..names.len()).into_par_iter().map(|position| read(position, Mark::Point)).collect();
        let numeric = readings.iter().filter(|reading| reading.is_numeric());
        let file_mark = likelier_mark(numeric.map(|reading| reading.points_over_commas).sum());

        let mut taken = HashSet::new();
        let mut columns = Vec::new();
        for (position, (heading, mut reading)) in names.iter().zip(readings).enumerate() {
            if heading.is_empty() && rows.iter().all(|row| cells.get(row, position).is_empty()) {
                continue;
            }
            let is_row_names = has_header && heading.is_empty() && columns.is_empty();
            let mut name = match heading.as_str() {
                "" if is_row_names => "row name".to_owned(),
                "" => format!("V{}", columns.len() + 1),
                _ => heading.split_whitespace().collect::<Vec<_>>().join(" "),
            };
            while !taken.insert(name.clone()) {
                name = format!("{name} (column {})", position + 1);
            }
            // A number such as 1,234 is read as the rest of its column suggests, or else the file.
            if let Some(row) = reading.first_ambiguous.filter(|_| reading.is_numeric()) {
                let text = cells.get(row, position);
                let own_mark = likelier_mark(reading.points_over_commas);
                let usual_mark = if text.contains(',') && cells.separator != b',' {
                    Mark::Comma
                } else {
                    Mark::Point
                };
                let mark = own_mark.or(file_mark).unwrap_or(usual_mark);
                let is_thousands = text.contains(if mark == Mark::Point { ',' } else { '.' });
                let is_guess = file_mark.is_none() && text.contains(',');
                if own_mark.is_none() && (is_thousands || is_guess) {
                    let (text, name, value) =
                        (quoted(text), quoted(&name), Cell::parse(text).value(mark));
                    notes.push(format!("Read {text} in {name} (line {}) as {value}.", row.line));
                }
                if mark == Mark::Comma {
                    reading = read(position, mark);
                }
            }
            let kind = if is_row_names { Kind::RowNames } else { reading.kind(heading) };
            if kind == Kind::Text
                && let Some(unit) = common_unit(rows.iter().map(|row| cells.get(row, position)))
            {
                let (name, unit) = (quoted(&name), quoted(unit));
                notes.push(format!(
                    "{name} is text, as its numbers end in {unit}: move the unit to the header."
                ));
            }
            columns.push(Column { name, kind, values: reading.values, position });
        }
        Ok(Self { path: path.into(), columns, has_header, notes, cells, rows })
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The line of the file on which a row starts, counted from 1.
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line
    }

    pub(super) fn blank_lines(&self) -> &[usize] {
        &self.cells.blank_lines
    }

    /// How many cells the file has in a row.
    pub fn width(&self, row: usize) -> usize {
        self.rows[row].width()
    }

    /// A cell as the file spells it.
    pub fn text(&self, row: usize, column: &Column) -> &str {
        self.cells.get(&self.rows[row], column.position)
    }
}

fn likelier_mark(points_over_commas: isize) -> Option<Mark> {
    match points_over_commas {
        0 => None,
        1.. => Some(Mark::Point),
        _ => Some(Mark::Comma),
    }
}

/// A column's cells, read with one decimal mark.
#[derive(Default)]
struct Reading<'a> {
    values: Vec<f64>,
    numbers: usize,
    texts: usize,
    /// Cells that can only have a decimal point, less those that can only have a decimal comma.
    points_over_commas: isize,
    first_ambiguous: Option<&'a Row>,
}

impl<'a> Reading<'a> {
    fn of(cells: &Cells, rows: &'a [Row], position: usize, mark: Mark) -> Self {
        let mut reading = Self { values: Vec::with_capacity(rows.len()), ..Self::default() };
        for row in rows {
            let cell = Cell::parse(cells.get(row, position));
            reading.values.push(cell.value(mark));
            reading.numbers += usize::from(cell.is_number());
            match cell {
                Cell::Number(_, Some(Mark::Point)) => reading.points_over_commas += 1,
                Cell::Number(_, Some(Mark::Comma)) => reading.points_over_commas -= 1,
                Cell::Ambiguous { .. } => _ = reading.first_ambiguous.get_or_insert(row),
                Cell::Text => reading.texts += 1,
                Cell::Number(_, None) | Cell::Missing => {}
            }
        }
        reading
    }

    fn is_numeric(&self) -> bool {
        self.numbers > self.texts
    }

    fn kind(&self, heading: &str) -> Kind {
        if !self.is_numeric() {
            return if self.texts == 0 { Kind::Empty } else { Kind::Text };
        }
        let values = &self.values;
        let is_whole = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        let counts_rows = values.len() >= 8 && values.windows(2).all(|it| it[1] - it[0] == 1.0);
        if is_whole && (counts_rows || names_identifiers(heading)) {
            Kind::Identifiers
        } else {
            Kind::Numbers
        }
    }
}

/// Such as `ID`, `sample_id`, `PatientId`, pandas' `Unnamed: 0`, or a date that a spreadsheet
/// saved as a number.
fn names_identifiers(heading: &str) -> bool {
    let lower = heading.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = heading.strip_suffix("ID").or(heading.strip_suffix("Id"));
    words.any(|word| word == "id")
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || ["#", "no.", "nr", "nr.", "row", "rowid", "rownames", "unnamed: 0"].contains(&&*lower)
        || ["date", "timestamp"].contains(&&*lower)
}
