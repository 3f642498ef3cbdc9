//! Packets in, frames out, each frame labelled with the number of its packet.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ffmpeg_next::codec::{self, threading};
use ffmpeg_next::{Discard, Error, Packet, decoder, frame};

use super::demux::Demuxer;
use super::ffi;
use crate::media::MediaError;

/// FFmpeg's own ceiling: each further thread holds a frame, and gains nothing.
const MOST_THREADS: usize = 16;

pub struct Decoder {
    // Declared first, so that it is dropped before the counter that it points to.
    codec: decoder::Video,
    complaints: Arc<AtomicUsize>,
    is_draining: bool,
    /// The latest frame.
    pub frame: frame::Video,
    /// Packets that were rejected since the last reset.
    pub rejected: usize,
    flagged: usize,
}

impl Decoder {
    pub fn open(path: &Path, demuxer: &Demuxer, threads: usize) -> Result<Self, MediaError> {
        let parameters = demuxer.stream().parameters();
        let id = parameters.id();
        let fail = |cause: Error| {
            let reason = format!(
                "FFmpeg cannot decode its {} video ({cause}); convert it to H.264",
                id.name()
            );
            MediaError::unreadable(path, reason)
        };
        let complaints = Arc::new(AtomicUsize::new(0));
        let mut context = codec::Context::from_parameters(parameters).map_err(fail)?;
        let mut threading = threading::Config::kind(threading::Type::Frame);
        threading.count = threads.min(MOST_THREADS);
        context.set_threading(threading);
        // SAFETY: the counter is dropped after the decoder, here and in `Self`.
        unsafe { ffi::count_complaints(&mut context, &complaints) };
        let opened = context.decoder().open_as_with(decoder::find(id), ffi::decoder_limits());
        let codec = opened.and_then(|opened| opened.video()).map_err(fail)?;
        let frame = frame::Video::empty();
        Ok(Self { codec, complaints, is_draining: false, frame, rejected: 0, flagged: 0 })
    }

    /// Decodes the next frame into `self.frame`; false at the end. `is_wanted` sees each packet,
    /// and may spare the decoder those on which no other frame depends.
    pub fn advance(
        &mut self,
        demuxer: &mut Demuxer,
        is_wanted: &mut dyn FnMut(usize, &Packet) -> bool,
    ) -> bool {
        let mut errors = 0;
        loop {
            match self.codec.receive_frame(&mut self.frame) {
                Ok(()) => {
                    self.flagged +=
                        usize::from(self.frame.is_corrupt() || self.frame.has_decode_errors());
                    return true;
                }
                Err(Error::Eof) => return false,
                Err(Error::Other { errno: ffmpeg_next::error::EAGAIN }) => {}
                Err(_) => {
                    self.rejected += 1;
                    errors += 1;
                    // Each thread may have an error to hand in, but a stuck decoder has no end of them.
                    if errors <= 2 * MOST_THREADS {
                        continue;
                    }
                }
            }
            errors = 0;
            if self.is_draining {
                return false;
            }
            let sent = match demuxer.next() {
                Some((number, packet)) => {
                    let is_wanted = is_wanted(number, &packet);
                    self.send(number, packet, is_wanted)
                }
                None => {
                    self.is_draining = true;
                    self.codec.send_eof()
                }
            };
            self.rejected += usize::from(sent.is_err());
        }
    }

    fn send(&mut self, number: usize, mut packet: Packet, is_wanted: bool) -> Result<(), Error> {
        // A decoder passes a packet's time on to its frame, and so carries the label.
        packet.set_pts(Some(number as i64));
        packet.set_dts(None);
        self.codec.skip_frame(if is_wanted { Discard::Default } else { Discard::NonReference });
        self.codec.send_packet(&packet)
    }

    /// The number of the packet that held the latest frame.
    pub fn label(&self) -> Option<usize> {
        self.frame.pts()?.try_into().ok()
    }

    /// Whether the latest frame depends on no other, as far as the decoder tells.
    pub fn is_intra(&self) -> bool {
        use ffmpeg_next::picture::Type;
        self.frame.is_key() || matches!(self.frame.kind(), Type::I | Type::None)
    }

    /// Shows a new decoder the first packet, which can hold the stream's parameters and tell of
    /// its encoder's quirks.
    pub fn prime(&mut self, demuxer: &mut Demuxer) {
        if let Some((number, packet)) = demuxer.next() {
            // If it is damaged, reading it in earnest will say so.
            self.send(number, packet, true).ok();
        }
    }

    /// Forgets the frames in progress and the errors so far.
    pub fn reset(&mut self) {
        self.codec.flush();
        self.complaints.store(0, Relaxed);
        (self.is_draining, self.rejected, self.flagged) = (false, 0, 0);
    }

    /// Signs of patched-up pictures since the last reset; one picture can give several.
    pub fn flaws(&self) -> usize {
        self.complaints.load(Relaxed).max(self.flagged)
    }

    pub fn is_troubled(&self) -> bool {
        self.rejected > 0 || self.flaws() > 0
    }

    /// A checksum of the latest frame's samples.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for (plane, shape) in ffi::plane_shapes(&self.frame).enumerate() {
            ffi::rows(&self.frame, plane, shape).for_each(|row| hasher.update(row));
        }
        hasher.finalize()
    }
}
