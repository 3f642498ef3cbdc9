//! What the panels show, be it of a recording or of a camera.

use std::sync::Arc;

use egui::{Vec2, vec2};

use super::{Session, Shown, Stopped};
use crate::media::SourceInfo;
use crate::objects::TrackFrame;
use crate::subtract::Settings;

pub struct Stage<'a> {
    /// There is none until the source is open.
    pub geometry: Option<Geometry>,
    pub shown: Option<&'a Shown>,
    pub settings: &'a mut Settings,
    /// Those of the pinned result.
    pub pinned: Option<&'a Settings>,
    pub stopped: Option<Stopped>,
    /// Up to the frame on screen, or to a little before it for a camera.
    pub tracks: &'a [Arc<TrackFrame>],
    /// The crossings of each line up to then, in each direction.
    pub counts: Vec<[usize; 2]>,
    pub is_live: bool,
}

impl<'a> Stage<'a> {
    /// Those of the very frame on screen.
    pub fn tracks_shown(&self) -> Option<&'a TrackFrame> {
        let (shown, latest) = (self.shown?, self.tracks.last()?);
        (latest.moment.index == shown.current.frame.index).then_some(latest)
    }
}

/// The sizes of a source's pictures.
#[derive(Clone, Copy, Default)]
pub struct Geometry {
    pub pixels: Vec2,
    pub source_pixels: Vec2,
    pub aspect: f32,
}

impl Geometry {
    pub fn of(info: &SourceInfo) -> Self {
        let pixels = vec2(info.format.width as f32, info.format.height as f32);
        let source_pixels = vec2(info.source_size.0 as f32, info.source_size.1 as f32);
        Self { pixels, source_pixels, aspect: pixels.x / pixels.y * info.pixel_aspect as f32 }
    }
}

impl Session {
    pub fn stage(&mut self) -> Stage<'_> {
        let index = self.shown.as_ref().map_or(0, |shown| shown.current.frame.index);
        let findings = self.tally.findings.as_deref();
        let tracks = findings.map(|it| it.tracks_up_to(index)).unwrap_or_default();
        Stage {
            tracks,
            counts: findings
                .filter(|_| !tracks.is_empty())
                .map(|it| it.counts_up_to(index))
                .unwrap_or_default(),
            is_live: false,
            geometry: self.clip().map(|clip| Geometry::of(clip.source().info())),
            stopped: self.stopped().cloned(),
            shown: self.shown.as_ref(),
            pinned: self.pinned.as_ref().map(|(_, settings)| settings),
            settings: &mut self.history.settings,
        }
    }
}
