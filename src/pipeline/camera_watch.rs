//! Notices when the camera shows another view than the background.

use super::settings::clock;

/// Less is a glitch, the blur of a shake, or something passing close to the lens.
const FEWEST_FRAMES: usize = 5;
const SHORTEST_S: f64 = 0.75;
const MOST_WARNINGS: usize = 10;

/// Takes the frames in order.
#[derive(Debug, Default)]
pub struct CameraWatch {
    /// The first and last time of the current stretch, and its number of frames.
    away: Option<(f64, f64, usize)>,
    /// Frames in the usual view since the last one that was not.
    back_for: usize,
    stretches: usize,
}

impl CameraWatch {
    /// The warning, if a stretch has just ended.
    pub fn see(&mut self, time_s: f64, left_the_scene: bool) -> Option<String> {
        if left_the_scene {
            let (first_s, _, frames) = self.away.unwrap_or((time_s, time_s, 0));
            (self.away, self.back_for) = (Some((first_s, time_s, frames + 1)), 0);
            return None;
        }
        self.back_for += 1;
        if self.back_for == FEWEST_FRAMES { self.finish() } else { None }
    }

    /// The warning about a stretch that has not ended yet.
    pub fn finish(&mut self) -> Option<String> {
        let (first_s, last_s, _) =
            self.away.take().filter(|&(_, _, frames)| frames >= FEWEST_FRAMES)?;
        if self.back_for >= FEWEST_FRAMES && last_s - first_s < SHORTEST_S {
            return None;
        }
        self.stretches += 1;
        let more =
            if self.stretches == MOST_WARNINGS { " (later moves are not listed)" } else { "" };
        (self.stretches <= MOST_WARNINGS).then(|| {
            format!(
                "the camera pans, zooms or cuts: from {} to {} it shows another view than the background, and masks \
                 are unreliable; fit each view on its own with --fit-start and --fit-end{more}",
                clock(first_s),
                clock(last_s),
            )
        })
    }
}
