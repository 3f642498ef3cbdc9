//! Video files, through FFmpeg.
//!
//! Packets are numbered as they are stored, and each frame is known by its packet's number, so
//! that nothing rests on timestamps being present or right.

mod connect;
mod container;
mod convert;
mod cursor;
mod decode;
mod demux;
pub mod ffi;
mod probe;
mod scan;
mod stream;
mod turn;

use std::path::Path;
use std::sync::Arc;

use super::index::{Footage, Index, Opened, Picture, Scan};
use super::{MediaError, ReadOptions};
pub use connect::cameras;
use cursor::VideoCursor;
use probe::Video;
pub use stream::Stream;

pub fn open(path: &Path, options: &ReadOptions) -> Result<Opened, MediaError> {
    let video = Video::probe(path, options)?;
    let info = video.info.clone();
    Ok((Arc::new(video), info))
}

impl Footage for Video {
    fn index(self: Arc<Self>, thorough: bool, scan: &Scan) -> Result<Index, MediaError> {
        let map = Arc::new(scan::map(&self, thorough, scan)?);
        Ok(Index {
            timeline: Arc::clone(&map.timeline),
            units: Arc::clone(&map.packets),
            damage: map.damage.clone(),
            thorough: map.checksums.is_some(),
            open_cursor: Box::new(move |access| {
                Ok(Box::new(VideoCursor::open(Arc::clone(&self), Arc::clone(&map), access)?))
            }),
        })
    }

    fn first(&self, exact: bool) -> Result<Picture, MediaError> {
        self.converter(exact).convert(&self.first)
    }
}
