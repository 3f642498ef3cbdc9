//! The window's benchmark: a script that works the real window from another thread, and times it.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail};
use egui::{Context, Ui, ViewportCommand};
use serde_json::{Value, json};

use super::Shell;
use super::window::{Document, Window};
use crate::app::session::{Session, Shown};

const PATIENCE: Duration = Duration::from_secs(600);
/// How often each kind of change is timed.
const THRESHOLDS: usize = 21;
const SEEKS: usize = 20;
const DRAGS: usize = 480;

type Act = Box<dyn FnOnce(&mut Session) + Send>;

/// A change, and the state of the window that answers it.
struct Step {
    act: Option<Act>,
    is_done: Box<dyn Fn(&Session) -> bool + Send>,
}

struct Timing {
    /// When the window had laid out the answer.
    laid_out: Instant,
    /// When the graphics driver had drawn it too.
    drawn: Instant,
    /// The time of each pass of the window's own code, during the step.
    passes: Vec<Duration>,
    frames: usize,
}

struct Timed {
    window: Window,
    steps: Receiver<Step>,
    timings: Sender<Timing>,
    step: Option<Step>,
    laid_out: Option<Instant>,
    passes: Vec<Duration>,
}

impl eframe::App for Timed {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let started = Instant::now();
        if let Some(laid_out) = self.laid_out.take() {
            let frames =
                self.window.document.session().and_then(Session::timeline).map_or(0, |it| it.len());
            let passes = std::mem::take(&mut self.passes);
            _ = self.timings.send(Timing { laid_out, drawn: started, passes, frames });
        }
        self.step = self.step.take().or_else(|| self.steps.try_recv().ok());
        if let (Some(step), Document::Video(video)) = (&mut self.step, &mut self.window.document)
            && let Some(act) = step.act.take()
        {
            act(&mut video.session);
            self.passes.clear();
        }
        self.window.show(ui);
        self.passes.push(started.elapsed());
        match self.window.document.session() {
            Some(session) if session.stopped().is_none() => {
                if self.step.take_if(|step| (step.is_done)(session)).is_some() {
                    self.laid_out = Some(Instant::now());
                    ui.ctx().request_repaint();
                }
            }
            _ => ui.ctx().send_viewport_cmd(ViewportCommand::Close),
        }
    }
}

struct Script {
    ctx: Context,
    steps: Sender<Step>,
    timings: Receiver<Timing>,
}

fn milliseconds(mut times: Vec<Duration>) -> Value {
    times.sort();
    let at =
        |share: usize| (times[(times.len() - 1) * share / 100].as_secs_f64() * 1e4).round() / 10.0;
    json!({ "median": at(50), "longest": at(100), "count": times.len() })
}

fn resident_mib() -> usize {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem >> 20)
}

impl Script {
    fn step(
        &self,
        act: impl FnOnce(&mut Session) + Send + 'static,
        is_done: impl Fn(&Session) -> bool + Send + 'static,
    ) -> anyhow::Result<Timing> {
        _ = self.steps.send(Step { act: Some(Box::new(act)), is_done: Box::new(is_done) });
        self.ctx.request_repaint();
        self.timings.recv_timeout(PATIENCE).context("the window gave no result for this input")
    }

    /// The time that the `step`th move of the playhead takes to show a frame within `slack`.
    fn visit(&self, step: usize, frames: usize, slack: usize) -> anyhow::Result<Duration> {
        // Steps of the golden ratio visit the whole recording evenly.
        let index = ((step as f64 * 0.618_034).fract() * frames as f64) as usize;
        let is_near = move |shown: &Shown| shown.current.frame.index.abs_diff(index) <= slack;
        let (asked, scrub) =
            (Instant::now(), move |it: &mut Session| it.transport.scrub(index, slack));
        Ok(self.step(scrub, move |it| it.shown().is_some_and(is_near))?.drawn - asked)
    }

    fn run(&self, started: Instant) -> anyhow::Result<Value> {
        let window = Instant::now();
        let picture =
            self.step(|_| (), |it| it.shown().is_some_and(|shown| !shown.tiles.is_empty()))?;
        let mask =
            self.step(|_| (), |it| it.shown().is_some_and(|it| it.current.fitted.is_some()))?;
        let result = self.step(|it| it.scan.set_all(false), Session::shows_the_result)?;
        let ms = |at: Instant| (at - started).as_millis() as u64;

        let (mut laid_out, mut drawn, mut at_once) = (Vec::new(), Vec::new(), 0);
        for change in 0..THRESHOLDS {
            // As between two moves of a slider.
            std::thread::sleep(Duration::from_millis(100));
            let (asked, threshold) = (Instant::now(), 10.5 + change as f32);
            let set = move |it: &mut Session| it.history.settings.mask.threshold = Some(threshold);
            let timing = self.step(set, Session::shows_the_result)?;
            laid_out.push(timing.laid_out - asked);
            drawn.push(timing.drawn - asked);
            at_once += usize::from(timing.passes.len() == 1);
        }

        let seeks = (1..=SEEKS).map(|step| self.visit(step, result.frames, 0));
        let seeks = seeks.collect::<anyhow::Result<_>>()?;
        let (mut drags, mut memory) = (Vec::new(), Vec::new());
        for step in 1..=DRAGS {
            drags.push(self.visit(step, result.frames, result.frames / 120)?);
            memory.extend(step.is_multiple_of(DRAGS / 8).then(resident_mib));
        }

        let choose = |it: &mut Session| it.history.settings.fit.rank = Some(3);
        let second = self.step(choose, Session::shows_the_result)?;
        let passes = [&mask.passes, &result.passes, &second.passes].into_iter().flatten().copied();

        Ok(json!({
            "frames": result.frames,
            "since_start_ms": {
                "window": ms(window),
                "first_picture": ms(picture.drawn),
                "first_mask": ms(mask.drawn),
                "full_background": ms(result.drawn),
            },
            "threshold_laid_out_ms": milliseconds(laid_out),
            "threshold_drawn_ms": milliseconds(drawn),
            "thresholds_in_the_same_screen_frame": at_once,
            "ui_pass_during_solves_ms": milliseconds(passes.collect()),
            "seek_ms": milliseconds(seeks),
            "drag_ms": milliseconds(drags),
            "resident_mib_while_dragging": memory,
        }))
    }
}

/// Opens `input` with the default preferences, and returns the figures.
pub fn time(input: PathBuf) -> anyhow::Result<Value> {
    let (started, home) = (Instant::now(), tempfile::tempdir()?);
    let mut script = None;
    super::show(Shell::load(home.path().into()), Some(input), |ctx, window| {
        let ((step_sender, steps), (timings, timing_receiver)) = (channel(), channel());
        let own = Script { ctx: ctx.clone(), steps: step_sender, timings: timing_receiver };
        script = Some(std::thread::spawn(move || {
            let figures = own.run(started);
            own.ctx.send_viewport_cmd(ViewportCommand::Close);
            figures
        }));
        Box::new(Timed { window, steps, timings, step: None, laid_out: None, passes: Vec::new() })
    })?;
    match script.map(std::thread::JoinHandle::join) {
        Some(Ok(figures)) => figures,
        _ => bail!("the benchmark did not run"),
    }
}
