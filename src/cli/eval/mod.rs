//! `backplate eval`.

mod tracks;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use super::settings::SettingsFlags;
use super::subtract::output_path;
use super::{Terminal, UsageError, status};
use crate::eval::Counts;
use crate::eval::Truth;
use crate::progress::Monitor;
use crate::staged::Replace;
use crate::subtract::Settings;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Folders that hold `input` (a folder, or a file such as input.mp4) and the truth: masks in `groundtruth` (with `temporalROI.txt`, if only some frames count), or tracks in `gt.txt`
    #[arg(required = true, value_name = "SEQUENCE")]
    sequences: Vec<PathBuf>,

    /// Score another program's masks. For several sequences, DIR has a folder named after each
    #[arg(long, value_name = "DIR", conflicts_with = "errors")]
    masks: Option<PathBuf>,

    /// Score the masks or tracks of `backplate live`, which sees past frames only
    #[arg(long, conflicts_with = "masks")]
    live: bool,

    /// Score the tracks in a file: MOTChallenge's text, or the CSV of `subtract --tracks`. For several sequences, give a folder with a file named after each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["masks", "errors", "live"])]
    tracks: Option<PathBuf>,

    /// A track hits a true box if their intersection over union is at least SHARE (MOTChallenge takes 0.5) [default: if its centre lies inside]
    #[arg(long, value_name = "SHARE", value_parser = tracks::share, conflicts_with_all = ["masks", "errors"])]
    iou: Option<f64>,

    /// Draw each scored frame's errors in DIR/SEQUENCE: red is falsely flagged, blue is missed
    #[arg(long, value_name = "DIR", value_parser = output_path())]
    errors: Option<PathBuf>,

    /// Replace pictures of errors that exist
    #[arg(long)]
    overwrite: bool,

    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    settings: SettingsFlags,
}

#[derive(Serialize)]
struct Measures {
    precision: f64,
    recall: f64,
    f_measure: f64,
    percent_wrong: f64,
}

#[derive(Serialize)]
struct Scored {
    name: String,
    frames: usize,
    #[serde(flatten)]
    measures: Measures,
    #[serde(flatten)]
    counts: Counts,
}

impl Measures {
    fn mean(all: &[Counts]) -> Self {
        let mean =
            |measure: fn(&Counts) -> f64| all.iter().map(measure).sum::<f64>() / all.len() as f64;
        Self {
            precision: mean(Counts::precision),
            recall: mean(Counts::recall),
            f_measure: mean(Counts::f_measure),
            percent_wrong: mean(Counts::percent_wrong),
        }
    }
}

fn name_of(sequence: &Path) -> String {
    let full = std::path::absolute(sequence).unwrap_or_default();
    full.file_name().unwrap_or(sequence.as_os_str()).to_string_lossy().into()
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let settings = arguments.settings.settings()?;
    if tracks::are_meant(arguments, &settings)? {
        return tracks::run(arguments, &settings, terminal);
    }
    anyhow::ensure!(
        arguments.masks.is_none() || settings == Settings::default(),
        UsageError("--masks takes no settings, as it scores finished masks; temporalROI.txt sets the range".into())
    );
    let truths: Vec<Truth> =
        arguments.sequences.iter().map(|path| Truth::open(path)).collect::<Result<_, _>>()?;
    let (mut sequences, mut damaged) = (Vec::new(), false);
    for (path, truth) in arguments.sequences.iter().zip(&truths) {
        let name = name_of(path);
        let score = match &arguments.masks {
            Some(masks) if truths.len() == 1 && !masks.join(&name).is_dir() => {
                truth.score_files(masks, terminal)?
            }
            Some(masks) => truth.score_files(&masks.join(&name), terminal)?,
            None => {
                let replace =
                    Replace { overwrite: arguments.overwrite, inputs: vec![path.clone()] };
                let target = arguments.errors.as_ref().map(|errors| errors.join(&name).join(""));
                truth.score_settings(
                    &settings,
                    arguments.live,
                    target.as_deref().map(|target| (target, &replace)),
                    terminal,
                )?
            }
        };
        if score.counts.true_positives + score.counts.false_negatives == 0 {
            terminal.warning(&format!(
                "the ground truth of {name} has no foreground, which must be 255"
            ));
        }
        damaged |= score.damaged;
        sequences.push(Scored {
            name,
            frames: score.frames,
            measures: Measures::mean(&[score.counts]),
            counts: score.counts,
        });
    }
    terminal.clear();

    let mean = Measures::mean(&sequences.iter().map(|scored| scored.counts).collect::<Vec<_>>());
    let mut out = std::io::stdout().lock();
    if arguments.json {
        writeln!(out, "{:#}", serde_json::json!({ "sequences": sequences, "mean": mean }))?;
        return Ok(status(damaged));
    }
    let width = sequences
        .iter()
        .map(|scored| scored.name.chars().count())
        .fold("sequence".len(), usize::max);
    writeln!(out, "{:width$}  precision  recall  F-measure  % wrong", "sequence")?;
    for (name, measures) in sequences
        .iter()
        .map(|scored| (scored.name.as_str(), &scored.measures))
        .chain([("mean", &mean)])
    {
        let Measures { precision, recall, f_measure, percent_wrong } = measures;
        writeln!(
            out,
            "{name:width$}  {precision:9.3}  {recall:6.3}  {f_measure:9.3}  {percent_wrong:7.2}"
        )?;
    }
    Ok(status(damaged))
}
