//! Finds the empty scene, and what covers it in each sampled frame.

use rayon::prelude::*;

use super::crowd::behind_crowd;
use super::ghosts::remove_ghosts;
use super::light::Light;
use super::plate::{Plate, RestingFrames};
use super::quantiles::median_grid;
use super::shadows::{ShadowCandidate, shadow_candidates};
use super::thumbnail::Thumbnail;
use super::tuning::plate::{MISLEADING_SHARE, UNRECOGNISED_SHARE};
use super::tuning::sampling::FRAMES_IN_MEDIAN;
use crate::image::{Bounds, RleMask};

/// A sampled frame, taken apart into light and objects.
pub struct Observation {
    pub light: Light,
    /// The frame in the plate's light.
    pub relit: Thumbnail,
    /// The cells that objects cover.
    pub covered: RleMask,
    /// False if it is too unlike the plate for `covered` to mean anything.
    pub recognised: bool,
    /// For each object, what may be its shadow.
    pub shadows: Vec<Option<ShadowCandidate>>,
}

/// `frames` are in order of time. The first guess comes from those marked as `own`; the others
/// are context, and only help to find ghosts.
pub fn find_empty_scene(
    frames: &[&Thumbnail],
    own: &[bool],
    times_s: &[f64],
) -> (Plate, Vec<Observation>) {
    let relight = |plate: &Thumbnail| -> (Vec<Light>, Vec<Thumbnail>) {
        let explain = |frame: &&Thumbnail| {
            let light = Light::estimate(frame, plate);
            let relit = light.undo(frame, plate);
            (light, relit)
        };
        frames.par_iter().map(explain).unzip()
    };
    let median = median_picture(&own_among(frames.iter().copied(), own));
    let crowd = behind_crowd(&own_among(frames.iter().copied(), own), &median);
    let median = crowd.as_ref().unwrap_or(&median);
    let (mut lights, mut relit) = relight(median);
    let mut resting = RestingFrames::of(own_among(&relit, own));
    let mut plate = Plate::first_guess(&resting);
    let whole = Bounds::of_size(plate.picture.width(), plate.picture.height());
    let rebuilt = match &crowd {
        Some(scene) => {
            plate.picture.clone_from(scene);
            RleMask::rectangle(whole)
        }
        None => remove_ghosts(&mut plate, &relit, &time_shares(times_s)),
    };

    let cells = plate.picture.cells() as f32;
    if RleMask::union(&plate.blobs(median)).area() as f32 > MISLEADING_SHARE * cells {
        drop(resting);
        relit.clear();
        (lights, relit) = relight(&plate.picture);
        resting = RestingFrames::of(own_among(&relit, own));
    }
    plate.tolerate_scenery(&resting, &rebuilt);

    let observation = |(light, relit): (Light, Thumbnail)| {
        let blobs = plate.blobs(&relit);
        let (found, shadows) =
            (RleMask::union(&blobs), shadow_candidates(&blobs, &relit, &plate.picture));
        let recognised = (found.area() as f32) < UNRECOGNISED_SHARE * cells;
        // Generous, since a missed part of an object is worse than hidden scenery. But in a
        // crowd the gaps are all that is ever seen.
        let covered = match crowd {
            None => found.closed(3).with_small_holes_filled(0.5).dilated(1).clipped(whole),
            Some(_) => found,
        };
        Observation { light, relit, covered, recognised, shadows }
    };
    let observations = lights.into_par_iter().zip(relit).map(observation).collect();
    (plate, observations)
}

fn own_among<'a>(
    frames: impl IntoIterator<Item = &'a Thumbnail>,
    own: &[bool],
) -> Vec<&'a Thumbnail> {
    frames.into_iter().zip(own).filter(|(_, own)| **own).map(|(frame, _)| frame).collect()
}

fn median_picture(frames: &[&Thumbnail]) -> Thumbnail {
    let some = frames.iter().step_by(frames.len().div_ceil(FRAMES_IN_MEDIAN));
    let channel =
        |c: usize| median_grid(&some.clone().map(|frame| &frame.channels[c]).collect::<Vec<_>>());
    Thumbnail { channels: std::array::from_fn(channel) }
}

/// The time that each frame stands for, with a mean of 1.
fn time_shares(times_s: &[f64]) -> Vec<f32> {
    let last = times_s.len() - 1;
    let span = |frame: usize| {
        (times_s[(frame + 1).min(last)] - times_s[frame.saturating_sub(1)]).max(1e-6)
    };
    let mean = (0..=last).map(span).sum::<f64>() / times_s.len() as f64;
    (0..=last).map(|frame| (span(frame) / mean) as f32).collect()
}
