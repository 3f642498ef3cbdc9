//! The size of the outputs, and whether the disk can hold them.
//!
//! How well pictures compress is known only once some are written. So what is certain is refused
//! at the start, and the rest as soon as the first frames show it.

use std::collections::BTreeMap;
use std::path::Path;

use super::output::{Output, extension};
use super::targets::Targets;
use crate::image::Format;
use crate::media::Sink;
use crate::progress::Monitor;
use crate::staged::nearest_folder;
use crate::subtract::settings::size_text;
use crate::subtract::{Error, Picture};

/// In bytes. The size of a smaller export is not worth a word.
const LARGE: u64 = 256 << 20;
/// A file takes whole blocks of the disk.
const BLOCK: f64 = 4096.0;
/// The pace is measured after this many frames, and again each time their number doubles.
const FIRST_MEASURED: usize = 4;
/// Later frames may compress better, so an export goes on if this share of it would fit.
const BENEFIT_OF_DOUBT: f64 = 0.8;

impl Output {
    /// A rough size, from what ordinary footage compresses to. It can be out by a factor of three.
    /// One in `every` of the frames is written.
    pub(crate) fn estimated_bytes(
        self,
        target: &Path,
        format: &Format,
        frames: usize,
        every: usize,
    ) -> u64 {
        self.least_and_usual_bytes(target, format, frames, every)[1]
    }

    fn least_and_usual_bytes(
        self,
        target: &Path,
        format: &Format,
        frames: usize,
        every: usize,
    ) -> [u64; 2] {
        let written = frames.div_ceil(every);
        let Some(picture) = self.picture() else {
            let usual = match self {
                Self::Plate | Self::Heatmap | Self::Paths => format.bytes(),
                Self::SaveModel => 5 * format.samples(),
                Self::Activity => 40 * written,
                Self::Objects | Self::Tracks => 300 * written,
                // If events fill half of the recording.
                Self::Clips => format.pixels() / 200 * frames,
                _ => 4000,
            };
            return [0, usual as u64];
        };
        let (width, color) = picture.layout(format);
        let pixels = (width * format.height) as f64;
        let raw = pixels * f64::from(color.bytes_per_pixel());
        let is_mostly_blank = matches!(picture, Picture::Mask | Picture::Foreground);
        let lossless = raw / if is_mostly_blank { 100.0 } else { 2.5 };
        let frame = match extension(target).as_str() {
            _ if Sink::is_stream(target) => [0.0; 2],
            _ if Sink::is_folder(target) => [BLOCK, lossless.max(BLOCK)],
            "npy" => [4.0 * pixels * f64::from(color.channel_count()); 2],
            "mp4" => [0.0, pixels / if is_mostly_blank { 1000.0 } else { 100.0 }],
            _ => [0.0, lossless],
        };
        frame.map(|bytes| (bytes * written as f64) as u64)
    }
}

impl Targets {
    pub fn estimated_bytes(&self, format: &Format, frames: usize, every: usize) -> u64 {
        self.paths
            .iter()
            .map(|(output, path)| output.estimated_bytes(path, format, frames, every))
            .sum()
    }

    /// Before anything is written.
    pub(super) fn check_space(
        &self,
        format: &Format,
        frames: usize,
        every: usize,
        monitor: &dyn Monitor,
    ) -> Result<(), Error> {
        let [least, usual] = [0, 1].map(|which| {
            self.paths.iter().map(move |(output, path)| {
                (path.as_path(), output.least_and_usual_bytes(path, format, frames, every)[which])
            })
        });
        check_fit(least, 1.0, free_bytes)?;
        let bytes = self.estimated_bytes(format, frames, every);
        if let Err(Error::Space { path, needed, free }) = check_fit(usual, 1.0, free_bytes) {
            let (path, needed, free) = (path.display(), size_text(needed), size_text(free));
            monitor.warning(&format!(
                "the outputs may take about {needed}, and the disk of {path} has {free} free"
            ));
        } else if bytes >= LARGE {
            monitor.note(&format!("the outputs will take roughly {}", size_text(bytes)));
        }
        Ok(())
    }
}

/// Refuses to go on if the outputs, which have these `sizes` after `done` of their `total` frames,
/// will outgrow a disk at that pace.
pub fn check_pace<'a>(
    sizes: impl Iterator<Item = (&'a Path, u64)>,
    done: usize,
    total: usize,
) -> Result<(), Error> {
    if done < FIRST_MEASURED || !done.is_power_of_two() {
        return Ok(());
    }
    let to_come = |(path, bytes): (_, u64)| (path, bytes / done as u64 * (total - done) as u64);
    check_fit(sizes.map(to_come), BENEFIT_OF_DOUBT, free_bytes)
}

/// Adds up the needs of each disk, of which `share` must be free.
fn check_fit<'a>(
    needs: impl Iterator<Item = (&'a Path, u64)>,
    share: f64,
    free_at: impl Fn(&Path) -> u64,
) -> Result<(), Error> {
    let mut disks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    needs.for_each(|(path, bytes)| {
        disks.entry(disk_of(place_of(path))).or_default().push((bytes, path))
    });
    disks.values().try_for_each(|needs| {
        let (_, largest) = needs.iter().max().expect("a disk is listed for an output");
        let needed = needs.iter().fold(0, |sum: u64, (bytes, _)| sum.saturating_add(*bytes));
        match free_at(place_of(largest)) {
            free if (free as f64) < share * needed as f64 => {
                Err(Error::Space { path: largest.into(), needed, free })
            }
            _ => Ok(()),
        }
    })
}

/// A folder that exists, on the disk that gets the output.
fn place_of(target: &Path) -> &Path {
    if target.is_dir() { target } else { nearest_folder(target) }
}

/// Some network and user-space file systems state no size at all.
fn free_bytes(folder: &Path) -> u64 {
    let disk = fs4::statvfs(folder).ok().filter(|disk| disk.total_space() > 0);
    disk.map_or(u64::MAX, |disk| disk.available_space())
}

#[cfg(unix)]
fn disk_of(folder: &Path) -> Option<u64> {
    folder.metadata().ok().map(|entry| std::os::unix::fs::MetadataExt::dev(&entry))
}

#[cfg(not(unix))]
fn disk_of(folder: &Path) -> Option<std::path::PathBuf> {
    Some(folder.canonicalize().ok()?.iter().next()?.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_on_one_disk_must_fit_together_and_the_largest_is_named() {
        let needs = || [(Path::new("a.mkv"), 400), (Path::new("new/b"), 700)].into_iter();
        assert!(check_fit(needs(), 1.0, |_| 1100).is_ok());
        let refusal = check_fit(needs(), 1.0, |_| 1099).unwrap_err();
        assert!(matches!(refusal, Error::Space { path, needed: 1100, .. } if path.ends_with("b")));
    }

    #[test]
    fn the_first_frames_show_whether_the_rest_will_fit() {
        let after = |bytes, total| check_pace([(Path::new("a.mkv"), bytes)].into_iter(), 16, total);
        assert!(after(1 << 44, 16).is_ok() && after(1600, 32).is_ok());
        assert!(after(1 << 44, 1 << 20).is_err());
    }
}
