//! A chart as the content of an SVG or PNG file.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use plotters::prelude::{BitMapBackend, FontStyle, IntoDrawingArea, SVGBackend};

use super::chart::Chart;
use super::draw::{FONT, PAGE, Page, ZOOM};

const CANVAS: (u32, u32) = (PAGE.0 * ZOOM, PAGE.1 * ZOOM);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ImageFormat {
    Svg,
    Png,
}

impl ImageFormat {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self, PlotError> {
        let extension = path.extension().unwrap_or_default();
        let is_named = |format: &Self| extension.eq_ignore_ascii_case(format.extension());
        [Self::Svg, Self::Png]
            .into_iter()
            .find(is_named)
            .ok_or(PlotError::UnknownFormat(path.into()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PlotError {
    #[error("{0}: cannot tell the format: end the name with .svg or .png")]
    UnknownFormat(PathBuf),
    #[error("cannot draw the chart: {0}")]
    Drawing(String),
}

fn failed(cause: impl ToString) -> PlotError {
    PlotError::Drawing(cause.to_string())
}

pub(super) fn register_font() -> Result<(), PlotError> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| failed("the embedded font is invalid"))
}

impl Chart {
    /// The content of an 800 × 520 SVG file, or of a 1600 × 1040 PNG file.
    pub fn render(&self, format: ImageFormat) -> Result<Vec<u8>, PlotError> {
        register_font()?;
        match format {
            ImageFormat::Svg => self.svg(),
            ImageFormat::Png => self.png(),
        }
    }

    fn svg(&self) -> Result<Vec<u8>, PlotError> {
        let mut text = String::new();
        let area = SVGBackend::with_string(&mut text, CANVAS).into_drawing_area();
        Page { chart: self, area, text_rise: 0.0 }.draw().map_err(failed)?;
        // The view box keeps the canvas' size.
        let size = |(width, height)| format!("width=\"{width}\" height=\"{height}\"");
        Ok(text.replacen(&size(CANVAS), &size(PAGE), 1).into())
    }

    fn png(&self) -> Result<Vec<u8>, PlotError> {
        let mut canvas = image::RgbImage::new(CANVAS.0, CANVAS.1);
        let area = BitMapBackend::with_buffer(&mut canvas, CANVAS).into_drawing_area();
        Page { chart: self, area, text_rise: 2.0 }.draw().map_err(failed)?;
        let picture = image::imageops::thumbnail(&canvas, CANVAS.0 / 2, CANVAS.1 / 2);
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, image::ImageFormat::Png).map_err(failed)?;
        Ok(bytes.into_inner())
    }
}
