//! Outputs that grow under their own names, and can be read at any moment.
//!
//! Each is made empty, with a [`Finished`] that puts it in place as any other output is. Commit that
//! before the first picture.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use image::DynamicImage;
use tiff::TiffResult;
use tiff::encoder::TiffEncoder;

use super::folder::{Folder, numbered};
use super::{Finished, Sink, SinkSpec, Stamp, encode_png, file_kind, stack};
use crate::media::MediaError;
use crate::staged::{OutputError, Replace, StagedFile};
#[cfg(feature = "video")]
use {super::clips, super::codec::Codec, super::movie::Movie, crate::media::video::ffi};

/// A picture lies under this hidden name until it is whole.
const PARTIAL_NAME: &str = ".backplate-frame.partial";

/// Has FFmpeg write a whole piece of a video twice a second, with no need of an index at the end.
#[cfg(feature = "video")]
const IN_PIECES: [(&str, &str); 4] = [
    ("flush_packets", "1"),
    ("cluster_time_limit", "500"),
    ("movflags", "+empty_moov+default_base_moof"),
    ("frag_duration", "500000"),
];

pub struct GrowingSink {
    target: PathBuf,
    spec: SinkSpec,
    writer: Writer,
}

enum Writer {
    Folder,
    Stack(TiffEncoder<File>),
    Stream(Box<Sink>),
    #[cfg(feature = "video")]
    Movie(Codec, Movie),
}

impl GrowingSink {
    /// Takes the targets that [`Sink::create`] takes.
    pub fn create(
        target: &Path,
        spec: SinkSpec,
        replace: &Replace,
    ) -> Result<(Self, Finished), MediaError> {
        let fail = |cause| OutputError::write(target, cause);
        let (writer, empty) = match file_kind(target).as_deref() {
            None if Sink::is_folder(target) => {
                (Writer::Folder, Folder::create(target, 0, replace)?.into())
            }
            Some("tif" | "tiff") => {
                let file = StagedFile::create(target, replace)?;
                let encoder = TiffEncoder::new(file.handle().map_err(fail)?);
                (Writer::Stack(encoder.map_err(io::Error::other).map_err(fail)?), file.into())
            }
            #[cfg(feature = "video")]
            Some(extension @ ("mkv" | "avi" | "mp4")) => {
                let codec = Codec::choose(extension, &spec)
                    .map_err(|why| MediaError::unwritable(target, why))?;
                let file = StagedFile::create(target, replace)?;
                let movie = file.handle().and_then(|handle| movie(handle, codec, &spec, None));
                (Writer::Movie(codec, movie.map_err(fail)?), file.into())
            }
            // It refuses whatever else is not standard output.
            _ => (Writer::Stream(Sink::create(target, &spec, replace)?.into()), Finished::NOTHING),
        };
        Ok((Self { target: target.into(), spec, writer }, empty))
    }

    pub fn push(&mut self, stamp: &Stamp, picture: &DynamicImage) -> Result<(), MediaError> {
        match &mut self.writer {
            Writer::Stream(sink) => return sink.push(sink.prepare(stamp, picture)?),
            Writer::Folder => return add_png(&self.target, stamp, &encode_png(picture)?),
            Writer::Stack(encoder) => stack::encode_page(picture)
                .and_then(|page| add_page(encoder, &self.spec, &page).map_err(tiff_error)),
            #[cfg(feature = "video")]
            Writer::Movie(codec, movie) => codec
                .prepare(&self.spec, picture)
                .and_then(|content| movie.push(content, stamp.time_s)),
        }
        .map_err(|cause| OutputError::write(&self.target, cause).into())
    }

    pub fn finish(self) -> Result<(), MediaError> {
        #[cfg(feature = "video")]
        if let Writer::Movie(_, movie) = self.writer {
            movie.finish().map_err(|cause| OutputError::write(&self.target, cause))?;
        }
        Ok(())
    }
}

fn add_png(folder: &Path, stamp: &Stamp, png: &[u8]) -> Result<(), MediaError> {
    let named = |stem: &OsString| OsString::from_iter([stem.as_os_str(), ".png".as_ref()]);
    let place = folder.join(stamp.name.as_ref().map_or_else(|| numbered(stamp.index), named));
    if place.symlink_metadata().is_ok() {
        let reason =
            "this run did not write that file, and will not replace it; choose another folder";
        return Err(MediaError::unwritable(&place, reason));
    }
    let partial = folder.join(PARTIAL_NAME);
    let written = fs::write(&partial, png).and_then(|()| fs::rename(&partial, &place));
    written
        .inspect_err(|_| drop(fs::remove_file(partial)))
        .map_err(|cause| OutputError::write(&place, cause).into())
}

fn add_page(
    encoder: &mut TiffEncoder<File>,
    spec: &SinkSpec,
    page: &stack::Page,
) -> TiffResult<()> {
    let mut directory = encoder.image_directory()?;
    let write = |strip: &Vec<u8>| {
        directory.write_data(&strip[..]).map(|start| start..start + strip.len() as u64)
    };
    let strips = page.iter().map(write).collect::<TiffResult<Vec<_>>>()?;
    stack::describe_page(spec, &strips, directory)
}

fn tiff_error(error: tiff::TiffError) -> io::Error {
    match error {
        tiff::TiffError::IoError(cause) => cause,
        _ => io::Error::other("a live TIFF stack holds at most 4 GB; write .mkv or a folder"),
    }
}

#[cfg(feature = "video")]
fn movie(file: File, codec: Codec, spec: &SinkSpec, comment: Option<&str>) -> io::Result<Movie> {
    Movie::create_in(codec.encoder_and_muxer().1, file, codec, spec, |output| {
        output.set_metadata(comment.map(|comment| ("comment", comment)).into_iter().collect());
        ffi::set_muxer_options(output, &IN_PIECES);
        Ok(())
    })
}

/// A folder that gains a clip for each event.
#[cfg(feature = "video")]
pub struct GrowingClips {
    folder: PathBuf,
    spec: SinkSpec,
    codec: Codec,
}

#[cfg(feature = "video")]
impl GrowingClips {
    pub fn create(
        target: &Path,
        spec: SinkSpec,
        replace: &Replace,
    ) -> Result<(Self, Finished), MediaError> {
        let codec =
            Codec::choose("mp4", &spec).map_err(|why| MediaError::unwritable(target, why))?;
        let empty = Folder::of(clips::is_ours, target, replace)?;
        Ok((Self { folder: target.into(), spec, codec }, empty.into()))
    }

    /// Starts the clip of an event, which counts from 1.
    pub fn start(&self, number: usize, start_s: f64) -> Result<GrowingSink, MediaError> {
        let (target, spec) =
            (self.folder.join(clips::name_of(number, start_s, "mp4")), self.spec.clone());
        let movie = File::create_new(&target)
            .and_then(|file| movie(file, self.codec, &spec, Some(clips::SIGNATURE)));
        let movie = movie.map_err(|cause| OutputError::write(&target, cause))?;
        Ok(GrowingSink { target, spec, writer: Writer::Movie(self.codec, movie) })
    }
}
