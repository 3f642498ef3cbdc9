//! Exporting: the dialog, and the job that goes on whatever the window shows next.

mod form;
mod outputs;

use std::path::{Path, PathBuf};

use egui::{Button, Context, Label, RichText, Ui};

use super::preferences::Preferences;
use super::widgets::{self, counted, duration_text};
use super::{Command, Shell};
use crate::app::session::{Notices, Session, Task};
use crate::subtract::Report;
use form::Form;
pub use outputs::{Outputs, every_ui};

#[derive(Default)]
pub struct Export {
    /// The choices for the open clip, made when they are first needed.
    form: Option<Form>,
    is_open: bool,
    task: Option<Task<Report>>,
    /// Where the task writes.
    folder: PathBuf,
    pub has_failed: bool,
}

impl Export {
    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    /// It runs on until it has removed its unfinished files.
    pub fn cancel(&self) {
        self.task.iter().for_each(Task::cancel);
    }

    pub fn forget_clip(&mut self) {
        (self.form, self.is_open) = (None, false);
    }

    fn form(&mut self, session: &Session, preferences: &Preferences) -> &mut Form {
        self.form.get_or_insert_with(|| Form::new(session, preferences))
    }

    pub fn open(&mut self, session: &Session, preferences: &Preferences) {
        self.form(session, preferences);
        self.is_open = true;
    }

    pub fn set_folder(&mut self, folder: &Path) {
        if let Some(form) = &mut self.form {
            form.outputs.folder = folder.display().to_string();
        }
    }

    pub fn copy_command(&mut self, ctx: &Context, session: &Session, shell: &mut Shell) {
        let form = self.form(session, &shell.preferences);
        let command = session.command(form.outputs.targets(), form.is_marked_only);
        shell.notices.note(format!("Copied: {command}"));
        ctx.copy_text(command);
    }

    pub fn dialog_ui(&mut self, ctx: &Context, session: &mut Session, shell: &mut Shell) {
        let is_running = self.is_running();
        let Some(form) = self.form.as_mut().filter(|_| self.is_open) else { return };
        let clicks = widgets::dialog(ctx, "Export", 700.0, |ui| {
            form.ui(ui, session, &mut shell.commands);
            let busy = is_running.then(|| "Another export is still running.".into());
            let obstacle = busy.or_else(|| form.obstacle(session));
            widgets::dialog_buttons(ui, |ui| {
                let start = ui.add_enabled(obstacle.is_none(), widgets::primary("Export"));
                let is_started = start.clicked() || (start.enabled() && widgets::is_confirmed(ui));
                let copy = Button::new(Command::CopyCommandLine.label());
                let copy = ui.add_enabled(!form.outputs.targets().paths.is_empty(), copy);
                let note = match obstacle {
                    Some(text) => RichText::new(text).color(ui.visuals().warn_fg_color),
                    None => RichText::new(form.summary(session)).weak(),
                };
                widgets::from_left(ui, |ui| ui.add(Label::new(note).wrap()));
                (is_started, copy.on_hover_text("The command that writes the same files").clicked())
            })
        });
        self.is_open = clicks == Some((false, false));
        let (is_started, is_copied) = clicks.unwrap_or_default();
        if is_started {
            shell.preferences.outputs = form.outputs.chosen();
            (self.folder, self.has_failed) = (form.outputs.folder(), false);
            self.task = session.export(form.outputs.targets(), form.is_marked_only);
        }
        if is_copied {
            self.copy_command(ctx, session, shell);
        }
    }

    pub fn progress_ui(&mut self, ui: &mut Ui, notices: &mut Notices) {
        let was_cancelled = self.task.as_ref().is_some_and(Task::is_cancelled);
        match notices.poll(&mut self.task, |()| ()) {
            Some(Ok(report)) => {
                let (frames, folder) = (counted(report.frames, "frame"), self.folder.display());
                let time = duration_text(report.seconds.total);
                notices.note(format!("Exported {frames} in {time} to {folder}"));
            }
            Some(Err(_)) if was_cancelled => {
                notices.note("The export was cancelled, and wrote nothing.")
            }
            Some(Err(error)) => {
                self.has_failed = true;
                notices.fail(error.context("The export failed"));
            }
            None => {}
        }
        if let Some(task) = &self.task
            && widgets::progress_panel(ui, "Exporting", &task.progress())
        {
            task.cancel();
        }
    }
}
