//! An experiment's results, as text, JSON and a chart.

use serde::Serialize;

use crate::plot::{Axis, Chart, Series, Style};
use crate::rpca::Decomposition;

/// One run of one method.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    pub seconds: f64,
    pub iterations: Option<usize>,
    pub error: Option<f64>,
    pub is_reached: bool,
}

impl Trial {
    pub fn timed(seconds: f64) -> Self {
        Self { seconds, iterations: None, error: None, is_reached: true }
    }

    pub fn of(parts: &Decomposition) -> Self {
        let last = parts.iterations().last().cloned().unwrap_or_default();
        let (iterations, is_reached) = (Some(last.index), parts.stop().converged());
        Self { seconds: last.seconds, iterations, error: last.error, is_reached }
    }
}

/// The trials of one method on one case.
#[derive(Debug, Clone, Serialize)]
struct Row {
    case: String,
    method: String,
    trials: usize,
    /// Trials that met the goal before the iterations ran out.
    reached: usize,
    /// The median.
    seconds: f64,
    seconds_range: [f64; 2],
    /// The mean.
    iterations: Option<f64>,
    /// The median.
    error: Option<f64>,
    /// `seconds` over that of the case's first row, if both always reached the goal.
    ratio: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Table {
    title: String,
    /// What was run, and what the figures mean.
    method: String,
    #[serde(skip)]
    case_label: &'static str,
    rows: Vec<Row>,
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

fn median(sorted: &[f64]) -> Option<f64> {
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

impl Row {
    fn is_reached(&self) -> bool {
        self.reached == self.trials
    }
}

impl Table {
    pub(super) fn new(title: &str, case_label: &'static str, method: String) -> Self {
        Self { title: title.into(), method, case_label, rows: Vec::new() }
    }

    /// Adds a row for one or more trials.
    pub(super) fn push(&mut self, case: &str, method: &str, trials: &[Trial]) {
        let seconds = sorted(trials.iter().map(|trial| trial.seconds));
        let iterations: Option<usize> = trials.iter().map(|trial| trial.iterations).sum();
        let mut row = Row {
            case: case.into(),
            method: method.into(),
            trials: trials.len(),
            reached: trials.iter().filter(|trial| trial.is_reached).count(),
            seconds: median(&seconds).expect("a row has trials"),
            seconds_range: [seconds[0], seconds[seconds.len() - 1]],
            iterations: iterations.map(|sum| sum as f64 / trials.len() as f64),
            error: median(&sorted(trials.iter().filter_map(|trial| trial.error))),
            ratio: None,
        };
        let first = self.rows.iter().find(|first| first.case == case).unwrap_or(&row);
        row.ratio = (first.is_reached() && row.is_reached()).then(|| row.seconds / first.seconds);
        self.rows.push(row);
    }

    /// A Markdown table under the title and the method.
    pub fn to_text(&self) -> String {
        let header = [self.case_label, "method", "ms", "range", "iterations", "error", "ratio"];
        let cells = |row: &Row| {
            let [least, most] = row.seconds_range.map(|seconds| seconds * 1e3);
            let missed = format!("not reached in {} of {}", row.trials - row.reached, row.trials);
            let ratio = row.ratio.map(|ratio| format!("{ratio:.2}"));
            [
                row.case.clone(),
                row.method.clone(),
                format!("{:.1}", row.seconds * 1e3),
                format!("{least:.1} to {most:.1}"),
                row.iterations.map(|mean| format!("{mean:.1}")).unwrap_or_default(),
                row.error.map(|error| format!("{error:.1e}")).unwrap_or_default(),
                if row.is_reached() { ratio.unwrap_or_default() } else { missed },
            ]
        };
        let mut lines = vec![header.map(String::from), header.map(|_| "---".into())];
        lines.extend(self.rows.iter().map(cells));
        let width = |column: usize| lines.iter().map(|it| it[column].chars().count()).max();
        let mut text = format!("## {}\n\n{}\n\n", self.title, self.method);
        for line in &lines {
            for (column, cell) in line.iter().enumerate() {
                text += &format!("| {cell:0$} ", width(column).unwrap_or(0));
            }
            text += "|\n";
        }
        text
    }

    /// Times with their ranges as error bars. A method that missed the goal has no point.
    pub fn chart(&self) -> Chart {
        let distinct = |name: fn(&Row) -> &String| {
            let is_first = |&(index, row): &(usize, &Row)| {
                self.rows[..index].iter().all(|earlier| name(earlier) != name(row))
            };
            self.rows.iter().enumerate().filter(is_first).map(|it| name(it.1).clone()).collect()
        };
        let [cases, methods]: [Vec<String>; 2] =
            [distinct(|row| &row.case), distinct(|row| &row.method)];
        let series = |method: &String| {
            let point = |(place, case): (usize, &String)| {
                let is_it = |row: &&Row| row.case == *case && row.method == *method;
                let row = self.rows.iter().find(is_it).filter(|row| row.is_reached())?;
                Some(([place as f64, row.seconds], row.seconds_range))
            };
            let (points, ranges) = cases.iter().enumerate().filter_map(point).unzip();
            Series::new(Style::Line, method, points).with_error_bars(ranges)
        };
        let x = Axis::categories(self.case_label, cases.clone());
        Chart::new(&self.title, x, Axis::log("seconds")).with_series(methods.iter().map(series))
    }
}
