//! A frame in, its mask out.

use std::sync::Arc;

use super::camera::{CameraFollower, View};
use super::learning::Learning;
use super::scenes::Scenes;
use super::vetting::{Found, vetted_mask};
use crate::background::{Background, Estimate, Model, Split};
use crate::image::{Format, Frame, FrameView, Planes};
use crate::mask::{Mask, Masker};
use crate::media::{DEFAULT_FPS, resize};
use crate::subtract::settings::Camera;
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
    camera: Option<CameraFollower>,
    latest: Option<Arc<SplitFrame>>,
}

impl Subtractor {
    /// Takes the settings of `backplate live`. `fps` gives the frames their times. Those that choose
    /// or describe outputs, such as `start` and `every`, do nothing here.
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
        let SplitFrame { frame, estimate, .. } = self.latest.as_deref()?;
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
        let scenes = Scenes::new(Learning::of(settings)?);
        let mut subtractor = Self {
            settings: settings.clone(),
            scenes,
            stored: None,
            masker: None,
            camera: None,
            latest: None,
        };
        if let Some(path) = &settings.fit.model {
            subtractor.start_from_model(load_model(path)?);
        }
        Ok(subtractor)
    }

    /// From now on a model takes over when its fit is done, so masks depend on how long that takes.
    pub(crate) fn never_wait(&mut self) {
        self.scenes.learning.waits_for_fits = false;
    }

    /// The mask's settings act on the next frame, and the fit's on the next fit.
    pub(crate) fn set_settings(&mut self, settings: &Settings) -> Result<(), Error> {
        let waits_for_fits = self.scenes.learning.waits_for_fits;
        self.scenes.learning = Learning { waits_for_fits, ..Learning::of(settings)? };
        if let Some(path) =
            settings.fit.model.as_ref().filter(|&it| Some(it) != self.settings.fit.model.as_ref())
        {
            self.start_from_model(load_model(path)?);
        }
        self.camera.take_if(|_| settings.fit.camera != self.settings.fit.camera);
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
    ) -> Result<Arc<SplitFrame>, Error> {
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
            self.scenes.learning.check_memory(&frame.planes.format, self.settings.memory)?;
            let masker = Masker::new(
                &self.settings.mask,
                &frame.planes.format,
                source_size,
                self.is_plain(),
            );
            self.masker = Some((masker, shape(&frame)));
        }
        let view = self.follow_camera(&frame);
        if view.has_arrived {
            self.scenes.leave_state();
        }
        let (estimate, mask) = self.split_and_learn(&frame, view)?;
        Ok(Arc::clone(self.latest.insert(SplitFrame { frame, estimate, mask }.into())))
    }

    fn follow_camera(&mut self, frame: &Arc<Frame>) -> View {
        if !self.settings.fit.may_follow() || self.stored.is_some() {
            return View::default();
        }
        self.camera.take_if(|camera| camera.format != frame.planes.format);
        let is_forced = self.settings.fit.camera == Camera::Moving;
        self.camera.get_or_insert_with(|| CameraFollower::new(frame, is_forced)).push(frame)
    }

    fn split_and_learn(
        &mut self,
        frame: &Arc<Frame>,
        view: View,
    ) -> Result<(Estimate, Mask), Error> {
        let Some(estimate) = view.estimate else {
            let mut explanation = self.scenes.explain(frame)?;
            explanation.estimate.scene = view.scene;
            let (mask, found) = self.still_mask(&frame.planes, &mut explanation.estimate);
            self.scenes.learn(frame, &explanation, found);
            return Ok((explanation.estimate, mask));
        };
        if !view.is_travelling || self.model().is_none() {
            let explanation = self.scenes.explain(frame)?;
            self.scenes.learn(frame, &explanation, Found::default());
        }
        let mask =
            self.masker().expect("it is made before the mask").mask(&frame.planes, &estimate);
        Ok((estimate, mask))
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

    fn still_mask(&self, frame: &Planes, estimate: &mut Estimate) -> (Mask, Found) {
        let masker = self.masker().expect("it is made before the mask");
        if self.is_plain() {
            return (masker.mask(frame, estimate), Found::default());
        }
        vetted_mask(masker, frame, estimate, self.settings.mask.max_objects.is_some())
    }
}
