//! The part of the scene that a map shows.

use super::TrackFrame;
use super::geometry::Point;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sheet {
    /// In its own pixels.
    pub size: (usize, usize),
    /// Its top left corner in the scene, in the source's pixels.
    pub corner: Point,
    /// Its own pixels in one of the source's, across and down.
    pub zoom: Point,
    /// The number of the scene, which is that of the first frame taken.
    scene: Option<usize>,
    pub has_camera_moved: bool,
}

impl Sheet {
    /// A still camera's view, at another size.
    pub fn of_view(source_size: (usize, usize), size: (usize, usize)) -> Self {
        let zoom =
            Point::new(size.0 as f64 / source_size.0 as f64, size.1 as f64 / source_size.1 as f64);
        Self { size, corner: Point::zeros(), zoom, scene: None, has_camera_moved: false }
    }

    /// A picture that starts at `corner` of this one, with `scale` of its pixels along each of its own.
    pub fn reframed(&self, size: (usize, usize), corner: Point, scale: f64) -> Self {
        let corner = self.corner + corner.component_div(&self.zoom);
        Self { size, corner, zoom: self.zoom / scale, ..*self }
    }

    /// Where a point of the scene is drawn.
    pub fn drawn(&self, point: [f64; 2]) -> Point {
        (Point::from(point) - self.corner).component_mul(&self.zoom)
    }

    /// Whether the frame is of its scene.
    pub(super) fn takes(&mut self, frame: &TrackFrame) -> bool {
        self.has_camera_moved |= frame.scene.is_some();
        let scene = frame.scene.unwrap_or(0);
        *self.scene.get_or_insert(scene) == scene
    }
}
