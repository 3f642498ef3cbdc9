//! The outputs to write and their folder, for an export or a camera's recording.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use egui::{ComboBox, DragValue, Id, ScrollArea, TextEdit, Ui, vec2};

use crate::app::Command;
use crate::app::chooser::{Purpose, typed_path};
use crate::app::controls::field;
use crate::app::labels::{label, message};
use crate::app::widgets::{self, Icon, bytes_text};
use crate::subtract::{Output, Settings, Targets};

/// The headings, each with its column.
const GROUPS: [(&str, usize); 3] =
    [("Results", 0), ("A picture for each frame", 1), ("The fit", 1)];
/// The dialog's height without the list, in points.
const OTHER_HEIGHT: f32 = 290.0;

fn group_of(output: Output) -> usize {
    match output {
        Output::Plate | Output::SaveModel | Output::Report => 2,
        _ => output.picture().is_some().into(),
    }
}

/// Those that this build can write. A camera's outputs must grow frame by frame.
fn extensions_of(output: Output, is_live: bool) -> Vec<&'static str> {
    let suits = |extension: &&str| match (output, *extension) {
        (Output::Clips, _) | (_, "mkv" | "avi" | "mp4") => cfg!(feature = "video"),
        (Output::Objects, "json") | (_, "npy") => !is_live,
        _ => true,
    };
    output.extensions().iter().copied().filter(suits).collect()
}

fn format_name(output: Output, extension: &str) -> String {
    String::from(match (output, extension) {
        (Output::Clips, _) => "Folder of videos",
        (Output::Objects, "json") => "COCO JSON",
        (_, "") => "PNG folder",
        (_, "tif") => "TIFF stack",
        (_, "mkv") => "MKV, lossless",
        (_, "avi") => "AVI, lossless",
        (_, "mp4") => "MP4, to view",
        (_, "npy") => "NPY, exact",
        (_, "txt") => "MOTChallenge",
        (_, "model") => "Model",
        _ => return extension.to_uppercase(),
    })
}

struct Row {
    output: Output,
    is_wanted: bool,
    extension: &'static str,
    offered: Vec<&'static str>,
}

impl Row {
    fn file_name(&self) -> PathBuf {
        Path::new(self.output.usual_name()).with_extension(self.extension)
    }

    fn ui(&mut self, ui: &mut Ui, bytes: u64) {
        let (output, label) = (self.output, label(self.output.flag()));
        let help = format!("{}\nWritten as {}", output.help(), self.file_name().display());
        widgets::cell(ui, vec2(ui.available_width(), 22.0), |ui| {
            widgets::cell(ui, vec2(110.0, 22.0), |ui| {
                ui.checkbox(&mut self.is_wanted, &label).on_hover_text(help);
            });
            let format = format_name(output, self.extension);
            if self.offered.len() == 1 {
                ui.add_space(8.0);
                ui.weak(format);
            } else {
                let combo = ComboBox::from_id_salt(output).width(120.0).selected_text(format);
                let combo = combo.show_ui(ui, |ui| {
                    for &it in &self.offered {
                        let choice =
                            ui.selectable_value(&mut self.extension, it, format_name(output, it));
                        self.is_wanted |= choice.clicked();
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

pub fn every_ui(ui: &mut Ui, settings: &mut Settings) {
    ui.horizontal(|ui| {
        let name = name_ui(ui, &label("every"));
        let every = DragValue::new(&mut settings.every).range(1..=1_000_000_000).speed(0.1);
        ui.add(every).labelled_by(name).on_hover_text(field::help_of(field::setting("every")));
        ui.weak("Write one in so many frames. Counts and summaries still use all.");
    });
}

pub struct Outputs {
    rows: Vec<Row>,
    pub folder: String,
    overwrite: bool,
}

/// The name at the start of a row of the dialog.
pub fn name_ui(ui: &mut Ui, name: &str) -> Id {
    let label = ui.label(name);
    ui.add_space(56.0 - label.rect.width());
    label.id
}

impl Outputs {
    /// `chosen` is as [`Self::chosen`] gave it last time.
    pub fn new(chosen: &BTreeMap<String, String>, folder: &Path, is_live: bool) -> Self {
        let row = |output: Output| {
            let (last, offered) = (chosen.get(output.flag()), extensions_of(output, is_live));
            let wanted = last.map(String::as_str).or(output.usual_name().rsplit('.').next());
            let extension = *offered.iter().find(|&&it| Some(it) == wanted).or(offered.first())?;
            Some(Row { output, is_wanted: last.is_some(), extension, offered })
        };
        let mut rows = Vec::from_iter(Output::ALL.into_iter().filter_map(row));
        rows.sort_by_key(|row| !row.output.is_of_tracks());
        Self { rows, folder: folder.display().to_string(), overwrite: false }
    }

    fn wanted(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.is_wanted)
    }

    /// As the preferences keep it.
    pub fn chosen(&self) -> BTreeMap<String, String> {
        self.wanted().map(|row| (row.output.flag().into(), row.extension.into())).collect()
    }

    pub fn folder(&self) -> PathBuf {
        typed_path(&self.folder)
    }

    pub fn targets(&self) -> Targets {
        let folder = self.folder();
        let paths = self.wanted().map(|row| (row.output, folder.join(row.file_name()))).collect();
        Targets { paths, overwrite: self.overwrite, ..Targets::default() }
    }

    /// Why these cannot be written.
    pub fn obstacle(&self, settings: &Settings) -> Option<String> {
        let targets = self.targets();
        let existing = targets.paths.values().find(|path| !self.overwrite && path.exists());
        Some(match existing.map(|path| widgets::name_of(path)) {
            _ if targets.paths.is_empty() => "Tick at least one output.".into(),
            _ if self.folder.trim().is_empty() => "Give a folder.".into(),
            Some(name) => format!("“{name}” exists there: choose another folder, or overwrite it."),
            None => message(&targets.check_against(settings).err()?.to_string()),
        })
    }

    /// `bytes` estimates the size of an output under a name.
    pub fn list_ui(&mut self, ui: &mut Ui, bytes: impl Fn(Output, &Path) -> u64) {
        widgets::outline_boxes(ui);
        let height = ui.ctx().content_rect().height() - OTHER_HEIGHT;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.columns(2, |columns| {
                for (group, (heading, column)) in GROUPS.into_iter().enumerate() {
                    let ui = &mut columns[column];
                    let mut rows =
                        self.rows.iter_mut().filter(|it| group_of(it.output) == group).peekable();
                    rows.peek().map(|_| widgets::caption(ui, heading));
                    rows.for_each(|row| row.ui(ui, bytes(row.output, &row.file_name())));
                    ui.add_space(4.0);
                }
            });
        });
        ui.separator();
        ui.add_space(4.0);
    }

    pub fn folder_ui(&mut self, ui: &mut Ui, queue: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            let name = name_ui(ui, "Folder");
            let field = TextEdit::singleline(&mut self.folder).margin(4.0);
            ui.add(field.desired_width(ui.available_width() - 40.0)).labelled_by(name);
            Command::Choose(Purpose::ExportFolder).icon_ui(ui, Icon::Folder, queue);
        });
        ui.horizontal(|ui| {
            ui.add_space(62.0);
            ui.checkbox(&mut self.overwrite, label("overwrite"))
                .on_hover_text("Replace outputs that exist in the folder");
        });
    }
}
