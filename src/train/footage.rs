//! Video as problems to train on: generated scenes, and pixels sampled from real clips.
//!
//! The solver meets frames as they are, and frames whose foreground has been painted out, so half
//! of the problems are of each kind.

use rand::SeedableRng;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;

use super::families::generate;
use super::{Approach, ProblemSet};
use crate::image::Planes;
use crate::progress::Silent;
use crate::rpca::descent::Descent;
use crate::rpca::kernel::Filter;
use crate::rpca::{
    Cancel, Data, Layers, Matrix, Problem, SolveError, SolveOptions, Tail, product, solve, spread,
};
use crate::synthetic::scenes::Scene;

/// As many frames as a background is fitted on.
pub(crate) const FRAMES: usize = 120;
const SCENE_SIZE: (usize, usize) = (96, 60);
const MAX_SCENE_RANK: usize = 4;
/// A component of a scene's background counts towards its rank from this many grey levels, RMS.
const VISIBLE_LEVELS: f64 = 0.5;
/// Samples of each frame in a problem from a clip.
const CLIP_ROWS: usize = 8192;
/// The ranks of a clip's parts, which are painted and plain in turn. Plain parts have rank 1,
/// because a second component would drift onto resting objects and never converge.
const CLIP_RANKS: [usize; 6] = [2, 1, 1, 1, 3, 1];
/// An error of this share of the lowest threshold changes no mask.
const NEGLIGIBLE_SHARE: f64 = 0.1;
/// Entries this many times the lowest threshold from the background are painted out.
const PAINTED_ABOVE: f64 = 6.0;

/// The tail is fast, because a solve of video runs until ζ is down to the noise.
const APPROACH: Approach = Approach {
    layers: 8,
    scale_quantile: 0.99,
    power: 0.05,
    threshold_decay: 0.8,
    look_ahead: 8,
    slowest_tail: 0.6,
    tail_length: 4,
};

impl ProblemSet {
    /// Generated scenes, at the rank that their light needs.
    pub fn scenes(seed: u32, cancel: Cancel) -> Result<Self, SolveError> {
        let make = |index, seed| scene_problem(index % 2 == 0, seed, cancel);
        let [training, validation] = generate(48, seed, cancel, &make)?;
        let (width, height) = SCENE_SIZE;
        let description = format!(
            "generated scenes of {width} x {height} pixels and {FRAMES} frames, half of them with \
             the foreground painted out, with targets from a slow solve"
        );
        Ok(Self { description, training, validation, approach: APPROACH })
    }

    /// Problems from real clips. Validation has other pixels.
    pub fn clips(
        clips: &[ClipSample],
        rank: Option<usize>,
        cancel: Cancel,
    ) -> Result<Self, SolveError> {
        let make = |index: usize, _| {
            let (clip, part) = (&clips[index % clips.len()], index / clips.len());
            clip.problem(part, rank, cancel)
        };
        let parts = ClipSample::parts_for(clips.len());
        let [training, validation] = generate(parts * clips.len() * 3 / 4, 0, cancel, &make)?;
        let description =
            format!("pixels of {} clip(s), with targets from a slow solve", clips.len());
        Ok(Self { description, training, validation, approach: APPROACH })
    }
}

/// Less noise and more objects than usual, as in the real clips that take the most layers.
fn busy_scene(seed: u64) -> Scene {
    let random = |seed| Scene::random(SCENE_SIZE.0, SCENE_SIZE.1, FRAMES, seed);
    let mut scene = random(seed);
    scene.noise /= 2.0;
    scene.actors.extend((1..=seed % 4).flat_map(|crowd| random(seed ^ crowd << 56).actors));
    scene
}

fn scene_problem(is_painted: bool, seed: u64, cancel: Cancel) -> Result<Problem, SolveError> {
    let scene = busy_scene(seed);
    let (mut values, mut backgrounds) = (Vec::new(), Vec::new());
    for mut frame in (0..FRAMES).map(|index| scene.frame(index)) {
        let pixels = frame.picture.pixels_mut().zip(frame.background.pixels());
        for ((pixel, behind), covered) in pixels.zip(frame.mask.iter()) {
            *pixel = if is_painted && *covered > 0 { *behind } else { *pixel };
        }
        for (all, picture) in [(&mut values, frame.picture), (&mut backgrounds, frame.background)] {
            let planes = Planes::from_image(&picture.into(), false);
            all.extend((0..planes.format.samples()).map(|index| planes.sample(index)));
        }
    }
    let rows = values.len() / FRAMES;
    let backgrounds = Data::of(&backgrounds, rows);
    let strongest = Descent::start(backgrounds, Filter::Keep, MAX_SCENE_RANK, cancel)?.factors;
    let least = VISIBLE_LEVELS * (values.len() as f64).sqrt();
    let rank = strongest.right.column_iter().filter(|it| it.norm_squared() > least).count().max(1);
    let noise = noise_of(Matrix::new(&values, rows, FRAMES)?);
    with_slow_target(values, rows, rank, noise, cancel)
}

