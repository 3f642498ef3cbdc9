//! Outputs that appear whole or not at all: written under a temporary name, then renamed.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// What an output may replace.
#[derive(Debug, Clone, Default)]
pub struct Replace {
    /// Whether an existing output may go.
    pub overwrite: bool,
    /// Paths that are never replaced, whatever `overwrite` says.
    pub inputs: Vec<PathBuf>,
}

impl Replace {
    /// For a file that the user has already agreed to replace.
    pub const ANYTHING: Self = Self { overwrite: true, inputs: Vec::new() };

    /// Refuses a target that is an input, or that exists and may not be replaced.
    pub fn check(&self, target: &Path) -> Result<(), OutputError> {
        let is_target = |input: &PathBuf| same_file::is_same_file(input, target).unwrap_or(false);
        let is_its_folder =
            |input: &PathBuf| same_file::is_same_file(input, parent_of(target)).unwrap_or(false);
        if self.inputs.iter().any(is_target) {
            Err(OutputError::IsInput(target.into()))
        } else if has_image_extension(target) && self.inputs.iter().any(is_its_folder) {
            Err(OutputError::InInputFolder(target.into()))
        } else if target.exists() && !self.overwrite {
            Err(OutputError::Exists(target.into()))
        } else {
            Ok(())
        }
    }
}

/// Why an output could not be written.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("{0} already exists: choose another name, or pass --overwrite to replace it")]
    Exists(PathBuf),
    #[error("{0} is an input, which is never replaced: choose another name for the output")]
    IsInput(PathBuf),
    #[error("{0} would lie among the input's frames: choose another folder for the output")]
    InInputFolder(PathBuf),
    #[error("{0} is a folder or a device, not a file: choose another name for the output")]
    NotAFile(PathBuf),
    #[error("cannot write {path}: {cause}{}", remedy(cause))]
    Write { path: PathBuf, cause: io::Error },
}

impl OutputError {
    pub fn write(path: &Path, cause: impl Into<io::Error>) -> Self {
        Self::Write { path: path.into(), cause: cause.into() }
    }
}

fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "; free some space, or write to another disk"
        }
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "; choose a folder that you can write to"
        }
        _ => "",
    }
}

/// The folder that holds `target`.
pub fn parent_of(target: &Path) -> &Path {
    target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a file of this name counts as a frame of the folder that it lies in.
pub fn has_image_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["png", "jpg", "jpeg", "bmp", "tif", "tiff"].iter().any(|it| extension.eq_ignore_ascii_case(it))
}

/// Makes hidden names that cannot be taken for a finished output.
pub fn temporary_name() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".backplate-").suffix(".partial");
    builder
}

/// A file being written beside its target. Dropping it removes it and leaves the target as it was.
#[derive(Debug)]
pub struct StagedFile {
    target: PathBuf,
    file: BufWriter<NamedTempFile>,
}

impl StagedFile {
    /// Call this before the work starts, so that a bad target costs no waiting.
    pub fn create(target: &Path, replace: &Replace) -> Result<Self, OutputError> {
        replace.check(target)?;
        if target.exists() && !target.is_file() {
            return Err(OutputError::NotAFile(target.into()));
        }
        let parent = parent_of(target);
        // `make_in` gives the usual permissions, where a plain temporary file would be private.
        let file = std::fs::create_dir_all(parent)
            .and_then(|()| temporary_name().make_in(parent, |path| File::create_new(path)))
            .map_err(|cause| OutputError::write(target, cause))?;
        Ok(Self { target: target.into(), file: BufWriter::new(file) })
    }

    /// Names the target in an error met while writing.
    pub fn error(&self, cause: impl Into<io::Error>) -> OutputError {
        OutputError::write(&self.target, cause)
    }

    /// Writes the whole content and puts the file in place.
    pub fn commit_bytes(mut self, bytes: &[u8]) -> Result<(), OutputError> {
        self.write_all(bytes).map_err(|cause| self.error(cause))?;
        self.commit()
    }

    /// A second handle, for a writer that must own its file.
    #[cfg(feature = "video")]
    pub fn handle(&self) -> io::Result<File> {
        self.file.get_ref().as_file().try_clone()
    }

    /// Gets all that was written onto the disk, which may only now turn out to be full.
    pub fn sync(&mut self) -> Result<(), OutputError> {
        let synced = self.file.flush().and_then(|()| self.file.get_ref().as_file().sync_data());
        synced.map_err(|cause| self.error(cause))
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<(), OutputError> {
        self.sync()?;
        let target = self.target;
        let file = self.file.into_inner().map_err(|cause| OutputError::write(&target, cause))?;
        file.persist(&target).map(drop).map_err(|cause| OutputError::write(&target, cause))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_file_leaves_the_earlier_one_alone() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("out.csv");
        std::fs::write(&target, "earlier").unwrap();

        let mut file = StagedFile::create(&target, &Replace::ANYTHING).unwrap();
        file.write_all(b"half").unwrap();
        drop(file);

        assert_eq!(std::fs::read_to_string(&target).unwrap(), "earlier");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_input_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let input = folder.path().join("in.csv");
        std::fs::write(&input, "data").unwrap();
        let replace = Replace { overwrite: true, inputs: vec![input] };

        let refusal = StagedFile::create(&folder.path().join("./in.csv"), &replace);
        assert!(matches!(refusal, Err(OutputError::IsInput(_))));
    }
}
