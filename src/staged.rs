//! Outputs that appear whole or not at all: written under a temporary name, then renamed.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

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
        let is_target = |input: &PathBuf| is_same(input, target);
        let is_its_folder = |input: &PathBuf| is_same(input, parent_of(target));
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
    #[error(
        "{0} is not a file, but a folder, pipe, device or link to one: choose another name for the output"
    )]
    NotAFile(PathBuf),
    #[error("{0} is a link that leads nowhere: remove it, or choose another name for the output")]
    BrokenLink(PathBuf),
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
        io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename => "; choose another name",
        _ => "",
    }
}

/// The folder that holds `target`.
pub fn parent_of(target: &Path) -> &Path {
    target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The nearest place above `target` that exists. An output is staged there, so that a failure
/// leaves no empty folders.
pub fn nearest_folder(target: &Path) -> &Path {
    let exists = |place: &&Path| place.symlink_metadata().is_ok();
    parent_of(target).ancestors().find(exists).unwrap_or(Path::new("."))
}

/// Whether two paths lead to one file or folder.
pub fn is_same(a: &Path, b: &Path) -> bool {
    // Comparing opens both, and opening a pipe waits for a writer.
    [a, b].iter().all(|path| path.is_file() || path.is_dir())
        && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Where the bytes of `target` belong: a link is followed, not replaced. It fails on a link that
/// leads nowhere, and on a name that the file system cannot take.
pub fn destination(target: &Path) -> Result<PathBuf, OutputError> {
    match target.symlink_metadata() {
        Ok(entry) if entry.is_symlink() => {
            target.canonicalize().map_err(|_| OutputError::BrokenLink(target.into()))
        }
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(OutputError::write(target, cause))
        }
        _ => Ok(target.into()),
    }
}

/// Whether a file of this name counts as a frame of the folder that it lies in.
pub fn has_image_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["png", "jpg", "jpeg", "bmp", "tif", "tiff"].iter().any(|it| extension.eq_ignore_ascii_case(it))
}

const TEMPORARY_PREFIX: &str = ".backplate-";
const TEMPORARY_SUFFIX: &str = ".partial";

/// Makes hidden names that cannot be taken for a finished output.
pub fn temporary_name() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
    builder
}

/// Removes what killed runs left in `folder`. No other run may be writing there.
pub fn remove_leftovers(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX) {
            let is_folder = entry.file_type()?.is_dir();
            if is_folder {
                fs::remove_dir_all(entry.path())
            } else {
                fs::remove_file(entry.path())
            }?;
        }
    }
    Ok(())
}

/// A file being written beside its target. Dropping it removes it and leaves the target as it was.
#[derive(Debug)]
pub struct StagedFile {
    target: PathBuf,
    destination: PathBuf,
    overwrite: bool,
    file: BufWriter<File>,
    temporary: TempPath,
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
        // `make_in` gives the usual permissions, where a plain temporary file would be private.
        let file =
            temporary_name().make_in(nearest_folder(&destination), |path| File::create_new(path));
        // Apart, so that an error of the file's does not name the hidden path.
        let (file, temporary) = file.map_err(fail)?.into_parts();
        let (file, overwrite) = (BufWriter::new(file), replace.overwrite);
        Ok(Self { target: target.into(), destination, overwrite, file, temporary })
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
        self.file.get_ref().try_clone()
    }

    /// Gets all that was written onto the disk, which may only now turn out to be full.
    pub fn sync(&mut self) -> Result<(), OutputError> {
        let synced = self.file.flush().and_then(|()| self.file.get_ref().sync_data());
        synced.map_err(|cause| self.error(cause))
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<(), OutputError> {
        self.sync()?;
        // Something else may have taken the name in the meantime.
        match self.destination.symlink_metadata() {
            Ok(entry) if !entry.is_file() => return Err(OutputError::NotAFile(self.target)),
            Ok(_) if !self.overwrite => return Err(OutputError::Exists(self.target)),
            // A private file stays private, where the file system has permissions at all.
            Ok(entry) => _ = self.file.get_ref().set_permissions(entry.permissions()),
            Err(_) => {}
        }
        let fail = |cause| OutputError::write(&self.target, cause);
        drop(self.file);
        fs::create_dir_all(parent_of(&self.destination)).map_err(fail)?;
        self.temporary.persist(&self.destination).map_err(|cause| fail(cause.error))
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
        fs::write(&target, "earlier").unwrap();

        let mut file = StagedFile::create(&target, &Replace::ANYTHING).unwrap();
        file.write_all(b"half").unwrap();
        drop(file);

        assert_eq!(fs::read_to_string(&target).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_input_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let input = folder.path().join("in.csv");
        fs::write(&input, "data").unwrap();
        let replace = Replace { overwrite: true, inputs: vec![input] };

        let refusal = StagedFile::create(&folder.path().join("./in.csv"), &replace);
        assert!(matches!(refusal, Err(OutputError::IsInput(_))));
    }

    #[test]
    fn folders_appear_only_with_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("a/b/out.csv");
        let create = || StagedFile::create(&target, &Replace::default()).unwrap();
        drop(create());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

        let (first, second) = (create(), create());
        first.commit_bytes(b"first").unwrap();
        assert!(matches!(second.commit_bytes(b"second"), Err(OutputError::Exists(_))));
        assert_eq!(fs::read(&target).unwrap(), b"first");
    }

    #[test]
    #[cfg(unix)]
    fn a_link_is_followed_and_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (link, file) = (folder.path().join("link.csv"), folder.path().join("file.csv"));
        std::os::unix::fs::symlink(&file, &link).unwrap();
        let refusal = StagedFile::create(&link, &Replace::ANYTHING);
        assert!(matches!(refusal, Err(OutputError::BrokenLink(_))));

        fs::write(&file, "earlier").unwrap();
        StagedFile::create(&link, &Replace::ANYTHING).unwrap().commit_bytes(b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }

    #[test]
    #[cfg(unix)]
    fn a_link_made_during_the_work_is_not_replaced_either() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("out.csv");
        let file = StagedFile::create(&target, &Replace::ANYTHING).unwrap();
        std::os::unix::fs::symlink("elsewhere", &target).unwrap();
        assert!(matches!(file.commit(), Err(OutputError::NotAFile(_))));
        assert!(target.is_symlink());
    }
}
