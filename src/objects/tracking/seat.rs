//! Decides which blob each body is in.
//!
//! A blob has a row of seats. Each is worth the share of a body that the seats before it leave
//! unexplained. So bodies spread over blobs by area, and still may cover each other wholly.

use std::ops::Range;

use super::assign::{Offer, best_pairs};
use super::body::Body;
use super::census::{Census, claim};
use super::detect::Blob;
use super::geometry::meeting;
use super::tuning::seat::*;

struct Seating<'a> {
    bodies: &'a [Body],
    blobs: &'a [&'a Blob],
    census: Option<Census>,
    /// Each seat's blob, and its place in that blob's row.
    seats: Vec<(usize, usize)>,
}

/// The blob of each body. With a census, those of the individuals not yet found follow.
pub fn seat(bodies: &[Body], blobs: &[&Blob], census: Option<Census>) -> Vec<Option<usize>> {
    let reaches: Vec<_> = bodies.iter().map(Body::reach).collect();
    let boxes: Vec<_> = blobs.iter().map(|blob| blob.shape.bounds).collect();
    let near = meeting(&reaches, &boxes);
    let count = census.map_or(bodies.len(), |census| census.count);

    let mut seating = Seating { bodies, blobs, census, seats: Vec::new() };
    let rows = seating.lay_out(&near, count);
    let mut offers = Vec::new();
    for (body, blob) in near {
        offers.extend(seating.offers(body, rows[blob].clone()));
    }
    let mut chosen = best_pairs(count, &offers);
    if census.is_some() {
        let near_offers = offers.len();
        offers.extend(seating.far_offers(&chosen));
        if offers.len() > near_offers {
            chosen = best_pairs(count, &offers);
        }
    }
    chosen.into_iter().map(|seat| Some(seating.seats[seat?].0)).collect()
}

impl Seating<'_> {
    /// Makes a seat for each body that could come, and returns the row of each blob.
    fn lay_out(&mut self, near: &[(usize, usize)], count: usize) -> Vec<Range<usize>> {
        let mut comers = vec![0; self.blobs.len()];
        near.iter().for_each(|&(_, blob)| comers[blob] += 1);
        let row = |(blob, comers): (usize, usize)| {
            let room = self.census.map_or(0.0, |it| self.blobs[blob].shape.mass / it.mass.0);
            let places = comers.max(room.ceil() as usize).min(count);
            self.seats.extend((0..places).map(|place| (blob, place)));
            self.seats.len() - places..self.seats.len()
        };
        comers.into_iter().enumerate().map(row).collect()
    }

    /// The gain for a body of this area. Counted individuals go by the typical mass instead, so
    /// that one which has ended up on a speck has reason to leave it.
    fn gain(&self, seat: usize, area: f32) -> f32 {
        let (blob, place) = self.seats[seat];
        let shape = &self.blobs[blob].shape;
        let bodies = self.census.map_or(shape.area / area, |it| shape.mass / it.mass.0);
        let fill = match place {
            0 => (bodies / FIRST_SEAT).min(1.0),
            _ => LATER_SEATS * (bodies - place as f32).clamp(0.0, 1.0),
        };
        FOUND_GAIN + FILL_GAIN * fill
    }

    /// `seats` must be of one blob.
    fn offers(&self, body: usize, seats: Range<usize>) -> impl Iterator<Item = Offer> {
        let (blob, area) = (self.blobs[self.seats[seats.start].0], self.bodies[body].usual_area);
        let mut cost = self.bodies[body].distance_cost(blob);
        if self.census.is_some() {
            cost = cost.min(JUMP_COST + JUMP_DISTANCE * cost);
        }
        cost += AREA_COST * (blob.shape.area / area).ln().abs().min(2.0);
        let offers = seats.map(move |seat| (body, seat, f64::from(self.gain(seat, area) - cost)));
        offers.take_while(|offer| offer.2 > 0.0)
    }

    /// An individual may turn up anywhere. The best of the free seats go to those not yet found,
    /// and the next are offered to all.
    fn far_offers(&self, chosen: &[Option<usize>]) -> Vec<Offer> {
        let mut is_free = vec![true; self.seats.len()];
        chosen.iter().flatten().for_each(|&seat| is_free[seat] = false);
        let mut free: Vec<_> = (0..self.seats.len()).filter(|&seat| is_free[seat]).collect();
        let rank = |&seat: &usize| {
            let (blob, place) = self.seats[seat];
            let blob = self.blobs[blob];
            // An individual of the usual size may well start at the edge.
            let is_usual = self.census.is_some_and(|it| blob.shape.mass < OVERSIZE * it.mass.0);
            (if is_usual { blob.shape.mass } else { claim(blob) }) / (place as f32 + 0.5)
        };
        free.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        let (mut free, known) = (free.into_iter(), self.bodies.len());
        let to_new = (known..chosen.len()).zip(free.by_ref());
        let mut offers: Vec<_> =
            to_new.map(|(new, seat)| (new, seat, self.gain(seat, 0.0).into())).collect();
        for seat in free.filter(|&seat| self.gain(seat, 0.0) > JUMP_COST).take(FAR_SEATS) {
            offers.extend((0..known).flat_map(|body| self.offers(body, seat..seat + 1)));
        }
        offers
    }
}
