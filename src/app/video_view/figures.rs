//! Facts about the source, and the figures of the fit and of the frame on screen.

use std::time::{Duration, Instant};

use egui::Ui;

use crate::app::session::{CURRENT_COLOUR, PINNED_COLOUR, Session, Task};
use crate::app::widgets::{
    self, Curve, Curves, bytes_text, counted, duration_text, fact, section_ui,
};
use crate::background::FitSummary;
use crate::image::Depth;
use crate::plot::{Colour, PALETTE};
use crate::progress::Iteration;
use crate::rpca::Solver;
use crate::simd::simd_name;
use crate::subtract::settings::clock;

const MEMORY_READ_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Figures {
    /// The process's resident bytes, and when they were read.
    memory: Option<(Option<u64>, Instant)>,
    /// Reading them can take milliseconds.
    reading_memory: Option<Task<(Option<u64>, Instant)>>,
}

impl Figures {
    pub fn ui(&mut self, ui: &mut Ui, session: &Session) {
        let solver = session.history.settings.fit.solver;
        section_ui(ui, "Source", |ui| source_ui(ui, session));
        section_ui(ui, "Fit", |ui| fit_ui(ui, session));
        section_ui(ui, "Convergence", |ui| convergence_ui(ui, session));
        section_ui(ui, "Each frame", |ui| {
            frame_ui(ui, session);
            fact(ui, "Memory in use", or_dash(self.memory_bytes(ui).map(bytes_text)));
            let threads = counted(rayon::current_num_threads(), "thread");
            fact(ui, "Processor", format!("{}, {threads}", simd_name()));
        });
        if solver == Solver::Lrpca {
            section_ui(ui, "Schedule", |ui| schedule_ui(ui, session));
        }
    }

    fn memory_bytes(&mut self, ui: &Ui) -> Option<u64> {
        if let Some(read) = self.reading_memory.as_ref().and_then(Task::finished) {
            (self.memory, self.reading_memory) = (read.ok(), None);
        }
        let is_due = self.memory.is_none_or(|(_, at)| at.elapsed() > MEMORY_READ_EVERY);
        if is_due && self.reading_memory.is_none() {
            let read = || memory_stats::memory_stats().map(|usage| usage.physical_mem as u64);
            self.reading_memory =
                Some(Task::spawn(ui.ctx(), move |_| Ok((read(), Instant::now()))));
        }
        self.memory?.0
    }
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("–".into(), |value| value.to_string())
}

fn source_ui(ui: &mut Ui, session: &Session) {
    let Some(info) = session.clip().map(|clip| clip.source().info()) else { return };
    let (format, (width, height)) = (info.format, info.source_size);
    fact(ui, "Size", format!("{width} × {height}"));
    if (format.width, format.height) != info.source_size {
        fact(ui, "Worked at", format!("{} × {}", format.width, format.height));
    }
    let length = or_dash(session.timeline().map(|timeline| clock(timeline.duration_s())));
    fact(ui, "Length", format!("{length} at {} fps", (info.fps * 100.0).round() / 100.0));
    let bits = if format.depth == Depth::Eight { 8 } else { 16 };
    let kind = if format.colour { "colour" } else { "grey" };
    fact(ui, "Format", format!("{}, {bits}-bit {kind}", info.codec));
    if info.rotation != 0 || info.mirrored {
        let mirrored = if info.mirrored { ", mirrored" } else { "" };
        fact(ui, "Turned", format!("{}°{mirrored}", info.rotation));
    }
}

fn fit_ui(ui: &mut Ui, session: &Session) {
    let (index, solution) = (session.transport.index(), session.solution());
    let fit = solution.and_then(|solution| solution.fit_at(index));
    let summary = fit.as_ref().map(|fit| &fit.summary);
    let background = solution.and_then(|solution| solution.backgrounds.ready_at(index));
    fact(ui, "Rank", or_dash(background.map(|it| it.rank())));
    let name = fact(ui, "Iterations", or_dash(summary.map(|it| iterations(it, ", not converged"))));
    summary.map(|it| name.on_hover_text(widgets::message(&it.stop.to_string())));
    let change = summary.and_then(|it| it.iterations.last()?.change);
    fact(ui, "Last change", or_dash(change.map(|change| format!("{change:.1e}")))).on_hover_text(
        "Of the background, relative to its size. The solve stops once it is below the tolerance.",
    );
    fact(ui, "Frames sampled", or_dash(summary.map(|it| it.sampled_frames)));
    if let Some(aligned) = summary.map(|it| it.aligned_frames).filter(|&aligned| aligned > 0) {
        fact(ui, "Frames stabilized", aligned.to_string());
    }
    let whole_s = session.timeline().map_or(0.0, |timeline| timeline.duration_s());
    if let Some(fit) = fit.as_ref().filter(|fit| fit.end_s - fit.start_s < whole_s) {
        fact(ui, "Segment", format!("{} to {}", clock(fit.start_s), clock(fit.end_s)));
    }
    time_ui(ui, "Sampling", fit.as_ref().map(|it| it.sample_seconds));
    time_ui(ui, "Emptying the scene", summary.map(|it| it.prepare_seconds));
    time_ui(ui, "Solving", summary.map(|it| it.solve_seconds));
}

