//! `backplate decompose`: Y = X + S for a matrix in a file.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::UsageError;
use super::settings::decimal;
use super::subtract::output_path;
use super::terminal::Terminal;
use crate::decompose::{Output, Outputs, Solution};
use crate::plot::ImageFormat;
use crate::progress::Monitor;
use crate::rpca::{SolveOptions, Solver, load_schedule};
use crate::staged::Replace;
use crate::subtract::settings::parameter;
use crate::table::{
    ColumnChoice, DenseMatrix, MatrixFormat, is_array_file, read_columns, read_matrix,
};

#[derive(Debug, clap::Args)]
#[command(after_long_help = parameter_help())]
pub struct Arguments {
    /// The matrix Y, as .npy, .npz or text separated by commas, semicolons or tabs. NaN, NA and
    /// empty cells are missing entries
    matrix: PathBuf,

    /// The highest rank that X may have, or `auto` to find it; PCP takes it as a first guess
    #[arg(long, value_name = "R|auto", default_value = "auto", value_parser = parse_rank)]
    rank: Rank,
    /// The method; --help lists them with their parameters
    #[arg(long, default_value_t)]
    solver: Solver,
    /// LRPCA's schedule: general, video, synthetic-0.1, synthetic-0.2, synthetic-0.3, or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "general")]
    schedule: String,
    /// The most iterations after the start, in all attempts together [default: 500 in the first]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// The residual at which to stop; 0 runs all the iterations [default: 1e-6]
    #[arg(long, value_name = "T", value_parser = decimal)]
    tolerance: Option<f64>,
    /// The standard deviation of noise on every entry. Thresholds stay above it, and the tolerance
    /// is then on the relative change of X, with a default of 1e-3
    #[arg(long, value_name = "SIGMA", value_parser = decimal)]
    noise: Option<f64>,
    /// One of the solver's own parameters; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parameter)]
    param: Vec<(String, f64)>,
    /// The true X, to report each iteration's error
    #[arg(long, value_name = "X.npy")]
    truth: Option<PathBuf>,

    /// Leave out a table's column, by name or number; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    exclude: Vec<String>,
    /// Keep a column that was taken for identifiers; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    include: Vec<String>,

    /// Write X, with the missing entries filled in, as .npy, .csv or .tsv
    #[arg(long, value_name = "X.npy", help_heading = "Outputs", value_parser = output_path())]
    low_rank: Option<PathBuf>,
    /// Write S
    #[arg(long, value_name = "S.npy", help_heading = "Outputs", value_parser = output_path())]
    sparse: Option<PathBuf>,
    /// Write the factors of X and its singular values, for numpy.load
    #[arg(long, value_name = "FILE.npz", help_heading = "Outputs", value_parser = output_path())]
    factors: Option<PathBuf>,
    /// Draw how the solver converged, as .png or .svg
    #[arg(long, value_name = "FILE.png", help_heading = "Outputs", value_parser = output_path())]
    plot: Option<PathBuf>,
    /// Write the settings, the verdict and each iteration's figures
    #[arg(long, value_name = "FILE.json", help_heading = "Outputs", value_parser = output_path())]
    report: Option<PathBuf>,
    /// Replace outputs that exist
    #[arg(long, help_heading = "Outputs")]
    overwrite: bool,
}

/// `None` is found from the data.
#[derive(Debug, Clone, Copy)]
struct Rank(Option<usize>);

fn parse_rank(text: &str) -> Result<Rank, &'static str> {
    match text.parse() {
        Ok(rank @ 1..usize::MAX) => Ok(Rank(Some(rank))),
        _ if text.eq_ignore_ascii_case("auto") => Ok(Rank(None)),
        _ => Err("give a whole number from 1, or `auto`"),
    }
}

