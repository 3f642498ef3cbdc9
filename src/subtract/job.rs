//! The main job, as the library offers it.

use std::path::{Path, PathBuf};

use super::export::{Recorder, export};
use super::{Backgrounds, Clip, Error, Output, Report, Settings, Targets, Use, despite_reindexing};
use crate::progress::Monitor;

/// Splits a video, a folder of images or a TIFF stack, as `backplate subtract` does.
///
/// ```
/// use backplate::{Output, Settings, Silent, Subtraction};
///
/// # let folder = tempfile::tempdir()?;
/// # let (frames, out) = (folder.path().join("frames"), folder.path().join("out"));
/// # std::fs::create_dir(&frames)?;
/// # for step in 0..20 {
/// #     let square = |x: u32, y: u32| (4 * step..4 * step + 12).contains(&x) && (20..32).contains(&y);
/// #     let level = |x, y| image::Luma([if square(x, y) { 230 } else { 40 + (x + y) as u8 / 2 }]);
/// #     image::GrayImage::from_fn(96, 64, level).save(frames.join(format!("{step}.png")))?;
/// # }
/// // `frames` holds 20 pictures in which a square of 12×12 pixels moves.
/// let mut settings = Settings::default();
/// settings.set("min-area", "50")?;
///
/// let report = Subtraction::new(&frames, settings)
///     .output(Output::Masks, out.join("masks"))
///     .output(Output::Objects, out.join("objects.csv"))
///     .run(&Silent)?;
///
/// assert_eq!(report.frames, 20);
/// assert_eq!(std::fs::read_to_string(out.join("objects.csv"))?.lines().count(), 1 + 20);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Subtraction {
    pub(crate) input: PathBuf,
    pub(crate) settings: Settings,
    pub(crate) targets: Targets,
}

/// Why a [`Subtraction`] failed. Its message names the file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct SubtractError(pub(crate) Error);

impl SubtractError {
    /// Whether the monitor asked to stop.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

impl Subtraction {
    /// A job with no outputs yet.
    pub fn new(input: impl AsRef<Path>, settings: Settings) -> Self {
        Self { input: input.as_ref().into(), settings, targets: Targets::default() }
    }

    /// Adds an output. The target's extension chooses the format, as on the command line.
    pub fn output(mut self, output: Output, target: impl AsRef<Path>) -> Self {
        self.targets.paths.insert(output, target.as_ref().into());
        self
    }

    /// Whether existing outputs may be replaced. An input never is.
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.targets.overwrite = overwrite;
        self
    }

    /// Does the work on rayon's current pool. After a failure, no output has been touched.
    pub fn run(&self, monitor: &dyn Monitor) -> Result<Report, SubtractError> {
        let Self { input, settings, targets } = self;
        let recorder = Recorder::start(monitor);
        let run = || {
            settings.check_conflicts()?;
            targets.check_against(settings)?;
            targets.check(std::iter::empty())?;
            let clip = Clip::open(input, settings, targets.show_source())?;
            despite_reindexing(|| {
                let backgrounds = Backgrounds::new(&clip, settings, Use::OnePass, &recorder)?;
                export(&backgrounds, settings, targets, &recorder)
            })
        };
        run().map_err(SubtractError)
    }

    /// The command that does the same, quoted for a POSIX shell.
    pub(crate) fn to_command(&self) -> String {
        // A name that starts with a dash would be taken for a flag.
        let name = |path: &Path| match path.to_string_lossy() {
            name if name.starts_with('-') && name != "-" => format!("./{name}"),
            name => name.into(),
        };
        let mut words = vec!["backplate".into(), "subtract".into(), name(&self.input)];
        for (output, path) in &self.targets.paths {
            words.extend([format!("--{}", output.flag()), name(path)]);
        }
        words.extend(self.settings.to_arguments());
        words.extend(self.targets.overwrite.then(|| "--overwrite".into()));
        let quoter = shlex::Quoter::new().allow_nul(true);
        quoter.join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}
