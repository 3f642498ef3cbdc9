//! What gives the background at one time.

use std::sync::Arc;

use super::Error;
use super::moving::{Span, Tour};
use crate::background::{Distances, Estimate, Model, Stabilize};
use crate::image::{Frame, Planes};
use crate::motion::{Panorama, SceneMap};

/// A model, two that blend, or the frames around a moving camera. As long as it is held, these stay
/// in memory and are not made again.
#[derive(Debug, Clone)]
pub struct ModelBlend(pub(super) Origin);

#[derive(Debug, Clone)]
pub(super) enum Origin {
    Still(Still),
    Moving(Arc<Span>),
}

#[derive(Debug, Clone)]
pub(super) struct Still {
    pub model: Arc<Model>,
    pub next: Option<(Arc<Model>, f32)>,
    pub stabilize: Stabilize,
    /// Where the camera stands, if it moves at other times of the segment.
    pub tour: Option<Arc<Tour>>,
    /// Where it stands throughout the segment, if it has turned before that.
    pub view: Option<SceneMap>,
}

impl ModelBlend {
    /// The model with the larger share. `None` where the camera moves.
    pub fn still_model(&self) -> Option<&Arc<Model>> {
        let Origin::Still(Still { model, next, .. }) = &self.0 else { return None };
        Some(next.as_ref().filter(|(_, share)| *share > 0.5).map_or(model, |(next, _)| next))
    }

    /// A moving camera's background has rank 1: the scene, times each frame's exposure.
    pub fn rank(&self) -> usize {
        self.still_model().map_or(1, |model| model.rank())
    }

    /// `None` unless ROBPCA fitted the model.
    pub fn distances(&self, frame: &Frame) -> Option<Distances> {
        self.still_model()?.distances(frame)
    }

    /// Whether both come of one fit.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Origin::Moving(own), Origin::Moving(other)) => Arc::ptr_eq(own, other),
            _ => {
                self.still_model().zip(other.still_model()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
            }
        }
    }

    /// The empty scene. If the camera moves in this segment, it is larger than a frame, and takes
    /// some seconds to make.
    pub fn panorama(&self) -> Result<Panorama, Error> {
        match &self.0 {
            Origin::Moving(span) => span.tour.panorama(),
            Origin::Still(Still { tour: Some(tour), .. }) => tour.panorama(),
            Origin::Still(still) => {
                let planes = self.still_model().unwrap_or(&still.model).plate();
                let corner = still.view.map_or([0.0; 2], |view| view.to_scene([0.0; 2]));
                Ok(Panorama { planes, corner, scale: 1.0 })
            }
        }
    }

    pub fn plate(&self) -> Result<Planes, Error> {
        Ok(self.panorama()?.planes)
    }

    pub fn estimate(&self, frame: &Frame) -> Estimate {
        let Still { model, next, stabilize, tour, view } = match &self.0 {
            Origin::Still(still) => still,
            Origin::Moving(span) => return span.estimate(frame),
        };
        let mut estimate = model.estimate(frame, *stabilize);
        if let Some((next, share)) = next {
            estimate.blend(&next.estimate(frame, *stabilize), *share);
        }
        estimate.scene = tour.as_ref().and_then(|tour| tour.route.scene_map(frame.index)).or(*view);
        estimate
    }

    /// The samples of a plain solve's X, before rounding.
    pub fn exact(&self, frame: &Frame) -> Option<Vec<f32>> {
        let Origin::Still(Still { model, next: None, .. }) = &self.0 else { return None };
        model.is_plain().then(|| model.exact_background(frame))
    }
}
