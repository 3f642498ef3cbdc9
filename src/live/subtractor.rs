//! A frame in, its mask out.

use std::sync::Arc;

use super::ghosts::{is_ghost, paste};
use super::scene::Learning;
use super::scenes::Scenes;
use super::tuning::ghosts::MARGIN;
use crate::background::{
    Background, Estimate, FitOptions, FrameSample, Model, Split, largest_rank,
};
use crate::image::{Bounds, Format, Frame, FrameView, Planes, RleMask};
use crate::mask::{Mask, Masker};
use crate::media::{DEFAULT_FPS, resize};
use crate::rpca::{SolveOptions, load_schedule};
use crate::subtract::settings::SampleSize;
use crate::subtract::{Error, Settings, SplitFrame, SubtractError, load_model};

type Size = (usize, usize);

/// Makes each frame's mask from that frame and earlier ones, as `backplate live` does.
///
/// The same frames and settings give the same masks, on any number of threads. The background is
/// fitted again from time to time on other threads, and memory does not grow with the frames.
///
/// ```
/// use backplate::{FrameView, Settings, Subtractor};
///
/// # let level = |step: usize, at: usize| match (at % 96, at / 96) {
/// #     (x, 20..32) if (4 * step..4 * step + 12).contains(&x) => 230,
/// #     (x, y) => 40 + (x + y) as u8 / 2,
/// # };
/// # let frame = |step| (0..96 * 64).map(|at| level(step, at)).collect::<Vec<u8>>();
/// # let camera = (0..11).map(frame);
/// // `camera` gives 11 grey frames of 96×64, in which a square moves.
/// let mut subtractor = Subtractor::new(&Settings::default())?;
/// let mut objects = Vec::new();
/// for pixels in camera {
///     objects = subtractor.apply(&FrameView::grey(&pixels, 96, 64)?)?.objects();
/// }
/// assert_eq!((objects.len(), objects[0].centroid), (1, (46.0, 26.0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Subtractor {
    settings: Settings,
    scenes: Scenes,
    /// The format of a stored background, to which frames of its size are converted.
    stored: Option<Format>,
    /// With the working format and the source's size that it was made for.
    masker: Option<(Masker, (Format, Size))>,
    latest: Option<SplitFrame>,
}

impl Subtractor {
    /// Takes the settings of `backplate live`. `fps` gives the frames their times.
    pub fn new(settings: &Settings) -> Result<Self, SubtractError> {
        Self::open(settings).map_err(SubtractError)
    }

    /// Forgets all frames so far, and goes on from this background, as with the setting `model`.
    pub fn start_from(&mut self, background: &Background) {
        self.start_from_model(background.model.clone());
    }

    /// The frame's mask, which it also learns from. A frame of another size starts a new state.
    pub fn apply(&mut self, frame: &FrameView) -> Result<Mask, SubtractError> {
        let index = self.latest.as_ref().map_or(0, |latest| latest.frame.index + 1);
        let time_s = index as f64 / self.settings.input.fps.unwrap_or(DEFAULT_FPS);
        let (planes, Format { width, height, .. }) = (self.working_planes(frame), *frame.format());
        let parts = self.push(Frame { index, time_s, planes, exact: None }, (width, height));
        Ok(parts.map_err(SubtractError)?.mask.clone())
    }

    /// The latest frame beside its background.
    pub fn split(&self) -> Option<Split> {
        let SplitFrame { frame, estimate, .. } = self.latest.as_ref()?;
        Some(Split {
            frame: frame.planes.clone(),
            estimate: estimate.clone(),
            plain: self.is_plain(),
        })
    }

    /// The model as it stands, to save, or to split frames without learning from them.
    pub fn background(&self) -> Option<Background> {
        Some(Background::of(Model::clone(self.model()?), self.settings.fit.stabilize))
    }

    pub(crate) fn open(settings: &Settings) -> Result<Self, Error> {
        let scenes = Scenes::new(learning(settings)?);
        let mut subtractor =
            Self { settings: settings.clone(), scenes, stored: None, masker: None, latest: None };
        if let Some(path) = &settings.fit.model {
            subtractor.start_from_model(load_model(path)?);
        }
        Ok(subtractor)
    }

    /// From now on no frame waits for a fit, so masks depend on how long the fits take.
    pub(crate) fn never_wait(&mut self) {
        self.scenes.learning.waits_for_fits = false;
    }

    /// The mask's settings act on the next frame, and the fit's on the next fit.
    pub(crate) fn set_settings(&mut self, settings: &Settings) -> Result<(), Error> {
        let waits_for_fits = self.scenes.learning.waits_for_fits;
        self.scenes.learning = Learning { waits_for_fits, ..learning(settings)? };
        if let Some(path) =
            settings.fit.model.as_ref().filter(|&it| Some(it) != self.settings.fit.model.as_ref())
        {
            self.start_from_model(load_model(path)?);
        }
        (self.settings, self.masker) = (settings.clone(), None);
        Ok(())
    }

    /// Has the next frame start a state, unless an earlier one explains it.
    pub(crate) fn leave_state(&mut self) {
        self.scenes.leave_state();
    }

    pub(crate) fn model(&self) -> Option<&Arc<Model>> {
        self.scenes.model()
    }

    /// That of the latest frame.
    pub(crate) fn masker(&self) -> Option<&Masker> {
        self.masker.as_ref().map(|(masker, _)| masker)
    }

