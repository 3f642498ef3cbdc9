//! Earlier frames of each place, against which the route's drift is taken out.

use super::flow::Template;
use super::homography::Homography;
use super::reduction::Reduction;
use super::register::Trust;
use super::tuning::route::{
    LANDMARK_OVERLAP, LANDMARK_ZOOM, MOST_DISTORTION, MOST_LANDMARKS, REUNION_SUPPORT, STEP_SUPPORT,
};
use crate::image::Grid;

/// Where a frame lies.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// The first frame of its scene.
    pub scene: usize,
    /// To that frame.
    pub pose: Homography,
}

impl Place {
    pub fn first_of(scene: usize) -> Self {
        Self { scene, pose: Homography::IDENTITY }
    }

    /// If it is in `scene`, moves it to the scene in which that one's first frame lies at `link`.
    pub fn merge(&mut self, scene: usize, link: &Self) {
        if self.scene == scene {
            *self = Self { scene: link.scene, pose: self.pose.then(&link.pose) };
        }
    }
}

#[derive(Debug, Clone)]
struct Landmark {
    place: Place,
    luma: Grid<f32>,
    /// The check that it last served.
    used: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Landmarks {
    /// Oldest first. The very first is never dropped.
    all: Vec<Landmark>,
    checks: usize,
}

impl Landmarks {
    pub fn add(&mut self, place: Place, luma: Grid<f32>) {
        self.all.push(Landmark { place, luma, used: self.checks });
        if self.all.len() > MOST_LANDMARKS {
            let idlest = (1..MOST_LANDMARKS).min_by_key(|&at| self.all[at].used);
            self.all.remove(idlest.unwrap_or(0));
        }
    }

    /// Corrects a place by the oldest landmark in view, or the newest. If both fail, the frame
    /// becomes one.
    pub fn correct(
        &mut self,
        place: &mut Place,
        template: &Template,
        trust: Trust,
        reduction: &Reduction,
    ) {
        self.checks += 1;
        let guess = |landmark: &Landmark| place.pose.then(&landmark.place.pose.inverse());
        let mut in_view = self.all.iter_mut().filter(|it| {
            it.place.scene == place.scene
                && guess(it).is_alike(reduction.extent(), LANDMARK_OVERLAP, LANDMARK_ZOOM)
        });
        let corrected =
            [in_view.next(), in_view.next_back()].into_iter().flatten().find_map(|it| {
                let map = reduction
                    .locate(template, &it.luma, Some((guess(it), trust)), STEP_SUPPORT)?
                    .map;
                it.used = self.checks;
                Some(map.then(&it.place.pose))
            });
        match corrected {
            Some(pose) => place.pose = pose,
            None => self.add(*place, template.luma().clone()),
        }
    }

    /// Looks for a frame in earlier scenes, at one landmark each time. If it is there, moves the
    /// landmarks of its own scene, and returns where that scene's first frame lies.
    pub fn rejoin(
        &mut self,
        place: &Place,
        template: &Template,
        reduction: &Reduction,
    ) -> Option<Place> {
        let earlier = Vec::from_iter(self.all.iter().filter(|it| it.place.scene < place.scene));
        let landmark = earlier[self.checks.checked_rem(earlier.len())?];
        let map = reduction.locate(template, &landmark.luma, None, REUNION_SUPPORT)?.map;
        let pose = map.then(&landmark.place.pose);
        // A scene that was left for its distortion would only be left again.
        if pose.distortion(reduction.extent()) > MOST_DISTORTION / 2.0 {
            return None;
        }
        let link = Place { scene: landmark.place.scene, pose: place.pose.inverse().then(&pose) };
        self.all.iter_mut().for_each(|it| it.place.merge(place.scene, &link));
        Some(link)
    }
}
