//! Reads the sample of one segment after another, and fits a model to it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::clip::{FEWEST_SEEN, Keep, bytes_of};
use super::plan::Plan;
use super::sampler::read_scattered;
use super::settings::{Camera, FitSettings};
use super::{Clip, Error, Settings, budget};
use crate::background::{Fit, FitOptions, FitSummary, FrameSample, Model, Stabilize, fit};
use crate::image::{Format, Frame};
use crate::media::ReadOptions;
use crate::progress::Monitor;
use crate::rpca::{SolveOptions, load_schedule};

/// Whether frames will be asked for again, as in the window, or once and in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Interactive,
    OnePass,
}

/// The figures of one segment's fit.
#[derive(Debug, Clone, Serialize)]
pub struct SegmentFit {
    pub start_s: f64,
    pub end_s: f64,
    /// Reading the sample.
    pub sample_seconds: f64,
    #[serde(flatten)]
    pub summary: FitSummary,
}

/// The context frames that all segments share, by index.
pub type Context = HashMap<usize, Frame>;

pub struct Fitter {
    /// The footage to learn from.
    pub clip: Clip,
    pub plan: Plan,
    pub solve: SolveOptions,
    /// The latest models stay in memory though nobody holds them: two to blend, or a few more to
    /// scrub among.
    pub models_kept: usize,
    pub(super) settings: FitSettings,
    /// How every frame is kept while sampling, so that the clip is decoded only once.
    keeps_all: Keep,
    keeps_context: bool,
    /// Locked during a fit, as the memory budget has room for one at a time.
    context: Mutex<Context>,
}

impl FitSettings {
    /// Whether one fit, of chosen footage, serves all times.
    pub fn is_frozen(&self) -> bool {
        self.fit_on.is_some() || self.fit_start.is_some() || self.fit_end.is_some()
    }

    /// Whether a moving camera is followed. Other settings ask for one still background.
    pub fn may_follow(&self) -> bool {
        let is_wanted = match self.camera {
            Camera::Auto => self.stabilize != Stabilize::Off,
            camera => camera == Camera::Moving,
        };
        is_wanted && !self.plain && !self.is_frozen() && self.model.is_none()
    }

    pub fn solve_options(&self) -> Result<SolveOptions, Error> {
        let solve = SolveOptions {
            solver: self.solver,
            schedule: load_schedule(&self.schedule)?,
            iterations: self.iterations,
            tolerance: self.tolerance,
            params: self.params.clone(),
            ..SolveOptions::new(1)
        };
        solve.check()?;
        Ok(solve)
    }
}

pub fn check_size(clip: &Clip, background: &Path, format: &Format) -> Result<(), Error> {
    let [expected, found] = [format, clip.format()].map(|format| (format.width, format.height));
    if expected == found {
        return Ok(());
    }
    let (background, input) = (background.into(), clip.source().path().into());
    Err(Error::OtherSize { background, expected, input, found })
}

/// `converted` is read in the format of a model, or of other footage.
pub fn warn_of_other_depth(
    converted: &Clip,
    settings: &Settings,
    monitor: &dyn Monitor,
) -> Result<(), Error> {
    let path = converted.source().path();
    if converted.source().reopen(&settings.input)?.info().format.depth != converted.format().depth {
        monitor.warning(&format!(
            "the footage and its background differ in bit depth, so {} is converted at full scale; \
             masks are wrong unless both fill their range alike",
            path.display()
        ));
    }
    Ok(())
}

/// How to keep all frames while sampling, within `spare` bytes: a pass plays them back in order,
/// and the window seeks among them.
fn way_to_keep_all(clip: &Clip, frames: usize, spare: u64, usage: Use) -> Result<Keep, Error> {
    let decoded = || Ok::<_, Error>(frames as u64 * bytes_of(&*clip.reader()?.read(0, Keep::No)?));
    Ok(match usage {
        _ if clip.source().is_supplied() => Keep::No,
        Use::OnePass => Keep::Taped,
        Use::Interactive if decoded()? <= spare => Keep::Seen,
        Use::Interactive => Keep::No,
    })
}

/// What the cache needs to hold a segment's whole sample.
fn sample_bytes(clip: &Clip, plan: &Plan) -> Result<u64, Error> {
    let frames = plan.full_sample() + plan.most_context() + FEWEST_SEEN;
    Ok(frames as u64 * bytes_of(&*clip.reader()?.read(0, Keep::No)?))
}

