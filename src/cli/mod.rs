//! The command line: arguments in, text out.

mod batch;
mod bench;
mod decompose;
mod demo;
mod eval;
mod exit;
mod live;
mod manual;
mod pca;
mod settings;
mod subtract;
mod terminal;
mod train;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::media::without_passwords;
use exit::{UsageError, is_wrong_usage, status};
use terminal::Terminal;

/// Splits video into background and foreground by robust PCA.
#[derive(Debug, Parser)]
#[command(name = "backplate", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,

    /// A video, a folder of images, a TIFF stack, a NumPy array or a table to open in the window
    input: Option<PathBuf>,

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
    /// Split many videos or folders of images, each into a folder of its own
    Batch(batch::Arguments),
    /// Split a camera, a stream or a pipe as it comes, from past frames alone
    #[command(override_usage = "backplate live <SOURCE> <OUTPUTS>... [OPTIONS]")]
    Live(live::Arguments),
    /// Score masks or tracks against ground truth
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
    /// Time the window on a video, for benches/window.sh
    #[cfg(feature = "gui")]
    #[command(hide = true)]
    TimeWindow { input: PathBuf },
    /// Print the script that completes these commands in a shell
    Completions(manual::Completions),
    /// Write the man pages
    Man(manual::Pages),
}

/// The whole of the `backplate` executable. Not part of the library's promised interface.
pub fn run_command_line() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| exit_with(&error));
    crate::media::silence_ffmpeg();
    let terminal = Terminal::new(arguments.quiet);
    let outcome = run(arguments, &terminal);
    terminal.clear();
    outcome.unwrap_or_else(|error| {
        terminal.error(&format!("{error:#}"));
        ExitCode::from(if is_wrong_usage(&error) { 2 } else { 1 })
    })
}

/// Clap quotes what it refuses, which may be a camera's address.
fn exit_with(error: &clap::Error) -> ! {
    let (text, safe) = (error.to_string(), without_passwords(&error.to_string()));
    if safe == text {
        error.exit();
    }
    eprint!("{safe}");
    std::process::exit(error.exit_code())
}

fn run(arguments: Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let threads = arguments.threads.map_or(0, NonZeroUsize::get);
    let cores = arguments.threads.or(std::thread::available_parallelism().ok());
    crate::subtract::limit_heaps(cores.map_or(1, NonZeroUsize::get));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let Some(command) = arguments.command else {
        return open_window(arguments.input);
    };
    if let Some(input) = arguments.input {
        let advice = format!("put the command first, and {} after it", input.display());
        Arguments::command().error(ErrorKind::ArgumentConflict, advice).exit();
    }
    terminal.cancel_on_interrupt()?;
    match command {
        Command::Subtract(arguments) => subtract::run(&arguments, terminal),
        Command::Batch(arguments) => batch::run(&arguments, terminal),
        Command::Live(arguments) => live::run(&arguments, terminal),
        Command::Eval(arguments) => eval::run(&arguments, terminal),
        Command::Decompose(arguments) => decompose::run(&arguments, terminal),
        Command::Train(arguments) => train::run(&arguments, terminal),
        Command::Bench(arguments) => bench::run(&arguments, terminal),
        Command::Pca(arguments) => pca::run(&arguments, terminal),
        Command::Demo(arguments) => demo::run(&arguments),
        #[cfg(feature = "gui")]
        Command::TimeWindow { input } => {
            terminal.print(&format!("{:#}\n", crate::app::time(input)?)).map(|()| ExitCode::SUCCESS)
        }
        Command::Completions(arguments) => arguments.print(Arguments::command(), terminal),
        Command::Man(arguments) => arguments.write(Arguments::command()),
    }
}

fn open_window(input: Option<PathBuf>) -> anyhow::Result<ExitCode> {
    // A bare word that names no file is more likely a mistyped command.
    let is_word = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let absent = input.as_ref().filter(|path| !path.exists());
    if let Some(word) = absent.and_then(|path| path.to_str()).filter(is_word) {
        let mut command = Arguments::command();
        let names =
            command.get_subcommands().filter(|it| !it.is_hide_set()).map(clap::Command::get_name);
        let message = format!(
            "`{word}` is no file, and none of the commands: {}",
            Vec::from_iter(names).join(", ")
        );
        command.error(ErrorKind::InvalidSubcommand, message).exit();
    }
    #[cfg(feature = "gui")]
    return crate::app::run(input).map(|()| ExitCode::SUCCESS);
    #[cfg(not(feature = "gui"))]
    anyhow::bail!(
        "this build has no window: use a command of `backplate --help`, or build with the `gui` feature"
    )
}

/// Runs a `backplate subtract` line in this process.
#[cfg(all(test, feature = "gui"))]
pub(crate) fn run_subtract(line: &str) {
    match Arguments::parse_from(shlex::split(line).unwrap()).command {
        Some(Command::Subtract(arguments)) => {
            subtract::run(&arguments, &Terminal::new(true)).unwrap()
        }
        other => panic!("{other:?}"),
    };
}
