//! What the outputs take from the first frame's background.

use std::io;

use image::RgbImage;

use super::writers::Files;
use super::{Output, Targets};
use crate::media::{SourceInfo, encode_png};
use crate::motion::Panorama;
use crate::objects::Sheet;
use crate::subtract::pictures::Viewer;
use crate::subtract::{Error, ModelBlend};

/// What is kept of the first frame's background. The memory budget counts on the model itself
/// being freed when the pass leaves its segment.
pub struct Opening {
    pub rank: usize,
    pub has_distances: bool,
    /// Only if an output is drawn on it.
    pub empty_scene: Option<RgbImage>,
    pub sheet: Sheet,
}

impl Opening {
    /// Writes the plate and the model.
    pub fn write(
        first: &ModelBlend,
        info: &SourceInfo,
        targets: &Targets,
        files: &mut Files,
    ) -> Result<Self, Error> {
        let model = first.still_model();
        if model.is_none() && targets.paths.contains_key(&Output::SaveModel) {
            let advice = "the camera moves, so there is no model for the output `save-model`: leave \
                          it out, or give the setting `camera` as static";
            return Err(Error::Conflict(advice.into()));
        }
        files.fill(Output::SaveModel, || Ok(model.map(|it| it.to_bytes()).unwrap_or_default()))?;
        if targets.paths.contains_key(&Output::Plate) {
            let plate = first.plate()?.to_image();
            files.fill(Output::Plate, || encode_png(&plate).map_err(io::Error::other))?;
        }
        let has_maps = targets.paths.keys().any(|output| output.is_map());
        let (empty_scene, sheet) = has_maps.then(|| empty_scene(first, info)).transpose()?.unzip();
        Ok(Self {
            rank: first.rank(),
            has_distances: model.is_some_and(|model| model.has_distances()),
            empty_scene,
            sheet: sheet.unwrap_or_else(|| sheet_of(info)),
        })
    }
}

/// What the maps are drawn on, given the first frame's background, and where that lies.
pub fn empty_scene(first: &ModelBlend, info: &SourceInfo) -> Result<(RgbImage, Sheet), Error> {
    let Panorama { planes, corner, scale } = first.panorama()?;
    let size = (planes.format.width, planes.format.height);
    Ok((
        Viewer::of(&planes).show(planes.to_image()),
        sheet_of(info).reframed(size, corner.into(), scale),
    ))
}

/// That of a still camera.
pub fn sheet_of(info: &SourceInfo) -> Sheet {
    Sheet::of_view(info.source_size, (info.format.width, info.format.height))
}
