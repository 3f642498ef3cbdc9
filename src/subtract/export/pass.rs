//! The pass over a recording's frames, which feeds all outputs.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::Recorder;
use super::frames::{Encoded, FrameWriter};
use super::rows::{Observation, Observer, Row, RowQueue};
use super::space::check_pace;
use super::writers::{Files, Writers};
use crate::media::{Source, Stamp};
use crate::objects::TrackError;
use crate::subtract::frames::StageTimes;
use crate::subtract::{Backgrounds, Error, ModelBlend, SplitFrame};

pub struct Pass<'a> {
    pub backgrounds: &'a Backgrounds,
    pub range: Range<usize>,
    pub every: usize,
    /// One frame in this many is split: 1, or `every` if nothing needs the others.
    pub step: usize,
    pub observer: Observer<'a>,
    pub monitor: &'a Recorder<'a>,
}

impl Pass<'_> {
    /// Writes the pictures and the rows, and gives each row to `see` as well.
    pub fn run(
        &self,
        writers: &mut Writers,
        queue: &mut RowQueue,
        mut see: impl FnMut(&Row),
    ) -> Result<StageTimes, Error> {
        let Self { backgrounds, ref range, every, step, ref observer, monitor } = *self;
        let (Writers { pictures, files, .. }, source) = (writers, backgrounds.clip().source());
        let on_any_thread = |parts: SplitFrame, background: &ModelBlend| {
            let (index, time_s) = (parts.frame.index, parts.frame.time_s);
            let stamp = Stamp { index, time_s, name: source.frame_name(index) };
            let wanted = pictures.iter().filter(|_| (index - range.start).is_multiple_of(every));
            let encode = |(_, writer): &(_, FrameWriter)| writer.encode(&stamp, &parts, background);
            let encoded = wanted.map(encode).collect::<Result<Vec<_>, _>>()?;
            let distances = background.distances(&parts.frame);
            Ok((encoded, observer.observe(parts, distances)))
        };
        let mut write = |rows: Vec<Row>, files: &mut Files| {
            rows.iter().inspect(|row| see(row)).try_for_each(|row| files.push(row))
        };
        let in_order = |(encoded, next): (Vec<Encoded>, Observation)| {
            let place = next.row.moment.index - range.start;
            if place.is_multiple_of(every) {
                let done = place / every + 1;
                let is_again = monitor.pictures.fetch_max(done, Relaxed) >= done;
                pictures
                    .iter()
                    .zip(encoded)
                    .try_for_each(|((_, writer), it)| writer.push(it, is_again))?;
                let sizes = pictures.iter().map(|(path, writer)| (*path, writer.size()));
                check_pace(sizes.chain(files.sizes()), done, range.len().div_ceil(every))?;
            }
            Ok(write(queue.push(next, monitor).map_err(|it| untracked(source, it))?, files)?)
        };
        let times = backgrounds.for_each_frame(
            range.clone().step_by(step),
            observer.masker,
            monitor,
            on_any_thread,
            in_order,
        )?;
        write(queue.finish(monitor), files)?;
        Ok(times)
    }
}

pub fn untracked(source: &Source, cause: TrackError) -> Error {
    Error::Track { path: source.path().into(), cause }
}
