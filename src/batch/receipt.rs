//! The hidden file that says whose outputs a folder holds, and how each was made.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::staged::has_image_extension;
use crate::subtract::{Report, Settings};

const VERSION: u32 = 2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    pub input: String,
    /// By file name. `None` is an output that a run set out to write, and that may be replaced.
    pub outputs: BTreeMap<String, Option<Made>>,
}

/// What the summary says of a recording.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub frames: usize,
    pub foreground_fraction: f64,
    pub damaged: bool,
}

impl Figures {
    pub fn of(report: &Report) -> Self {
        let &Report { frames, foreground_fraction, damaged, .. } = report;
        Self { frames, foreground_fraction, damaged }
    }
}

/// A finished output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Made {
    pub bytes: u64,
    /// Of the run that made it.
    pub figures: Figures,
    #[serde(flatten)]
    pub recipe: Recipe,
}

/// All that an output depends on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Backplate's version. Format 1 did not record it.
    program: Option<String>,
    /// Those that are not the defaults.
    settings: Map<String, Value>,
    /// The recording, and then the files that the settings name.
    sources: Vec<Extent>,
}

impl Recipe {
    pub fn new(input: &Path, settings: &Settings) -> Self {
        let defaults = Settings::default();
        let all = Settings { memory: defaults.memory, ..settings.clone() }.to_table();
        let defaults = defaults.to_table();
        let chosen = all.into_iter().filter(|(key, value)| defaults.get(key) != Some(value));
        let sources = [input.into()].into_iter().chain(settings.input_files());
        Self {
            program: Some(env!("CARGO_PKG_VERSION").into()),
            // As text, which reads back exactly.
            settings: chosen.map(|(key, value)| (key, value.to_string().into())).collect(),
            sources: sources.map(|path| Extent::of(&path).unwrap_or_default()).collect(),
        }
    }

    /// How an output made by this recipe is not what `wanted` makes.
    pub fn difference(&self, wanted: &Self) -> Option<String> {
        let mut keys = self.settings.keys().chain(wanted.settings.keys());
        match keys.find(|&key| self.settings.get(key) != wanted.settings.get(key)) {
            _ if self.program != wanted.program => {
                Some("was made by another version of Backplate".into())
            }
            Some(key) => Some(format!("was made with another `{key}`")),
            None => (self != wanted).then(|| "was made from files that have changed since".into()),
        }
    }
}

/// The size and latest change of a file, or of the images in a folder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub bytes: u64,
    modified_s: u64,
}

impl Extent {
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::of_those(path, has_image_extension)
    }

    /// An output's folder may hold clips.
    pub fn of_output(path: &Path) -> io::Result<Self> {
        let is_clip = |file: &Path| file.extension().is_some_and(|it| it == "mp4" || it == "mkv");
        Self::of_those(path, |file| has_image_extension(file) || is_clip(file))
    }

    fn of_those(path: &Path, counts: impl Fn(&Path) -> bool) -> io::Result<Self> {
        if !path.is_dir() {
            return Self::default().with_file(path);
        }
        path.read_dir()?.try_fold(Self::default(), |sum, entry| {
            let file = entry?.path();
            if counts(&file) && file.is_file() { sum.with_file(&file) } else { Ok(sum) }
        })
    }

    fn with_file(self, file: &Path) -> io::Result<Self> {
        let entry = file.metadata()?;
        let modified = entry.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let modified_s = self.modified_s.max(modified.as_secs());
        Ok(Self { bytes: self.bytes + entry.len(), modified_s })
    }
}

impl Receipt {
    pub fn new(input: &str) -> Self {
        Self { version: VERSION, input: input.into(), outputs: BTreeMap::new() }
    }

    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(".backplate-batch.json")
    }

    /// The identity of the input that `folder` belongs to, from a receipt of any version.
    pub fn owner_of(folder: &Path) -> Option<String> {
        let receipt: Value = serde_json::from_slice(&fs::read(Self::path_in(folder)).ok()?).ok()?;
        receipt["input"].as_str().map(Into::into)
    }

    /// An error is the reason why the bytes are no receipt.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut receipt: Value =
            serde_json::from_slice(bytes).map_err(|cause| cause.to_string())?;
        if receipt["version"] == 1 {
            // Format 1 kept one set of figures for all outputs.
            let figures = receipt["figures"].take();
            let outputs = receipt["outputs"].as_object_mut().into_iter().flat_map(Map::values_mut);
            for made in outputs.filter_map(Value::as_object_mut) {
                made.insert("figures".into(), figures.clone());
            }
            receipt["version"] = VERSION.into();
        }
        match &receipt["version"] {
            version if *version == VERSION => {
                serde_json::from_value(receipt).map_err(|cause| cause.to_string())
            }
            other => Err(format!(
                "it has format version {other}, and this Backplate reads up to {VERSION}"
            )),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).expect("a receipt is plain data")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1: &str = include_str!("../../tests/fixtures/batch/receipt-v1.json");
    const V2: &str = include_str!("../../tests/fixtures/batch/receipt-v2.json");

    #[test]
    fn every_version_is_read_and_a_later_one_is_named() {
        let mut settings = Settings::default();
        settings.set("min-area", "50").unwrap();
        settings.set("memory", "3GiB").unwrap();
        for (fixture, program) in [(V1, None), (V2, Some("0.1.0"))] {
            let receipt = Receipt::parse(fixture.as_bytes()).unwrap();
            assert_eq!(receipt.outputs["plate.png"], None);
            let Made { bytes, figures, recipe } = receipt.outputs["masks.mkv"].as_ref().unwrap();
            assert_eq!(
                (*bytes, figures.frames, recipe.program.as_deref()),
                (250_000, 493, program)
            );
            assert_eq!(recipe.settings, Recipe::new(Path::new("absent"), &settings).settings);
            assert_eq!(Receipt::parse(&receipt.to_bytes()).unwrap(), receipt);
        }
        let later = V2.replace(r#""version": 2"#, r#""version": 3"#);
        assert!(Receipt::parse(later.as_bytes()).unwrap_err().contains("version 3"));
    }
}
