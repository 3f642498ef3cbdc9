//! The FFmpeg calls that ffmpeg-next does not wrap, or wraps without what we need.

mod log;
mod scale;

use std::ffi::{CString, c_int};
use std::path::Path;
use std::ptr::null_mut;

use ffmpeg_next::format::{Pixel, context::Input};
use ffmpeg_next::{Dictionary, Error, Rational, codec, ffi, format, frame};

pub use log::{count_complaints, demuxer_log, init};
pub use scale::{Layout, Scaler};

use crate::media::error::MAX_PIXELS;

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
    /// The container's word, which outranks the codec's.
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
    // SAFETY: reads a field of a live stream.
    unsafe { ffi::avformat_index_get_entries_count(stream.as_ptr()) }.max(0) as usize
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

pub fn set_pixel_aspect(stream: &mut format::stream::StreamMut, aspect: Rational) {
    // SAFETY: writes a field of a live stream.
    unsafe { (*stream.as_mut_ptr()).sample_aspect_ratio = aspect.into() };
}

/// The nearest fraction whose terms fit any container.
pub fn fraction(value: f64) -> Rational {
    // SAFETY: pure arithmetic.
    unsafe { ffi::av_d2q(value, 1_000_000).into() }
}

/// What a pixel format holds.
pub struct PixelFacts {
    pub bits: u32,
    pub is_rgb: bool,
    pub is_grey: bool,
    /// Whether luma and chroma each have a plane of bytes.
    pub is_byte_planar: bool,
    /// Base-2 logarithms of the pixels that share a chroma sample, across and down.
    pub chroma_shift: (u8, u8),
}

pub fn pixel_facts(pixel: Pixel) -> Option<PixelFacts> {
    // SAFETY: descriptors are static.
    let descriptor = unsafe { &*pixel.descriptor()?.as_ptr() };
    let components = &descriptor.comp[..usize::from(descriptor.nb_components)];
    let colours = (ffi::AV_PIX_FMT_FLAG_RGB | ffi::AV_PIX_FMT_FLAG_PAL) as u64;
    let is_rgb = descriptor.flags & colours != 0;
    let has_own_bytes = |(plane, it): (usize, &ffi::AVComponentDescriptor)| {
        (it.plane, it.step, it.depth) == (plane as c_int, 1, 8)
    };
    Some(PixelFacts {
        bits: components.iter().map(|component| component.depth as u32).max()?,
        is_rgb,
        is_grey: !is_rgb && components.len() < 3,
        is_byte_planar: !is_rgb && components.iter().enumerate().all(has_own_bytes),
        chroma_shift: (descriptor.log2_chroma_w, descriptor.log2_chroma_h),
    })
}

/// The rows of a plane, without their padding. Some decoders store them bottom up.
pub fn rows(
    frame: &frame::Video,
    plane: usize,
    (row_bytes, count): (usize, usize),
) -> impl Iterator<Item = &[u8]> {
    // SAFETY: the frame is live, and the assertion keeps each row inside its plane.
    let (start, stride) =
        unsafe { ((*frame.as_ptr()).data[plane], (*frame.as_ptr()).linesize[plane]) };
    assert!(
        row_bytes <= stride.unsigned_abs() as usize && count <= frame.plane_height(plane) as usize
    );
    (0..count as isize).map(move |row| unsafe {
        std::slice::from_raw_parts(start.offset(row * stride as isize), row_bytes)
    })
}

/// For each plane of samples, the bytes in a row without padding, and the number of rows.
pub fn plane_shapes(frame: &frame::Video) -> impl Iterator<Item = (usize, usize)> {
    let (pixel, width) = (frame.format().into(), frame.width() as c_int);
    // SAFETY: pure arithmetic.
    let row_bytes =
        move |plane| unsafe { ffi::av_image_get_linesize(pixel, width, plane as c_int) };
    (0..frame.planes())
        .take_while(move |&plane| row_bytes(plane) > 0)
        .map(move |plane| (row_bytes(plane) as usize, frame.plane_height(plane) as usize))
}

/// Whether a frame has a palette, and only greys in it.
pub fn has_grey_palette(frame: &frame::Video) -> bool {
    // SAFETY: the second plane of such a frame is 256 aligned colours.
    frame.format() == Pixel::PAL8
        && unsafe { std::slice::from_raw_parts((*frame.as_ptr()).data[1].cast::<u32>(), 256) }
            .iter()
            .all(|colour| (colour ^ (colour >> 8)) & 0xffff == 0)
}
