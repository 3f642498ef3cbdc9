//! Training a schedule on the open clip.

use std::path::{Path, PathBuf};

use egui::{Button, Slider, Ui};

use crate::app::controls::field::{count_slider, row_ui, slider_ui};
use crate::app::session::{CURRENT_COLOUR, Notices, Session, Task};
use crate::app::widgets::{self, Curve, Curves};
use crate::rpca::Solver;
use crate::train::{Course, Loss};

#[derive(Default)]
pub struct Train {
    course: Course,
    task: Option<Task<PathBuf, Loss>>,
    losses: Vec<Loss>,
    /// The file of the latest schedule.
    trained: Option<PathBuf>,
}

impl Train {
    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn collect(&mut self, notices: &mut Notices) {
        let trained = notices.collect(&mut self.task, |loss| self.losses.push(loss));
        self.trained = trained.or(self.trained.take());
    }

    /// Schedules are kept under `folder`.
    pub fn ui(&mut self, ui: &mut Ui, session: &mut Session, folder: &Path) {
        widgets::caption(ui, "A schedule for this clip");
        widgets::hint(
            ui,
            "LRPCA learns its thresholds and step sizes. Trained on this clip, it may need fewer \
             iterations on footage from the same camera.",
        );
        ui.add_enabled_ui(!self.is_running(), |ui| self.course_ui(ui));
        if self.is_running() {
            self.task.take_if(|task| widgets::progress_block_ui(ui, &task.progress()));
        } else if ui
            .add_enabled(session.timeline().is_some(), Button::new("Start training"))
            .clicked()
        {
            (self.losses, self.trained) = (Vec::new(), None);
            self.task = session.train(self.course.clone(), &folder.join("schedules"));
        }
        ui.add_space(6.0);
        let curve = |name: &str, colour, averaged: usize| {
            let point = |last: usize| {
                let losses = &self.losses[(last + 1).saturating_sub(averaged)..=last];
                let sum: f64 = losses.iter().map(|loss| loss.error).sum();
                [self.losses[last].update as f64, sum / losses.len() as f64]
            };
            Curve { name: name.into(), colour, points: (0..self.losses.len()).map(point).collect() }
        };
        let curves =
            vec![curve("Mean of 16", CURRENT_COLOUR, 16), curve("Each batch", [130, 136, 146], 1)];
        let empty = if self.is_running() { "Preparing the problems" } else { "Not trained yet" };
        let title = "Loss: relative error of the background";
        Curves { title, step_name: "Update", curves, height: 160.0, empty }.ui(ui);

        let Some(path) = &self.trained else { return };
        let (settings, name) = (&mut session.history.settings, path.display().to_string());
        if settings.fit.schedule == name && settings.fit.solver == Solver::Lrpca {
            ui.label("This schedule is in use.");
        } else if ui.add(widgets::primary("Use this schedule")).clicked() {
            settings.choose_solver(Solver::Lrpca);
            settings.fit.schedule.clone_from(&name);
        }
        let place = egui::RichText::new(format!("Saved as {name}")).size(12.0).weak();
        ui.add(egui::Label::new(place).wrap().selectable(true));
    }

    fn course_ui(&mut self, ui: &mut Ui) {
        let (usual, course) = (Course::default(), &mut self.course);
        let help = "Layers before the recurrent tail";
        if row_ui(ui, "Layers", help, course.layers.is_some(), |ui, width| {
            let mut layers = course.layers.unwrap_or(0) as f64;
            if slider_ui(ui, width, count_slider(&mut layers, 12.0, "")).changed() {
                course.layers = (layers >= 0.5).then_some(layers.round().min(50.0) as usize);
            }
        }) {
            course.layers = usual.layers;
        }
        let help = "Updates of all layers together. More take longer.";
        if row_ui(ui, "Updates", help, course.updates != usual.updates, |ui, width| {
            slider_ui(ui, width, Slider::new(&mut course.updates, 8..=1000).logarithmic(true));
            course.updates = course.updates.clamp(1, u16::MAX.into());
        }) {
            course.updates = usual.updates;
        }
    }
}
