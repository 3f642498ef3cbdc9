//! The ways that tracks took, drawn as they come, so that memory does not grow with length.

use std::collections::BTreeMap;

use super::geometry::{Point, distance_to_segment};
use super::{Sheet, TrackFrame};
use crate::image::Grid;

/// A line is one pixel wide for this many of the picture's longer side, and at least 1.5.
const PIXELS_FOR_A_WIDTH: f64 = 480.0;

/// The latest track that passed over a pixel, and how much of the pixel its line covers.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Ink {
    pub track: u32,
    pub cover: f32,
}

#[derive(Debug, Clone)]
pub struct Paths {
    pub sheet: Sheet,
    ink: Grid<Ink>,
    /// Where the line of each track in view ends, on the sheet.
    pens: BTreeMap<usize, Point>,
    /// Where each track began, on the sheet.
    starts: BTreeMap<usize, Point>,
}

impl Paths {
    pub fn new(sheet: Sheet) -> Self {
        let ink = Grid::filled(sheet.size.0, sheet.size.1, Ink::default());
        Self { sheet, ink, pens: BTreeMap::new(), starts: BTreeMap::new() }
    }

    pub fn push(&mut self, frame: &TrackFrame) {
        let before = std::mem::take(&mut self.pens);
        if !self.sheet.takes(frame) {
            return;
        }
        for point in &frame.points {
            let to = self.sheet.drawn(point.scene);
            let from = before.get(&point.track).copied();
            self.starts.entry(point.track).or_insert(to);
            // A body at rest would draw the same spot again and again.
            let still = from.filter(|from| (to - from).norm() < 1.0);
            if still.is_none() {
                self.draw([from.unwrap_or(to), to], point.track as u32);
            }
            self.pens.insert(point.track, still.unwrap_or(to));
        }
    }

    fn draw(&mut self, ends @ [from, to]: [Point; 2], track: u32) {
        let Grid { width, height, .. } = self.ink;
        let reach = (width.max(height) as f64 / PIXELS_FOR_A_WIDTH).max(1.5) / 2.0 + 0.5;
        let (low, high) = (from.inf(&to).add_scalar(-reach), from.sup(&to).add_scalar(reach + 1.0));
        for y in low.y as usize..height.min(high.y as usize) {
            for x in low.x as usize..width.min(high.x as usize) {
                let centre = Point::new(x as f64 + 0.5, y as f64 + 0.5);
                let cover = (reach - distance_to_segment(centre, ends)).min(1.0) as f32;
                let ink = &mut self.ink.row_mut(y)[x];
                if cover >= ink.cover && cover > 0.0 {
                    *ink = Ink { track, cover };
                }
            }
        }
    }

    pub fn ink(&self) -> &Grid<Ink> {
        &self.ink
    }

    /// Where each track began, on the sheet.
    pub fn starts(&self) -> &BTreeMap<usize, Point> {
        &self.starts
    }
}
