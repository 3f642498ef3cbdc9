//! `backplate train`: learn a schedule.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::value_parser;

use super::settings::decimal;
use super::subtract::output_path;
use super::terminal::Terminal;
use crate::media::{ReadOptions, Source};
use crate::plot::{Axis, Chart, ImageFormat, Series, Style};
use crate::progress::Monitor;
use crate::rpca::{Matrix, Schedule};
use crate::staged::{Replace, StagedFile};
use crate::synthetic::Synthetic;
use crate::table::{DenseMatrix, Values, is_matrix_array, read_matrix};
use crate::train::{Course, Loss, Material, train};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Problems {
    /// Generated footage
    Scenes,
    /// The LRPCA paper's random matrices, with --alpha, --missing, --size and --rank
    Synthetic,
    /// Random matrices of many shapes, ranks, and shares and sizes of outliers
    General,
}

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Videos or folders of images to train on, or one matrix as .npy, .npz, .csv or .tsv
    #[arg(value_name = "CLIPS|MATRIX")]
    #[arg(num_args = 0..=256, conflicts_with = "problems", required_unless_present = "problems")]
    clips: Vec<PathBuf>,
    /// Train on generated problems instead
    #[arg(long, value_enum, ignore_case = true)]
    problems: Option<Problems>,
    /// Where to write the schedule
    #[arg(long, short, value_name = "FILE.toml", value_parser = output_path())]
    out: PathBuf,

    /// Share of outliers in synthetic problems, from 0 to 0.7 [default: 0.1]
    #[arg(long, value_name = "A", value_parser = |text: &str| parse_share(text, 0.7))]
    alpha: Option<f64>,
    /// Share of missing entries in synthetic problems, from 0 to 0.9 [default: 0]
    #[arg(long, value_name = "P", value_parser = |text: &str| parse_share(text, 0.9))]
    missing: Option<f64>,
    /// Rows and columns of synthetic problems [default: 1000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(50..=3000))]
    size: Option<u16>,
    /// Rank of synthetic problems [default: 5], of the clips' backgrounds [default: 1 to 3], or of
    /// the matrix [default: found]
    #[arg(long, value_name = "R", value_parser = value_parser!(u16).range(1..=50))]
    rank: Option<u16>,
    /// Layers before the recurrent tail [default: 8 for footage, 16 for general, else 10]
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(1..=50))]
    layers: Option<u16>,
    /// Updates of all layers together; each new layer first gets an eighth as many
    #[arg(long, value_name = "N", default_value_t = Course::default().updates as u16)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    updates: u16,
    /// Starts the random generators
    #[arg(long, value_name = "N", default_value_t = Course::default().seed)]
    seed: u32,

    /// Draw the loss curve, as .svg or .png
    #[arg(long, value_name = "FILE", value_parser = output_path())]
    plot: Option<PathBuf>,
    /// Replace outputs that exist
    #[arg(long)]
    overwrite: bool,
}

fn parse_share(text: &str, most: f64) -> anyhow::Result<f64> {
    let share = decimal(text).map_err(anyhow::Error::msg)?;
    ensure!((0.0..=most).contains(&share), "give a share from 0 to {most}");
    Ok(share)
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let matrix = arguments.matrix(terminal)?;
    let material = arguments.material(matrix.as_ref())?;
    let replace = Replace { overwrite: arguments.overwrite, inputs: arguments.clips.clone() };
    ensure!(
        arguments.plot.as_ref() != Some(&arguments.out),
        "give --plot and --out different names"
    );
    let out = StagedFile::create(&arguments.out, &replace)?;
    let stage = |path| anyhow::Ok((ImageFormat::of(path)?, StagedFile::create(path, &replace)?));
    let plot = arguments.plot.as_deref().map(stage).transpose()?;
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let course = Course {
        layers: arguments.layers.map(usize::from),
        updates: arguments.updates.into(),
        seed: arguments.seed,
        command: format!("backplate {}", shlex::try_join(words.iter().map(String::as_str))?),
    };

    let mut losses = Vec::new();
    let schedule = train(&material, &course, terminal, &mut |loss| losses.push(loss))?;

    let mut files = vec![out.filled(schedule.to_toml().as_bytes())?];
    if let Some((format, file)) = plot {
        files.push(file.filled(&loss_chart(&losses).render(format)?)?);
    }
    crate::staged::commit_all(files)?;
    terminal.print(&summary(&schedule))?;
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    /// The input, if it is a matrix.
    fn matrix(&self, terminal: &Terminal) -> anyhow::Result<Option<DenseMatrix>> {
        let Some(path) = self.clips.iter().find(|path| is_matrix(path)) else { return Ok(None) };
        ensure!(self.clips.len() == 1, "{} is a matrix: train on it alone", path.display());
        let matrix = read_matrix(path)?;
        matrix
            .notes
            .iter()
            .for_each(|note| terminal.warning(&format!("{}: {note}", path.display())));
        Ok(Some(matrix))
    }

    fn material<'a>(&self, matrix: Option<&'a DenseMatrix>) -> anyhow::Result<Material<'a>> {
        let rank = self.rank.map(usize::from);
        let is_synthetic = self.problems == Some(Problems::Synthetic);
        ensure!(
            is_synthetic || (self.alpha.is_none() && self.missing.is_none() && self.size.is_none()),
            "--alpha, --missing and --size describe synthetic problems: pass `--problems synthetic`, or leave them out"
        );
        ensure!(
            is_synthetic || self.problems.is_none() || rank.is_none(),
            "these problems choose their own ranks: leave out --rank"
        );
        Ok(match self.problems {
            Some(Problems::Scenes) => Material::Scenes,
            Some(Problems::General) => Material::Varied,
            Some(Problems::Synthetic) => {
                let size = self.size.map_or(1000, usize::from);
                let kind = Synthetic::paper(size, rank.unwrap_or(5), self.alpha.unwrap_or(0.1));
                Material::Paper(Synthetic { missing_share: self.missing.unwrap_or(0.0), ..kind })
            }
            None if let Some(DenseMatrix { rows, columns, values, .. }) = matrix => {
                let matrix = match values {
                    Values::F32(values) => Matrix::new(values, *rows, *columns)?,
                    Values::F64(values) => Matrix::new(values, *rows, *columns)?,
                };
                Material::Matrix { matrix, rank }
            }
            None => {
                let open = |path: &PathBuf| Source::open(path, &ReadOptions::default());
                Material::Clips {
                    sources: self.clips.iter().map(open).collect::<Result<_, _>>()?,
                    rank,
                }
            }
        })
    }
}

/// A NumPy array of more than two dimensions is a clip.
fn is_matrix(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    matches!(extension.to_str(), Some("csv" | "tsv" | "txt")) || is_matrix_array(path)
}

fn loss_chart(losses: &[Loss]) -> Chart {
    let points = losses.iter().map(|loss| [loss.update as f64, loss.error]).collect();
    Chart::new("Training", Axis::linear("update"), Axis::log("error after the last layer"))
        .with_series([Series::new(Style::Line, "", points)])
}

fn summary(schedule: &Schedule) -> String {
    let mut text = "layer  threshold   step  median error on unseen problems\n".to_owned();
    let errors = schedule.provenance.iter().flat_map(|it| &it.validation_errors);
    for (layer, error) in errors.enumerate() {
        let step = schedule.step(layer).map_or(String::new(), |step| format!("{step:.3}"));
        let tail = if layer > schedule.layers() { "  (tail)" } else { "" };
        text += &format!(
            "{layer:5}  {:9.3e}  {step:>5}  {error:.2e}{tail}\n",
            schedule.threshold(layer)
        );
    }
    text
}
