//! A video of each event, which starts with the frames from just before it.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use crate::image::Frame;
use crate::live::tuning::clips::{LEAD_S, MEMORY_SHARE};
use crate::media::{Finished, GrowingClips, GrowingSink, SinkSpec, Stamp};
use crate::objects::{EventChange, Events, Moment};
use crate::staged::Replace;
use crate::subtract::clip::bytes_of;
use crate::subtract::pictures::Viewer;
use crate::subtract::{Error, Settings};

pub struct Clips {
    folder: GrowingClips,
    events: Events,
    /// The frames that a clip could yet start with, and how far back they reach, in seconds and bytes.
    recent: VecDeque<Arc<Frame>>,
    reach: (f64, u64),
    started: usize,
    open: Option<OpenClip>,
}

struct OpenClip {
    sink: GrowingSink,
    viewer: Viewer,
    start_s: f64,
}

impl OpenClip {
    fn push(&mut self, frame: &Frame) -> Result<(), Error> {
        let stamp = Stamp { index: frame.index, time_s: frame.time_s - self.start_s, name: None };
        Ok(self.sink.push(&stamp, &self.viewer.show(frame.to_image()).into())?)
    }
}

impl Clips {
    pub fn create(
        target: &Path,
        spec: SinkSpec,
        settings: &Settings,
        replace: &Replace,
    ) -> Result<(Self, Finished), Error> {
        let (folder, empty) = GrowingClips::create(target, spec, replace)?;
        let events = settings.results.events;
        // An event is known only once it has lasted long enough, perhaps with a pause at the end.
        let unsure_s = if events.min_s > 0.0 { events.min_s + events.gap_s } else { 0.0 };
        let reach =
            (LEAD_S + events.pad_s + unsure_s, (MEMORY_SHARE * settings.memory as f64) as u64);
        let (events, recent) = (Events::new(events), VecDeque::new());
        Ok((Self { folder, events, recent, reach, started: 0, open: None }, empty))
    }

    pub fn push(&mut self, frame: &Arc<Frame>, has_foreground: bool) -> Result<(), Error> {
        // The frame before an event is kept however old it is, as in a time-lapse.
        while let Some(second) = self.recent.get(1)
            && (frame.time_s - second.time_s >= self.reach.0
                || self.recent.len() as u64 * bytes_of(frame) > self.reach.1)
        {
            self.recent.pop_front();
        }
        for change in
            self.events.push(Moment { index: frame.index, time_s: frame.time_s }, [has_foreground])
        {
            match change {
                EventChange::Started(event) => self.start(event.first.time_s, frame)?,
                EventChange::Ended(_) => self.end()?,
            }
        }
        self.recent.push_back(Arc::clone(frame));
        self.open.iter_mut().try_for_each(|clip| clip.push(frame))
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.end()
    }

    fn start(&mut self, event_s: f64, latest: &Frame) -> Result<(), Error> {
        self.started += 1;
        let first =
            self.recent.partition_point(|frame| frame.time_s <= event_s - LEAD_S).saturating_sub(1);
        let start_s = self.recent.get(first).map_or(latest.time_s, |frame| frame.time_s);
        let (sink, viewer) =
            (self.folder.start(self.started, event_s)?, Viewer::of(&latest.planes));
        let clip = self.open.insert(OpenClip { sink, viewer, start_s });
        self.recent.range(first..).try_for_each(|frame| clip.push(frame))
    }

    fn end(&mut self) -> Result<(), Error> {
        Ok(self.open.take().map_or(Ok(()), |clip| clip.sink.finish())?)
    }
}
