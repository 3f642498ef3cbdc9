//! Asks what to record of a camera, and where.

use std::path::{Path, PathBuf};

use egui::{Context, Label, RichText};

use crate::app::Shell;
use crate::app::export::{Outputs, every_ui};
use crate::app::session::Camera;
use crate::app::widgets::{self, bytes_text};

const MINUTE_S: f64 = 60.0;

#[derive(Default)]
pub struct RecordDialog {
    /// The choices, made when they are first needed.
    outputs: Option<Outputs>,
    is_open: bool,
}

/// The folder itself if it does not exist, and else the first free one with a number at its end.
fn free_folder(folder: &Path) -> PathBuf {
    let name = widgets::name_of(folder);
    let stem = name.rsplit_once('-').filter(|(_, end)| end.parse::<u32>().is_ok());
    let numbered =
        |number| folder.with_file_name(format!("{}-{number}", stem.map_or(&*name, |it| it.0)));
    let mut folders = std::iter::once(folder.to_owned()).chain((2..10_000).map(numbered));
    folders.find(|folder| !folder.exists()).unwrap_or(folder.into())
}

impl RecordDialog {
    pub fn open(&mut self, shell: &Shell) {
        let outputs = self.outputs.get_or_insert_with(|| {
            let user = directories::UserDirs::new();
            let place = user.as_ref().map(|it| it.video_dir().unwrap_or(it.home_dir()));
            let folder = place.unwrap_or(Path::new("")).join("backplate-recording");
            Outputs::new(&shell.preferences.recorded, &folder, true)
        });
        outputs.folder = free_folder(&outputs.folder()).display().to_string();
        self.is_open = true;
    }

    pub fn set_folder(&mut self, folder: &Path) {
        self.outputs.iter_mut().for_each(|outputs| outputs.folder = folder.display().to_string());
    }

    pub fn ui(&mut self, ctx: &Context, camera: &mut Camera, shell: &mut Shell) {
        let outputs = self.outputs.as_mut().filter(|_| self.is_open);
        let Some((outputs, info)) = outputs.zip(camera.latest.info.clone()) else { return };
        // Many streams state no rate, or a wrong one.
        let fps = Some(camera.latest.figures.fps).filter(|&fps| fps > 0.0).unwrap_or(info.fps);
        let ended = (!camera.is_open()).then(|| "The source has ended.".into());
        let (settings, frames) = (&mut camera.history.settings, (MINUTE_S * fps) as usize);
        let is_started = widgets::dialog(ctx, "Record", 700.0, |ui| {
            outputs.list_ui(ui, |output, name| {
                output.estimated_bytes(name, &info.format, frames, settings.every)
            });
            every_ui(ui, settings);
            outputs.folder_ui(ui, &mut shell.commands);
            let obstacle = ended.or_else(|| outputs.obstacle(settings));
            widgets::dialog_buttons(ui, |ui| {
                let start = ui.add_enabled(obstacle.is_none(), widgets::primary("Record"));
                let bytes = outputs.targets().estimated_bytes(&info.format, frames, settings.every);
                let note = match obstacle {
                    Some(text) => RichText::new(text).color(ui.visuals().warn_fg_color),
                    None => RichText::new(format!("Roughly {} a minute", bytes_text(bytes))).weak(),
                };
                widgets::from_left(ui, |ui| ui.add(Label::new(note).wrap()));
                start.clicked() || (start.enabled() && widgets::is_confirmed(ui))
            })
        });
        self.is_open = is_started == Some(false);
        if is_started == Some(true) {
            shell.preferences.recorded = outputs.chosen();
            camera.record(outputs.targets(), outputs.folder());
        }
    }
}
