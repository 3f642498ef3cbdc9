//! Sees through a crowd of like objects, such as bees on a comb.
//!
//! Where they cover the scene for most of the time, the median is their colour, and they have no
//! outline in it. But that colour comes and goes everywhere, while what shows in the gaps is the same
//! each time, and differs from place to place.

use rayon::prelude::*;

use super::ghosts::median_colour;
use super::levels::scattered;
use super::thumbnail::Thumbnail;
use super::tuning::crowd::{
    CANDIDATES, FEWEST_VISITS, LEAST_SHARE, PROBES, STEADY_SHARE, TOLERANCE,
};

type Colour = [f32; 3];

/// The scene behind a crowd, if one fills most of the picture. `frames` are in order of time.
pub fn behind_crowd(frames: &[&Thumbnail], median: &Thumbnail) -> Option<Thumbnail> {
    let probes = Vec::from_iter(scattered(median.cells(), PROBES, 0));
    let crowd = commonest(&Vec::from_iter(probes.iter().map(|&cell| median.colour(cell))))?;
    let course = |cell: usize| Vec::from_iter(frames.iter().map(|frame| frame.colour(cell)));

    let courses = probes.iter().map(|&cell| course(cell)).filter(|it| is_crowded(it, crowd));
    let gaps = Vec::from_iter(courses.filter_map(|course| colour_in_gaps(&course, crowd)));
    // On a plain floor the commonest colour is the floor's, and the other is that of like objects.
    let pairs = gaps.iter().zip(gaps.iter().cycle().skip(gaps.len() / 2));
    let varied = pairs.filter(|(a, b)| !are_alike(**a, **b)).count();
    (2 * gaps.len() > probes.len() && 2 * varied > gaps.len()).then(|| {
        let behind = |cell| colour_in_gaps(&course(cell), crowd).unwrap_or(median.colour(cell));
        let colours: Vec<Colour> = (0..median.cells()).into_par_iter().map(behind).collect();
        let mut scene = median.clone();
        (0..).zip(colours).for_each(|(cell, colour)| scene.set_colour(cell, colour));
        scene
    })
}

/// The squared distance, in tolerances.
fn distance(a: Colour, b: Colour) -> f32 {
    (0..3).map(|channel| ((a[channel] - b[channel]) / TOLERANCE[channel]).powi(2)).sum()
}

fn are_alike(a: Colour, b: Colour) -> bool {
    distance(a, b) <= 1.0
}

fn commonest(colours: &[Colour]) -> Option<Colour> {
    let like = |colour: Colour| colours.iter().copied().filter(move |&it| are_alike(it, colour));
    let candidates = colours.iter().step_by(colours.len().div_ceil(CANDIDATES));
    candidates.max_by_key(|&&colour| like(colour).count()).map(|&it| median_colour(like(it)))
}

/// What a cell shows when it is not of the crowd's colour. A cell at an object's rim is a mixture,
/// so only the half that is least like the crowd counts.
fn colour_in_gaps(course: &[Colour], crowd: Colour) -> Option<Colour> {
    let mut gaps = Vec::from_iter(course.iter().copied().filter(|&it| !are_alike(it, crowd)));
    gaps.sort_unstable_by(|a, b| distance(*a, crowd).total_cmp(&distance(*b, crowd)));
    (gaps.len() > 1).then(|| median_colour(gaps[gaps.len() / 2..].iter().copied()))
}

/// Whether a cell keeps changing between the crowd's colour and one other, far from it.
fn is_crowded(course: &[Colour], crowd: Colour) -> bool {
    let count = |colour| course.iter().filter(|&&it| are_alike(it, colour)).count() as f32;
    let visits = course.windows(2).filter(|it| !are_alike(it[0], crowd) && are_alike(it[1], crowd));
    let (covered, frames) = (count(crowd), course.len() as f32);
    visits.count() >= FEWEST_VISITS
        && covered.min(frames - covered) > LEAST_SHARE * frames
        && colour_in_gaps(course, crowd).is_some_and(|behind| {
            distance(behind, crowd) > 9.0 && count(behind) > STEADY_SHARE * (frames - covered)
        })
}
