//! Decoded frames, kept so that a pass need not decode them again.
//!
//! Claiming fresh memory for a whole frame takes as long as decoding light video. But such video
//! leaves most of a picture exactly as it was, so only the blocks that changed are kept.

use std::collections::HashMap;
use std::sync::Arc;

use super::clip::bytes_of;
use crate::image::{Frame, Planes};

/// Bytes. Smaller blocks spare little more memory, and take longer to compare.
const BLOCK: usize = 32;

#[derive(Debug, Default)]
pub struct Tape {
    entries: HashMap<usize, Entry>,
    /// The bytes that may still be added.
    room: u64,
}

#[derive(Debug, Clone)]
pub enum Entry {
    Whole(Arc<Frame>),
    /// To the frame before.
    Changes(Arc<Changes>),
}

#[derive(Debug)]
pub struct Changes {
    time_s: f64,
    /// The number of each block that changed.
    places: Vec<u32>,
    blocks: Vec<[u8; BLOCK]>,
    /// The bytes after the last whole block.
    tail: Vec<u8>,
}

impl Entry {
    /// `last` is the frame that was read before it.
    pub fn of(frame: &Arc<Frame>, last: Option<&Frame>) -> Self {
        let before = last.filter(|last| last.index + 1 == frame.index && frame.exact.is_none());
        let changes = before.and_then(|before| Changes::between(&before.planes, frame));
        changes.map_or_else(|| Self::Whole(Arc::clone(frame)), |it| Self::Changes(it.into()))
    }

    fn bytes(&self) -> u64 {
        match self {
            Self::Whole(frame) => bytes_of(frame),
            Self::Changes(changes) => ((changes.blocks.len() + 4) * (BLOCK + 4)) as u64,
        }
    }
}

impl Changes {
    /// `None` if most of the picture changed.
    fn between(before: &Planes, frame: &Frame) -> Option<Self> {
        let before = before.samples.as_bytes().as_chunks::<BLOCK>().0;
        let (after, tail) = frame.planes.samples.as_bytes().as_chunks::<BLOCK>();
        let (mut places, mut count) = (vec![0; after.len()], 0);
        for (place, (before, after)) in (0..).zip(before.iter().zip(after)) {
            // No branch, as changes are scattered.
            places[count] = place;
            count += usize::from(before != after);
        }
        (2 * count <= after.len()).then(|| Self {
            time_s: frame.time_s,
            blocks: places[..count].iter().map(|&place| after[place as usize]).collect(),
            places: places[..count].into(),
            tail: tail.into(),
        })
    }

    fn apply(&self, frame: &mut Frame) {
        let (blocks, tail) = frame.planes.samples.as_bytes_mut().as_chunks_mut::<BLOCK>();
        for (&place, block) in self.places.iter().zip(&self.blocks) {
            blocks[place as usize] = *block;
        }
        tail.copy_from_slice(&self.tail);
        (frame.index, frame.time_s) = (frame.index + 1, self.time_s);
    }
}

impl Tape {
    pub fn with_room(bytes: u64) -> Self {
        Self { room: bytes, ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    /// Once one entry does not fit, no more are taken, so that the rest is decoded in one run.
    pub fn insert(&mut self, index: usize, entry: Entry) {
        let left = self.room.checked_sub(entry.bytes());
        self.room = left.unwrap_or(0);
        self.entries.extend(left.map(|_| (index, entry)));
    }

    /// How to rebuild a frame, if it is here: from the nearest whole one, or from the `last` one read.
    pub fn replay(&self, index: usize, last: Option<&Arc<Frame>>) -> Option<Replay> {
        let mut changes = Vec::new();
        for index in (0..=index).rev() {
            let start = match (self.entries.get(&index)?, last) {
                (Entry::Whole(frame), _) => frame,
                (_, Some(last)) if last.index == index => last,
                (Entry::Changes(step), _) => {
                    changes.push(Arc::clone(step));
                    continue;
                }
            };
            return Some(Replay { start: Arc::clone(start), changes });
        }
        None
    }
}

/// A frame, and the changes after it, latest first. It is run without the tape's lock.
pub struct Replay {
    start: Arc<Frame>,
    changes: Vec<Arc<Changes>>,
}

impl Replay {
    pub fn run(mut self) -> Arc<Frame> {
        self.changes.iter().rev().for_each(|changes| changes.apply(Arc::make_mut(&mut self.start)));
        self.start
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::{ColourMatrix, Depth, Format, Samples};

    /// A spot that crosses a picture, whose light changes at frame 5.
    fn frame(index: usize) -> Arc<Frame> {
        let (depth, matrix) = (Depth::Sixteen, ColourMatrix::Bt601);
        let format =
            Format { width: 51, height: 11, colour: false, depth, matrix, full_range: true };
        let level = |at: usize| at + index / 5 + if at / 10 == 7 * index { 900 } else { 0 };
        let samples = Samples::U16((0..561).map(|at| level(at) as u16).collect());
        let planes = Planes { format, samples };
        Arc::new(Frame { index, time_s: index as f64 / 4.0, planes, exact: None })
    }

    fn recorded(room: u64) -> Tape {
        let mut tape = Tape::with_room(room);
        for index in 0..10_usize {
            let last = index.checked_sub(1).map(frame);
            tape.insert(index, Entry::of(&frame(index), last.as_deref()));
        }
        tape
    }

    #[test]
    fn frames_come_back_exactly_in_any_order_from_a_fraction_of_their_memory() {
        let (tape, mut last) = (recorded(5 * bytes_of(&frame(0))), None);
        for index in [0, 1, 2, 8, 9, 9, 4, 5, 3] {
            last = Some(tape.replay(index, last.as_ref()).unwrap().run());
            assert_eq!(last, Some(frame(index)));
        }
    }

    #[test]
    fn it_ends_where_the_room_does() {
        let tape = recorded(2 * bytes_of(&frame(0)));
        let is_kept = |index: &usize| tape.replay(*index, None).is_some();
        assert_eq!(Vec::from_iter((0..10).filter(is_kept)), [0, 1, 2, 3, 4]);
    }
}
