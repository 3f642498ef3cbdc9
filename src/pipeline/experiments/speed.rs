//! The speed of LRPCA's kernel on 8-bit video, against what the memory allows.

use std::hint::black_box;
use std::time::Instant;

use rayon::prelude::*;

use super::table::Trial;
use super::{Setup, Table};
use crate::rpca::{Decomposition, Matrix, Schedule, SolveError, SolveOptions, solve, vectorised};

/// Samples in a frame, and frames: the paper's StreetView clip.
const PAPER: (usize, usize) = (480 * 270, 1034);
/// What `subtract` solves for 720p in colour.
const SAMPLED: (usize, usize) = (1280 * 720 * 3 / 2, 120);
const TIMED_LAYERS: usize = 4;
/// The paper's video solves have about this many layers.
const SOLVE_LAYERS: usize = 10;

pub(super) fn layers(setup: &Setup) -> Result<Table, SolveError> {
    let method = format!(
        "One layer on generated 8-bit frames, in turn with a sum of the same bytes on the same \
         threads. Medians of {} layers.",
        setup.instances * TIMED_LAYERS
    );
    let mut table =
        Table::new("One layer against reading the matrix", "samples x frames, rank", method);
    let (rows, columns) = PAPER;
    let cases: [(_, &[usize]); 6] = [
        (PAPER, &[1, 2, 3, 4, 5, 6, 8, 10, 16]),
        ((rows / 4, columns), &[2]),
        ((rows * 4, columns), &[2]),
        ((rows, columns / 4), &[2]),
        ((rows, columns * 4), &[2]),
        (SAMPLED, &[2]),
    ];
    for (done, (shape, ranks)) in cases.into_iter().enumerate() {
        setup.step("layer", done, cases.len())?;
        let values = footage(shape);
        for &rank in ranks {
            let (mut reads, mut layers) = (Vec::new(), Vec::new());
            for _ in 0..setup.instances {
                reads.extend([(); TIMED_LAYERS].map(|()| Trial::timed(read(&values))));
                let parts = run(&values, shape, rank, Some(TIMED_LAYERS), setup)?;
                let pairs = parts.iterations().windows(2);
                layers.extend(pairs.map(|pair| Trial::timed(pair[1].seconds - pair[0].seconds)));
            }
            table.push(&name(shape, rank), "read", &reads);
            table.push(&name(shape, rank), "layer", &layers);
        }
    }
    Ok(table)
}

pub(super) fn whole_solves(setup: &Setup) -> Result<Table, SolveError> {
    let method = format!(
        "The start and the layers, on generated 8-bit frames: {SOLVE_LAYERS} layers at the paper's \
         shape, and the default stopping rule on a sample of 720p. Medians of {}.",
        setup.instances
    );
    let mut table = Table::new("A whole solve", "samples x frames, rank", method);
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let one_thread = one_thread.map_err(|cause| SolveError::Option(cause.to_string()))?;
    let cases: [(_, &[usize], _); 2] =
        [(PAPER, &[2], Some(SOLVE_LAYERS)), (SAMPLED, &[1, 2, 3, 6], None)];
    for (done, (shape, ranks, layers)) in cases.into_iter().enumerate() {
        setup.step("solve", done, cases.len())?;
        let values = footage(shape);
        for &rank in ranks {
            let trial = || {
                let trial = Trial::of(&run(&values, shape, rank, layers, setup)?);
                Ok::<_, SolveError>(Trial {
                    is_reached: trial.is_reached || layers.is_some(),
                    ..trial
                })
            };
            let pairs = (0..setup.instances).map(|_| Ok((trial()?, one_thread.install(trial)?)));
            let (all, one): (Vec<_>, Vec<_>) = pairs.collect::<Result<_, SolveError>>()?;
            table.push(&name(shape, rank), "all threads", &all);
            table.push(&name(shape, rank), "one thread", &one);
        }
    }
    Ok(table)
}

fn name((rows, columns): (usize, usize), rank: usize) -> String {
    format!("{rows} x {columns}, {rank}")
}

fn run(
    values: &[u8],
    (rows, columns): (usize, usize),
    rank: usize,
    layers: Option<usize>,
    setup: &Setup,
) -> Result<Decomposition, SolveError> {
    let options = SolveOptions {
        schedule: Schedule::for_video(),
        iterations: layers,
        tolerance: layers.map(|_| 0.0),
        noise: Some(2.3),
        ..SolveOptions::new(rank)
    };
    solve(Matrix::new(values, rows, columns)?, &options, setup.monitor)
}

/// A texture under two changing lights, with noise and one sample in a hundred covered.
fn footage((rows, columns): (usize, usize)) -> Vec<u8> {
    let mut values = vec![0; rows * columns];
    values.par_chunks_mut(rows).enumerate().for_each(|(frame, samples)| {
        let [sun, lamp] = [7.0, 17.0].map(|speed| (speed * frame as f32 / columns as f32).sin());
        for (row, sample) in samples.iter_mut().enumerate() {
            let mixed = ((frame * rows + row) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let mixed = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let light = 1.0 + 0.1 * if row < rows / 3 { lamp } else { sun };
            let clean = (60 + row * 37 % 131) as f32 * light + (mixed >> 61) as f32;
            *sample = if (mixed >> 32).is_multiple_of(100) { 250 } else { clean as u8 };
        }
    });
    values
}

/// The seconds that it takes to get every byte into a processor.
fn read(values: &[u8]) -> f64 {
    let began = Instant::now();
    let sum = |chunk: &[u8]| {
        vectorised(
            #[inline(always)]
            || {
                let mut sum = 0u64;
                for word in chunk.as_chunks().0 {
                    sum = sum.wrapping_add(u64::from_ne_bytes(*word));
                }
                sum
            },
        )
    };
    black_box(values.par_chunks(1 << 20).map(sum).reduce(|| 0, u64::wrapping_add));
    began.elapsed().as_secs_f64()
}
