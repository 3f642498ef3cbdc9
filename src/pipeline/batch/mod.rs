//! Many recordings, each into a folder of its own, within one memory budget.

mod folder;
mod inputs;
mod memory;
mod receipt;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

pub use receipt::Figures;

use super::{Error, Output, Settings, SettingsError, Subtraction, Targets, budget};
use crate::progress::Monitor;
use crate::staged::{self, OutputError};
use folder::Folder;
use inputs::Input;
use memory::Pool;
use receipt::Recipe;

/// An output, and its name in each input's folder.
#[derive(Debug, Clone)]
pub struct OutputFile {
    output: Output,
    name: String,
}

/// From `masks` for the usual format, `masks.tif` for another, or `masks/` for a folder of PNGs.
impl FromStr for OutputFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let (stem, ending) = text.split_at(text.find(['.', '/']).unwrap_or(text.len()));
        let output = Output::ALL.into_iter().find(|output| output.flag() == stem);
        let output = output
            .ok_or_else(|| format!("choose from {}", Output::ALL.map(Output::flag).join(", ")))?;
        let others: &[&str] = match output {
            Output::Background | Output::Sparse => &["/", ".mkv", ".avi", ".tif", ".mp4", ".npy"],
            _ if output.picture().is_some() => &["/", ".mkv", ".avi", ".tif", ".mp4"],
            Output::Objects => &[".csv", ".json"],
            _ => &[],
        };
        let name = match output.usual_name() {
            "masks.mkv" if ending.is_empty() && !cfg!(feature = "video") => "masks.tif".into(),
            usual if ending.is_empty() || text == usual => usual.into(),
            _ if others.contains(&ending) => text.trim_end_matches('/').into(),
            _ if others.is_empty() => return Err(format!("write `{stem}`, which has one format")),
            _ => return Err(format!("end `{stem}` in one of {}", others.join(" "))),
        };
        Ok(Self { output, name })
    }
}

#[derive(Debug)]
pub struct Batch {
    /// Recordings, and folders to search for them.
    pub paths: Vec<PathBuf>,
    pub out_dir: PathBuf,
    pub outputs: Vec<OutputFile>,
    pub settings: Settings,
    /// The file that `settings` began with.
    pub settings_file: Option<PathBuf>,
    /// The most inputs that are worked on at once. They share rayon's global pool.
    pub jobs: usize,
    pub overwrite: bool,
}

/// What became of one input.
#[derive(Debug)]
pub struct Outcome {
    pub input: PathBuf,
    pub result: Result<Success, Failure>,
}

#[derive(Debug)]
pub struct Success {
    pub folder: PathBuf,
    pub figures: Figures,
    /// `None` if an earlier run had done it all.
    pub seconds: Option<f64>,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Work(#[from] Error),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("{path} {reason}: pass --overwrite to replace it, or choose another --out-dir")]
    InTheWay { path: PathBuf, reason: String },
    #[error("another run is writing to {0}: wait until it ends")]
    Busy(PathBuf),
    #[error("{0} and each other name for this input's folder is taken: choose another --out-dir")]
    NoFreeName(PathBuf),
    #[error("cannot use {path}: {reason}; remove its folder, or choose another --out-dir")]
    Receipt { path: PathBuf, reason: String },
    #[error("Backplate met a fault of its own on {0}: please report the message above")]
    Panic(PathBuf),
}

impl Failure {
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Work(error) if error.is_cancelled())
    }
}