fn parameter_help() -> String {
    let mut text = "Solvers, and their parameters with defaults:".to_owned();
    for solver in Solver::ALL {
        text += &format!("\n  {solver}");
        for parameter in solver.parameters() {
            let setting = format!("{}={}", parameter.key, parameter.default);
            text += &format!("\n    {setting:19}{}", parameter.help);
        }
    }
    text
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let began = Instant::now();
    let (options, columns) = (arguments.options()?, arguments.columns()?);
    let inputs = [arguments.matrix.clone(), arguments.schedule.clone().into()];
    let inputs = inputs.into_iter().chain(arguments.truth.clone()).collect();
    let outputs = Outputs::reserve(
        &arguments.outputs()?,
        &Replace { overwrite: arguments.overwrite, inputs },
    )?;
    let y = read_columns(&arguments.matrix, &columns, terminal)?;
    warn_of_notes(&arguments.matrix, &y, terminal);
    let truth = arguments.truth.as_ref().map(|path| read_truth(path, &y, terminal)).transpose()?;

    let solution =
        Solution::find(Arc::new(y), options, &arguments.schedule, truth.as_ref(), terminal)
            .with_context(|| format!("cannot decompose {}", arguments.matrix.display()))?;

    outputs.write(&solution, began.elapsed(), terminal)?;
    let lines = solution.summary().into_iter().map(|(name, value)| format!("{name:12}{value}\n"));
    terminal.print(&lines.collect::<String>())?;
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn options(&self) -> anyhow::Result<SolveOptions> {
        let options = SolveOptions {
            solver: self.solver,
            schedule: load_schedule(&self.schedule)?,
            iterations: self.iterations,
            tolerance: self.tolerance,
            params: self.param.iter().cloned().collect(),
            noise: self.noise,
            ..self.rank.0.map_or_else(SolveOptions::auto_rank, SolveOptions::new)
        };
        options.check().map_err(|cause| UsageError(cause.to_string()))?;
        Ok(options)
    }

    fn columns(&self) -> Result<ColumnChoice, UsageError> {
        let choice = ColumnChoice { include: self.include.clone(), exclude: self.exclude.clone() };
        if is_array_file(&self.matrix) && choice != ColumnChoice::default() {
            return Err(UsageError("--include and --exclude are for tables, not arrays".into()));
        }
        Ok(choice)
    }

    fn outputs(&self) -> anyhow::Result<Vec<(Output, PathBuf)>> {
        let mut outputs = Vec::new();
        if let Some(path) = &self.low_rank {
            outputs.push((Output::LowRank(MatrixFormat::of(path)?), path.clone()));
        }
        if let Some(path) = &self.sparse {
            outputs.push((Output::Sparse(MatrixFormat::of(path)?), path.clone()));
        }
        if let Some(path) = &self.factors {
            let is_npz = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("npz"));
            ensure!(
                is_npz,
                "{}: the factors are an NPZ archive: end the name with .npz",
                path.display()
            );
            outputs.push((Output::Factors, path.clone()));
        }
        if let Some(path) = &self.plot {
            outputs.push((Output::Plot(ImageFormat::of(path)?), path.clone()));
        }
        outputs.extend(self.report.clone().map(|path| (Output::Report, path)));

        let mut seen: Vec<PathBuf> = Vec::new();
        for (_, name) in &outputs {
            let (path, name) = (std::path::absolute(name)?, name.display());
            ensure!(
                !seen.iter().any(|other| other.starts_with(&path) || path.starts_with(other)),
                UsageError(format!("{name} is named for two outputs: give each a name of its own"))
            );
            seen.push(path);
        }
        Ok(outputs)
    }
}

fn warn_of_notes(path: &Path, matrix: &DenseMatrix, terminal: &Terminal) {
    matrix.notes.iter().for_each(|note| terminal.warning(&format!("{}: {note}", path.display())));
}

fn read_truth(path: &Path, y: &DenseMatrix, terminal: &Terminal) -> anyhow::Result<DenseMatrix> {
    let truth = read_matrix(path)?;
    warn_of_notes(path, &truth, terminal);
    ensure!(
        (truth.rows, truth.columns) == (y.rows, y.columns),
        "{} is {} x {}, and the matrix is {} x {}: give a truth of the same shape",
        path.display(),
        truth.rows,
        truth.columns,
        y.rows,
        y.columns
    );
    ensure!(truth.missing() == 0, "{} has missing entries: give the whole of X", path.display());
    Ok(truth)
}
