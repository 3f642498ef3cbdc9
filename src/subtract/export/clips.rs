//! A video of the original for each event, written after the pass that finds the events.

use std::path::Path;

use image::ColorType;

use crate::media::{ClipFolder, Finished, ReadOptions, SinkSpec, Source};
use crate::objects::Event;
use crate::progress::Monitor;
use crate::staged::Replace;
use crate::subtract::pictures::Viewer;
use crate::subtract::{Error, Settings};

pub struct Clips {
    /// At its own size and in colour, whatever the masks are made at.
    original: Source,
    folder: ClipFolder,
}

impl Clips {
    pub fn create(
        target: &Path,
        source: &Source,
        settings: &Settings,
        replace: &Replace,
    ) -> Result<Self, Error> {
        let options = ReadOptions { grey: false, size: None, like: None, ..settings.input.clone() };
        let original = match options == settings.input && settings.fit.model.is_none() {
            true => source.clone(),
            false => Source::open(source.path(), &options)?,
        };
        let info = original.info();
        let (width, height) = info.source_size;
        let (color, fps, pixel_aspect) = (ColorType::Rgb8, info.fps, info.pixel_aspect);
        let spec = SinkSpec { width, height, color, fps, pixel_aspect, frames: 0 };
        Ok(Self { folder: ClipFolder::create(target, spec, replace)?, original })
    }

    /// `events` were found in `source`.
    pub fn write(
        mut self,
        events: &[Event],
        source: &Source,
        monitor: &dyn Monitor,
    ) -> Result<Finished, Error> {
        self.original.number_like(source, monitor)?;
        let (path, timeline) = (self.original.path(), self.original.timeline(monitor)?);
        if path.is_file()
            && let Err(codec) = self.folder.take_sound_of(path)
        {
            monitor.warning(&format!("the clips are silent, as sound in {codec} cannot be copied"));
        }
        let frames = |event: &Event| event.first.index..event.last.index + 1;
        let (mut done, total) = (0, events.iter().map(|event| frames(event).len() as u64).sum());
        let mut reader = self.original.reader(true)?.for_pass();
        let mut viewer = None;
        for (number, event) in (1..).zip(events) {
            let mut clip = self.folder.start(number, event.first.time_s)?;
            for index in frames(event) {
                if monitor.is_cancelled() {
                    return Err(Error::CANCELLED);
                }
                monitor.progress("Writing clips", done, Some(total));
                let frame = reader.read(index)?;
                let picture =
                    viewer.get_or_insert_with(|| Viewer::of(&frame.planes)).show(frame.to_image());
                clip.push(&picture.into(), [index, index + 1].map(|it| timeline.time_s(it)))?;
                done += 1;
            }
            clip.finish()?;
        }
        Ok(self.folder.finish())
    }
}
