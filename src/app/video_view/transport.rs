//! The buttons that move the playhead, and what they do.

use egui::{DragValue, RichText, Ui, vec2};

use super::timeline::TimelineView;
use crate::app::session::Session;
use crate::app::widgets::{self, Icon};
use crate::app::{Command, Shell};
use crate::subtract::settings::{Position, clock};

pub fn ui(ui: &mut Ui, session: &mut Session, strip: &TimelineView, shell: &mut Shell) {
    widgets::cell(ui, vec2(ui.available_width(), 30.0), |ui| {
        if session.timeline().is_none() {
            ui.disable();
        }
        buttons_ui(ui, session, shell);
        let Some(timeline) = session.timeline().cloned() else { return };
        let index = session.transport.index();
        ui.label(RichText::new(clock(timeline.time_s(index))).monospace().size(13.0).strong());
        ui.add_space(6.0);
        let (label, mut number) = (ui.weak("Frame"), index + 1);
        let field =
            DragValue::new(&mut number).range(1..=timeline.len()).update_while_editing(false);
        let digits = timeline.len().ilog10() as f32 + 1.0;
        if ui.add_sized(vec2(18.0 + 8.0 * digits, 20.0), field).labelled_by(label.id).changed() {
            session.transport.stop_at(number - 1);
        }
        ui.weak(format!("of {}", timeline.len()));
        let speed = session.transport.speed;
        if speed != 0.0 && speed != 1.0 {
            ui.strong(format!("{speed}×"));
        }
        widgets::from_right(ui, |ui| {
            scan_ui(ui, session, timeline.len());
            let marked = session.marked();
            if marked.len() < timeline.len() {
                ui.add_space(8.0);
                Command::ClearMarks.icon_ui(ui, Icon::Close, &mut shell.commands);
                ui.weak(format!("Marked {} to {}", marked.start + 1, marked.end));
            }
            ui.add_space(12.0);
            strip.legend_ui(ui);
        });
    });
}

fn buttons_ui(ui: &mut Ui, session: &Session, shell: &mut Shell) {
    use Command as C;
    let play = if session.transport.is_playing() { Icon::Pause } else { Icon::Play };
    let to_event = |forwards| C::ToEvent { forwards };
    let groups: [&[(C, Icon)]; 3] = [
        &[
            (C::Step(isize::MIN), Icon::ToStart),
            (C::Step(-1), Icon::StepBack),
            (C::Play, play),
            (C::Step(1), Icon::Step),
            (C::Step(isize::MAX), Icon::ToEnd),
        ],
        &[(to_event(false), Icon::PreviousEvent), (to_event(true), Icon::NextEvent)],
        &[(C::MarkIn, Icon::MarkIn), (C::MarkOut, Icon::MarkOut), (C::Loop, Icon::Loop)],
    ];
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for group in groups {
            for (command, icon) in group {
                let is_on = *command == C::Loop && shell.preferences.loops;
                let button = widgets::icon_button(ui, *icon, command.label(), is_on);
                command.clone().attach(button, &mut shell.commands);
            }
            ui.add_space(12.0);
        }
    });
}

fn scan_ui(ui: &mut Ui, session: &mut Session, frames: usize) {
    let mut share = session.activity.known as f32 / frames as f32;
    if let Some(progress) = session.scan.progress() {
        widgets::keep_redrawing(ui.ctx(), &progress);
        if ui.small_button("Stop").on_hover_text("Stop scanning for activity and tracks").clicked()
        {
            session.scan.set_all(false);
        }
        if session.will_scan(frames) && session.marked().len() == frames
            || session.activity.is_complete()
        {
            share = session.scanned_share();
        }
        ui.weak(format!("Scanning, {:.0}%", (100.0 * share).floor()));
    } else if session.is_fitted() && !session.activity.is_complete() && !session.will_scan(frames) {
        let help = "Find the activity and the tracks of the whole recording";
        if ui.small_button("Scan all").on_hover_text(help).clicked() {
            session.scan.set_all(true);
        }
        ui.weak(format!("{:.0}% scanned", (100.0 * share).floor()));
    }
}

pub fn run(command: &Command, session: &mut Session, shell: &mut Shell) {
    let Some(timeline) = session.timeline().cloned() else { return };
    let (marked, index) = (session.marked(), session.transport.index());
    let findings = session.findings().cloned();
    let (transport, settings) = (&mut session.transport, &mut session.history.settings);
    let here = Some(Position::Frame(index + 1));
    match command {
        Command::Play if transport.is_playing() => transport.pause(),
        Command::Play => transport.shuttle(true, &marked),
        Command::Shuttle { forwards } => transport.shuttle(*forwards, &marked),
        Command::Pause => transport.pause(),
        Command::Step(by) => {
            transport.stop_at(index.saturating_add_signed(*by).min(timeline.len() - 1))
        }
        Command::Loop => shell.preferences.loops ^= true,
        Command::MarkIn => {
            (settings.start, settings.end) = (here, settings.end.filter(|_| index < marked.end))
        }
        Command::MarkOut => {
            (settings.start, settings.end) =
                (settings.start.filter(|_| index >= marked.start), here)
        }
        Command::ClearMarks => (settings.start, settings.end) = (None, None),
        Command::ToEvent { forwards } => {
            let events = findings.iter().flat_map(|findings| &findings.events);
            let starts = Vec::from_iter(events.map(|event| event.first.index));
            let (found, way) = match forwards {
                true => (starts.iter().find(|&&start| start > index), "after"),
                false => (starts.iter().rfind(|&&start| start < index), "before"),
            };
            let scope = match session.activity.is_complete() {
                true if marked.len() < timeline.len() => ", between the marks",
                true => "",
                false => ", in what is scanned so far",
            };
            match found {
                Some(&start) => transport.seek(start),
                None => shell.notices.note(format!("No event starts {way} this frame{scope}.")),
            }
        }
        _ => {}
    }
}
