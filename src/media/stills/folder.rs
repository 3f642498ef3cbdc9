//! Which files of a folder are its frames, in what order, and under what names.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::media::MediaError;
use crate::staged::has_image_extension;

/// Some file systems ignore letter case, and people don't order by it.
fn folded(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The images in `folder`, in natural order. Hidden files, such as macOS's `._1.png`, are not.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, MediaError> {
    let cannot_open = |cause| MediaError::cannot_open(folder, cause);
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(cannot_open)? {
        let path = entry.map_err(cannot_open)?.path();
        // A link that leads nowhere stays, to be reported as lost.
        let is_other = || path.metadata().is_ok_and(|entry| !entry.is_file());
        if has_image_extension(&path) && !folded(path.file_name()).starts_with('.') && !is_other() {
            files.push((folded(path.file_stem()), path));
        }
    }
    if files.is_empty() {
        let reason = "the folder holds no PNG, JPEG, BMP or TIFF images; give the folder that holds \
                      the frames, or a video file";
        return Err(MediaError::unreadable(folder, reason));
    }
    files.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.cmp(&b.1)));
    Ok(files.into_iter().map(|(_, path)| path).collect())
}

/// A different name for each file: its stem, or its whole name where files share a stem.
pub fn output_names(files: &[PathBuf]) -> Vec<OsString> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for file in files {
        *uses.entry(folded(file.file_stem())).or_default() += 1;
    }
    let mut taken = HashSet::new();
    let name_of = |file: &PathBuf| {
        let is_shared = uses[&folded(file.file_stem())] > 1;
        let name = if is_shared { file.file_name() } else { file.file_stem() };
        let mut name = name.unwrap_or_default().to_owned();
        while !taken.insert(name.to_ascii_lowercase()) {
            name.push("_");
        }
        name
    };
    files.iter().map(name_of).collect()
}
