//! One state of the scene, whose background is kept up to date.
//!
//! A fit starts at a frame count that depends only on the frames so far, and its model takes over
//! a fixed number of frames later. So a replay gives the same masks, however long the fits take.

use std::sync::Arc;

use super::dwell::Dwell;
use super::history::{Clock, History, Kept};
use super::learning::Learning;
use super::patch::{paste, with_margin};
use super::prior::{sample, sample_behind_objects};
use super::refit::Refit;
use super::schedule::Schedule;
use super::tuning::dwell::{GHOST_FRAMES, LONGEST_LAPSE_S};
use super::tuning::prior::PICTURES;
use super::tuning::refits::FRAMES_AFTER_STORED;
use super::vetting::Found;
use crate::background::Model;
use crate::image::{Frame, Planes, RleMask};
use crate::rpca::SolveError;

/// What was made of a frame.
pub struct Lesson<'a> {
    pub frame: &'a Arc<Frame>,
    pub background: &'a Planes,
    /// The share of the picture that the background explains.
    pub explained: f32,
    /// The time since the frame before.
    pub elapsed_s: f64,
    pub found: Found,
}

#[derive(Debug)]
pub struct Scene {
    pub model: Arc<Model>,
    pub now: Clock,
    history: History,
    foreground: Dwell,
    ghosts: Dwell,
    schedule: Schedule,
    /// The fit in progress, and the frame count at which it takes over.
    pending: Option<(Refit, usize)>,
}

impl Scene {
    /// Starts from a stored background.
    pub fn from_model(model: Arc<Model>, learning: &Learning) -> Self {
        Self {
            history: History::new(learning.capacity(model.format()), learning.span_s),
            model,
            now: Clock::default(),
            foreground: Dwell::default(),
            ghosts: Dwell::default(),
            schedule: Schedule::starting_at(FRAMES_AFTER_STORED),
            pending: None,
        }
    }

    /// Starts from one frame. `before` is the empty scene of the state before, which tells objects
    /// from scenery if only the light has changed.
    pub fn from_frame(
        frame: &Arc<Frame>,
        before: Option<Planes>,
        learning: &Learning,
    ) -> Result<Self, SolveError> {
        let only =
            Kept { clock: Clock::default(), frame: Arc::clone(frame), objects: RleMask::default() };
        let sample =
            move || sample(&[only], &before.map_or(Vec::new(), |plate| vec![plate; PICTURES]));
        let model = Refit::start(sample, learning.fit.clone(), learning.threads).wait()?;
        Ok(Self { schedule: Schedule::starting_at(2), ..Self::from_model(model.into(), learning) })
    }

    /// Takes up the next model, if its time has come.
    pub fn update(&mut self, learning: &Learning) -> Result<(), SolveError> {
        let is_due = |(refit, due): &mut (Refit, usize)| {
            if learning.waits_for_fits { self.now.frames >= *due } else { refit.is_done() }
        };
        if let Some((refit, _)) = self.pending.take_if(is_due) {
            self.model = refit.wait()?.into();
        }
        Ok(())
    }

    pub fn learn(&mut self, lesson: Lesson, learning: &Learning) {
        let Lesson { frame, background, explained, elapsed_s, found } = lesson;
        self.now = Clock { frames: self.now.frames + 1, seconds: self.now.seconds + elapsed_s };
        let Clock { frames, seconds } = self.now;
        // An object close to the lens is no change of light.
        let covered = found.objects.area() as f32 / frame.planes.format.pixels() as f32;
        self.schedule.see(frames, (explained + covered).min(1.0));
        self.history.push(Kept {
            clock: self.now,
            frame: Arc::clone(frame),
            objects: found.objects,
        });
        self.foreground.push(&found.foreground, seconds, learning.absorb_after_s, LONGEST_LAPSE_S);
        self.ghosts.push(&found.ghosts, frames as f64, GHOST_FRAMES, 0.0);

        if self.foreground.lasting(seconds, learning.absorb_after_s).is_some() {
            self.schedule.hurry(frames);
        }
        if self.ghosts.lasting(frames as f64, GHOST_FRAMES).is_some() {
            self.schedule.see_ghost();
        }
        if self.schedule.is_due(frames) && self.pending.is_none() {
            self.absorb_what_stays(&frame.planes, learning);
            let (kept, background) = (self.history.kept.clone(), background.clone());
            let due = self.schedule.start(frames, kept.len(), background.format.samples());
            let sample = move || sample_behind_objects(&kept, &background);
            self.pending =
                Some((Refit::start(sample, learning.fit.clone(), learning.threads), due));
        }
    }

    /// Makes scenery of what shows in place of a ghost, and of objects that have stood for too long.
    /// It is pasted into the frames from before it came, so that the next fit sees nothing else.
    fn absorb_what_stays(&mut self, latest: &Planes, learning: &Learning) {
        let in_frames: fn(&Clock) -> f64 = |clock| clock.frames as f64;
        let kinds = [
            (&mut self.ghosts, GHOST_FRAMES, in_frames),
            (&mut self.foreground, learning.absorb_after_s, |clock| clock.seconds),
        ];
        for (dwell, duration, time) in kinds {
            let Some(lasting) = dwell.lasting(time(&self.now), duration) else { continue };
            let area = with_margin(lasting, &latest.format);
            dwell.forget(&area);
            for Kept { clock, frame, objects } in &mut self.history.kept {
                *objects = objects.without(&area);
                if time(clock) + duration < time(&self.now) {
                    paste(latest, &area, &mut Arc::make_mut(frame).planes);
                }
            }
        }
    }
}
