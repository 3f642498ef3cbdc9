//! The small pictures on which the camera is followed.

use super::flow::Template;
use super::homography::Homography;
use super::locate::{Witnesses, agreement, anywhere, near, rim_stays};
use super::picture::halved;
use super::reduction::Reduction;
use super::scene::SceneMap;
use super::tiles::Tiles;
use super::tuning::route::{PIXELS, RESTING_STEP, REUNION_SUPPORT, SURE_SUPPORT};
use super::tuning::stretches::LEAST_CREEP;
use crate::image::{Grid, Planes};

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

    /// Where `frame` lies in the scene of `first`, if the camera has surely turned between them.
    pub fn turned_view(&self, first: &Planes, frame: &Planes) -> Option<SceneMap> {
        if Tiles::of(self, first).are_in_place(&Tiles::of(self, frame)) {
            return None;
        }
        let (template, first) = (Template::new(&self.thumbnail(frame))?, self.thumbnail(first));
        let locate = |guess| self.locate(&template, &first, guess, REUNION_SUPPORT);
        let (pose, _) = locate(Some(Homography::IDENTITY)).or_else(|| locate(None))?;
        let size = self.extent();
        (pose.travel(size) > LEAST_CREEP).then(|| self.scene_map(0, &pose, pose.focal(size)))
    }

    /// The map, if its support is at least `least`, and whether it is surely the camera's.
    /// With no guess, it searches widely.
    pub(super) fn locate(
        &self,
        template: &Template,
        other: &Grid<f32>,
        guess: Option<Homography>,
        least: f32,
    ) -> Option<(Homography, bool)> {
        let found = match guess {
            Some(guess) => near(template, other, self.between_thumbnails(&guess), least)?,
            None => anywhere(template, other, least)?,
        };
        // An object that crosses must not drag a resting camera along.
        let stayed = || {
            let witnesses = Witnesses::of(template, other, &found);
            witnesses.share(false) > witnesses.share(true) || rim_stays(&found, &witnesses)
        };
        let rests = guess.is_some_and(|it| it.travel(self.extent()) < RESTING_STEP) && stayed();
        let map = if rests { Homography::IDENTITY } else { found.map() };
        let is_sure = agreement(&found) >= SURE_SUPPORT;
        Some((map.scaled([self.thumbnail_scale() as f64; 2]), is_sure))
    }
}
