//! Keeps the findings up with the settings and with the scan.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Session;
use super::findings::{EmptyScene, Findings, Scanned};
use super::notices::Notices;
use super::panes::MapView;
use super::task::Task;
use crate::subtract::Settings;

/// While frames still come in, tallying rests this many times as long as it took.
const REST_RATIO: u32 = 8;

/// What the user has asked to see.
#[derive(Clone, PartialEq)]
struct Question {
    settings: Settings,
    map: Option<MapView>,
}

#[derive(Default)]
pub(super) struct Tally {
    /// The latest question, with the activity's revision and the frames tracked by then.
    asked: Option<(Question, (u64, usize))>,
    task: Option<Task<(Findings, Duration)>>,
    rests_until: Option<Instant>,
    scene: EmptyScene,
    pub findings: Option<Arc<Findings>>,
}

impl Session {
    /// They may lag a moment behind the settings, but are never those of other masks or tracks.
    pub fn findings(&self) -> Option<&Arc<Findings>> {
        self.tally.findings.as_ref()
    }

    /// Whether the findings are all that an export of the marked frames would write.
    #[cfg(test)]
    pub fn has_final_findings(&self) -> bool {
        let is_current = self.tally.asked.as_ref().is_some_and(|(question, scanned)| {
            question.settings == self.history.settings && *scanned == self.scanned()
        });
        is_current
            && self.tally.task.is_none()
            && self.tracks.is_complete()
            && self.scanned_share() == 1.0
    }

    fn scanned(&self) -> (u64, usize) {
        (self.activity.revision, self.tracks.frames.len())
    }

    pub(super) fn advance_tally(&mut self, map: Option<MapView>, notices: &mut Notices) {
        let (scanned, tally) = (self.scanned(), &mut self.tally);
        if let Some((findings, time)) = notices.collect(&mut tally.task, drop) {
            tally.findings = Some(findings.into());
            tally.rests_until = Some(Instant::now() + REST_RATIO * time);
        }
        let question = Question { settings: self.history.settings.clone(), map };
        let rest = tally.rests_until.and_then(|it| it.checked_duration_since(Instant::now()));
        match (&tally.asked, rest) {
            _ if tally.task.is_some() => return,
            (Some((asked, then)), _) if *asked == question && *then == scanned => return,
            (Some((asked, _)), Some(rest))
                if *asked == question && self.scan.progress().is_some() =>
            {
                return self.ctx.request_repaint_after(rest);
            }
            _ => {}
        }
        let Some(solution) = self.solution().cloned() else { return };
        let (marked, tracks) = (self.marked(), self.tracks.frames.clone());
        let figures = marked.clone().map(|index| self.activity.current(index).cloned()).collect();
        let input = Scanned { solution, marked, tracks, figures, scene: self.tally.scene.clone() };
        self.tally.asked = Some((question.clone(), scanned));
        self.tally.task = Some(Task::spawn(&self.ctx, move |monitor| {
            let started = Instant::now();
            Ok((input.findings(question.settings, question.map, monitor)?, started.elapsed()))
        }));
    }
}
