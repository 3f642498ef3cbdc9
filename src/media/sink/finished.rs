//! A complete output that waits to be put in place.

use super::folder::Folder;
use crate::media::MediaError;
use crate::staged::{Journal, OutputError, Staged, StagedFile, commit_all};

/// A complete output, still under its temporary name. Dropping it removes it.
pub struct Finished(Option<Box<dyn Staged + Send>>);

impl From<Folder> for Finished {
    fn from(folder: Folder) -> Self {
        Self(Some(Box::new(folder)))
    }
}

impl From<StagedFile> for Finished {
    fn from(file: StagedFile) -> Self {
        Self(Some(Box::new(file)))
    }
}

impl Finished {
    /// Of an output that has no place on the disk.
    pub const NOTHING: Self = Self(None);

    /// Puts a run's only output in place. For several, use [`commit_all`].
    pub fn commit(self) -> Result<(), MediaError> {
        Ok(commit_all(vec![self])?)
    }
}

impl Staged for Finished {
    fn set_aside(&mut self, journal: &mut Journal) -> Result<(), OutputError> {
        self.0.iter_mut().try_for_each(|staged| staged.set_aside(journal))
    }

    fn put_in_place(&mut self, journal: &mut Journal) -> Result<(), OutputError> {
        self.0.iter_mut().try_for_each(|staged| staged.put_in_place(journal))
    }
}
