//! Pixels that say nothing of the scene: black borders, margins that a shake moved out of view, and
//! clipped highlights.

use std::ops::Range;

use super::align::Motion;
use super::levels::{Levels, scattered};
use super::thumbnail::{Plane, cell_side};
use super::tuning::unobserved::{BORDER_LEVELS, CLIPPED_SHARE, LIT_LEVELS, PROBES, WIDEST_BORDER};
use crate::image::{Bounds, Format, RleMask, Sample};
use crate::simd::vectorised;

/// The part of a frame that lies within its black borders, such as registration leaves.
pub fn within_borders<T: Sample>(format: &Format, levels: &Levels, frame: &[T]) -> Bounds {
    let Format { width, height, .. } = *format;
    // `position(line, along)` counts lines from the edge.
    let border = |lines: usize, length: usize, position: &dyn Fn(usize, usize) -> usize| {
        let levels_of = |line: usize| {
            let luma = move |along| Into::<f32>::into(frame[position(line, along)]);
            scattered(length, PROBES, 0)
                .map(move |along| (luma(along) - levels.black) / levels.unit)
        };
        let is_black = |&line: &usize| levels_of(line).all(|level| level < BORDER_LEVELS);
        let border = (0..(WIDEST_BORDER * lines as f32) as usize).take_while(is_black).count();
        // A border ends in a sharp edge, which a dark scene does not have.
        let lit =
            levels_of((border + 1).min(lines - 1)).filter(|&level| level > LIT_LEVELS).count();
        // The line next to it is blurred, and shares its chroma with it.
        if border > 0 && 3 * lit > PROBES.min(length) { border as i32 + 2 } else { 0 }
    };
    Bounds {
        left: border(width, height, &|x, y| y * width + x),
        top: border(height, width, &|y, x| y * width + x),
        right: width as i32 - border(width, height, &|x, y| (y + 1) * width - 1 - x),
        bottom: height as i32 - border(height, width, &|y, x| (height - 1 - y) * width + x),
    }
}

/// The part of the usual view that a frame still shows after `motion`.
pub fn still_in_view(format: &Format, motion: &Motion) -> Bounds {
    let motion = motion.scaled(cell_side(format) as f32);
    let (width, height) = (format.width as f32, format.height as f32);
    let [top_left, top_right, bottom_left, bottom_right] =
        [(0.0, 0.0), (width, 0.0), (0.0, height), (width, height)]
            .map(|(x, y)| motion.shift_at(x, y));
    let margin = |one: f32, other: f32| one.max(other).max(0.0).round() as i32;
    let top = margin(-top_left[1], -top_right[1]);
    Bounds {
        left: margin(-top_left[0], -bottom_left[0]),
        top,
        right: format.width as i32 - margin(top_right[0], bottom_right[0]),
        bottom: (format.height as i32 - margin(bottom_left[1], bottom_right[1])).max(top),
    }
}

/// The pixels outside `observed`.
pub fn outside(format: &Format, observed: Bounds) -> RleMask {
    let whole = RleMask::rectangle(Bounds::of_size(format.width, format.height));
    whole.without(&RleMask::rectangle(observed))
}

/// The positions, in all planes, of the samples of `pixels`.
pub fn spans(format: &Format, pixels: &RleMask) -> impl Iterator<Item = Range<usize>> {
    Plane::all(format).flat_map(|plane| plane_spans(plane, pixels))
}

/// The same in one plane. Two rows of pixels give the same row of chroma.
pub fn plane_spans(plane: Plane, pixels: &RleMask) -> impl Iterator<Item = Range<usize>> {
    pixels.runs().iter().map(move |run| {
        let row = plane.offset + run.y as usize / plane.subsampling * plane.width;
        row + run.start as usize / plane.subsampling
            ..row + (run.end as usize).div_ceil(plane.subsampling)
    })
}

/// Fills what each sampled frame did not observe from the nearest frames that did.
pub fn fill_margins<T: Sample>(format: &Format, frames: &mut [T], observed: &[Bounds]) {
    let rows = format.samples();
    for (frame, &own) in observed.iter().enumerate() {
        let mut missing = outside(format, own);
        let mut donors =
            Vec::from_iter((0..observed.len()).filter(|&other| observed[other] != own));
        donors.sort_by_key(|other| other.abs_diff(frame));
        for donor in donors {
            let known = missing.clipped(observed[donor]);
            for span in spans(format, &known) {
                let from = donor * rows + span.start..donor * rows + span.end;
                frames.copy_within(from, frame * rows + span.start);
            }
            missing = missing.without(&known);
        }
    }
}

/// Where a frame and its background are both nearly white, the camera may have clipped a colour in
/// either. There the background takes the frame's chroma. Luma still counts, for the sake of faint
/// objects on a bright ground, but where the frame is white, the background is no brighter.
pub fn match_highlights<T: Sample>(format: &Format, frame: &[T], background: &mut [T]) {
    let (black, white) = if format.full_range { (0.0, 255.0) } else { (16.0, 235.0) };
    let [white, bright] = [white, black + CLIPPED_SHARE * (white - black)]
        .map(|level| T::truncate((T::MAX * level / 255.0) as u32));
    let mut clipped = RleMask::default();
    let seen = frame[..format.pixels()].chunks(format.width);
    let rows = seen.zip(background.chunks_mut(format.width));
    vectorised(
        #[inline(always)]
        || {
            let is_bright = |luma| luma >= bright;
            let mut lower = vec![T::default(); format.width];
            for (y, (seen, empty)) in (0..).zip(rows) {
                if !is_bright(seen.iter().fold(T::default(), |most, &luma| most.max(luma))) {
                    continue;
                }
                for (lower, (&seen, empty)) in lower.iter_mut().zip(seen.iter().zip(empty)) {
                    *empty = if seen == white { (*empty).min(white) } else { *empty };
                    *lower = seen.min(*empty);
                }
                clipped.push_row(0, y, &lower, is_bright);
            }
        },
    );
    for span in spans(format, &clipped).filter(|span| span.start >= format.pixels()) {
        background[span.clone()].copy_from_slice(&frame[span]);
    }
}
