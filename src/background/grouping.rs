//! Groups the sampled frames by the state of the scene: day and infrared, a lamp, another view.
//!
//! Two frames are in one state if a chain of frames links them, in which each has a good part of the
//! picture in common with the next. An object leaves such a part, and dusk makes such a chain.

use rayon::prelude::*;

use super::appearance::Appearance;
use super::levels::Levels;
use super::tuning::states::{FEWEST_FRAMES, FRAMES_COMPARED, LEAST_ALIKE, MOST_STATES};
use crate::image::{Format, Sample};

/// The columns of the sample that one state is fitted to.
pub struct Group {
    pub own: Vec<usize>,
    /// Frames from other segments or states that show the same view, in any light.
    pub context: Vec<usize>,
}

/// Groups the first `own` frames, and puts the largest group first. `noise` is in samples.
pub fn group_by_state<T: Sample>(
    format: &Format,
    levels: &Levels,
    noise: f32,
    frames: &[T],
    own: usize,
) -> Vec<Group> {
    let frames = frames.par_chunks_exact(format.samples());
    let all: Vec<_> = frames.map(|frame| Appearance::of(format, levels, frame)).collect();
    let are_alike = |a: &Appearance, b: &Appearance| a.likeness(b, noise) >= LEAST_ALIKE;

    let (mut groups, mut left) = (Vec::new(), Vec::from_iter(0..own));
    while let Some(first) = left.pop() {
        let (mut group, mut next) = (vec![first], 0);
        while let Some(&frame) = group.get(next) {
            group.extend(left.extract_if(.., |&mut other| are_alike(&all[frame], &all[other])));
            next += 1;
        }
        groups.push(group);
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let states = groups.iter().take(MOST_STATES).filter(|it| it.len() >= FEWEST_FRAMES).count();
    let strays = groups.split_off(states.max(1)).concat();
    groups[0].extend(strays);

    let is_same_view = |a: usize, b: usize| are_alike(&all[a], &all[b].lit_like(&all[a]));
    let with_context = |mut own: Vec<usize>| {
        own.sort_unstable();
        let is_context = |other: &usize| {
            let mut some = own.iter().step_by(own.len().div_ceil(FRAMES_COMPARED));
            own.binary_search(other).is_err() && some.any(|&frame| is_same_view(frame, *other))
        };
        Group { context: (0..all.len()).filter(is_context).collect(), own }
    };
    groups.into_iter().map(with_context).collect()
}
