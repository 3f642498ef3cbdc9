//! The small pictures on which the camera is followed.

use super::flow::Template;
use super::homography::Homography;
use super::locate::{Verdicts, agreement, anywhere, near, rim_stays};
use super::picture::halved;
use super::reduction::Reduction;
use super::register::{Registration, Trust};
use super::tuning::route::{PIXELS, RESTING_STEP, SURE_SUPPORT};
use crate::image::{Grid, Planes};

/// Where one thumbnail lies in another.
pub struct Located {
    /// Between the pictures.
    pub map: Homography,
    /// Whether that is surely the camera's motion.
    pub is_sure: bool,
    pub found: Registration,
}

/// They are a reduction's pictures, halved if those are large. Maps are still between the pictures.
impl Reduction {
    /// A picture's pixels along the side of a thumbnail's.
    pub(super) fn thumbnail_scale(&self) -> usize {
        if self.size().0 * self.size().1 > PIXELS { 2 } else { 1 }
    }

    pub(super) fn thumbnail(&self, frame: &Planes) -> Grid<f32> {
        let luma = self.channel(frame, 0);
        if self.thumbnail_scale() > 1 { halved(&luma) } else { luma }
    }

    pub(super) fn between_thumbnails(&self, map: &Homography) -> Homography {
        map.scaled([1.0 / self.thumbnail_scale() as f64; 2])
    }

    /// `None` if the support is under `least`. With no guess, it searches widely.
    pub(super) fn locate(
        &self,
        template: &Template,
        other: &Grid<f32>,
        guess: Option<(Homography, Trust)>,
        least: f32,
    ) -> Option<Located> {
        let found = match guess {
            Some((guess, trust)) => {
                near(template, other, self.between_thumbnails(&guess), least, trust)?
            }
            None => anywhere(template, other, least)?,
        };
        // An object that crosses must not drag a resting camera along.
        let stayed = || {
            let verdicts = Verdicts::of(template, other, &found);
            verdicts.share(false) > verdicts.share(true) || rim_stays(&found, &verdicts)
        };
        let rests =
            guess.is_some_and(|(it, _)| it.travel(self.extent()) < RESTING_STEP) && stayed();
        let map = if rests { Homography::IDENTITY } else { found.map() };
        let is_sure = agreement(&found) >= SURE_SUPPORT;
        Some(Located { map: map.scaled([self.thumbnail_scale() as f64; 2]), is_sure, found })
    }
}
