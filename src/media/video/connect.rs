//! Opens a pipe, a device or an address, and nothing that they name.

use std::sync::Arc;

use ffmpeg_next::format::context::Input;
use ffmpeg_next::{Dictionary, Error, error};

use super::ffi;
use crate::media::{MediaError, Origin, Watchdog};

/// The formats that hold their own video. Playlists and session descriptions only name addresses.
const STREAM_FORMATS: &str = "yuv4mpegpipe,mpegts,mpeg,matroska,mov,nut,avi,flv,live_flv,asf,ogg,ivf,\
    dv,mxf,gif,apng,mpjpeg,mjpeg,h264,hevc,m4v,mpegvideo,obu,av1,dhav,jpeg_pipe,png_pipe,bmp_pipe,\
    pgm_pipe,ppm_pipe,pam_pipe,tiff_pipe,rtsp";

/// The capture drivers of Linux, Windows and macOS.
const CAMERA_DRIVERS: [&str; 3] = ["v4l2", "dshow", "avfoundation"];

/// The cameras that the system lists: each as it is given as a source, and its description.
pub fn cameras() -> Vec<(String, String)> {
    let of_driver = |driver: &'static str| {
        let kind = if driver == "dshow" { "video=" } else { "" };
        let source = move |(name, description)| (format!("{driver}:{kind}{name}"), description);
        ffi::capture_devices(driver).into_iter().map(source)
    };
    CAMERA_DRIVERS.into_iter().flat_map(of_driver).collect()
}

/// `given` are the user's options for FFmpeg, which all must be known.
pub fn connect(
    origin: &Origin,
    given: &[(String, String)],
    fps: Option<f64>,
    watchdog: &Arc<Watchdog>,
) -> Result<Input, MediaError> {
    let mut options = Dictionary::from_iter([
        // The first frame tells its own format, so a long look at the stream would only delay it.
        ("analyzeduration", "500000"),
        ("rtsp_transport", "tcp"),
        ("allowed_media_types", "video"),
        ("http_proxy", ""),
        ("max_redirects", "0"),
    ]);
    fps.inspect(|fps| options.set("framerate", &fps.to_string()));
    given.iter().for_each(|(key, value)| options.set(key, value));
    let (url, driver, protocols) = match origin {
        Origin::Pipe(None) => (b"pipe:0".into(), None, "pipe"),
        Origin::Pipe(Some(path)) | Origin::Recording(path) => {
            ([b"file:", path.as_os_str().as_encoded_bytes()].concat(), None, "file")
        }
        Origin::Device { driver, name } => (name.as_bytes().into(), Some(&**driver), "file"),
        Origin::Address(address) => (address.as_bytes().into(), None, "http,https,tcp,tls,rtp,udp"),
    };
    options.set("protocol_whitelist", protocols);
    if driver.is_none() {
        options.set("format_whitelist", STREAM_FORMATS);
    }
    let shared = Arc::clone(watchdog);
    let opened = ffi::open_stream(&url, driver, options, move || shared.gives_up());
    let refuse = |reason: String| MediaError::unreadable(&origin.name(), reason);
    let (input, unused) =
        opened.map_err(|cause| match (cause, explain(cause, origin, watchdog)) {
            (
                Error::Other { errno: error::ECONNREFUSED | error::EBUSY } | Error::HttpServerError,
                reason,
            ) => MediaError::Unreachable { path: origin.name(), reason },
            (_, reason) => refuse(reason),
        })?;
    match given.iter().find(|(key, _)| unused.contains(key)) {
        Some((key, _)) => {
            Err(refuse(format!("it has no option `{key}`; see FFmpeg's manual of devices")))
        }
        None => Ok(input),
    }
}

/// The cause and the remedy.
fn explain(cause: Error, origin: &Origin, watchdog: &Watchdog) -> String {
    if let Some(stall) = watchdog.stall() {
        return format!("it {stall}; check that it is running");
    }
    let remedy = match (cause, origin) {
        (Error::HttpUnauthorized | Error::HttpForbidden, _) => {
            "check the user name and the password"
        }
        (Error::HttpNotFound | Error::HttpBadRequest, _) => "check the path in the address",
        (_, Origin::Device { .. }) => {
            "check that the camera is plugged in and not in use, and that you may read it"
        }
        (Error::InvalidData | Error::Eof | Error::Other { errno: error::EINVAL }, _) => {
            return "it gives no video of its own, and what a playlist names is never fetched; give a \
                    stream such as Y4M, MPEG-TS, Matroska or MJPEG"
                .into();
        }
        (_, Origin::Address(_)) => "check the address, and that the camera is on",
        _ => "check the name and its permissions",
    };
    format!("{cause}; {remedy}")
}
