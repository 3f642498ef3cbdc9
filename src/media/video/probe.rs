//! What a video's headers and first frame say.

use std::path::{Path, PathBuf};

use ffmpeg_next::{Rational, codec, frame};

use super::convert::{self, Converter};
use super::decode::{Checks, Decoder};
use super::demux::Demuxer;
use super::turn::Turn;
use super::{container, ffi};
use crate::image::Format;
use crate::media::error::check_size;
use crate::media::{DEFAULT_FPS, MediaError, ReadOptions, SourceInfo};

pub struct Video {
    pub path: PathBuf,
    pub info: SourceInfo,
    pub codec: codec::Id,
    pub facts: ffi::StreamFacts,
    /// The unit of the timestamps.
    pub tick_s: f64,
    pub first: frame::Video,
    turn: Turn,
}

pub fn no_frames(path: &Path) -> MediaError {
    MediaError::unreadable(path, "none of its frames can be decoded; copy or export it again")
}

fn positive(ratio: Rational) -> Option<f64> {
    (ratio.numerator() > 0 && ratio.denominator() > 0).then(|| ratio.into())
}

impl Video {
    pub fn probe(path: &Path, options: &ReadOptions) -> Result<Self, MediaError> {
        if container::is_playlist(path).map_err(|cause| MediaError::cannot_open(path, cause))? {
            let reason = "it is a playlist, and what a playlist names is never fetched; join its \
                          parts into one video file";
            return Err(MediaError::unreadable(path, reason));
        }
        let mut demuxer = Demuxer::open(path)?;
        // Headers can be wrong or silent on the format, so it is taken from the first frame.
        let mut decoder = Decoder::open(&demuxer, 1, Checks::Lenient)?;
        if !decoder.advance(&mut demuxer) {
            return Err(no_frames(path));
        }
        Self::of_first_frame(&demuxer, &mut decoder, options)
    }

    /// Takes the frame that the decoder holds.
    pub fn of_first_frame(
        demuxer: &Demuxer,
        decoder: &mut Decoder,
        options: &ReadOptions,
    ) -> Result<Self, MediaError> {
        let path = demuxer.path.as_path();
        let first = std::mem::replace(&mut decoder.frame, frame::Video::empty());
        let pixels = ffi::pixel_facts(first.format()).ok_or_else(|| no_frames(path))?;
        let native = convert::native_format(&first, &pixels);
        check_size(path, (native.width, native.height))?;

        let stream = demuxer.stream();
        let (codec, facts) = (stream.parameters().id(), ffi::stream_facts(&stream));
        let in_frame = first.side_data(frame::side_data::Type::DisplayMatrix);
        let in_stream = stream
            .side_data()
            .find(|data| data.kind() == codec::packet::side_data::Type::DisplayMatrix);
        let turn = (in_frame.map(|matrix| Turn::from_matrix(matrix.data())))
            .or(in_stream.map(|matrix| Turn::from_matrix(matrix.data())))
            .unwrap_or_default();
        let (width, height) = turn.size((native.width, native.height));
        let (rotation, mirrored) = turn.describe();
        let aspect = positive(facts.pixel_aspect).or(positive(first.aspect_ratio())).unwrap_or(1.0);

        // A raw stream states its rate only to the decoder. From FFmpeg 6.1 the demuxer always says
        // 25, and `av_guess_frame_rate` takes that for the truth when 12.5 is meant.
        let is_raw = ["h264", "hevc"].contains(&demuxer.input.format().name());
        let rates = decoder.frame_rate().filter(|_| is_raw).into_iter();
        let fps = rates.chain([stream.avg_frame_rate(), stream.rate()]).find_map(positive);
        let fps = fps.unwrap_or(DEFAULT_FPS);
        let by_duration = (demuxer.input.duration() as f64 / 1e6 * fps).round() as i64;
        let info = SourceInfo {
            format: options.working_format(Format { width, height, ..native }),
            source_size: (width, height),
            pixel_aspect: if turn.swaps_axes { aspect.recip() } else { aspect },
            fps,
            codec: codec.name().into(),
            estimated_frames: [stream.frames(), by_duration]
                .into_iter()
                .find(|count| (1..1 << 30).contains(count))
                .map(|count| count as usize),
            rotation,
            mirrored,
        };
        let tick_s = positive(stream.time_base()).unwrap_or(fps.recip());
        Ok(Self { path: path.into(), info, codec, facts, tick_s, first, turn })
    }

    pub fn converter(&self, exact: bool) -> Converter {
        Converter::new(self.path.clone(), self.info.format, self.turn, exact)
    }
}
