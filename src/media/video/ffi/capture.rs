//! Opening streams and capture devices, with a way to give up on them.

use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

use ffmpeg_next::format::context::Input;
use ffmpeg_next::util::interrupt;
use ffmpeg_next::{Dictionary, Error, ffi};

use super::init;

/// The driver of that name, if it is one of video capture devices.
fn capture_driver(name: &str) -> Option<*const ffi::AVInputFormat> {
    init();
    let name = CString::new(name).ok()?;
    // SAFETY: formats and their classes are static.
    unsafe {
        let format: *const _ = ffi::av_find_input_format(name.as_ptr());
        let category = format.as_ref()?.priv_class.as_ref()?.category;
        use ffi::AVClassCategory::{
            AV_CLASS_CATEGORY_DEVICE_INPUT as ANY, AV_CLASS_CATEGORY_DEVICE_VIDEO_INPUT as VIDEO,
        };
        matches!(category, ANY | VIDEO).then_some(format)
    }
}

pub fn is_capture_driver(name: &str) -> bool {
    capture_driver(name).is_some()
}

/// The name and description of each device that a driver can list.
pub fn capture_devices(driver: &str) -> Vec<(String, String)> {
    let Some(format) = capture_driver(driver) else { return Vec::new() };
    // SAFETY: the list is read only if it was filled, and is then freed once.
    unsafe {
        let mut list = null_mut();
        let count = ffi::avdevice_list_input_sources(format as _, null(), null_mut(), &mut list);
        let text = |text: *mut c_char| match text.is_null() {
            true => String::new(),
            false => CStr::from_ptr(text).to_string_lossy().into(),
        };
        let devices = (0..count.max(0) as usize).map(|number| &**(*list).devices.add(number));
        let devices =
            devices.map(|it| (text(it.device_name), text(it.device_description))).collect();
        ffi::avdevice_free_list_devices(&mut list);
        devices
    }
}

/// Opens a stream, or with a `driver` a device. Any wait on a network ends once `gives_up` is true,
/// and a device returns `EAGAIN` instead of waiting. Also gives the options that nothing took.
pub fn open_stream(
    url: &[u8],
    driver: Option<&str>,
    options: Dictionary,
    gives_up: impl FnMut() -> bool + Send + 'static,
) -> Result<(Input, Vec<String>), Error> {
    init();
    let url = CString::new(url).map_err(|_| Error::InvalidData)?;
    let format =
        driver.map(|name| capture_driver(name).ok_or(Error::DemuxerNotFound)).transpose()?;
    let interrupt = interrupt::new(Box::new(gives_up));
    // SAFETY: the dictionary is given away and taken back once. FFmpeg frees the context on failure,
    // and otherwise `Input` owns it, and the callback with it.
    unsafe {
        let mut context = ffi::avformat_alloc_context();
        let fields = context.as_mut().ok_or(Error::Other { errno: ffmpeg_next::error::ENOMEM })?;
        fields.interrupt_callback = interrupt.interrupt;
        fields.flags |= if format.is_some() { ffi::AVFMT_FLAG_NONBLOCK } else { 0 };
        let (format, mut options) = (format.unwrap_or(null()), options.disown());
        let status =
            ffi::avformat_open_input(&mut context, url.as_ptr(), format as _, &mut options);
        let unused = Dictionary::own(options).iter().map(|(key, _)| key.into()).collect();
        if status < 0 {
            return Err(Error::from(status));
        }
        Ok((Input::wrap_with_interrupt(context, interrupt.guard), unused))
    }
}

/// The bytes that were read so far, and how many there are if the source says so.
pub fn bytes_read(input: &Input) -> (u64, Option<u64>) {
    // SAFETY: the context is open. Devices and RTSP have no byte stream.
    unsafe {
        let bytes = (*input.as_ptr()).pb;
        if bytes.is_null() {
            return (0, None);
        }
        ((*bytes).pos.max(0) as u64, ffi::avio_size(bytes).try_into().ok().filter(|&size| size > 0))
    }
}
