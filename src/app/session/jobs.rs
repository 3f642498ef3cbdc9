//! Work that the user starts, and that ends in files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context as _;

use super::Session;
use super::task::Task;
use crate::staged::{Replace, StagedFile};
use crate::subtract::export::{Recorder, export};
use crate::subtract::{
    Backgrounds, Error, Report, Settings, Subtraction, Targets, Use, despite_reindexing,
};
use crate::train::{Course, Loss, Material, train};

/// Replaces any file but `inputs`, and ends with what to tell the user.
pub(super) fn save(
    ctx: &egui::Context,
    what: &'static str,
    path: PathBuf,
    inputs: Vec<PathBuf>,
    bytes: impl FnOnce() -> Vec<u8> + Send + 'static,
) -> Task<String> {
    Task::spawn(ctx, move |_| {
        let file = StagedFile::create(&path, &Replace { overwrite: true, inputs })?;
        file.commit_bytes(&bytes())?;
        Ok(format!("Saved the {what} as {}", path.display()))
    })
}

impl Session {
    fn settings_to_export(&self, is_marked_only: bool) -> Settings {
        let settings = self.history.settings.clone();
        if is_marked_only { settings } else { Settings { start: None, end: None, ..settings } }
    }

    /// Writes what the settings in force give, whatever becomes of them or of the session.
    pub fn export(&self, targets: Targets, is_marked_only: bool) -> Option<Task<Report>> {
        let solution = Arc::clone(self.solution()?);
        let settings = self.settings_to_export(is_marked_only);
        Some(Task::spawn(&self.ctx, move |monitor| {
            let recorder = Recorder::start(monitor);
            Ok(despite_reindexing(|| {
                if !solution.is_outdated() {
                    return export(&solution.backgrounds, &settings, &targets, &recorder);
                }
                let backgrounds =
                    Backgrounds::new(solution.clip(), &settings, Use::Interactive, &recorder)?;
                export(&backgrounds, &settings, &targets, &recorder)
            })?)
        }))
    }

    /// The command that writes the same files.
    pub fn command(&self, targets: Targets, is_marked_only: bool) -> String {
        let settings = self.settings_to_export(is_marked_only);
        Subtraction { input: self.path.clone(), settings, targets }.to_command()
    }

    fn inputs(&self) -> Vec<PathBuf> {
        self.history.settings.input_files().chain([self.path.clone()]).collect()
    }

    pub fn save_settings(&self, path: PathBuf) -> Task<String> {
        let text = self.history.settings.to_toml();
        save(&self.ctx, "settings", path, self.inputs(), || text.into_bytes())
    }

    /// The model of the frame under the playhead.
    pub fn save_model(&self, path: PathBuf) -> anyhow::Result<Task<String>> {
        let background =
            self.solution().and_then(|it| it.backgrounds.ready_at(self.transport.index()));
        let background =
            background.context("the background is not fitted yet, so it is not saved")?;
        let advice = "the camera moves here, so there is no model to save: go to a still stretch";
        let model = Arc::clone(background.still_model().context(advice)?);
        Ok(save(&self.ctx, "background model", path, self.inputs(), move || model.to_bytes()))
    }

    /// Learns a schedule on this clip, and saves it in `folder`.
    pub fn train(&self, mut course: Course, folder: &Path) -> Option<Task<PathBuf, Loss>> {
        let source = self.clip()?.source().clone();
        let (rank, folder, name) = (self.history.settings.fit.rank, folder.to_owned(), self.stem());
        course.command = "the window's Train tab".into();
        Some(Task::spawn_in_parts(&self.ctx, move |monitor, outbox| {
            let material = Material::Clips { sources: vec![source], rank };
            let text = train(&material, &course, monitor, &mut |loss| outbox.post(loss))?.to_toml();
            // Named by its content, so that settings which name an earlier schedule keep theirs.
            let path = folder.join(format!("{name}-{:08x}.toml", crc32fast::hash(text.as_bytes())));
            let saved = StagedFile::create(&path, &Replace::ANYTHING)
                .and_then(|file| file.commit_bytes(text.as_bytes()));
            saved.map_err(Error::from).context("the schedule is trained but not saved")?;
            Ok(path)
        }))
    }
}
