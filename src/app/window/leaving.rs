//! The questions before work is lost: a running export, and corrections that are not saved.

use egui::{Context, ViewportCommand};

use super::opening::purpose_of;
use super::{Document, Window};
use crate::app::chooser::Purpose;
use crate::app::session::Session;
use crate::app::{Command, widgets};

/// How far closing has come while an export runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    Asking,
    AfterExport,
    Now,
}

impl Window {
    fn is_exporting(&self) -> bool {
        self.export.is_running()
            || matches!(&self.document, Document::Table(it) if it.is_exporting())
    }

    pub(super) fn closing_ui(&mut self, ctx: &Context) {
        if ctx.input(|input| input.viewport().close_requested()) && self.is_exporting() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.closing = Some(Closing::Asking);
        }
        let Some(closing) = self.closing else { return };
        if !self.is_exporting() {
            self.closing = None;
            // After a failure the window stays, to say so.
            if closing == Closing::Now || !self.export.has_failed {
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            return;
        }
        let stays = widgets::dialog(ctx, "An export is still running", 440.0, |ui| {
            ui.label(match closing {
                Closing::Asking => "If you stop it, none of its files are written.",
                Closing::AfterExport => "Backplate will quit when it is done.",
                Closing::Now => "Stopping it…",
            });
            widgets::dialog_buttons(ui, |ui| {
                let wait = widgets::primary("Quit when it is done");
                if closing == Closing::Asking && ui.add(wait).clicked() {
                    self.closing = Some(Closing::AfterExport);
                }
                if ui.button("Stop it and quit").clicked() {
                    (self.closing, self.document) = (Some(Closing::Now), Document::Nothing);
                    self.export.cancel();
                }
                ui.button("Stay").clicked()
            })
        });
        self.closing.take_if(|_| stays.unwrap_or(true));
    }

    fn has_unsaved_swaps(&self) -> bool {
        self.document.session().is_some_and(Session::has_unsaved_swaps)
    }

    /// Returns the command, unless it would lose corrections and the user must be asked first.
    pub(super) fn unless_it_loses_work(&mut self, command: Command) -> Option<Command> {
        let leaves = match &command {
            Command::Use(Purpose::Open | Purpose::OpenFolder, path) => purpose_of(path).is_none(),
            Command::OpenCamera
            | Command::OpenDemo
            | Command::OpenExampleTable
            | Command::Close => true,
            _ => false,
        };
        if leaves && self.has_unsaved_swaps() {
            self.held_back = Some(command);
            return None;
        }
        Some(command)
    }

    pub(super) fn unsaved_ui(&mut self, ctx: &Context) {
        if ctx.input(|input| input.viewport().close_requested()) && self.has_unsaved_swaps() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            (self.held_back, self.closing) = (Some(Command::Quit), None);
        }
        let Some(command) = self.held_back.clone() else { return };
        let Document::Video(video) = &mut self.document else { return self.held_back = None };
        let (session, queue) = (&mut video.session, &mut self.shell.commands);
        let is_answered = widgets::dialog(ctx, "Corrections are not saved", 440.0, |ui| {
            ui.label("To keep the identities that you have put right, save the settings.");
            widgets::dialog_buttons(ui, |ui| {
                let save = Command::Choose(Purpose::SaveSettings);
                let (saves, drops) =
                    (ui.add(widgets::primary(save.label())), ui.button("Drop them"));
                save.send_if_clicked(&saves, queue);
                if drops.clicked() {
                    session.saved_swaps.clone_from(&session.history.settings.results.swaps);
                    queue.push(command);
                }
                saves.clicked() | drops.clicked() | ui.button("Stay").clicked()
            })
        });
        self.held_back.take_if(|_| is_answered.unwrap_or(true));
    }
}
