//! The findings as tables, each row with the moment that it is about.

use std::cmp::Ordering;

use crate::app::session::Findings;
use crate::objects::{Crossing, Event, SummaryRow};
use crate::subtract::settings::clock;
use crate::table::{as_text, four_digits};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Topic {
    #[default]
    Summary,
    Counts,
    Crossings,
    Events,
}

#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub enum Cell {
    /// It is shown in the track's colour.
    Track(usize),
    Name(String),
    Count(usize),
    Measure(Option<f64>),
    Clock(Option<f64>),
}

impl Cell {
    pub fn text(&self) -> String {
        match self {
            Self::Track(number) | Self::Count(number) => number.to_string(),
            Self::Name(name) => name.clone(),
            Self::Measure(figure) => figure.map_or("–".into(), four_digits),
            Self::Clock(time_s) => time_s.map_or("–".into(), clock),
        }
    }

    /// In full, as a spreadsheet takes it.
    fn pasted(&self) -> String {
        match self {
            // A spreadsheet would strip bare quotes, and run a formula between them.
            Self::Name(name) if name.contains('"') => {
                format!("\"{}\"", as_text(name).replace('"', "\"\""))
            }
            Self::Name(name) => as_text(name).into(),
            Self::Measure(figure) | Self::Clock(figure) => {
                figure.map(|it| (it as f32).to_string()).unwrap_or_default()
            }
            _ => self.text(),
        }
    }
}

pub struct Row {
    pub cells: Vec<Cell>,
    /// The frame that a click goes to.
    pub index: Option<usize>,
    pub track: Option<usize>,
}

#[derive(Default)]
pub struct Sheet {
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
}

impl Sheet {
    pub fn of(topic: Topic, findings: &Findings) -> Self {
        let lines = &findings.settings.results.lines;
        let sheet = |headings: &[&str], rows| Self {
            headings: headings.iter().map(|&heading| heading.into()).collect(),
            rows,
        };
        match topic {
            Topic::Summary => summary(findings),
            Topic::Counts => sheet(&["Line", "Direction", "Count"], counts(findings)),
            Topic::Crossings => {
                let row = |&Crossing { moment, line, track, direction }: &Crossing| {
                    let mut cells =
                        vec![Cell::Count(moment.index + 1), Cell::Clock(Some(moment.time_s))];
                    let [line, way] = [&lines[line].name, lines[line].directions()[direction]];
                    cells.extend([
                        Cell::Name(line.into()),
                        Cell::Track(track),
                        Cell::Name(way.into()),
                    ]);
                    Row { cells, index: Some(moment.index), track: Some(track) }
                };
                let rows = findings.crossings.iter().map(row).collect();
                sheet(&["Frame", "Time", "Line", "Track", "Direction"], rows)
            }
            Topic::Events => {
                let row = |&Event { region, first, last }: &Event| {
                    let mut cells = vec![Cell::Name(findings.region_names[region].clone())];
                    cells.extend([first, last].map(|it| Cell::Clock(Some(it.time_s))));
                    cells.push(Cell::Measure(Some(last.time_s - first.time_s)));
                    cells.extend([first, last].map(|it| Cell::Count(it.index + 1)));
                    Row { cells, index: Some(first.index), track: None }
                };
                let headings = ["Region", "Start", "End", "Length, s", "Start frame", "End frame"];
                sheet(&headings, findings.events.iter().map(row).collect())
            }
        }
    }

    pub fn sort(&mut self, column: usize, is_falling: bool) {
        self.rows.sort_by(|a, b| {
            let order = a.cells.get(column).partial_cmp(&b.cells.get(column));
            let order = order.unwrap_or(Ordering::Equal);
            if is_falling { order.reverse() } else { order }
        });
    }

    /// With tabs between the cells.
    pub fn pasted(&self) -> String {
        let line = |row: &Row| Vec::from_iter(row.cells.iter().map(Cell::pasted)).join("\t");
        let lines = [self.headings.join("\t")].into_iter().chain(self.rows.iter().map(line));
        lines.map(|line| line + "\n").collect()
    }
}

fn counts(findings: &Findings) -> Vec<Row> {
    let lines = findings.settings.results.lines.iter().zip(findings.counts_up_to(usize::MAX));
    let rows = lines.enumerate().flat_map(|(place, (line, counts))| {
        [0, 1].map(|direction| {
            let mut crossings = findings.crossings.iter();
            let first = crossings.find(|it| (it.line, it.direction) == (place, direction));
            let [name, way] = [&line.name, line.directions()[direction]].map(String::from);
            let cells = vec![Cell::Name(name), Cell::Name(way), Cell::Count(counts[direction])];
            Row { cells, index: first.map(|it| it.moment.index), track: first.map(|it| it.track) }
        })
    });
    rows.collect()
}

fn summary(findings: &Findings) -> Sheet {
    let results = &findings.settings.results;
    let unit = findings.summary.first().map_or("px", |row| &row.unit);
    let bin = results.bin_s.map(|_| "Bin".to_owned());
    let headings = ["Track", "Region", "Time, s", "Entries", "First entry"].map(String::from);
    let in_unit =
        [format!("Distance, {unit}"), format!("Mean, {unit}/s"), format!("Top, {unit}/s")];
    let headings = bin.into_iter().chain(headings).chain(in_unit).chain(["Rest, s".into()]);
    let row = |it: &SummaryRow| {
        let mut cells = Vec::from_iter(results.bin_s.map(|_| Cell::Clock(Some(it.bin_s[0]))));
        cells.extend([Cell::Track(it.track), Cell::Name(it.region.clone())]);
        cells.extend([Cell::Measure(Some(it.time_s)), Cell::Count(it.entries)]);
        cells.push(Cell::Clock(it.first_entry.map(|moment| moment.time_s)));
        let figures = [it.distance, it.mean_speed, it.top_speed, Some(it.rest_s)];
        cells.extend(figures.map(Cell::Measure));
        // A track that stays through a bin has no entry in it.
        let before = findings.tracks.partition_point(|frame| frame.moment.time_s < it.bin_s[0]);
        let in_bin = findings.tracks.get(before).filter(|_| it.time_s > 0.0).map(|it| it.moment);
        Row { cells, index: it.first_entry.or(in_bin).map(|it| it.index), track: Some(it.track) }
    };
    Sheet { headings: headings.collect(), rows: findings.summary.iter().map(row).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_pasted_as_text() {
        let pasted = ["left", "=1+1", r#""=1+1""#].map(|name| Cell::Name(name.into()).pasted());
        assert_eq!(pasted, ["left", "'=1+1", r#""""=1+1""""#]);
    }
}