impl Batch {
    /// Gives each outcome to `announce` when it is known, and returns all in the inputs' order.
    pub fn run(
        &self,
        monitor: &dyn Monitor,
        announce: impl Fn(&Outcome) + Sync,
    ) -> Result<Vec<Outcome>, Error> {
        for (position, OutputFile { output, name }) in self.outputs.iter().enumerate() {
            if self.outputs[..position].iter().any(|other| other.output == *output) {
                let flag = output.flag();
                return Err(Error::Conflict(format!(
                    "--outputs has {flag} twice: leave out {name}"
                )));
            }
        }
        std::fs::create_dir_all(&self.out_dir)
            .map_err(|cause| OutputError::write(&self.out_dir, cause))?;
        let inputs = inputs::find(&self.paths);
        let (total, pool) = (inputs.len(), Pool::new(self.settings.memory));
        let jobs = self.jobs.clamp(1, total.max(1));
        let outcomes: Vec<OnceLock<Outcome>> = inputs.iter().map(|_| OnceLock::new()).collect();
        let (next, ended) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            let positions = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for (position, input) in positions.map_while(|at| Some((at, inputs.get(at)?))) {
                let (input_path, warnings) = (&input.path, Mutex::default());
                let relay =
                    Relay { monitor, input: input_path, ended: &ended, total, jobs, warnings };
                let result = catch_unwind(AssertUnwindSafe(|| self.process(input, &pool, &relay)));
                let result = result.unwrap_or_else(|_| Err(Failure::Panic(input_path.clone())));
                ended.fetch_add(1, Relaxed);
                announce(
                    outcomes[position]
                        .get_or_init(|| Outcome { input: input_path.clone(), result }),
                );
            }
        };
        std::thread::scope(|scope| (0..jobs).for_each(|_| _ = scope.spawn(work)));
        Ok(outcomes.into_iter().filter_map(OnceLock::into_inner).collect())
    }

    fn process(&self, input: &Input, pool: &Pool, relay: &Relay) -> Result<Success, Failure> {
        if relay.is_cancelled() {
            return Err(Error::CANCELLED.into());
        }
        let (mut settings, own) = (self.settings.clone(), input.own_settings());
        // Reading the common file again would undo the flags.
        let is_common = |common: &PathBuf| staged::is_same(common, &own);
        if own.is_file() && !self.settings_file.as_ref().is_some_and(is_common) {
            settings.load(&own)?;
        }
        let recipe = Recipe::new(&input.path, &settings);
        let mut folder = Folder::open(&self.out_dir, input)?;
        let lacking = folder.lacking(&self.outputs, &recipe, self.overwrite)?;
        let (figures, seconds) = match folder.figures() {
            Some(figures) if lacking.is_empty() => (figures, None),
            _ => {
                let paths: BTreeMap<_, _> = lacking
                    .iter()
                    .map(|file| (file.output, folder.path.join(&file.name)))
                    .collect();
                let targets = Targets { paths, overwrite: true, protected: Vec::new() };
                let job = Subtraction { input: input.path.clone(), settings, targets };
                let started = Instant::now();
                let figures = folder.fill(&lacking, &recipe, || Ok(subtract(job, pool, relay)?))?;
                (figures, Some(started.elapsed().as_secs_f64()))
            }
        };
        for path in folder.stale(&recipe) {
            relay.warning(&format!("{} is left from a run with other settings", path.display()));
        }
        Ok(Success { folder: folder.path, figures, seconds })
    }
}

/// Runs a job on an even share of the memory or, if it needs more, when that much is free.
fn subtract(mut job: Subtraction, pool: &Pool, relay: &Relay) -> Result<Figures, Error> {
    // The number of jobs must not change a result.
    let sharers = if budget::shrinks_to_fit(&job.settings.fit) { 1 } else { relay.jobs };
    let mut wanted = pool.total / sharers as u64;
    loop {
        let loan = pool.borrow(wanted);
        job.settings.memory = loan.bytes;
        match job.run(relay).map_err(|error| error.0) {
            Err(Error::Memory { needed, .. }) if loan.bytes < pool.total => wanted = needed,
            outcome => return outcome.map(|report| Figures::of(&report)),
        }
    }
}

/// Passes on one input's progress and warnings, as part of the whole.
struct Relay<'a> {
    monitor: &'a dyn Monitor,
    input: &'a Path,
    ended: &'a AtomicUsize,
    total: usize,
    jobs: usize,
    /// A job that starts again with more memory says nothing twice.
    warnings: Mutex<Vec<String>>,
}

impl Monitor for Relay<'_> {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        let ended = self.ended.load(Relaxed);
        if self.jobs == 1 {
            self.monitor.progress(&format!("{}/{} {stage}", ended + 1, self.total), done, total);
        } else {
            self.monitor.progress("Inputs", ended as u64, Some(self.total as u64));
        }
    }

    fn warning(&self, message: &str) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !warnings.iter().any(|earlier| earlier == message) {
            warnings.push(message.into());
            self.monitor.warning(&about(self.input, message));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled()
    }
}

/// The message, led by the input's name unless it has it already.
pub fn about(input: &Path, message: &str) -> String {
    let name = input.display().to_string();
    if message.contains(&name) { message.into() } else { format!("{name}: {message}") }
}