impl Fitter {
    pub fn new(
        input: &Clip,
        settings: &Settings,
        usage: Use,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (fit, is_frozen) = (&settings.fit, settings.fit.is_frozen());
        let solve = fit.solve_options()?;
        let mut clip = input.clone();
        if let Some(path) = &fit.fit_on {
            let options = ReadOptions { like: Some(*input.format()), ..settings.input.clone() };
            clip = Clip::open_as(path, &options, false)?;
            check_size(input, path, clip.format())?;
            warn_of_other_depth(&clip, settings, monitor)?;
        }
        let frames = clip.range([fit.fit_start, fit.fit_end], ["fit-start", "fit-end"], monitor)?;
        let timeline = clip.source().timeline(monitor)?;
        let mut plan =
            Plan::new(Arc::clone(&timeline), clip.format(), fit, is_frozen.then_some(frames));
        let spare = budget::reserve(&mut plan, &clip, fit, settings.memory, monitor)?;
        let with_context = spare.checked_sub((plan.most_context() * clip.format().bytes()) as u64);
        let spare = with_context.unwrap_or(spare);
        if plan.sample < 3 && !is_frozen && !fit.plain {
            monitor.warning(
                "with fewer than three frames, objects cannot be told from the background",
            );
        }
        if let Some(rank) = fit.rank.filter(|&rank| rank > plan.sample) {
            monitor.warning(&format!(
                "rank {rank} is above the number of frames in a fit, so rank {} is used",
                plan.sample
            ));
        }

        let is_whole =
            !is_frozen && plan.segments == 1 && settings.start.or(settings.end).is_none();
        let keeps_all = match is_whole && plan.decoded_share() > 0.5 {
            true => way_to_keep_all(&clip, timeline.len(), spare, usage)?,
            false => Keep::No,
        };
        let is_interactive = usage == Use::Interactive;
        // A dense solver can take the whole budget, and the next solver wants the same frames.
        let spare = match is_interactive && budget::shrinks_to_fit(fit) {
            true => spare.max(sample_bytes(input, &plan)?.min(settings.memory / 2)),
            false => spare,
        };
        input.set_cache_budget(if is_interactive { spare } else { 0 });
        if keeps_all == Keep::Taped {
            input.set_tape_budget(spare);
        }
        Ok(Self {
            clip,
            plan,
            solve,
            models_kept: if is_interactive { 6 } else { 2 },
            settings: fit.clone(),
            keeps_all,
            keeps_context: with_context.is_some(),
            context: Mutex::default(),
        })
    }

    /// Another caller's fit can take minutes, so the wait can be cancelled.
    pub fn wait_for_turn(&self, monitor: &dyn Monitor) -> Result<MutexGuard<'_, Context>, Error> {
        while !monitor.is_cancelled() {
            match self.context.try_lock() {
                Ok(guard) => return Ok(guard),
                Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) => monitor.progress("Waiting for a fit", 0, None),
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Err(Error::CANCELLED)
    }

    pub(super) fn fit(
        &self,
        sample: FrameSample,
        segment_s: Range<f64>,
        started: Instant,
        monitor: &dyn Monitor,
    ) -> Result<(Model, SegmentFit), Error> {
        let sample_seconds = started.elapsed().as_secs_f64();
        let FitSettings { rank, plain, stabilize, absorb_after_s, .. } = self.settings;
        let (is_frozen, solve) = (self.settings.is_frozen(), self.solve.clone());
        let absorb_after_s = absorb_after_s.filter(|_| !is_frozen);
        let (start_s, end_s) = (segment_s.start, segment_s.end);
        let options = FitOptions { solve, rank, plain, stabilize, absorb_after_s, segment_s };
        let Fit { model, summary } = fit(sample, &options, monitor)?;
        let model = if is_frozen { model.frozen() } else { model };
        Ok((model, SegmentFit { start_s, end_s, sample_seconds, summary }))
    }

    /// A quick fit of rank 1 to a few frames of `input` from `index` on.
    #[cfg(feature = "gui")]
    pub fn rough(&self, input: &Clip, index: usize, monitor: &dyn Monitor) -> Result<Model, Error> {
        /// So many frames, from a stretch of so many, are read in well under a second.
        const FRAMES: usize = 12;
        const STRETCH: usize = 120;
        let length = input.source().timeline(monitor)?.len();
        let start = index.min(length.saturating_sub(STRETCH));
        let frames = Vec::from_iter(crate::background::scattered(STRETCH.min(length), FRAMES, 0));
        let mut sample = FrameSample::new(*input.format(), frames.len(), 0);
        let mut reader = input.reader()?;
        for (column, frame) in frames.into_iter().enumerate() {
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            sample.set(column, &*reader.read(start + frame, Keep::Seen)?);
        }
        let options = FitOptions {
            solve: SolveOptions { schedule: self.solve.schedule.clone(), ..SolveOptions::new(1) },
            rank: Some(1),
            plain: self.settings.plain,
            stabilize: Stabilize::Off,
            absorb_after_s: None,
            segment_s: 0.0..0.0,
        };
        Ok(fit(sample, &options, monitor)?.model)
    }

    pub(super) fn sample(
        &self,
        frames: Range<usize>,
        context: &[usize],
        kept: &mut Context,
        monitor: &dyn Monitor,
    ) -> Result<FrameSample, Error> {
        super::heap::release_freed();
        let (own, common) = (self.plan.sample_of(frames.clone()), self.plan.common_context());
        let mut sample = FrameSample::new(*self.clip.format(), own.len(), context.len());
        let columns: HashMap<usize, usize> = own.iter().chain(context).copied().zip(0..).collect();
        let mut wanted = BTreeMap::new();
        if self.keeps_all != Keep::No {
            wanted.extend(frames.map(|index| (index, self.keeps_all)));
        }
        let keep = if self.keeps_all == Keep::Taped { Keep::Taped } else { Keep::Sampled };
        for (&index, &column) in &columns {
            match kept.get(&index) {
                Some(frame) => sample.set(column, frame),
                None => _ = wanted.insert(index, keep),
            }
        }
        read_scattered(&self.clip, &Vec::from_iter(wanted), monitor, |frame| {
            if let Some(&column) = columns.get(&frame.index) {
                sample.set(column, &frame);
            }
            if self.keeps_context && common.contains(&frame.index) {
                let planes = frame.planes.clone();
                kept.insert(frame.index, Frame { planes, exact: None, ..*frame });
            }
        })?;
        // The decoders' lists of frames would otherwise lie idle under the fit's peak.
        super::heap::release_freed();
        Ok(sample)
    }
}
