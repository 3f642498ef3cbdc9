//! The main job, on frames that the caller supplies.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::export::{Listener, Recorder, TrackRow, export_to};
use super::settings::Position;
use super::{
    Backgrounds, Clip, Error, Output, Report, Settings, SubtractError, Targets, Use, budget,
};
use crate::background::{Background, BackgroundError, BackgroundSettings};
use crate::image::{FrameView, Pixels};
use crate::mask::Mask;
use crate::media::{Source, SuppliedFrames};
use crate::objects::{Moment, TrackPoint};
use crate::progress::Monitor;

/// Frames that the caller supplies by index, from memory or from a decoder of its own.
///
/// Its results equal those of `backplate subtract` on a folder of the same pictures, at any length.
/// The work runs on rayon's current pool.
///
/// ```
/// use backplate::{Pixels, Recording, Settings, Silent};
///
/// // A square of 12×12 pixels that moves over a ramp.
/// let level = |step: usize, at: usize| match (at % 96, at / 96) {
///     (x, 20..32) if (4 * step..4 * step + 12).contains(&x) => 230,
///     (x, y) => 40 + (x + y) as u8 / 2,
/// };
/// let recording = Recording::new(20, (96, 64), move |step| {
///     std::io::Result::Ok(Pixels::Grey8((0..96 * 64).map(|at| level(step, at)).collect()))
/// });
///
/// let mut centres = Vec::new();
/// recording.masks(&Settings::default(), &Silent, |_, mask| centres.push(mask.objects()[0].centroid))?;
/// assert_eq!(centres[10], (46.0, 26.0));
/// # Ok::<(), backplate::SubtractError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Recording {
    frames: SuppliedFrames,
    targets: Targets,
}

impl Recording {
    /// `count` frames of `size`, which is width and height, with one kind of pixel. The setting
    /// `fps` gives their rate.
    ///
    /// `read` gives the frame at an index, from 0, and is called on any thread, but never twice at
    /// once. Each fit reads its sample, and a pass reads the frames in order. Few are held at a time.
    pub fn new<E: Display>(
        count: usize,
        size: (usize, usize),
        mut read: impl FnMut(usize) -> Result<Pixels, E> + Send + 'static,
    ) -> Self {
        let read =
            Arc::new(Mutex::new(move |index| read(index).map_err(|cause| cause.to_string())));
        Self { frames: SuppliedFrames { count, size, read }, targets: Targets::default() }
    }

    /// Adds a file for [`masks`](Self::masks) and [`tracks`](Self::tracks) to write as they go.
    pub fn output(mut self, output: Output, target: impl AsRef<Path>) -> Self {
        self.targets.paths.insert(output, target.as_ref().into());
        self
    }

    /// Whether existing outputs may be replaced.
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.targets.overwrite = overwrite;
        self
    }

    /// Gives `take` each frame's index and mask, in order.
    pub fn masks(
        &self,
        settings: &Settings,
        monitor: &dyn Monitor,
        take: impl FnMut(usize, &Mask),
    ) -> Result<Report, SubtractError> {
        self.run(settings, monitor, &mut MaskListener(take))
    }

    /// Gives `take` each track's point in each frame, in order of time. Its lengths are in pixels,
    /// whatever the setting `scale` says.
    pub fn tracks(
        &self,
        settings: &Settings,
        monitor: &dyn Monitor,
        mut take: impl FnMut(Moment, &TrackPoint),
    ) -> Result<Report, SubtractError> {
        self.track_rows(settings, monitor, |row| take(row.moment, &row.point))
    }

    pub(crate) fn track_rows(
        &self,
        settings: &Settings,
        monitor: &dyn Monitor,
        take: impl FnMut(&TrackRow),
    ) -> Result<Report, SubtractError> {
        self.run(settings, monitor, &mut TrackListener(take))
    }

    /// One model for all the frames, or for those that the settings say to fit on.
    pub fn background(
        &self,
        settings: &Settings,
        monitor: &dyn Monitor,
    ) -> Result<Background, SubtractError> {
        let mut settings = settings.clone();
        if settings.fit.model.is_none() {
            settings.fit.fit_start.get_or_insert(Position::Frame(1));
        }
        let blend = self.backgrounds(&settings, monitor).and_then(|all| all.at(0, monitor));
        let model = blend.map_err(SubtractError)?.still_model().cloned().ok_or_else(|| {
            let advice = "the camera moves, so no one model serves its frames; fit a stretch in \
                          which it is still, or change the setting `camera` to static";
            SubtractError(Error::Conflict(advice.into()))
        })?;
        Ok(Background::of(Arc::unwrap_or_clone(model), settings.fit.stabilize))
    }

    fn run(
        &self,
        settings: &Settings,
        monitor: &dyn Monitor,
        listener: &mut dyn Listener,
    ) -> Result<Report, SubtractError> {
        let recorder = Recorder::start(monitor);
        self.backgrounds(settings, &recorder)
            .and_then(|all| export_to(&all, settings, &self.targets, &recorder, listener))
            .map_err(SubtractError)
    }

    fn backgrounds(
        &self,
        settings: &Settings,
        monitor: &dyn Monitor,
    ) -> Result<Backgrounds, Error> {
        let open = |options: &_| Source::supplied(&self.frames, options);
        let clip = Clip::open_with(open, settings, self.targets.show_source())?;
        Backgrounds::new(&clip, settings, Use::OnePass, monitor)
    }
}

struct MaskListener<F>(F);

impl<F: FnMut(usize, &Mask)> Listener for MaskListener<F> {
    fn frame(&mut self, index: usize, mask: &Mask) {
        self.0(index, mask);
    }
}

struct TrackListener<F>(F);

impl<F: FnMut(&TrackRow)> Listener for TrackListener<F> {
    fn wants_tracks(&self) -> bool {
        true
    }

    fn track_row(&mut self, row: &TrackRow) {
        self.0(row);
    }
}

impl Background {
    /// Fits a sample of `frames`, which must be in order of time. The work runs on rayon's current
    /// pool.
    pub fn fit(
        frames: &[FrameView],
        settings: &BackgroundSettings,
        monitor: &dyn Monitor,
    ) -> Result<Self, BackgroundError> {
        let format = frames.first().ok_or(BackgroundError::NoFrames)?.format();
        let count = settings.sample.unwrap_or_else(|| budget::default_sample(frames.len(), format));
        Self::fit_sample(frames, count, settings, monitor)
    }
}
