//! `backplate eval`, for sequences whose truth is tracks.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use super::{Arguments, name_of};
use crate::cli::settings::decimal;
use crate::cli::{Terminal, UsageError, status};
use crate::eval::{HitRule, TrackCounts, TrackTruth};
use crate::subtract::Settings;

#[derive(Serialize)]
struct Scored {
    name: String,
    idf1: f64,
    mota: f64,
    #[serde(flatten)]
    counts: TrackCounts,
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = decimal(text).ok().filter(|&share| share > 0.0 && share <= 1.0);
    share.ok_or("give a number above 0 and at most 1, such as 0.5")
}

/// Whether tracks are to be scored, and not masks. A sequence with both truths has its masks
/// scored, unless an option is about tracks.
pub fn are_meant(arguments: &Arguments, settings: &Settings) -> Result<bool, UsageError> {
    let Arguments { sequences, tracks, iou, masks, errors, .. } = arguments;
    if tracks.is_some() || iou.is_some() {
        return Ok(true);
    }
    let mut tracked = sequences.iter().filter(|it| TrackTruth::file_of(it).is_some());
    let are_all_tracked = tracked.clone().count() == sequences.len();
    let is_about_masks = masks.is_some() || errors.is_some();
    match tracked.find(|it| !TrackTruth::has_masks_too(it)) {
        None => Ok(are_all_tracked && !is_about_masks && settings.results.individuals.is_some()),
        Some(only)
            if is_about_masks || !are_all_tracked && sequences.iter().all(|it| it.is_dir()) =>
        {
            Err(UsageError(format!(
                "{} has true tracks and no true masks: score it apart from sequences without \
                 `gt.txt`, and without --masks or --errors",
                only.display()
            )))
        }
        Some(_) => Ok(true),
    }
}

/// The file itself, or that of the sequence's name in a folder.
fn file_for(name: &str, given: &Path, sequences: usize) -> Result<PathBuf, UsageError> {
    if given.is_dir() {
        let [text, table] = ["txt", "csv"].map(|end| given.join(format!("{name}.{end}")));
        Ok(if table.exists() && !text.exists() { table } else { text })
    } else if sequences == 1 {
        Ok(given.into())
    } else {
        Err(UsageError("for several sequences, give --tracks a folder with a file for each".into()))
    }
}

pub fn run(
    arguments: &Arguments,
    settings: &Settings,
    terminal: &Terminal,
) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        arguments.tracks.is_none() || *settings == Settings::default(),
        UsageError("--tracks takes no settings, as it scores finished tracks".into())
    );
    let rule = arguments.iou.map_or(HitRule::Centre, HitRule::Overlap);
    let truths = arguments.sequences.iter().map(|path| TrackTruth::open(path, terminal));
    let truths: Vec<_> = truths.collect::<Result<_, _>>()?;
    let (mut sequences, mut damaged) = (Vec::new(), false);
    for (path, truth) in arguments.sequences.iter().zip(&truths) {
        let name = name_of(path);
        let score = match &arguments.tracks {
            Some(given) => truth.score_file(&file_for(&name, given, truths.len())?, rule, terminal),
            None => truth.score_settings(settings, arguments.live, rule, terminal),
        }?;
        let counts = score.counts;
        damaged |= score.damaged;
        sequences.push(Scored { name, idf1: counts.idf1(), mota: counts.mota(), counts });
    }
    terminal.clear();
    print(&sequences, arguments.json)?;
    Ok(status(damaged))
}

fn print(sequences: &[Scored], as_json: bool) -> std::io::Result<()> {
    let mean =
        |of: fn(&Scored) -> f64| sequences.iter().map(of).sum::<f64>() / sequences.len() as f64;
    let (idf1, mota) = (mean(|it| it.idf1), mean(|it| it.mota));
    let mut out = std::io::stdout().lock();
    if as_json {
        let mean = serde_json::json!({ "idf1": idf1, "mota": mota });
        return writeln!(out, "{:#}", serde_json::json!({ "sequences": sequences, "mean": mean }));
    }
    let width =
        sequences.iter().map(|it| it.name.chars().count()).fold("sequence".len(), usize::max);
    writeln!(
        out,
        "{:width$}   IDF1    MOTA  switches  misses  false  tracks  true tracks",
        "sequence"
    )?;
    for Scored { name, idf1, mota, counts } in sequences {
        let TrackCounts { identity_switches, misses, false_positives, tracks, true_tracks, .. } =
            counts;
        writeln!(
            out,
            "{name:width$}  {idf1:5.3}  {mota:6.3}  {identity_switches:8}  {misses:6}  \
             {false_positives:5}  {tracks:6}  {true_tracks:11}"
        )?;
    }
    writeln!(out, "{:width$}  {idf1:5.3}  {mota:6.3}", "mean")
}
