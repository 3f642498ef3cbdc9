//! An output that is a single file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Journal, OutputError, Replace, Staged, Workspace, destination, nearest_folder};

/// A file being written near its target. Dropping it removes it and leaves the target as it was.
#[derive(Debug)]
pub struct StagedFile {
    target: PathBuf,
    destination: PathBuf,
    overwrite: bool,
    file: BufWriter<File>,
    /// After `file`, which must be closed first.
    workspace: Workspace,
}

impl StagedFile {
    /// Call this before the work starts, so that a bad target costs no waiting.
    pub fn create(target: &Path, replace: &Replace) -> Result<Self, OutputError> {
        if target.exists() && !target.is_file() {
            return Err(OutputError::NotAFile(target.into()));
        }
        replace.check(target)?;
        let fail = |cause| OutputError::write(target, cause);
        let destination = destination(target)?;
        let workspace = Workspace::new(nearest_folder(&destination)).map_err(fail)?;
        let file = BufWriter::new(File::create_new(workspace.incoming()).map_err(fail)?);
        Ok(Self {
            target: target.into(),
            destination,
            overwrite: replace.overwrite,
            file,
            workspace,
        })
    }

    /// Names the target in an error met while writing.
    pub fn error(&self, cause: impl Into<io::Error>) -> OutputError {
        OutputError::write(&self.target, cause)
    }

    /// A second handle, for a writer that must own its file.
    pub fn handle(&self) -> io::Result<File> {
        self.file.get_ref().try_clone()
    }

    /// The bytes that have left the buffer.
    pub fn size(&self) -> u64 {
        self.file.get_ref().metadata().map_or(0, |entry| entry.len())
    }

    /// Gets all that was written onto the disk, which may only now turn out to be full.
    pub fn sync(&mut self) -> Result<(), OutputError> {
        let synced = self.file.flush().and_then(|()| self.file.get_ref().sync_data());
        synced.map_err(|cause| self.error(cause))
    }

    /// Writes the whole content.
    pub fn filled(mut self, bytes: &[u8]) -> Result<Self, OutputError> {
        self.write_all(bytes).map_err(|cause| self.error(cause))?;
        Ok(self)
    }

    /// Writes the whole content and puts the file in place.
    pub fn commit_bytes(self, bytes: &[u8]) -> Result<(), OutputError> {
        self.filled(bytes)?.commit()
    }

    /// Puts a run's only output in place, in one step. For several, use [`super::commit_all`].
    pub fn commit(mut self) -> Result<(), OutputError> {
        self.prepare()?;
        self.move_in(&mut Journal::default())
    }

    /// Syncs, and checks what may have taken the name since. Returns whether a file is replaced.
    fn prepare(&mut self) -> Result<bool, OutputError> {
        self.sync()?;
        match self.destination.symlink_metadata() {
            Err(_) => Ok(false),
            Ok(entry) if !entry.is_file() => Err(OutputError::NotAFile(self.target.clone())),
            Ok(_) if !self.overwrite => Err(OutputError::Exists(self.target.clone())),
            Ok(entry) => {
                // A private file stays private, where the file system has permissions at all.
                self.file.get_ref().set_permissions(entry.permissions()).ok();
                Ok(true)
            }
        }
    }

    fn move_in(&self, journal: &mut Journal) -> Result<(), OutputError> {
        journal.rename(&self.workspace.incoming(), &self.destination).map_err(|it| self.error(it))
    }
}

impl Staged for StagedFile {
    fn set_aside(&mut self, journal: &mut Journal) -> Result<(), OutputError> {
        if !self.prepare()? {
            return Ok(());
        }
        journal.rename(&self.destination, &self.workspace.earlier()).map_err(|it| self.error(it))
    }

    fn put_in_place(&mut self, journal: &mut Journal) -> Result<(), OutputError> {
        if self.destination.symlink_metadata().is_ok() {
            return Err(OutputError::Exists(self.target.clone()));
        }
        self.move_in(journal)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl io::Seek for StagedFile {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
