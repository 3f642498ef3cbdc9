//! The packets of a file's video stream, numbered in the order that they are stored.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ffmpeg_next::error::EAGAIN;
use ffmpeg_next::ffi::AV_NOPTS_VALUE;
use ffmpeg_next::format::context::Input;
use ffmpeg_next::format::stream::{Disposition, Stream};
use ffmpeg_next::{Error, Packet, media};

use super::{container, ffi};
use crate::media::error::check_size;
use crate::media::{MediaError, Watchdog};

/// Reading past this many packets is taken to be cheaper than a seek.
const NEAR_PACKETS: usize = 16;
/// After this many errors with no packet between them, the rest of a file is given up.
const MOST_ERRORS_IN_A_ROW: usize = 1000;
/// Between two looks at a device that has no frame yet.
const DEVICE_POLL: Duration = Duration::from_millis(1);

/// What the index keeps of a packet.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    byte: i64,
    /// The times at which it is shown and decoded. As options they would take twice the room.
    stamps: [i64; 2],
    size: u32,
    pub is_key: bool,
    /// Needed by other frames, and not shown.
    pub is_hidden: bool,
}

impl Mark {
    pub fn of(packet: &Packet) -> Self {
        Self {
            byte: packet.position() as i64,
            stamps: [packet.pts(), packet.dts()].map(|stamp| stamp.unwrap_or(AV_NOPTS_VALUE)),
            size: packet.size() as u32,
            is_key: packet.is_key(),
            is_hidden: ffi::is_hidden(packet),
        }
    }

    pub fn pts(&self) -> Option<i64> {
        Some(self.stamps[0]).filter(|&stamp| stamp != AV_NOPTS_VALUE)
    }

    pub fn dts(&self) -> Option<i64> {
        Some(self.stamps[1]).filter(|&stamp| stamp != AV_NOPTS_VALUE)
    }

    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// Where in the file the packet ends, if it lies there in one piece.
    pub fn end(&self) -> u64 {
        self.byte.max(0) as u64 + u64::from(self.size)
    }
}

/// What tells one key packet from another after a seek, when their numbers are unknown.
#[derive(Debug, Clone, Copy)]
pub enum Landmark {
    Byte,
    Time,
}

impl Landmark {
    /// One that rises from each key packet to the next.
    pub fn choose(marks: &[Mark]) -> Option<Self> {
        [Self::Byte, Self::Time].into_iter().find(|landmark| {
            let places = marks.iter().filter(|mark| mark.is_key).map(|mark| landmark.of(mark));
            places.is_sorted_by(|a, b| a.is_some() && a < b)
        })
    }

    fn of(self, mark: &Mark) -> Option<i64> {
        match self {
            Self::Byte => Some(mark.byte).filter(|&byte| byte >= 0),
            Self::Time => mark.pts(),
        }
    }
}

pub struct Demuxer {
    pub path: PathBuf,
    pub input: Input,
    stream: usize,
    /// The number of the packet that comes next.
    pub position: usize,
    /// A packet that a seek had to read.
    held: Option<Packet>,
    /// Whether a part of the file could not be read.
    pub met_errors: bool,
    /// Where the latest packet of any stream ends.
    pub reached_s: f64,
    /// A live source has one.
    watchdog: Option<Arc<Watchdog>>,
}

fn not_video(path: &Path, cause: impl std::fmt::Display) -> MediaError {
    let reason = format!(
        "it is not a video, or its headers are damaged ({cause}); give a video, a folder of images \
         or a TIFF stack"
    );
    MediaError::unreadable(path, reason)
}

impl Demuxer {
    pub fn open(path: &Path) -> Result<Self, MediaError> {
        let input = ffi::open_input(path).map_err(|cause| {
            if !container::is_mp4_without_index(path).unwrap_or(false) {
                return not_video(path, cause);
            }
            let reason = "it was cut short before its index was written, and without that no frame \
                          can be found; copy it again, or repair it with a tool such as untrunc";
            MediaError::unreadable(path, reason)
        })?;
        // These demuxers would render a text file as a video of a terminal.
        if ["tty", "bin", "xbin", "adf", "idf"].contains(&input.format().name()) {
            return Err(not_video(path, "it looks like text"));
        }
        Self::of_input(path, input, None)
    }

