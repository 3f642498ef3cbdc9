//! The frames of one connection to a pipe, a device or an address, as they come.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use ffmpeg_next::frame::Video as RawFrame;

use super::connect::connect;
use super::convert::Converter;
use super::decode::{Checks, Decoder};
use super::demux::{Demuxer, Mark};
use super::ffi;
use super::probe::Video;
use crate::image::Frame;
use crate::media::{Damage, MediaError, Origin, ReadOptions, SourceInfo, Watchdog};

/// Pixels. Each decoding thread holds a frame back, so only larger frames get several.
const MOST_FOR_ONE_THREAD: usize = 1920 * 1088;
/// Packets that may come with no frame before that counts as a stall. It is more than any camera
/// has between two keyframes.
const MOST_PACKETS_WAITED: usize = 1000;
/// Packets whose times are kept, which is more than a decoder holds back.
const PACKETS_REMEMBERED: usize = 64;
/// Formats whose timestamps FFmpeg makes up.
const UNTIMED: [&str; 6] = ["mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc", "m4v"];
/// Seconds. A longer step in a camera's timestamps, and ten times the usual one, is a jump.
const LONGEST_STEP_S: f64 = 60.0;

pub struct Stream {
    demuxer: Demuxer,
    decoder: Decoder,
    video: Video,
    converter: Converter,
    watchdog: Arc<Watchdog>,
    /// The first frame, which was decoded for its format.
    held: Option<RawFrame>,
    /// The latest packets, by number, and when each came.
    packets: BTreeMap<usize, (Mark, Instant)>,
    /// Frames so far, and the latest one's size as it was sent.
    frames: usize,
    sent_size: (u32, u32),
    /// The latest frame's stamp in seconds, and what makes a time of that.
    clock: Option<(f64, f64)>,
    opened: Instant,
    is_real_time: bool,
}

impl Stream {
    /// Waits for the first frame. `given` are options for FFmpeg.
    pub fn open(
        origin: &Origin,
        options: &ReadOptions,
        given: &[(String, String)],
        exact: bool,
        watchdog: &Arc<Watchdog>,
    ) -> Result<Self, MediaError> {
        watchdog.feed();
        let input = connect(origin, given, options.fps, watchdog)?;
        let mut demuxer = Demuxer::of_input(&origin.name(), input, Some(Arc::clone(watchdog)))?;
        let (width, height) = ffi::stream_facts(&demuxer.stream()).size;
        let threads =
            if width * height > MOST_FOR_ONE_THREAD { rayon::current_num_threads() } else { 1 };
        let mut decoder = Decoder::open(&demuxer, threads, Checks::Lenient)?;
        let mut packets = BTreeMap::new();
        if !advance(&mut decoder, &mut demuxer, &mut packets, watchdog) {
            return Err(MediaError::unreadable(
                &origin.name(),
                "it sent no frame that can be decoded; check what sends it",
            ));
        }
        // A stream that is joined midway starts with packets that cannot be decoded.
        decoder.rejected = 0;
        let mut video = Video::of_first_frame(&demuxer, &mut decoder, options)?;
        let is_file = ffi::bytes_read(&demuxer.input).1.is_some();
        let held = std::mem::replace(&mut video.first, RawFrame::empty());
        Ok(Self {
            converter: video.converter(exact),
            sent_size: (held.width(), held.height()),
            held: Some(held),
            is_real_time: origin.can_reconnect() && !is_file,
            watchdog: Arc::clone(watchdog),
            opened: Instant::now(),
            clock: None,
            frames: 0,
            demuxer,
            decoder,
            video,
            packets,
        })
    }

    pub fn info(&self) -> &SourceInfo {
        &self.video.info
    }

    /// Whether frames come at their own pace, and not as they are asked for. A file on a web server
    /// can wait.
    pub fn is_real_time(&self) -> bool {
        self.is_real_time
    }

    /// The latest frame's width and height, as it was sent. All are scaled to the working size.
    pub fn sent_size(&self) -> (usize, usize) {
        (self.sent_size.0 as usize, self.sent_size.1 as usize)
    }

    /// The next frame, numbered and timed from this connection's first. `None` is the end, or a stall.
    pub fn read(&mut self) -> Result<Option<Frame>, MediaError> {
        let Self { decoder, demuxer, packets, watchdog, .. } = self;
        let held = self.held.take();
        if held.is_none() && !advance(decoder, demuxer, packets, watchdog) {
            return Ok(None);
        }
        let raw = held.as_ref().unwrap_or(&decoder.frame);
        let (planes, exact) = self.converter.convert(raw)?;
        (self.sent_size, self.frames) = ((raw.width(), raw.height()), self.frames + 1);
        let label = raw.pts().and_then(|label| usize::try_from(label).ok());
        let time_s = self.time_s(label.and_then(|label| self.stamp_s(label)));
        Ok(Some(Frame { index: self.frames - 1, time_s, planes, exact }))
    }

    /// What was wrong with it so far.
    pub fn damage(&self) -> Option<Damage> {
        let (read, _) = ffi::bytes_read(&self.demuxer.input);
        let packets_end = self.packets.last_key_value().map_or(0, |(_, (mark, _))| mark.end());
        let is_cut = match self.demuxer.input.format().name() {
            "yuv4mpegpipe" => packets_end < read,
            "mpegts" => [188, 192, 204].iter().all(|size| read % size != 0),
            _ => false,
        };
        let damage = Damage {
            incomplete: is_cut || self.demuxer.met_errors || self.watchdog.has_timed_out(),
            frames_read: self.frames,
            frames_lost: self.decoder.rejected,
            frames_flawed: self.decoder.flawed,
            first_lost_file: None,
        };
        Some(damage).filter(Damage::is_any)
    }

    fn stamp_s(&self, packet: usize) -> Option<f64> {
        let (mark, came) = self.packets.get(&packet)?;
        match UNTIMED.contains(&self.demuxer.input.format().name()) {
            true if self.is_real_time => {
                Some(came.saturating_duration_since(self.opened).as_secs_f64())
            }
            true => None,
            false => Some(mark.pts()? as f64 * self.video.tick_s),
        }
    }

    /// Where a stamp is missing or jumps, time goes on at the usual rate.
    fn time_s(&mut self, stamp_s: Option<f64>) -> f64 {
        let period_s = self.video.info.fps.recip();
        let (before_s, offset_s) = self.clock.unwrap_or((0.0, -stamp_s.unwrap_or(0.0)));
        let stamp_s = stamp_s.unwrap_or(self.clock.map_or(0.0, |_| before_s + period_s));
        let longest_s = LONGEST_STEP_S.max(10.0 * period_s);
        let steps = 0.0..if self.is_real_time { longest_s } else { f64::INFINITY };
        let has_jumped = self.clock.is_some() && !steps.contains(&(stamp_s - before_s));
        let offset_s = if has_jumped { offset_s + before_s + period_s - stamp_s } else { offset_s };
        self.clock = Some((stamp_s, offset_s));
        stamp_s + offset_s
    }
}

fn advance(
    decoder: &mut Decoder,
    demuxer: &mut Demuxer,
    packets: &mut BTreeMap<usize, (Mark, Instant)>,
    watchdog: &Watchdog,
) -> bool {
    let patience = demuxer.position + MOST_PACKETS_WAITED;
    watchdog.feed();
    decoder.advance_with(demuxer, |number, packet| {
        if number < patience {
            watchdog.feed();
        }
        packets.insert(number, (Mark::of(packet), Instant::now()));
        if packets.len() > PACKETS_REMEMBERED {
            packets.pop_first();
        }
        true
    })
}
