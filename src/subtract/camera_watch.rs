//! Warns when the camera shows another view than the background, or cannot be followed.

use super::settings::{FitSettings, clock};
use crate::background::Estimate;
use crate::image::Frame;
use crate::mask::Mask;

/// A shorter move is a glitch, the blur of a shake, or something passing close to the lens.
const FEWEST_FRAMES: usize = 5;
const SHORTEST_S: f64 = 0.75;
const MOST_WARNINGS: usize = 10;
/// Where the camera's motion cannot be measured, another view shows as too much foreground: more
/// than this share of the picture, in a third of the frames.
const FLOODED_SHARE: f64 = 0.2;

/// A count of frames, and the times of the first and the last.
#[derive(Debug, Default)]
struct Span {
    frames: usize,
    first_s: f64,
    last_s: f64,
}

impl Span {
    fn add(&mut self, time_s: f64) {
        let first_s = if self.frames == 0 { time_s } else { self.first_s };
        *self = Self { frames: self.frames + 1, first_s, last_s: time_s };
    }

    fn text(&self) -> String {
        format!("from {} to {}", clock(self.first_s), clock(self.last_s))
    }
}

/// What one frame says of the camera.
#[derive(Debug, Clone, Copy)]
pub struct Sight {
    time_s: f64,
    /// Whether the settings let a moving camera be followed. If so, a still model has been found to
    /// suit, and what looks like another view is a crowd or a change of light.
    may_follow: bool,
    is_astray: bool,
    is_flooded: bool,
}

impl Sight {
    pub fn of(frame: &Frame, estimate: &Estimate, mask: &Mask, settings: &FitSettings) -> Self {
        let (may_follow, is_marked) = (settings.may_follow(), estimate.status.marked);
        let share = mask.shape.area() as f64 / frame.planes.format.pixels() as f64;
        let is_astray = if may_follow {
            is_marked && estimate.scene.is_some()
        } else {
            is_marked || estimate.camera.left_the_scene
        };
        Self {
            time_s: frame.time_s,
            may_follow,
            is_astray,
            is_flooded: !may_follow && share > FLOODED_SHARE,
        }
    }
}

/// Takes the frames in order.
#[derive(Debug, Default)]
pub struct CameraWatch {
    /// The frames of the current move.
    away: Span,
    /// Frames in the usual view since the last one that was not.
    back_for: usize,
    moves: usize,
    frames: usize,
    flooded: Span,
    may_follow: bool,
}

impl CameraWatch {
    /// The warning, if a move has just ended.
    pub fn see(
        &mut self,
        Sight { time_s, may_follow, is_astray, is_flooded }: Sight,
    ) -> Option<String> {
        (self.frames, self.may_follow) = (self.frames + 1, may_follow);
        if is_flooded {
            self.flooded.add(time_s);
        }
        if is_astray {
            self.away.add(time_s);
        }
        self.back_for = if is_astray { 0 } else { self.back_for + 1 };
        if self.back_for == FEWEST_FRAMES { self.end_move() } else { None }
    }

    /// The warning, if any, that is left after the last frame.
    pub fn finish(&mut self) -> Option<String> {
        let is_flooded = self.flooded.frames >= FEWEST_FRAMES.max(self.frames.div_ceil(3));
        self.end_move().or((is_flooded && self.moves == 0).then(|| {
            format!(
                "{} over a fifth of the picture is often foreground; if the camera pans, zooms or \
                 cuts there, or the background is of another view, masks are unreliable",
                self.flooded.text()
            )
        }))
    }

    fn end_move(&mut self) -> Option<String> {
        let away = std::mem::take(&mut self.away);
        let is_brief = self.back_for >= FEWEST_FRAMES && away.last_s - away.first_s < SHORTEST_S;
        if away.frames < FEWEST_FRAMES || is_brief {
            return None;
        }
        self.moves += 1;
        let more = if self.moves == MOST_WARNINGS { " (later moves are not listed)" } else { "" };
        let times = away.text();
        (self.moves <= MOST_WARNINGS).then(|| match self.may_follow {
            true => format!(
                "{times} the camera cannot be followed, as the picture is blurred or blank, so those \
                 frames are marked and their masks are empty{more}"
            ),
            false => format!(
                "the camera pans, zooms or cuts: {times} it shows another view than the background, \
                 and masks are unreliable; it is followed unless the settings ask for one still \
                 background{more}"
            ),
        })
    }
}
