//! What a Python call does, in Rust alone, for `benches/python_calls.py` to time.
//!
//!     same_work CALL FILE WIDTH HEIGHT
//!
//! The file holds RGB frames, or for `decompose` a matrix of `f64`, column after column. Once it is
//! read, the program prints a line, and does the work for each line of its input.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;

use backplate::{
    FrameView, Matrix, Pixels, Recording, Settings, Silent, SolveOptions, Subtractor, solve,
};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, call, file, width, height] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: same_work subtract|apply|decompose FILE WIDTH HEIGHT".into());
    };
    let (bytes, size) = (Arc::new(std::fs::read(file)?), (width.parse()?, height.parse()?));
    let numbers = bytes.as_chunks().0.iter().map(|&number| f64::from_ne_bytes(number));
    let values = if call == "decompose" { numbers.collect() } else { Vec::new() };
    println!("ready");
    for _ in std::io::stdin().lines() {
        match call.as_str() {
            "subtract" => subtract(Arc::clone(&bytes), size)?,
            "apply" => apply(&bytes, size)?,
            "decompose" => decompose(Matrix::new(&values, size.1, size.0)?)?,
            _ => return Err(format!("there is no call {call}").into()),
        }
        println!("done");
    }
    Ok(())
}

fn subtract(bytes: Arc<Vec<u8>>, size: (usize, usize)) -> Result<(), Box<dyn Error>> {
    let (frame, mut masks) = (3 * size.0 * size.1, Vec::new());
    let recording = Recording::new(bytes.len() / frame, size, move |index| {
        std::io::Result::Ok(Pixels::Rgb8(bytes[index * frame..][..frame].to_vec()))
    });
    recording.masks(&Settings::default(), &Silent, |_, mask| masks.push(mask.to_bytes()))?;
    black_box(masks);
    Ok(())
}

fn apply(bytes: &[u8], (width, height): (usize, usize)) -> Result<(), Box<dyn Error>> {
    let mut subtractor = Subtractor::new(&Settings::default())?;
    for frame in bytes.chunks(3 * width * height) {
        black_box(subtractor.apply(&FrameView::rgb(frame, width, height)?)?.to_bytes());
    }
    Ok(())
}

fn decompose(matrix: Matrix) -> Result<(), Box<dyn Error>> {
    let parts = solve(matrix, &SolveOptions::auto_rank(), &Silent)?;
    black_box((parts.low_rank(), parts.sparse(matrix)?, parts.singular_values()));
    Ok(())
}
