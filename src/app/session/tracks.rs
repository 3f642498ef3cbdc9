//! The tracks between the marks, before any correction. As in an export, they come from one pass
//! that starts at the in mark. Unlike an export's, this pass can be interrupted and taken up again.

use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use super::agreement::Masking;
use crate::mask::{Region, RegionKind};
use crate::objects::{TrackFrame, TrackPoint, TrackSettings};
use crate::progress::Monitor;
use crate::subtract::Settings;
use crate::subtract::export::{Observation, Row, RowQueue};

/// All that decides the tracks. Lines, zones and corrections do not, so they need no new pass.
#[derive(Clone, PartialEq)]
pub(super) struct Basis {
    masking: Masking,
    pub settings: TrackSettings,
    pub frames: Range<usize>,
    /// The most that the tracks may take.
    bytes: u64,
}

impl Basis {
    pub fn new(mut masking: Masking, settings: &Settings, frames: Range<usize>) -> Self {
        masking.1.regions.retain(|region: &Region| region.kind != RegionKind::Zone);
        Self { masking, settings: settings.track_settings(), frames, bytes: settings.memory / 2 }
    }
}

/// What a pass has to say.
pub(super) enum Tracked {
    /// It has taken another frame, whose tracks come some frames later.
    Seen,
    Settled(TrackFrame),
    Failed(String),
}

/// The half that the scan works on.
pub(super) struct Pass {
    queue: RowQueue,
    /// The frames that it has not seen yet.
    pub left: Range<usize>,
    bytes_left: u64,
    outbox: Sender<Tracked>,
}

impl Pass {
    pub fn push(&mut self, observation: Observation, monitor: &dyn Monitor) {
        if self.left.next().is_none() {
            return;
        }
        _ = self.outbox.send(Tracked::Seen);
        match self.queue.push(observation, monitor) {
            Ok(rows) => self.hand_over(rows),
            Err(error) => self.fail(error.to_string()),
        }
        if self.left.is_empty() {
            let rows = self.queue.finish(monitor);
            self.hand_over(rows);
        }
    }

    fn hand_over(&mut self, rows: Vec<Row>) {
        for frame in rows.into_iter().filter_map(|row| row.tracks) {
            let bytes = size_of::<TrackPoint>() * frame.points.len();
            let Some(left) = self.bytes_left.checked_sub(bytes as u64) else {
                let advice = "the tracks take over half of the setting `memory`: mark a shorter \
                              part, or export them";
                return self.fail(advice.into());
            };
            self.bytes_left = left;
            _ = self.outbox.send(Tracked::Settled(frame));
        }
    }

    fn fail(&mut self, message: String) {
        self.left = 0..0;
        _ = self.outbox.send(Tracked::Failed(message));
    }
}

#[derive(Default)]
pub struct Tracks {
    pub(super) basis: Option<Basis>,
    /// There is none once it has ended.
    pub(super) pass: Option<(Arc<Mutex<Pass>>, Receiver<Tracked>)>,
    /// From the in mark on.
    pub(super) frames: Vec<Arc<TrackFrame>>,
    seen: usize,
    /// Why they end early.
    pub failure: Option<String>,
}

impl Tracks {
    /// Starts afresh, unless the tracks are of this basis. Returns whether it did.
    pub(super) fn follow(&mut self, basis: Option<Basis>) -> bool {
        if self.basis == basis {
            return false;
        }
        *self = Self { basis, ..Self::default() };
        let Some(basis) = &self.basis else { return true };
        match RowQueue::new(&Settings::default(), Some(&basis.settings)) {
            Ok(queue) => {
                let ((outbox, inbox), left) = (channel(), basis.frames.clone());
                let pass = Pass { queue, left, bytes_left: basis.bytes, outbox };
                self.pass = Some((Arc::new(pass.into()), inbox));
            }
            Err(error) => self.failure = Some(error.to_string()),
        }
        true
    }

    pub(super) fn collect(&mut self) {
        for tracked in self.pass.iter().flat_map(|(_, inbox)| inbox.try_iter()) {
            match tracked {
                _ if self.failure.is_some() => {}
                Tracked::Seen => self.seen += 1,
                Tracked::Settled(frame) => self.frames.push(frame.into()),
                Tracked::Failed(message) => self.failure = Some(message),
            }
        }
        if self.failure.is_some() || self.is_complete() {
            self.pass = None;
        }
    }

    pub fn is_complete(&self) -> bool {
        self.basis.as_ref().is_some_and(|basis| self.frames.len() == basis.frames.len())
    }

    /// The share of the marked frames that the pass has seen. It is 1 only once all are settled.
    pub fn share(&self) -> f32 {
        let seen = self.basis.as_ref().map_or(0.0, |it| self.seen as f32 / it.frames.len() as f32);
        if self.is_complete() { 1.0 } else { seen.min(0.99) }
    }
}
