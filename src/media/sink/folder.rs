//! A folder of PNGs or clips that appears whole or not at all, and replaces only our own.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::media::MediaError;
use crate::staged::{self, Journal, OutputError, Replace, Staged, Workspace};

/// Lies in a folder while its frames are exchanged one by one.
const WARNING_NAME: &str = "INCOMPLETE.txt";
const WARNING: &str = "Backplate was stopped while it replaced these frames. Run it again.\n";

/// A file takes whole blocks of this many bytes on most disks.
const BLOCK: u64 = 4096;

/// Whether a file is one that such a folder was given by Backplate.
type IsOurs = fn(&Path) -> bool;

pub struct Folder {
    target: PathBuf,
    /// `target`, with links followed.
    destination: PathBuf,
    overwrite: bool,
    is_ours: IsOurs,
    size: AtomicU64,
    /// Names in the target, in lower case, that must stay as they are.
    foreign: HashSet<OsString>,
    /// The folder of new frames, which lies in `workspace`.
    frames: PathBuf,
    workspace: Workspace,
    /// Holds the earlier folder, once that is set aside whole.
    aside: Option<Workspace>,
}

fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
}

fn is_warning(path: &Path) -> bool {
    path.ends_with(WARNING_NAME)
        && path.is_file()
        && fs::read(path).is_ok_and(|text| text == WARNING.as_bytes())
}

/// The names in a folder: those that an earlier run wrote, and the others.
fn contents(folder: &Path, is_ours: IsOurs) -> io::Result<(Vec<OsString>, Vec<OsString>)> {
    Ok(names_in(folder)?.into_iter().partition(|name| {
        let path = folder.join(name);
        is_ours(&path) || is_warning(&path)
    }))
}

pub fn numbered(index: usize) -> OsString {
    format!("{:06}.png", index + 1).into()
}

impl Folder {
    pub fn create(target: &Path, frames: usize, replace: &Replace) -> Result<Self, MediaError> {
        let folder = Self::of(super::png::is_ours, target, replace)?;
        if !folder.foreign.is_empty() {
            (0..frames.min(1 << 20)).try_for_each(|index| folder.check_free(&numbered(index)))?;
        }
        Ok(folder)
    }

    pub fn of(is_ours: IsOurs, target: &Path, replace: &Replace) -> Result<Self, MediaError> {
        let fail = |cause| OutputError::write(target, cause);
        Replace { overwrite: true, ..replace.clone() }.check(target)?;
        let destination = staged::destination(target)?;
        let (mut ours, mut others) = (Vec::new(), Vec::new());
        if target.is_dir() {
            (ours, others) = contents(target, is_ours).map_err(fail)?;
        } else if target.symlink_metadata().is_ok() {
            let reason = "it is not a folder, and a name with no extension means a folder; choose another name";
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
        let workspace = Workspace::new(parent).map_err(fail)?;
        fs::create_dir(workspace.incoming()).map_err(fail)?;
        Ok(Self {
            target: target.into(),
            destination,
            overwrite: replace.overwrite,
            is_ours,
            size: 0.into(),
            foreign: others.iter().map(|name| name.to_ascii_lowercase()).collect(),
            frames: workspace.incoming(),
            workspace,
            aside: None,
        })
    }

    pub fn size(&self) -> u64 {
        self.size.load(Relaxed)
    }

    /// Starts a file, and says where it will lie.
    pub fn add(&self, name: &OsStr) -> Result<(fs::File, PathBuf), MediaError> {
        self.check_free(name)?;
        let (file, place) = (fs::File::create(self.frames.join(name)), self.target.join(name));
        Ok((file.map_err(|cause| OutputError::write(&place, cause))?, place))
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
        let (mut file, place) = self.add(&name)?;
        self.size.fetch_add((png.len() as u64).next_multiple_of(BLOCK), Relaxed);
        file.write_all(png).map_err(|cause| OutputError::write(&place, cause).into())
    }

    /// Moves the earlier folder away in one step, if it can be moved. A mount point cannot.
    fn set_aside_whole(&mut self, journal: &mut Journal) -> io::Result<()> {
        let folder = self.target.canonicalize()?;
        let aside = Workspace::new(staged::parent_of(&folder))?;
        // The new frames lie inside the folder, and move with it.
        let frames = self.frames.canonicalize()?;
        let frames = aside.earlier().join(frames.strip_prefix(&folder).map_err(io::Error::other)?);
        // Some file systems have no permissions to carry over.
        fs::set_permissions(&self.frames, folder.metadata()?.permissions()).ok();
        journal.rename(&folder, &aside.earlier())?;
        (self.destination, self.frames, self.aside) = (folder, frames, Some(aside));
        Ok(())
    }

    fn post_warning(&self, journal: &mut Journal) -> io::Result<()> {
        let (written, posted) =
            (self.workspace.path().join(WARNING_NAME), self.target.join(WARNING_NAME));
        if posted.symlink_metadata().is_ok() {
            return Ok(());
        }
        fs::write(&written, WARNING).and_then(|()| journal.rename(&written, &posted))
    }
}

impl Staged for Folder {
    fn set_aside(&mut self, journal: &mut Journal) -> Result<(), OutputError> {
        let target = self.target.clone();
        let fail = |cause| OutputError::write(&target, cause);
        if !target.exists() {
            return Ok(());
        }
        let (ours, others) = contents(&target, self.is_ours).map_err(fail)?;
        if !self.overwrite && !ours.is_empty() {
            return Err(OutputError::Exists(target));
        }
        let is_alone = others.iter().all(|name| self.workspace.path().ends_with(name));
        // A shell that stands in the folder would be left in a deleted one.
        let is_current = staged::is_same(&target, Path::new("."));
        if is_alone && !is_current && self.set_aside_whole(journal).is_ok() {
            return Ok(());
        }
        self.post_warning(journal).map_err(fail)?;
        for name in ours.iter().filter(|&name| name != WARNING_NAME) {
            journal
                .rename(&target.join(name), &self.workspace.earlier().join(name))
                .map_err(fail)?;
        }
        Ok(())
    }

    fn put_in_place(&mut self, journal: &mut Journal) -> Result<(), OutputError> {
        let fail = |cause| OutputError::write(&self.target, cause);
        if !self.destination.exists() {
            return journal.rename(&self.frames, &self.destination).map_err(fail);
        }
        self.post_warning(journal).map_err(fail)?;
        for name in names_in(&self.frames).map_err(fail)? {
            let place = self.target.join(&name);
            if place.symlink_metadata().is_ok() {
                return Err(OutputError::Exists(place));
            }
            journal.rename(&self.frames.join(name), &place).map_err(fail)?;
        }
        let warning = self.target.join(WARNING_NAME);
        if is_warning(&warning) {
            journal.rename(&warning, &self.frames.join(WARNING_NAME)).map_err(fail)?;
        }
        Ok(())
    }
}
