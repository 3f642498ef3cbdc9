//! What to export, and where.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use egui::{ComboBox, TextEdit, Ui, vec2};

use crate::app::Command;
use crate::app::chooser::{Purpose, typed_path};
use crate::app::labels::label;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::widgets::{self, Icon, bytes_text, counted};
use crate::subtract::{Output, Targets};

/// An extension, and what to call it.
type Kind = (&'static str, &'static str);

const KINDS: [Kind; 6] = [
    ("", "PNG folder"),
    ("tif", "TIFF stack"),
    ("mkv", "MKV, lossless"),
    ("avi", "AVI, lossless"),
    ("mp4", "MP4, to view"),
    ("npy", "NPY, exact"),
];

fn kinds_of(output: Output) -> Vec<Kind> {
    let suits = |(extension, _): &Kind| match *extension {
        "npy" => matches!(output, Output::Background | Output::Sparse),
        "mkv" | "avi" | "mp4" => cfg!(feature = "video"),
        _ => true,
    };
    match output {
        _ if output.picture().is_some() => KINDS.into_iter().filter(suits).collect(),
        Output::Objects => vec![("csv", "CSV"), ("json", "COCO JSON")],
        Output::Plate => vec![("png", "PNG")],
        Output::SaveModel => vec![("model", "Model")],
        Output::Report => vec![("json", "JSON")],
        _ => vec![("csv", "CSV")],
    }
}

struct Row {
    output: Output,
    is_wanted: bool,
    kind: Kind,
}

impl Row {
    fn file_name(&self) -> PathBuf {
        Path::new(self.output.usual_name()).with_extension(self.kind.0)
    }

    fn ui(&mut self, ui: &mut Ui, bytes: u64) {
        let label = label(self.output.flag());
        let help = format!("{}\nWritten as {}", self.output.help(), self.file_name().display());
        widgets::cell(ui, vec2(ui.available_width(), 24.0), |ui| {
            widgets::cell(ui, vec2(110.0, 24.0), |ui| {
                ui.checkbox(&mut self.is_wanted, &label).on_hover_text(help);
            });
            let kinds = kinds_of(self.output);
            if kinds.len() == 1 {
                ui.add_space(8.0);
                ui.weak(self.kind.1);
            } else {
                let combo = ComboBox::from_id_salt(self.output).width(120.0);
                let combo = combo.selected_text(self.kind.1).show_ui(ui, |ui| {
                    for it in kinds {
                        self.is_wanted |= ui.selectable_value(&mut self.kind, it, it.1).clicked();
                    }
                });
                combo.response.accessible_name(format!("Format of {label}"));
            }
            widgets::from_right(ui, |ui| {
                ui.add_space(20.0);
                self.is_wanted.then(|| ui.weak(bytes_text(bytes)));
            });
        });
    }
}

pub struct Form {
    rows: Vec<Row>,
    pub folder: String,
    pub is_marked_only: bool,
    overwrite: bool,
}

impl Form {
    pub fn new(session: &Session, preferences: &Preferences) -> Self {
        let row = |output: Output| {
            let (kinds, last) = (kinds_of(output), preferences.outputs.get(output.flag()));
            let usual = output.usual_name().rsplit('.').next();
            let kind = kinds.iter().find(|kind| Some(kind.0) == last.map(String::as_str).or(usual));
            Row { output, is_wanted: last.is_some(), kind: *kind.unwrap_or(&kinds[0]) }
        };
        let home = std::path::absolute(session.home()).unwrap_or_else(|_| session.home().into());
        let name = format!("{}-backplate", session.stem());
        // The demo lies in the cache, where nobody would look for outputs.
        let user = directories::BaseDirs::new().filter(|it| home.starts_with(it.cache_dir()));
        let folder = user.map_or(home.with_file_name(&name), |user| user.home_dir().join(&name));
        let (rows, folder) = (Output::ALL.map(row).into(), folder.display().to_string());
        Self { rows, folder, is_marked_only: true, overwrite: false }
    }