/// The target is the result of a slow solve. Against the true background, the loss would be
/// dominated by resting objects, which no schedule removes.
fn with_slow_target(
    values: Vec<f32>,
    rows: usize,
    rank: usize,
    noise: f64,
    cancel: Cancel,
) -> Result<Problem, SolveError> {
    cancel.check()?;
    let matrix = Matrix::new(&values, rows, values.len() / rows)?;
    let truth = solve(matrix, &slow_solve(rank, noise), &Silent)?.factors;
    let negligible_error = NEGLIGIBLE_SHARE * noise * (values.len() as f64).sqrt() / truth.norm();
    Ok(Problem { values, truth, rank, noise: Some(noise), negligible_error })
}

/// The noise of whole-numbered frames, from the differences between them. At least one step.
pub(crate) fn noise_of(frames: Matrix) -> f64 {
    let size = |index| (frames.entry(index + frames.rows()) - frames.entry(index)).abs();
    let mut sizes: Vec<f64> = spread(frames.len() - frames.rows(), 8192).map(size).collect();
    let middle = sizes.len() / 2;
    // The median size of the difference of two normal values is 0.954 σ.
    (*sizes.select_nth_unstable_by(middle, f64::total_cmp).1 / 0.954).max(1.0)
}

/// Random samples of a clip's frames, in parts that each make one problem.
#[derive(Debug)]
pub(crate) struct ClipSample {
    /// For each part, the positions in a frame, and their values in each frame.
    parts: Vec<(Vec<usize>, Vec<f32>)>,
}

impl ClipSample {
    fn parts_for(clips: usize) -> usize {
        32usize.div_ceil(clips).next_multiple_of(4)
    }

    /// For one of `clips` clips, whose frames have `samples` samples.
    pub fn new(samples: usize, clips: usize, seed: u32) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed.into());
        let part =
            |_| (sample(&mut random, samples, CLIP_ROWS.min(samples)).into_vec(), Vec::new());
        Self { parts: (0..Self::parts_for(clips)).map(part).collect() }
    }

    /// Takes one more frame. A problem needs at least two.
    pub fn push(&mut self, frame: &Planes) {
        for (positions, values) in &mut self.parts {
            values.extend(positions.iter().map(|&position| frame.sample(position)));
        }
    }

    pub fn is_black(&self) -> bool {
        self.parts.iter().any(|(_, values)| values.iter().all(|&value| value == 0.0))
    }

    /// Even parts have their foreground painted out.
    pub fn problem(
        &self,
        part: usize,
        rank: Option<usize>,
        cancel: Cancel,
    ) -> Result<Problem, SolveError> {
        let (rows, values) = (self.parts[part].0.len(), self.parts[part].1.clone());
        let columns = values.len() / rows;
        let noise = noise_of(Matrix::new(&values, rows, columns)?);
        let rank = rank.unwrap_or(CLIP_RANKS[part % CLIP_RANKS.len()]).min(rows).min(columns);
        let plain = with_slow_target(values, rows, rank, noise, cancel)?;
        if !part.is_multiple_of(2) {
            return Ok(plain);
        }
        let Problem { mut values, truth, .. } = plain;
        for (value, &behind) in
            values.iter_mut().zip(&product(&truth.left, &truth.right.transpose()))
        {
            let is_covered = (f64::from(*value) - behind).abs() > PAINTED_ABOVE * noise;
            *value = if is_covered { behind.round() as f32 } else { *value };
        }
        with_slow_target(values, rows, rank, noise, cancel)
    }
}

/// Thresholds that fall so slowly that the fit keeps up with them, and then a long time to settle.
pub(crate) fn slow_solve(rank: usize, noise: f64) -> SolveOptions {
    let layers = Layers {
        scale_quantile: 0.99,
        start_threshold: 1e3,
        thresholds: vec![0.5],
        steps: vec![0.8],
        tail: Tail { threshold_decay: 0.9, step_decay: 1.0 },
    };
    SolveOptions {
        schedule: layers.into(),
        iterations: Some(150),
        tolerance: Some(2e-5),
        noise: Some(noise),
        ..SolveOptions::new(rank)
    }
}
