//! Scores tracks against a sequence with true ones: a folder that holds `gt.txt` or `gt/gt.txt`, and
//! its input as `input` or, as MOTChallenge has it, `img1`.

use std::path::{Path, PathBuf};

use super::identities::{HitRule, Scorer, TrackBox, TrackCounts};
use super::pass::for_each_frame;
use super::sequence::{entry_named, input_of, read_text, refuse};
use super::track_file::{TrackFile, read_tracks};
use crate::objects::{Corrections, Detections, Detector, Moment, TrackFrame, TrackPoint, Tracker};
use crate::progress::Monitor;
use crate::subtract::{Backgrounds, Clip, Error, Settings, SplitFrame, Use, despite_reindexing};
use crate::table::quoted;

#[derive(Debug, Clone)]
pub struct TrackTruth {
    sequence: PathBuf,
    frames: TrackFile,
}

#[derive(Debug, Clone, Copy)]
pub struct TrackScore {
    pub counts: TrackCounts,
    pub damaged: bool,
}

impl TrackTruth {
    /// The sequence's file of true tracks, if it has one.
    pub fn file_of(sequence: &Path) -> Option<PathBuf> {
        let nested = || entry_named(&entry_named(sequence, "gt")?, "gt.txt");
        entry_named(sequence, "gt.txt").or_else(nested)
    }

    pub fn has_masks_too(sequence: &Path) -> bool {
        entry_named(sequence, "groundtruth").is_some()
    }

    /// Takes a sequence, or the file of true tracks itself.
    pub fn open(sequence: &Path, monitor: &dyn Monitor) -> Result<Self, Error> {
        let file = if sequence.is_file() { Some(sequence.into()) } else { Self::file_of(sequence) };
        let file = file
            .ok_or_else(|| refuse(sequence, "give a folder that holds `gt.txt` or `gt/gt.txt`"))?;
        let frames = read_tracks(&file, true, monitor)?;
        if frames.is_empty() {
            return Err(refuse(
                &file,
                "it has no box to score; a 0 in the seventh column leaves a row out",
            ));
        }
        Ok(Self { sequence: sequence.into(), frames })
    }

    fn boxes(&self, frame: usize) -> &[TrackBox] {
        self.frames.get(&frame).map_or(&[], Vec::as_slice)
    }

    fn last_frame(&self) -> usize {
        self.frames.last_key_value().map_or(0, |(&last, _)| last)
    }

    /// Scores tracks that are in a file.
    pub fn score_file(
        &self,
        tracks: &Path,
        rule: HitRule,
        monitor: &dyn Monitor,
    ) -> Result<TrackScore, Error> {
        let mut found = read_tracks(tracks, false, monitor)?;
        if found.is_empty() {
            monitor.warning(&format!("{} has no tracks", tracks.display()));
        }
        self.frames.keys().for_each(|&frame| _ = found.entry(frame).or_default());
        let mut scorer = Scorer::new(rule);
        for (&frame, boxes) in &found {
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            scorer.push(self.boxes(frame), boxes);
        }
        Ok(TrackScore { counts: scorer.finish(), damaged: false })
    }

    /// Tracks the sequence's input and scores that. `is_live` does it as `backplate live` would.
    pub fn score_settings(
        &self,
        settings: &Settings,
        is_live: bool,
        rule: HitRule,
        monitor: &dyn Monitor,
    ) -> Result<TrackScore, Error> {
        let input =
            entry_named(&self.sequence, "img1").map_or_else(|| input_of(&self.sequence), Ok)?;
        let mut settings = settings.clone();
        if settings.input.fps.is_none() {
            self.set_frame_rate(&mut settings)?;
        }
        let clip = Clip::open(&input, &settings, false)?;
        despite_reindexing(|| self.score_clip(&clip, &settings, is_live, rule, monitor))
    }

    /// Takes the rate in MOTChallenge's `seqinfo.ini`, if there is one.
    fn set_frame_rate(&self, settings: &mut Settings) -> Result<(), Error> {
        let Some(path) = entry_named(&self.sequence, "seqinfo.ini") else { return Ok(()) };
        let text = read_text(&path)?;
        let mut entries = text.lines().filter_map(|line| line.split_once('='));
        let is_rate = |(key, _): &(&str, &str)| key.trim().eq_ignore_ascii_case("frameRate");
        let Some((_, rate)) = entries.find(is_rate) else { return Ok(()) };
        settings.set("fps", rate.trim()).map_err(|_| {
            let advice = "write frames a second there, such as 25, or give the setting `fps`";
            refuse(&path, format!("its frameRate is {}: {advice}", quoted(rate.trim())))
        })
    }

    fn score_clip(
        &self,
        clip: &Clip,
        settings: &Settings,
        is_live: bool,
        rule: HitRule,
        monitor: &dyn Monitor,
    ) -> Result<TrackScore, Error> {
        let untracked = |cause| Error::Track { path: clip.source().path().into(), cause };
        let tracking =
            if is_live { settings.live_track_settings() } else { settings.track_settings() };
        let mut tracker = Tracker::new(&tracking).map_err(untracked)?;
        let range = clip.range([settings.start, settings.end], ["start", "end"], monitor)?;
        if self.frames.range(range.start + 1..=range.end).next().is_none() {
            return Err(refuse(&self.sequence, "no frame has ground truth with its number"));
        }
        if settings.end.is_none() && self.last_frame() > range.end {
            let (name, last, frames) = (self.sequence.display(), self.last_frame(), range.end);
            monitor.warning(&format!(
                "{name}: the truth goes on to frame {last}, and only the input's {frames} are scored"
            ));
        }

        let (format, source_size) = (clip.format(), clip.source().info().source_size);
        let detector = Detector::new(&tracking, (format.width, format.height), source_size);
        let detect = |SplitFrame { frame, estimate, mask }| {
            let moment = Moment { index: frame.index, time_s: frame.time_s };
            Ok((moment, detector.detect(&frame.planes, &estimate, &mask)))
        };
        let (mut scorer, mut corrections) =
            (Scorer::new(rule), Corrections::new(&settings.results.swaps));
        let mut score = |mut frame: TrackFrame| {
            corrections.apply(&mut frame).iter().for_each(|warning| monitor.warning(warning));
            let boxes: Vec<_> = frame.points.iter().map(box_of).collect();
            scorer.push(self.boxes(frame.moment.index + 1), &boxes);
        };
        let take = |(moment, detections): (Moment, Detections)| {
            tracker.push(moment, detections).map_err(untracked)?.into_iter().for_each(&mut score);
            Ok(())
        };
        let fit = || Backgrounds::new(clip, settings, Use::OnePass, monitor);
        let backgrounds = (!is_live).then(fit).transpose()?;
        let damaged =
            for_each_frame(clip, backgrounds.as_ref(), range, settings, monitor, detect, take)?;
        tracker.finish().into_iter().for_each(score);
        Ok(TrackScore { counts: scorer.finish(), damaged })
    }
}

fn box_of(point: &TrackPoint) -> TrackBox {
    let TrackPoint { track, x, y, left, top, width, height, .. } = *point;
    TrackBox { track: track as i64, centre: [x, y], corner: [left, top], size: [width, height] }
}
