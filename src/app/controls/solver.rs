//! The controls of the solver, its schedule and its own parameters.

use std::path::Path;

use egui::{ComboBox, Id, Ui};

use super::field;
use crate::app::chooser::Purpose;
use crate::app::labels::label;
use crate::app::{Command, widgets};
use crate::rpca::{Schedule, Solver};
use crate::subtract::Settings;

fn about(solver: Solver) -> &'static str {
    match solver {
        Solver::Lrpca => "Learned robust PCA: a few steps with learned thresholds",
        Solver::ScaledGd => "Scaled gradient descent",
        Solver::AltProj => "Alternating projections",
        Solver::Pcp => "Principal component pursuit: slow, and finds its own rank",
        Solver::Robpca => "Hubert's ROBPCA: resists whole outlying frames, and marks them",
        Solver::Pca => "Classical PCA, which is not robust",
    }
}

pub fn solver_ui(ui: &mut Ui, settings: &mut Settings) {
    let mut solver = settings.fit.solver;
    let help = format!("{}\n\nOn the command line: --solver", about(solver));
    let is_reset = field::row_ui(ui, "Solver", &help, solver != Solver::default(), |ui, width| {
        let combo = ComboBox::from_id_salt("solver").width(width).selected_text(solver.label());
        combo.show_ui(ui, |ui| {
            for &it in Solver::ALL {
                ui.selectable_value(&mut solver, it, it.label()).on_hover_text(about(it));
            }
        });
    });
    settings.choose_solver(if is_reset { Solver::default() } else { solver });
}

pub fn schedule_ui(ui: &mut Ui, settings: &mut Settings, queue: &mut Vec<Command>) {
    let is_changed = field::is_changed(settings, "schedule");
    let (setting, schedule) = (field::setting("schedule"), &mut settings.fit.schedule);
    let is_reset =
        field::row_ui(ui, "Schedule", &field::help_of(setting), is_changed, |ui, width| {
            let combo = ComboBox::from_id_salt("schedule").width(width).truncate();
            combo.selected_text(widgets::name_of(Path::new(schedule))).show_ui(ui, |ui| {
                for &name in Schedule::BUILTIN_NAMES {
                    ui.selectable_value(schedule, name.into(), name);
                }
                let file = ui.selectable_label(false, "From a file…");
                Command::Choose(Purpose::LoadSchedule).send_if_clicked(&file, queue);
            });
        });
    if is_reset {
        settings.reset(setting);
    }
}

pub fn parameters_ui(ui: &mut Ui, settings: &mut Settings) {
    for parameter in settings.fit.solver.parameters() {
        let (key, params) = (parameter.key, &mut settings.fit.params);
        let (id, given) = (Id::unique(("parameter", key)), params.get(key).map(f64::to_string));
        let advice =
            format!("give a number from {} to {}", parameter.range.start(), parameter.range.end());
        let help = format!("{}\n\nOn the command line: --param {key}=VALUE", parameter.help);
        let is_reset = field::row_ui(ui, &label(key), &help, given.is_some(), |ui, width| {
            let value = given.clone().unwrap_or_else(|| parameter.default.to_string());
            field::text_ui(ui, id, &value, "", width, |text| {
                let number =
                    field::typed_number(text).filter(|number| parameter.range.contains(number));
                number.map(|number| _ = params.insert(key.into(), number)).ok_or(advice)
            });
        });
        if is_reset {
            params.remove(key);
        }
        field::refusal_ui(ui, id);
    }
}
