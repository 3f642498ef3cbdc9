//! The live masks of a recording, with no outputs.

use std::ops::Range;

use super::subtractor::Subtractor;
use crate::progress::Monitor;
use crate::subtract::{Clip, Error, Settings, SplitFrame};

/// Learns from all frames up to the end of `range`, and gives those within it to `take`.
pub fn replay(
    clip: &Clip,
    range: Range<usize>,
    settings: &Settings,
    monitor: &dyn Monitor,
    mut take: impl FnMut(SplitFrame) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut subtractor, source) = (Subtractor::open(settings)?, clip.source());
    let mut reader = source.reader(false)?.for_pass();
    for index in 0..range.end {
        if monitor.is_cancelled() {
            return Err(Error::CANCELLED);
        }
        monitor.progress("Making masks", index as u64, Some(range.end as u64));
        let parts = subtractor.push(reader.read(index)?, source.info().source_size)?;
        if range.contains(&index) {
            take(SplitFrame::clone(&parts))?;
        }
    }
    Ok(())
}
