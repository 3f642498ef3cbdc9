//! The pass over a sequence's input, which makes the masks that are scored or tracked.

use std::ops::Range;

use crate::live::replay;
use crate::progress::Monitor;
use crate::subtract::export::{warn_if_damaged, warn_of_damage};
use crate::subtract::{Backgrounds, Clip, Error, Settings, SplitFrame};

/// Gives each frame to `work` on any thread, and its results to `take` in order. With no
/// `backgrounds`, the masks are live ones. Returns whether the footage is damaged.
pub fn for_each_frame<T: Send>(
    clip: &Clip,
    backgrounds: Option<&Backgrounds>,
    range: Range<usize>,
    settings: &Settings,
    monitor: &dyn Monitor,
    work: impl Fn(SplitFrame) -> Result<T, Error> + Sync,
    mut take: impl FnMut(T) -> Result<(), Error>,
) -> Result<bool, Error> {
    let is_damaged = if let Some(backgrounds) = backgrounds {
        let masker = backgrounds.masker(&settings.mask);
        backgrounds.for_each_frame(range, &masker, monitor, |parts, _| work(parts), take)?;
        warn_of_damage(backgrounds, monitor)
    } else {
        replay(clip, range, settings, monitor, |parts| take(work(parts)?))?;
        warn_if_damaged(clip.source(), monitor)
    };
    clip.source().check_unchanged()?;
    Ok(is_damaged)
}
