//! Writing video files: FFV1 in Matroska, PNG frames in AVI, H.264 or MPEG-4 in MP4.

use std::io::{self, Seek, Write};

use ffmpeg_next::codec::{self, threading};
use ffmpeg_next::format::context::{Output, StreamIo};
use ffmpeg_next::{Dictionary, Error, Packet, Rational, color, encoder, format};

use super::codec::{Codec, Content, SLICED_SIDE, io_error};
use super::ffv1;
use super::spec::SinkSpec;
use crate::media::video::ffi;

/// Ticks a second in the timestamps given to the encoder.
const CLOCK: i32 = 90_000;
/// The same for MPEG-4 Part 2, which has 16 bits for it.
const MPEG4_CLOCK: i32 = 60_000;
/// The same for a time-lapse, as an MP4 has 31 bits for a frame's length.
const SLOW_CLOCK: i32 = 1000;
/// FFmpeg writes no faster AVI.
const FASTEST_AVI_FPS: f64 = 1000.0;

/// A video file being written.
pub struct Movie {
    codec: Codec,
    output: Output,
    encoder: encoder::video::Encoder,
    /// The unit of the timestamps before the container rounds them.
    tick: Rational,
    /// A frame's length, in ticks.
    period: i64,
    latest: Option<i64>,
}

impl Movie {
    pub fn create(
        file: impl Write + Seek + Send + 'static,
        codec: Codec,
        spec: &SinkSpec,
    ) -> io::Result<Self> {
        Self::create_in(codec.encoder_and_muxer().1, file, codec, spec, |_| Ok(()))
    }

    /// `extend` may add tags and a second stream before the header is written.
    pub fn create_in(
        muxer: &str,
        file: impl Write + Seek + Send + 'static,
        codec: Codec,
        spec: &SinkSpec,
        extend: impl FnOnce(&mut Output) -> Result<(), Error>,
    ) -> io::Result<Self> {
        let file = StreamIo::from_write_seek(file);
        let output = file.and_then(|file| format::output_to_stream(file, None, Some(muxer)));
        output.and_then(|output| Self::start(output, codec, spec, extend)).map_err(io_error)
    }

    fn start(
        mut output: Output,
        codec: Codec,
        spec: &SinkSpec,
        extend: impl FnOnce(&mut Output) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let (name, _) = codec.encoder_and_muxer();
        let is_avi = codec == Codec::Png;
        let fps = if is_avi { spec.fps.min(FASTEST_AVI_FPS) } else { spec.fps };
        let (rate, aspect) = (ffi::fraction(fps), ffi::fraction(spec.pixel_aspect));
        let clock = match codec {
            _ if fps < 0.01 => SLOW_CLOCK,
            Codec::Mpeg4 => MPEG4_CLOCK,
            _ => CLOCK,
        };
        let tick = if is_avi { rate.invert() } else { Rational::new(1, clock) };
        let found = encoder::find_by_name(name).ok_or(Error::EncoderNotFound)?;
        let mut setup = codec::Context::new_with_codec(found).encoder().video()?;
        setup.set_width(spec.width as u32);
        setup.set_height(spec.height as u32);
        setup.set_format(codec.pixel(spec));
        setup.set_time_base(tick);
        setup.set_frame_rate(Some(rate));
        setup.set_aspect_ratio(aspect);
        setup.set_color_range(color::Range::JPEG);
        if output.format().flags().contains(format::Flags::GLOBAL_HEADER) {
            setup.set_flags(codec::Flags::GLOBAL_HEADER);
        }
        let mut threading = threading::Config::kind(threading::Type::Slice);
        threading.count = rayon::current_num_threads().min(16);
        if matches!(codec, Codec::H264 | Codec::Mpeg4) {
            setup.set_color_range(color::Range::MPEG);
            setup.set_colorspace(color::Space::BT709);
            setup.set_color_primaries(color::Primaries::BT709);
            setup.set_color_transfer_characteristic(color::TransferCharacteristic::BT709);
            // With uneven timestamps, reordering can push the last frame past the file's end.
            setup.set_max_b_frames(0);
            // The pictures depend on the number of threads, so it is the same everywhere.
            (threading.kind, threading.count) = (threading::Type::Frame, 4);
        }
        setup.set_threading(threading);
        let options: &[(&str, &str)] = match codec {
            Codec::Ffv1 if spec.width.min(spec.height) >= SLICED_SIDE => &[("level", "3")],
            Codec::Ffv1 => &[("level", "1")],
            // We encode these packets ourselves, and FFmpeg's encoder only describes the stream.
            Codec::GreyFfv1 | Codec::Png => &[],
            Codec::H264 => &[("preset", "veryfast"), ("crf", "18")],
            Codec::Mpeg4 => &[("qmin", "2"), ("qmax", "2")],
        };
        let encoder = setup.open_with(Dictionary::from_iter(options.iter().copied()))?;

        let mut stream = output.add_stream_with(&encoder)?;
        stream.set_time_base(tick);
        stream.set_avg_frame_rate(rate);
        // FFmpeg would write `MPNG`, which ImageJ does not know.
        ffi::describe(&mut stream, aspect, is_avi.then_some(*b"png "));
        if codec == Codec::GreyFfv1 {
            ffi::set_extradata(&mut stream, &ffv1::CONFIGURATION)?;
        }
        extend(&mut output)?;
        // With no random identifiers, equal frames make equal files.
        let options = [("fflags", "+bitexact"), ("video_track_timescale", &clock.to_string())];
        output.write_header_with(Dictionary::from_iter(options))?;
        let period = (1.0 / fps / f64::from(tick)).round().max(1.0) as i64;
        Ok(Self { codec, output, encoder, tick, period, latest: None })
    }

