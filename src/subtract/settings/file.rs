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
        let table: Table = text.parse().map_err(|cause| syntax_error(text, &cause))?;
        let is_version = |key: &str| key.eq_ignore_ascii_case("version");
        table.iter().filter(|(key, _)| is_version(key)).try_for_each(|it| check_version(it.1))?;
        // The file's own regions and lines. They may replace earlier ones, but not each other.
        let (mut seen, mut shapes) = (Vec::new(), Self::default());
        for (key, value) in table.into_iter().filter(|(key, _)| !is_version(key)) {
            check_heading(&key, &value)?;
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
            (Value::Table(params), "param") => params.iter().try_for_each(|(key, value)| {
                self.set("param", format!("{key}={}", text_of(value)))
            }),
            (Value::String(text), key) if setting.names_file(&text) => {
                self.set(key, folder.join(text))
            }
            (other, key) => self.set(key, text_of(&other)),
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

/// A value as its flag would take it.
fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn check_version(version: &Value) -> Result<(), SettingsError> {
    Err(SettingsError(match text_of(version).parse::<i64>() {
        Ok(1..=VERSION) => return Ok(()),
        Ok(later @ 1..) => format!(
            "it has format version {later}, and this Backplate reads up to {VERSION}; update Backplate"
        ),
        _ => format!("`version` cannot be {version}: write `version = {VERSION}`"),
    }))
}

/// In TOML, a line that is added at the end of a file belongs to the last heading.
fn check_heading(heading: &str, value: &Value) -> Result<(), SettingsError> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut keys = values.iter().filter_map(Value::as_table).flat_map(Table::keys);
    // A region has a count of its own.
    let stray = keys.find(|key| Setting::find(key).is_ok_and(|it| it.key != "individuals"));
    stray.map_or(Ok(()), |key| {
        Err(SettingsError(format!(
            "`{key}` stands under the heading `{heading}`: move it above the first heading"
        )))
    })
}

/// Adds the likely cause, for the slips that the parser's own message does not explain.
fn syntax_error(text: &str, cause: &toml::de::Error) -> SettingsError {
    let before = cause.span().and_then(|span| text.get(..span.start));
    let line = before.and_then(|before| text.lines().nth(before.matches('\n').count()));
    let line = line.unwrap_or_default();
    let advice = if line.contains(['“', '”', '„', '‘', '’']) {
        "\nthe line has typographic quotes: write straight ones (\")"
    } else if line.contains('\u{a0}') {
        "\nthe line has a no-break space: type a plain space in its place"
    } else if line.contains('\\') {
        "\na backslash starts an escape: put a Windows path in single quotes"
    } else if line.contains(',') && line.contains('=') && !line.contains(['[', '"', '\'']) {
        "\nwrite decimals with a point, and put a list of numbers in quotes"
    } else {
        ""
    };
    SettingsError(format!("{}{advice}", cause.to_string().trim_end()))
}
