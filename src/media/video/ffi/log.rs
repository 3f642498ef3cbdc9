//! FFmpeg's log, which is the only place where it tells of some damage.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ffmpeg_next::{codec, ffi};

/// How decoders say that a picture is patched up. The flags on a frame get lost when decoding
/// on several threads, and most other errors that they log are harmless quirks of healthy files.
const COMPLAINTS: [&str; 11] = [
    "concealing",
    "error dc",
    "error count",
    "mjpeg_decode_dc",
    "slice CRC mismatch",
    "bytestream end mismatching",
    "The cu_qp_delta",
    "CABAC_MAX_BIN",
    "Could not find ref with POC",
    "Error parsing NAL unit",
    "Two slices reporting being the first",
];

/// How the demuxers of FLV, Ogg, WMV, MXF and GIF say that they stepped over a damaged stretch.
const LEAPS: [&str; 5] = [
    "Packet mismatch",
    "CRC mismatch",
    "ff asf bad header",
    "edit unit sync lost",
    "invalid block label",
];

/// What demuxers have logged on one thread.
#[derive(Clone, Copy)]
pub struct DemuxerLog {
    pub errors: usize,
    pub leaps: usize,
}

thread_local! {
    static DEMUXER_LOG: Cell<DemuxerLog> = const { Cell::new(DemuxerLog { errors: 0, leaps: 0 }) };
}

pub fn demuxer_log() -> DemuxerLog {
    DEMUXER_LOG.get()
}

/// Prints nothing, and counts complaints. The type of a `va_list` differs between platforms.
unsafe extern "C" fn on_log<List>(source: *mut c_void, level: c_int, text: *const c_char, _: List) {
    if source.is_null() || text.is_null() || level > ffi::AV_LOG_INFO {
        return;
    }
    // SAFETY: whatever logs begins with a pointer to its class, which tells its type. `opaque` is
    // either null or set by `count_complaints`.
    unsafe {
        let class = *source.cast::<*const ffi::AVClass>();
        let text = CStr::from_ptr(text).to_bytes();
        let is_among = |starts: &[&str]| starts.iter().any(|it| text.starts_with(it.as_bytes()));
        if class == ffi::avformat_get_class() {
            let DemuxerLog { errors, leaps } = DEMUXER_LOG.get();
            DEMUXER_LOG.set(DemuxerLog {
                errors: errors + usize::from(level <= ffi::AV_LOG_ERROR),
                leaps: leaps + usize::from(is_among(&LEAPS)),
            });
        } else if class == ffi::avcodec_get_class() {
            let counter = (*source.cast::<ffi::AVCodecContext>()).opaque.cast::<AtomicUsize>();
            if is_among(&COMPLAINTS)
                && let Some(counter) = counter.as_ref()
            {
                counter.fetch_add(1, Relaxed);
            }
        }
    }
}

/// Sets FFmpeg up, with its log kept off the terminal.
pub fn init() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // It only fills in the texts of errors, and cannot fail.
        ffmpeg_next::init().ok();
        // Some libraries print by themselves, at FFmpeg's level.
        ffmpeg_next::log::set_level(ffmpeg_next::log::Level::Quiet);
        // SAFETY: the callback is thread-safe.
        unsafe { ffi::av_log_set_callback(Some(on_log)) };
    });
}

/// Has the decoder's complaints added to `counter`.
///
/// # Safety
/// `counter` must outlive the decoder.
pub unsafe fn count_complaints(decoder: &mut codec::Context, counter: &AtomicUsize) {
    unsafe { (*decoder.as_mut_ptr()).opaque = std::ptr::from_ref(counter).cast_mut().cast() };
}
