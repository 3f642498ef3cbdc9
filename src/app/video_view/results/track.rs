//! The selected track, and the corrections of identities.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Button, ComboBox, RichText, Ui, vec2};

use super::go_to;
use crate::app::Command;
use crate::app::chooser::Purpose;
use crate::app::session::{Findings, Session};
use crate::app::stage::{Drawing, ink_of};
use crate::app::widgets::{self, Icon, duration_text, fact, hint};
use crate::mask::Region;
use crate::objects::{Moment, Pair, Swap, TrackFrame, TrackPoint};
use crate::table::four_digits;

/// So many other tracks are offered for a swap.
const MOST_OFFERED: usize = 12;
/// In frames. A track that ended this recently may be the same individual.
const RECENT: usize = 1000;

pub fn ui(ui: &mut Ui, session: &mut Session, findings: &Findings, drawing: &mut Drawing) {
    let Some(track) = drawing.selected_track() else {
        return hint(
            ui,
            "Click a track in the picture to follow it, or to put its identity right.",
        );
    };
    let rows = findings.summary.iter().filter(|it| it.track == track && it.region == Region::WHOLE);
    let time_s: f64 = rows.clone().map(|it| it.time_s).sum();
    let distance: Option<f64> = rows.clone().map(|it| it.distance).sum();
    let Some(first) = rows.clone().next() else {
        return hint(ui, &format!("There is no track {track} so far."));
    };
    widgets::cell(ui, vec2(ui.available_width(), 22.0), |ui| {
        let [red, green, blue, _] = ink_of(track).to_array();
        widgets::key_ui(ui, [red, green, blue], &format!("Track {track}"));
        widgets::from_right(ui, |ui| {
            let has_it = |frame: &&Arc<TrackFrame>| frame.points.iter().any(|it| it.track == track);
            if widgets::icon_clicked(ui, Icon::ToEnd, "Go to the track's end") {
                let last = findings.tracks.iter().rfind(has_it).map(|it| it.moment.index);
                go_to(last, None, session, drawing);
            }
            if widgets::icon_clicked(ui, Icon::ToStart, "Go to the track's start") {
                go_to(first.first_entry.map(|it| it.index), None, session, drawing);
            }
        });
    });
    let unit = &first.unit;
    fact(ui, "In view", duration_text(time_s));
    if let Some(distance) = distance {
        fact(ui, "Distance", format!("{} {unit}", four_digits(distance)));
        fact(ui, "Mean speed", format!("{} {unit}/s", four_digits(distance / time_s)));
    }
    ui.add_space(2.0);
    swap_ui(ui, session, findings, drawing, track);
}

/// The tracks that could be `own` by another number, nearest first, each with when it was last in
/// view. `frames` end with that of `own`.
fn others<'a>(frames: &'a [Arc<TrackFrame>], own: &TrackPoint) -> Vec<(&'a TrackPoint, Moment)> {
    let recent = frames[frames.len().saturating_sub(RECENT)..].iter();
    let points = recent.flat_map(|frame| frame.points.iter().map(|it| (it, frame.moment)));
    let latest = BTreeMap::from_iter(points.map(|seen| (seen.0.track, seen)));
    let mut others = Vec::from_iter(latest.into_values().filter(|(it, _)| it.track != own.track));
    let distance = |it: &TrackPoint| (it.x - own.x).hypot(it.y - own.y);
    others.sort_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
    others.truncate(MOST_OFFERED);
    others
}

fn swap_ui(
    ui: &mut Ui,
    session: &mut Session,
    findings: &Findings,
    drawing: &mut Drawing,
    track: usize,
) {
    let frames = findings.tracks_up_to(session.transport.index());
    let own =
        frames.last().and_then(|now| Some((now, now.points.iter().find(|it| it.track == track)?)));
    let combo = ComboBox::from_id_salt("swap").width(ui.available_width());
    let combo = combo.selected_text("From here on, swap with");
    let Some((now, own)) = own else {
        ui.add_enabled_ui(false, |ui| combo.show_ui(ui, |_| ()).response.accessible_name("Swap"));
        return;
    };
    let list_ui = |ui: &mut Ui| {
        for (&TrackPoint { track: other, .. }, moment) in others(frames, own) {
            let ago = duration_text(now.moment.time_s - moment.time_s);
            let ended =
                if moment == now.moment { String::new() } else { format!(", ended {ago} ago") };
            if ui.selectable_label(false, format!("Track {other}{ended}")).clicked() {
                session.history.settings.swap_tracks(now, [track, other]);
                go_to(None, Some(other), session, drawing);
            }
        }
        if ui.selectable_label(false, "A new track").clicked() {
            let cut = Swap { index: now.moment.index, pair: Pair::WithNew(track) };
            session.history.settings.results.swaps.push(cut);
        }
    };
    combo.show_ui(ui, list_ui).response.accessible_name("Swap");
}

fn swap_text(swap: &Swap, findings: &Findings) -> String {
    if findings.failed_swaps.contains(&swap.index) {
        return "no such tracks".into();
    }
    let frame = findings.tracks_up_to(swap.index).last();
    let nearest = |[x, y]: [f64; 2]| {
        let distance = |it: &&TrackPoint| ((it.x - x).hypot(it.y - y) * 100.0) as u64;
        Some(frame?.points.iter().min_by_key(distance)?.track)
    };
    let tracks = match swap.pair {
        Pair::Tracks(tracks) => tracks.map(Some),
        Pair::Places(places) => places.map(nearest),
        Pair::WithNew(track) => return format!("track {track} is cut"),
    };
    match tracks {
        [Some(a), Some(b)] => format!("tracks {} and {}", a.min(b), a.max(b)),
        _ => "not tracked".into(),
    }
}

pub fn corrections_ui(
    ui: &mut Ui,
    session: &mut Session,
    findings: &Findings,
    queue: &mut Vec<Command>,
) {
    let (swaps, mut removed) = (&mut session.history.settings.results.swaps, None);
    for (place, swap) in swaps.iter().enumerate() {
        let mut text =
            RichText::new(format!("Frame {}: {}", swap.index + 1, swap_text(swap, findings)));
        if findings.failed_swaps.contains(&swap.index) {
            text = text.color(ui.visuals().warn_fg_color);
        }
        widgets::cell(ui, vec2(ui.available_width(), 22.0), |ui| {
            if ui.add(Button::selectable(false, text)).clicked() {
                session.transport.stop_at(swap.index);
            }
            let help = format!("Remove the swap at frame {}", swap.index + 1);
            if widgets::from_right(ui, |ui| widgets::icon_clicked(ui, Icon::Close, &help)) {
                removed = Some(place);
            }
        });
    }
    removed.map(|place| swaps.remove(place));
    if session.has_unsaved_swaps() {
        Command::Choose(Purpose::SaveSettings).attach(ui.button("Save with the settings…"), queue);
    }
}
