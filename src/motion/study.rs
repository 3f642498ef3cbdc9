//! A frame with what moves in it, and its split into objects and background.

use super::backdrop::Backdrop;
use super::flow::Template;
use super::layer::{Layer, MOVING};
use super::movers::Movers;
use super::odds::{Evidence, Odds};
use super::picture::{Picture, channel_of};
use super::restless::OtherTimes;
use super::route::Route;
use super::tuning::movers::MARK_GAIN;
use super::tuning::odds::MATCH_ODDS;
use crate::image::Planes;

#[derive(Debug, Clone)]
pub struct Study {
    /// Its fourth channel marks what moves.
    pub(super) picture: Picture,
    movers: Movers,
}

/// A frame of a moving camera, split. Both have the frame's size.
#[derive(Debug, Clone)]
pub struct Separation {
    pub background: Planes,
    pub odds: Odds,
}

impl Route {
    /// `None` if the frame cannot be registered. `picture_of` gives it and its neighbours.
    pub fn study<'a>(
        &self,
        index: usize,
        picture_of: impl Fn(usize) -> Option<&'a Picture>,
    ) -> Option<Study> {
        let mut picture = picture_of(index)?.clone();
        let template = Template::new(&channel_of(&picture, 0))?;
        let neighbour = |other| Some((channel_of(picture_of(other)?, 0), self.map(index, other)?));
        let movers =
            Movers::find(&template, self.neighbours(index).into_iter().filter_map(neighbour))?;
        // Widened, as flow misses the edges of objects.
        let around = Movers(movers.0.blurred(1)).enlarged((picture.width, picture.height));
        for (pixel, moves) in picture.values.iter_mut().zip(around.values) {
            pixel[3] = ((MARK_GAIN * moves).clamp(0.0, 1.0) * MOVING) as i16;
        }
        self.overlay.cover(&mut picture, self.reduction.thumbnail_scale(), |pixel| {
            pixel[3] = MOVING as i16
        });
        Some(Study { picture, movers })
    }

    /// `None` if none of the frame's layers can be registered. `study_of` gives it and them.
    pub fn separate<'a>(
        &self,
        index: usize,
        frame: &Planes,
        keys: &[usize],
        study_of: impl Fn(usize) -> Option<&'a Study>,
    ) -> Option<Separation> {
        let Study { picture, movers } = study_of(index)?;
        let seen = [0, 1, 2].map(|channel| channel_of(picture, channel));
        let template = Template::new(&seen[0])?;
        let layer = |(other, weight)| {
            let (theirs, guess) = (&study_of(other)?.picture, self.map(index, other)?);
            Some((other, Layer::register(picture, &template, theirs, guess, weight)?))
        };
        let (indices, layers): (Vec<_>, Vec<_>) =
            self.layers(index, keys).into_iter().filter_map(layer).unzip();
        if layers.is_empty() {
            return None;
        }
        let backdrop = Backdrop::of(&seen, &layers);
        let moves = movers.enlarged((picture.width, picture.height));
        let others = OtherTimes { layers: &layers, indices: &indices };
        let Odds { pixels: mut odds, shadows } =
            Evidence { frame: &seen, backdrop: &backdrop, moves: &moves, others }.odds();
        self.overlay.cover(&mut odds, self.reduction.thumbnail_scale(), |odds| *odds = -MATCH_ODDS);
        let is_scenery = odds.map(|odds| (-odds).clamp(0.0, 1.0));
        Some(Separation {
            background: self.reduction.background(frame, &seen, &backdrop.channels, &is_scenery),
            odds: Odds {
                pixels: self.reduction.enlarged(&odds, 0, f32::MIN),
                shadows: self.reduction.enlarged_shape(&shadows),
            },
        })
    }
}
