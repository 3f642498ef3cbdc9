//! Finds the homography that most of a picture's patches follow.

use nalgebra::{Matrix3, SMatrix, SVector, Vector3};

use super::flow::{Flow, Template};
use super::homography::{Homography, Point};
use super::mesh::Mesh;
use super::patch::{SIDE, Texture};
use super::picture::size_of;
use super::tuning::register::{
    CENTRE_WEIGHT, FEWEST_PATCHES, HALF_TEXTURE, HYPOTHESES, PERSPECTIVE_DAMPING, REFINEMENTS,
    TOLERANCE, VOTERS,
};
use super::vote_blocks::VoteBlocks;
use crate::image::Grid;

/// A patch that was found in the other picture.
#[derive(Debug, Clone, Copy)]
pub struct Vote {
    pub at: [f32; 2],
    pub shift: [f32; 2],
    /// Saturated, so that its cost is a squared distance across the patch's edges.
    pub texture: Texture,
    pub weight: f32,
}

impl Vote {
    /// Tukey's weight, if the scenery there moved by `shift`.
    #[inline(always)]
    pub fn agreement(&self, shift: [f32; 2], tolerance: f32) -> f32 {
        let cost = self.texture.cost([self.shift[0] - shift[0], self.shift[1] - shift[1]]);
        (1.0 - cost / (tolerance * tolerance)).max(0.0).powi(2)
    }
}

/// The factor on the vote of the template's patch at a point.
pub type Trust<'a> = &'a dyn Fn([f32; 2]) -> f32;

/// For a picture of which nothing is known yet.
pub const EVEN_TRUST: Trust = &|_| 1.0;

/// Another picture, registered to a template.
#[derive(Debug, Clone)]
pub struct Registration {
    /// By which the other picture was warped.
    pub guess: Homography,
    pub warped: Grid<f32>,
    /// From the template to `warped`.
    pub flow: Flow,
    pub votes: Vec<Vote>,
    /// What the guess lacked.
    pub correction: Homography,
    /// The weight of all patches that had the texture to vote, found or not.
    pub textured_weight: f32,
}

impl Registration {
    /// `None` if too few patches are found. `trust` acts on the fit, and not on its support.
    pub fn new(
        template: &Template,
        other: &Grid<f32>,
        guess: Homography,
        stride: usize,
        trust: Trust,
    ) -> Option<Self> {
        let (luma, size) = (template.luma(), size_of(template.luma()));
        let warped = Mesh::flat((luma.width, luma.height), &guess).warp(other);
        let flow = template.flow(&warped, stride);
        let (votes, textured_weight) = votes(&flow, &guess, size);
        if votes.len() < FEWEST_PATCHES {
            return None;
        }
        let voters = votes.iter().step_by(votes.len().div_ceil(VOTERS));
        let voters = Vec::from_iter(voters.map(|&vote| (vote, trust(vote.at))));
        let weighted = |&(vote, trust): &(Vote, f32)| Vote { weight: trust * vote.weight, ..vote };
        let start = most_supported(&Vec::from_iter(voters.iter().map(weighted)));
        let correction = refined(start, &voters, size)?;
        Some(Self { guess, warped, flow, votes, correction, textured_weight })
    }

    /// From the template to the other picture.
    pub fn map(&self) -> Homography {
        self.correction.then(&self.guess)
    }

    /// The pixels that the scenery moves, on average.
    pub fn pan(&self) -> f32 {
        let size = size_of(&self.warped);
        (self.map().travel(size) * size[0].hypot(size[1])) as f32
    }

    /// The share of the textured patches that follow the homography within `tolerance`.
    pub fn support(&self, tolerance: f32) -> f32 {
        support(&self.correction, &self.votes, tolerance) / self.textured_weight
    }
}

/// Whether a point lies far enough within a picture for a whole patch.
pub fn is_shown(map: &Homography, point: [f32; 2], size: Point) -> bool {
    let margin = (SIDE / 2) as f64 - 0.5;
    let is_inside =
        |to: Point| (0..2).all(|axis| (margin..size[axis] - margin).contains(&to[axis]));
    map.apply(point.map(f64::from)).is_some_and(is_inside)
}

