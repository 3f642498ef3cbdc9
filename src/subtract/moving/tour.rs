//! A segment in which the camera moves.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::span::{SpanReader, Studies};
use crate::background::Levels;
use crate::image::Frame;
use crate::motion::{Canvas, Glimpse, Panorama, Reduction, Route, Stretch};
use crate::progress::{Monitor, Silent};
use crate::subtract::clip::Keep;
use crate::subtract::heap::keep_freed;
use crate::subtract::in_order::map_in_order;
use crate::subtract::{Clip, Error};

/// Frames that are made ready together. A frame shown on its own waits for all of them.
const SPAN: usize = 16;

/// Frames before and after a move at which an object that caused it is out of view.
const MARGIN: usize = 40;

/// Frames that are reduced while an earlier one is registered.
const GLIMPSES_AHEAD: usize = 4;

/// What splitting one frame claims and frees.
const SCRATCH_BYTES: usize = 32 << 20;

#[derive(Debug)]
pub struct Tour {
    pub(super) clip: Clip,
    pub(super) levels: Levels,
    pub route: Route,
    pub stretches: Vec<Stretch>,
    /// The frames that stand for the whole segment.
    pub keys: Vec<usize>,
    studied_keys: OnceLock<Studies>,
}

impl Tour {
    /// Follows the camera through all `frames`. `None` if it goes nowhere, unless `is_forced`.
    pub fn follow(
        clip: &Clip,
        frames: Range<usize>,
        (reduction, levels): (Reduction, Levels),
        is_forced: bool,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, Error> {
        keep_freed(SCRATCH_BYTES);
        let (mut route, mut reader) = (Route::new(reduction), clip.reader()?);
        if frames.start > 0 {
            route.remember(0, &reader.read(0, Keep::No)?.planes);
        }
        let decoded = (0..).zip(frames.clone()).map(|(done, index)| {
            monitor.progress("Following the camera", done, Some(frames.len() as u64));
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            reader.read(index, Keep::No)
        });
        let glimpse = |frame: Arc<Frame>| (frame.index, Glimpse::of(&reduction, &frame.planes));
        map_in_order(decoded, GLIMPSES_AHEAD, glimpse, |(index, glimpse)| {
            route.push(index, glimpse);
            Ok(())
        })?;
        route.finish();
        let mut stretches = route.stretches();
        for stretch in stretches.iter_mut().filter(|it| it.moves && !is_forced) {
            let before = stretch.frames.start.saturating_sub(MARGIN).max(frames.start);
            let after = (stretch.frames.end + MARGIN).min(frames.end - 1);
            let (before, after) = (reader.read(before, Keep::No)?, reader.read(after, Keep::No)?);
            stretch.moves =
                !route.was_crossed(stretch.frames.clone(), &before.planes, &after.planes);
        }
        if is_forced {
            stretches = vec![Stretch { frames, moves: true }];
        }
        let moves = stretches.iter().any(|stretch| stretch.moves);
        let (clip, keys, studied_keys) = (clip.clone(), route.keys(), OnceLock::new());
        Ok(moves.then_some(Self { clip, levels, route, stretches, keys, studied_keys }))
    }

    /// The number of a frame's stretch.
    pub fn stretch_at(&self, index: usize) -> usize {
        self.stretches.partition_point(|it| it.frames.end <= index).min(self.stretches.len() - 1)
    }

    /// The frames of a frame's span.
    pub fn span_at(&self, index: usize) -> Range<usize> {
        let (stretch, start) =
            (&self.stretches[self.stretch_at(index)].frames, index / SPAN * SPAN);
        start.max(stretch.start).min(index)..(start + SPAN).min(stretch.end).max(index + 1)
    }

    /// They are read all at once, as seeking to each when it is needed would take far longer.
    pub(super) fn studied_keys(&self, monitor: &dyn Monitor) -> Result<&Studies, Error> {
        if let Some(studies) = self.studied_keys.get() {
            return Ok(studies);
        }
        let (mut reader, mut studies) = (SpanReader::default(), BTreeMap::new());
        for keys in self.keys.chunks(4) {
            monitor.progress(
                "Reading key frames",
                studies.len() as u64,
                Some(self.keys.len() as u64),
            );
            studies.extend(reader.study_apart(self, keys, monitor)?);
        }
        Ok(self.studied_keys.get_or_init(|| studies))
    }

    /// That of the segment's first scene.
    pub fn panorama(self: &Arc<Self>) -> Result<Panorama, Error> {
        let placed = |(&key, study): (&usize, &Option<_>)| {
            Some((key, self.route.scene_map(key)?, Arc::clone(study.as_ref()?)))
        };
        let mut keys = Vec::from_iter(self.studied_keys(&Silent)?.iter().filter_map(placed));
        let mut reader = self.clip.reader()?;
        let Some(scene) = keys.first().map(|(_, view, _)| view.number) else {
            let planes = reader.read(self.route.frames().start, Keep::No)?.planes.clone();
            return Ok(Panorama { planes, corner: [0.0; 2], scale: 1.0 });
        };
        keys.retain(|(_, view, _)| view.number == scene);
        let mut canvas =
            Canvas::new(self.route.reduction, &Vec::from_iter(keys.iter().map(|it| it.1)));
        for (key, view, study) in &keys {
            canvas.add(&reader.read(*key, Keep::No)?.planes, view, study);
        }
        Ok(canvas.solve(&Silent)?)
    }
}
