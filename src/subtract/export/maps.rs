//! Heat maps and paths, drawn on the empty scene.

use std::io::{self, Write};

use image::RgbImage;

use super::file::Content;
use super::rows::Row;
use crate::media::encode_png;
use crate::objects::{HeatMap, Paths, Sheet};
use crate::plot::{Annotations, Colour, PALETTE, ramp};
use crate::subtract::Settings;

/// The colours span at most this ratio of times, and shorter ones fade out.
const HEAT_RATIO: f64 = 100.0;
/// How much the colour hides the scene, at the shortest and at the longest time.
const HEAT_OPACITY: [f64; 2] = [0.45, 0.85];
/// With more tracks than this, their numbers would cover the paths.
const MOST_LABELS: usize = 30;

pub fn track_colour(track: usize) -> Colour {
    PALETTE[track.saturating_sub(1) % PALETTE.len()]
}

fn blend(pixel: &mut Colour, colour: Colour, opacity: f64) {
    for (sample, tint) in pixel.iter_mut().zip(colour) {
        *sample = (f64::from(*sample) * (1.0 - opacity) + f64::from(tint) * opacity).round() as u8;
    }
}

/// The scene in grey and with less contrast, so that only the results have colour.
fn muted(scene: &RgbImage) -> RgbImage {
    let grey = image::imageops::grayscale(scene);
    RgbImage::from_fn(scene.width(), scene.height(), |x, y| {
        [48 + grey[(x, y)][0] / 4 * 3; 3].into()
    })
}

/// Draws the regions, the lines and a scale bar.
fn annotate<'a>(picture: &'a mut RgbImage, settings: &Settings, sheet: &Sheet) -> Annotations<'a> {
    let drawn = |point: [f64; 2]| sheet.drawn(point).into();
    let mut notes = Annotations::on(picture);
    for region in crate::mask::measured_regions(&settings.mask.regions) {
        notes.line(region.outline().into_iter().map(drawn));
    }
    for line in &settings.results.lines {
        notes.line(line.ends.map(drawn));
    }
    let scale =
        settings.results.scale.clone().filter(|_| !sheet.has_camera_moved).unwrap_or_default();
    notes.scale_bar(scale.pixel() / sheet.zoom.x, &scale.unit);
    notes
}

pub fn heat_picture(map: &HeatMap, scene: &RgbImage, settings: &Settings) -> RgbImage {
    let (seconds, mut picture) = (map.seconds().blurred(1), muted(scene));
    let longest_s = f64::from(seconds.values.iter().copied().fold(0.0, f32::max));
    let shortest_s = (longest_s / HEAT_RATIO).max(map.period_s());
    let longest_s = longest_s.max(2.0 * shortest_s);
    let across = seconds.width as f32 / picture.width() as f32;
    let down = seconds.height as f32 / picture.height() as f32;
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let (x, y) = ((x as f32 + 0.5) * across - 0.5, (y as f32 + 0.5) * down - 0.5);
        let ratio = f64::from(seconds.interpolate(x, y)) / shortest_s;
        let heat = ratio.max(1.0).ln() / (longest_s / shortest_s).ln();
        let opacity = HEAT_OPACITY[0] + heat * (HEAT_OPACITY[1] - HEAT_OPACITY[0]);
        blend(&mut pixel.0, ramp(heat), opacity * ratio.clamp(0.0, 1.0).sqrt());
    }
    annotate(&mut picture, settings, &map.sheet).colour_bar([shortest_s, longest_s], "s");
    picture
}

pub fn paths_picture(paths: &Paths, scene: &RgbImage, settings: &Settings) -> RgbImage {
    let mut picture = muted(scene);
    for (pixel, ink) in picture.pixels_mut().zip(&paths.ink().values) {
        blend(&mut pixel.0, track_colour(ink.track as usize), ink.cover.into());
    }
    let mut notes = annotate(&mut picture, settings, &paths.sheet);
    for (&track, &start) in paths.starts().iter().filter(|_| paths.starts().len() <= MOST_LABELS) {
        notes.tag(start.into(), &track.to_string(), track_colour(track));
    }
    drop(notes);
    picture
}

fn write_png(out: &mut dyn Write, picture: Option<RgbImage>) -> io::Result<()> {
    let picture = picture.ok_or_else(|| io::Error::other("there is no empty scene to draw on"))?;
    out.write_all(&encode_png(&picture.into()).map_err(io::Error::other)?)
}

pub struct HeatMapPng<'a> {
    pub map: HeatMap,
    pub settings: &'a Settings,
}

impl Content for HeatMapPng<'_> {
    fn push(&mut self, _: &mut dyn Write, row: &Row) -> io::Result<()> {
        row.tracks.iter().for_each(|frame| self.map.push(frame));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, scene: Option<&RgbImage>) -> io::Result<()> {
        write_png(out, scene.map(|scene| heat_picture(&self.map, scene, self.settings)))
    }
}

pub struct PathsPng<'a> {
    pub paths: Paths,
    pub settings: &'a Settings,
}

impl Content for PathsPng<'_> {
    fn push(&mut self, _: &mut dyn Write, row: &Row) -> io::Result<()> {
        row.tracks.iter().for_each(|frame| self.paths.push(frame));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, scene: Option<&RgbImage>) -> io::Result<()> {
        write_png(out, scene.map(|scene| paths_picture(&self.paths, scene, self.settings)))
    }
}
