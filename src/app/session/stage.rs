//! What the panels show, be it of a recording or of a camera.

use egui::emath::RectTransform;
use egui::{Pos2, Rect, Vec2, vec2};

use super::{Session, Shown, Stopped};
use crate::media::SourceInfo;
use crate::subtract::Settings;

pub struct Stage<'a> {
    /// There is none until the source is open.
    pub geometry: Option<Geometry>,
    pub shown: Option<&'a Shown>,
    pub settings: &'a mut Settings,
    /// Those of the pinned result.
    pub pinned: Option<&'a Settings>,
    pub stopped: Option<Stopped>,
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

    /// From the source's pixels, in which regions are given, to the picture's place on screen.
    pub fn to_screen(self, place: Rect) -> RectTransform {
        RectTransform::from_to(Rect::from_min_size(Pos2::ZERO, self.source_pixels), place)
    }
}

impl Session {
    pub fn stage(&mut self) -> Stage<'_> {
        Stage {
            geometry: self.clip().map(|clip| Geometry::of(clip.source().info())),
            stopped: self.stopped().cloned(),
            shown: self.shown.as_ref(),
            pinned: self.pinned.as_ref().map(|(_, settings)| settings),
            settings: &mut self.history.settings,
        }
    }
}
