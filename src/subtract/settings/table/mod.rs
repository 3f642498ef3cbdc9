//! The one list of settings. Flags, help, the settings file and the report all come from it.

mod background;
mod frames;
mod mask;
mod results;

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::values::{Parsed, choice, with_decimal_commas};
use super::{Settings, SettingsError};
use crate::rpca::Schedule;

pub static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    [mask::SETTINGS, results::SETTINGS, background::SETTINGS, frames::SETTINGS].concat()
});

/// How a setting takes its value.
#[derive(Clone, Copy)]
pub enum Form {
    Switch(fn(&mut Settings, bool)),
    Text(fn(&mut Settings, &str) -> Parsed<()>),
    /// Text that can be given several times.
    List(fn(&mut Settings, &str) -> Parsed<()>),
    /// In a settings file it is relative to that file.
    File(fn(&mut Settings, PathBuf)),
}

#[derive(Clone, Copy)]
pub struct Setting {
    pub key: &'static str,
    pub value_name: &'static str,
    pub group: &'static str,
    pub help: &'static str,
    pub form: Form,
    /// The values that would set it so. There are none if it is unset.
    pub get: fn(&Settings) -> Vec<String>,
}

impl Setting {
    /// Letter case, underscores for hyphens, and `gray` for `grey` make no difference.
    pub fn find(key: &str) -> Result<&'static Self, SettingsError> {
        let name = key.to_lowercase().replace('_', "-").replace("gray", "grey");
        SETTINGS.iter().find(|setting| setting.key == name).ok_or_else(|| {
            let likeness = |setting: &&Self| (strsim::jaro(setting.key, &name) * 1e3) as u32;
            let nearest =
                SETTINGS.iter().max_by_key(likeness).filter(|nearest| likeness(nearest) > 800);
            SettingsError(match nearest {
                Some(nearest) => {
                    format!("there is no setting `{key}`: did you mean `{}`?", nearest.key)
                }
                None => {
                    format!("there is no setting `{key}`: the manual's page on the command line lists them")
                }
            })
        })
    }

    pub fn apply(&self, settings: &mut Settings, value: &OsStr) -> Parsed<()> {
        let text = value.to_string_lossy();
        match self.form {
            Form::Switch(set) => choice(text.trim(), ON_OFF).map(|on| set(settings, on)),
            Form::Text(set) => with_decimal_commas(&text, |text| set(settings, text)),
            Form::List(set) => set(settings, text.trim()),
            Form::File(_) if value.is_empty() => Err("give a file's name".into()),
            Form::File(set) => {
                set(settings, value.into());
                Ok(())
            }
        }
    }

    /// Whether it adds regions or lines, which replace those of the same name.
    pub fn is_named_shape(&self) -> bool {
        matches!(self.key, "region" | "wells" | "zone" | "exclude" | "line")
    }

    /// Whether this value of the setting is a path.
    pub fn names_file(&self, value: &str) -> bool {
        matches!(self.form, Form::File(_)) && (self.key != "schedule" || is_schedule_file(value))
    }
}

pub fn is_schedule_file(schedule: &str) -> bool {
    !Schedule::BUILTIN_NAMES.iter().any(|name| name.eq_ignore_ascii_case(schedule))
}

const ON_OFF: &[(&str, bool)] = &[("on", true), ("off", false)];

fn put<T>(slot: &mut T, value: Parsed<T>) -> Parsed<()> {
    value.map(|value| *slot = value)
}

fn one(value: impl Display) -> Vec<String> {
    vec![value.to_string()]
}

fn some(value: Option<impl Display>) -> Vec<String> {
    value.map_or_else(Vec::new, one)
}

fn or_word(value: Option<impl Display>, word: &str) -> Vec<String> {
    value.map_or_else(|| one(word), one)
}

fn in_seconds(seconds: f64) -> String {
    format!("{seconds}s")
}