    pub fn of_input(
        path: &Path,
        mut input: Input,
        watchdog: Option<Arc<Watchdog>>,
    ) -> Result<Self, MediaError> {
        // Checked before probing, which erases a size that the decoder refuses.
        let stated = best_stream(&input).and_then(|stream| input.stream(stream));
        let stated = stated.map(|stream| ffi::stream_facts(&stream).size);
        if let Some(size) = stated.filter(|size| size.0 > 0 && size.1 > 0) {
            check_size(path, size)?;
        }
        ffi::probe_streams(&mut input).map_err(|cause| not_video(path, cause))?;
        let stream = best_stream(&input).ok_or_else(|| {
            MediaError::unreadable(path, "it has no video, only sound or data; give a video file")
        })?;
        let path = path.into();
        Ok(Self {
            path,
            input,
            stream,
            position: 0,
            held: None,
            met_errors: false,
            reached_s: 0.0,
            watchdog,
        })
    }

    pub fn stream(&self) -> Stream<'_> {
        self.input.stream(self.stream).expect("streams are never removed")
    }

    /// The next packet of the video, and its number.
    pub fn next(&mut self) -> Option<(usize, Packet)> {
        let packet = self.held.take().or_else(|| self.read())?;
        self.position += 1;
        Some((self.position - 1, packet))
    }

    fn read(&mut self) -> Option<Packet> {
        let mut errors = 0;
        while errors < MOST_ERRORS_IN_A_ROW
            && !self.watchdog.as_ref().is_some_and(|it| it.gives_up())
        {
            let mut packet = Packet::empty();
            match packet.read(&mut self.input) {
                Ok(()) => {
                    if let (Some(stream), Some(stamp)) =
                        (self.input.stream(packet.stream()), packet.pts().or(packet.dts()))
                    {
                        let end = stamp as f64 + packet.duration() as f64;
                        self.reached_s = self.reached_s.max(end * f64::from(stream.time_base()));
                    }
                    // An empty packet would tell the decoder that the file has ended.
                    if packet.stream() == self.stream && packet.size() > 0 {
                        return Some(packet);
                    }
                }
                Err(Error::Eof) => break,
                Err(Error::Other { errno: EAGAIN }) if self.watchdog.is_some() => {
                    std::thread::sleep(DEVICE_POLL)
                }
                Err(cause) => {
                    self.met_errors |= cause != Error::Other { errno: EAGAIN };
                    errors += 1;
                }
            }
        }
        None
    }

    /// Makes key packet `number` the next. With no landmark, or if a seek misses, it gets there by
    /// counting from the start, which is always exact.
    pub fn go_to(
        &mut self,
        number: usize,
        marks: &[Mark],
        landmark: Option<Landmark>,
    ) -> Result<(), MediaError> {
        let is_near = (self.position..self.position + NEAR_PACKETS).contains(&number);
        if let Some(landmark) = landmark.filter(|_| !is_near && number > 0) {
            // Some demuxers land late, or lose the first packet after a seek.
            let earlier = marks[..number].iter().rposition(|mark| mark.is_key).unwrap_or(0);
            if [number, earlier].iter().any(|&aim| self.seek(&marks[aim], &marks[number], landmark))
            {
                self.position = number;
                return Ok(());
            }
            *self = Self::open(&self.path)?;
        } else if number < self.position {
            *self = Self::open(&self.path)?;
        }
        while self.position < number && self.next().is_some() {}
        Ok(())
    }

    /// Seeks to `aim` and reads on to `wanted`, which is then held.
    fn seek(&mut self, aim: &Mark, wanted: &Mark, landmark: Landmark) -> bool {
        self.held = None;
        if ffi::seek(&mut self.input, self.stream, aim.pts().or(aim.dts()), aim.byte).is_err() {
            return false;
        }
        let goal = landmark.of(wanted);
        while let Some(packet) = self.read() {
            let mark = Mark::of(&packet);
            if mark.is_key && landmark.of(&mark) >= goal {
                self.held = Some(packet);
                return goal.is_some() && landmark.of(&mark) == goal && mark.size == wanted.size;
            }
        }
        false
    }
}

/// The stream that the `ffmpeg` command takes: the default one, or else the largest. Cover art
/// does not count.
fn best_stream(input: &Input) -> Option<usize> {
    let is_video = |stream: &Stream| {
        stream.parameters().medium() == media::Type::Video
            && !stream.disposition().contains(Disposition::ATTACHED_PIC)
    };
    let rank = |stream: &Stream| {
        let (width, height) = ffi::stream_facts(stream).size;
        let bonus = if stream.disposition().contains(Disposition::DEFAULT) { 5_000_000 } else { 0 };
        std::cmp::Reverse(width * height + bonus)
    };
    input.streams().filter(is_video).min_by_key(rank).map(|stream| stream.index())
}
