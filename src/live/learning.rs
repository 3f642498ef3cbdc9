//! What the settings say of how a live background is learned.

use super::history::default_capacity;
use crate::background::{FitOptions, FrameSample, largest_rank};
use crate::image::Format;
use crate::subtract::settings::SampleSize;
use crate::subtract::{Error, Settings};

#[derive(Debug, Clone)]
pub struct Learning {
    pub fit: FitOptions,
    /// Frames in a fit. `None` chooses by their size.
    pub sample: Option<usize>,
    /// How long a frame is kept. `None` counts frames instead.
    pub span_s: Option<f64>,
    pub absorb_after_s: f64,
    pub threads: usize,
    /// Whether a model takes over at a fixed frame, which waits for it. A camera cannot wait.
    pub waits_for_fits: bool,
}

impl Learning {
    pub fn of(settings: &Settings) -> Result<Self, Error> {
        let fit = &settings.fit;
        if fit.is_frozen() {
            let advice = "a live background is learned from the frames as they come, so leave out the \
                          setting `fit-on`, the setting `fit-start` and the setting `fit-end`; to start \
                          from other footage, save its model and give that as the setting `model`";
            return Err(Error::Conflict(advice.into()));
        }
        let sample = match fit.sample {
            SampleSize::Auto => None,
            SampleSize::Frames(frames) => Some(frames),
            SampleSize::All => {
                let advice = "a live source has no end, so give the setting `sample` a number";
                return Err(Error::Conflict(advice.into()));
            }
        };
        let (solve, rank, plain, stabilize) =
            (fit.solve_options()?, fit.rank, fit.plain, fit.stabilize);
        Ok(Self {
            fit: FitOptions {
                solve,
                rank,
                plain,
                stabilize,
                absorb_after_s: None,
                segment_s: 0.0..0.0,
            },
            sample,
            span_s: fit.segment_s,
            absorb_after_s: fit.absorb_after_s.unwrap_or(f64::INFINITY),
            threads: rayon::current_num_threads(),
            waits_for_fits: true,
        })
    }

    /// The number of frames that are kept.
    pub fn capacity(&self, format: &Format) -> usize {
        self.sample.unwrap_or(default_capacity(format))
    }

    /// The budget must hold the kept frames, and a fit of a copy of them.
    pub fn check_memory(&self, format: &Format, budget: u64) -> Result<(), Error> {
        let (fit, frames) = (&self.fit, self.capacity(format));
        let rank = fit.rank.unwrap_or(largest_rank(format)).min(frames);
        let fitting =
            FrameSample::fitting_bytes(format, frames, 0, rank, fit.solve.solver, fit.plain);
        let needed = fitting + frames as u64 * format.bytes() as u64;
        if needed > budget {
            return Err(Error::Memory { path: "the source".into(), frames, needed, budget });
        }
        Ok(())
    }
}
