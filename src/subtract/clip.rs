//! An opened recording, with the frames that are worth keeping decoded.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Error;
use super::settings::{Position, Settings};
use super::tape::{Entry, Tape};
use crate::background::Model;
use crate::image::{Format, Frame};
use crate::media::{MediaError, ReadOptions, Reader, Source};
use crate::progress::Monitor;

/// Stepping backwards needs the last few frames seen, however large the sample is.
pub(super) const FEWEST_SEEN: usize = 16;

/// Why a frame is cached. Frames of a sample are evicted after those that were only shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    No,
    Seen,
    Sampled,
    /// For a pass that follows.
    Taped,
}

/// Clones share the index and the kept frames.
#[derive(Debug, Clone)]
pub struct Clip {
    source: Source,
    /// Whether frames carry the source's own pixels, for showing them.
    exact: bool,
    cache: Arc<Mutex<Cache>>,
}

/// A clip equals only its clones.
impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.cache, &other.cache)
    }
}

impl Clip {
    /// Of the settings, it depends on `input`, `fit.model` and `fit.plain`.
    pub fn open(path: &Path, settings: &Settings, exact: bool) -> Result<Self, Error> {
        Self::open_with(|options| Source::open(path, options), settings, exact)
    }

    pub(super) fn open_with(
        open: impl Fn(&ReadOptions) -> Result<Source, MediaError>,
        settings: &Settings,
        exact: bool,
    ) -> Result<Self, Error> {
        let mut options = settings.input.clone();
        if let Some(model) = &settings.fit.model {
            options.like = Some(*load_model(model)?.format());
        } else if settings.fit.plain && options.grey {
            // Converting a limited range after the solve would add one to the rank of X.
            let format = open(&options)?.info().format;
            options.like = Some(Format { full_range: true, ..format });
        }
        Ok(Self { source: open(&options)?, exact, cache: Arc::default() })
    }

    pub(super) fn open_as(path: &Path, options: &ReadOptions, exact: bool) -> Result<Self, Error> {
        Ok(Self { source: Source::open(path, options)?, exact, cache: Arc::default() })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn format(&self) -> &Format {
        &self.source.info().format
    }

    pub fn reader(&self) -> Result<ClipReader, Error> {
        Ok(ClipReader { reader: self.source.reader(self.exact)?, clip: self.clone(), last: None })
    }

    /// The bytes that kept frames may take. It starts at zero.
    pub fn set_cache_budget(&self, bytes: u64) {
        let mut cache = self.cache();
        cache.budget = bytes;
        cache.shrink();
    }

    /// The bytes that [`Keep::Taped`] frames may take. It starts at zero.
    pub(super) fn set_tape_budget(&self, bytes: u64) {
        self.cache().tape = Tape::with_room(bytes);
    }

    pub fn kept(&self, index: usize) -> Option<Arc<Frame>> {
        self.cache().frames.get(&index).cloned()
    }

    pub(super) fn forget_frames(&self) {
        let mut cache = self.cache();
        *cache = Cache { budget: cache.budget, ..Cache::default() };
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The frames from `start` to `end`, both included. `keys` name the two in errors.
    pub fn range(
        &self,
        [start, end]: [Option<Position>; 2],
        keys: [&'static str; 2],
        monitor: &dyn Monitor,
    ) -> Result<Range<usize>, Error> {
        let timeline = self.source.timeline(monitor)?;
        let (path, frames) = (self.source.path().to_owned(), timeline.len());
        let first = start.map_or(0, |start| match start {
            Position::Frame(number) => number - 1,
            Position::Seconds(time_s) => timeline.index_at(time_s),
        });
        let after_last = end.map_or(frames, |end| match end {
            Position::Frame(number) => number.min(frames),
            Position::Seconds(time_s) => timeline.index_at(time_s + 2e-6),
        });
        match start {
            Some(position) if first >= frames => {
                let duration_s = timeline.duration_s();
                Err(Error::OutsideRecording { path, key: keys[0], position, frames, duration_s })
            }
            _ if first >= after_last => Err(Error::EmptyRange { path, keys }),
            _ => Ok(first..after_last),
        }
    }
}

pub fn load_model(path: &Path) -> Result<Model, Error> {
    let model = std::fs::File::open(path).map_err(Into::into).and_then(Model::read);
    model.map_err(|cause| Error::ModelFile { path: path.into(), cause })
}

/// Reads frames in any order, from those kept or from a decoder of its own.
pub struct ClipReader {
    pub clip: Clip,
    reader: Reader,
    /// The latest frame that went to the tape or came from it.
    last: Option<Arc<Frame>>,
}

impl ClipReader {
    /// See [`Reader::for_pass`].
    pub fn for_pass(self) -> Self {
        Self { reader: self.reader.for_pass(), ..self }
    }

    /// See [`Reader::on_threads`].
    pub fn on_threads(self, threads: usize) -> Self {
        Self { reader: self.reader.on_threads(threads), ..self }
    }

    pub fn read(&mut self, index: usize, keep: Keep) -> Result<Arc<Frame>, Error> {
        if let Some(frame) = self.clip.kept(index) {
            if keep == Keep::Sampled {
                self.clip.cache().note_sampled(index);
            }
            return Ok(frame);
        }
        let replay = self.clip.cache().tape.replay(index, self.last.as_ref());
        if let Some(replay) = replay {
            return Ok(Arc::clone(self.last.insert(replay.run())));
        }
        let frame = self.reader.read(index).map(Arc::new).map_err(Error::from);
        match &frame {
            Ok(frame) if keep == Keep::Taped => self.record(frame),
            Ok(frame) => self.clip.cache().insert(frame, keep),
            Err(error) if error.is_reindexed() => self.clip.forget_frames(),
            Err(_) => {}
        }
        frame
    }

    fn record(&mut self, frame: &Arc<Frame>) {
        if !self.clip.cache().tape.is_full() {
            let entry = Entry::of(frame, self.last.replace(Arc::clone(frame)).as_deref());
            self.clip.cache().tape.insert(frame.index, entry);
        }
    }
}

pub fn bytes_of(frame: &Frame) -> u64 {
    let exact = frame.exact.as_ref().map_or(0, |exact| exact.as_bytes().len());
    (frame.planes.format.bytes() + exact) as u64
}

#[derive(Debug, Default)]
struct Cache {
    frames: HashMap<usize, Arc<Frame>>,
    /// Oldest first.
    seen: VecDeque<usize>,
    sampled: VecDeque<usize>,
    bytes: u64,
    budget: u64,
    tape: Tape,
}

impl Cache {
    fn insert(&mut self, frame: &Arc<Frame>, keep: Keep) {
        if keep == Keep::No || self.frames.insert(frame.index, Arc::clone(frame)).is_some() {
            return;
        }
        if keep == Keep::Seen { &mut self.seen } else { &mut self.sampled }.push_back(frame.index);
        self.bytes += bytes_of(frame);
        self.shrink();
    }

    fn note_sampled(&mut self, index: usize) {
        let place = self.seen.iter().position(|&seen| seen == index);
        self.sampled.extend(place.and_then(|place| self.seen.remove(place)));
    }

    fn shrink(&mut self) {
        while self.bytes > self.budget {
            let from_seen = self.seen.len() > FEWEST_SEEN || self.sampled.is_empty();
            let oldest = if from_seen { &mut self.seen } else { &mut self.sampled }.pop_front();
            let evicted = oldest.and_then(|index| self.frames.remove(&index));
            self.bytes -= evicted.map_or(self.bytes, |frame| bytes_of(&frame));
        }
    }
}
