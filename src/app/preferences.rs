//! What the window remembers between runs.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use serde::{Deserialize, Serialize};

use crate::app::session::ForegroundView;
use crate::staged::{Replace, StagedFile};

/// Of the window, in points.
pub const SMALLEST_SIZE: [f32; 2] = [860.0, 540.0];
const VERSION: i64 = 2;
const FILE_NAME: &str = "preferences.toml";
const MOST_RECENT: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Theme {
    #[default]
    Dark,
    Light,
    System,
}

/// How the three panels share their room.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrangement {
    /// Whichever way fills it best.
    #[default]
    Fill,
    Row,
    Column,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Preferences {
    version: i64,
    pub theme: Theme,
    /// The zoom of the whole interface, on top of the screen's own scale.
    pub scale: f32,
    pub window_size: [f32; 2],
    pub is_maximized: bool,
    /// `None` shows the figures if the window is wide.
    pub shows_figures: Option<bool>,
    pub shows_settings: bool,
    pub figures_width: f32,
    pub settings_width: f32,
    pub arrangement: Arrangement,
    pub foreground: ForegroundView,
    pub shows_tracks: bool,
    pub loops: bool,
    /// The camera that was opened last, with no password.
    pub camera: String,
    /// Latest first.
    pub recent: Vec<PathBuf>,
    /// The extension of each output of the last export, by its flag.
    pub outputs: BTreeMap<String, String>,
    /// The same, of the last recording from a camera.
    pub recorded: BTreeMap<String, String>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            theme: Theme::default(),
            scale: 1.0,
            window_size: [1440.0, 900.0],
            is_maximized: false,
            shows_figures: None,
            shows_settings: true,
            figures_width: 248.0,
            settings_width: 300.0,
            arrangement: Arrangement::default(),
            foreground: ForegroundView::default(),
            shows_tracks: true,
            loops: true,
            camera: String::new(),
            recent: Vec::new(),
            outputs: [("masks".into(), String::new())].into(),
            recorded: [("frames", "mp4"), ("events", "csv")]
                .map(|(flag, it)| (flag.into(), it.into()))
                .into(),
        }
    }
}

fn read_text(path: &Path) -> std::io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into())
}

fn is_newer(text: &str) -> bool {
    let table = text.parse::<toml::Table>().unwrap_or_default();
    table.get("version").and_then(toml::Value::as_integer).is_some_and(|version| version > VERSION)
}

impl Preferences {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(FILE_NAME);
        let parsed = match read_text(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            Err(cause) => Err(cause.into()),
            Ok(text) => Self::parse(&text),
        };
        parsed.with_context(|| format!("the preferences in {} are not used", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        ensure!(!is_newer(text), "a newer Backplate wrote them");
        let mut read: Self =
            toml::from_str(text).map_err(|cause| anyhow::anyhow!("{}", cause.message()))?;
        // Unlike `clamp`, this also mends NaN.
        let mend = |value: &mut f32, least: f32, most: f32| *value = value.max(least).min(most);
        mend(&mut read.scale, 0.5, 3.0);
        mend(&mut read.window_size[0], SMALLEST_SIZE[0], 8192.0);
        mend(&mut read.window_size[1], SMALLEST_SIZE[1], 8192.0);
        mend(&mut read.figures_width, 0.0, 1000.0);
        mend(&mut read.settings_width, 0.0, 1000.0);
        read.recent.truncate(MOST_RECENT);
        Ok(Self { version: VERSION, ..read })
    }

    /// A file that a newer Backplate wrote is left as it is.
    fn save(&self, folder: &Path) -> anyhow::Result<()> {
        let path = folder.join(FILE_NAME);
        if !read_text(&path).is_ok_and(|text| is_newer(&text)) {
            let text = toml::to_string(self)?;
            StagedFile::create(&path, &Replace::ANYTHING)?.commit_bytes(text.as_bytes())?;
        }
        Ok(())
    }

    pub fn remember(&mut self, path: &Path) {
        // TOML holds only UTF-8.
        if let Some(path) = std::path::absolute(path).ok().filter(|it| it.to_str().is_some()) {
            self.recent.retain(|other| *other != path);
            self.recent.insert(0, path);
            self.recent.truncate(MOST_RECENT);
        }
    }
}

/// Saves the preferences soon after they change, so that Ctrl-C in the terminal loses none.
pub struct Autosave {
    seen: Preferences,
    due: Option<Instant>,
    saving: Option<JoinHandle<()>>,
}

impl Autosave {
    const DELAY: Duration = Duration::from_secs(1);

    pub fn new(preferences: &Preferences) -> Self {
        Self { seen: preferences.clone(), due: None, saving: None }
    }

    pub fn follow(&mut self, ctx: &egui::Context, preferences: &Preferences, folder: &Path) {
        if self.seen != *preferences {
            (self.seen, self.due) = (preferences.clone(), Some(Instant::now() + Self::DELAY));
        }
        let Some(due) = self.due else { return };
        if due > Instant::now() || self.saving.as_ref().is_some_and(|it| !it.is_finished()) {
            return ctx.request_repaint_after(Self::DELAY);
        }
        let (preferences, folder) = (preferences.clone(), folder.to_owned());
        // The last save, on closing, reports a failure.
        self.saving = Some(std::thread::spawn(move || _ = preferences.save(&folder)));
        self.due = None;
    }

    pub fn save_now(&mut self, preferences: &Preferences, folder: &Path) -> anyhow::Result<()> {
        self.saving.take().map(JoinHandle::join);
        preferences.save(folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_2_is_read_and_written_back_unchanged() {
        let fixture = include_str!("../../tests/fixtures/preferences-v2.toml");
        let read = Preferences::parse(fixture).unwrap();
        assert_eq!((read.shows_tracks, &*read.camera), (false, "rtsp://door.example/stream"));
        assert_eq!(toml::to_string(&read).unwrap(), fixture);
    }

    #[test]
    fn version_1_is_read() {
        let fixture = include_str!("../../tests/fixtures/preferences-v1.toml");
        let read = Preferences::parse(fixture).unwrap();
        assert_eq!((read.theme, read.foreground), (Theme::Light, ForegroundView::CutOut));
        assert_eq!(read.recent, ["/videos/door.mp4", "/tables/wine.csv"].map(PathBuf::from));
        assert!(read.shows_tracks && read.version == VERSION);
    }

    #[test]
    fn a_file_from_an_editor_is_read_and_wild_sizes_are_mended() {
        let folder = tempfile::tempdir().unwrap();
        let text = "\u{feff}theme = 'light'\r\nscale = nan\r\nwindow-size = [1e9, -4]\r\n";
        std::fs::write(folder.path().join(FILE_NAME), text).unwrap();
        let read = Preferences::load(folder.path()).unwrap();
        assert_eq!((read.theme, read.scale), (Theme::Light, 0.5));
        assert_eq!(read.window_size, [8192.0, SMALLEST_SIZE[1]]);
    }

    #[test]
    fn a_newer_file_is_neither_used_nor_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE_NAME);
        let utf_16 = "\u{feff}version = 3\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [b"version = 3\n".to_vec(), utf_16] {
            std::fs::write(&path, &bytes).unwrap();
            let message = format!("{:#}", Preferences::load(folder.path()).unwrap_err());
            assert!(message.contains("a newer Backplate"), "{message}");
            Preferences::default().save(folder.path()).unwrap();
            assert_eq!(std::fs::read(&path).unwrap(), bytes);
        }
    }
}
