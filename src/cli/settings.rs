//! The flags of [`Settings`], which `subtract`, `batch`, `live` and `eval` share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::UsageError;
use crate::subtract::Settings;
use crate::subtract::settings::{Form, SETTINGS, Setting, with_decimal_commas};

#[derive(Debug, Clone, Default)]
pub struct SettingsFlags {
    pub file: Option<PathBuf>,
    flags: Vec<(&'static str, OsString)>,
}

impl SettingsFlags {
    /// The defaults, then the settings file, and then the flags.
    pub fn settings(&self) -> anyhow::Result<Settings> {
        self.check_names()?;
        let mut settings = Settings::default();
        self.file.as_deref().map(|path: &Path| settings.load(path)).transpose()?;
        self.flags.iter().try_for_each(|(key, value)| settings.set(key, value))?;
        Ok(settings)
    }

    /// A flag replaces the file's region or line of the same name, but not another flag's.
    fn check_names(&self) -> anyhow::Result<()> {
        let (mut all, mut count) = (Settings::default(), 0);
        let is_shape = |key| Setting::find(key).is_ok_and(Setting::is_named_shape);
        for (key, value) in self.flags.iter().filter(|(key, _)| is_shape(key)) {
            let mut alone = Settings::default();
            alone.set(key, value).and_then(|()| all.set(key, value))?;
            count += alone.named_shapes();
            let (value, noun) = (value.display(), if *key == "line" { "line" } else { "region" });
            let advice =
                format!("--{key} {value} repeats another {noun}'s name; give each its own");
            anyhow::ensure!(all.named_shapes() == count, UsageError(advice));
        }
        Ok(())
    }
}

/// Reads a number for a flag that is no setting, as a setting's is read.
pub fn decimal(text: &str) -> Result<f64, String> {
    with_decimal_commas(text, |text| text.parse().map_err(|_| "give a number".into()))
}

fn flag_of(setting: &'static Setting) -> Arg {
    let checked = OsStringValueParser::new()
        .try_map(|value: OsString| setting.apply(&mut Settings::default(), &value).map(|()| value));
    let flag = Arg::new(setting.key)
        .long(setting.key)
        .value_name(setting.value_name)
        .value_parser(checked);
    let flag = flag.help_heading(setting.group).help(setting.help).allow_negative_numbers(true);
    match (setting.form, (setting.get)(&Settings::default()).first()) {
        (Form::Switch(_), _) => {
            flag.num_args(0..=1).require_equals(true).default_missing_value("on")
        }
        (Form::List(_), _) => flag.action(ArgAction::Append),
        (_, Some(default)) => flag.help(format!("{} [default: {default}]", setting.help)),
        (_, None) => flag,
    }
}

impl clap::Args for SettingsFlags {
    fn augment_args(command: Command) -> Command {
        let file = Arg::new("settings")
            .long("settings")
            .value_name("FILE.toml")
            .value_parser(value_parser!(PathBuf));
        let file = file.help("Settings and regions, as the window saves them. Flags win");
        command
            .arg(file)
            .args(SETTINGS.iter().map(flag_of))
            .mut_arg("grey", |grey| grey.alias("gray"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingsFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |setting: &'static Setting| {
            matches
                .get_many::<OsString>(setting.key)
                .into_iter()
                .flatten()
                .map(|value| (setting.key, value.clone()))
        };
        Ok(Self {
            file: matches.get_one("settings").cloned(),
            flags: SETTINGS.iter().flat_map(given).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
