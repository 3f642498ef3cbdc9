//! Footage made of still pictures: a folder of images, one image, a TIFF stack or a NumPy array.

mod axes;
mod cursor;
mod fault;
mod file;
mod folder;
mod numpy;
mod page;
mod raw;
mod scale;
mod sequence;
mod stack;
mod tiff;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use image::ImageFormat;

use super::index::{Footage, Index, Opened, Picture, Scan, picture_of};
use super::{DEFAULT_FPS, Damage, MediaError, ReadOptions, SourceInfo, Timeline, resize::resize};
use crate::image::Format;
use cursor::{StillsCursor, map_on_threads};
use fault::Fault;
use file::sniff;
pub use scale::Scale;
use sequence::{Sequence, Store};

pub fn is_array(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("npy") || extension.eq_ignore_ascii_case("npz")
}

/// Whether a file is read here rather than as a video. A Motion JPEG stream and an animated PNG
/// begin as their stills do, so those go by the name too.
pub fn is_still(path: &Path) -> bool {
    match sniff(path) {
        Some(ImageFormat::Tiff) => true,
        Some(ImageFormat::Png) => !file::is_animated_png(path),
        _ => crate::staged::has_image_extension(path) || is_array(path),
    }
}

/// Whether a TIFF file or an array is a recording of several frames.
pub fn is_stack(path: &Path) -> bool {
    let shape =
        if is_array(path) { numpy::shape(path) } else { tiff::open(path).map(|it| it.axes.shape) };
    shape.is_ok_and(|shape| shape.is_recording())
}

struct Stills {
    path: PathBuf,
    sequence: Sequence,
    /// Empty unless the footage is a folder.
    names: Vec<OsString>,
    /// The time of each picture, in frame periods from any zero.
    periods: Vec<f64>,
    /// The first picture that is not broken.
    first_unit: usize,
    info: SourceInfo,
    /// Whether a size was asked for, to which pictures of any size are scaled.
    scales: bool,
}

pub fn open(path: &Path, options: &ReadOptions) -> Result<Opened, MediaError> {
    let stills = Stills::open(path, options).map_err(|fault| fault.into_error(path))?;
    let info = stills.info.clone();
    Ok((Arc::new(stills), info))
}

impl Stills {
    fn open(path: &Path, options: &ReadOptions) -> Result<Self, Fault> {
        let (store, names) = if path.is_dir() {
            let files = folder::list(path)?;
            let names = folder::output_names(&files);
            (Store::Files(files), names)
        } else if is_array(path) || sniff(path) == Some(ImageFormat::Tiff) {
            let stack = if is_array(path) { numpy::open(path) } else { tiff::open(path) }?;
            let selection = stack.axes.select(options, true)?;
            (Store::Stack(stack, selection), Vec::new())
        } else {
            (Store::Files(vec![path.into()]), Vec::new())
        };
        let (fps, periods) = timing(&store, options.fps)?;
        let sequence = Sequence::new(store, options);

        let mut first_unit = 0;
        let native = loop {
            match sequence.load(first_unit) {
                Err(Fault::Broken(_)) if first_unit + 1 < sequence.len() => first_unit += 1,
                first => break Format::of_image(&first?),
            }
        };
        let kind = sniff(sequence.file(first_unit).unwrap_or(path));
        let info = SourceInfo {
            format: options.working_format(native),
            source_size: (native.width, native.height),
            pixel_aspect: 1.0,
            fps,
            codec: kind.map_or("npy".into(), |kind| format!("{kind:?}").to_lowercase()),
            estimated_frames: Some(sequence.len()),
            rotation: 0,
            mirrored: false,
        };
        let scales = options.size.is_some();
        Ok(Self { path: path.into(), sequence, names, periods, first_unit, info, scales })
    }

    fn picture(&self, unit: usize, exact: bool) -> Result<Picture, Fault> {
        let (image, format) = (self.sequence.load(unit)?, &self.info.format);
        let (width, height) = (image.width() as usize, image.height() as usize);
        if !self.scales && (width, height) != (format.width, format.height) {
            let name = self.sequence.file_name(unit).unwrap_or(format!("frame {}", unit + 1));
            return Err(Fault::Refused(format!(
                "{name} is {width}×{height}, but the first picture is {}×{}; remove the odd one, or \
                 scale them all with the setting `size`",
                format.width, format.height
            )));
        }
        Ok(picture_of(resize(image, (format.width, format.height)), format, exact))
    }

