//! The zoom and pan that all panels share.

use egui::{Pos2, Rect, Vec2, vec2};

use super::layout::fitted;

#[derive(Debug, Clone, Copy)]
pub struct Zoom {
    /// 1 fits the picture to its panel.
    factor: f32,
    /// The point in the middle of each panel. The picture spans 0 to 1 each way.
    centre: Vec2,
}

impl Default for Zoom {
    fn default() -> Self {
        Self { factor: 1.0, centre: Vec2::splat(0.5) }
    }
}

impl Zoom {
    pub fn is_fitted(&self) -> bool {
        self.factor == 1.0
    }

    /// Where the whole picture lies. It leaves no margin that it could fill.
    pub fn place(&self, panel: Rect, aspect: f32) -> Rect {
        let size = self.factor * fitted(panel.size(), aspect);
        let reach = (panel.size() / size / 2.0).min(Vec2::splat(0.5));
        let centre = self.centre.clamp(reach, Vec2::splat(1.0) - reach);
        Rect::from_min_size(panel.center() - centre * size, size)
    }

    /// Keeps the point under `anchor` in place. The picture is `columns` wide.
    pub fn zoom_at(&mut self, by: f32, anchor: Pos2, panel: Rect, aspect: f32, columns: f32) {
        /// A panel always shows a few pixels.
        const FEWEST_ACROSS: f32 = 8.0;
        let before = self.place(panel, aspect);
        let point = (anchor - before.min) / before.size();
        let actual_size = columns / before.width() * self.factor;
        let least = if by < 1.0 && self.factor > 1.0 { 1.0 } else { (actual_size / 4.0).min(1.0) };
        let least = if actual_size < 1.0 { least } else { 1.0 };
        self.factor = (self.factor * by).clamp(least, (columns / FEWEST_ACROSS).max(1.0));
        self.centre = point + (panel.center() - anchor) / self.place(panel, aspect).size();
    }

    pub fn pan(&mut self, by: Vec2, panel: Rect, aspect: f32) {
        let place = self.place(panel, aspect);
        self.centre = (panel.center() - place.min - by) / place.size();
        self.centre = self.centre.clamp(Vec2::ZERO, vec2(1.0, 1.0));
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn zooming_holds_the_point_under_the_pointer_and_panning_stops_at_the_edge() {
        let panel = Rect::from_min_size(pos2(100.0, 0.0), vec2(400.0, 200.0));
        let mut zoom = Zoom::default();
        zoom.zoom_at(4.0, pos2(200.0, 150.0), panel, 2.0, 1000.0);
        assert_eq!(zoom.place(panel, 2.0).lerp_inside(vec2(0.25, 0.75)), pos2(200.0, 150.0));
        zoom.pan(vec2(1e4, 1e4), panel, 2.0);
        assert_eq!(zoom.place(panel, 2.0), Rect::from_min_size(panel.min, vec2(1600.0, 800.0)));
        zoom.zoom_at(0.01, panel.center(), panel, 2.0, 1000.0);
        assert_eq!(zoom.place(panel, 2.0), panel);
    }
}
