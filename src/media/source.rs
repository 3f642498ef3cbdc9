//! A video, a folder of images or a TIFF stack, as numbered frames.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::check_size;
use super::fingerprint::Fingerprint;
use super::index::{Access, Cursor, Index, Indexer};
use super::{Damage, MediaError, ReadOptions, SourceInfo, SuppliedFrames, Timeline, stills};
use crate::image::Frame;
use crate::progress::{Monitor, Silent};

struct Shared {
    path: PathBuf,
    info: SourceInfo,
    indexer: Arc<Indexer>,
    /// Of each of [`Source::files`], when it was opened.
    fingerprints: Vec<Fingerprint>,
    /// The frames, if no file holds them.
    supplied: Option<SuppliedFrames>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.indexer.abandon();
    }
}

/// Opened footage. Clones share one index.
#[derive(Clone)]
pub struct Source(Arc<Shared>);

impl fmt::Debug for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Source").field(&self.0.path).finish()
    }
}

impl Source {
    /// Reads the headers and the first frame, and starts to list the frames in the background.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self, MediaError> {
        if let Some(size) = options.size {
            check_size(path, size)?;
        }
        if let Some(fps) = options.fps.filter(|fps| !(1e-6..=1e9).contains(fps)) {
            let reason = format!("{fps} is not a frame rate; give a positive number");
            return Err(MediaError::unreadable(path, reason));
        }
        let entry = path.metadata().map_err(|cause| MediaError::cannot_open(path, cause))?;
        if !entry.is_dir() && !entry.is_file() {
            return Err(MediaError::unreadable(
                path,
                "it is a pipe or a device; save it to a file",
            ));
        }
        if entry.is_file() && entry.len() == 0 {
            return Err(MediaError::unreadable(path, "the file is empty; copy or record it again"));
        }
        let fingerprint = Fingerprint::of(path);
        let (footage, info) = if entry.is_dir() || stills::is_still(path) {
            stills::open(path, options)?
        } else if options.channel.or(options.slice).is_some_and(|number| number > 1) {
            let reason = "a video has no channels or slices to choose from; leave out the setting \
                          `channel` and the setting `slice`";
            return Err(MediaError::unreadable(path, reason));
        } else {
            open_video(path, options)?
        };
        let fingerprints = match footage.files() {
            [] => vec![fingerprint],
            files => files.iter().map(|file| Fingerprint::of(file)).collect(),
        };
        let indexer = Indexer::start(path.into(), footage);
        Ok(Self(Arc::new(Shared {
            path: path.into(),
            info,
            indexer,
            fingerprints,
            supplied: None,
        })))
    }

    /// Reads the first frame. Its path is only a name for messages.
    pub fn supplied(frames: &SuppliedFrames, options: &ReadOptions) -> Result<Self, MediaError> {
        let path = SuppliedFrames::name();
        options.size.map(|size| check_size(path, size)).transpose()?;
        let (footage, info) = frames.open(options)?;
        let (indexer, supplied) = (Indexer::start(path.into(), footage), Some(frames.clone()));
        Ok(Self(Arc::new(Shared {
            path: path.into(),
            info,
            indexer,
            fingerprints: vec![],
            supplied,
        })))
    }

    /// The same footage, delivered in another way.
    pub fn reopen(&self, options: &ReadOptions) -> Result<Self, MediaError> {
        match &self.0.supplied {
            Some(frames) => Self::supplied(frames, options),
            None => Self::open(&self.0.path, options),
        }
    }

    pub fn is_supplied(&self) -> bool {
        self.0.supplied.is_some()
    }

    /// The images of a folder, or else the one file.
    fn files(&self) -> &[PathBuf] {
        match self.0.indexer.footage.files() {
            [] => std::slice::from_ref(&self.0.path),
            files => files,
        }
    }

    /// Fails if the input was replaced, rewritten or deleted since it was opened. Call it after the
    /// last frame is read, and before a result is kept.
    pub fn check_unchanged(&self) -> Result<(), MediaError> {
        self.files().iter().zip(&self.0.fingerprints).try_for_each(|(file, was)| was.check(file))
    }

    /// A change to the input is the true cause of whatever else went wrong.
    fn blame_change(&self, error: MediaError) -> MediaError {
        match error {
            MediaError::Cancelled => error,
            _ => self.check_unchanged().err().unwrap_or(error),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn info(&self) -> &SourceInfo {
        &self.0.info
    }

    /// Waits until the frames are listed.
    pub fn timeline(&self, monitor: &dyn Monitor) -> Result<Arc<Timeline>, MediaError> {
        let index = self.0.indexer.wait(monitor).map_err(|error| self.blame_change(error))?;
        Ok(Arc::clone(&index.timeline))
    }

    pub fn try_timeline(&self) -> Option<Arc<Timeline>> {
        Some(Arc::clone(&self.0.indexer.ready()?.timeline))
    }

    /// A reader with a decoder of its own. With `exact`, it fills [`Frame::exact`].
    pub fn reader(&self, exact: bool) -> Result<Reader, MediaError> {
        Ok(Reader {
            source: self.clone(),
            access: Access { exact, threads: rayon::current_num_threads(), is_pass: false },
            knows_of_rebuild: self.0.indexer.is_rebuilt(),
            cursor: None,
        })
    }

    /// For a folder of images, the name, with no extension, that the frame's outputs take.
    pub fn frame_name(&self, index: usize) -> Option<OsString> {
        self.0.indexer.footage.name(self.image_number(index)?)
    }

    /// For a folder of images, the name of the frame's file.
    pub fn frame_file_name(&self, index: usize) -> Option<OsString> {
        Some(self.files()[self.image_number(index)?].file_name()?.into())
    }

    /// For a folder of images, the frame's position among them. Unreadable ones are no frames.
    fn image_number(&self, index: usize) -> Option<usize> {
        // A video must not wait for its index.
        self.0.indexer.footage.files().first()?;
        self.0.indexer.wait(&Silent).ok()?.units.get(index).copied()
    }

    /// Numbers the frames as `other` does, which is the same footage and may have met damage.
    #[cfg(feature = "video")]
    pub fn number_like(&self, other: &Self, monitor: &dyn Monitor) -> Result<(), MediaError> {
        if other.0.indexer.is_rebuilt() {
            self.timeline(monitor)?;
            self.0.indexer.rebuild();
        }
        Ok(())
    }

    /// The damage met so far. A reader that meets any has the whole source checked.
    pub fn damage(&self) -> Option<Damage> {
        Some(self.0.indexer.ready()?.damage.clone()).filter(Damage::is_any)
    }
}

#[cfg(feature = "video")]
use super::video::open as open_video;

#[cfg(not(feature = "video"))]
fn open_video(path: &Path, _: &ReadOptions) -> Result<super::index::Opened, MediaError> {
    let reason = "this build has no video support; give a folder of images or a TIFF stack, or \
                  build with the `video` feature";
    Err(MediaError::unreadable(path, reason))
}

/// Reads frames in any order; fastest in rising order.
pub struct Reader {
    source: Source,
    access: Access,
    knows_of_rebuild: bool,
    cursor: Option<(Arc<Index>, Box<dyn Cursor>)>,
}

impl Reader {
    /// Tunes a new reader for one frame after another, beside other work on the same cores.
    pub fn for_pass(mut self) -> Self {
        self.access.is_pass = true;
        self
    }

    /// Limits the threads of a new reader that works beside others.
    pub fn on_threads(mut self, threads: usize) -> Self {
        self.access.threads = threads;
        self
    }

    /// Every frame but the first waits for the timeline. After [`MediaError::Reindexed`] the
    /// reader follows the new timeline.
    pub fn read(&mut self, index: usize) -> Result<Frame, MediaError> {
        self.decode(index).map_err(|error| self.source.blame_change(error))
    }

    fn decode(&mut self, index: usize) -> Result<Frame, MediaError> {
        let Shared { path, indexer, .. } = &*self.source.0;
        if index == 0 && self.cursor.is_none() && indexer.ready().is_none() {
            let (planes, exact) = indexer.footage.first(self.access.exact)?;
            return Ok(Frame { index, time_s: 0.0, planes, exact });
        }
        if !self.knows_of_rebuild && indexer.is_rebuilt() {
            return Err(self.start_over());
        }
        let (list, cursor) = match &mut self.cursor {
            Some(open) => open,
            unopened => {
                let list = indexer.wait(&Silent)?;
                if indexer.footage.files().is_empty() {
                    self.source.check_unchanged()?;
                }
                let cursor = (list.open_cursor)(self.access)?;
                unopened.insert((list, cursor))
            }
        };
        let frames = list.timeline.len();
        if index >= frames {
            return Err(MediaError::NoSuchFrame { path: path.clone(), index, frames });
        }
        match cursor.read(index)? {
            Some((planes, exact)) => {
                Ok(Frame { index, time_s: list.timeline.time_s(index), planes, exact })
            }
            None if list.thorough => Err(MediaError::Changed(path.clone())),
            None => {
                indexer.rebuild();
                Err(self.start_over())
            }
        }
    }

    fn start_over(&mut self) -> MediaError {
        self.knows_of_rebuild = true;
        self.cursor = None;
        MediaError::Reindexed
    }
}
