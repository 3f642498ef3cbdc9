//! `backplate subtract`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, ArgGroup, ArgMatches, Command};

use super::settings::SettingsFlags;
use super::{Terminal, status};
use crate::subtract::{Output, Subtraction, Targets};
use crate::table::counted;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "A TARGET with no extension is a folder of PNGs. .mkv (FFV1), .avi (PNG frames) and .tif are \
                        lossless; .mp4 is for viewing. `--masks -` writes Y4M to standard output."
)]
pub struct Arguments {
    /// A video, a folder of images, a TIFF stack or a NumPy array
    input: PathBuf,

    #[command(flatten)]
    outputs: OutputFlags,

    /// Replace outputs that exist
    #[arg(long, help_heading = "Outputs")]
    overwrite: bool,

    #[command(flatten)]
    settings: SettingsFlags,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let Arguments { input, outputs, overwrite, settings } = arguments;
    let targets = Targets {
        paths: outputs.0.clone(),
        overwrite: *overwrite,
        protected: Vec::from_iter(settings.file.clone()),
    };
    let report = Subtraction { input: input.clone(), settings: settings.settings()?, targets }
        .run(terminal)?;
    terminal.clear();
    terminal.note(&format!(
        "{} {} of {}×{} in {:.1} s: rank {}, {:.2}% foreground",
        report.frames,
        if report.frames == 1 { "frame" } else { "frames" },
        report.width,
        report.height,
        report.seconds.total,
        report.rank,
        100.0 * report.foreground_fraction,
    ));
    let findings = &report.findings;
    if [Output::Events, Output::Clips].iter().any(|output| outputs.0.contains_key(output)) {
        terminal.note(&counted(findings.events, "event"));
    }
    findings.tracks.inspect(|&tracks| terminal.note(&counted(tracks, "track")));
    for (line, counts) in findings.crossings.iter().flatten() {
        let counts =
            Vec::from_iter(counts.iter().map(|(direction, count)| format!("{count} {direction}")));
        terminal.note(&format!("{line}: {}", counts.join(", ")));
    }
    Ok(status(report.damaged))
}

/// Parses the name of an output. Other programs take `-` for standard output, so it is refused.
pub(super) fn output_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_str() {
        Some("-") => {
            Err("this cannot go to standard output; give a name, or `./-` for the name `-`")
        }
        _ => Ok(path),
    })
}

#[derive(Debug)]
pub(super) struct OutputFlags(pub BTreeMap<Output, PathBuf>);

impl clap::Args for OutputFlags {
    fn augment_args(command: Command) -> Command {
        let flag_of = |output: Output| {
            let flag =
                Arg::new(output.flag()).long(output.flag()).value_parser(PathBufValueParser::new());
            let value_name = match output {
                Output::Clips => "DIR",
                _ if output.picture().is_some() => "TARGET",
                _ => "FILE",
            };
            flag.value_name(value_name).help(output.help()).help_heading("Outputs")
        };
        let any = ArgGroup::new("outputs")
            .args(Output::ALL.map(Output::flag))
            .multiple(true)
            .required(true);
        command
            .args(Output::ALL.map(flag_of))
            .group(any)
            .override_usage("backplate subtract <INPUT> <OUTPUTS>... [OPTIONS]")
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for OutputFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |output: Output| Some((output, matches.get_one::<PathBuf>(output.flag())?.clone()));
        Ok(Self(Output::ALL.into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
