//! What to export of a recording, and where.

use egui::Ui;

use super::outputs::{Outputs, every_ui, name_ui};
use crate::app::Command;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::widgets::{bytes_text, counted};

pub struct Form {
    pub outputs: Outputs,
    pub is_marked_only: bool,
}

impl Form {
    pub fn new(session: &Session, preferences: &Preferences) -> Self {
        let home = std::path::absolute(session.home()).unwrap_or_else(|_| session.home().into());
        let name = format!("{}-backplate", session.stem());
        // The demo lies in the cache, where nobody would look for outputs.
        let user = directories::BaseDirs::new().filter(|it| home.starts_with(it.cache_dir()));
        let folder = user.map_or(home.with_file_name(&name), |user| user.home_dir().join(&name));
        let outputs = Outputs::new(&preferences.outputs, &folder, false);
        Self { outputs, is_marked_only: true }
    }

    fn frames(&self, session: &Session) -> usize {
        let all = session.timeline().map_or(0, |timeline| timeline.len());
        if self.is_marked_only { session.marked().len() } else { all }
    }

    /// Why the export cannot start.
    pub fn obstacle(&self, session: &Session) -> Option<String> {
        self.outputs.obstacle(&session.history.settings).or(match session.solution() {
            _ if session.stopped().is_some() && !session.is_fitted() => {
                Some("These settings have no background yet.".into())
            }
            Some(_) => None,
            None => Some("Waiting for the clip to open…".into()),
        })
    }

    pub fn summary(&self, session: &Session) -> String {
        let (frames, every) = (self.frames(session), session.history.settings.every);
        let targets = self.outputs.targets();
        let bytes =
            session.clip().map_or(0, |it| targets.estimated_bytes(it.format(), frames, every));
        format!("{}, roughly {}", counted(frames.div_ceil(every), "frame"), bytes_text(bytes))
    }

    pub fn ui(&mut self, ui: &mut Ui, session: &mut Session, queue: &mut Vec<Command>) {
        let (frames, format) = (self.frames(session), session.clip().map(|clip| *clip.format()));
        let every = session.history.settings.every;
        self.outputs.list_ui(ui, |output, name| {
            format.map_or(0, |format| output.estimated_bytes(name, &format, frames, every))
        });
        ui.horizontal(|ui| {
            name_ui(ui, "Frames");
            self.range_ui(ui, session);
        });
        every_ui(ui, &mut session.history.settings);
        self.outputs.folder_ui(ui, queue);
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
        ui.radio_value(&mut self.is_marked_only, false, "The whole clip")
            .on_hover_text("Its tracks are numbered from its start, and so not as on screen");
    }
}
