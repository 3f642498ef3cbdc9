//! How long each place was covered by a body.

use super::clock::Clock;
use super::tuning::HEAT_CELLS;
use super::{Sheet, TrackFrame};
use crate::image::Grid;

/// A body is taken as a disc of its area around its centre.
#[derive(Debug, Clone)]
pub struct HeatMap {
    pub sheet: Sheet,
    /// The side of a cell, in the sheet's pixels.
    cell: f64,
    /// Each cell's seconds less those of the cell to its left, so that a body costs two sums a row.
    steps: Grid<f64>,
    clock: Clock,
}

impl HeatMap {
    pub fn new(sheet: Sheet, fps: f64) -> Self {
        let (width, height) = sheet.size;
        let cell = (width.max(height) as f64 / HEAT_CELLS).max(1.0);
        let [width, height] = [width, height].map(|side| (side as f64 / cell).ceil() as usize);
        Self { sheet, cell, steps: Grid::filled(width, height, 0.0), clock: Clock::new(fps) }
    }

    pub fn push(&mut self, frame: &TrackFrame) {
        let period_s = self.clock.tick(frame.moment.time_s);
        if !self.sheet.takes(frame) {
            return;
        }
        for point in &frame.points {
            let radius = (point.area / std::f64::consts::PI).sqrt();
            let [across, down] =
                (self.sheet.zoom * radius / self.cell).map(|half| half.max(1.0)).into();
            let [x, y] = (self.sheet.drawn(point.scene) / self.cell).into();
            for row in
                (y - down).round() as usize..self.steps.height.min((y + down).round() as usize)
            {
                let half = across * (1.0 - ((row as f64 + 0.5 - y) / down).powi(2)).max(0.0).sqrt();
                for (edge, step) in [(x - half, period_s), (x + half, -period_s)] {
                    if let Some(cell) = self.steps.row_mut(row).get_mut(edge.round() as usize) {
                        *cell += step;
                    }
                }
            }
        }
    }

    /// The time of one frame.
    pub fn period_s(&self) -> f64 {
        self.clock.usual_period_s
    }

    /// For each cell of a grid that covers the sheet.
    pub fn seconds(&self) -> Grid<f32> {
        let sums = self.steps.values.chunks(self.steps.width).flat_map(|steps| {
            steps.iter().scan(0.0, |sum, step| {
                *sum += step;
                Some(sum.max(0.0) as f32)
            })
        });
        self.steps.with(sums.collect())
    }
}
