//! The fit of one state of a scene, and the background that it gives for a frame.

use std::borrow::Cow;
use std::sync::Arc;

use super::Levels;
use super::absorb::AbsorbedCell;
use super::align::{Camera, Reference, Stabilize};
use super::appearance::Appearance;
use super::energy::typical_energy;
use super::noise::NOISE_STEPS_PER_LEVEL;
use super::project::Projector;
use super::status::FrameStatus;
use super::subspace::{Projection, Subspace, render};
use super::swaying::Sway;
use super::thumbnail::{Plane, cell_side};
use super::tuning::blank::BLANK_CONTRAST;
use super::tuning::noise::UNSEEN_LEVELS;
use super::tuning::projection::{CHROMA_PROBES, LUMA_PROBES};
use super::tuning::states::{LEAST_CONTRAST, LEAST_EXPLAINED, NOISE_MULTIPLE};
use super::unobserved::{match_highlights, outside, spans, within_borders};
use super::warp::warp;
use crate::image::{Bounds, Depth, Format, Frame, Grid, Planes, Sample, Samples};
use crate::motion::{Odds, SceneMap};
use crate::simd::{round_small, vectorised};

/// The noise of pixels that a shake brings into view.
pub const UNSEEN_NOISE: u8 = (UNSEEN_LEVELS * NOISE_STEPS_PER_LEVEL) as u8;

/// The subspace fitted to one state, with the noise of each sample.
#[derive(Debug, Clone)]
pub struct State {
    pub(super) format: Format,
    pub(super) levels: Levels,
    pub(super) subspace: Subspace,
    pub(super) noise: Arc<Vec<u8>>,
    /// For each cell, the residual that is no sign of an object.
    pub(super) usual_energy: Arc<Grid<f32>>,
    /// Whether the background is the solver's X and no more: one set of coefficients for all
    /// planes, with no offset.
    pub(super) plain: bool,
    /// The solver's own coefficients for the frames that it saw, by rising frame index.
    pub(super) solved: Vec<(usize, Vec<f32>)>,
    pub(super) absorbed: Vec<AbsorbedCell>,
    pub(super) swaying: Vec<Sway>,
    pub(super) shadow_depth: Option<f32>,
    projectors: Vec<Projector>,
    reference: Reference,
    appearance: Arc<Appearance>,
    typical_energy: f32,
}

/// The background of one frame, in that frame's coordinates.
#[derive(Debug, Clone)]
pub struct Estimate {
    pub background: Planes,
    /// For each sample, the standard deviation in steps of [`NOISE_STEPS_PER_LEVEL`].
    pub noise: Arc<Vec<u8>>,
    /// For each cell, the residual that is no sign of an object.
    pub usual_energy: Arc<Grid<f32>>,
    pub levels: Levels,
    pub camera: Camera,
    pub status: FrameStatus,
    /// Where the frame lies in the scene, if the camera has moved.
    pub scene: Option<SceneMap>,
    /// Only a moving camera has them.
    pub odds: Option<Odds>,
    /// The share of the light that is left in hard shadows, where the scene has them.
    pub shadow_depth: Option<f32>,
}

impl State {
    pub(super) fn new(
        format: Format,
        levels: Levels,
        subspace: Subspace,
        noise: Vec<u8>,
        usual_energy: Grid<f32>,
        plain: bool,
    ) -> Self {
        let projectors = if plain {
            vec![Projector::new(
                &subspace,
                0..format.samples(),
                2 * LUMA_PROBES,
                false,
                levels.unit,
                levels.black,
            )]
        } else {
            let projector = |plane: Plane| {
                let probes = if plane.number == 0 { LUMA_PROBES } else { CHROMA_PROBES };
                Projector::new(
                    &subspace,
                    plane.range(),
                    probes,
                    true,
                    levels.unit,
                    levels.zero(plane.number),
                )
            };
            Plane::all(&format).map(projector).collect()
        };
        let usual: Vec<u16> = render(&format, &subspace, &vec![(subspace.typical.clone(), 0.0)]);
        let reference =
            Reference::new(&Plane::luma(&format).reduce(&usual, cell_side(&format), &levels));
        let noise = Arc::new(noise);
        Self {
            format,
            levels,
            subspace,
            noise,
            typical_energy: typical_energy(&usual_energy),
            usual_energy: Arc::new(usual_energy),
            plain,
            solved: Vec::new(),
            absorbed: Vec::new(),
            swaying: Vec::new(),
            shadow_depth: None,
            projectors,
            reference,
            appearance: Appearance::of(&format, &levels, &usual).into(),
        }
    }

