//! Which rows of a file are its title, its header, its data and its footer.

use std::collections::{BTreeMap, HashSet};

use super::cells::{Cells, Row, SAMPLE_ROWS};
use super::error::Problem;
use super::number::{Cell, Mark};
use super::text::{quoted, short_list};

/// Labels of a summary row under the data.
const SUMMARIES: [&str; 8] =
    ["total", "totals", "grand total", "sum", "mean", "average", "median", "std dev"];

#[derive(Debug)]
pub struct Layout {
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub has_header: bool,
    pub data: Vec<Row>,
    pub notes: Vec<String>,
}

impl Layout {
    pub fn find(cells: &Cells) -> Result<Self, Problem> {
        let rows = &cells.rows;
        if matches!(&rows[..], [row] if cells.numbers_in(row) == 0) {
            return Err(Problem::OnlyHeader);
        }
        let pattern = RowPattern::of(cells)?;
        let first_full = rows.iter().position(|row| pattern.is_mostly_numbers(row));
        let first_full = first_full.ok_or(Problem::NoNumbers)?;
        let mut notes = Vec::new();

        let mut header = pattern.header_among(&rows[..first_full]);
        if header.is_none() && pattern.starts_with_numeric_header(&rows[first_full..]) {
            header = Some(first_full);
            let line = rows[first_full].line;
            notes.push(format!("Took the evenly spaced numbers on line {line} as column names."));
        }
        let start = header.map_or_else(
            || rows[..first_full].iter().position(|row| pattern.is_sparse_data(row)),
            |header| Some(header + 1),
        );
        let start = start.unwrap_or(first_full);
        let mut skipped: Vec<&Row> = rows[..header.unwrap_or(start)].iter().collect();
        let header = header.map(|index| &rows[index]);

        let is_footer = |row: &&Row| pattern.is_remark(row) || is_summary(cells, row);
        let end = rows.len() - rows[start..].iter().rev().take_while(is_footer).count();
        let repeats_header = |row: &Row| header.is_some_and(|it| cells.of(it).eq(cells.of(row)));
        let (remarks, data): (Vec<&Row>, Vec<&Row>) =
            rows[start..end].iter().partition(|row| pattern.is_remark(row) || repeats_header(row));
        skipped.extend(remarks.into_iter().chain(&rows[end..]));
        if data.is_empty() {
            return Err(Problem::NoNumbers);
        }
        if !skipped.is_empty() {
            let lines = skipped.iter().map(|row| {
                let start = cells.of(row).find(|cell| !cell.is_empty()).unwrap_or_default();
                format!("line {} ({})", row.line, quoted(start))
            });
            notes.push(format!("Passed over as titles, notes or totals: {}.", short_list(lines)));
        }

        let names = match header {
            Some(header) => column_names(cells, header, &data, pattern.width),
            None => vec![String::new(); pattern.width],
        };
        let overflows = |row: &&&Row| cells.of(row).skip(names.len()).any(|cell| !cell.is_empty());
        if let Some(row) = data.iter().find(overflows) {
            let (line, found, expected) = (row.line, row.width(), names.len());
            return Err(Problem::Ragged { line, found, expected });
        }
        let data = data.into_iter().cloned().collect();
        Ok(Self { names, has_header: header.is_some(), data, notes })
    }
}

fn is_summary(cells: &Cells, row: &Row) -> bool {
    let label = cells.of(row).find(|cell| !cell.is_empty()).unwrap_or_default();
    SUMMARIES.iter().any(|summary| label.trim_end_matches(':').eq_ignore_ascii_case(summary))
}

fn column_names(cells: &Cells, header: &Row, data: &[&Row], width: usize) -> Vec<String> {
    let mut names: Vec<String> = cells.of(header).map(str::to_owned).collect();
    // NumPy writes its header as a comment.
    if names[0] == "#" && names.len() == width + 1 {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ") {
        names[0] = name.to_owned();
    }
    // R's write.table gives the row names no heading, so its header is one cell short.
    let mut seen = HashSet::new();
    if names.len() + 1 == width
        && data.iter().any(|row| !cells.get(row, width - 1).is_empty())
        && data.iter().all(|row| seen.insert(cells.get(row, 0)))
    {
        names.insert(0, String::new());
    }
    names
}

/// What the data rows of a file look like.
struct RowPattern<'a> {
    cells: &'a Cells,
    /// The most usual number of cells.
    width: usize,
    /// The columns that hold numbers more often than text.
    numeric: Vec<usize>,
    /// How many numbers the median row has in those columns.
    usual_numbers: usize,
}

