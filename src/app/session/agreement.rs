//! How well the masks of two results agree.

use std::ops::Add;
use std::sync::Arc;

use super::Session;
use super::solution::Solution;
use super::task::Task;
use super::viewer::quickest_near;
use crate::mask::{Mask, MaskSettings};
use crate::progress::Monitor;
use crate::subtract::Error;
use crate::subtract::clip::Keep;

/// Masks are compared on up to this many frames of a segment.
const FRAMES_COMPARED: usize = 40;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Agreement {
    /// Pixels that both masks flag.
    shared: f64,
    /// The sum of the two masks' areas.
    flagged: f64,
    pub frames: usize,
}

impl Agreement {
    /// The masks may have different sizes.
    pub fn of(own: &Mask, other: &Mask) -> Self {
        let across = other.size.0 as f64 / own.size.0 as f64;
        let down = other.size.1 as f64 / own.size.1 as f64;
        let is_in_other = |&(x, y): &(i32, i32)| {
            let [x, y] = [(x, across), (y, down)].map(|(at, by)| (f64::from(at) + 0.5) * by);
            other.shape.contains(x as i32, y as i32)
        };
        let shared = match own.size == other.size {
            true => own.shape.intersection(&other.shape).area(),
            false => own.shape.pixels().filter(is_in_other).count(),
        };
        let flagged = own.shape.area() as f64 + other.shape.area() as f64 / (across * down);
        Self { shared: shared as f64, flagged, frames: 1 }
    }

    /// The F-measure of either against the other. Two empty masks agree.
    pub fn share(self) -> f64 {
        if self.flagged == 0.0 { 1.0 } else { (2.0 * self.shared / self.flagged).min(1.0) }
    }

    /// As a percentage, rounded down so that only equal masks read 100%.
    pub fn text(self) -> String {
        format!("{:.1}%", (1000.0 * self.share()).floor() / 10.0)
    }
}

impl Add for Agreement {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (shared, flagged) = (self.shared + other.shared, self.flagged + other.flagged);
        Self { shared, flagged, frames: self.frames + other.frames }
    }
}

/// A solution, and the settings that make its masks.
#[derive(Clone)]
pub struct Masking(pub Arc<Solution>, pub MaskSettings);

impl PartialEq for Masking {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}

impl Masking {
    fn masks(&self, indices: &[usize], monitor: &dyn Monitor) -> Result<Vec<Mask>, Error> {
        let backgrounds = &self.0.backgrounds;
        let (masker, mut reader) = (backgrounds.masker(&self.1), backgrounds.clip().reader()?);
        let mask = |&index: &usize| {
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            let frame = reader.read(index, Keep::Seen)?;
            Ok(masker.mask(&frame.planes, &backgrounds.at(index, monitor)?.estimate(&frame)))
        };
        indices.iter().map(mask).collect()
    }

    /// Over frames from all of the stretch around `index` for which both are fitted.
    pub fn agreement(
        &self,
        other: &Self,
        index: usize,
        monitor: &dyn Monitor,
    ) -> Result<Agreement, Error> {
        let (own, others) = (self.0.fitted_around(index), other.0.fitted_around(index));
        let frames = own.start.max(others.start)..own.end.min(others.end);
        let step = frames.len().div_ceil(FRAMES_COMPARED).max(1);
        let near = |index| quickest_near(self.0.clip(), index, (step - 1) / 2);
        let indices = frames.clone().step_by(step).map(near).filter(|it| frames.contains(it));
        let indices = Vec::from_iter(indices);
        let (own, others) = (self.masks(&indices, monitor)?, other.masks(&indices, monitor)?);
        let each = own.iter().zip(&others).map(|(own, other)| Agreement::of(own, other));
        Ok(each.fold(Agreement::default(), Add::add))
    }
}

impl Session {
    /// The result of the settings in force.
    pub(super) fn masking(&self) -> Option<Masking> {
        Some(Masking(Arc::clone(self.solution()?), self.history.settings.mask.clone()))
    }

    /// The current and the pinned result, if both are fitted at the playhead.
    pub fn with_pinned(&self) -> Option<[Masking; 2]> {
        let (pinned, its) = self.pinned.as_ref()?;
        let pair = [self.masking()?, Masking(Arc::clone(&pinned.solution), its.mask.clone())];
        pair.iter().all(|it| it.0.is_fitted_at(self.transport.index())).then_some(pair)
    }

    pub fn measure_agreement(&self, [own, other]: [Masking; 2]) -> Task<Agreement> {
        let index = self.transport.index();
        Task::spawn(&self.ctx, move |monitor| Ok(own.agreement(&other, index, monitor)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::{Bounds, RleMask};

    fn mask(side: usize, left: i32, right: i32) -> Mask {
        let shape = RleMask::rectangle(Bounds { left, top: 0, right, bottom: side as i32 });
        Mask { size: (side, side), shape, ..Mask::default() }
    }

    #[test]
    fn agreement_is_the_f_measure_at_any_two_sizes() {
        assert_eq!(Agreement::of(&mask(20, 0, 8), &mask(20, 4, 16)).text(), "40.0%");
        assert_eq!(Agreement::of(&mask(20, 0, 8), &mask(10, 2, 8)).text(), "40.0%");
        assert_eq!(Agreement::of(&mask(20, 0, 0), &mask(20, 0, 0)).text(), "100.0%");
    }
}
