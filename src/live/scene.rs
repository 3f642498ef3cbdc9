//! One state of the scene, whose background is kept up to date.
//!
//! A fit starts at a frame count that depends only on the frames so far, and its model takes over
//! a fixed number of frames later. So a replay gives the same masks, however long the fits take.

use std::sync::Arc;

use super::ghosts::paste;
use super::history::{Clock, History, default_capacity};
use super::refit::Refit;
use super::stays::Stays;
use super::tuning::refits::{
    FRAMES_AFTER_STORED, FRAMES_AFTER_UPSET, GROWTH, LONGEST_PAUSE, SAMPLES_PER_FRAME, UPSET_SHARE,
};
use super::tuning::{ghosts, prior};
use crate::background::{FitOptions, Model};
use crate::image::{Bounds, Format, Frame, Planes, RleMask};
use crate::rpca::SolveError;

/// How scenes learn.
#[derive(Debug, Clone)]
pub struct Learning {
    pub fit: FitOptions,
    /// Frames in a fit. `None` chooses by their size.
    pub sample: Option<usize>,
    /// How long a frame is kept. `None` counts frames instead.
    pub span_s: Option<f64>,
    pub absorb_after_s: f64,
    pub threads: usize,
    /// Whether a frame waits for a fit that is due. A camera cannot, and takes it up when it is done.
    pub waits_for_fits: bool,
}

/// What was made of a frame.
pub struct Lesson<'a> {
    pub frame: &'a Arc<Frame>,
    /// The time since the frame before.
    pub elapsed_s: f64,
    /// The share of the picture that its background explains.
    pub explained: f32,
    pub objects: &'a RleMask,
    pub ghosts: &'a RleMask,
}

#[derive(Debug)]
pub struct Scene {
    pub model: Arc<Model>,
    pub now: Clock,
    history: History,
    /// Whether the model's plate comes of more than this scene's first few frames.
    is_informed: bool,
    objects: Stays,
    ghosts: Stays,
    /// The fit in progress, and the frame count at which it takes over.
    pending: Option<(Refit, usize)>,
    /// The frame counts at which the next fit may start, and at which it should.
    earliest: usize,
    planned: usize,
    /// The frame count of the latest change of light, and the most that was explained since.
    upset: (usize, f32),
}

impl Learning {
    pub fn capacity(&self, format: &Format) -> usize {
        self.sample.unwrap_or(default_capacity(format))
    }
}

impl Scene {
    /// Starts from a stored background.
    pub fn stored(model: Arc<Model>, learning: &Learning) -> Self {
        Self {
            history: History::new(learning.capacity(model.format()), learning.span_s),
            model,
            now: Clock::default(),
            is_informed: true,
            objects: Stays::default(),
            ghosts: Stays::default(),
            pending: None,
            earliest: FRAMES_AFTER_STORED,
            planned: 0,
            upset: (0, 0.0),
        }
    }

    /// Starts from one frame. `before` is the empty scene of the state before, which tells objects
    /// from scenery if only the light has changed.
    pub fn found(
        frame: &Arc<Frame>,
        before: Option<Planes>,
        learning: &Learning,
    ) -> Result<Self, SolveError> {
        let mut history = History::new(1, None);
        history.push(Clock::default(), Arc::clone(frame));
        let is_informed = before.is_some();
        let model = Refit::start(history, before, learning.fit.clone(), learning.threads).wait()?;
        Ok(Self { is_informed, earliest: 2, ..Self::stored(model.into(), learning) })
    }

    /// The empty scene, unless it is too young to be trusted.
    pub fn trusted_plate(&self) -> Option<Planes> {
        let youngest = prior::YOUNGEST;
        (self.is_informed || self.now.frames >= youngest).then(|| self.model.plate())
    }

    /// Takes up the next model, if its time has come.
    pub fn update(&mut self, learning: &Learning) -> Result<(), SolveError> {
        let is_due = |(refit, due): &mut (Refit, usize)| {
            self.now.frames >= *due && (learning.waits_for_fits || refit.is_done())
        };
        if let Some((refit, _)) = self.pending.take_if(is_due) {
            self.model = refit.wait()?.into();
        }
        Ok(())
    }

    pub fn learn(&mut self, lesson: &Lesson, learning: &Learning) {
        self.now.frames += 1;
        self.now.seconds += lesson.elapsed_s;
        let Clock { frames, seconds } = self.now;
        self.history.push(self.now, Arc::clone(lesson.frame));
        self.objects.push(
            lesson.objects,
            seconds,
            learning.absorb_after_s,
            ghosts::LONGEST_LAPSE_S,
        );
        self.ghosts.push(lesson.ghosts, frames as f64, ghosts::FRAMES, 0.0);

        if lesson.explained < self.upset.1 - UPSET_SHARE {
            self.upset = (frames, lesson.explained);
            self.planned = self.planned.min(frames + FRAMES_AFTER_UPSET);
        }
        self.upset.1 = self.upset.1.max(lesson.explained);
        let is_wanted = frames >= self.planned
            || self.objects.lasting(seconds, learning.absorb_after_s).is_some()
            || self.ghosts.lasting(frames as f64, ghosts::FRAMES).is_some();
        if is_wanted && frames >= self.earliest && self.pending.is_none() {
            self.start_fit(&lesson.frame.planes, learning);
        }
    }

    fn start_fit(&mut self, latest: &Planes, learning: &Learning) {
        let mut prior = self.trusted_plate().filter(|_| !learning.fit.plain);
        self.take_in_what_lasts(latest, prior.as_mut(), learning);
        let frames = self.now.frames;
        let cost = self.history.kept.len() * latest.format.samples() / SAMPLES_PER_FRAME;
        let pause = (GROWTH * (frames - self.upset.0) as f64) as usize;
        (self.earliest, self.planned) =
            (frames + cost.max(self.history.kept.len() / 6), frames + pause.min(LONGEST_PAUSE));
        let options = learning.fit.clone();
        let refit = Refit::start(self.history.clone(), prior, options, learning.threads);
        self.pending = Some((refit, frames + cost / 2));
    }

    /// Makes scenery of what shows in place of a ghost, and of objects that have stood for too long.
    /// It is pasted into the frames from before it came, so that the next fit sees nothing else.
    fn take_in_what_lasts(
        &mut self,
        latest: &Planes,
        mut prior: Option<&mut Planes>,
        learning: &Learning,
    ) {
        let in_frames: fn(&Clock) -> f64 = |clock| clock.frames as f64;
        let kinds = [
            (&mut self.ghosts, ghosts::FRAMES, in_frames),
            (&mut self.objects, learning.absorb_after_s, |clock| clock.seconds),
        ];
        let whole = Bounds::of_size(latest.format.width, latest.format.height);
        for (stays, duration, time) in kinds {
            let Some(lasting) = stays.lasting(time(&self.now), duration) else { continue };
            let area = lasting.dilated(ghosts::MARGIN).clipped(whole);
            stays.forget(&area);
            let is_earlier = |clock: &Clock| time(clock) + duration < time(&self.now);
            let earlier = self.history.kept.iter_mut().filter(|(clock, _)| is_earlier(clock));
            let pictures = earlier.map(|(_, frame)| &mut Arc::make_mut(frame).planes);
            pictures.chain(prior.as_deref_mut()).for_each(|picture| paste(latest, &area, picture));
        }
    }
}
