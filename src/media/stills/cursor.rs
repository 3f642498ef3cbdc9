//! Reading still pictures, several at once where it is known which come next.

use std::collections::VecDeque;
use std::sync::Arc;

use super::stack::StackReader;
use super::{Fault, Stills};
use crate::media::MediaError;
use crate::media::index::{Access, Cursor, Picture};

/// The most bytes of frames that are decoded before they are asked for.
const AHEAD_BYTES: usize = 16 << 20;
const AHEAD_FOR_A_THREAD: usize = 4;

/// Threads that each keep a stack's file open. They are not rayon's, which may all be waiting for
/// these pictures.
pub struct Crew(Vec<Option<StackReader>>);

impl Crew {
    pub fn new(threads: usize) -> Self {
        Self((0..threads).map(|_| None).collect())
    }

    /// The result of `work` for each of `units`, of which there is at least one.
    pub fn map<T: Send>(
        &mut self,
        units: &[usize],
        work: impl Fn(usize, &mut Option<StackReader>) -> T + Sync,
    ) -> Vec<T> {
        let do_share = |(units, open): (&[usize], &mut Option<StackReader>)| {
            Vec::from_iter(units.iter().map(|&unit| work(unit, open)))
        };
        let mut shares = units.chunks(units.len().div_ceil(self.0.len())).zip(&mut self.0);
        let own = shares.next();
        std::thread::scope(|scope| {
            let others = Vec::from_iter(shares.map(|share| scope.spawn(move || do_share(share))));
            let mut results = own.map(do_share).unwrap_or_default();
            for other in others {
                results.extend(other.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            }
            results
        })
    }
}

pub struct StillsCursor {
    stills: Arc<Stills>,
    units: Arc<[usize]>,
    access: Access,
    crew: Crew,
    /// Pictures that were decoded early, with their units.
    ahead: VecDeque<(usize, Result<Picture, Fault>)>,
}

impl StillsCursor {
    pub fn new(stills: Arc<Stills>, units: Arc<[usize]>, access: Access) -> Self {
        Self { stills, units, access, crew: Crew::new(access.threads), ahead: VecDeque::new() }
    }

    fn decode_from(&mut self, index: usize) {
        let Access { exact, threads, is_pass } = self.access;
        let fitting = AHEAD_BYTES / self.stills.info.format.bytes();
        let count = if is_pass { fitting.clamp(1, AHEAD_FOR_A_THREAD * threads) } else { 1 };
        let units = &self.units[index..self.units.len().min(index + count)];
        let decode = |unit, open: &mut _| (unit, self.stills.picture(unit, exact, open));
        self.ahead = self.crew.map(units, decode).into();
    }
}

impl Cursor for StillsCursor {
    fn read(&mut self, index: usize) -> Result<Option<Picture>, MediaError> {
        loop {
            match self.ahead.pop_front() {
                None => self.decode_from(index),
                Some((unit, _)) if unit != self.units[index] => {}
                Some((_, Ok(picture))) => return Ok(Some(picture)),
                Some((_, Err(Fault::Broken(_)))) => return Ok(None),
                Some((_, Err(Fault::Refused(error)))) => return Err(error),
            }
        }
    }
}
