//! The settings of what is made of the masks. None of them changes a mask.

use std::fmt;

use super::EventSettings;
use crate::mask::MAX_COORDINATE;

#[derive(Debug, Clone, PartialEq)]
pub struct ResultSettings {
    /// How many are in view throughout. A region can have its own count.
    pub individuals: Option<usize>,
    pub lines: Vec<Line>,
    pub scale: Option<Scale>,
    /// The length of the summary's bins. With none, it has one for the whole.
    pub bin_s: Option<f64>,
    /// A shorter stop is no rest.
    pub rest_min_s: f64,
    pub swaps: Vec<Swap>,
    pub events: EventSettings,
}

impl Default for ResultSettings {
    fn default() -> Self {
        Self {
            individuals: None,
            lines: Vec::new(),
            scale: None,
            bin_s: None,
            rest_min_s: 1.0,
            swaps: Vec::new(),
            events: EventSettings::default(),
        }
    }
}

/// A counting line, with its ends in the source's pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub name: String,
    pub ends: [[f64; 2]; 2],
}

impl Line {
    /// Says what is wrong with the line, if anything.
    pub fn check(&self) -> Result<(), String> {
        let Self { name, ends: ends @ [from, to] } = self;
        Err(if name.trim().is_empty() || name.contains(char::is_control) {
            "a line needs a name without line breaks".into()
        } else if !ends.as_flattened().iter().all(|value| value.abs() <= MAX_COORDINATE) {
            format!("line `{name}` has an end far outside any picture: give x and y in pixels")
        } else if (to[0] - from[0]).hypot(to[1] - from[1]) < 1.0 {
            format!("line `{name}` has no length: give two ends a pixel or more apart")
        } else {
            return Ok(());
        })
    }
}

/// So many of the source's `pixels` are `length` in `unit`.
#[derive(Debug, Clone, PartialEq)]
pub struct Scale {
    pub pixels: f64,
    pub length: f64,
    pub unit: String,
}

impl Scale {
    /// The length of one pixel.
    pub fn pixel(&self) -> f64 {
        self.length / self.pixels
    }

    /// The same, or 1 with no scale. Once the camera has moved, a pixel has no one real length.
    pub fn pixel_of(scale: Option<&Self>, has_camera_moved: bool) -> Option<f64> {
        scale.map_or(Some(1.0), |scale| (!has_camera_moved).then(|| scale.pixel()))
    }
}

/// Lengths stay in pixels.
impl Default for Scale {
    fn default() -> Self {
        Self { pixels: 1.0, length: 1.0, unit: "px".into() }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}px={}{}", self.pixels, self.length, self.unit)
    }
}

/// A correction: from the frame at `index` on, two tracks have each other's numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Swap {
    pub index: usize,
    pub pair: Pair,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pair {
    /// By their numbers, as they stand after the swaps of earlier frames.
    Tracks([usize; 2]),
    /// By their centres in that frame, which outlast a change of settings that numbers them anew.
    Places([[f64; 2]; 2]),
    /// A track by its number, and a new one. This cuts the track in two.
    WithNew(usize),
}
