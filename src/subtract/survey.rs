//! Finds whether the camera moves in a segment, and fits the stretches in which it does not.

use std::ops::Range;
use std::time::Instant;

use super::Error;
use super::fitter::{Context, Fitter, SegmentFit};
use super::moving::{Tour, suspects_motion, turned_view};
use super::settings::Camera;
use crate::background::{FitSummary, Model};
use crate::motion::SceneMap;
use crate::progress::Monitor;

/// What a segment turns out to be.
pub enum Survey {
    /// The map is there if the camera has turned since the first frame.
    Still(Box<(Model, SegmentFit)>, Option<SceneMap>),
    Moving(Box<Tour>, Vec<(usize, SegmentFit)>),
}

impl Fitter {
    /// Samples a segment, and fits it or, if the camera moves, follows that.
    pub fn survey(
        &self,
        segment: usize,
        kept: &mut Context,
        monitor: &dyn Monitor,
    ) -> Result<Survey, Error> {
        let (started, frames) = (Instant::now(), self.plan.frames_of(segment));
        let (is_forced, context) =
            (self.settings.camera == Camera::Moving, self.plan.context_of(segment));
        let mut sample = self.sample(frames.clone(), &context, kept, monitor)?;
        let may_follow = self.settings.may_follow();
        if is_forced || may_follow && suspects_motion(&self.clip, frames.clone(), &sample, monitor)?
        {
            let reduction = sample.reduction();
            // The memory is needed for the camera's key frames.
            drop(sample);
            if let Some(tour) =
                Tour::follow(&self.clip, frames.clone(), reduction, is_forced, monitor)?
            {
                let fits = self.fits_of(&tour, started);
                return Ok(Survey::Moving(tour.into(), fits));
            }
            sample = self.sample(frames, &context, kept, monitor)?;
        }
        let (model, fit) = self.fit(sample, self.plan.times_of(segment), started, monitor)?;
        // A second state may be another view, and one map cannot serve both.
        let may_have_turned = may_follow && segment > 0 && fit.summary.states == 1;
        let view = if may_have_turned { turned_view(&self.clip, &model)? } else { None };
        Ok(Survey::Still((model, fit).into(), view))
    }

    /// Fits a stretch in which a moving camera rests. Other frames show other views, so it has no
    /// context.
    pub fn fit_rest(
        &self,
        frames: Range<usize>,
        kept: &mut Context,
        monitor: &dyn Monitor,
    ) -> Result<(Model, SegmentFit), Error> {
        let (started, times) = (Instant::now(), self.plan.times_in(&frames));
        let sample = self.sample(frames, &[], kept, monitor)?;
        self.fit(sample, times, started, monitor)
    }

    /// The figures of each stretch in which the camera moves, by its first frame.
    fn fits_of(&self, tour: &Tour, started: Instant) -> Vec<(usize, SegmentFit)> {
        let moving =
            Vec::from_iter(tour.stretches.iter().filter(|it| it.moves).map(|it| &it.frames));
        let sample_seconds = started.elapsed().as_secs_f64() / moving.len() as f64;
        let fit_of = |frames: &Range<usize>| {
            let Range { start: start_s, end: end_s } = self.plan.times_in(frames);
            let aligned = frames.clone().filter(|&index| !tour.route.is_lost(index)).count();
            let summary = FitSummary::moving(tour.keys.len(), aligned);
            (frames.start, SegmentFit { start_s, end_s, sample_seconds, summary })
        };
        moving.into_iter().map(fit_of).collect()
    }
}
