//! `backplate bench`: the LRPCA paper's experiments, and the kernel's speed.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::{ValueEnum, value_parser};
use serde_json::json;

use super::settings::decimal;
use super::subtract::output_path;
use super::terminal::Terminal;
use crate::experiments::{Experiment, Setup};
use crate::media::{ReadOptions, Source};
use crate::plot::ImageFormat;
use crate::rpca::load_schedule;
use crate::simd::simd_name;
use crate::staged::{Replace, StagedFile};

const JSON_VERSION: u32 = 1;
const PLOT_FORMATS: [ImageFormat; 2] = [ImageFormat::Svg, ImageFormat::Png];

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// What to run [default: all, or without --clip all that need none]
    #[arg(value_enum, ignore_case = true)]
    experiments: Vec<Experiment>,
    /// Videos or folders of images for the experiments on footage
    #[arg(long, value_name = "CLIP", num_args = 1..=64)]
    clip: Vec<PathBuf>,
    /// Rows and columns of the random problems
    #[arg(long, value_name = "N", default_value_t = 3000)]
    #[arg(value_parser = value_parser!(u16).range(100..=10_000))]
    size: u16,
    /// Random problems, or repeats, for each row of a table
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    instances: u16,
    /// The iterations after which a solver has "not reached" the goal
    #[arg(long, value_name = "N", default_value_t = 100)]
    iterations: u16,
    /// On footage, the goal: the RMS distance to the true background, in grey levels
    #[arg(long, value_name = "LEVELS", default_value_t = 0.5, value_parser = decimal)]
    accuracy: f64,
    /// The rank in the video table
    #[arg(long, value_name = "R", default_value_t = 2, value_parser = value_parser!(u16).range(1..=50))]
    rank: u16,
    /// On footage, LRPCA's schedule
    #[arg(long, value_name = "NAME|FILE", default_value = "video")]
    schedule: String,

    /// Print JSON in place of the tables
    #[arg(long, help_heading = "Outputs")]
    json: bool,
    /// Draw each table into a folder, as SVG and PNG
    #[arg(long, value_name = "DIR", help_heading = "Outputs", value_parser = output_path())]
    plots: Option<PathBuf>,
    /// Replace plots that exist
    #[arg(long, help_heading = "Outputs")]
    overwrite: bool,
}

fn name_of(experiment: Experiment) -> String {
    format!("{experiment:?}").to_lowercase()
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let accuracy = arguments.accuracy;
    ensure!(
        accuracy > 0.0 && accuracy.is_finite(),
        "--accuracy is {accuracy}: give a positive number"
    );
    let open = |path: &PathBuf| Source::open(path, &ReadOptions::default());
    let setup = Setup {
        size: arguments.size.into(),
        instances: arguments.instances.into(),
        iterations: arguments.iterations.into(),
        accuracy,
        rank: arguments.rank.into(),
        schedule: load_schedule(&arguments.schedule)?,
        clips: arguments.clip.iter().map(open).collect::<Result<_, _>>()?,
        monitor: terminal,
    };
    let replace = Replace { overwrite: arguments.overwrite, inputs: arguments.clip.clone() };
    let mut planned = Vec::new();
    for experiment in arguments.chosen()? {
        let mut plots = Vec::new();
        for (folder, format) in arguments.plots.iter().flat_map(|it| PLOT_FORMATS.map(|f| (it, f)))
        {
            let path = folder.join(name_of(experiment)).with_extension(format.extension());
            plots.push((format, StagedFile::create(&path, &replace)?));
        }
        planned.push((experiment, plots));
    }

    let (simd, threads) = (simd_name(), rayon::current_num_threads());
    if !arguments.json {
        terminal.print(&format!("Vector instructions: {simd}. Threads: {threads}.\n"))?;
    }
    let mut report = json!({ "version": JSON_VERSION, "simd": simd, "threads": threads });
    for (experiment, plots) in planned {
        let table = experiment.run(&setup)?;
        for (format, file) in plots {
            file.commit_bytes(&table.chart().render(format)?)?;
        }
        if !arguments.json {
            terminal.print(&format!("\n{}", table.to_text()))?;
        }
        report["experiments"][name_of(experiment)] = serde_json::to_value(&table)?;
    }
    if arguments.json {
        terminal.print(&format!("{report:#}\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn chosen(&self) -> anyhow::Result<Vec<Experiment>> {
        let can_run = |experiment: &Experiment| !experiment.needs_clip() || !self.clip.is_empty();
        if let Some(&lacking) = self.experiments.iter().find(|it| !can_run(it)) {
            anyhow::bail!(
                "the `{}` experiment needs footage: name some with --clip",
                name_of(lacking)
            );
        }
        let is_named =
            |it: &Experiment| self.experiments.is_empty() || self.experiments.contains(it);
        Ok(Experiment::value_variants().iter().copied().filter(is_named).filter(can_run).collect())
    }
}
