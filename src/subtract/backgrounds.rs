//! The backgrounds of a recording: one fit for each segment of time, made when it is first needed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::blend::{ModelBlend, Origin, Still};
use super::clip::load_model;
use super::fitter::{Fitter, check_size, warn_of_other_depth};
pub use super::fitter::{SegmentFit, Use};
use super::made::{Held, Made, Need};
use super::moving::SpanReader;
use super::settings::{Camera, FitSettings, Settings};
use super::survey::Survey;
use super::{Clip, Error, budget};
use crate::background::Stabilize;
use crate::media::Timeline;
use crate::progress::Monitor;

/// Each holds its key frames: one is in use while the next is made.
const TOURS_KEPT: usize = 2;

/// Its methods wait for one another's fits, so call them from outside rayon's pool.
pub struct Backgrounds {
    clip: Clip,
    timeline: Arc<Timeline>,
    pub(super) settings: FitSettings,
    /// There is none for a model from a file.
    pub(crate) fitter: Option<Fitter>,
    made: Mutex<Made>,
    /// For callers that have none of their own.
    span_reader: Mutex<SpanReader>,
}

impl Settings {
    /// Refuses settings that contradict each other, whatever the input.
    pub(crate) fn check_conflicts(&self) -> Result<(), Error> {
        let fit = &self.fit;
        if fit.model.is_some() && fit.is_frozen() {
            let advice = "the setting `model` gives the background, so leave out the setting `fit-on`, \
                          the setting `fit-start` and the setting `fit-end`";
            return Err(Error::Conflict(advice.into()));
        }
        if fit.camera == Camera::Moving && !fit.may_follow() {
            let advice = "a moving camera has no one background, so leave out the setting `camera`, or \
                          else the setting `model`, the setting `plain`, the setting `fit-on`, the \
                          setting `fit-start` and the setting `fit-end`";
            return Err(Error::Conflict(advice.into()));
        }
        Ok(())
    }
}

impl Backgrounds {
    /// Checks the settings against the recording, and fits nothing yet. Of the settings, it depends
    /// on `fit` and `memory`.
    pub fn new(
        clip: &Clip,
        settings: &Settings,
        usage: Use,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        settings.check_conflicts()?;
        budget::check_against_machine(settings.memory)?;
        let (timeline, fit) = (clip.source().timeline(monitor)?, settings.fit.clone());
        let mut made = Made::default();
        let fitter = match &fit.model {
            None => Some(Fitter::new(clip, settings, usage, monitor)?),
            Some(path) => {
                let model = load_model(path)?;
                check_size(clip, path, model.format())?;
                warn_of_other_depth(clip, settings, monitor)?;
                made.models.insert((0, 0), model);
                made.still.insert(0, None);
                clip.set_cache_budget(settings.memory / 2);
                None
            }
        };
        let (made, span_reader) = (made.into(), Mutex::default());
        Ok(Self { clip: clip.clone(), timeline, settings: fit, fitter, made, span_reader })
    }

    pub fn clip(&self) -> &Clip {
        &self.clip
    }

    pub fn timeline(&self) -> &Arc<Timeline> {
        &self.timeline
    }

    /// Whether masks are a bare threshold. A saved plain model has no estimate of the noise.
    pub fn is_plain(&self) -> bool {
        self.settings.plain || self.made().models.latest.iter().any(|model| model.is_plain())
    }

    /// The footage that the background is learned from, if it is not the clip itself.
    pub fn other_footage(&self) -> Option<&Clip> {
        self.fitter.as_ref().filter(|_| self.settings.fit_on.is_some()).map(|fitter| &fitter.clip)
    }

    /// The fits made so far, in order of time.
    pub fn fits(&self) -> Vec<SegmentFit> {
        self.made().fits.values().cloned().collect()
    }

    /// The fits made so far, and the models that are still in memory.
    #[cfg(all(test, feature = "gui"))]
    pub fn counts(&self) -> (usize, usize) {
        let made = self.made();
        (made.fits_made, made.models.alive())
    }

    /// The background of a frame, fitted now if need be.
    pub fn at(&self, index: usize, monitor: &dyn Monitor) -> Result<ModelBlend, Error> {
        match self.span_reader.try_lock() {
            Ok(mut reader) => self.read_at(index, &mut reader, monitor),
            Err(_) => self.read_at(index, &mut SpanReader::default(), monitor),
        }
    }

    /// The same for a caller that goes through the frames in order, and keeps `reader` meanwhile.
    pub(super) fn read_at(
        &self,
        index: usize,
        reader: &mut SpanReader,
        monitor: &dyn Monitor,
    ) -> Result<ModelBlend, Error> {
        let mut held = Vec::new();
        loop {
            match self.look_up(index) {
                Ok(blend) => return Ok(blend),
                Err((segment, Need::Span(tour))) => {
                    let frames = tour.span_at(index);
                    let span = reader.read(&tour, frames.clone(), monitor)?;
                    let mut made = self.made();
                    made.spans.make_room(self.fitter.as_ref().map_or(1, |it| it.models_kept / 2));
                    held.push(made.spans.insert((segment, frames.start), span) as Held);
                }
                Err(_) => held.extend(self.fit_next(index, monitor)?),
            }
        }
    }