/// Their number after the solver's start, with `remark` if the solve did not converge.
pub fn iterations(summary: &FitSummary, remark: &str) -> String {
    let remark = if summary.stop.converged() { "" } else { remark };
    format!("{}{remark}", summary.iterations.len().saturating_sub(1))
}

fn time_ui(ui: &mut Ui, name: &str, seconds: Option<f64>) {
    fact(ui, name, or_dash(seconds.map(duration_text)));
}

fn frame_ui(ui: &mut Ui, session: &Session) {
    let split = session.shown().map(|shown| &shown.current);
    let fitted = split.and_then(|split| split.fitted.as_ref());
    time_ui(ui, "Decoding", split.map(|it| it.decode_time.as_secs_f64()));
    time_ui(ui, "Background", fitted.map(|it| it.project_time.as_secs_f64()));
    time_ui(ui, "Mask", fitted.map(|it| it.mask_time.as_secs_f64()));
    let (activity, scan) = (&session.activity, &session.scan);
    let speed = scan.progress().and_then(|it| it.rate).or(scan.frames_per_s);
    fact(ui, "Frames a second", or_dash(speed.map(|speed| format!("{speed:.0}"))))
        .on_hover_text("Of the scan, from decoding to tracks");
    let share = activity.mean_fraction().map(|share| format!("{:.2}%", 100.0 * share));
    fact(ui, "Mean foreground", or_dash(share)).on_hover_text("Of the frames scanned");
}

/// The residual, as the change of the background goes up and down with the learned step sizes.
pub fn convergence_curve(name: &str, colour: Colour, iterations: &[Iteration]) -> Curve {
    let points =
        iterations.iter().filter(|it| it.index > 0).map(|it| [it.index as f64, it.residual]);
    Curve { name: name.into(), colour, points: points.collect() }
}

pub fn convergence_plot(ui: &mut Ui, curves: Vec<Curve>, is_solving: bool) {
    let empty = if is_solving { "Waiting for the solver" } else { "No iterations" };
    let title = "Residual Y − X − S, relative to Y";
    Curves { title, step_name: "Iteration", curves, height: 112.0, empty }.ui(ui);
}

/// The pinned result's curve is laid over the current one.
pub fn convergence_ui(ui: &mut Ui, session: &Session) {
    let mut curves = vec![convergence_curve("Current", CURRENT_COLOUR, &session.iterations())];
    let pinned = session.pinned().and_then(|(pinned, _)| pinned.fit_at(session.transport.index()));
    curves.extend(
        pinned.map(|it| convergence_curve("Pinned", PINNED_COLOUR, &it.summary.iterations)),
    );
    convergence_plot(ui, curves, !session.is_fitted() && session.stopped().is_none());
}

fn schedule_ui(ui: &mut Ui, session: &Session) {
    /// Layers of the recurrent tail that are shown after the learned ones.
    const TAIL: usize = 4;
    let schedule = session.solution().and_then(|solution| solution.schedule());
    let layers = 1..=schedule.map_or(0, |schedule| schedule.layers() + TAIL);
    let thresholds =
        layers.clone().filter_map(|layer| Some([layer as f64, schedule?.threshold(layer)]));
    let steps = layers.filter_map(|layer| Some([layer as f64, schedule?.step(layer)?]));
    let curves = vec![
        Curve { name: "Threshold ζ".into(), colour: PALETTE[2], points: thresholds.collect() },
        Curve { name: "Step η".into(), colour: PALETTE[4], points: steps.collect() },
    ];
    let learned = schedule.map(|it| counted(it.layers(), "learned layer") + ", then the tail");
    let title = learned.as_deref().unwrap_or("Layers");
    Curves { title, step_name: "Layer", curves, height: 112.0, empty: "" }.ui(ui);
}
