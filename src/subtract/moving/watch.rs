//! Looks in a segment's sample for signs that the camera moves, or has turned.

use std::ops::Range;
use std::sync::Arc;

use crate::background::{FrameSample, Model, reduction_for};
use crate::motion::{Lookout, SceneMap, turned};
use crate::progress::Monitor;
use crate::subtract::clip::Keep;
use crate::subtract::{Clip, Error};

/// Frames between two that are shown. Closer ones add cost, and tell no more.
const GAPS: std::ops::RangeInclusive<usize> = 4..=12;
/// The frames that are shown of a segment, within those gaps.
const FRAMES: usize = 30;

/// Whether there is reason to follow the camera through `frames`, of which `sample` is taken. The
/// lookout may ask for a few others.
pub fn suspects_motion(
    clip: &Clip,
    frames: Range<usize>,
    sample: &FrameSample,
    monitor: &dyn Monitor,
) -> Result<bool, Error> {
    let gap = (frames.len() / FRAMES).clamp(*GAPS.start(), *GAPS.end());
    let (mut reader, mut due) = (clip.reader()?, frames.start);
    let first = sample.frame(0).planes;
    let mut lookout = Lookout::new(reduction_for(&first.format, &first.samples).0);
    let indices = Vec::from_iter(sample.own_indices());
    for (column, &index) in indices.iter().enumerate() {
        if index < due {
            continue;
        }
        lookout.see(&Arc::new(sample.frame(column)));
        let next = indices.get(column + 1).copied().unwrap_or(frames.end);
        while let Some(wish) = lookout.wish().filter(|&wish| wish < next) {
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            lookout.see(&reader.read(wish, Keep::Sampled)?);
        }
        due = lookout.wish().unwrap_or(index + gap);
    }
    Ok(lookout.suspects())
}

/// Where a still camera's `model` lies in the first frame's scene, if the camera has turned since and
/// still shows part of that view.
pub fn turned_view(clip: &Clip, model: &Model) -> Result<Option<SceneMap>, Error> {
    let first = &clip.reader()?.read(0, Keep::No)?.planes;
    Ok(turned(reduction_for(&first.format, &first.samples).0, first, &model.plate()))
}
