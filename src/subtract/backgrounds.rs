//! The backgrounds of a recording: one fit for each segment of time, made when it is first needed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::clip::load_model;
use super::fitter::{Fitter, check_size, warn_of_other_depth};
pub use super::fitter::{SegmentFit, Use};
use super::settings::{FitSettings, Settings};
use super::{Clip, Error, budget};
use crate::background::{Distances, Estimate, Model, Stabilize};
use crate::image::{Frame, Planes};
use crate::media::Timeline;
use crate::progress::Monitor;

/// What gives the background at one time: a model, or two that blend. As long as it is held, its
/// models stay in memory and are not fitted again.
#[derive(Debug, Clone)]
pub struct ModelBlend {
    model: Arc<Model>,
    next: Option<(Arc<Model>, f32)>,
    stabilize: Stabilize,
}

impl ModelBlend {
    /// The model with the larger share.
    pub fn model(&self) -> &Arc<Model> {
        self.next.as_ref().filter(|(_, share)| *share > 0.5).map_or(&self.model, |(next, _)| next)
    }

    /// `None` where the camera moves.
    pub fn still_model(&self) -> Option<&Arc<Model>> {
        Some(self.model())
    }

    pub fn rank(&self) -> usize {
        self.model().rank()
    }

    /// `None` unless ROBPCA fitted the model.
    pub fn distances(&self, frame: &Frame) -> Option<Distances> {
        self.still_model()?.distances(frame)
    }

    /// Whether both come of one fit.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.model(), other.model())
    }

    /// The empty scene. Where the camera moves it is a panorama, of another size than the frames.
    pub fn plate(&self) -> Result<Planes, Error> {
        Ok(self.model().plate())
    }

    pub fn estimate(&self, frame: &Frame) -> Estimate {
        let mut estimate = self.model.estimate(frame, self.stabilize);
        if let Some((next, share)) = &self.next {
            estimate.blend(&next.estimate(frame, self.stabilize), *share);
        }
        estimate
    }

    /// The samples of a plain solve's X, before rounding.
    pub fn exact(&self, frame: &Frame) -> Option<Vec<f32>> {
        (self.model.is_plain() && self.next.is_none()).then(|| self.model.exact_background(frame))
    }
}

/// Its methods wait for one another's fits, so call them from outside rayon's pool.
pub struct Backgrounds {
    clip: Clip,
    timeline: Arc<Timeline>,
    settings: FitSettings,
    /// There is none for a model from a file.
    pub(crate) fitter: Option<Fitter>,
    models: Mutex<Models>,
}

/// A model lives while a caller holds it or while it is among the latest. Callers at different
/// times, such as the playhead and an export, therefore never evict each other's models.
#[derive(Default)]
struct Models {
    by_segment: BTreeMap<usize, Weak<Model>>,
    /// Oldest first.
    latest: VecDeque<Arc<Model>>,
    fits: BTreeMap<usize, SegmentFit>,
    /// Counts repeated fits of a segment too.
    #[cfg(test)]
    fits_made: usize,
}

