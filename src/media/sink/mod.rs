//! Frames out: to a folder of PNGs, a TIFF stack, a video or standard output, as the target's name says.

#[cfg(feature = "video")]
mod clips;
#[cfg(feature = "video")]
mod codec;
#[cfg(feature = "video")]
mod ffv1;
mod finished;
mod folder;
mod growing;
mod jpeg;
#[cfg(feature = "video")]
mod movie;
mod png;
#[cfg(feature = "video")]
mod sound;
mod spec;
mod stack;
mod y4m;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use image::DynamicImage;

pub use self::jpeg::encode_jpeg;
pub use self::png::encode_png;
use super::MediaError;
use super::error::check_size;
use crate::staged::{OutputError, Replace, StagedFile};
#[cfg(feature = "video")]
pub use clips::ClipFolder;
pub use finished::Finished;
use folder::Folder;
#[cfg(feature = "video")]
pub use growing::GrowingClips;
pub use growing::GrowingSink;
pub use spec::{SinkSpec, Stamp};
use stack::Stack;
use y4m::Y4m;
#[cfg(feature = "video")]
use {codec::Codec, codec::Content, movie::Movie};

const UNPOISONED: &str = "no thread panicked while it wrote";

enum Writer {
    Folder(Folder),
    Stack(Mutex<(Stack, StagedFile)>),
    Stream(Mutex<Y4m>),
    #[cfg(feature = "video")]
    Movie(Codec, Mutex<Movie>, StagedFile),
}

/// An output in the making, under a temporary name. Dropping it removes all that was written.
pub struct Sink {
    target: PathBuf,
    spec: SinkSpec,
    writer: Writer,
}

/// A picture that is ready for [`Sink::push`].
pub struct Prepared(Work);

enum Work {
    Done,
    Page(stack::Page),
    Planes(Vec<u8>),
    #[cfg(feature = "video")]
    Frame(Content, f64),
}

/// The extension in lower case, unless the target is a folder.
fn file_kind(target: &Path) -> Option<String> {
    let is_folder =
        target.is_dir() || target.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    Some(target.extension().filter(|_| !is_folder)?.to_string_lossy().to_lowercase())
}

impl Sink {
    /// Whether the target means a folder of PNGs.
    pub fn is_folder(target: &Path) -> bool {
        file_kind(target).is_none() && !Self::is_stream(target)
    }

    /// Whether the target means standard output.
    pub fn is_stream(target: &Path) -> bool {
        target.as_os_str() == "-"
    }

    /// Checks the target and starts the output. Call this before the work starts.
    pub fn create(target: &Path, spec: &SinkSpec, replace: &Replace) -> Result<Self, MediaError> {
        check_size(target, (spec.width, spec.height))?;
        let fail = |cause| OutputError::write(target, cause);
        let writer = match file_kind(target).as_deref() {
            _ if Self::is_stream(target) => {
                let target = Path::new("standard output");
                let stream = Y4m::start(spec).map_err(|why| MediaError::unwritable(target, why))?;
                let writer = Writer::Stream(stream.into());
                return Ok(Self { target: target.into(), spec: spec.clone(), writer });
            }
            Some("tif" | "tiff") => {
                let mut file = StagedFile::create(target, replace)?;
                Writer::Stack(Mutex::new((Stack::start(&mut file, spec).map_err(fail)?, file)))
            }
            #[cfg(feature = "video")]
            Some(extension @ ("mkv" | "avi" | "mp4")) => {
                let codec = Codec::choose(extension, spec)
                    .map_err(|reason| MediaError::unwritable(target, reason))?;
                let file = StagedFile::create(target, replace)?;
                let movie = file.handle().and_then(|handle| Movie::create(handle, codec, spec));
                Writer::Movie(codec, Mutex::new(movie.map_err(fail)?), file)
            }
            #[cfg(not(feature = "video"))]
            Some("mkv" | "avi" | "mp4") => {
                let reason = "this build has no video support; write a .tif or a folder of PNGs, \
                              or build with the `video` feature";
                return Err(MediaError::unwritable(target, reason));
            }
            Some(unknown) => {
                let reason = format!(
                    "frames cannot be written as .{unknown}; use .mkv, .avi, .tif or .mp4, or, for a \
                     folder of PNGs, a name with no extension or ending in /"
                );
                return Err(MediaError::unwritable(target, reason));
            }
            None => Writer::Folder(Folder::create(target, spec.frames, replace)?),
        };
        Ok(Self { target: target.into(), spec: spec.clone(), writer })
    }