    /// The empty scene in its usual light.
    pub fn plate(&self) -> Planes {
        let projection = vec![(self.subspace.typical.clone(), 0.0)];
        let samples = match self.format.depth {
            Depth::Eight => Samples::U8(render(&self.format, &self.subspace, &projection)),
            Depth::Sixteen => Samples::U16(render(&self.format, &self.subspace, &projection)),
        };
        Planes { format: self.format, samples }
    }

    pub fn estimate(&self, frame: &Frame, stabilize: Stabilize) -> Estimate {
        let stabilize = if self.plain { Stabilize::Off } else { stabilize };
        match &frame.planes.samples {
            Samples::U8(samples) => self.estimate_from(frame, samples, stabilize),
            Samples::U16(samples) => self.estimate_from(frame, samples, stabilize),
        }
    }

    /// How badly it explains a frame.
    pub fn misfit(&self, frame: &Frame) -> f32 {
        let of_plane = |projector: &Projector| {
            projector.misfit(&match &frame.planes.samples {
                Samples::U8(samples) => projector.read(samples),
                Samples::U16(samples) => projector.read(samples),
            })
        };
        self.projectors.iter().map(of_plane).sum()
    }

    /// The low-rank part of a frame that is not aligned, before rounding.
    pub fn exact_background(&self, frame: &Frame) -> Vec<f32> {
        let projection = match &frame.planes.samples {
            Samples::U8(samples) => self.project(frame.index, samples, None),
            Samples::U16(samples) => self.project(frame.index, samples, None),
        };
        let mut background = vec![0.0; self.format.samples()];
        for (plane, (coefficients, offset)) in
            Plane::all(&self.format).zip(projection.iter().cycle())
        {
            self.subspace.combine(
                coefficients,
                *offset,
                plane.offset,
                &mut background[plane.range()],
            );
        }
        background
    }

    fn estimate_from<T: Sample>(
        &self,
        frame: &Frame,
        samples: &[T],
        stabilize: Stabilize,
    ) -> Estimate {
        let Self { format, levels, .. } = self;
        let (luma, side) = (Plane::luma(format), cell_side(format));
        let camera = self.reference.locate(
            |x, y| luma.cell_mean(samples, x, y, side) / levels.unit,
            || luma.reduce(samples, side, levels),
            stabilize,
        );
        let aligned = camera.motion.map(|motion| warp(format, samples, &motion, None));
        let (unmoved, samples) = (samples, aligned.as_deref().unwrap_or(samples));

        let borders = |samples| (!self.plain).then(|| within_borders(format, levels, samples));
        let whole = Bounds::of_size(format.width, format.height);
        let observed = borders(unmoved).filter(|observed| *observed != whole);
        let projection =
            self.project(frame.index, samples, observed.and_then(|_| borders(samples)));
        let mut background = render(format, &self.subspace, &projection);
        for cell in &self.absorbed {
            cell.apply(format, levels, samples, frame.time_s, &mut background);
        }
        self.swaying.iter().for_each(|sway| sway.apply(format, levels, samples, &mut background));
        let mut noise = Arc::clone(&self.noise);
        if let Some(back) = camera.motion.map(|motion| motion.inverse()) {
            background = warp(format, &background, &back, None);
            noise = Arc::new(warp(format, &noise, &back, Some(UNSEEN_NOISE)));
        }
        let mut status = FrameStatus::default();
        if !self.plain {
            status = self.status(unmoved, &background, &camera);
            match_highlights(format, unmoved, &mut background);
        }
        if let Some(observed) = observed {
            for span in spans(format, &outside(format, observed)) {
                background[span.clone()].copy_from_slice(&unmoved[span]);
            }
        }
        let background = Planes { format: *format, samples: T::wrap(background) };
        Estimate {
            background,
            noise,
            usual_energy: Arc::clone(&self.usual_energy),
            levels: *levels,
            camera,
            status,
            scene: None,
            odds: None,
            shadow_depth: self.shadow_depth,
        }
    }

