//! LRPCA (Cai, Liu and Yin, 2021): scaled gradient descent with soft thresholds and step sizes
//! that a schedule gives.

use super::decomposition::Sparse;
use super::descent::Descent;
use super::kernel::Filter;
use super::run::{Figures, Run, threshold_floor};
use super::{Data, Decomposition, Layers, Parameter, SolveError, SolveOptions};

const THRESHOLD_SCALE: Parameter = Parameter {
    key: "threshold-scale",
    help: "Multiplies every threshold of the schedule",
    default: 1.0,
    range: 0.01..=100.0,
};
const NOISE_FLOOR: Parameter = Parameter {
    key: "noise-floor",
    help: "On video, the lowest threshold, in standard deviations of the noise",
    default: 1.0,
    range: 0.1..=10.0,
};
const MAX_PACE: Parameter = Parameter {
    key: "max-pace",
    help: "After the learned layers, the threshold waits while X moves faster than this",
    default: 0.2,
    range: 0.01..=100.0,
};
pub(super) const PARAMETERS: &[Parameter] = &[THRESHOLD_SCALE, NOISE_FLOOR, MAX_PACE];

/// X can also swing to and fro without getting anywhere, so no threshold waits longer than this.
const LONGEST_WAIT: usize = 12;
/// S is dense when it holds this share of the entries that X cannot fit exactly.
const DENSE_SHARE: f64 = 0.9;

/// Brings a schedule's thresholds to the units of one matrix.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Thresholds {
    scale: f64,
    pub floor: f64,
}

impl Thresholds {
    pub fn measure(data: Data, layers: &Layers, options: &SolveOptions) -> Self {
        let scale = data.matrix.magnitude(layers.scale_quantile) * data.gain;
        let floor = |noise| threshold_floor(data, noise * options.value(&NOISE_FLOOR));
        Self {
            scale: scale * options.value(&THRESHOLD_SCALE),
            floor: options.noise.map_or(0.0, floor),
        }
    }

    pub fn at(&self, layers: &Layers, layer: usize) -> f64 {
        (layers.threshold(layer) * self.scale).max(self.floor)
    }
}

pub(super) fn solve(mut run: Run) -> Result<Decomposition, SolveError> {
    let (data, options) = (run.data, run.options);
    let layers = &options.schedule.layers;
    let thresholds = Thresholds::measure(data, layers, options);
    let freedom = (options.rank * (data.rows() + data.columns() - options.rank)) as f64;
    let unfitted = data.matrix.len() as f64 - freedom;

    let (mut layer, mut waited) = (0, 0);
    let mut threshold = thresholds.at(layers, layer);
    let mut descent = Descent::start(data, Filter::Clip(threshold), options.rank, run.cancel())?;
    let mut figures = descent.figures();
    loop {
        // On noisy data the answer is the fit at the floor, however little X moves on the way.
        let settling = thresholds.floor > 0.0 && threshold > thresholds.floor;
        // Each entry of S leaves ±ζ in the residual.
        let clipped = (figures.residual_norm / threshold).powi(2);
        let is_dense = unfitted > 0.0 && clipped > DENSE_SHARE * unfitted;
        figures = Figures { threshold: Some(threshold), settling, is_dense, ..figures };
        if run.record(&descent.factors, figures)? {
            return Ok(run.finish(descent.factors, Sparse::Soft(threshold)));
        }
        // No entry of X moves by much more than ζ in a layer. A fit that lags would freeze, with a
        // wrong answer, if ζ went on falling.
        let pace = figures.change.unwrap_or(0.0) / (threshold * freedom.sqrt());
        let is_waiting = options.noise.is_none()
            && layer >= options.schedule.layers()
            && pace > options.value(&MAX_PACE)
            && waited < LONGEST_WAIT;
        (layer, waited) = if is_waiting { (layer, waited + 1) } else { (layer + 1, 0) };
        threshold = thresholds.at(layers, layer);
        figures = descent.step(data, Filter::Clip(threshold), layers.step(layer));
    }
}
