//! The state of the scene in each frame, the frames that nothing explains, and bumps of the camera.

use std::ops::Range;
use std::sync::Arc;

use super::appearance::Appearance;
use super::tuning::states::{LEAST_ALIKE, MOST_REMEMBERED, SMALLEST_BUMP, STEADY_FRAMES};

/// What a model made of one frame.
#[derive(Debug, Clone, Default)]
pub struct FrameStatus {
    /// No background explains the frame, so its mask is empty.
    pub marked: bool,
    /// The plate of the state that gave its background. A moving camera has none.
    pub(super) state: Option<Arc<Appearance>>,
    /// Pixels from the plate's centre to where the frame shows it.
    pub(super) shift: [f32; 2],
}

impl FrameStatus {
    /// That of a frame of a moving camera.
    pub fn moving(marked: bool) -> Self {
        Self { marked, ..Self::default() }
    }
}

/// Frames in which the scene is in one state.
#[derive(Debug, Clone, PartialEq)]
pub struct StateSpan {
    /// States count from 1, in the order in which they first appear.
    pub state: usize,
    pub frames: Range<usize>,
}

/// The camera was still, moved, and is still again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bump {
    /// The index of the first frame in the new position.
    pub index: usize,
    /// How far the picture moved right and down, in working pixels.
    pub shift: [f32; 2],
}

/// Follows a recording's frames in order. Each fit numbers its states in its own way, so this knows
/// them by their appearance.
#[derive(Debug, Clone, Default)]
pub struct StateLog {
    /// The number and plate of the latest states, the current one last.
    known: Vec<(usize, Arc<Appearance>)>,
    states: usize,
    spans: Vec<StateSpan>,
    marked: Vec<Range<usize>>,
    bumps: Vec<Bump>,
    /// Where the camera last rested.
    rest: Option<[f32; 2]>,
    /// Where it is now, and the frames for which it has been there.
    stay: ([f32; 2], Range<usize>),
}

impl StateLog {
    /// Returns the frame's state. A marked frame stays in that of the frame before.
    pub fn push(&mut self, index: usize, status: &FrameStatus) -> usize {
        match (&status.state, self.marked.last_mut()) {
            (_, Some(last)) if status.marked && last.end == index => last.end += 1,
            _ if status.marked => self.marked.push(index..index + 1),
            (Some(plate), _) => {
                self.recognise(plate);
                self.watch_camera(index, status.shift);
            }
            (None, _) => {}
        }
        let state = self.known.last().map_or(1, |(state, _)| *state);
        match self.spans.last_mut() {
            Some(last) if last.state == state => last.frames.end = index + 1,
            _ => self.spans.push(StateSpan { state, frames: index..index + 1 }),
        }
        state
    }

    pub fn spans(&self) -> &[StateSpan] {
        &self.spans
    }

    /// Runs of marked frames.
    pub fn marked(&self) -> &[Range<usize>] {
        &self.marked
    }

    pub fn bumps(&self) -> &[Bump] {
        &self.bumps
    }

    fn recognise(&mut self, plate: &Arc<Appearance>) {
        if self.known.last().is_some_and(|(_, current)| Arc::ptr_eq(current, plate)) {
            return;
        }
        // Another fit measures the camera's shift from another plate.
        self.rest = None;
        let likeness = self.known.iter().map(|(_, known)| plate.likeness(known, 0.0)).enumerate();
        let best = likeness.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 >= LEAST_ALIKE);
        let state = best.map_or(self.states + 1, |(place, _)| self.known.remove(place).0);
        self.states = self.states.max(state);
        self.known.drain(..self.known.len().saturating_sub(MOST_REMEMBERED));
        self.known.push((state, Arc::clone(plate)));
    }

    fn watch_camera(&mut self, index: usize, shift: [f32; 2]) {
        let from = |start: [f32; 2]| [shift[0] - start[0], shift[1] - start[1]];
        let length = |[right, down]: [f32; 2]| right.hypot(down);
        if self.stay.1.is_empty() || length(from(self.stay.0)) > SMALLEST_BUMP / 2.0 {
            self.stay = (shift, index..index);
        }
        self.stay.1.end = index + 1;
        if self.stay.1.len() >= STEADY_FRAMES {
            let moved = self.rest.replace(shift).map(from).filter(|&it| length(it) > SMALLEST_BUMP);
            self.bumps.extend(moved.map(|shift| Bump { index: self.stay.1.start, shift }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::background::Levels;
    use crate::image::{ColourMatrix, Depth, Format};

    /// Each call stands for a new fit.
    fn fitted(view: usize) -> FrameStatus {
        let (depth, matrix) = (Depth::Eight, ColourMatrix::Bt601);
        let format =
            Format { width: 60, height: 40, colour: false, depth, matrix, full_range: true };
        let level = |at: usize| (40 + (at % 60 / 2 + at / 120 * 31 + 1).pow(2) * view % 199) as u8;
        let picture = Vec::from_iter((0..2400).map(level));
        let plate = Appearance::of(&format, &Levels::measure(&format, &picture), &picture);
        FrameStatus { state: Some(plate.into()), ..FrameStatus::default() }
    }

    #[test]
    fn a_state_keeps_its_number_across_fits_and_marked_frames_and_when_it_returns() {
        let broken = FrameStatus { marked: true, ..fitted(77) };
        let frames = [fitted(3), fitted(3), fitted(50), broken.clone(), broken, fitted(3)];
        let mut log = StateLog::default();
        let states = Vec::from_iter((0..).zip(&frames).map(|(index, it)| log.push(index, it)));
        assert_eq!(states, [1, 1, 2, 2, 2, 1]);
        assert_eq!(log.spans()[1], StateSpan { state: 2, frames: 2..5 });
        assert_eq!(log.marked(), std::slice::from_ref(&(3..5)));
    }

    #[test]
    fn a_lasting_shift_is_a_bump_and_a_shake_is_not() {
        let (still, mut log) = (fitted(3), StateLog::default());
        for index in 0..80 {
            let right = match index {
                20..24 => [4.0, -3.0][index % 2],
                50.. => 3.0,
                _ => 0.0,
            };
            log.push(index, &FrameStatus { shift: [right, 0.0], ..still.clone() });
        }
        assert_eq!(log.bumps(), [Bump { index: 50, shift: [3.0, 0.0] }]);
    }
}
