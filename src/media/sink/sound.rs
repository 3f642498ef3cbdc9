//! A recording's sound, as packets to copy into clips.

use std::path::Path;

use ffmpeg_next::codec::{self, Id};
use ffmpeg_next::format::context::{Input, Output};
use ffmpeg_next::{Error, Packet, Rational, encoder, media};

use crate::media::video::ffi;

/// After this many errors with no packet between them, the rest of the sound is given up.
const MOST_ERRORS_IN_A_ROW: usize = 1000;

/// Reads forwards only.
pub struct Sound {
    input: Input,
    stream: usize,
    pub tick: Rational,
    /// The time of the first picture, in the file's own clock.
    origin_s: f64,
    /// A packet that was read too early.
    held: Option<Packet>,
    /// The stamp of the latest packet. One that does not follow it is dropped, as muxers refuse it.
    latest: Option<i64>,
}

impl Sound {
    /// `None` if the file has none.
    pub fn open(path: &Path) -> Option<Self> {
        let mut input = ffi::open_input(path).ok()?;
        ffi::probe_streams(&mut input).ok()?;
        let (video, sound) =
            [media::Type::Video, media::Type::Audio].map(|it| input.streams().best(it)).into();
        let (video, sound) = (video?, sound?);
        let start = Some(video.start_time()).filter(|&it| it != ffmpeg_next::ffi::AV_NOPTS_VALUE);
        let origin_s = start.unwrap_or(0) as f64 * f64::from(video.time_base());
        let (stream, tick) = (sound.index(), sound.time_base());
        Some(Self { input, stream, tick, origin_s, held: None, latest: None })
    }

    fn parameters(&self) -> codec::Parameters {
        self.input.stream(self.stream).expect("streams are never removed").parameters()
    }

    pub fn codec_name(&self) -> &'static str {
        self.parameters().id().name()
    }

    /// Whether players expect it in an MP4 file. Matroska takes nearly all others.
    pub fn suits_mp4(&self) -> bool {
        matches!(self.parameters().id(), Id::AAC | Id::MP3 | Id::AC3 | Id::EAC3 | Id::ALAC)
    }

    pub fn add_stream_to(&self, output: &mut Output) -> Result<(), Error> {
        let mut stream = output.add_stream(encoder::find(Id::None))?;
        stream.set_parameters(self.parameters());
        stream.set_time_base(self.tick);
        // The source's tag for the codec may mean nothing in another kind of file.
        ffi::describe(&mut stream, Rational::new(0, 1), None);
        Ok(())
    }

    /// The next packet whose middle lies between these times, with its stamps counted from the first.
    pub fn next_within(&mut self, [start_s, end_s]: [f64; 2]) -> Option<Packet> {
        let tick_s = f64::from(self.tick);
        loop {
            let mut packet = self.held.take().or_else(|| self.read())?;
            let stamp = packet.pts()?;
            let middle_s = (stamp as f64 + packet.duration() as f64 / 2.0) * tick_s - self.origin_s;
            if middle_s >= end_s {
                self.held = Some(packet);
                return None;
            } else if middle_s >= start_s {
                let stamp =
                    stamp.saturating_sub(((start_s + self.origin_s) / tick_s).round() as i64);
                packet.set_pts(Some(stamp));
                packet.set_dts(Some(stamp));
                packet.set_position(-1);
                return Some(packet);
            }
        }
    }

    fn read(&mut self) -> Option<Packet> {
        let mut errors = 0;
        while errors < MOST_ERRORS_IN_A_ROW {
            let mut packet = Packet::empty();
            match packet.read(&mut self.input) {
                Ok(())
                    if packet.stream() == self.stream
                        && packet.size() > 0
                        && packet.pts() > self.latest =>
                {
                    self.latest = packet.pts();
                    return Some(packet);
                }
                Ok(()) => {}
                Err(Error::Eof) => break,
                Err(_) => errors += 1,
            }
        }
        None
    }
}
