//! LRPCA (Cai, Liu and Yin, 2021): scaled gradient descent with soft thresholds and step sizes
//! that a schedule gives.

use super::decomposition::Sparse;
use super::descent::Descent;
use super::kernel::{Filter, Residual};
use super::run::{Figures, Run};
use super::{Decomposition, Parameter, SolveError};

const THRESHOLD_SCALE: Parameter = Parameter {
    key: "threshold-scale",
    help: "Multiplies every threshold of the schedule",
    default: 1.0,
    range: 0.01..=100.0,
};
pub(super) const NOISE_FLOOR: Parameter = Parameter {
    key: "noise-floor",
    help: "On video, the lowest threshold, in standard deviations of the noise",
    default: 1.0,
    range: 0.1..=10.0,
};
pub(super) const PARAMETERS: &[Parameter] = &[THRESHOLD_SCALE, NOISE_FLOOR];

pub(super) fn solve(mut run: Run) -> Result<Decomposition, SolveError> {
    let (data, options) = (run.data, run.options);
    let layers = &options.schedule.layers;
    let scale = data.matrix.magnitude(layers.scale_quantile) * data.gain;
    let scale = scale * options.value(&THRESHOLD_SCALE);
    let floor = run.threshold_floor(options.value(&NOISE_FLOOR));

    let mut threshold = (layers.start_threshold * scale).max(floor);
    let cleaned = Residual::of(data).filtered(Filter::Clip(threshold));
    let mut descent = Descent::start(cleaned, options.rank, run.cancel())?;
    let mut figures = descent.figures();
    for layer in 1.. {
        // On noisy data the answer is the fit at the floor, however little X moves on the way.
        let settling = floor > 0.0 && threshold > floor;
        figures = Figures { threshold: Some(threshold), settling, ..figures };
        if run.record(&descent.factors, figures)? {
            break;
        }
        threshold = (layers.threshold(layer) * scale).max(floor);
        figures = descent.step(data, Filter::Clip(threshold), layers.step(layer));
    }
    Ok(run.finish(descent.factors, Sparse::Soft(threshold)))
}