    fn wanted(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.is_wanted)
    }

    /// As the preferences keep it.
    pub fn chosen(&self) -> BTreeMap<String, String> {
        self.wanted().map(|row| (row.output.flag().into(), row.kind.0.into())).collect()
    }

    pub fn folder(&self) -> PathBuf {
        typed_path(&self.folder)
    }

    pub fn targets(&self) -> Targets {
        let folder = self.folder();
        let paths = self.wanted().map(|row| (row.output, folder.join(row.file_name()))).collect();
        Targets { paths, overwrite: self.overwrite, ..Targets::default() }
    }

    fn frames(&self, session: &Session) -> usize {
        let all = session.timeline().map_or(0, |timeline| timeline.len());
        if self.is_marked_only { session.marked().len() } else { all }
    }

    /// Why the export cannot start.
    pub fn obstacle(&self, session: &Session) -> Option<String> {
        let Targets { paths, .. } = self.targets();
        let existing = paths.values().find(|path| !self.overwrite && path.exists());
        Some(match existing {
            _ if paths.is_empty() => "Tick at least one output.".into(),
            _ if self.folder.trim().is_empty() => "Give a folder.".into(),
            Some(path) => format!(
                "“{}” exists there: choose another folder, or replace it.",
                widgets::name_of(path)
            ),
            None if session.stopped().is_some() && !session.is_fitted() => {
                "These settings have no background yet.".into()
            }
            None if session.solution().is_some() => return None,
            None => "Waiting for the clip to open…".into(),
        })
    }

    pub fn summary(&self, session: &Session) -> String {
        let frames = self.frames(session);
        let bytes =
            session.clip().map_or(0, |it| self.targets().estimated_bytes(it.format(), frames, 1));
        format!("{}, roughly {}", counted(frames, "frame"), bytes_text(bytes))
    }

    pub fn ui(&mut self, ui: &mut Ui, session: &Session, queue: &mut Vec<Command>) {
        widgets::outline_boxes(ui);
        let (frames, format) = (self.frames(session), session.clip().map(|clip| *clip.format()));
        ui.columns(2, |columns| {
            widgets::caption(&mut columns[0], "A picture for each frame");
            widgets::caption(&mut columns[1], "Tables and single files");
            for row in &mut self.rows {
                let estimate =
                    |format| row.output.estimated_bytes(&row.file_name(), &format, frames, 1);
                let bytes = format.map_or(0, estimate);
                row.ui(&mut columns[usize::from(row.output.picture().is_none())], bytes);
            }
        });
        ui.add_space(4.0);
        ui.separator();
        ui.add_space(4.0);
        let name_ui = |ui: &mut Ui, name: &str| {
            let label = ui.label(name);
            ui.add_space(56.0 - label.rect.width());
            label.id
        };
        ui.horizontal(|ui| {
            name_ui(ui, "Frames");
            self.range_ui(ui, session);
        });
        ui.horizontal(|ui| {
            let name = name_ui(ui, "Folder");
            let field = TextEdit::singleline(&mut self.folder).margin(4.0);
            ui.add(field.desired_width(ui.available_width() - 40.0)).labelled_by(name);
            Command::Choose(Purpose::ExportFolder).icon_ui(ui, Icon::Folder, queue);
        });
        ui.horizontal(|ui| {
            ui.add_space(62.0);
            ui.checkbox(&mut self.overwrite, label("overwrite"));
        });
    }

    fn range_ui(&mut self, ui: &mut Ui, session: &Session) {
        let (marked, all) = (session.marked(), session.timeline().map_or(1, |it| it.len()));
        if marked.len() == all {
            ui.label("The whole clip");
            ui.weak("To export a part, mark it on the timeline with I and O.");
            return;
        }
        let between = format!("Between the marks, {} to {}", marked.start + 1, marked.end);
        ui.radio_value(&mut self.is_marked_only, true, between);
        ui.radio_value(&mut self.is_marked_only, false, "The whole clip");
    }
}
