//! The files of a labelled sequence: a folder that holds the truth, and `input` as a folder of
//! images or as a file such as `input.mp4`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::staged::has_image_extension;
use crate::subtract::Error;

pub fn refuse(path: &Path, reason: impl ToString) -> Error {
    Error::Sequence { path: path.into(), reason: reason.to_string() }
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|cause| refuse(path, cause))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

pub fn last_number(stem: &OsStr) -> Option<u64> {
    stem.to_string_lossy()
        .rsplit(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}

/// The entry of that name, in any letter case.
pub fn entry_named(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut entries = folder.read_dir().ok()?.flatten();
    entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path())
}

pub fn is_input(path: &Path) -> bool {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.is_some_and(|name| name.eq_ignore_ascii_case("input"))
}

/// The folder `input`, or else the one file of that name with any extension.
pub fn input_of(sequence: &Path) -> Result<PathBuf, Error> {
    if let Some(folder) = entry_named(sequence, "input") {
        return Ok(folder);
    }
    let entries = sequence.read_dir().map_err(|cause| refuse(sequence, cause))?;
    // A settings file for a batch lies beside its input, under the same name.
    let is_settings =
        |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let paths = entries.flatten().map(|entry| entry.path());
    let mut inputs = paths.filter(|path| is_input(path) && !is_settings(path));
    match (inputs.next(), inputs.next()) {
        (Some(only), None) => Ok(only),
        (Some(one), Some(other)) => {
            Err(refuse(&one, format!("{} could be the input too; keep one", other.display())))
        }
        _ => Err(refuse(sequence, "it has no folder `input`, and no file such as `input.mp4`")),
    }
}

/// By the last number in each file's name.
pub fn numbered_images(folder: &Path) -> Result<BTreeMap<u64, PathBuf>, Error> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().map_err(|cause| refuse(folder, cause))? {
        let path = entry.map_err(|cause| refuse(folder, cause))?.path();
        let stem = path.file_stem().filter(|stem| {
            has_image_extension(&path) && !stem.as_encoded_bytes().starts_with(b".")
        });
        if let Some(other) =
            stem.and_then(last_number).and_then(|number| files.insert(number, path.clone()))
        {
            return Err(refuse(
                &path,
                format!("{} has the same number; keep one of them", other.display()),
            ));
        }
    }
    Ok(files)
}

/// Those in CDnet's `temporalROI.txt`, or else all.
pub fn scored_numbers(sequence: &Path) -> Result<RangeInclusive<u64>, Error> {
    let Some(path) = entry_named(sequence, "temporalROI.txt") else { return Ok(0..=u64::MAX) };
    let text = read_text(&path)?;
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    match numbers.map(str::parse).collect::<Result<Vec<u64>, _>>().as_deref() {
        Ok(&[first, last]) => Ok(first..=last),
        _ => Err(refuse(&path, "it must hold two numbers: the first and the last scored frame")),
    }
}
