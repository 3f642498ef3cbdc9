//! Reaching any frame of a video, with exactly the picture that decoding from the start gives.

use std::sync::Arc;

use ffmpeg_next::codec::Id;

use super::convert::Converter;
use super::decode::{Checks, Decoder};
use super::demux::Demuxer;
use super::probe::Video;
use super::scan::Map;
use crate::media::MediaError;
use crate::media::index::{Access, Cursor, Picture};

/// Under this many bits a pixel, a frame takes less time to decode than to split.
const LIGHT_BITS_PER_PIXEL: f64 = 0.1;

pub struct VideoCursor {
    video: Arc<Video>,
    map: Arc<Map>,
    access: Access,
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

fn decoder_for(
    video: &Video,
    map: &Map,
    access: Access,
    demuxer: &Demuxer,
) -> Result<Decoder, MediaError> {
    let (width, height) = video.info.source_size;
    let bits = 8.0 * map.marks.iter().map(|mark| mark.size()).sum::<usize>() as f64;
    let is_light = bits < LIGHT_BITS_PER_PIXEL * (width * height * map.marks.len()) as f64
        && video.info.format.pixels() >= width * height;
    let threads = if map.has_errors {
        1
    } else if access.is_pass && is_light {
        // Threads that wait on one another add a third to the work of decoding.
        access.threads.div_ceil(2)
    } else {
        access.threads
    };
    // A map that was not made by decoding holds only until the first error.
    let checks = if map.checksums.is_none() { Checks::Strict } else { Checks::Lenient };
    Decoder::open(demuxer, threads, checks)
}

impl VideoCursor {
    pub fn open(video: Arc<Video>, map: Arc<Map>, access: Access) -> Result<Self, MediaError> {
        let demuxer = Demuxer::open(&video.path)?;
        Ok(Self {
            decoder: decoder_for(&video, &map, access, &demuxer)?,
            converter: video.converter(access.exact),
            bad_entries: vec![false; map.entries.len()],
            entry: Some(0),
            next: 0,
            is_new: true,
            video,
            map,
            access,
            demuxer,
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
            // A flushed decoder keeps some state, which could change the first frames.
            self.decoder = decoder_for(&self.video, &self.map, self.access, &self.demuxer)?;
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
        // These codecs reliably mark the frames on which no other depends.
        let may_skip = is_predicted && matches!(self.video.codec, Id::H264 | Id::MPEG2VIDEO);
        let frame_of =
            |packet: usize| map.frames.get(packet).copied().flatten().map(|it| it as usize);
        let first = map.entries[entry].0;
        self.is_new = false;
        while self.next <= index {
            let mut is_in_step = true;
            let has_frame = self.decoder.advance_with(&mut self.demuxer, |number, packet| {
                is_in_step &= map.marks.get(number).is_none_or(|mark| mark.size() == packet.size());
                !may_skip || frame_of(number).is_none_or(|frame| frame >= index)
            });
            if !has_frame || (is_predicted && (self.decoder.has_errors() || !is_in_step)) {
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
