//! Between the source's pixels, in which regions, lines and tracks are given, and the screen.

use egui::emath::RectTransform;
use egui::{Pos2, Rect, pos2};

use crate::app::session::{Geometry, Shown};
use crate::mask::Region;
use crate::motion::SceneMap;

/// In the source's pixels.
pub type Point = [f64; 2];

#[derive(Clone, Copy)]
pub struct Projection {
    to_screen: RectTransform,
    /// While the camera moves, points are those of the scene.
    scene: Option<SceneMap>,
}

pub fn distance(from: Point, to: Point) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

impl Projection {
    /// The whole picture lies at `place`.
    pub fn new(geometry: Geometry, place: Rect, shown: Option<&Shown>) -> Self {
        let picture = Rect::from_min_size(Pos2::ZERO, geometry.source_pixels);
        let scene = shown.and_then(|shown| shown.current.fitted.as_ref()?.parts.estimate.scene);
        let to_source = geometry.source_pixels / geometry.pixels;
        let scene = scene.map(|scene| scene.scaled((to_source.x.into(), to_source.y.into())));
        Self { to_screen: RectTransform::from_to(picture, place), scene }
    }

    /// For points of the frame itself.
    pub fn in_frame(self) -> Self {
        Self { scene: None, ..self }
    }

    /// For regions and lines. They hold to the first frame's scene, or else to the frame.
    pub fn of_shapes(self) -> Self {
        Self { scene: self.scene.filter(|scene| scene.number == 0), ..self }
    }

    pub fn place(self) -> Rect {
        *self.to_screen.to()
    }

    /// Points on screen to a pixel of the source.
    pub fn magnification(self) -> f32 {
        self.to_screen.scale().x
    }

    pub fn screen(self, point: Point) -> Pos2 {
        /// For what lies behind the camera.
        const FAR_OFF: Point = [-1e5; 2];
        let [x, y] = self.scene.map_or(point, |scene| scene.to_frame(point).unwrap_or(FAR_OFF));
        self.to_screen * pos2(x as f32, y as f32)
    }

    /// The nearest corner of a pixel of the picture.
    pub fn source(self, place: Pos2) -> Point {
        let point = self.to_screen.inverse().transform_pos_clamped(place);
        let point = [point.x, point.y].map(f64::from);
        self.scene.map_or(point, |scene| scene.to_scene(point)).map(f64::round)
    }

    /// A polygon's corners, or enough points of a circle.
    pub fn outline(self, region: &Region) -> Vec<Pos2> {
        let (Some(radius), [centre]) = (region.radius, &region.points[..]) else {
            return region.points.iter().map(|&point| self.screen(point)).collect();
        };
        let on_screen = radius * f64::from(self.magnification());
        let sides = (6.0 * on_screen.sqrt()).clamp(12.0, 256.0) as usize;
        let on_rim = |side: usize| {
            let (down, across) = (std::f64::consts::TAU * side as f64 / sides as f64).sin_cos();
            self.screen([centre[0] + radius * across, centre[1] + radius * down])
        };
        (0..sides).map(on_rim).collect()
    }
}