impl<'a> RowPattern<'a> {
    fn of(cells: &'a Cells) -> Result<Self, Problem> {
        let with_numbers = cells.rows.iter().map(|row| (row, cells.numbers_in(row)));
        let sample: Vec<_> =
            with_numbers.filter(|(_, count)| *count > 0).take(SAMPLE_ROWS).collect();
        // Weighing by numbers keeps a long preamble of "key, value" lines from setting the width.
        let mut weights = BTreeMap::new();
        for (row, count) in &sample {
            *weights.entry(row.width()).or_insert(0) += count;
        }
        let (width, _) = weights.into_iter().max_by_key(|it| it.1).ok_or(Problem::NoNumbers)?;
        let is_numeric = |&column: &usize| {
            let full = sample.iter().filter(|(row, _)| row.width() == width);
            let (numbers, texts) = tally(full.map(|(row, _)| cells.get(row, column)));
            numbers > 0 && numbers >= texts
        };
        let numeric = (0..width).filter(is_numeric).collect();
        let pattern = Self { cells, width, numeric, usual_numbers: 0 };
        let full = sample.iter().filter(|(row, _)| row.width() == width);
        let mut counts: Vec<usize> = full.map(|(row, _)| pattern.tally(row).0).collect();
        counts.sort_unstable();
        Ok(Self { usual_numbers: counts[counts.len() / 2], ..pattern })
    }

    /// Counts numbers and text where numbers belong.
    fn tally(&self, row: &Row) -> (usize, usize) {
        tally(self.numeric.iter().map(|&column| self.cells.get(row, column)))
    }

    fn is_mostly_numbers(&self, row: &Row) -> bool {
        let (numbers, texts) = self.tally(row);
        2 * numbers > self.usual_numbers && numbers > texts
    }

    /// Whether a row is data in which most values are missing.
    fn is_sparse_data(&self, row: &Row) -> bool {
        matches!(self.tally(row), (1.., 0))
            || tally(self.cells.of(row)) == (0, 0) && row.width() == self.width
    }

    /// Whether a row is a comment, a row of units or other text, and so holds no observation.
    fn is_remark(&self, row: &Row) -> bool {
        let parsed = |&column: &usize| Cell::parse(self.cells.get(row, column));
        let is_short = row.width() < self.width;
        if is_short && self.cells.get(row, 0).starts_with('#') {
            return true;
        }
        !self.numeric.iter().any(|column| parsed(column).is_number())
            && (self.tally(row).1 > 0 || (is_short && tally(self.cells.of(row)).1 > 0))
    }

    /// The header is the first row with the most cells filled: titles have fewer, and units follow.
    fn header_among(&self, rows: &[Row]) -> Option<usize> {
        let filled = |row: &Row| self.cells.of(row).filter(|cell| !cell.is_empty()).count();
        let is_candidate = |row: &Row| {
            2 * filled(row) > self.numeric.len().max(2).min(2 * self.width - 1)
                && self.tally(row).1 > 0
        };
        // A title may hold separators too, but seldom as many as the data.
        let fit = |row: &Row| {
            let misfit = row.width().abs_diff(self.width);
            (misfit <= 1, filled(row).min(self.width), misfit == 0)
        };
        let candidates = rows.iter().enumerate().filter(|(_, row)| is_candidate(row));
        candidates.rev().max_by_key(|(_, row)| fit(row)).map(|(index, _)| index)
    }

    /// Whether the first row is evenly spaced and those below are not, as with a header of years,
    /// wavelengths or pandas' 0, 1, 2.
    fn starts_with_numeric_header(&self, rows: &[Row]) -> bool {
        let numbers = |row: &Row| -> Vec<f64> {
            let values = self.cells.of(row).map(|cell| Cell::parse(cell).value(Mark::Point));
            values.filter(|value| value.is_finite()).collect()
        };
        let is_even = |values: &[f64]| {
            let mut steps = values.windows(2).map(|pair| pair[1] - pair[0]);
            steps.next().filter(|_| values.len() >= 3).is_some_and(|first| {
                steps.all(|step| (step - first).abs() < 0.1 * first.abs()) && first != 0.0
            })
        };
        let is_whole = |values: &[f64]| values.iter().all(|value| value.fract() == 0.0);
        let first = numbers(&rows[0]);
        let below: Vec<_> = rows[1..].iter().take(20).map(numbers).collect();
        let are_years = first.iter().all(|value| (1900.0..2100.0).contains(value));
        // Any few numbers among gaps may be evenly spaced, but a header has no gaps.
        let is_full = first.len() + self.tally(&rows[0]).1 + 1 >= self.numeric.len();
        let stands_out = first.len() >= 6
            || self.tally(&rows[0]).1 > 0
            || is_whole(&first) && (are_years || !below.iter().any(|values| is_whole(values)));
        below.len() >= 2
            && is_even(&first)
            && is_full
            && stands_out
            && !below.iter().any(|values| is_even(values))
    }
}

/// How many of `cells` are numbers, and how many are text.
fn tally<'a>(cells: impl Iterator<Item = &'a str>) -> (usize, usize) {
    cells.map(Cell::parse).fold((0, 0), |(numbers, texts), cell| {
        (numbers + usize::from(cell.is_number()), texts + usize::from(cell == Cell::Text))
    })
}
