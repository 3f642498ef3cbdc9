//! The settings file. `docs/formats.md` describes it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::{Table, Value};

use super::{Form, SETTINGS, Setting, Settings, SettingsError};
use crate::mask::Region;
use crate::staged::parent_of;

/// Each version only added keys and values, so an earlier file is read as it is.
const VERSION: i64 = 3;
const MAX_BYTES: u64 = 4 << 20;

impl Settings {
    /// Applies a settings file. What it does not mention stays as it is.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), SettingsError> {
        let path = path.as_ref();
        let refuse = |cause: &dyn std::fmt::Display| {
            SettingsError(format!("cannot use the settings in {}: {cause}", path.display()))
        };
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|cause| refuse(&cause))? as u64 > MAX_BYTES {
            return Err(refuse(&"it is over 4 MiB, which no settings file is"));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(refuse(&"it is not UTF-8 text; save it as UTF-8"));
        }
        *self = self.clone().with_toml(&text, parent_of(path)).map_err(|cause| refuse(&cause))?;
        Ok(())
    }

    pub(super) fn with_toml(mut self, text: &str, folder: &Path) -> Result<Self, SettingsError> {
        let table: Table =
            text.parse().map_err(|cause| SettingsError(format!("{cause}").trim_end().into()))?;
        let is_version = |key: &str| key.eq_ignore_ascii_case("version");
        if let Some((_, version)) = table.iter().find(|(key, _)| is_version(key))
            && !matches!(version.to_string().trim_matches('"').parse(), Ok(1..=VERSION))
        {
            return Err(SettingsError(format!(
                "it has format version {version}, and this Backplate reads up to {VERSION}; update Backplate"
            )));
        }
        // The file's own regions and lines. They may replace earlier ones, but not each other.
        let (mut seen, mut shapes) = (Vec::new(), Self::default());
        for (key, value) in table.into_iter().filter(|(key, _)| !is_version(key)) {
            let setting = Setting::find(&key)?;
            if seen.contains(&setting.key) {
                return Err(SettingsError(format!("`{}` is set twice: keep one", setting.key)));
            }
            seen.push(setting.key);
            let values = match (value, setting.form) {
                (Value::Array(values), Form::List(_)) => values,
                (value, _) => vec![value],
            };
            for value in values {
                let before = shapes.named_shapes();
                if setting.is_named_shape() {
                    shapes.set_value(setting, value.clone(), folder)?;
                    if shapes.named_shapes() == before {
                        let noun = if setting.key == "line" { "lines" } else { "regions" };
                        return Err(SettingsError(format!("two {noun} have one name: rename one")));
                    }
                }
                self.set_value(setting, value, folder)?;
            }
        }
        Ok(self)
    }

    fn set_value(
        &mut self,
        setting: &Setting,
        value: Value,
        folder: &Path,
    ) -> Result<(), SettingsError> {
        match (value, setting.key) {
            (Value::Table(fields), "region") => {
                let fields: Table =
                    fields.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect();
                let region: Region = fields.try_into().map_err(|cause: toml::de::Error| {
                    SettingsError(format!(
                        "a region needs `name` and `points = [[x, y], …]`: {}",
                        cause.message()
                    ))
                })?;
                region.check().and_then(|()| self.add_region(region)).map_err(SettingsError)
            }
            (Value::Table(params), "param") => params
                .iter()
                .try_for_each(|(key, value)| self.set("param", format!("{key}={value}"))),
            (Value::String(text), key) if setting.names_file(&text) => {
                self.set(key, folder.join(text))
            }
            (Value::String(text), key) => self.set(key, text),
            (other, key) => self.set(key, other.to_string()),
        }
    }

    /// Every setting that has a value, so that a change of defaults cannot change a saved file.
    pub(crate) fn to_table(&self) -> Table {
        let mut table = Table::from_iter([("version".into(), Value::Integer(VERSION))]);
        for setting in SETTINGS.iter().filter(|setting| !matches!(setting.form, Form::List(_))) {
            let Some(text) = (setting.get)(self).pop() else { continue };
            let value = if setting.names_file(&text) {
                Value::String(
                    std::path::absolute(&text).map_or(text, |path| path.display().to_string()),
                )
            } else {
                text.parse().unwrap_or(Value::String(text))
            };
            table.insert(setting.key.into(), value);
        }
        for setting in SETTINGS.iter().filter(|setting| matches!(setting.key, "line" | "swap")) {
            let texts = (setting.get)(self);
            table.extend((!texts.is_empty()).then(|| (setting.key.into(), texts.into())));
        }
        if !self.fit.params.is_empty() {
            table.insert("param".into(), self.fit.params.clone().into());
        }
        if !self.mask.regions.is_empty() {
            table.insert(
                "region".into(),
                Value::try_from(&self.mask.regions).expect("regions are plain data"),
            );
        }
        table
    }

    /// The text of a settings file that gives these settings.
    pub fn to_toml(&self) -> String {
        self.to_table().to_string()
    }
}
