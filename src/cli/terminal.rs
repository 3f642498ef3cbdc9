//! Progress, warnings and Ctrl-C on a terminal.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use crate::media::without_passwords;
use crate::progress::Monitor;

/// The shell's status for a process ended by Ctrl-C.
const INTERRUPTED: i32 = 130;
/// Wrappers such as `timeout` deliver one Ctrl-C twice, within this time.
const ECHO: Duration = Duration::from_millis(100);

/// The [`Monitor`] of every subcommand. Only results go to standard output.
pub struct Terminal {
    bar: ProgressBar,
    quiet: bool,
    interrupted: Arc<AtomicBool>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self { bar, quiet, interrupted: Arc::default() }
    }

    /// The first Ctrl-C, or a scheduler's SIGTERM, cancels, so that temporary files are removed. A
    /// second Ctrl-C ends at once. SIGHUP is left as it is, for `nohup`.
    pub fn cancel_on_interrupt(&self) -> anyhow::Result<()> {
        signal_hook::flag::register(signal_hook::consts::SIGTERM, Arc::clone(&self.interrupted))?;
        // A limit on the size of files then fails a write, as a full disk does.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        let (interrupted, mut first) = (Arc::clone(&self.interrupted), None);
        Ok(ctrlc::set_handler(move || {
            interrupted.store(true, Ordering::Relaxed);
            if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                std::process::exit(INTERRUPTED);
            }
        })?)
    }

    /// A line that `--quiet` drops.
    pub fn note(&self, message: &str) {
        if !self.quiet {
            self.bar.suspend(|| eprintln!("{message}"));
        }
    }

    /// Writes results to standard output. A reader that has gone, such as `head`, is no error.
    pub fn print(&self, text: &str) -> anyhow::Result<()> {
        self.clear();
        match io::stdout().write_all(text.as_bytes()) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot print the results"),
        }
    }

    /// Shows a line that the next one replaces, in place of a progress bar.
    pub fn show(&self, line: &str) {
        self.bar.set_style(ProgressStyle::with_template("{wide_msg}").expect("a valid template"));
        self.bar.set_message(line.to_owned());
    }

    pub fn error(&self, message: &str) {
        self.bar.suspend(|| eprintln!("error: {}", with_flags(message)));
    }

    /// Removes the progress bar, before results are printed.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
        self.bar.set_message("");
    }
}

/// An address given where a file belongs would otherwise be shown with its password.
fn with_flags(message: &str) -> String {
    crate::wording::reword(&without_passwords(message), |key| format!("--{key}"))
}

impl Monitor for Terminal {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        if self.bar.message() != stage {
            let template = match total {
                Some(_) => "{msg:24} {wide_bar} {pos}/{len}  {elapsed}, {eta} left",
                None => "{msg:24} {spinner} {pos}  {elapsed}",
            };
            self.bar.reset();
            self.bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
            self.bar.set_message(stage.to_owned());
        }
        self.bar.set_length(total.unwrap_or(0));
        self.bar.set_position(done);
    }

    fn note(&self, message: &str) {
        Terminal::note(self, message);
    }

    fn warning(&self, message: &str) {
        self.bar.suspend(|| eprintln!("warning: {}", with_flags(message)));
    }

    fn is_cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}
