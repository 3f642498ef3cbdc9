//! What hangs into the picture and sways: a spider's thread, a cable, a twig.
//!
//! It is in nearly every frame, and never leaves its place, so it is scenery. Unlike traffic in a
//! lane or fish along a wall it is long and thin, and unlike a worm in a drop it reaches the picture's edge.

use serde::{Deserialize, Serialize};

use super::empty_scene::Observation;
use super::levels::Levels;
use super::thumbnail::{Plane, Thumbnail, pixels_of};
use super::tuning::swaying::{
    FEWEST_RETURNS, FILLED_SHARE, MARGIN, OTHER_SIDE, PEAK_OVER_CELL, PRESENT_SHARE,
    SHORTEST_PIECE, SHORTEST_SHARE, SPANNED_SHARE, WIDEST_SHARE,
};
use super::unobserved::plane_spans;
use crate::image::{Bounds, Format, Grid, RleMask, Run, Sample, quantile};
use crate::simd::round_small;

/// The area that one such thing sweeps, and the residuals that it leaves there. An object still shows
/// in the area if it differs in another way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sway {
    /// Each is a row of pixels, its start and its end.
    runs: Vec<[i32; 3]>,
    /// The least and the greatest residual of Y, U and V, in grey levels.
    ranges: [[f32; 2]; 3],
}

impl Sway {
    /// `observations` are in order of time.
    pub fn find_all(
        format: &Format,
        observations: &[&Observation],
        plate: &Thumbnail,
    ) -> Vec<Self> {
        let whole = Bounds::of_size(plate.width(), plate.height());
        let revisited = revisited_cells(observations, whole).components();
        let areas = revisited.into_iter().filter(|area| hangs_in(area, whole));
        let swept = areas.map(|area| area.dilated(MARGIN).clipped(whole));
        let sway = |area: RleMask| Self {
            runs: pixels_of(format, &area)
                .runs()
                .iter()
                .map(|it| [it.y, it.start, it.end])
                .collect(),
            ranges: [0, 1, 2].map(|channel| usual_range(&area, observations, plate, channel)),
        };
        // Leaves are both lighter and darker than their mean. Allowing for both would hide objects.
        let is_one_sided = |sway: &Self| {
            let [darker, lighter] = sway.ranges[0].map(f32::abs);
            darker.min(lighter) < OTHER_SIDE * darker.max(lighter)
        };
        swept.filter(|area| sways_in(area, observations)).map(sway).filter(is_one_sided).collect()
    }

    /// Takes into the background as much of a frame's residual as the swaying explains.
    pub fn apply<T: Sample>(
        &self,
        format: &Format,
        levels: &Levels,
        frame: &[T],
        background: &mut [T],
    ) {
        let runs = self.runs.iter().map(|&[y, start, end]| Run { y, start, end });
        let pixels = RleMask::from_runs(runs.collect());
        let pixels = pixels.clipped(Bounds::of_size(format.width, format.height));
        for plane in Plane::all(format) {
            let [least, most] = self.ranges[plane.number].map(|level| level * levels.unit);
            let own_rows = pixels.filtered(|_, y| y % plane.subsampling == 0);
            for at in plane_spans(plane, &own_rows).flatten() {
                let [seen, empty]: [f32; 2] = [frame[at], background[at]].map(Into::into);
                let explained = (seen - empty).max(least.min(0.0)).min(most.max(0.0));
                background[at] = T::truncate(round_small(empty + explained) as u32);
            }
        }
    }
}

/// The cells that something enters again and again, or seldom leaves. A passer-by's path has none.
fn revisited_cells(observations: &[&Observation], whole: Bounds) -> RleMask {
    let mut visits = Grid::filled(whole.width(), whole.height(), (0, 0));
    for pair in observations.windows(2) {
        let entered = pair[1].covered.without(&pair[0].covered);
        entered.positions(whole.width()).for_each(|cell| visits.values[cell].0 += 1);
        pair[1].covered.positions(whole.width()).for_each(|cell| visits.values[cell].1 += 1);
    }
    RleMask::select(&visits, |(entries, frames)| {
        entries > FEWEST_RETURNS || 2 * frames > observations.len()
    })
}

fn length(cells: &RleMask) -> f32 {
    (cells.bounds().width() as f32).hypot(cells.bounds().height() as f32)
}

fn is_thin(cells: &RleMask) -> bool {
    (cells.area() as f32) < WIDEST_SHARE * length(cells).powi(2)
}

/// Whether an area is long and narrow, and reaches the picture's edge.
fn hangs_in(area: &RleMask, whole: Bounds) -> bool {
    length(area) > SHORTEST_SHARE * length(&RleMask::rectangle(whole))
        && is_thin(area)
        && area.clipped(whole.grown(-1)) != *area
}

/// Whether something thin nearly always lies along the area, and keeps coming back to the same cells.
fn sways_in(area: &RleMask, observations: &[&Observation]) -> bool {
    let within = Vec::from_iter(observations.iter().map(|it| it.covered.intersection(area)));
    let thin_length = |covered: &RleMask| -> f32 {
        let pieces = covered.eroded(1).components();
        let lengths = pieces.iter().filter(|piece| is_thin(piece)).map(length);
        lengths.filter(|&piece| piece > SHORTEST_PIECE * length(area)).sum()
    };
    let present = within.iter().filter(|it| thin_length(it) > SPANNED_SHARE * length(area));
    let entered = within.windows(2).map(|pair| pair[1].without(&pair[0]).area());
    present.count() as f32 > PRESENT_SHARE * observations.len() as f32
        && within.iter().map(RleMask::area).sum::<usize>() as f32
            > FILLED_SHARE * (area.area() * within.len()) as f32
        && entered.sum::<usize>() > FEWEST_RETURNS * area.area()
}

/// The extremes of the area's residual in a usual frame, which has no object there.
fn usual_range(
    area: &RleMask,
    observations: &[&Observation],
    plate: &Thumbnail,
    channel: usize,
) -> [f32; 2] {
    [f32::min, f32::max].map(|pick| {
        let extreme = |observation: &&Observation| {
            let [seen, empty] = [&observation.relit, plate].map(|it| &it.channels[channel].values);
            let residual = |cell: usize| f32::from(seen[cell] - empty[cell]);
            area.positions(plate.width()).map(residual).fold(0.0, pick)
        };
        PEAK_OVER_CELL * quantile(&mut observations.iter().map(extreme).collect::<Vec<_>>(), 0.5)
    })
}
