//! Where live frames come from, as the user names it.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use super::MediaError;

const SCHEMES: [&str; 4] = ["rtsp", "rtsps", "http", "https"];
/// Parts of the names under which cameras take a password in an address's path or query.
const SECRET_KEYS: [&str; 6] = ["pas", "pw", "token", "secret", "key", "auth"];

/// A live source. It never shows its password.
#[derive(Clone, PartialEq, Eq)]
pub enum Origin {
    /// A video, a folder of images or a stack, which is replayed.
    Recording(PathBuf),
    /// A named pipe, or with no name standard input.
    Pipe(Option<PathBuf>),
    /// FFmpeg's name for a kind of capture device, and the device's own.
    Device {
        driver: String,
        name: String,
    },
    Address(String),
}

impl Origin {
    /// Opens nothing. A file of that name wins over any other reading of it.
    pub fn parse(source: &OsStr) -> Result<Self, MediaError> {
        let (path, text) = (Path::new(source), source.to_string_lossy());
        if text == "-" {
            return Ok(Self::Pipe(None));
        }
        let absent = match path.metadata() {
            Ok(entry) if entry.is_file() || entry.is_dir() => {
                return Ok(Self::Recording(path.into()));
            }
            Ok(_) if is_v4l2(path) => {
                return Ok(Self::Device { driver: "v4l2".into(), name: text.into() });
            }
            Ok(_) => return Ok(Self::Pipe(Some(path.into()))),
            Err(cause) => cause,
        };
        let (text, shown) = (text.trim(), PathBuf::from(without_password(text.trim())));
        match text.split_once(':').map(|(kind, rest)| (kind.to_ascii_lowercase(), rest)) {
            Some((scheme, rest)) if rest.starts_with("//") => {
                let checked = check_address(&scheme, &rest[2..]);
                checked.map_err(|reason| MediaError::unreadable(&shown, reason))?;
                Ok(Self::Address(format!("{scheme}:{rest}")))
            }
            Some((driver, name)) if is_driver(&driver) => {
                Ok(Self::Device { driver, name: name.into() })
            }
            _ => {
                let reason = format!(
                    "{absent}; give a file, a folder, `-`, a camera such as /dev/video0 or \
                     v4l2:/dev/video0, or an address that starts with rtsp:// or http://"
                );
                Err(MediaError::unreadable(&shown, reason))
            }
        }
    }

    /// What messages call it.
    pub fn name(&self) -> PathBuf {
        match self {
            Self::Recording(path) | Self::Pipe(Some(path)) => path.clone(),
            Self::Pipe(None) => "standard input".into(),
            Self::Device { driver, name } => without_password(&format!("{driver}:{name}")).into(),
            Self::Address(address) => without_password(address).into(),
        }
    }

    /// Whether it can be opened again, once it has failed.
    pub fn can_reconnect(&self) -> bool {
        matches!(self, Self::Device { .. } | Self::Address(_))
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(out)
    }
}

/// Links such as /dev/v4l/by-id/… lead there too.
fn is_v4l2(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| path.to_string_lossy().starts_with("/dev/video"))
}

#[cfg(feature = "video")]
use super::video::ffi::is_capture_driver as is_driver;

#[cfg(not(feature = "video"))]
fn is_driver(_: &str) -> bool {
    false
}

fn check_address(scheme: &str, rest: &str) -> Result<(), String> {
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let port = host.rsplit(']').next().and_then(|it| it.split_once(':')).map(|(_, port)| port);
    // What looks like a host and a port could be a user and the start of a password.
    let path = rest[authority.len()..].split('?').next().unwrap_or_default();
    let is_ambiguous = port.is_some() && path.contains('@');
    if !SCHEMES.contains(&scheme) {
        Err(format!(
            "give an address that starts with {}://, or pipe the stream in",
            SCHEMES.join("://, ")
        ))
    } else if host.is_empty()
        || is_ambiguous
        || port.is_some_and(|port| port.parse::<u16>().is_err())
    {
        Err("its host and port are unclear; in a password, write / as %2F, ? as %3F, # as %23 and @ as %40"
            .into())
    } else if rest.contains(char::is_control) {
        Err("it holds a line break or another control character; type it again".into())
    } else {
        Ok(())
    }
}

/// Any text, with no password in the addresses that it holds.
pub fn without_passwords(text: &str) -> String {
    let safe = |word: &str| if word.contains("://") { without_password(word) } else { word.into() };
    Vec::from_iter(text.split(' ').map(safe)).join(" ")
}

/// An address as it may be shown or stored. It errs on the side of leaving out too much.
fn without_password(address: &str) -> String {
    let (scheme, rest) = address.split_at(address.find("://").map_or(0, |at| at + 3));
    let rest = match (rest.find(':'), rest.rfind('@')) {
        (Some(colon), Some(at)) if colon < at => [&rest[..colon], &rest[at..]].concat(),
        _ => rest.into(),
    };
    let without_secret = |field: &str| {
        let is_secret = |key: &str| SECRET_KEYS.iter().any(|it| key.to_lowercase().contains(it));
        let key = |at: usize| field[..at].rsplit(['/', '?']).next().unwrap_or_default();
        let end = field.match_indices('=').map(|(at, _)| at).find(|&at| is_secret(key(at)));
        end.map_or(field, |at| &field[..=at]).to_owned()
    };
    scheme.to_owned() + &Vec::from_iter(rest.split('&').map(without_secret)).join("&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_left_out_wherever_cameras_take_it() {
        for (typed, shown) in [
            ("rtsp://ann:s3cret@127.0.0.1:554/a", "rtsp://ann@127.0.0.1:554/a"),
            ("rtsp://ann:s3@c/r#t@127.0.0.1/a", "rtsp://ann@127.0.0.1/a"),
            ("ann:s3cret@127.0.0.1", "ann@127.0.0.1"),
            ("http://[::1]:80/v?user=ann&PWD=s3=t&n=1", "http://[::1]:80/v?user=ann&PWD=&n=1"),
            (
                "rtsp://localhost/user=ann_password=s3cret_n=1",
                "rtsp://localhost/user=ann_password=",
            ),
            ("http://localhost:8080/video?n=1", "http://localhost:8080/video?n=1"),
        ] {
            assert_eq!(without_password(typed), shown);
        }
    }

    #[test]
    fn a_mistyped_address_is_refused_without_its_password() {
        for (typed, advice) in [
            ("rtsp://ann:s3cret/x@127.0.0.1/a", "%2F"),
            ("ftp://ann:s3cret@127.0.0.1/a", "rtsp://"),
            ("rtsp:/ann:s3cret@127.0.0.1/a", "rtsp://"),
            ("rtsp://ann:1234/s3cret@127.0.0.1/a", "%2F"),
            ("http://", "host"),
        ] {
            let message = Origin::parse(typed.as_ref()).unwrap_err().to_string();
            assert!(message.contains(advice) && !message.contains("s3cret"), "{message}");
        }
        let pasted = Origin::parse(" RTSP://[::1]:8554/a\n".as_ref()).unwrap();
        assert_eq!(pasted, Origin::Address("rtsp://[::1]:8554/a".into()));
    }
}
