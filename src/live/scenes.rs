//! Chooses the state of the scene that a frame is in, and starts a new one when none explains it.

use std::sync::Arc;

use super::learning::Learning;
use super::scene::{Lesson, Scene};
use super::tuning::states::{
    DROP_SHARE, LONGEST_LOSS, RETURN_SHARE, STEADY_SHARE, TRUSTING_FRAMES, WORTH_REMEMBERING,
};
use super::vetting::Found;
use crate::background::tuning::states::{LEAST_ALIKE, MOST_STATES, NOISE_MULTIPLE};
use crate::background::{Appearance, Estimate, Model, typical_energy};
use crate::image::{Frame, Planes, Samples};
use crate::rpca::SolveError;

#[derive(Debug)]
pub struct Scenes {
    pub learning: Learning,
    /// The current one last.
    known: Vec<Scene>,
    /// The latest frame that was explained, and how much of it.
    before: Option<(Arc<Frame>, f32)>,
    loss: Option<Loss>,
    must_leave: bool,
}

/// Frames in a row that no state explains.
#[derive(Debug)]
struct Loss {
    frames: usize,
    start_s: f64,
    /// Whether it came from one frame to the next, as a switch or a cut does.
    is_abrupt: bool,
    latest: Arc<Frame>,
}

/// A frame's background, and the share of the picture that it explains.
pub struct Explanation {
    pub estimate: Estimate,
    explained: f32,
}

/// The share that two pictures have in common, given the noise of their scene.
fn likeness(pictures: [&Planes; 2], Estimate { levels, usual_energy, .. }: &Estimate) -> f32 {
    let [a, b] = pictures.map(|Planes { format, samples }| match samples {
        Samples::U8(samples) => Appearance::of(format, levels, samples),
        Samples::U16(samples) => Appearance::of(format, levels, samples),
    });
    a.likeness(&b, NOISE_MULTIPLE * typical_energy(usual_energy) * levels.unit)
}

impl Scenes {
    pub fn new(learning: Learning) -> Self {
        Self { learning, known: Vec::new(), before: None, loss: None, must_leave: false }
    }

    pub fn start_from(&mut self, model: Arc<Model>) {
        (self.known, self.before) = (vec![Scene::from_model(model, &self.learning)], None);
        self.loss = None;
    }

    /// Has the next frame start a state, unless an earlier one explains it.
    pub fn leave_state(&mut self) {
        self.must_leave = true;
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        self.known.last().map(|scene| &scene.model)
    }

    /// The frame's background. It is marked if no state explains the frame, and none starts yet.
    pub fn explain(&mut self, frame: &Arc<Frame>) -> Result<Explanation, SolveError> {
        self.known.last_mut().map(|scene| scene.update(&self.learning)).transpose()?;
        let stays = !std::mem::take(&mut self.must_leave);
        let Some(mut own) =
            self.known.last().filter(|_| stays).and_then(|scene| self.explained_by(scene, frame))
        else {
            return self.return_to_earlier(frame, 0.0).map_or_else(|| self.start_state(frame), Ok);
        };
        let is_lost = self.is_lost(frame, &own);
        let is_young = self.known.last().is_some_and(|it| it.now.frames < WORTH_REMEMBERING);
        if (is_lost || is_young || own.explained < RETURN_SHARE)
            && let Some(earlier) = self.return_to_earlier(frame, own.explained)
        {
            return Ok(earlier);
        }
        let earlier_loss = self.loss.take();
        if is_lost && self.is_new_state(frame, earlier_loss, &own.estimate) {
            return self.start_state(frame);
        }
        own.estimate.status.marked |= is_lost;
        Ok(own)
    }

    /// Call it with what [`Scenes::explain`] gave, and what was found in the frame.
    pub fn learn(&mut self, frame: &Arc<Frame>, explanation: &Explanation, found: Found) {
        let Some(scene) = self.known.last_mut().filter(|_| self.loss.is_none()) else { return };
        let (background, explained) = (&explanation.estimate.background, explanation.explained);
        let before = self.before.replace((Arc::clone(frame), explained));
        let elapsed_s = before.map_or(0.0, |(before, _)| (frame.time_s - before.time_s).max(0.0));
        scene.learn(Lesson { frame, background, explained, elapsed_s, found }, &self.learning);
    }