    fn status<T: Sample>(&self, frame: &[T], background: &[T], camera: &Camera) -> FrameStatus {
        let Self { format, levels, .. } = self;
        let [seen, empty] = [frame, background].map(|it| Appearance::of(format, levels, it));
        let noise = NOISE_MULTIPLE * self.typical_energy * levels.unit;
        // With a gain of zero, any model fits a blank frame.
        let contrast = self.appearance.contrast();
        let is_blank = contrast > LEAST_CONTRAST && empty.contrast() < BLANK_CONTRAST * contrast;
        let motion = camera.motion.unwrap_or_default().scaled(cell_side(format) as f32);
        FrameStatus {
            marked: is_blank || seen.likeness(&empty, noise) < LEAST_EXPLAINED,
            state: Some(Arc::clone(&self.appearance)),
            shift: motion.shift_at(format.width as f32 / 2.0, format.height as f32 / 2.0),
        }
    }

    /// A frame's black borders are missing entries.
    fn projectors_for(&self, observed: Option<Bounds>) -> Cow<'_, [Projector]> {
        let Some(observed) = observed else { return Cow::Borrowed(&self.projectors) };
        let observing = |(projector, plane): (&Projector, Plane)| {
            projector.observing(|position| {
                let at = position - plane.offset;
                let [x, y] =
                    [at % plane.width, at / plane.width].map(|it| (it * plane.subsampling) as i32);
                (observed.left..observed.right).contains(&x)
                    && (observed.top..observed.bottom).contains(&y)
            })
        };
        self.projectors.iter().zip(Plane::all(&self.format)).map(observing).collect()
    }

    fn project<T: Sample>(
        &self,
        index: usize,
        samples: &[T],
        observed: Option<Bounds>,
    ) -> Projection {
        if let Ok(found) = self.solved.binary_search_by_key(&index, |(index, _)| *index) {
            return vec![(self.solved[found].1.clone(), 0.0)];
        }
        let projectors = self.projectors_for(observed);
        let seen: Vec<_> = projectors.iter().map(|projector| projector.read(samples)).collect();
        let gain = if self.plain { None } else { projectors[0].gain_of_uncovered(&seen[0]) };
        let planes = projectors.iter().zip(&seen);
        planes.map(|(projector, seen)| projector.project(&self.subspace, seen, gain)).collect()
    }
}

impl Estimate {
    /// Moves `share` of the way to another model's estimate of the same frame.
    pub fn blend(&mut self, other: &Self, share: f32) {
        // A state that begins near the border of two segments may be known to only one of them.
        match (self.status.marked, other.status.marked) {
            (true, false) => return self.clone_from(other),
            (false, true) => return,
            _ => {}
        }
        match (&mut self.background.samples, &other.background.samples) {
            (Samples::U8(own), Samples::U8(other)) => blend(own, other, share),
            (Samples::U16(own), Samples::U16(other)) => blend(own, other, share),
            _ => unreachable!("a recording has one depth"),
        }
        // Each map is in its own segment's grey levels.
        let mut noise = Vec::clone(&self.noise);
        blend(&mut noise, &other.noise, share);
        self.noise = Arc::new(noise);
        self.levels.unit += (other.levels.unit - self.levels.unit) * share;
        if share > 0.5 {
            (self.shadow_depth, self.usual_energy) =
                (other.shadow_depth, Arc::clone(&other.usual_energy));
            self.status = other.status.clone();
        }
        self.camera.left_the_scene |= other.camera.left_the_scene;
    }
}

fn blend<T: Sample>(own: &mut [T], other: &[T], share: f32) {
    vectorised(
        #[inline(always)]
        || {
            for (own, &other) in own.iter_mut().zip(other) {
                let (from, to): (f32, f32) = ((*own).into(), other.into());
                *own = T::truncate(round_small(from + (to - from) * share) as u32);
            }
        },
    );
}
