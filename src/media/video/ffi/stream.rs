//! Opening files, and reading and writing what their streams' headers hold.

use std::ffi::{CString, c_int};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::Once;

use ffmpeg_next::format::context::Input;
use ffmpeg_next::{Dictionary, Error, Rational, codec, ffi, format};

use crate::media::error::MAX_PIXELS;

/// Has ffmpeg-next fill in the texts of its errors. It changes nothing in FFmpeg itself.
pub fn init() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| ffmpeg_next::init().unwrap_or_default());
}

/// Options for a decoder. Its own limit counts padding, so ours is checked on the frames as well.
pub fn decoder_limits() -> Dictionary<'static> {
    Dictionary::from_iter([("max_pixels", (MAX_PIXELS + MAX_PIXELS / 8).to_string().as_str())])
}

/// Opens a local file of any name. Nothing that it refers to is fetched from a network.
pub fn open_input(path: &Path) -> Result<Input, Error> {
    init();
    let url = CString::new([b"file:", path.as_os_str().as_encoded_bytes()].concat())
        .map_err(|_| Error::InvalidData)?;
    let options = Dictionary::from_iter([("protocol_whitelist", "file"), ("pattern_type", "none")]);
    // SAFETY: the dictionary is given away and taken back once; `Input` owns the context.
    unsafe {
        let (mut context, mut options) = (null_mut(), options.disown());
        let status = ffi::avformat_open_input(&mut context, url.as_ptr(), null_mut(), &mut options);
        Dictionary::own(options);
        check(status).map(|()| Input::wrap(context))
    }
}

/// Decodes a little of each stream, to learn what the headers leave out.
pub fn probe_streams(input: &mut Input) -> Result<(), Error> {
    // SAFETY: each dictionary is given away and taken back once.
    unsafe {
        let mut limits: Vec<_> = input.streams().map(|_| decoder_limits().disown()).collect();
        let limits_or_null = if limits.is_empty() { null_mut() } else { limits.as_mut_ptr() };
        let status = ffi::avformat_find_stream_info(input.as_mut_ptr(), limits_or_null);
        limits.into_iter().for_each(|options| drop(Dictionary::own(options)));
        check(status)
    }
}

fn check(status: c_int) -> Result<(), Error> {
    if status < 0 { Err(Error::from(status)) } else { Ok(()) }
}

/// What the headers say of a stream.
#[derive(Clone, Copy)]
pub struct StreamFacts {
    pub size: (usize, usize),
    /// Whether frames may leave the decoder in another order than their packets came.
    pub may_reorder: bool,
    pub is_interlaced: bool,
    pub is_intra_only: bool,
    /// As the container states it, which overrules the codec.
    pub pixel_aspect: Rational,
}

pub fn stream_facts(stream: &format::stream::Stream) -> StreamFacts {
    use ffi::AVFieldOrder::{AV_FIELD_PROGRESSIVE, AV_FIELD_UNKNOWN};
    // SAFETY: a stream always has parameters, and descriptors are static.
    unsafe {
        let stream = &*stream.as_ptr();
        let codec = &*stream.codecpar;
        let descriptor = ffi::avcodec_descriptor_get(codec.codec_id).as_ref();
        StreamFacts {
            size: (codec.width.max(0) as usize, codec.height.max(0) as usize),
            may_reorder: codec.video_delay > 0,
            is_interlaced: !matches!(codec.field_order, AV_FIELD_PROGRESSIVE | AV_FIELD_UNKNOWN),
            is_intra_only: descriptor
                .is_some_and(|it| it.props & ffi::AV_CODEC_PROP_INTRA_ONLY != 0),
            pixel_aspect: stream.sample_aspect_ratio.into(),
        }
    }
}

/// The number of packets in the container's own index of a stream.
pub fn indexed_packets(stream: &format::stream::Stream) -> usize {
    let how = ffi::AVSEEK_FLAG_BACKWARD | ffi::AVSEEK_FLAG_ANY;
    // SAFETY: only reads the index of a live stream.
    let last = unsafe { ffi::av_index_search_timestamp(stream.as_ptr().cast_mut(), i64::MAX, how) };
    usize::try_from(last + 1).unwrap_or(0)
}

