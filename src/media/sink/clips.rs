//! A folder of short videos, each with the sound of its stretch of a recording.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ffmpeg_next::Dictionary;
use image::DynamicImage;

use super::codec::{Codec, io_error};
use super::folder::Folder;
use super::movie::Movie;
use super::sound::Sound;
use super::{Finished, SinkSpec};
use crate::media::MediaError;
use crate::staged::{OutputError, Replace};

/// The comment by which a clip is known as ours.
pub const SIGNATURE: &str = "An event, cut by Backplate";
/// Matroska keeps it within this many bytes of its start, and MP4 of its end.
const SIGNATURE_REACH: u64 = 1 << 16;

pub struct ClipFolder {
    folder: Folder,
    spec: SinkSpec,
    codec: Codec,
    sound: Option<Sound>,
}

/// A clip being written.
pub struct ClipWriter<'a> {
    clips: &'a mut ClipFolder,
    movie: Movie,
    place: PathBuf,
    start_s: f64,
}

impl ClipFolder {
    pub fn create(target: &Path, spec: SinkSpec, replace: &Replace) -> Result<Self, MediaError> {
        let codec =
            Codec::choose("mp4", &spec).map_err(|why| MediaError::unwritable(target, why))?;
        Ok(Self { folder: Folder::of(is_ours, target, replace)?, spec, codec, sound: None })
    }

    /// Gives the clips the sound of this file, if it has any. An error names a codec that cannot be
    /// copied, and the clips are then silent.
    pub fn take_sound_of(&mut self, recording: &Path) -> Result<(), &'static str> {
        self.sound = Sound::open(recording);
        // Only a trial tells whether a muxer takes a codec.
        let is_refused = self.sound.is_some() && self.movie(Cursor::new(Vec::new())).is_err();
        self.sound.take_if(|_| is_refused).map_or(Ok(()), |sound| Err(sound.codec_name()))
    }

    /// The clips' extension, and their muxer.
    fn kind(&self) -> (&'static str, &'static str) {
        if self.sound.as_ref().is_none_or(Sound::suits_mp4) {
            ("mp4", "mp4")
        } else {
            ("mkv", "matroska")
        }
    }

    fn movie(&self, file: impl Write + Seek + Send + 'static) -> io::Result<Movie> {
        Movie::create_in(self.kind().1, file, self.codec, &self.spec, |output| {
            output.set_metadata(Dictionary::from_iter([("comment", SIGNATURE)]));
            self.sound.iter().try_for_each(|sound| sound.add_stream_to(output))
        })
    }

    /// Starts the clip of an event, which counts from 1. Clips come in order, and do not overlap.
    pub fn start(&mut self, number: usize, start_s: f64) -> Result<ClipWriter<'_>, MediaError> {
        let name = name_of(number, start_s, self.kind().0);
        let (file, place) = self.folder.add(name.as_ref())?;
        let movie = self.movie(file).map_err(|cause| OutputError::write(&place, cause))?;
        Ok(ClipWriter { clips: self, movie, place, start_s })
    }

    pub fn finish(self) -> Finished {
        self.folder.into()
    }
}

impl ClipWriter<'_> {
    /// Adds a picture, which the recording shows from one time to another, and the sound meanwhile.
    pub fn push(
        &mut self,
        picture: &DynamicImage,
        [from_s, to_s]: [f64; 2],
    ) -> Result<(), MediaError> {
        let Self { clips: ClipFolder { spec, codec, sound, .. }, movie, place, start_s } = self;
        let mut write = || {
            movie.push(codec.prepare(spec, picture)?, from_s - *start_s)?;
            let Some(sound) = sound else { return Ok(()) };
            while let Some(packet) = sound.next_within([*start_s, to_s]) {
                movie.write_to(1, packet, sound.tick).map_err(io_error)?;
            }
            io::Result::Ok(())
        };
        write().map_err(|cause| OutputError::write(place, cause).into())
    }

    pub fn finish(self) -> Result<(), MediaError> {
        self.movie.finish().map_err(|cause| OutputError::write(&self.place, cause).into())
    }
}

pub fn name_of(number: usize, start_s: f64, extension: &str) -> String {
    let (hours, minutes, seconds) =
        (start_s as u64 / 3600, start_s as u64 / 60 % 60, start_s as u64 % 60);
    format!("event-{number:04}_{hours:02}h{minutes:02}m{seconds:02}s.{extension}")
}

/// A clip that the user has renamed is theirs.
pub fn is_ours(path: &Path) -> bool {
    let has_signature = || {
        let (mut file, mut ends) = (File::open(path)?, Vec::new());
        for start in [0, file.metadata()?.len().saturating_sub(SIGNATURE_REACH)] {
            file.seek(SeekFrom::Start(start))?;
            (&file).take(SIGNATURE_REACH).read_to_end(&mut ends)?;
        }
        io::Result::Ok(ends.windows(SIGNATURE.len()).any(|bytes| bytes == SIGNATURE.as_bytes()))
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_prefix("event-").is_some_and(|rest| rest.replace(char::is_numeric, "") == "_hms")
        && path.symlink_metadata().is_ok_and(|entry| entry.is_file())
        && has_signature().unwrap_or(false)
}