/// A followed object tends to be in the middle, so the rim has more say.
fn votes(flow: &Flow, guess: &Homography, size: Point) -> (Vec<Vote>, f32) {
    let (mut votes, mut textured_weight) = (Vec::new(), 0.0);
    for (patch, found) in flow.matches.values.iter().enumerate() {
        let at = flow.centre(patch);
        if found.texture.strength() < HALF_TEXTURE / 2.0 || !is_shown(guess, at, size) {
            continue;
        }
        let place = CENTRE_WEIGHT + (1.0 - CENTRE_WEIGHT) * outwards(at, size);
        let weight = place * found.texture.saturated(HALF_TEXTURE).strength();
        textured_weight += weight;
        if found.is_found() {
            votes.push(Vote { at, shift: found.shift, texture: found.certainty(), weight });
        }
    }
    (votes, textured_weight)
}

/// 0 in the middle of a picture, and 1 on its edges.
pub fn outwards(point: [f32; 2], size: Point) -> f32 {
    let along = |axis: usize| (2.0 * point[axis] / size[axis] as f32 - 1.0).abs();
    along(0).max(along(1))
}

/// Far outside the picture if the point lies behind the other view.
pub fn moved(map: &Homography, point: [f32; 2]) -> [f32; 2] {
    map.apply(point.map(f64::from)).unwrap_or([1e6; 2]).map(|at| at as f32)
}

pub fn shift_at(map: &Homography, point: [f32; 2]) -> [f32; 2] {
    let to = moved(map, point);
    [to[0] - point[0], to[1] - point[1]]
}

pub fn support(map: &Homography, votes: &[Vote], tolerance: f32) -> f32 {
    votes.iter().map(|vote| vote.weight * vote.agreement(shift_at(map, vote.at), tolerance)).sum()
}

/// RANSAC over affine maps. The triples follow a fixed sequence, so a result can be repeated.
fn most_supported(votes: &[Vote]) -> Homography {
    let through = |number: usize| {
        let pick =
            |step: f64| votes[((number as f64 * step).fract() * votes.len() as f64) as usize];
        let triple = [0.819_172_5, 0.671_043_6, 0.549_700_5].map(pick);
        let points = |share: f32| {
            let moved =
                |vote: Vote, axis: usize| f64::from(vote.at[axis] + share * vote.shift[axis]);
            Matrix3::from_columns(&triple.map(|it| Vector3::new(moved(it, 0), moved(it, 1), 1.0)))
        };
        Homography::new(points(1.0) * points(0.0).try_inverse()?)
    };
    let hypotheses = (1..=HYPOTHESES).filter_map(through).chain([Homography::IDENTITY]);
    let blocks = VoteBlocks::of(votes);
    let scored = hypotheses.map(|map| (blocks.support(&map, 2.0 * TOLERANCE), map));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Homography::IDENTITY, |(_, map)| map)
}

/// Reweighted Gauss–Newton steps, with a tolerance that narrows. Each vote comes with its trust.
fn refined(mut map: Homography, votes: &[(Vote, f32)], size: Point) -> Option<Homography> {
    // The steps are taken in coordinates that run from about -1 to 1.
    let reach = size[0].max(size[1]) / 2.0;
    let centring = Homography::shift(size.map(|side| -side / 2.0));
    for step in 0..REFINEMENTS {
        let tolerance = TOLERANCE * (3.0 - step as f32 / 2.0).max(1.0);
        let (mut normal, mut pull) = (SMatrix::<f32, 8, 8>::zeros(), SVector::<f32, 8>::zeros());
        for (vote, trust) in votes {
            let shift = shift_at(&map, vote.at);
            let weight = trust * vote.agreement(shift, tolerance);
            let [x, y] =
                [0, 1].map(|axis| (vote.at[axis] - size[axis] as f32 / 2.0) / reach as f32);
            let across = SVector::from([x, y, 1.0, 0.0, 0.0, 0.0, -x * x, -x * y]);
            let down = SVector::from([0.0, 0.0, 0.0, x, y, 1.0, -x * y, -y * y]);
            let [xx, xy, yy] = vote.texture.0.map(|entry| entry * weight);
            let (first, second) = (across * xx + down * xy, across * xy + down * yy);
            normal += first * across.transpose() + second * down.transpose();
            pull += first * (vote.shift[0] - shift[0]) + second * (vote.shift[1] - shift[1]);
        }
        normal += SMatrix::identity() * (PERSPECTIVE_DAMPING * normal.trace());
        let mut change =
            (normal.cholesky()?.solve(&pull).cast::<f64>() / reach).as_slice().to_vec();
        change.push(0.0);
        let change = Homography::new(Matrix3::identity() + Matrix3::from_row_slice(&change))?;
        map = centring.then(&change.scaled([reach; 2])).then(&centring.inverse()).then(&map);
    }
    Some(map)
}