    /// The pictures that are not broken, found on the scan's threads.
    fn readable_units(&self, scan: &Scan) -> Result<Vec<usize>, MediaError> {
        let (total, checked) = (self.sequence.len(), AtomicUsize::new(0));
        let check = |unit| {
            scan.step(checked.fetch_add(1, Relaxed), Some(total))?;
            let is_broken = matches!(self.sequence.load(unit), Err(Fault::Broken(_)));
            Ok((!is_broken).then_some(unit))
        };
        let results = map_on_threads(&Vec::from_iter(0..total), scan.threads, check);
        results.into_iter().filter_map(Result::transpose).collect()
    }
}

/// The mean rate, and each picture's time in periods. The user's rate comes before the file's.
fn timing(store: &Store, fps: Option<f64>) -> Result<(f64, Vec<f64>), Fault> {
    let (fps, steps) = match store {
        Store::Files(files) => (fps, Vec::from_iter(0..files.len())),
        Store::Stack(stack, selection) => {
            if let Some(recorded) = selection.recorded_timing().filter(|_| fps.is_none()) {
                return Ok(recorded);
            }
            let fps = if fps.is_some() { fps } else { stack.axes.fps()? };
            (fps, selection.frames.iter().map(|frame| frame.0).collect())
        }
    };
    Ok((fps.unwrap_or(DEFAULT_FPS), steps.into_iter().map(|step| step as f64).collect()))
}

impl Footage for Stills {
    fn index(self: Arc<Self>, thorough: bool, scan: &Scan) -> Result<Index, MediaError> {
        let total = self.sequence.len();
        let (incomplete, missing) = match &self.sequence.store {
            Store::Files(_) => (false, 0),
            Store::Stack(stack, it) => (stack.is_cut || it.missing > 0, it.missing),
        };
        let thorough = thorough || incomplete || self.first_unit > 0;
        let units: Arc<[usize]> =
            if thorough { self.readable_units(scan)?.into() } else { (0..total).collect() };
        let Some(&first) = units.first() else {
            return Err(Fault::Broken("it changed while it was read".into()).into_error(&self.path));
        };
        let first_lost = (0..total).find(|&unit| units.get(unit) != Some(&unit));
        let damage = Damage {
            incomplete,
            frames_read: units.len(),
            frames_lost: total - units.len() + missing,
            frames_flawed: 0,
            first_lost_file: first_lost.and_then(|unit| self.sequence.file_name(unit)),
        };
        // A lost picture leaves a gap in time.
        let time_s = |&unit: &usize| (self.periods[unit] - self.periods[first]) / self.info.fps;
        let times_s = units.iter().map(time_s).collect();
        Ok(Index {
            timeline: Arc::new(Timeline::new(times_s, self.info.fps, (0..units.len()).collect())),
            units: Arc::clone(&units),
            damage,
            thorough,
            open_cursor: Box::new(move |access| {
                let (stills, bytes) = (Arc::clone(&self), self.info.format.bytes());
                let decode = move |unit| match stills.picture(unit, access.exact) {
                    Err(Fault::Broken(_)) => Ok(None),
                    picture => picture.map(Some).map_err(|fault| fault.into_error(&stills.path)),
                };
                Ok(Box::new(StillsCursor::new(decode, Arc::clone(&units), access, bytes)))
            }),
        })
    }

    fn first(&self, exact: bool) -> Result<Picture, MediaError> {
        self.picture(self.first_unit, exact).map_err(|fault| fault.into_error(&self.path))
    }

    fn files(&self) -> &[PathBuf] {
        match &self.sequence.store {
            Store::Files(files) if !self.names.is_empty() => files,
            _ => &[],
        }
    }

    fn name(&self, unit: usize) -> Option<OsString> {
        self.names.get(unit).cloned()
    }
}
