//! `backplate pca`: robust and classical principal components of a table.

use std::fmt::Write as _;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;

use super::UsageError;
use super::settings::decimal;
use super::subtract::output_path;
use super::terminal::Terminal;
use crate::plot::ImageFormat;
use crate::progress::Monitor;
use crate::robpca::{Directions, Robpca};
use crate::staged::Replace;
use crate::table::{ColumnChoice, Table, four_digits, short_list};
use crate::table_analysis::{
    Analysis, ChartChoices, Choices, Method, Outputs, RowClass, Scaling, why_left_out,
};

/// Longer lists of loadings are left to `--json` and `--plots`.
const MAX_PRINTED_VARIABLES: usize = 40;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A text table with one observation in each row, separated by commas, semicolons or tabs
    table: PathBuf,

    /// Which components to find
    #[arg(long, value_enum, default_value = "robpca", ignore_case = true)]
    method: Method,
    /// Number of components [default: the fewest that hold 80% of the variance]
    #[arg(long, value_name = "N")]
    k: Option<NonZeroUsize>,
    /// The most components that are chosen without --k
    #[arg(long, value_name = "N", default_value = "10")]
    kmax: NonZeroUsize,
    /// Share of the rows that is trusted, from 0.5 to 1 [default: about 0.75]
    #[arg(long, value_name = "A", value_parser = parse_alpha)]
    alpha: Option<f64>,
    /// Directions searched for outliers [default: all up to 500 rows, 5000 above]
    #[arg(long, value_name = "N|all")]
    directions: Option<Directions>,
    /// Starts the random generators; the default draws the same directions as R's rospca
    #[arg(long, value_name = "N", default_value_t = Robpca::default().seed)]
    seed: u32,

    /// How to bring the columns to one scale
    #[arg(long, value_enum, default_value = "none", ignore_case = true, help_heading = "Columns")]
    scale: Scaling,
    /// Leave out a column, by name or number; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    exclude: Vec<String>,
    /// Analyse a column that was taken for identifiers or is mostly missing; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    include: Vec<String>,
    /// Colour the plots' points by a column; add --exclude to keep it out of the analysis
    #[arg(long, alias = "colour-by", value_name = "COLUMN", help_heading = "Columns")]
    color_by: Option<String>,

    /// Print all results as JSON in place of the summary
    #[arg(long, help_heading = "Outputs")]
    json: bool,
    /// Write each row's scores, distances and outlier flag
    #[arg(long, value_name = "FILE.csv", help_heading = "Outputs", value_parser = output_path())]
    scores: Option<PathBuf>,
    /// Write the outlier map, scores, loadings and scree plot into a folder
    #[arg(long, value_name = "DIR", help_heading = "Outputs", value_parser = output_path())]
    plots: Option<PathBuf>,
    /// Write the plots in one format only [default: both]
    #[arg(
        long,
        value_enum,
        value_name = "FORMAT",
        requires = "plots",
        ignore_case = true,
        help_heading = "Outputs"
    )]
    plot_format: Option<ImageFormat>,
    /// Replace outputs that exist
    #[arg(long, help_heading = "Outputs")]
    overwrite: bool,
}

