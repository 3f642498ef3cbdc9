//! The table of tracks, as columns.

use std::collections::BTreeMap;

use backplate::{Moment, TrackPoint};
use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

struct Row {
    moment: Moment,
    point: TrackPoint,
    speed: f64,
    region: usize,
}

#[derive(Default)]
pub struct TrackTable {
    rows: Vec<Row>,
    /// Each name is kept once, with its number. No region is the empty name.
    regions: BTreeMap<String, usize>,
}

impl TrackTable {
    pub fn push(&mut self, moment: Moment, point: &TrackPoint, speed: f64, region: Option<&str>) {
        let next = self.regions.len();
        let region = *self.regions.entry(region.unwrap_or_default().into()).or_insert(next);
        self.rows.push(Row { moment, point: *point, speed, region });
    }

    /// With the names and in the order of `--tracks`.
    pub fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let mut names = Vec::from_iter(self.regions.keys());
        names.sort_by_key(|&name| self.regions[name]);
        let names = py.import("numpy")?.call_method1("array", (names, "object"))?;

        let columns = PyDict::new(py);
        for (name, column) in [
            ("frame", self.column(py, |it| it.moment.index as i64 + 1)),
            ("time_s", self.column(py, |it| it.moment.time_s)),
            ("track", self.column(py, |it| it.point.track as i64)),
            ("x", self.column(py, |it| it.point.x)),
            ("y", self.column(py, |it| it.point.y)),
            ("left", self.column(py, |it| it.point.left)),
            ("top", self.column(py, |it| it.point.top)),
            ("width", self.column(py, |it| it.point.width)),
            ("height", self.column(py, |it| it.point.height)),
            ("area", self.column(py, |it| it.point.area)),
            ("heading", self.column(py, |it| it.point.heading.unwrap_or(f64::NAN))),
            ("speed", self.column(py, |it| it.speed)),
            ("region", names.get_item(self.column(py, |it| it.region as i64))?),
            ("seen", self.column(py, |it| it.point.seen)),
        ] {
            columns.set_item(name, column)?;
        }
        Ok(columns)
    }

    fn column<'py, T: Element>(&self, py: Python<'py>, cell: fn(&Row) -> T) -> Bound<'py, PyAny> {
        PyArray1::from_iter(py, self.rows.iter().map(cell)).into_any()
    }
}