/// The duration in the file's headers; not one guessed from its size or its last packets.
pub fn stated_duration_s(input: &Input) -> Option<f64> {
    // SAFETY: reads a field of an open context.
    let method = unsafe { (*input.as_ptr()).duration_estimation_method };
    let is_stated = method == ffi::AVDurationEstimationMethod::AVFMT_DURATION_FROM_STREAM;
    (is_stated && input.duration() > 0).then(|| input.duration() as f64 / 1e6)
}

/// Goes to the keyframe at or before `stamp`, or, where timestamps are no guide, to a byte.
pub fn seek(input: &mut Input, stream: usize, stamp: Option<i64>, byte: i64) -> Result<(), Error> {
    input.stream(stream).ok_or(Error::StreamNotFound)?;
    // SAFETY: the context is open, and has that stream.
    unsafe {
        let context = input.as_mut_ptr();
        let flags = (*(*context).iformat).flags;
        let by_bytes = flags & (ffi::AVFMT_TS_DISCONT | ffi::AVFMT_NOTIMESTAMPS) != 0
            && flags & ffi::AVFMT_NO_BYTE_SEEK == 0;
        let (target, how) = match stamp {
            _ if by_bytes && byte >= 0 => (byte, ffi::AVSEEK_FLAG_BYTE),
            Some(stamp) => (stamp, ffi::AVSEEK_FLAG_BACKWARD),
            None => return Err(Error::InvalidData),
        };
        check(ffi::av_seek_frame(context, stream as c_int, target, how))
    }
}

/// Whether an edit list hides the packet's frame.
pub fn is_hidden(packet: &ffmpeg_next::Packet) -> bool {
    // SAFETY: reads a field of a live packet.
    unsafe { (*codec::packet::Ref::as_ptr(packet)).flags & ffi::AV_PKT_FLAG_DISCARD != 0 }
}

/// Sets the shape of the pixels, and the codec's tag unless that is left to the muxer.
pub fn describe(stream: &mut format::stream::StreamMut, aspect: Rational, tag: Option<[u8; 4]>) {
    // SAFETY: writes fields of a live stream, which always has parameters.
    unsafe {
        (*stream.as_mut_ptr()).sample_aspect_ratio = aspect.into();
        (*(*stream.as_mut_ptr()).codecpar).codec_tag = tag.map_or(0, u32::from_le_bytes);
    }
}

/// Replaces the codec's configuration in the stream's header.
pub fn set_extradata(stream: &mut format::stream::StreamMut, bytes: &[u8]) -> Result<(), Error> {
    let padded = [bytes, &[0; ffi::AV_INPUT_BUFFER_PADDING_SIZE as usize]].concat();
    // SAFETY: the parameters own the old allocation, and then the new.
    unsafe {
        let copy = ffi::av_memdup(padded.as_ptr().cast(), padded.len());
        if copy.is_null() {
            return Err(Error::Other { errno: ffmpeg_next::error::ENOMEM });
        }
        let parameters = &mut *(*stream.as_mut_ptr()).codecpar;
        ffi::av_free(parameters.extradata.cast());
        (parameters.extradata, parameters.extradata_size) = (copy.cast(), bytes.len() as c_int);
    }
    Ok(())
}

/// The CRC-32 of Ogg and FFV1: the IEEE polynomial, highest bit first, with no inversion.
pub fn crc(bytes: &[u8]) -> u32 {
    // SAFETY: the table is static, and the length is the slice's.
    let swapped = unsafe {
        let table = ffi::av_crc_get_table(ffi::AVCRCId::AV_CRC_32_IEEE);
        ffi::av_crc(table, 0, bytes.as_ptr(), bytes.len())
    };
    swapped.swap_bytes()
}

/// The nearest fraction whose terms fit any container.
pub fn fraction(value: f64) -> Rational {
    // SAFETY: pure arithmetic.
    unsafe { ffi::av_d2q(value, 1_000_000).into() }
}

/// Sets those of the options that the muxer has.
pub fn set_muxer_options(output: &mut format::context::Output, options: &[(&str, &str)]) {
    // SAFETY: the context is live, and the dictionary is given away and taken back once.
    unsafe {
        let mut options = Dictionary::from_iter(options.iter().copied()).disown();
        ffi::av_opt_set_dict2(
            output.as_mut_ptr().cast(),
            &mut options,
            ffi::AV_OPT_SEARCH_CHILDREN,
        );
        Dictionary::own(options);
    }
}
