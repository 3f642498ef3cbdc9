//! The file format of a background model. `docs/formats.md` describes it.

use std::io::Read;

use serde::{Deserialize, Serialize};

use super::Levels;
use super::energy::{energy, usual_energy};
use super::model::Model;
use super::noise::NOISE_STEPS_PER_LEVEL;
use super::outlier_map::OutlierMap;
use super::state::State;
use super::subspace::{Column, Subspace};
use super::swaying::Sway;
use super::thumbnail::cell_grid;
use crate::image::{Format, is_valid_size};

const MAGIC: &[u8] = b"BACKPLATE MODEL\n";
const VERSION: u32 = 3;

/// Why a stored background model could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelFileError {
    /// Reading failed.
    #[error("{0}")]
    Unreadable(#[from] std::io::Error),
    /// It is a file of another kind.
    #[error("it is not a background model; give one that Backplate saved")]
    NotAModel,
    /// Its length or checksum is wrong.
    #[error("it is damaged or cut short; save the model again")]
    Damaged,
    /// It has this format version, which is of a later release.
    #[error(
        "it has format version {0}, and this Backplate reads up to {VERSION}; update Backplate"
    )]
    TooNew(u32),
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    format: Format,
    plain: bool,
    /// Version 1 has the keys of its one state beside these.
    #[serde(default)]
    states: Vec<StateHeader>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outlier_map: Option<OutlierMap>,
}

#[derive(Serialize, Deserialize)]
struct StateHeader {
    levels: Levels,
    typical: Vec<f32>,
    basis_scales: Vec<f32>,
    centre_scale: Option<f32>,
    shadow_depth: Option<f32>,
    /// Since version 3.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    swaying: Vec<Sway>,
}

impl Model {
    pub fn read(mut file: impl Read) -> Result<Self, ModelFileError> {
        let mut bytes = Vec::new();
        // First only the start, so that a video given by mistake isn't read whole.
        file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes != MAGIC {
            return Err(ModelFileError::NotAModel);
        }
        file.read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header_of =
            |State { levels, subspace, shadow_depth, swaying, .. }: &State| StateHeader {
                levels: *levels,
                typical: subspace.typical.clone(),
                basis_scales: subspace.basis.iter().map(|column| column.scale).collect(),
                centre_scale: subspace.centre.as_ref().map(|column| column.scale),
                shadow_depth: *shadow_depth,
                swaying: swaying.clone(),
            };
        let header = Header {
            version: VERSION,
            format: *self.format(),
            plain: self.is_plain(),
            states: self.states.iter().map(header_of).collect(),
            outlier_map: self.outlier_map.clone(),
        };
        let mut bytes = MAGIC.to_vec();
        serde_json::to_writer(&mut bytes, &header).expect("the header is plain data");
        bytes.push(b'\n');
        for State { subspace, noise, usual_energy, .. } in &self.states {
            for column in subspace.basis.iter().chain(&subspace.centre) {
                bytes.extend(column.values.iter().flat_map(|value| value.to_le_bytes()));
            }
            bytes.extend_from_slice(noise);
            bytes.extend(usual_energy.values.iter().flat_map(|value| value.to_le_bytes()));
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, ModelFileError> {
        let (content, checksum) = bytes.split_last_chunk().ok_or(ModelFileError::Damaged)?;
        let mut parts = content.splitn(3, |&byte| byte == b'\n').skip(1);
        let (header, body) = parts.next().zip(parts.next()).ok_or(ModelFileError::Damaged)?;
        let Versioned { version } =
            serde_json::from_slice(header).or(Err(ModelFileError::Damaged))?;
        if version > VERSION {
            return Err(ModelFileError::TooNew(version));
        }
        let is_whole = crc32fast::hash(content) == u32::from_le_bytes(*checksum);
        is_whole.then(|| Self::from_parts(header, body)).flatten().ok_or(ModelFileError::Damaged)
    }

    /// `None` unless the header describes the body.
    fn from_parts(json: &[u8], mut body: &[u8]) -> Option<Self> {
        let mut header: Header = serde_json::from_slice(json).ok()?;
        if header.version == 1 {
            header.states = vec![serde_json::from_slice(json).ok()?];
        }
        is_valid_size(header.format.width, header.format.height).then_some(())?;
        let states = header.states.iter().map(|state| state.read(&header, &mut body));
        let states: Vec<State> = states.collect::<Option<_>>()?;
        let suits = header.outlier_map.as_ref().is_none_or(|map| map.suits(&header.format));
        (suits && body.is_empty() && !states.is_empty())
            .then_some(Self { states, outlier_map: header.outlier_map })
    }
}

impl StateHeader {
    /// Takes the state's part off the front of `body`.
    fn read(&self, model: &Header, body: &mut &[u8]) -> Option<State> {
        let (format, samples) = (model.format, model.format.samples());
        (self.typical.len() == self.basis_scales.len() && self.levels.unit > 0.0).then_some(())?;
        let mut column = |&scale: &f32| {
            let pairs = body.split_off(..2 * samples)?.as_chunks().0;
            Some(Column {
                scale,
                values: pairs.iter().map(|&pair| i16::from_le_bytes(pair)).collect(),
            })
        };
        let basis = self.basis_scales.iter().map(&mut column).collect::<Option<_>>()?;
        let centre =
            self.centre_scale.as_ref().map_or(Some(None), |scale| column(scale).map(Some))?;
        let noise = body.split_off(..samples)?;
        let usual = if model.version == 1 {
            // The mean size of normal noise is 0.8 standard deviations.
            let of_noise = energy(&format, NOISE_STEPS_PER_LEVEL / 0.8, noise, &vec![0; samples]);
            usual_energy(std::slice::from_ref(&of_noise), &of_noise)
        } else {
            let cells = cell_grid(&format, 0);
            let values = body.split_off(..4 * cells.values.len())?.as_chunks().0;
            cells.with(values.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
        };
        let subspace = Subspace { basis, centre, typical: self.typical.clone() };
        let mut state =
            State::new(format, self.levels, subspace, noise.to_vec(), usual, model.plain);
        (state.shadow_depth, state.swaying) = (self.shadow_depth, self.swaying.clone());
        Some(state)
    }
}