impl Models {
    fn insert(&mut self, segment: usize, model: &Arc<Model>) {
        self.by_segment.insert(segment, Arc::downgrade(model));
        self.latest.push_back(Arc::clone(model));
        #[cfg(test)]
        (self.fits_made += 1);
    }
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
        let mut models = Models::default();
        let fitter = match &fit.model {
            None => Some(Fitter::new(clip, settings, usage, monitor)?),
            Some(path) => {
                let model = load_model(path)?;
                check_size(clip, path, model.format())?;
                warn_of_other_depth(clip, settings, monitor)?;
                models.insert(0, &Arc::new(model));
                clip.set_cache_budget(settings.memory / 2);
                None
            }
        };
        Ok(Self { clip: clip.clone(), timeline, settings: fit, fitter, models: models.into() })
    }

    pub fn clip(&self) -> &Clip {
        &self.clip
    }

    pub fn timeline(&self) -> &Arc<Timeline> {
        &self.timeline
    }

    /// Whether masks are a bare threshold. A saved plain model has no estimate of the noise.
    pub fn is_plain(&self) -> bool {
        self.settings.plain || self.models().latest.iter().any(|model| model.is_plain())
    }

    /// The footage that the background is learned from, if it is not the clip itself.
    pub fn other_footage(&self) -> Option<&Clip> {
        self.fitter.as_ref().filter(|_| self.settings.fit_on.is_some()).map(|fitter| &fitter.clip)
    }

    /// The fits made so far, in order of time.
    pub fn fits(&self) -> Vec<SegmentFit> {
        self.models().fits.values().cloned().collect()
    }

    /// The fits made so far, and the models that are still in memory.
    #[cfg(all(test, feature = "gui"))]
    pub fn counts(&self) -> (usize, usize) {
        let models = self.models();
        (models.fits_made, models.by_segment.values().filter_map(Weak::upgrade).count())
    }

    /// The background of a frame, fitted now if need be.
    pub fn at(&self, index: usize, monitor: &dyn Monitor) -> Result<ModelBlend, Error> {
        self.blend(index, |segment| self.model_of(segment, monitor))
    }

    /// The background of a frame, if it needs no fit.
    pub fn ready_at(&self, index: usize) -> Option<ModelBlend> {
        self.blend(index, |segment| self.ready(segment).ok_or(())).ok()
    }

    /// The first segment that must be fitted before a frame has its background.
    #[cfg(feature = "gui")]
    pub fn missing_segment(&self, index: usize) -> Option<usize> {
        self.blend(index, |segment| self.ready(segment).ok_or(segment)).err()
    }

    /// A stand-in from a few frames around `index`, to show until the real fit is done.
    #[cfg(feature = "gui")]
    pub fn rough(&self, index: usize, monitor: &dyn Monitor) -> Result<ModelBlend, Error> {
        let Some(fitter) = &self.fitter else { return self.at(index, monitor) };
        let model = fitter.rough(&self.clip, index, monitor)?.into();
        Ok(ModelBlend { model, next: None, stabilize: Stabilize::Off })
    }

    fn blend<E>(
        &self,
        index: usize,
        model_of: impl Fn(usize) -> Result<Arc<Model>, E>,
    ) -> Result<ModelBlend, E> {
        let time_s = self.timeline.time_s(index);
        let (segment, share) =
            self.fitter.as_ref().map_or((0, None), |fitter| fitter.plan.segment_at(time_s));
        let model = model_of(segment)?;
        let next =
            share.map(|share| model_of(segment + 1).map(|next| (next, share))).transpose()?;
        let is_plain = self.settings.plain || model.is_plain();
        let stabilize = if is_plain { Stabilize::Off } else { self.settings.stabilize };
        Ok(ModelBlend { model, next, stabilize })
    }

    fn models(&self) -> MutexGuard<'_, Models> {
        self.models.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ready(&self, segment: usize) -> Option<Arc<Model>> {
        self.models().by_segment.get(&segment)?.upgrade()
    }

    fn model_of(&self, segment: usize, monitor: &dyn Monitor) -> Result<Arc<Model>, Error> {
        if let Some(model) = self.ready(segment) {
            return Ok(model);
        }
        let fitter = self.fitter.as_ref().expect("a model from a file is always ready");
        let mut turn = fitter.wait_for_turn(monitor)?;
        // Another caller may have fitted it meanwhile.
        if let Some(model) = self.ready(segment) {
            return Ok(model);
        }
        if self.models().latest.len() >= fitter.models_kept {
            self.models().latest.pop_front();
        }
        let (model, fit) = fitter.fit(segment, &mut turn, monitor)?;
        let (model, mut models) = (Arc::new(model), self.models());
        models.insert(segment, &model);
        models.fits.insert(segment, fit);
        Ok(model)
    }
}
