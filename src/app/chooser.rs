//! Asks for a path: in the desktop's dialog, on a thread of its own, or typed.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use egui::{Context, Event, Key, TextEdit};
use rfd::FileDialog;

use super::widgets;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    OpenFolder,
    LoadSettings,
    SaveSettings,
    LoadModel,
    SaveModel,
    LoadSchedule,
    FitOn,
    ExportFolder,
}

impl Purpose {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Open => "Open…",
            Self::OpenFolder => "Open a folder of images…",
            Self::LoadSettings => "Load settings…",
            Self::SaveSettings => "Save settings…",
            Self::LoadModel => "Load a background model…",
            Self::SaveModel => "Save the background model…",
            Self::LoadSchedule => "Load a schedule…",
            Self::FitOn => "Learn from other footage…",
            Self::ExportFolder => "Choose the folder…",
        }
    }

    fn title(self) -> &'static str {
        self.label().trim_end_matches('…')
    }

    fn saves(self) -> bool {
        matches!(self, Self::SaveSettings | Self::SaveModel)
    }

    fn ask(self, suggestion: &Path) -> Option<PathBuf> {
        let folder = if suggestion.is_dir() { Some(suggestion) } else { suggestion.parent() };
        let dialog = FileDialog::new().set_title(self.title());
        let dialog = folder.into_iter().fold(dialog, FileDialog::set_directory);
        match self {
            Self::OpenFolder | Self::ExportFolder => dialog.pick_folder(),
            Self::LoadSettings | Self::LoadSchedule => {
                dialog.add_filter("TOML", &["toml"]).pick_file()
            }
            _ if self.saves() => dialog.set_file_name(widgets::name_of(suggestion)).save_file(),
            _ => dialog.pick_file(),
        }
    }
}

/// A path as people paste it: perhaps in quotes, from a file manager, or starting with `~`.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim();
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let text = ['"', '\''].into_iter().find_map(unquoted).unwrap_or(text);
    let decoded = |address| percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    let text = text.strip_prefix("file://").map_or(text.into(), decoded);
    let path = Path::new(&*text);
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

pub struct Chooser {
    purpose: Purpose,
    text: String,
    dialog: Dialog,
}

/// The desktop's file dialog. Where there is none, rfd answers as if it had been cancelled. The
/// two are told apart by the keyboard focus, which a real dialog takes from the window.
enum Dialog {
    NotAsked,
    Asked { answer: Receiver<PathBuf>, took_focus: bool },
    Missing,
}

pub enum Choice {
    Pending,
    Cancelled,
    Made(Purpose, PathBuf),
}

impl Chooser {
    pub fn typed(purpose: Purpose, suggestion: &Path) -> Self {
        Self { purpose, text: suggestion.display().to_string(), dialog: Dialog::NotAsked }
    }

    pub fn in_dialog(ctx: &Context, purpose: Purpose, suggestion: PathBuf) -> Self {
        let (chooser, ctx) = (Self::typed(purpose, &suggestion), ctx.clone());
        let (sender, answer) = channel();
        // Not a task: a dialog cannot be cancelled and writes nothing, so quitting does not wait.
        std::thread::spawn(move || {
            purpose.ask(&suggestion).map(move |path| sender.send(path));
            ctx.request_repaint();
        });
        Self { dialog: Dialog::Asked { answer, took_focus: false }, ..chooser }
    }

    pub fn ui(&mut self, ctx: &Context) -> Choice {
        if let Dialog::Asked { answer, took_focus } = &mut self.dialog {
            *took_focus |= ctx.input(|input| input.events.contains(&Event::WindowFocused(false)));
            match answer.try_recv() {
                Ok(path) => return Choice::Made(self.purpose, path),
                Err(TryRecvError::Empty) => return Choice::Pending,
                Err(TryRecvError::Disconnected) if *took_focus => return Choice::Cancelled,
                Err(TryRecvError::Disconnected) => self.dialog = Dialog::Missing,
            }
        }
        let choice = widgets::dialog(ctx, self.purpose.title(), 520.0, |ui| self.prompt_ui(ui));
        choice.unwrap_or(Choice::Cancelled)
    }

    fn prompt_ui(&mut self, ui: &mut egui::Ui) -> Choice {
        ui.weak(match self.dialog {
            Dialog::Missing => {
                "No file dialog appeared, so type or paste the path. On Linux, a dialog needs \
                 xdg-desktop-portal or zenity."
            }
            _ => "Type or paste the path.",
        });
        let field = TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).margin(6.0);
        let field = ui.add(field).accessible_name("Path");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let path = typed_path(&self.text);
        let replaces = self.purpose.saves() && path.is_file();
        if replaces {
            ui.colored_label(ui.visuals().warn_fg_color, "This file exists.");
        }
        let action = match self.purpose {
            _ if replaces => "Replace",
            purpose if purpose.saves() => "Save",
            Purpose::ExportFolder => "Choose",
            _ => "Open",
        };
        let (is_clicked, is_cancelled) = widgets::dialog_buttons(ui, |ui| {
            (ui.add(widgets::primary(action)).clicked(), ui.button("Cancel").clicked())
        });
        match is_clicked || (is_entered && !replaces) {
            true if !path.as_os_str().is_empty() => Choice::Made(self.purpose, path),
            _ if is_cancelled => Choice::Cancelled,
            _ => Choice::Pending,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_answer_means_cancel_only_if_a_dialog_took_the_focus() {
        for (events, offers_typing) in [(vec![], true), (vec![Event::WindowFocused(false)], false)]
        {
            let dialog = Dialog::Asked { answer: channel().1, took_focus: false };
            let mut chooser = Chooser { purpose: Purpose::SaveModel, text: String::new(), dialog };
            let input = egui::RawInput { events, ..Default::default() };
            let output = Context::default().run_ui(input, |ui| _ = chooser.ui(ui.ctx()));
            output.drop_without_applying_deltas();
            assert_eq!(matches!(chooser.dialog, Dialog::Missing), offers_typing);
        }
    }

    #[test]
    fn a_pasted_path_loses_its_wrapping() {
        for text in [" /a/b c.mp4\n", "\"/a/b c.mp4\"", "'/a/b c.mp4' ", "file:///a/b%20c.mp4"] {
            assert_eq!(typed_path(text), Path::new("/a/b c.mp4"));
        }
        assert_eq!(typed_path("~/b.mp4"), std::env::home_dir().unwrap().join("b.mp4"));
        assert_eq!(typed_path("b%20c.mp4"), Path::new("b%20c.mp4"));
        assert_eq!(typed_path("~b.mp4"), Path::new("~b.mp4"));
    }
}
