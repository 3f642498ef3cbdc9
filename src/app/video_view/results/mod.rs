//! The results in brief, as the left panel has them, and in full as tables.

mod sheet;
mod tables;
mod track;

use egui::{Button, Label, RichText, ScrollArea, Ui, vec2};

use crate::app::session::{Findings, Session};
use crate::app::stage::{Drawing, Selected, Tool};
use crate::app::widgets::{self, duration_text, fact, hint, section_ui};
use crate::app::{Command, labels};
use crate::objects::Event;
use crate::subtract::settings::clock;
pub use tables::Tables;

const EVENT_HEIGHT: f32 = 20.0;

fn go_to(index: Option<usize>, track: Option<usize>, session: &mut Session, drawing: &mut Drawing) {
    index.inspect(|&index| session.transport.seek(index));
    drawing.selected = track.map(Selected::Track).or(drawing.selected);
}

/// Why the results are not yet those of an export, if they are not.
fn progress_text(session: &Session) -> Option<String> {
    let share = session.scanned_share();
    match session.tracks.failure {
        Some(_) => Some("not all tracked".into()),
        None => (share < 1.0).then(|| format!("{:.0}% scanned", (100.0 * share).floor())),
    }
}

pub fn ui(ui: &mut Ui, session: &mut Session, drawing: &mut Drawing, queue: &mut Vec<Command>) {
    let findings = session.findings().cloned().unwrap_or_default();
    section_ui(ui, "Found", |ui| found_ui(ui, session, &findings));
    section_ui(ui, "Counts", |ui| {
        widgets::counts_ui(
            ui,
            &findings.settings.results.lines,
            &findings.counts_up_to(usize::MAX),
        );
        if session.history.settings.results.lines.is_empty() {
            hint(ui, "Objects are counted where they cross a line.");
            Command::Draw(Tool::Line).attach(ui.button("Add a line"), queue);
        }
    });
    section_ui(ui, "Track", |ui| track::ui(ui, session, &findings, drawing));
    if !session.history.settings.results.swaps.is_empty() {
        section_ui(ui, "Corrections", |ui| track::corrections_ui(ui, session, &findings, queue));
    }
    section_ui(ui, "Events", |ui| events_ui(ui, session, &findings));
}

fn found_ui(ui: &mut Ui, session: &mut Session, findings: &Findings) {
    let (marked, all) = (session.marked(), session.timeline().map_or(1, |it| it.len()));
    let scope = match progress_text(session) {
        Some(text) => RichText::new(text).color(ui.visuals().warn_fg_color),
        None if marked.len() == all => format!("all {all}").into(),
        None => format!("{} to {}", marked.start + 1, marked.end).into(),
    };
    fact(ui, "Frames", scope);
    fact(ui, "Tracks", findings.track_count.to_string());
    let in_view = findings.tracks.iter().map(|frame| frame.points.len()).max();
    fact(ui, "Most at once", in_view.unwrap_or(0).to_string());
    let whole = findings.events.iter().filter(|event| event.region == 0);
    fact(ui, "Events", whole.clone().count().to_string());
    fact(
        ui,
        "Time in events",
        whole.map(length_s).reduce(|a, b| a + b).map_or("–".into(), duration_text),
    );
    if let Some(states) =
        findings.states.spans().iter().map(|it| it.state).max().filter(|&it| it > 1)
    {
        fact(ui, "States of the scene", states.to_string());
    }
    let unexplained: usize = findings.states.marked().iter().map(|frames| frames.len()).sum();
    if unexplained > 0 {
        fact(ui, "Marked frames", unexplained.to_string())
            .on_hover_text("No background explains them, so their masks are empty");
    }
    if let Some(failure) = &session.tracks.failure {
        let text = RichText::new(labels::message(failure)).size(12.0);
        ui.add(Label::new(text.color(ui.visuals().error_fg_color)).wrap());
    } else if session.is_fitted()
        && !session.tracks.is_complete()
        && !session.will_scan(marked.len())
    {
        hint(ui, "For tracks, scan the whole recording, or mark a part of it with I and O.");
        if ui.button("Scan for tracks").clicked() {
            session.scan.set_all(true);
        }
    }
}

fn length_s(event: &Event) -> f64 {
    event.last.time_s - event.first.time_s
}

/// The event under the playhead is lit, and kept in view.
fn events_ui(ui: &mut Ui, session: &mut Session, findings: &Findings) {
    let (events, index) = (&findings.events, session.transport.index());
    if events.is_empty() {
        return hint(
            ui,
            if progress_text(session).is_some() { "None yet" } else { "Nothing moves." },
        );
    }
    let (latest, id) =
        (events.partition_point(|it| it.first.index <= index), ui.make_persistent_id("latest"));
    let has_moved =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, 0), latest)) != latest;
    let height = (ui.clip_rect().bottom() - ui.cursor().top() - 16.0).max(6.0 * EVENT_HEIGHT);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = EVENT_HEIGHT;
    ui.spacing_mut().button_padding = vec2(4.0, 0.0);
    let list =
        ScrollArea::vertical().id_salt("events").max_height(height).min_scrolled_height(height);
    list.show_rows(ui, EVENT_HEIGHT, events.len(), |ui, range| {
        if has_moved && latest > 0 {
            let below = (latest as f32 - 1.0 - range.start as f32) * EVENT_HEIGHT;
            let place = ui.cursor().min + vec2(0.0, below);
            ui.scroll_to_rect(egui::Rect::from_min_size(place, vec2(1.0, EVENT_HEIGHT)), None);
        }
        for event in &events[range] {
            let region = if event.region == 0 { "" } else { &findings.region_names[event.region] };
            let is_now = (event.first.index..=event.last.index).contains(&index);
            let button =
                Button::selectable(is_now, format!("{}  {region}", clock(event.first.time_s)))
                    .right_text(format!("{:.1} s", length_s(event)))
                    .min_size(vec2(ui.available_width(), EVENT_HEIGHT));
            if ui.add(button.truncate()).clicked() {
                session.transport.seek(event.first.index);
            }
        }
    });
}
