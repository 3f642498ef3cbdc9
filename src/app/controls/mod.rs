//! The settings, with the usual ones in view and the rest folded away.

pub mod field;
pub mod measure;
mod region_list;
mod solver;

use std::path::Path;

use egui::{CollapsingHeader, Ui};

use crate::app::chooser::Purpose;
use crate::app::session::Notices;
use crate::app::{Command, widgets};
use crate::rpca::Solver;
use crate::subtract::Settings;
use crate::subtract::settings::SETTINGS;
use solver::{parameters_ui, schedule_ui, solver_ui};

const MASK: &[&str] = &["threshold", "min-area", "cleanup", "shadows", "polarity"];
const MORE_MASK: &[&str] = &["max-area", "max-objects"];
const BACKGROUND: &[&str] = &["rank", "camera", "stabilize"];
const SOLVE: &[&str] = &["iterations", "tolerance", "plain", "param"];
const LEARNING: &[&str] =
    &["sample", "window", "absorb-after", "fit-start", "fit-end", "fit-on", "model"];
/// These have controls of their own.
const ELSEWHERE: &[&str] = &["solver", "schedule", "start", "end", "every"];

/// These mean nothing to a camera.
const OF_RECORDINGS: &[&str] = &["fit-start", "fit-end", "fit-on", "channel", "slice", "memory"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Recording,
    Camera,
}

/// Takes settings, or the file that one of them names. Returns whether it did.
pub fn load(purpose: Purpose, path: &Path, settings: &mut Settings, notices: &mut Notices) -> bool {
    let loaded = match purpose {
        Purpose::LoadModel => settings.set("model", path),
        Purpose::LoadSchedule => settings.set("schedule", path),
        Purpose::FitOn => settings.set("fit-on", path),
        Purpose::LoadSettings => {
            let mut fresh = Settings::default();
            fresh.load(path).map(|()| {
                *settings = fresh;
                notices.note(format!("Loaded the settings in {}", path.display()));
            })
        }
        _ => return false,
    };
    loaded.map_err(|error| notices.fail(error)).is_ok()
}

pub fn ui(ui: &mut Ui, settings: &mut Settings, source: Source, queue: &mut Vec<Command>) {
    let applies = |key: &&str| source == Source::Recording || !OF_RECORDINGS.contains(key);
    heading_ui(ui, "Mask", "redraws at once");
    fields_ui(ui, settings, MASK, queue);
    folded_ui(ui, "More limits", settings, MORE_MASK, queue);

    ui.separator();
    heading_ui(
        ui,
        "Background",
        if source == Source::Camera { "from the next fit" } else { "solves again" },
    );
    solver_ui(ui, settings);
    if settings.fit.solver == Solver::Lrpca {
        schedule_ui(ui, settings, queue);
    }
    fields_ui(ui, settings, BACKGROUND, queue);
    folded_ui(ui, "Solver parameters", settings, SOLVE, queue);
    folded_ui(
        ui,
        "What to learn from",
        settings,
        &Vec::from_iter(LEARNING.iter().copied().filter(applies)),
        queue,
    );
    // The last group takes the rest, so that every setting has a control.
    let placed =
        [MASK, MORE_MASK, BACKGROUND, SOLVE, LEARNING, ELSEWHERE, &measure::KEYS.concat()].concat();
    let rest = SETTINGS.iter().map(|setting| setting.key).filter(|key| !placed.contains(key));
    let title = if source == Source::Camera { "Input" } else { "Input and memory" };
    folded_ui(ui, title, settings, &Vec::from_iter(rest.filter(applies)), queue);
    files_ui(ui, settings, queue);
}

fn files_ui(ui: &mut Ui, settings: &Settings, queue: &mut Vec<Command>) {
    ui.separator();
    ui.horizontal(|ui| {
        Command::Choose(Purpose::LoadSettings).attach(ui.button("Load…"), queue);
        Command::Choose(Purpose::SaveSettings).attach(ui.button("Save…"), queue);
        let reset =
            ui.add_enabled(*settings != Settings::default(), egui::Button::new("Reset all"));
        Command::ResetSettings.attach(reset, queue);
    });
}

fn heading_ui(ui: &mut Ui, title: &str, remark: &str) {
    ui.horizontal(|ui| {
        widgets::caption(ui, title);
        ui.label(egui::RichText::new(remark).size(12.0).weak());
    });
}

fn fields_ui(ui: &mut Ui, settings: &mut Settings, keys: &[&str], queue: &mut Vec<Command>) {
    for &key in keys {
        match key {
            "param" => parameters_ui(ui, settings),
            _ => field::ui(ui, settings, key, queue),
        }
    }
}

/// The heading counts the changes that it hides.
fn folded_ui(
    ui: &mut Ui,
    title: &str,
    settings: &mut Settings,
    keys: &[&str],
    queue: &mut Vec<Command>,
) {
    let changes = |&key: &&str| match key {
        "param" => settings.fit.params.len(),
        _ => field::is_changed(settings, key).into(),
    };
    let heading = match keys.iter().map(changes).sum() {
        0_usize => title.into(),
        changed => format!("{title} ({changed} changed)"),
    };
    let header = CollapsingHeader::new(heading).id_salt(title);
    header.show_unindented(ui, |ui| fields_ui(ui, settings, keys, queue));
}