    /// Takes a frame at its working size. `source_size` is what it had before any scaling.
    pub(crate) fn push(
        &mut self,
        mut frame: Frame,
        source_size: (usize, usize),
    ) -> Result<&SplitFrame, Error> {
        let size = |format: &Format| (format.width, format.height);
        match (self.stored, &self.settings.fit.model) {
            (Some(like), _) if size(&like) == size(&frame.planes.format) => {
                frame.planes = frame.planes.recoded(&like)
            }
            (Some(like), path) if self.latest.is_none() => {
                let background = path.clone().unwrap_or("the background".into());
                let (expected, found) = (size(&like), size(&frame.planes.format));
                return Err(Error::OtherSize {
                    background,
                    expected,
                    input: "the source".into(),
                    found,
                });
            }
            _ => {}
        }
        let (frame, shape) = (Arc::new(frame), |frame: &Frame| (frame.planes.format, source_size));
        if self.masker.as_ref().is_none_or(|(_, made_for)| *made_for != shape(&frame)) {
            self.check_memory(&frame.planes.format)?;
            let masker = Masker::new(
                &self.settings.mask,
                &frame.planes.format,
                source_size,
                self.is_plain(),
            );
            self.masker = Some((masker, shape(&frame)));
        }
        let mut explanation = self.scenes.explain(&frame)?;
        let (mask, ghosts) = self.mask_without_ghosts(&frame.planes, &mut explanation.estimate);
        self.scenes.learn(&frame, &explanation, &mask.shape, &ghosts);
        Ok(self.latest.insert(SplitFrame { frame, estimate: explanation.estimate, mask }))
    }

    fn start_from_model(&mut self, model: Model) {
        self.stored = Some(*model.format());
        self.scenes.start_from(model.frozen().into());
        self.masker = None;
    }

    fn is_plain(&self) -> bool {
        self.settings.fit.plain || self.model().is_some_and(|model| model.is_plain())
    }

    fn working_planes(&self, frame: &FrameView) -> Planes {
        let (input, format) = (&self.settings.input, frame.format());
        let planes = match input.size.filter(|&size| size != (format.width, format.height)) {
            Some(size) => Planes::from_image(&resize(frame.to_image(), size), input.grey),
            None => frame.to_planes(),
        };
        let like = Format { colour: planes.format.colour && !input.grey, ..planes.format };
        planes.recoded(&like)
    }

    /// Also gives the ghosts, and takes them out of the frame's background.
    fn mask_without_ghosts(&self, frame: &Planes, estimate: &mut Estimate) -> (Mask, RleMask) {
        let masker = self.masker().expect("it is made before the mask");
        let mut mask = masker.mask(frame, estimate);
        let is_ghost = |it: &mut RleMask| !self.is_plain() && is_ghost(it, frame, estimate);
        let ghosts = RleMask::union(&Vec::from_iter(mask.objects.extract_if(.., is_ghost)));
        if ghosts.is_empty() {
            return (mask, ghosts);
        }
        mask.shape = mask.shape.without(&ghosts);
        let whole = Bounds::of_size(frame.format.width, frame.format.height);
        let area = ghosts.dilated(MARGIN).clipped(whole).without(&mask.shape);
        paste(frame, &area, &mut estimate.background);
        // A ghost may have taken the place of an object.
        let is_limited = self.settings.mask.max_objects.is_some();
        (if is_limited { masker.mask(frame, estimate) } else { mask }, ghosts)
    }

    /// The kept frames, and a fit of a copy of them.
    fn check_memory(&self, format: &Format) -> Result<(), Error> {
        let (fit, frames) = (&self.settings.fit, self.scenes.learning.capacity(format));
        let rank = fit.rank.unwrap_or(largest_rank(format)).min(frames);
        let fitting = FrameSample::fitting_bytes(format, frames, 0, rank, fit.solver, fit.plain);
        let (needed, budget) =
            (fitting + frames as u64 * format.bytes() as u64, self.settings.memory);
        if needed > budget {
            return Err(Error::Memory { path: "the source".into(), frames, needed, budget });
        }
        Ok(())
    }
}

fn learning(settings: &Settings) -> Result<Learning, Error> {
    let fit = &settings.fit;
    if fit.fit_on.is_some() || fit.fit_start.is_some() || fit.fit_end.is_some() {
        let advice = "a live background is learned from the frames as they come, so leave out the \
                      setting `fit-on`, the setting `fit-start` and the setting `fit-end`; to start \
                      from other footage, save its model and give that as the setting `model`";
        return Err(Error::Conflict(advice.into()));
    }
    let sample = match fit.sample {
        SampleSize::Auto => None,
        SampleSize::Frames(frames) => Some(frames),
        SampleSize::All => {
            let advice = "a live source has no end, so give the setting `sample` a number";
            return Err(Error::Conflict(advice.into()));
        }
    };
    let solve = SolveOptions {
        solver: fit.solver,
        schedule: load_schedule(&fit.schedule)?,
        iterations: fit.iterations,
        tolerance: fit.tolerance,
        params: fit.params.clone(),
        ..SolveOptions::new(1)
    };
    solve.check()?;
    let (rank, plain, stabilize) = (fit.rank, fit.plain, fit.stabilize);
    Ok(Learning {
        fit: FitOptions {
            solve,
            rank,
            plain,
            stabilize,
            absorb_after_s: None,
            segment_s: 0.0..0.0,
        },
        sample,
        span_s: fit.segment_s,
        absorb_after_s: fit.absorb_after_s.unwrap_or(f64::INFINITY),
        threads: rayon::current_num_threads(),
        waits_for_fits: true,
    })
}
