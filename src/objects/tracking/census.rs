//! How large the bodies of an arena usually are.

use super::detect::Blob;
use super::geometry::Point;
use super::tuning::census::*;

/// A slowly changing measure of the typical body. It is 0 until one is seen.
#[derive(Debug, Clone, Copy, Default)]
pub struct Typical(pub f32);

impl Typical {
    /// Zero, or no number, says that there is no body.
    pub fn see(&mut self, value: f32) {
        if value > 0.0 {
            let rate = if value > self.0 { RISE_RATE } else { FALL_RATE };
            self.0 = if self.0 > 0.0 { self.0 * (value / self.0).powf(rate) } else { value };
        }
    }
}

/// How likely a blob is to be an individual. They are all in view, so what reaches in over the edge
/// is more likely a hand, a sleeve or a reflection.
pub fn claim(blob: &Blob) -> f32 {
    blob.shape.mass * if blob.is_at_edge { EDGE_CLAIM } else { 1.0 }
}

/// The individuals of an arena in which bodies neither come nor go.
#[derive(Debug, Clone, Copy)]
pub struct Census {
    pub count: usize,
    pub mass: Typical,
    /// While all blobs are far too small: where the largest was at first, and where it is now.
    suspect: Option<[Point; 2]>,
}

impl Census {
    pub fn new(count: usize) -> Self {
        Self { count, mass: Typical::default(), suspect: None }
    }

    /// Far smaller blobs than usual are specks, and the individuals are hidden. But if the largest
    /// travels, it is an individual, and what was typical was something else, such as a hand.
    pub fn see(&mut self, blobs: &[&Blob]) {
        let mut blobs = blobs.to_vec();
        blobs.sort_by(|a, b| claim(b).total_cmp(&claim(a)));
        let shapes: Vec<_> = blobs.iter().map(|blob| &blob.shape).collect();
        let mass =
            shapes.iter().take(self.count).map(|it| it.mass).sum::<f32>() / self.count as f32;
        let suspect = self.suspect.take();
        let Some(largest) = shapes.first().filter(|_| mass < SPECK * self.mass.0) else {
            return self.mass.see(mass);
        };
        let sizes_from = |place: Point| (largest.centre - place).norm() / largest.size();
        let is_same = |&[_, last]: &[Point; 2]| sizes_from(last) < LONGEST_STEP;
        let first = suspect.filter(is_same).map_or(largest.centre, |[first, _]| first);
        if sizes_from(first) > TRAVEL {
            self.mass = Typical(mass);
        } else {
            self.suspect = Some([first, largest.centre]);
        }
    }
}