    pub fn push(&mut self, content: Content, time_s: f64) -> io::Result<()> {
        let earliest = self.latest.map_or(0, |latest| latest + 1);
        let stated = (time_s / f64::from(self.tick)).round() as i64;
        let has_constant_rate = self.codec == Codec::Png;
        self.latest = Some(if has_constant_rate { earliest } else { earliest.max(stated) });
        match content {
            Content::Encoded(bytes) => {
                let mut packet = Packet::copy(&bytes);
                packet.set_pts(self.latest);
                packet.set_dts(self.latest);
                packet.set_flags(codec::packet::Flags::KEY);
                self.write(packet)
            }
            Content::Raw(mut frame) => {
                frame.set_pts(self.latest);
                self.encoder.send_frame(&frame).and_then(|()| self.drain())
            }
        }
        .map_err(io_error)
    }

    fn drain(&mut self) -> Result<(), Error> {
        loop {
            let mut packet = Packet::empty();
            match self.encoder.receive_packet(&mut packet) {
                Ok(()) => self.write(packet)?,
                Err(Error::Eof | Error::Other { errno: ffmpeg_next::error::EAGAIN }) => {
                    return Ok(());
                }
                Err(cause) => return Err(cause),
            }
        }
    }

    fn write(&mut self, mut packet: Packet) -> Result<(), Error> {
        packet.set_duration(self.period);
        self.write_to(0, packet, self.tick)
    }

    /// `tick` is the unit of the packet's times.
    pub fn write_to(
        &mut self,
        stream: usize,
        mut packet: Packet,
        tick: Rational,
    ) -> Result<(), Error> {
        packet.set_stream(stream);
        packet
            .rescale_ts(tick, self.output.stream(stream).ok_or(Error::StreamNotFound)?.time_base());
        match self.output.nb_streams() {
            1 => packet.write(&mut self.output).map(drop),
            _ => packet.write_interleaved(&mut self.output),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        let flushed = self.encoder.send_eof().and_then(|()| self.drain());
        flushed.and_then(|()| self.output.write_trailer()).map_err(io_error)
    }
}

#[cfg(test)]
mod tests {
    use image::ColorType;

    use super::*;

    /// Takes so many bytes, and no more.
    struct SmallDisk(io::Cursor<[u8; 9000]>);

    impl Write for SmallDisk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.write(bytes).and_then(|taken| {
                if taken == 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(taken) }
            })
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    impl Seek for SmallDisk {
        fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
            self.0.seek(position)
        }
    }

    #[test]
    fn a_full_disk_is_an_error_even_when_the_last_write_meets_it() {
        crate::media::silence_ffmpeg();
        let noise = image::GrayImage::from_fn(160, 128, |x, y| {
            [(crc32fast::hash(&[x as u8, y as u8]).wrapping_mul(2_654_435_761) >> 9) as u8].into()
        });
        let spec = SinkSpec {
            width: 160,
            height: 128,
            color: ColorType::L8,
            fps: 25.0,
            pixel_aspect: 1.0,
            frames: 1,
        };
        for codec in ["mkv", "avi", "mp4"].map(|name| Codec::choose(name, &spec).unwrap()) {
            let disk = SmallDisk(io::Cursor::new([0; 9000]));
            let mut movie = Movie::create(disk, codec, &spec).unwrap();
            let pushed = movie.push(codec.prepare(&spec, &noise.clone().into()).unwrap(), 0.0);
            assert!(pushed.and_then(|()| movie.finish()).is_err(), "{codec:?}");
        }
    }

    /// The other tests reach this codec only where FFmpeg lacks x264.
    #[test]
    fn mp4_without_x264_keeps_an_odd_size_and_its_colours() {
        let picture = image::RgbImage::from_pixel(37, 23, [120, 10, 50].into());
        let (color, fps) = (ColorType::Rgb8, 25.0);
        let spec = SinkSpec { width: 37, height: 23, color, fps, pixel_aspect: 1.0, frames: 1 };
        let file = tempfile::NamedTempFile::with_suffix(".mp4").unwrap();
        let mut movie = Movie::create(file.reopen().unwrap(), Codec::Mpeg4, &spec).unwrap();
        movie.push(Codec::Mpeg4.prepare(&spec, &picture.clone().into()).unwrap(), 0.0).unwrap();
        movie.finish().unwrap();

        let source = crate::media::Source::open(file.path(), &Default::default()).unwrap();
        let read = source.reader(false).unwrap().read(0).unwrap().to_image().to_rgb8();
        assert_eq!((source.info().codec.as_str(), read.dimensions()), ("mpeg4", (37, 23)));
        assert!(read.iter().zip(picture.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));
    }
}
