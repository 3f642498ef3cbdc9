//! The command line: arguments in, text out.

mod bench;
mod decompose;
mod demo;
mod eval;
mod pca;
mod settings;
mod subtract;
mod terminal;
mod train;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use terminal::Terminal;

/// Splits static-camera video into background and foreground by robust PCA.
#[derive(Debug, Parser)]
#[command(name = "backplate", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,

    /// Number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Everywhere")]
    threads: Option<NonZeroUsize>,

    /// Show no progress or notes; warnings and errors still appear
    #[arg(short, long, global = true, help_heading = "Everywhere")]
    quiet: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Split one video or folder of images into background and foreground
    Subtract(subtract::Arguments),
    /// Score masks against ground truth
    Eval(eval::Arguments),
    /// Split any matrix into a low-rank and a sparse part
    Decompose(decompose::Arguments),
    /// Find robust and classical principal components of a table
    Pca(pca::Arguments),
    /// Learn LRPCA's thresholds and step sizes
    Train(train::Arguments),
    /// Run the LRPCA paper's experiments, and time the kernel
    Bench(bench::Arguments),
    /// Write a generated clip with its true masks, and print where its frames are
    Demo(demo::Arguments),
}

/// The whole of the `backplate` executable. Not part of the library's promised interface.
pub fn run_command_line() -> ExitCode {
    let arguments = Arguments::parse();
    let terminal = Terminal::new(arguments.quiet);
    let outcome = run(arguments, &terminal);
    terminal.clear();
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let threads = arguments.threads.map_or(0, NonZeroUsize::get);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let Some(command) = arguments.command else {
        return Ok(ExitCode::SUCCESS);
    };
    terminal.cancel_on_interrupt()?;
    match command {
        Command::Subtract(arguments) => subtract::run(&arguments, terminal),
        Command::Eval(arguments) => eval::run(&arguments, terminal),
        Command::Decompose(arguments) => decompose::run(&arguments, terminal),
        Command::Train(arguments) => train::run(&arguments, terminal),
        Command::Bench(arguments) => bench::run(&arguments, terminal),
        Command::Pca(arguments) => pca::run(&arguments, terminal),
        Command::Demo(arguments) => demo::run(&arguments),
    }
}

/// The exit status of a job that ran to its end.
fn status(input_damaged: bool) -> ExitCode {
    ExitCode::from(if input_damaged { 3 } else { 0 })
}
