//! Prepares the sampled frames for the solver: aligns them, and paints their objects out.

use rayon::prelude::*;

use super::Levels;
use super::absorb::{AbsorbedCell, StoppedCell, cells_of, find_stops};
use super::align::{Motion, Reference, Stabilize};
use super::empty_scene::find_empty_scene;
use super::fitting::Fitting;
use super::local_light::uncover_light;
use super::paint::paint_out;
use super::quantiles::median_grid;
use super::rank::light_components;
use super::shadows::shadow_depth;
use super::swaying::Sway;
use super::thumbnail::{Thumbnail, to_level};
use super::tuning::sampling::FRAMES_IN_MEDIAN;
use super::unobserved::{fill_margins, still_in_view, within_borders};
use super::warp::warp;
use crate::image::{Grid, RleMask, Sample};
use crate::rpca::SolveError;

/// What painting out leaves for the later steps.
pub struct Prepared {
    pub aligned_frames: usize,
    pub rank: usize,
    pub covered: Vec<RleMask>,
    pub absorbed: Vec<AbsorbedCell>,
    pub swaying: Vec<Sway>,
    pub shadow_depth: Option<f32>,
}

impl Fitting<'_> {
    fn step(&self, done: u64) -> Result<(), SolveError> {
        self.monitor.progress("Finding the empty scene", done, Some(3));
        if self.monitor.is_cancelled() { Err(SolveError::Cancelled) } else { Ok(()) }
    }

    pub fn prepare<T: Sample>(
        &self,
        frames: &mut [T],
        levels: &Levels,
    ) -> Result<Prepared, SolveError> {
        let Self { format, own, options, .. } = self;
        self.step(0)?;
        let borders = frames
            .chunks_exact(format.samples())
            .map(|frame| within_borders(format, levels, frame));
        let observed: Vec<_> = borders.collect();
        fill_margins(format, frames, &observed);
        let columns = frames.par_chunks_exact(format.samples());
        let mut thumbnails: Vec<_> =
            columns.map(|frame| Thumbnail::of(format, frame, levels)).collect();
        let aligned_frames = self.align(frames, &mut thumbnails, levels);

        self.step(1)?;
        let mut by_time: Vec<usize> = (0..thumbnails.len()).collect();
        by_time.sort_by_key(|&column| self.stamps[column].0);
        let in_order: Vec<_> = by_time.iter().map(|&column| &thumbnails[column]).collect();
        let is_own: Vec<bool> = by_time.iter().map(|column| column < own).collect();
        let times_s: Vec<f64> = by_time.iter().map(|&column| self.stamps[column].1).collect();
        let (plate, observations) = find_empty_scene(&in_order, &is_own, &times_s);
        let (width, height) = (plate.picture.width(), plate.picture.height());
        let behind = |observation: usize, cell: usize| {
            let (x, y) = ((cell % width) as i32, (cell / width) as i32);
            observations[observation].light.apply(plate.picture.colour(cell), x, y)
        };

        self.step(2)?;
        let absorb_after_s = options.absorb_after_s.unwrap_or(f64::INFINITY);
        let stops = find_stops(&plate, &observations, &times_s, &options.segment_s, absorb_after_s);
        let (throughout, in_part): (Vec<&StoppedCell>, Vec<&StoppedCell>) =
            stops.iter().partition(|stop| {
                stop.during_s.start <= options.segment_s.start
                    && stop.during_s.end >= options.segment_s.end
            });
        let scenery = cells_of(throughout.into_iter(), width, height);
        let cell = |stop: &&StoppedCell| {
            let shown = |&observation: &usize| {
                let frame = &frames[by_time[observation] * format.samples()..][..format.samples()];
                (frame, behind(observation, stop.cell)[0])
            };
            let shown: Vec<_> =
                stop.observations.iter().filter(|&&s| is_own[s]).map(shown).collect();
            (!shown.is_empty()).then(|| AbsorbedCell::new(format, stop, &shown))
        };
        let absorbed = in_part.par_iter().filter_map(cell).collect();

        let mut observation_of = vec![0; by_time.len()];
        by_time
            .iter()
            .enumerate()
            .for_each(|(observation, &column)| observation_of[column] = observation);
        let of_columns = Vec::from_iter(observation_of.iter().map(|&it| &observations[it]));
        let mut covered = Vec::from_iter(of_columns.iter().map(|it| it.covered.without(&scenery)));
        let swaying = Sway::find_all(format, &of_columns[..*own], &plate.picture);

        let empty = |thumbnails: &mut [Thumbnail], covered: &[RleMask]| {
            let columns = thumbnails.par_iter_mut().zip(covered).zip(&observation_of);
            columns.for_each(|((thumbnail, covered), &observation)| {
                let cells = covered.positions(width);
                cells.for_each(|cell| thumbnail.set_colour(cell, behind(observation, cell)));
            });
            light_components(format, &thumbnails[..*own], levels)
        };
        let mut light = empty(&mut thumbnails, &covered);
        if light.ncols() > 1 {
            let columns = frames.par_chunks_exact(format.samples()).zip(&mut thumbnails[..*own]);
            columns
                .for_each(|(frame, thumbnail)| *thumbnail = Thumbnail::of(format, frame, levels));
            let own_frames = Vec::from_iter(thumbnails[..*own].iter().zip(of_columns));
            uncover_light(&mut covered[..*own], &own_frames, light, &plate);
            light = empty(&mut thumbnails, &covered);
        }
        paint_out(format, levels, frames, *own, &thumbnails, &covered);
        let own_observations = observations.into_iter().zip(is_own).filter(|(_, is_own)| *is_own);
        let shadows = own_observations.flat_map(|(observation, _)| observation.shadows);
        Ok(Prepared {
            aligned_frames,
            rank: light.ncols(),
            covered,
            absorbed,
            swaying,
            shadow_depth: shadow_depth(&shadows.collect::<Vec<_>>()),
        })
    }

    /// Moves shaken frames onto the usual view, and returns how many there were.
    fn align<T: Sample>(
        &self,
        frames: &mut [T],
        thumbnails: &mut [Thumbnail],
        levels: &Levels,
    ) -> usize {
        let Self { format, own, options, .. } = self;
        if options.stabilize == Stabilize::Off {
            return 0;
        }
        let mut motions: Vec<Option<Motion>> = vec![None; thumbnails.len()];
        // The median of shaken frames is blurred. That of the frames aligned to it is sharp.
        for _ in 0..3 {
            let moved = |(thumbnail, motion): (&Thumbnail, &Option<Motion>)| {
                let luma = &thumbnail.channels[0];
                motion.map_or_else(|| luma.clone(), |motion| warp_thumbnail(luma, &motion))
            };
            let some =
                thumbnails[..*own].par_iter().zip(&motions).step_by(own.div_ceil(FRAMES_IN_MEDIAN));
            let lumas: Vec<Grid<i16>> = some.map(moved).collect();
            let reference =
                Reference::new(&median_grid(&lumas.iter().collect::<Vec<_>>()).map(f32::from));
            let locate = |thumbnail: &Thumbnail| {
                let luma = &thumbnail.channels[0];
                let cell = |x, y| f32::from(luma[(x, y)]);
                reference.locate(cell, || luma.map(f32::from), options.stabilize).motion
            };
            motions = thumbnails.par_iter().map(locate).collect();
            if motions.iter().flatten().count() * 10 < motions.len() {
                break;
            }
        }
        frames.par_chunks_exact_mut(format.samples()).zip(&motions).for_each(|(frame, motion)| {
            motion.inspect(|motion| frame.copy_from_slice(&warp(format, frame, motion, None)));
        });
        let observed =
            motions.iter().map(|motion| still_in_view(format, &motion.unwrap_or_default()));
        fill_margins(format, frames, &observed.collect::<Vec<_>>());
        let columns = frames.par_chunks_exact(format.samples()).zip(thumbnails).zip(&motions);
        columns.filter(|(_, motion)| motion.is_some()).for_each(|((frame, thumbnail), _)| {
            *thumbnail = Thumbnail::of(format, frame, levels);
        });
        motions[..*own].iter().flatten().count()
    }
}

fn warp_thumbnail(luma: &Grid<i16>, motion: &Motion) -> Grid<i16> {
    let luma = luma.map(f32::from);
    Grid::from_fn(luma.width, luma.height, |x, y| {
        let [right, down] = motion.shift_at(x as f32 + 0.5, y as f32 + 0.5);
        to_level(luma.interpolate(x as f32 + right, y as f32 + down))
    })
}
