//! Splits the frame on screen, and redoes only the steps that a change calls for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::{DynamicImage, RgbImage};

use super::activity::FrameFigures;
use super::solution::Solution;
use crate::background::Levels;
use crate::image::{Bounds, Frame, RleMask, Samples};
use crate::mask::{Mask, MaskSettings};
use crate::subtract::clip::{ClipReader, Keep};
use crate::subtract::pictures::brightened;
use crate::subtract::{Clip, Error, ModelBlend, Picture, SplitFrame};

/// More boxes than this only hide the picture.
const MOST_BOXES: usize = 300;
/// A step back costs a seek, so this many frames before it are kept on the way.
const KEPT_BEHIND: usize = 12;

/// How far a background can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quality {
    /// From a few frames, or from another time. It is never exported.
    Rough,
    /// That of earlier settings.
    Previous,
    /// What an export would give.
    Final,
}

/// All that decides the masks of one result.
#[derive(Clone)]
pub struct Recipe {
    pub solution: Arc<Solution>,
    pub background: ModelBlend,
    pub quality: Quality,
    pub mask: MaskSettings,
}

impl Recipe {
    pub(super) fn has_background_of(&self, other: &Self) -> bool {
        self.background.is_same(&other.background) && self.quality == other.quality
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.has_background_of(other) && self.mask == other.mask
    }
}

/// A frame, and what is known of it.
#[derive(Clone)]
pub struct Split {
    pub frame: Arc<Frame>,
    pub original: Arc<DynamicImage>,
    pub fitted: Option<Arc<Fitted>>,
    pub decode_time: Duration,
}

pub struct Fitted {
    /// A camera's frame has none.
    pub recipe: Option<Recipe>,
    pub parts: SplitFrame,
    pub background: Arc<DynamicImage>,
    pub figures: Arc<FrameFigures>,
    /// Of the largest objects.
    pub boxes: Vec<Bounds>,
    pub project_time: Duration,
    pub mask_time: Duration,
}

impl Split {
    /// A camera's frames come with their background and mask.
    pub(super) fn of_camera(parts: &SplitFrame) -> Self {
        let Mask { size, shape, objects, .. } = &parts.mask;
        let fraction = shape.area() as f32 / (size.0 * size.1) as f32;
        let figures =
            FrameFigures { fraction, objects: objects.len() as u32, ..Default::default() };
        let fitted = Fitted {
            recipe: None,
            parts: parts.clone(),
            background: parts.picture(Picture::Background).into(),
            figures: figures.into(),
            boxes: boxes_of(&parts.mask),
            project_time: Duration::ZERO,
            mask_time: Duration::ZERO,
        };
        let (frame, original) = (Arc::clone(&parts.frame), parts.frame.to_image().into());
        Self { frame, original, fitted: Some(fitted.into()), decode_time: Duration::ZERO }
    }

    /// Whether both have the same frame and background and, if it matters, the same mask.
    pub(super) fn looks_like(&self, other: &Self, with_mask: bool) -> bool {
        let has_same_fit = match (&self.fitted, &other.fitted) {
            (Some(own), Some(other)) if with_mask => Arc::ptr_eq(own, other),
            (Some(own), Some(other)) => Arc::ptr_eq(&own.background, &other.background),
            (own, other) => own.is_none() && other.is_none(),
        };
        has_same_fit && Arc::ptr_eq(&self.original, &other.original)
    }

    /// Eight bits of RGB, as bright as the exports for viewing are.
    pub(super) fn viewable(&self, image: &DynamicImage) -> RgbImage {
        let planes = &self.frame.planes;
        match (&planes.samples, &self.fitted) {
            (Samples::U8(_), _) => image.to_rgb8(),
            (_, Some(fitted)) => brightened(image, &fitted.parts.estimate.levels),
            (Samples::U16(samples), None) => {
                brightened(image, &Levels::measure(&planes.format, samples))
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Splitter {
    reader: Option<ClipReader>,
    last: Option<Split>,
}

impl Splitter {
    pub fn split(
        &mut self,
        clip: &Clip,
        index: usize,
        recipe: Option<&Recipe>,
    ) -> Result<Split, Error> {
        let reader = match &mut self.reader {
            Some(reader) if reader.clip == *clip => reader,
            other => {
                self.last = None;
                other.insert(clip.reader()?)
            }
        };
        let mut split = match self.last.take() {
            Some(last) if last.frame.index == index => last,
            last => decode(reader, index, last.map(|last| last.frame.index))?,
        };
        let old = split.fitted.take();
        split.fitted = recipe.map(|recipe| match old {
            Some(old) if old.recipe.as_ref() == Some(recipe) => old,
            old => {
                let is_alike = |its: &Recipe| recipe.has_background_of(its);
                let old = old.filter(|old| old.recipe.as_ref().is_some_and(is_alike));
                Arc::new(Fitted::new(&split.frame, recipe, old.as_deref()))
            }
        });
        Ok(self.last.insert(split).clone())
    }
}

fn decode(reader: &mut ClipReader, index: usize, before: Option<usize>) -> Result<Split, Error> {
    let started = Instant::now();
    let steps_back = before.is_some_and(|before| (index..=index + KEPT_BEHIND).contains(&before));
    if steps_back && reader.clip.kept(index).is_none() {
        for earlier in index.saturating_sub(KEPT_BEHIND)..index {
            reader.read(earlier, Keep::Seen)?;
        }
    }
    let (frame, decode_time) = (reader.read(index, Keep::Seen)?, started.elapsed());
    Ok(Split { decode_time, original: Arc::new(frame.to_image()), frame, fitted: None })
}

fn boxes_of(mask: &Mask) -> Vec<Bounds> {
    mask.objects.iter().take(MOST_BOXES).map(RleMask::bounds).collect()
}

impl Fitted {
    pub fn quality(&self) -> Quality {
        self.recipe.as_ref().map_or(Quality::Final, |recipe| recipe.quality)
    }

    /// What gave the background, in a few words.
    pub fn method(&self) -> String {
        let Some(recipe) = self.recipe.as_ref().filter(|it| it.quality != Quality::Rough) else {
            return String::new();
        };
        if recipe.background.still_model().is_none() {
            return "from other frames".into();
        }
        let fit = &recipe.solution.settings.fit;
        let source = if fit.model.is_some() { "saved model" } else { fit.solver.label() };
        format!("{source}, rank {}", recipe.background.rank())
    }

    /// `old` has the same frame and background.
    fn new(frame: &Arc<Frame>, recipe: &Recipe, old: Option<&Self>) -> Self {
        let started = Instant::now();
        let estimate =
            old.map_or_else(|| recipe.background.estimate(frame), |old| old.parts.estimate.clone());
        let project_time = old.map_or(started.elapsed(), |old| old.project_time);

        let started = Instant::now();
        let masker = recipe.solution.backgrounds.masker(&recipe.mask);
        let mask = masker.mask(&frame.planes, &estimate);
        let mask_time = started.elapsed();

        let parts = SplitFrame { frame: Arc::clone(frame), estimate, mask };
        let background = old.map(|old| Arc::clone(&old.background));
        let background = background.unwrap_or_else(|| parts.picture(Picture::Background).into());
        let figures = FrameFigures::of(&parts, &recipe.background, &masker).into();
        let boxes = boxes_of(&parts.mask);
        let recipe = Some(recipe.clone());
        Self { recipe, parts, background, figures, boxes, project_time, mask_time }
    }
}
