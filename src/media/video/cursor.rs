//! Reaching any frame of a video, with the very picture that decoding from the start gives.

use std::sync::Arc;

use ffmpeg_next::Packet;
use ffmpeg_next::codec::Id;

use super::Video;
use super::convert::Converter;
use super::decode::Decoder;
use super::demux::{Demuxer, Mark};
use super::scan::Map;
use crate::media::MediaError;
use crate::media::index::{Access, Cursor, Picture};

/// Under this many bits a pixel, a frame takes less time to decode than to split.
const LIGHT_BITS_PER_PIXEL: f64 = 0.1;

pub struct VideoCursor {
    video: Arc<Video>,
    map: Arc<Map>,
    threads: usize,
    demuxer: Demuxer,
    decoder: Decoder,
    converter: Converter,
    /// The entry at which decoding began; `None` after a failure.
    entry: Option<usize>,
    /// The frame that the decoder gives next. It holds the one before, unless it has just begun.
    next: usize,
    /// Whether the decoder has been sent no packet yet.
    is_new: bool,
    /// Entries from which a frame came out wrong.
    bad_entries: Vec<bool>,
}

fn decoding_threads(video: &Video, map: &Map, access: Access) -> usize {
    let (width, height) = video.info.source_size;
    let bits = 8.0 * map.marks.iter().map(Mark::size).sum::<usize>() as f64;
    let is_light = bits < LIGHT_BITS_PER_PIXEL * (width * height * map.marks.len()) as f64
        && video.info.format.pixels() >= width * height;
    if map.is_troubled {
        1
    } else if access.is_pass && is_light {
        // Threads that wait on one another add a third to the work of decoding.
        access.threads.div_ceil(2)
    } else {
        access.threads
    }
}

impl VideoCursor {
    pub fn open(video: Arc<Video>, map: Arc<Map>, access: Access) -> Result<Self, MediaError> {
        let threads = decoding_threads(&video, &map, access);
        let demuxer = Demuxer::open(&video.path)?;
        let decoder = Decoder::open(&video.path, &demuxer, threads)?;
        let (converter, bad_entries) =
            (video.converter(access.exact), vec![false; map.entries.len()]);
        let (entry, next, is_new) = (Some(0), 0, true);
        Ok(Self {
            video,
            map,
            threads,
            demuxer,
            decoder,
            converter,
            entry,
            next,
            is_new,
            bad_entries,
        })
    }

    /// Whether `index` is reached sooner by going on than by starting at `entry`.
    fn should_go_on(&self, index: usize, entry: usize) -> bool {
        self.entry.is_some_and(|begun| {
            let holds_it = index + 1 == self.next && self.next > self.map.entries[begun].0;
            holds_it || (self.next <= index && self.map.entries[entry].1 <= self.demuxer.position)
        })
    }

    fn begin_at(&mut self, entry: usize) -> Result<(), MediaError> {
        let (frame, packet) = self.map.entries[entry];
        self.entry = None;
        if entry == 0 {
            // Only a new decoder is sure to do as the first one did.
            self.decoder = Decoder::open(&self.video.path, &self.demuxer, self.threads)?;
        } else {
            if self.is_new {
                self.decoder.prime(&mut self.demuxer);
            }
            self.decoder.reset();
        }
        self.is_new = entry == 0;
        self.demuxer.go_to(packet, &self.map.marks, self.map.landmark)?;
        (self.entry, self.next) = (Some(entry), frame);
        Ok(())
    }

    /// Decodes up to frame `index`. False if anything on the way is not as the map says.
    fn decode_to(&mut self, index: usize) -> bool {
        let (map, Some(entry)) = (&*self.map, self.entry) else { return false };
        let is_predicted = map.checksums.is_none();
        // In these codecs a picture that says so is certain to be no other's reference.
        let may_skip = is_predicted && matches!(self.video.codec, Id::H264 | Id::MPEG2VIDEO);
        let frame_of =
            |packet: usize| map.frames.get(packet).copied().flatten().map(|it| it as usize);
        let first = map.entries[entry].0;
        self.is_new = false;
        while self.next <= index {
            let mut is_in_step = true;
            let has_frame =
                self.decoder.advance(&mut self.demuxer, &mut |number, packet: &Packet| {
                    is_in_step &=
                        map.marks.get(number).is_none_or(|mark| mark.size() == packet.size());
                    !may_skip || frame_of(number).is_none_or(|frame| frame >= index)
                });
            if !has_frame || (is_predicted && (self.decoder.is_troubled() || !is_in_step)) {
                return false;
            }
            let label = self.decoder.label();
            let has_just_sought = entry > 0 && self.next == first;
            match label.and_then(frame_of) {
                // Stored after the keyframe, shown before it, and missing their references.
                frame if has_just_sought && frame.is_none_or(|frame| frame < first) => {}
                // Some containers call every packet a keyframe.
                _ if has_just_sought && is_predicted && !self.decoder.is_intra() => return false,
                _ if !is_predicted || label == Some(map.packets[self.next]) => self.next += 1,
                Some(frame) if may_skip && (self.next..=index).contains(&frame) => {
                    self.next = frame + 1
                }
                _ => return false,
            }
        }
        // What is decoded from the start is right by definition.
        entry == 0
            || map.checksums.as_ref().is_none_or(|sums| sums[index] == self.decoder.checksum())
    }
}

impl Cursor for VideoCursor {
    fn read(&mut self, index: usize) -> Result<Option<Picture>, MediaError> {
        let mut entry = self.map.entries.partition_point(|&(frame, _)| frame <= index) - 1;
        for attempt in 0u32.. {
            entry = self.bad_entries[..=entry].iter().rposition(|is_bad| !is_bad).unwrap_or(0);
            if !self.should_go_on(index, entry) {
                self.begin_at(entry)?;
            }
            if self.decode_to(index) {
                return self.converter.convert(&self.decoder.frame).map(Some);
            }
            // A seek may be to blame, so try from further back. With no checksums to judge by, a
            // second failure is left to a thorough index.
            let begun = self.entry.take().unwrap_or(0);
            if begun == 0 || (self.map.checksums.is_none() && attempt > 0) {
                break;
            }
            entry = begun.saturating_sub(1 << attempt.min(30));
            self.bad_entries[entry + 1..=begun].fill(true);
        }
        Ok(None)
    }
}