    /// The background of a frame, if it needs no fit.
    pub fn ready_at(&self, index: usize) -> Option<ModelBlend> {
        self.look_up(index).ok()
    }

    /// A number for the first segment, or the span of a moving camera, that must be made before a
    /// frame has its background.
    #[cfg(feature = "gui")]
    pub fn missing_segment(&self, index: usize) -> Option<usize> {
        Some(match self.look_up(index).err()? {
            (_, Need::Span(tour)) => usize::MAX - tour.span_at(index).start,
            (segment, _) => segment,
        })
    }

    /// The frame to make ready while playing from `index` towards `ahead`. Spans are short and few
    /// are kept, so with a moving camera that is the next one's.
    #[cfg(feature = "gui")]
    pub fn next_to_make(&self, index: usize, ahead: usize) -> usize {
        let tour = match self.look_up(index) {
            Ok(ModelBlend(Origin::Moving(span))) => Arc::clone(&span.tour),
            Ok(ModelBlend(Origin::Still(Still { tour: Some(tour), .. }))) => tour,
            _ => return ahead,
        };
        let stretch = &tour.stretches[tour.stretch_at(index)];
        let served = if stretch.moves { tour.span_at(index) } else { stretch.frames.clone() };
        ahead.max(served.start.saturating_sub(1)).min(served.end)
    }

    /// A stand-in from a few frames around `index`, to show until the real fit is done.
    #[cfg(feature = "gui")]
    pub fn rough(&self, index: usize, monitor: &dyn Monitor) -> Result<ModelBlend, Error> {
        // A still stand-in would flood a moving camera's mask, and a span is as quick to make.
        let moves = matches!(self.look_up(index), Err((_, Need::Span(_))));
        let Some(fitter) = self.fitter.as_ref().filter(|_| !moves) else {
            return self.at(index, monitor);
        };
        let model = fitter.rough(&self.clip, index, monitor)?.into();
        Ok(ModelBlend(Origin::Still(Still {
            model,
            next: None,
            stabilize: Stabilize::Off,
            tour: None,
            view: None,
        })))
    }

    /// Where two segments overlap, the one with the larger share decides whether the camera moves.
    fn look_up(&self, index: usize) -> Result<ModelBlend, (usize, Need)> {
        let (time_s, made) = (self.timeline.time_s(index), self.made());
        let (first, share) =
            self.fitter.as_ref().map_or((0, None), |fitter| fitter.plan.segment_at(time_s));
        let main = first + usize::from(share.is_some_and(|share| share > 0.5));
        let earlier = made.model(first, index)?;
        let later = share
            .map(|share| Ok(made.model(first + 1, index)?.map(|it| (it, share))))
            .transpose()?;
        let tour = made.tour(main)?;
        let (model, next) = match (earlier, later.flatten()) {
            (Some(model), next) if main == first || next.is_some() => (model, next),
            (None, Some((model, _))) if main > first => (model, None),
            _ => {
                let tour = tour.expect("a segment with no model has a tour");
                let span = made.spans.get(&(main, tour.span_at(index).start));
                return span
                    .map(|it| ModelBlend(Origin::Moving(it)))
                    .ok_or((main, Need::Span(tour)));
            }
        };
        let is_plain = self.settings.plain || model.is_plain();
        let stabilize = if is_plain { Stabilize::Off } else { self.settings.stabilize };
        let view = made.still.get(&main).copied().flatten();
        Ok(ModelBlend(Origin::Still(Still { model, next, stabilize, tour, view })))
    }

    fn made(&self) -> MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the next model or tour that a frame lacks, unless another caller has meanwhile.
    fn fit_next(&self, index: usize, monitor: &dyn Monitor) -> Result<Option<Held>, Error> {
        let fitter = self.fitter.as_ref().expect("a model from a file is always ready");
        let mut turn = fitter.wait_for_turn(monitor)?;
        let (segment, tour) = match self.look_up(index) {
            Err((segment, Need::Survey)) => (segment, None),
            Err((segment, Need::Rest(tour))) => (segment, Some(tour)),
            _ => return Ok(None),
        };
        self.made().models.make_room(fitter.models_kept);
        if let Some(tour) = tour {
            let stretch = tour.stretch_at(index);
            let frames = tour.stretches[stretch].frames.clone();
            let (model, fit) = fitter.fit_rest(frames.clone(), &mut turn, monitor)?;
            let model = self.made().insert((segment, stretch), frames.start, model, fit);
            return Ok(Some(Arc::new((tour, model))));
        }
        let survey = fitter.survey(segment, &mut turn, monitor)?;
        let mut made = self.made();
        Ok(Some(match survey {
            Survey::Still(fitted, view) => {
                let (model, fit) = *fitted;
                made.still.insert(segment, view);
                made.insert((segment, 0), 0, model, fit)
            }
            Survey::Moving(tour, fits) => {
                made.fits.extend(fits.into_iter().map(|(first, fit)| ((segment, first), fit)));
                made.tours.make_room(TOURS_KEPT);
                made.tours.insert(segment, *tour)
            }
        }))
    }
}