    /// The part of writing a picture that can be done on any thread, in any order.
    pub fn prepare(&self, stamp: &Stamp, picture: &DynamicImage) -> Result<Prepared, MediaError> {
        let given = (picture.width() as usize, picture.height() as usize, picture.color());
        let expected = (self.spec.width, self.spec.height, self.spec.color);
        if given != expected {
            let reason = format!("a picture is {given:?}, where {expected:?} was announced");
            return Err(MediaError::unwritable(&self.target, reason));
        }
        let work = match &self.writer {
            Writer::Folder(folder) => {
                folder.write(stamp.index, stamp.name.as_deref(), &encode_png(picture)?)?;
                Ok(Work::Done)
            }
            Writer::Stack(_) => stack::encode_page(picture).map(Work::Page),
            Writer::Stream(_) => Ok(Work::Planes(y4m::planes(picture))),
            #[cfg(feature = "video")]
            Writer::Movie(codec, ..) => {
                codec.prepare(&self.spec, picture).map(|content| Work::Frame(content, stamp.time_s))
            }
        };
        Ok(Prepared(work.map_err(|cause| OutputError::write(&self.target, cause))?))
    }

    /// Adds a picture that this sink prepared. Call it in the order of the frames.
    pub fn push(&self, prepared: Prepared) -> Result<(), MediaError> {
        match (&self.writer, prepared.0) {
            (Writer::Folder(_), Work::Done) => Ok(()),
            (Writer::Stack(shared), Work::Page(page)) => {
                let (stack, file) = &mut *shared.lock().expect(UNPOISONED);
                stack.push(file, &page)
            }
            (Writer::Stream(stream), Work::Planes(it)) => {
                stream.lock().expect(UNPOISONED).push(&it)
            }
            #[cfg(feature = "video")]
            (Writer::Movie(_, movie, _), Work::Frame(content, time_s)) => {
                movie.lock().expect(UNPOISONED).push(content, time_s)
            }
            _ => Err(io::Error::other("a picture was prepared for another output")),
        }
        .map_err(|cause| OutputError::write(&self.target, cause).into())
    }

    /// Takes the place of `push` for a picture that an earlier try has written. Only standard
    /// output still has that one.
    pub fn push_again(&self, prepared: Prepared) -> Result<(), MediaError> {
        let Writer::Stream(stream) = &self.writer else { return self.push(prepared) };
        stream.lock().expect(UNPOISONED).resume();
        Ok(())
    }

    /// The bytes of disk that it takes so far.
    pub fn size(&self) -> u64 {
        match &self.writer {
            Writer::Folder(folder) => folder.size(),
            Writer::Stack(shared) => shared.lock().expect(UNPOISONED).1.size(),
            Writer::Stream(_) => 0,
            #[cfg(feature = "video")]
            Writer::Movie(_, _, file) => file.size(),
        }
    }

    /// Writes all that is pending, so that only the renaming is left to fail.
    pub fn finish(self) -> Result<Finished, MediaError> {
        let fail = |cause| OutputError::write(&self.target, cause);
        let mut file = match self.writer {
            Writer::Folder(folder) => return Ok(folder.into()),
            Writer::Stream(_) => return Ok(Finished::NOTHING),
            Writer::Stack(shared) => {
                let (stack, mut file) = shared.into_inner().expect(UNPOISONED);
                stack.finish(&mut file).map_err(fail)?;
                file
            }
            #[cfg(feature = "video")]
            Writer::Movie(_, movie, file) => {
                movie.into_inner().expect(UNPOISONED).finish().map_err(fail)?;
                file
            }
        };
        file.sync()?;
        Ok(file.into())
    }
}
