//! What the window's panels can show of a frame, at full size.

use image::{DynamicImage, GrayImage, Rgb, RgbImage};
use serde::{Deserialize, Serialize};

use super::split::Split;
use crate::plot::{Colour, PALETTE};
use crate::subtract::Picture;
use crate::subtract::pictures::{at_size, difference};

/// Differences between two backgrounds are too faint to see as they are.
pub const DIFFERENCE_GAIN: u8 = 8;
pub const CURRENT_COLOUR: Colour = PALETTE[0];
pub const PINNED_COLOUR: Colour = PALETTE[1];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pane {
    Original,
    Background,
    Foreground,
    PinnedBackground,
    PinnedForeground,
    BackgroundDifference,
    MaskDifference,
    Map,
}

/// What is drawn on the empty scene.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MapView {
    #[default]
    Heat,
    Paths,
}

/// How a foreground is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ForegroundView {
    #[default]
    Overlay,
    Mask,
    CutOut,
    Residual,
}

impl Pane {
    pub fn is_pinned(self) -> bool {
        matches!(self, Self::PinnedBackground | Self::PinnedForeground)
    }

    pub fn is_difference(self) -> bool {
        matches!(self, Self::BackgroundDifference | Self::MaskDifference)
    }

    pub fn shows_mask(self) -> bool {
        matches!(self, Self::Foreground | Self::PinnedForeground | Self::MaskDifference)
    }

    /// `None` while something that it needs is not fitted yet, and for the map, which is no frame.
    pub(super) fn draw(
        self,
        view: ForegroundView,
        current: &Split,
        pinned: Option<&Split>,
    ) -> Option<RgbImage> {
        let split = if self.is_pinned() { pinned? } else { current };
        Some(match self {
            Self::Map => return None,
            Self::Original => split.viewable(&split.original),
            Self::Background | Self::PinnedBackground => background(split)?,
            Self::Foreground | Self::PinnedForeground => foreground(split, view)?,
            Self::BackgroundDifference => {
                let mut picture = background(current)?;
                let other = at_size(background(pinned?)?, picture.dimensions());
                for (own, other) in picture.iter_mut().zip(other.iter()) {
                    *own = own.abs_diff(*other).saturating_mul(DIFFERENCE_GAIN);
                }
                picture
            }
            Self::MaskDifference => {
                let mut picture = current.viewable(&current.original);
                let (own, other) = (mask(current)?, at_size(mask(pinned?)?, picture.dimensions()));
                for (pixel, flags) in picture.pixels_mut().zip(own.iter().zip(other.iter())) {
                    *pixel = Rgb(match flags {
                        (0, 0) => pixel.0.map(|sample| sample / 4),
                        (_, 0) => CURRENT_COLOUR,
                        (0, _) => PINNED_COLOUR,
                        _ => [u8::MAX; 3],
                    });
                }
                picture
            }
        })
    }
}

fn background(split: &Split) -> Option<RgbImage> {
    Some(split.viewable(&split.fitted.as_ref()?.background))
}

fn mask(split: &Split) -> Option<GrayImage> {
    Some(split.fitted.as_ref()?.parts.picture(Picture::Mask).into_luma8())
}

fn foreground(split: &Split, view: ForegroundView) -> Option<RgbImage> {
    let parts = &split.fitted.as_ref()?.parts;
    Some(match view {
        ForegroundView::Overlay => parts.picture(Picture::Overlay).into_rgb8(),
        ForegroundView::Mask => parts.picture(Picture::Mask).into_rgb8(),
        ForegroundView::CutOut => parts.for_viewing(parts.picture(Picture::Foreground)),
        ForegroundView::Residual => {
            let behind = DynamicImage::from(background(split)?);
            difference(split.viewable(&split.original).into(), &behind).into_rgb8()
        }
    })
}
