//! Scores masks against the pictures in a sequence's folder `groundtruth`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use image::{DynamicImage, GrayImage, Rgb, RgbImage};
use rayon::prelude::*;

use super::pass::for_each_frame;
use super::sequence::{
    entry_named, input_of, is_input, last_number, numbered_images, refuse, scored_numbers,
};
use super::{Counts, Verdict};
use crate::media::{Prepared, Sink, SinkSpec, Stamp};
use crate::progress::Monitor;
use crate::staged::Replace;
use crate::subtract::pictures::at_size;
use crate::subtract::{
    Backgrounds, Clip, Error, Picture, Settings, SplitFrame, Use, despite_reindexing,
};

/// The ground truth of the frames that are scored, by the last number in each file's name.
#[derive(Debug, Clone)]
pub struct Truth {
    sequence: PathBuf,
    files: BTreeMap<u64, PathBuf>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Score {
    pub counts: Counts,
    pub frames: usize,
    pub damaged: bool,
}

fn read_grey(path: &Path) -> Result<GrayImage, Error> {
    image::open(path).map(|image| image.into_luma8()).map_err(|cause| refuse(path, cause))
}

/// Another program's mask, which may hold 0 and 1 or 0 and 255, in 8 or 16 bits.
fn read_mask(path: &Path) -> Result<GrayImage, Error> {
    let mut mask = match image::open(path).map_err(|cause| refuse(path, cause))? {
        DynamicImage::ImageLuma16(deep) if deep.iter().all(|&level| level <= 255) => {
            GrayImage::from_fn(deep.width(), deep.height(), |x, y| [deep[(x, y)][0] as u8].into())
        }
        other => other.into_luma8(),
    };
    if mask.iter().all(|&level| level <= 1) {
        mask.iter_mut().for_each(|level| *level *= u8::MAX);
    }
    Ok(mask)
}

impl Truth {
    pub fn open(sequence: &Path) -> Result<Self, Error> {
        let folder = entry_named(sequence, "groundtruth");
        let folder = folder.ok_or_else(|| {
            refuse(
                sequence,
                "give a folder that holds `groundtruth` or `gt.txt`, and `input` or `input.mp4`",
            )
        })?;
        let (mut files, scored) = (numbered_images(&folder)?, scored_numbers(sequence)?);
        files.retain(|number, _| scored.contains(number));
        if files.is_empty() {
            return Err(refuse(
                &folder,
                "it has no numbered image in the scored range; check temporalROI.txt",
            ));
        }
        Ok(Self { sequence: sequence.into(), files })
    }

    /// The truth that lies beside a recording, if it is the input of a sequence.
    pub fn beside(input: &Path) -> Option<Self> {
        is_input(input).then(|| Self::open(crate::staged::parent_of(input)).ok())?
    }

    /// Scores another program's masks. Levels above 127 are foreground, which leaves out the
    /// shadows that OpenCV marks.
    pub fn score_files(&self, masks: &Path, monitor: &dyn Monitor) -> Result<Score, Error> {
        let files = numbered_images(masks)?;
        let counts_of = |(number, truth): (&u64, &PathBuf)| {
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            let missing = || {
                refuse(
                    masks,
                    format!("it has no mask with the number {number}, which is a scored frame"),
                )
            };
            let mask = read_mask(files.get(number).ok_or_else(missing)?)?;
            let truth = read_grey(truth)?;
            if mask.dimensions() != truth.dimensions() {
                let (width, height) = truth.dimensions();
                return Err(refuse(
                    &files[number],
                    format!("its size is not the ground truth's {width}×{height}"),
                ));
            }
            Ok(Counts::of(&verdicts(&truth, &mask)))
        };
        let counts =
            self.files.par_iter().map(counts_of).try_reduce(Counts::default, |a, b| Ok(a + b))?;
        Ok(Score { counts, frames: self.files.len(), damaged: false })
    }

    /// Makes the masks of the sequence's input and scores them. `errors` gets a picture of each
    /// scored frame's errors. `is_live` makes them from past frames alone.
    pub fn score_settings(
        &self,
        settings: &Settings,
        is_live: bool,
        errors: Option<(&Path, &Replace)>,
        monitor: &dyn Monitor,
    ) -> Result<Score, Error> {
        let clip = Clip::open(&input_of(&self.sequence)?, settings, false)?;
        despite_reindexing(|| {
            if is_live {
                return self.score_masks(&clip, None, settings, errors, monitor);
            }
            let backgrounds = Backgrounds::new(&clip, settings, Use::OnePass, monitor)?;
            self.score(&backgrounds, settings, errors, monitor)
        })
    }

