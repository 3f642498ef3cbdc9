//! Makes a fit's sample, and carries over what lies behind the objects that rest.
//!
//! An animal can rest for longer than frames are kept. The fit then gets a few pictures of the scene
//! without it as context, and judges between the two as it does for a recording.

use super::history::Kept;
use super::patch::{paste, with_margin};
use super::tuning::prior::{PICTURES, RESTING_SHARE, WEIGHT};
use crate::background::FrameSample;
use crate::image::{Format, Grid, Planes, RleMask};

/// `background` is that of the latest frame. It is believed only behind sure objects: being smooth,
/// it would otherwise win over any real picture of leaves or water, and never be corrected.
pub fn sample_behind_objects(kept: &[Kept], background: &Planes) -> FrameSample {
    let resting = with_margin(&resting(kept, &background.format), &background.format);
    let emptied = |number: usize| {
        let mut picture = kept[number * (kept.len() - 1) / (PICTURES - 1)].frame.planes.clone();
        paste(background, &resting, &mut picture);
        picture
    };
    let pictures = if resting.is_empty() { 0 } else { PICTURES };
    sample(kept, &Vec::from_iter((0..pictures).map(emptied)))
}

/// A fit weighs each frame by the time to its neighbours. Frames stand in for seconds here, and
/// the context is spread over a long time before the first.
pub fn sample(kept: &[Kept], context: &[Planes]) -> FrameSample {
    let mut sample = FrameSample::new(kept[0].frame.planes.format, kept.len(), context.len());
    let time = |it: &Kept| (it.clock.frames - kept[0].clock.frames) as f64;
    for (column, it) in kept.iter().enumerate() {
        sample.set_planes(column, &it.frame.planes, (context.len() + column, time(it)));
    }
    let before = WEIGHT * (time(&kept[kept.len() - 1]) + 1.0);
    for (number, picture) in context.iter().enumerate() {
        let time = -1.0 - before * (1.0 - number as f64 / (PICTURES - 1) as f64);
        sample.set_planes(kept.len() + number, picture, (number, time));
    }
    sample
}

fn resting(kept: &[Kept], format: &Format) -> RleMask {
    let mut counts = Grid::filled(format.width, format.height, 0_u16);
    for run in kept.iter().flat_map(|it| it.objects.runs()) {
        counts.values[run.span(format.width)].iter_mut().for_each(|it| *it = it.saturating_add(1));
    }
    let most = (RESTING_SHARE * kept.len() as f64) as u16;
    RleMask::select(&counts, |count| count > most)
}
