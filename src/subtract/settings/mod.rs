//! Everything that decides a recording's masks and results, under the names that the command line uses.

mod file;
mod geometry;
mod table;
#[cfg(test)]
mod tests;
mod typed;
mod values;

use std::ffi::OsStr;
use std::path::PathBuf;

pub use table::{Form, SETTINGS, Setting};
pub use typed::{Camera, FitSettings, Settings, SettingsError};
pub use values::{Position, SampleSize, clock, parameter, seconds, size_text, with_decimal_commas};

impl Settings {
    /// Sets one option as `--KEY VALUE` would. Switches such as `grey` take `on` and `off`.
    pub fn set(&mut self, key: &str, value: impl AsRef<OsStr>) -> Result<(), SettingsError> {
        let (setting, value) = (Setting::find(key)?, value.as_ref());
        setting.apply(self, value).map_err(|reason| {
            SettingsError(format!("`{}` cannot be `{}`: {reason}", setting.key, value.display()))
        })
    }

    /// How many regions and lines there are. It does not grow when one replaces its namesake.
    pub(crate) fn named_shapes(&self) -> usize {
        self.mask.regions.len() + self.results.lines.len()
    }

    /// The flags that turn the defaults into these settings.
    pub(crate) fn to_arguments(&self) -> Vec<String> {
        let defaults = Self::default();
        let mut arguments = Vec::new();
        for setting in
            SETTINGS.iter().filter(|setting| (setting.get)(self) != (setting.get)(&defaults))
        {
            let flag = format!("--{}", setting.key);
            for value in (setting.get)(self) {
                match setting.form {
                    Form::Switch(_) => arguments.push(flag.clone()),
                    _ if value.starts_with('-') => arguments.push(format!("{flag}={value}")),
                    _ => arguments.extend([flag.clone(), value]),
                }
            }
        }
        arguments
    }

    /// The files, other than the recording, that these settings read.
    pub(crate) fn input_files(&self) -> impl Iterator<Item = PathBuf> {
        let FitSettings { schedule, fit_on, model, .. } = &self.fit;
        let schedule = table::is_schedule_file(schedule).then(|| PathBuf::from(schedule));
        [schedule, fit_on.clone(), model.clone()].into_iter().flatten()
    }
}