fn parse_alpha(text: &str) -> anyhow::Result<f64> {
    let alpha = decimal(text).map_err(anyhow::Error::msg)?;
    Robpca { alpha: Some(alpha), ..Robpca::default() }.check()?;
    Ok(alpha)
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    if let (Some(scores), Some(plots)) = (&arguments.scores, &arguments.plots)
        && std::path::absolute(plots)?.starts_with(std::path::absolute(scores)?)
    {
        anyhow::bail!(UsageError(
            "--scores names a folder of --plots: give it a name of its own".into()
        ));
    }
    let table = Arc::new(Table::read(&arguments.table, terminal)?);
    table.notes.iter().for_each(|note| terminal.warning(note));
    let choices = arguments.choices(&table)?;
    let colour_by = arguments.color_by.as_ref().map(|name| table.find_column(name)).transpose()?;
    if let Some(column) = colour_by.filter(|&column| choices.columns[column]) {
        let name = &table.columns[column].name;
        terminal.note(&format!("\"{name}\" is analysed too; --exclude keeps it for colour alone."));
    }
    let replace = Replace { overwrite: arguments.overwrite, inputs: vec![arguments.table.clone()] };
    let formats =
        arguments.plot_format.map_or(vec![ImageFormat::Svg, ImageFormat::Png], |it| vec![it]);
    let plots = arguments.plots.as_deref().map_or((Path::new(""), &[][..]), |it| (it, &formats));
    let outputs = Outputs::reserve(arguments.scores.as_deref(), plots, arguments.method, &replace)?;

    let analysis = Analysis::run(&table, &choices, terminal)
        .with_context(|| table.path.display().to_string())?;

    outputs.write(&analysis, ChartChoices { colour_by, ..ChartChoices::default() }, terminal)?;
    let text = if arguments.json { analysis.to_json()? + "\n" } else { summary(&analysis)? };
    terminal.print(&text)?;
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn choices(&self, table: &Table) -> anyhow::Result<Choices> {
        let choice = ColumnChoice { include: self.include.clone(), exclude: self.exclude.clone() };
        let columns = choice.apply(table, |column| why_left_out(column).is_none())?;
        let robpca = Robpca {
            k: self.k.map(NonZeroUsize::get),
            kmax: self.kmax.get(),
            alpha: self.alpha,
            directions: self.directions.unwrap_or(Directions::Auto),
            seed: self.seed,
        };
        Ok(Choices { method: self.method, columns, scaling: self.scale, robpca })
    }
}

fn summary(analysis: &Analysis) -> Result<String, std::fmt::Error> {
    let (rows, variables) = (analysis.selection.rows.len(), analysis.selection.columns.len());
    let width = analysis.variables().map(|name| name.chars().count()).fold(20, usize::max).min(32);
    let mut text = format!("{rows} rows, {variables} columns\n");
    for fit in &analysis.fits {
        let (components, k) = (&fit.components, fit.components.k());
        match fit.method {
            Method::Robpca => writeln!(text, "\nROBPCA: k = {k}, h = {}", components.h())?,
            Method::Classical => writeln!(text, "\nClassical PCA: k = {k}")?,
        }
        let mut line = |name: &str, cells: &mut dyn Iterator<Item = String>| {
            let cells: String = cells.map(|cell| format!(" {cell:>10}")).collect();
            writeln!(text, "  {name:width$.width$}{cells}")
        };
        line("", &mut (1..=k).map(|number| format!("PC{number}")))?;
        line("Eigenvalue", &mut components.eigenvalues().iter().map(|it| four_digits(*it)))?;
        let shares = components.variance_shares();
        let held = |count| format!("{:.1}%", 100.0 * shares[..count].iter().sum::<f64>());
        line("Cumulative variance", &mut (1..=k).map(held))?;
        if variables <= MAX_PRINTED_VARIABLES {
            for (name, loadings) in analysis.variables().zip(components.loadings().chunks(k)) {
                line(name, &mut loadings.iter().map(|loading| format!("{loading:.3}")))?;
            }
        }
        let [score, orthogonal] = fit.cutoffs().map(four_digits);
        writeln!(text, "  Cutoffs: score distance {score}, orthogonal distance {orthogonal}")?;
        let outliers = fit.outliers();
        let counts = RowClass::ALL[1..].iter().map(|&class| {
            let count = outliers.iter().filter(|&&it| fit.class(it) == class).count();
            format!("{}: {count}", class.name())
        });
        writeln!(text, "  Outliers: {} ({})", outliers.len(), short_list(counts))?;
        if !outliers.is_empty() {
            let labels = outliers.iter().map(|&observation| analysis.label(observation));
            writeln!(text, "  Farthest rows first: {}", short_list(labels))?;
        }
    }
    Ok(text)
}
