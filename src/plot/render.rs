//! Draws a chart's shapes with plotters.

use std::path::{Path, PathBuf};

use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::layout::{self, Align, PAGE, Place, Shape};
use super::{Chart, Colour};

/// Plotters takes whole coordinates and smooths few edges, so charts are drawn large and shrunk.
const ZOOM: f64 = 4.0;
const CANVAS: (u32, u32) = ((PAGE[0] * ZOOM) as u32, (PAGE[1] * ZOOM) as u32);
const FONT: &str = "sans-serif";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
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

impl Chart {
    /// The content of an 800 × 520 SVG file, or of a 1600 × 1040 PNG file.
    pub fn render(&self, format: ImageFormat) -> Result<Vec<u8>, PlotError> {
        plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
            .map_err(|_| failed("the embedded font is invalid"))?;
        let shapes = layout::shapes(self);
        match format {
            ImageFormat::Svg => svg(&shapes),
            ImageFormat::Png => png(&shapes),
        }
    }
}

fn svg(shapes: &[Shape]) -> Result<Vec<u8>, PlotError> {
    let mut text = String::new();
    draw(&SVGBackend::with_string(&mut text, CANVAS).into_drawing_area(), shapes, &[[0.0; 2]])?;
    // The view box keeps the canvas' size.
    let size = |width, height| format!("width=\"{width}\" height=\"{height}\"");
    Ok(text.replacen(&size(PAGE[0] * ZOOM, PAGE[1] * ZOOM), &size(PAGE[0], PAGE[1]), 1).into())
}

fn png(shapes: &[Shape]) -> Result<Vec<u8>, PlotError> {
    // The embedded font is a light one. Struck twice, it has the weight of ordinary text.
    // Plotters sets it a little high.
    const STRIKES: [Place; 2] = [[0.0, 1.75], [0.25, 2.0]];
    let mut canvas = image::RgbImage::new(CANVAS.0, CANVAS.1);
    draw(&BitMapBackend::with_buffer(&mut canvas, CANVAS).into_drawing_area(), shapes, &STRIKES)?;
    let (width, height) = (CANVAS.0 / 2, CANVAS.1 / 2);
    let picture = image::imageops::thumbnail(&canvas, width, height);
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes)
        .write_image(&picture, width, height, image::ExtendedColorType::Rgb8)
        .map_err(failed)?;
    Ok(bytes)
}

fn draw<B: DrawingBackend>(
    area: &DrawingArea<B, Shift>,
    shapes: &[Shape],
    text_strikes: &[Place],
) -> Result<(), PlotError> {
    let zoomed = |length: f64| (length * ZOOM).round() as i32;
    let pixel = |[x, y]: Place| (zoomed(x), zoomed(y));
    let rgb = |&[red, green, blue]: &Colour| RGBColor(red, green, blue);
    area.fill(&WHITE).map_err(failed)?;
    for shape in shapes {
        match shape {
            Shape::Path { places, width, colour } => {
                let pixels: Vec<_> = places.iter().copied().map(pixel).collect();
                area.draw(&PathElement::new(
                    pixels,
                    rgb(colour).stroke_width(zoomed(*width) as u32),
                ))
            }
            Shape::Disc { centre, radius, colour, opacity } => {
                let style = rgb(colour).mix(*opacity).filled();
                area.draw(&Circle::new(pixel(*centre), zoomed(*radius), style))
            }
            Shape::Box { corners: [one, other], colour } => {
                let top_left = [one[0].min(other[0]), one[1].min(other[1])];
                let bottom_right = [one[0].max(other[0]), one[1].max(other[1])];
                area.draw(&Rectangle::new(
                    [top_left, bottom_right].map(pixel),
                    rgb(colour).filled(),
                ))
            }
            Shape::Text { text, at, size, colour, align, upright } => {
                let anchor = match align {
                    Align::Start => HPos::Left,
                    Align::Middle => HPos::Center,
                    Align::End => HPos::Right,
                };
                let turn = if *upright { FontTransform::Rotate270 } else { FontTransform::None };
                let font = (FONT, size * ZOOM).into_font().transform(turn);
                let style = font.color(&rgb(colour)).pos(Pos::new(anchor, VPos::Center));
                text_strikes.iter().try_for_each(|&[along, down]| {
                    let [right, down] = if *upright { [down, -along] } else { [along, down] };
                    area.draw_text(text, &style, pixel([at[0] + right, at[1] + down]))
                })
            }
        }
        .map_err(failed)?;
    }
    area.present().map_err(failed)
}
