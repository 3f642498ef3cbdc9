//! Many recordings, each into a folder of its own, within one memory budget.

mod error;
mod folder;
mod gather;
mod inputs;
mod lock;
mod memory;
mod output_file;
mod receipt;
mod relay;

use std::collections::{HashSet, VecDeque};
use std::fs::TryLockError;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

pub use output_file::OutputFile;
pub use relay::about;

use crate::progress::Monitor;
use crate::staged::{self, OutputError};
use crate::subtract::export::Recorder;
use crate::subtract::{Error, Output, Settings, Subtraction, Targets, budget};
use crate::table::counted;
use error::Failure;
use folder::Folder;
use gather::Gathered;
use inputs::Input;
use lock::Lock;
use memory::Pool;
use receipt::{Figures, Recipe};
use relay::Relay;

/// The pause after finding an input locked: short beside a job, and no load on a file server.
const RETRY_AFTER: Duration = Duration::from_millis(100);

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
    /// `None` if another run had done it all.
    pub seconds: Option<f64>,
}

impl Batch {
    /// Gives each outcome to `announce` when it is known, and returns all in the inputs' order.
    pub fn run(
        &self,
        monitor: &dyn Monitor,
        announce: impl Fn(&Outcome) + Sync,
    ) -> Result<Vec<Outcome>, Error> {
        self.check()?;
        std::fs::create_dir_all(&self.out_dir)
            .map_err(|cause| OutputError::write(&self.out_dir, cause))?;
        let has_summaries = self.outputs.iter().any(|it| it.output == Output::Summary);
        let gathered =
            has_summaries.then(|| Gathered::new(&self.out_dir, self.overwrite)).transpose()?;
        let inputs = inputs::find(&self.paths);
        let (total, pool) = (inputs.len(), Pool::new(self.settings.memory));
        let (jobs, ended) = (self.jobs.clamp(1, total.max(1)), AtomicUsize::new(0));
        let outcomes: Vec<OnceLock<Outcome>> = inputs.iter().map(|_| OnceLock::new()).collect();
        let queue = Mutex::new(VecDeque::from_iter(inputs.iter().zip(&outcomes)));
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            for (input, outcome) in std::iter::from_fn(|| queue().pop_front()) {
                let relay = Relay { monitor, input: &input.path, ended: &ended, total, jobs };
                let result = catch_unwind(AssertUnwindSafe(|| self.attempt(input, &pool, &relay)));
                match result.unwrap_or_else(|_| Some(Err(Failure::Panic(input.path.clone())))) {
                    Some(result) => {
                        ended.fetch_add(1, Relaxed);
                        announce(
                            outcome.get_or_init(|| Outcome { input: input.path.clone(), result }),
                        );
                    }
                    None => {
                        relay.progress("Waiting for another run", 0, None);
                        std::thread::sleep(RETRY_AFTER);
                        queue().push_back((input, outcome));
                    }
                }
            }
        };
        std::thread::scope(|scope| (0..jobs).for_each(|_| _ = scope.spawn(work)));
        let outcomes = Vec::from_iter(outcomes.into_iter().filter_map(OnceLock::into_inner));
        if let Some(gathered) = gathered.filter(|_| !monitor.is_cancelled()) {
            let failed = inputs.iter().zip(&outcomes).filter(|(_, it)| it.result.is_err());
            let count =
                gathered.write(&Vec::from_iter(failed.map(|(it, _)| it.identity.as_str())))?;
            monitor.note(&format!(
                "{} gathers {}",
                gathered.path.display(),
                counted(count, "input")
            ));
        }
        Ok(outcomes)
    }

    fn check(&self) -> Result<(), Error> {
        let mut seen = HashSet::new();
        if let Some(OutputFile { output, name }) =
            self.outputs.iter().find(|it| !seen.insert(it.output))
        {
            let key = output.flag();
            return Err(Error::Conflict(format!(
                "the setting `outputs` has {key} twice: leave out {name}"
            )));
        }
        self.settings.check_conflicts()?;
        budget::check_against_machine(self.settings.memory)
    }

    /// `None` if another process is working on the input.
    fn attempt(
        &self,
        input: &Input,
        pool: &Pool,
        relay: &Relay,
    ) -> Option<Result<Success, Failure>> {
        if relay.is_cancelled() {
            return Some(Err(Error::CANCELLED.into()));
        }
        let lock = Lock::try_take(&self.out_dir, &input.identity);
        match &lock {
            Ok(_) => {}
            Err(TryLockError::WouldBlock) => return None,
            Err(TryLockError::Error(cause)) => relay.warning(&format!(
                "cannot lock a file in {}: {cause}; give this input to no other run meanwhile",
                self.out_dir.display()
            )),
        }
        Some(self.process(input, lock.is_ok(), pool, relay))
    }

    fn process(
        &self,
        input: &Input,
        is_locked: bool,
        pool: &Pool,
        relay: &Relay,
    ) -> Result<Success, Failure> {
        let (mut settings, own) = (self.settings.clone(), input.own_settings());
        // Reading the common file again would undo the flags.
        let is_common = |common: &PathBuf| staged::is_same(common, &own);
        if own.is_file() && !self.settings_file.as_ref().is_some_and(is_common) {
            settings.load(&own)?;
        }
        let recipe = Recipe::new(&input.path, &settings);
        let mut folder = Folder::open(&self.out_dir, input)?;
        if is_locked {
            staged::remove_leftovers(&folder.path, Duration::ZERO);
        }
        let lacking = folder.lacking(&self.outputs, &recipe, self.overwrite)?;
        let (figures, seconds) = match folder.figures(&recipe) {
            Some(figures) if lacking.is_empty() => (figures, None),
            _ => {
                let paths =
                    lacking.iter().map(|it| (it.output, folder.path.join(&it.name))).collect();
                let targets = Targets { paths, overwrite: true, protected: Vec::new() };
                let job = Subtraction { input: input.path.clone(), settings, targets };
                let started = Instant::now();
                let figures = folder.fill(&lacking, &recipe, || Ok(subtract(job, pool, relay)?))?;
                (figures, Some(started.elapsed().as_secs_f64()))
            }
        };
        for path in folder.stale(&recipe) {
            relay.warning(&format!(
                "{} is left from an earlier run, and out of date",
                path.display()
            ));
        }
        Ok(Success { folder: folder.path, figures, seconds })
    }
}

/// Runs a job on an even share of the memory or, if it needs more, when that much is free.
fn subtract(mut job: Subtraction, pool: &Pool, relay: &Relay) -> Result<Figures, Error> {
    // A fit that shrinks to its budget gets all of it, so that the number of jobs changes no result.
    let sharers = if budget::shrinks_to_fit(&job.settings.fit) { 1 } else { relay.jobs };
    let mut wanted = pool.total / sharers as u64;
    // One for all tries, so that no warning is given twice.
    let recorder = Recorder::start(relay);
    loop {
        let loan = pool.borrow(wanted);
        job.settings.memory = loan.bytes;
        match job.run(&recorder).map_err(|error| error.0) {
            Err(Error::Memory { needed, .. }) if loan.bytes < pool.total => wanted = needed,
            outcome => return outcome.map(|report| Figures::of(&report)),
        }
    }
}
