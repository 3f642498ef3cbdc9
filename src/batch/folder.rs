//! An input's folder of outputs: finding it again, claiming a new one, and what it still lacks.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::error::Failure;
use super::inputs::Input;
use super::output_file::OutputFile;
use super::receipt::{Extent, Figures, Made, Receipt, Recipe};
use crate::staged::{OutputError, Replace, StagedFile};

pub struct Folder {
    pub path: PathBuf,
    receipt: Receipt,
}

impl Folder {
    /// The folder that an earlier run gave to `input`, or else the first free one.
    pub fn open(out_dir: &Path, input: &Input) -> Result<Self, Failure> {
        let is_own = |path: &PathBuf| Receipt::owner_of(path).as_ref() == Some(&input.identity);
        let earlier = input.names.iter().map(|(name, _)| out_dir.join(name)).find(is_own);
        let path = earlier.map_or_else(|| claim(out_dir, input), Ok)?;
        let bytes = fs::read(Receipt::path_in(&path)).map_err(|cause| cause.to_string());
        match bytes.and_then(|bytes| Receipt::parse(&bytes)) {
            Ok(receipt) => Ok(Self { path, receipt }),
            Err(reason) => Err(Failure::Receipt { path: Receipt::path_in(&path), reason }),
        }
    }

    /// Those of a run that followed `recipe`.
    pub fn figures(&self, recipe: &Recipe) -> Option<Figures> {
        let mut made = self.receipt.outputs.values().flatten();
        made.find(|made| made.recipe == *recipe).map(|made| made.figures)
    }

    /// Those of `outputs` that are missing or out of date. Unless `overwrite`, it is an error if one
    /// would replace a finished output, or a file that no batch made.
    pub fn lacking(
        &self,
        outputs: &[OutputFile],
        recipe: &Recipe,
        overwrite: bool,
    ) -> Result<Vec<OutputFile>, Failure> {
        let mut lacking = Vec::new();
        for output in outputs {
            let path = self.path.join(&output.name);
            let obstacle = match (Extent::of_output(&path), self.receipt.outputs.get(&output.name))
            {
                (Err(_), _) | (_, Some(None)) => None,
                (_, None) => Some("was not made by a batch".into()),
                (Ok(found), Some(Some(made))) => match made.recipe.difference(recipe) {
                    None if found.bytes == made.bytes => continue,
                    None => Some("has been altered since it was made".into()),
                    difference => difference,
                },
            };
            match obstacle {
                Some(reason) if !overwrite => return Err(Failure::InTheWay { path, reason }),
                _ => lacking.push(output.clone()),
            }
        }
        Ok(lacking)
    }

    /// Outputs that are there, and were not made by `recipe`.
    pub fn stale(&self, recipe: &Recipe) -> impl Iterator<Item = PathBuf> {
        let is_stale =
            move |made: &Option<Made>| made.as_ref().is_none_or(|it| it.recipe != *recipe);
        let stale = self.receipt.outputs.iter().filter(move |(_, made)| is_stale(made));
        stale.map(|(name, _)| self.path.join(name)).filter(|path| path.exists())
    }

    /// Runs `work`, which writes all of `outputs` or none. The receipt lists them first, so that a
    /// rerun after a kill may replace them.
    pub fn fill(
        &mut self,
        outputs: &[OutputFile],
        recipe: &Recipe,
        work: impl FnOnce() -> Result<Figures, Failure>,
    ) -> Result<Figures, Failure> {
        self.receipt.outputs.extend(outputs.iter().map(|output| (output.name.clone(), None)));
        let figures = self.save().and_then(|()| work()).inspect_err(|_| self.give_up())?;
        for OutputFile { name, .. } in outputs {
            let path = self.path.join(name);
            let bytes =
                Extent::of_output(&path).map_err(|cause| OutputError::write(&path, cause))?.bytes;
            let made = Made { bytes, figures, recipe: recipe.clone() };
            self.receipt.outputs.insert(name.clone(), Some(made));
        }
        self.save().map(|()| figures)
    }

    fn save(&self) -> Result<(), Failure> {
        let file = StagedFile::create(&Receipt::path_in(&self.path), &Replace::ANYTHING)?;
        Ok(file.commit_bytes(&self.receipt.to_bytes())?)
    }

    /// Removes a folder that holds only its receipt. If that fails, a rerun finds it again.
    fn give_up(&self) {
        if self.path.read_dir().is_ok_and(|entries| entries.count() == 1) {
            fs::remove_file(Receipt::path_in(&self.path)).ok();
            fs::remove_dir(&self.path).ok();
        }
    }
}

fn claim(out_dir: &Path, input: &Input) -> Result<PathBuf, Failure> {
    let receipt = Receipt::new(&input.identity).to_bytes();
    let mut path = PathBuf::new();
    for (name, _) in input.names.iter().filter(|(_, is_shared)| !is_shared) {
        path = out_dir.join(name);
        if take(&path, &receipt).map_err(|cause| OutputError::write(&path, cause))? {
            return Ok(path);
        }
    }
    Err(Failure::NoFreeName(path))
}

/// False if the name is in use. Of several processes that try at once, one gets it.
fn take(folder: &Path, receipt: &[u8]) -> io::Result<bool> {
    let is_empty = || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    let path = Receipt::path_in(folder);
    let made = fs::create_dir(folder).or_else(|cause| if is_empty() { Ok(()) } else { Err(cause) });
    match made.and_then(|()| File::create_new(&path)) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        // An empty receipt would keep the name for ever.
        file => file?.write_all(receipt).map(|()| true).inspect_err(|_| _ = fs::remove_file(&path)),
    }
}
