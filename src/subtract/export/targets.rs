//! Where a run's outputs go.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::output::{Output, extension};
use crate::media::Sink;
use crate::staged::parent_of;
use crate::subtract::{Error, Picture, Settings};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Targets {
    pub paths: BTreeMap<Output, PathBuf>,
    pub overwrite: bool,
    /// Files that are never replaced, beside the recording and those that the settings name.
    pub protected: Vec<PathBuf>,
}

impl Targets {
    /// Whether any output needs the source's own pixels.
    pub fn show_source(&self) -> bool {
        self.paths.keys().filter_map(|output| output.picture()).any(Picture::shows_source)
    }

    /// Whether any output is made of tracks.
    pub fn need_tracks(&self) -> bool {
        self.paths.keys().any(|output| output.is_of_tracks())
    }

    /// Whether any output depends on the frames that the setting `every` passes over.
    pub(super) fn need_all_frames(&self) -> bool {
        let follows_time = [Output::Activity, Output::Events, Output::Clips, Output::Report];
        follows_time.iter().any(|output| self.paths.contains_key(output))
    }

    /// Whether any output is the better for tracks: COCO, and a report with lines to count.
    pub(super) fn can_use_tracks(&self, settings: &Settings) -> bool {
        self.paths.get(&Output::Objects).is_some_and(|path| extension(path) == "json")
            || (self.paths.contains_key(&Output::Report) && !settings.results.lines.is_empty())
    }

    /// Refuses outputs that the settings leave with nothing to say.
    pub fn check_against(&self, settings: &Settings) -> Result<(), Error> {
        if self.paths.contains_key(&Output::Crossings) && settings.results.lines.is_empty() {
            let advice =
                "the output `crossings` needs a line to count at: give one with the setting `line`";
            return Err(Error::Conflict(advice.into()));
        }
        Ok(())
    }

    /// Refuses names that promise another format, and targets that clash. An output may lie in
    /// another's folder, unless it has the name of a frame: a number, or one of `frame_names`.
    pub fn check(&self, frame_names: impl Iterator<Item = OsString> + Clone) -> Result<(), Error> {
        let is_frame = |name: &Path| {
            let stem = name.file_stem().unwrap_or_default();
            let is_number =
                stem.len() >= 6 && stem.as_encoded_bytes().iter().all(u8::is_ascii_digit);
            extension(name) == "png"
                && (is_number || frame_names.clone().any(|it| it.eq_ignore_ascii_case(stem)))
        };
        for (&output, path) in &self.paths {
            check_name(output, path)?;
            let (this, shown) = (format!("the output `{}`", output.flag()), path.display());
            let is_folder =
                output == Output::Clips || (output.picture().is_some() && Sink::is_folder(path));
            for (other, other_path) in self.paths.iter().filter(|(other, _)| **other != output) {
                let other_place = resolved(other_path);
                let Ok(within) = other_place.strip_prefix(resolved(path)) else { continue };
                let other = format!("the output `{}`", other.flag());
                let clash = match within.iter().next().map(Path::new) {
                    None => format!("{this} and {other} both name {shown}"),
                    Some(_) if !is_folder => {
                        format!("{other} lies inside {shown}, which is the file of {this}")
                    }
                    Some(name) if is_frame(name) => format!(
                        "{other} takes the name of a frame of {this}, {}",
                        path.join(name).display()
                    ),
                    Some(_) => continue,
                };
                return Err(Error::Conflict(format!("{clash}: give each its own place")));
            }
        }
        Ok(())
    }
}

fn check_name(output: Output, path: &Path) -> Result<(), Error> {
    use Output::{Activity, Clips, Events, Report, SaveModel};
    let (found, allowed) = (extension(path), output.extensions());
    let advice = match output {
        _ if Sink::is_stream(path) && !output.can_stream() => {
            "this cannot go to standard output; give a name, or `./-` for the name `-`".into()
        }
        _ if output.is_map() && !cfg!(feature = "charts") => {
            "this build draws no maps; leave it out, or build with the feature `charts`".into()
        }
        Clips if !cfg!(feature = "video") => "this build has no video support; leave it out".into(),
        Clips if !Sink::is_folder(path) && ["mp4", "mkv", "avi"].contains(&found.as_str()) => {
            "each event gets a video of its own, so give a folder's name".into()
        }
        // Sinks check their own names, and these files have always taken any.
        Activity | Clips | Events | Report | SaveModel => return Ok(()),
        _ if output.picture().is_some() || allowed.contains(&found.as_str()) => return Ok(()),
        _ => format!("give a name that ends in .{}", allowed.join(" or .")),
    };
    Err(Error::Conflict(format!("the output `{}` is {}: {advice}", output.flag(), path.display())))
}

/// The path with links and dots resolved, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.file_name() {
        Some(name) => resolved(parent_of(path)).join(name),
        None => path.into(),
    })
}