    pub fn score(
        &self,
        backgrounds: &Backgrounds,
        settings: &Settings,
        errors: Option<(&Path, &Replace)>,
        monitor: &dyn Monitor,
    ) -> Result<Score, Error> {
        self.score_masks(backgrounds.clip(), Some(backgrounds), settings, errors, monitor)
    }

    /// With no `backgrounds`, the masks are live ones.
    fn score_masks(
        &self,
        clip: &Clip,
        backgrounds: Option<&Backgrounds>,
        settings: &Settings,
        errors: Option<(&Path, &Replace)>,
        monitor: &dyn Monitor,
    ) -> Result<Score, Error> {
        let truth_of = |index: usize| {
            let name = clip.source().frame_name(index);
            self.files.get(&name.as_deref().map_or(Some(index as u64 + 1), last_number)?)
        };
        // Frames with no truth are read too, so that `eval` warns of all that `subtract` would.
        let range = clip.range([settings.start, settings.end], ["start", "end"], monitor)?;
        let frames = range.clone().filter(|&index| truth_of(index).is_some()).count();
        if frames == 0 {
            return Err(refuse(&self.sequence, "no frame has ground truth with its number"));
        }

        let (width, height) = clip.source().info().source_size;
        let spec = SinkSpec {
            width: 2 * width,
            height,
            color: image::ColorType::Rgb8,
            fps: clip.source().info().fps,
            pixel_aspect: 1.0,
            frames,
        };
        let sink =
            errors.map(|(target, replace)| Sink::create(target, &spec, replace)).transpose()?;
        let size = (width as u32, height as u32);
        let judge = |parts: SplitFrame| {
            let (index, time_s) = (parts.frame.index, parts.frame.time_s);
            let Some(path) = truth_of(index) else { return Ok(None) };
            let verdicts = judged(&parts, path, size)?;
            let draw = |sink: &Sink| {
                let frame = parts.for_viewing(parts.original());
                let picture = error_picture(&at_size(frame, size), &verdicts);
                let stamp = Stamp { index, time_s, name: clip.source().frame_name(index) };
                sink.prepare(&stamp, &picture.into())
            };
            Ok(Some((Counts::of(&verdicts), sink.as_ref().map(draw).transpose()?)))
        };
        let mut score = Score::default();
        let take = |result: Option<(Counts, Option<Prepared>)>| {
            let Some((counts, picture)) = result else { return Ok(()) };
            (score.counts, score.frames) = (score.counts + counts, score.frames + 1);
            Ok(sink.iter().zip(picture).try_for_each(|(sink, picture)| sink.push(picture))?)
        };
        let damaged = for_each_frame(clip, backgrounds, range, settings, monitor, judge, take)?;
        if let Some(sink) = sink {
            sink.finish()?.commit()?;
        }
        if score.frames < self.files.len() && settings.start.is_none() && settings.end.is_none() {
            monitor.warning(&format!(
                "{}: only {} of the {} frames with ground truth are in `input`, and are scored",
                self.sequence.display(),
                score.frames,
                self.files.len()
            ));
        }
        Ok(Score { damaged, ..score })
    }
}

/// Each pixel of the frame's mask, at the source's `size`, against the truth in the file at `path`.
fn judged(parts: &SplitFrame, path: &Path, size: (u32, u32)) -> Result<Vec<Verdict>, Error> {
    let truth = read_grey(path)?;
    if truth.dimensions() != size {
        return Err(refuse(path, format!("its size is not the frames' {}×{}", size.0, size.1)));
    }
    Ok(verdicts(&truth, &at_size(parts.picture(Picture::Mask).into_luma8(), size)))
}

fn verdicts(truth: &GrayImage, mask: &GrayImage) -> Vec<Verdict> {
    truth.iter().zip(mask.iter()).map(|(&truth, &level)| Verdict::of(truth, level > 127)).collect()
}

/// The frame, and beside it: white where found, red where falsely flagged, blue where missed.
fn error_picture(frame: &RgbImage, verdicts: &[Verdict]) -> RgbImage {
    let width = frame.width();
    RgbImage::from_fn(2 * width, frame.height(), |x, y| match x.checked_sub(width) {
        None => frame[(x, y)],
        Some(x) => Rgb(match verdicts[(y * width + x) as usize] {
            Verdict::Found => [255, 255, 255],
            Verdict::False => [255, 60, 40],
            Verdict::Missed => [50, 130, 255],
            Verdict::Background => [0, 0, 0],
            Verdict::NotScored => [70, 70, 70],
        }),
    })
}
