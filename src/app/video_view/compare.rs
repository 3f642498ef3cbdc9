//! All solvers against one another.

use egui::{Align, Button, Layout, Rect, Response, RichText, Ui, UiBuilder, vec2};

use super::figures::{convergence_curve, convergence_plot, iterations};
use crate::app::session::{Notices, Session, SolverRun, Task};
use crate::app::widgets::{self, duration_text, hint};
use crate::plot::PALETTE;
use crate::rpca::Solver;
use crate::subtract::Settings;

#[derive(Default)]
pub struct Compare {
    task: Option<Task<(), (Solver, SolverRun)>>,
    runs: Vec<(Solver, SolverRun)>,
    /// The settings that the runs were made with.
    settings: Settings,
}

impl Compare {
    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn collect(&mut self, notices: &mut Notices) {
        notices.collect(&mut self.task, |(solver, run)| {
            self.runs.retain(|(other, _)| *other != solver);
            self.runs.push((solver, run));
        });
    }

    pub fn ui(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.add_space(4.0);
        ui.separator();
        widgets::caption(ui, "All solvers");
        if self.task.is_none() {
            hint(ui, "Fits the same frames with each solver, with the other settings as they are.");
            if ui.add_enabled(session.is_fitted(), Button::new("Run all solvers")).clicked() {
                (self.task, self.runs) = (session.run_all_solvers(), Vec::new());
                self.settings = session.history.settings.clone();
            }
        } else if self.task.take_if(|it| widgets::progress_block_ui(ui, &it.progress())).is_some() {
            self.runs.retain(|(_, run)| !matches!(run, SolverRun::Running));
        }
        if !self.runs.is_empty() {
            self.table_ui(ui, &mut session.history.settings);
        }
    }

    fn table_ui(&self, ui: &mut Ui, settings: &mut Settings) {
        let done = || {
            self.runs.iter().filter_map(|(solver, run)| match run {
                SolverRun::Done(scores) => Some((solver, scores)),
                _ => None,
            })
        };
        let has_truth = done().any(|(_, scores)| scores.f_measure.is_some());
        let headings = [
            ("Time", "Of the solver alone, without sampling and emptying the scene"),
            ("Iter.", "Iterations after the start; * stopped before converging"),
            (
                "Dist.",
                "Distance from the result of a long, slow solve: root mean square, in grey levels",
            ),
            (
                "Agree",
                "Agreement of the masks with those of the solver that was in use: the F-measure",
            ),
            ("F", "F-measure of the masks against the clip's ground truth"),
        ];
        let headings = &headings[..4 + usize::from(has_truth)];
        let mut row = Row::new(ui, headings.len());
        for (heading, help) in headings {
            row.cell(ui, RichText::new(*heading).weak()).on_hover_text(*help);
        }
        for (solver, run) in &self.runs {
            let mut row = Row::new(ui, headings.len());
            let name =
                row.name(ui, Button::selectable(settings.fit.solver == *solver, solver.label()));
            if name.on_hover_text("Use this solver").clicked() {
                settings.choose_solver(*solver);
            }
            match run {
                SolverRun::Running => _ = row.cell(ui, RichText::new("running").weak()),
                SolverRun::Failed(message) => {
                    let text = RichText::new("failed").color(ui.visuals().error_fg_color);
                    row.cell(ui, text).on_hover_text(widgets::message(message));
                }
                SolverRun::Done(scores) => {
                    row.cell(ui, duration_text(scores.summary.solve_seconds).into());
                    row.cell(ui, iterations(&scores.summary, "*").into());
                    row.cell(ui, format!("{:.3}", scores.distance).into());
                    row.cell(ui, scores.agreement.text().into());
                    scores.f_measure.map(|score| row.cell(ui, format!("{score:.3}").into()));
                }
            }
        }
        let mut with_own_solver = self.settings.with_marks_of(settings);
        with_own_solver.choose_solver(settings.fit.solver);
        if with_own_solver != *settings {
            let colour = ui.visuals().warn_fg_color;
            ui.colored_label(colour, "The settings have changed since this run.");
        }
        ui.add_space(4.0);
        let curves = done().zip(PALETTE).map(|((solver, scores), colour)| {
            convergence_curve(solver.label(), colour, &scores.summary.iterations)
        });
        let curves = curves.filter(|curve| !curve.points.is_empty());
        convergence_plot(ui, curves.collect(), self.is_running());
    }
}

/// A row of the table. Its cells have fixed places, so that no text widens the panel.
struct Row {
    rect: Rect,
    cell_width: f32,
    cells_filled: f32,
}

impl Row {
    const NAME_WIDTH: f32 = 68.0;

    fn new(ui: &mut Ui, cells: usize) -> Self {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 20.0));
        let cell_width = (rect.width() - Self::NAME_WIDTH) / cells as f32;
        Self { rect, cell_width, cells_filled: 0.0 }
    }

    fn name(&self, ui: &mut Ui, name: Button) -> Response {
        let layout = Layout::left_to_right(Align::Center);
        ui.new_child(UiBuilder::new().max_rect(self.rect).layout(layout)).add(name)
    }

    fn cell(&mut self, ui: &mut Ui, text: RichText) -> Response {
        self.cells_filled += 1.0;
        let right = self.rect.left() + Self::NAME_WIDTH + self.cells_filled * self.cell_width;
        let (rect, layout) = (self.rect.with_max_x(right), Layout::right_to_left(Align::Center));
        ui.new_child(UiBuilder::new().max_rect(rect).layout(layout)).label(text.size(12.0))
    }
}
