//! Opening files, and going back to what was open if one fails.

use std::path::{Path, PathBuf};

use egui::Context;

use super::{Document, Window};
use crate::app::Command;
use crate::app::camera_view::CameraDialog;
use crate::app::chooser::Purpose;
use crate::app::session::{Notices, Session, Stopped};
use crate::app::table_view::TableView;
use crate::app::video_view::VideoView;
use crate::table::is_matrix_array;

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// What a file is for, if it is no document of its own.
pub fn purpose_of(path: &Path) -> Option<Purpose> {
    [(Purpose::LoadSettings, "toml"), (Purpose::LoadModel, "model")]
        .into_iter()
        .find_map(|(purpose, extension)| has_extension(path, &[extension]).then_some(purpose))
}

impl Window {
    /// Where a dialog starts.
    pub(super) fn suggestion(&self, purpose: Purpose) -> PathBuf {
        let recent = self.shell.preferences.recent.first().map(PathBuf::as_path);
        let Some(near) = self.document.session().map(Session::home).or(recent) else {
            return PathBuf::new();
        };
        let near = std::path::absolute(near).unwrap_or_else(|_| near.into());
        match purpose {
            Purpose::SaveSettings | Purpose::LoadSettings => near.with_extension("toml"),
            Purpose::SaveModel | Purpose::LoadModel => near.with_extension("model"),
            _ => near.with_file_name(""),
        }
    }

    pub(super) fn replace(&mut self, document: Document) {
        let old = std::mem::replace(&mut self.document, document);
        // A camera is let go at once.
        let old = if matches!(old, Document::Camera(_)) { Document::Nothing } else { old };
        let old = self.replaced.take().unwrap_or(old);
        (self.replaced, self.demo) = (self.document.session().is_some().then_some(old), None);
        self.export.forget_clip();
        self.shell.notices = Notices::default();
    }

    pub(super) fn open(&mut self, ctx: &Context, path: &Path) {
        match (purpose_of(path), &mut self.document) {
            // An address is opened only from the camera's dialog, which keeps its password out of messages.
            _ if path.to_string_lossy().contains("://") && !path.exists() => {
                self.camera_dialog = Some(CameraDialog::new(ctx, path.to_string_lossy().into()))
            }
            (Some(purpose), Document::Camera(view)) => {
                view.run(Command::Use(purpose, path.into()), &mut self.shell)
            }
            (Some(purpose), Document::Video(video)) => {
                video.run(Command::Use(purpose, path.into()), &mut self.shell);
            }
            (Some(_), _) => self.shell.notices.fail(anyhow::anyhow!(
                "{} holds settings or a background model: open its video first",
                path.display()
            )),
            (None, _) if has_extension(path, &["csv", "tsv", "txt"]) || is_matrix_array(path) => {
                self.replace(Document::Table(TableView::open(path, ctx).into()));
                if path.is_file() {
                    self.shell.preferences.remember(path);
                }
            }
            (None, _) => {
                // A labelled sequence, such as the demo, keeps its frames one level down.
                let frames = Some(path.join("input")).filter(|frames| frames.is_dir());
                let video = VideoView::open(ctx, frames.as_deref().unwrap_or(path));
                self.replace(Document::Video(video.into()));
            }
        }
    }

    pub(super) fn follow_opening(&mut self, ctx: &Context) {
        if let Some(path) = self.shell.notices.collect(&mut self.demo, drop) {
            self.open(ctx, &path);
        }
        let (Some(_), Document::Video(video)) = (&self.replaced, &self.document) else { return };
        let (session, preferences) = (&video.session, &mut self.shell.preferences);
        if session.clip().is_some() {
            preferences.remember(session.home());
            self.replaced = None;
        } else if let Some(stopped) = session.stopped().filter(|it| !it.names_a_setting()) {
            preferences.recent.retain(|path| path != session.home());
            if let Stopped::Failed(message) = stopped {
                self.shell.notices.fail(anyhow::anyhow!("{message}"));
            }
            self.document = self.replaced.take().unwrap_or_default();
        }
    }
}
