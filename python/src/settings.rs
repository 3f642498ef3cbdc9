//! The library's one table of settings.

use std::ffi::OsString;
use std::path::PathBuf;

use backplate::bindings::{changed_settings, find_setting, take_channel};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::errors::{guarded, value_error};

#[pyclass(module = "backplate._core")]
#[derive(Clone, Default)]
pub struct Settings {
    pub all: backplate::Settings,
    /// From 1. Python takes the channel out of each frame, so `all` has none.
    #[pyo3(get)]
    channel: Option<usize>,
}

#[pymethods]
impl Settings {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The setting's key and group, and whether it can be given several times.
    #[staticmethod]
    fn find(keyword: &str) -> PyResult<(&'static str, &'static str, bool)> {
        find_setting(keyword).map_err(|it| PyTypeError::new_err(it.to_string().replace('-', "_")))
    }

    fn set(&mut self, key: &str, value: OsString) -> PyResult<()> {
        let as_keyword = |message: String| message.replacen(key, &key.replace('-', "_"), 1);
        guarded(|| self.all.set(key, value).map_err(|it| value_error(as_keyword(it.to_string()))))?;
        self.channel = take_channel(&mut self.all).or(self.channel.filter(|_| key != "channel"));
        Ok(())
    }

    fn load(&mut self, path: PathBuf) -> PyResult<()> {
        guarded(|| self.all.load(path).map_err(value_error))?;
        self.channel = take_channel(&mut self.all).or(self.channel);
        Ok(())
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn __getstate__(&self) -> (Vec<(&'static str, String)>, Option<usize>) {
        (changed_settings(&self.all), self.channel)
    }

    fn __setstate__(&mut self, state: (Vec<(String, OsString)>, Option<usize>)) -> PyResult<()> {
        self.channel = state.1;
        state.0.into_iter().try_for_each(|(key, value)| self.set(&key, value))
    }
}

/// Each setting's key, group, form of value, and help.
#[pyfunction]
pub fn setting_table() -> Vec<[&'static str; 4]> {
    backplate::bindings::setting_table()
}
