//! A folder of PNGs that appears whole or not at all, and replaces only our own.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::png::is_ours;
use crate::media::MediaError;
use crate::staged::{self, OutputError, Replace};

/// Lies in a folder while its frames are exchanged one by one.
const WARNING_NAME: &str = "INCOMPLETE.txt";
const WARNING: &str = "Backplate was stopped while it replaced these frames. Run it again.\n";

pub struct Folder {
    target: PathBuf,
    staging: TempDir,
    overwrite: bool,
    /// Names in the target, in lower case, that must stay as they are.
    foreign: HashSet<OsString>,
}

/// The names in a folder: those that an earlier run wrote, and the others.
fn contents(folder: &Path) -> io::Result<(Vec<OsString>, Vec<OsString>)> {
    let names: io::Result<Vec<_>> =
        folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect();
    let is_warning =
        |path: &Path| path.is_file() && fs::read(path).is_ok_and(|text| text == WARNING.as_bytes());
    Ok(names?.into_iter().partition(|name| {
        let path = folder.join(name);
        is_ours(&path) || (name == WARNING_NAME && is_warning(&path))
    }))
}

fn hidden_folder(parent: &Path) -> io::Result<TempDir> {
    // The full error would name the hidden folder, which means nothing to the user.
    staged::temporary_name().tempdir_in(parent).map_err(|cause| cause.kind().into())
}

impl Folder {
    pub fn create(target: &Path, frames: usize, replace: &Replace) -> Result<Self, MediaError> {
        let fail = |cause| OutputError::write(target, cause);
        Replace { overwrite: true, ..replace.clone() }.check(target)?;
        staged::destination(target)?;
        let (mut ours, mut others) = (Vec::new(), Vec::new());
        if target.is_dir() {
            (ours, others) = contents(target).map_err(fail)?;
        } else if target.symlink_metadata().is_ok() {
            let reason = "it is not a folder, and a name with no extension means a folder of PNGs; \
                          choose another name";
            return Err(MediaError::unwritable(target, reason));
        }
        // Hidden files are the desktop's, or other outputs in the making.
        let is_visible = |name: &OsString| !name.as_encoded_bytes().starts_with(b".");
        if !replace.overwrite && ours.iter().chain(&others).any(is_visible) {
            return Err(OutputError::Exists(target.into()).into());
        }
        let holds =
            |input: &&PathBuf| staged::is_same(staged::parent_of(input), target) && is_ours(input);
        if let Some(input) = replace.inputs.iter().find(holds) {
            return Err(OutputError::IsInput(input.clone()).into());
        }
        // Inside an existing folder, it is on the right disk even if that is a mount point.
        let parent = if target.is_dir() { target } else { staged::nearest_folder(target) };
        let staging = hidden_folder(parent).map_err(fail)?;
        let foreign = others.iter().map(|name| name.to_ascii_lowercase()).collect();
        let folder = Self { target: target.into(), staging, overwrite: replace.overwrite, foreign };
        if !folder.foreign.is_empty() {
            (0..frames.min(1 << 20)).try_for_each(|index| folder.check_free(&numbered(index)))?;
        }
        Ok(folder)
    }

    fn check_free(&self, name: &OsStr) -> Result<(), MediaError> {
        if self.foreign.contains(&name.to_ascii_lowercase()) {
            let reason = "Backplate did not write that file, and will not replace it; choose another \
                          folder";
            return Err(MediaError::unwritable(&self.target.join(name), reason));
        }
        Ok(())
    }

    pub fn write(&self, index: usize, stem: Option<&OsStr>, png: &[u8]) -> Result<(), MediaError> {
        let name = stem
            .map_or_else(|| numbered(index), |stem| OsString::from_iter([stem, ".png".as_ref()]));
        self.check_free(&name)?;
        fs::write(self.staging.path().join(&name), png)
            .map_err(|cause| OutputError::write(&self.target.join(name), cause).into())
    }

    pub fn commit(self) -> Result<(), MediaError> {
        let fail = |cause| OutputError::write(&self.target, cause);
        if !self.target.exists() {
            fs::create_dir_all(staged::parent_of(&self.target)).map_err(fail)?;
            return Ok(fs::rename(self.staging.path(), &self.target).map_err(fail)?);
        }
        let target = self.target.canonicalize().map_err(fail)?;
        let (ours, mut others) = contents(&target).map_err(fail)?;
        others.retain(|name| Some(name.as_os_str()) != self.staging.path().file_name());
        if !self.overwrite && !ours.is_empty() {
            return Err(OutputError::Exists(self.target.clone()).into());
        }
        if let Some(name) = others.iter().find(|name| self.staging.path().join(name).exists()) {
            return Err(OutputError::Exists(self.target.join(name)).into());
        }
        // A shell that stands in the folder would be left in a deleted one.
        let may_swap = others.is_empty() && !same_file::is_same_file(&target, ".").unwrap_or(true);
        if may_swap && swap(self.staging.path(), &target).map_err(fail)? {
            return Ok(());
        }
        Ok(exchange_files(self.staging.path(), &target, &ours).map_err(fail)?)
    }
}

fn numbered(index: usize) -> OsString {
    format!("{:06}.png", index + 1).into()
}

/// Puts `new` in the place of `target`, whole. False, with nothing changed, if the folder cannot
/// be moved, as a mount point cannot.
fn swap(new: &Path, target: &Path) -> io::Result<bool> {
    let Ok(aside) = hidden_folder(staged::parent_of(target)) else { return Ok(false) };
    let (incoming, earlier) = (aside.path().join("new"), aside.path().join("earlier"));
    // Some file systems have no permissions to carry over.
    fs::set_permissions(new, target.metadata()?.permissions()).ok();
    if fs::rename(new, &incoming).is_err() {
        return Ok(false);
    }
    if fs::rename(target, &earlier).is_err() {
        return fs::rename(&incoming, new).map(|()| false);
    }
    if let Err(cause) = fs::rename(&incoming, target) {
        // If the earlier frames cannot go back, they at least are not deleted.
        if fs::rename(&earlier, target).is_err() {
            drop(aside.keep());
        }
        return Err(cause);
    }
    Ok(true)
}

/// Moves the `earlier` files out of `target` and those of `new` in, under a warning.
fn exchange_files(new: &Path, target: &Path, earlier: &[OsString]) -> io::Result<()> {
    let warning = target.join(WARNING_NAME);
    let is_warning_ours =
        warning.symlink_metadata().is_err() || earlier.iter().any(|name| name == WARNING_NAME);
    if is_warning_ours {
        fs::write(&warning, WARNING)?;
    }
    // Kept until the end, so that a failure deletes none of the earlier frames.
    let aside = hidden_folder(target)?.keep();
    for name in earlier.iter().filter(|&name| name != WARNING_NAME) {
        fs::rename(target.join(name), aside.join(name))?;
    }
    for entry in new.read_dir()?.collect::<io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), target.join(entry.file_name()))?;
    }
    if is_warning_ours {
        fs::remove_file(warning)?;
    }
    fs::remove_dir_all(aside)
}