    fn explained_by(&self, scene: &Scene, frame: &Frame) -> Option<Explanation> {
        (*scene.model.format() == frame.planes.format).then(|| {
            let estimate = scene.model.estimate(frame, self.learning.fit.stabilize);
            let share = likeness([&frame.planes, &estimate.background], &estimate);
            Explanation { explained: if estimate.status.marked { 0.0 } else { share }, estimate }
        })
    }

    fn is_lost(&self, frame: &Frame, Explanation { estimate, explained }: &Explanation) -> bool {
        let Some((_, explained_before)) = &self.before else { return estimate.status.marked };
        let is_trusting = self.known.last().is_some_and(|it| it.now.frames < TRUSTING_FRAMES);
        let has_dropped = *explained < explained_before - DROP_SHARE;
        !is_trusting
            && !self.learning.fit.plain
            && (estimate.status.marked || has_dropped && self.is_abrupt(frame, estimate))
    }

    /// Whether the frame has nothing in common with the last that was explained.
    fn is_abrupt(&self, frame: &Frame, estimate: &Estimate) -> bool {
        let before = self.before.as_ref().map(|(before, _)| &before.planes);
        before.is_none_or(|before| likeness([&frame.planes, before], estimate) < LEAST_ALIKE)
    }

    /// Counts a frame that no state explains. One alone is a flash, or a broken frame.
    fn is_new_state(
        &mut self,
        frame: &Arc<Frame>,
        earlier: Option<Loss>,
        estimate: &Estimate,
    ) -> bool {
        let latest = Arc::clone(frame);
        let Some(loss) = earlier else {
            let is_abrupt = self.is_abrupt(frame, estimate);
            self.loss = Some(Loss { frames: 1, start_s: frame.time_s, is_abrupt, latest });
            return false;
        };
        let is_steady = likeness([&frame.planes, &loss.latest.planes], estimate) >= STEADY_SHARE;
        let has_lasted =
            loss.frames >= LONGEST_LOSS.0 || frame.time_s - loss.start_s >= LONGEST_LOSS.1;
        let is_new = loss.is_abrupt && is_steady || has_lasted;
        self.loss = Some(Loss { frames: loss.frames + 1, latest, ..loss });
        is_new
    }

    /// Takes up the earlier state that explains the frame best, if that is more than `to_beat`.
    fn return_to_earlier(&mut self, frame: &Frame, to_beat: f32) -> Option<Explanation> {
        let earlier = self.known.split_last()?.1.iter().enumerate();
        let (place, best) = earlier
            .filter_map(|(place, scene)| Some((place, self.explained_by(scene, frame)?)))
            .max_by(|a, b| a.1.explained.total_cmp(&b.1.explained))
            .filter(|(_, best)| best.explained > to_beat.max(RETURN_SHARE))?;
        let scene = self.known.remove(place);
        self.enter(scene);
        Some(best)
    }

    fn start_state(&mut self, frame: &Arc<Frame>) -> Result<Explanation, SolveError> {
        let before = self.known.last().filter(|scene| scene.now.frames >= WORTH_REMEMBERING);
        let before = before
            .map(|scene| scene.model.plate())
            .filter(|plate| plate.format == frame.planes.format);
        let scene = Scene::from_frame(frame, before, &self.learning)?;
        let explanation = self.explained_by(&scene, frame).expect("it has the frame's format");
        self.enter(scene);
        Ok(explanation)
    }

    fn enter(&mut self, scene: Scene) {
        self.known.pop_if(|left| left.now.frames < WORTH_REMEMBERING);
        self.known.push(scene);
        self.known.drain(..self.known.len().saturating_sub(MOST_STATES));
        self.loss = None;
    }
}
