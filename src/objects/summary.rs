//! What each track did in each region: time, entries, distance, speed and rest.
//!
//! A track is in a region while its centre is, and so in all regions that overlap there.

use std::collections::BTreeMap;

use super::clock::Clock;
use super::odometer::{Fix, Odometer, Reading};
use super::tuning::{EXIT_MARGIN, ROUNDING_S};
use super::{Moment, Places, ResultSettings, Scale, TrackFrame, TrackPoint};
use crate::mask::Region;

/// One track in one region, in one bin of time. Lengths are in `unit`.
#[derive(Debug, Clone, PartialEq)]
pub struct SummaryRow {
    pub track: usize,
    pub region: String,
    pub time_s: f64,
    /// A track that starts in the region enters it then.
    pub entries: usize,
    pub first_entry: Option<Moment>,
    /// A moving camera gives no real lengths, so with a scale it has none of these four.
    pub distance: Option<f64>,
    /// These three need some time in the region.
    pub mean_speed: Option<f64>,
    pub top_speed: Option<f64>,
    pub mean_area: Option<f64>,
    pub rest_s: f64,
    /// The part of `time_s` in which the track was filled in, and not seen.
    pub filled_s: f64,
    pub unit: String,
    /// The start and end of the bin.
    pub bin_s: [f64; 2],
}

/// In pixels and seconds.
#[derive(Debug, Clone, Copy, Default)]
struct Totals {
    time_s: f64,
    entries: usize,
    first_entry: Option<Moment>,
    distance: f64,
    top_speed: f64,
    area_time: f64,
    rest_s: f64,
    filled_s: f64,
}

/// A track that is in view.
#[derive(Debug, Clone)]
struct OpenTrack {
    odometer: Odometer,
    /// The regions that it has entered, and not clearly left.
    entered: Vec<usize>,
}

#[derive(Debug, Clone)]
struct Ledger {
    places: Places,
    bin_s: Option<f64>,
    /// The time of the first frame, at which the first bin starts.
    start_s: f64,
    /// By bin, track and region.
    totals: BTreeMap<(usize, usize, usize), Totals>,
}

impl Ledger {
    fn add(&mut self, track: usize, fix: Fix, mut change: impl FnMut(usize, &mut Totals)) {
        let bin = self.bin_s.map_or(0.0, |bin_s| (fix.time_s - self.start_s + ROUNDING_S) / bin_s);
        for region in self.places.holding(fix.booked_at) {
            change(region, self.totals.entry((bin as usize, track, region)).or_default());
        }
    }

    fn book(&mut self, track: usize, reading: Reading) {
        match reading {
            Reading::Travel(fix, pixels) => self.add(track, fix, |_, it| it.distance += pixels),
            Reading::Rest(fix) => self.add(track, fix, |_, it| it.rest_s += fix.period_s),
        }
    }

    fn close(&mut self, open_tracks: &BTreeMap<usize, OpenTrack>) {
        for (&track, open) in open_tracks {
            open.odometer.remainder().into_iter().for_each(|it| self.book(track, it));
        }
    }
}

/// Takes the frames in order.
#[derive(Debug, Clone)]
pub struct Summary {
    scale: Option<Scale>,
    has_camera_moved: bool,
    rest_min_s: f64,
    clock: Clock,
    open_tracks: BTreeMap<usize, OpenTrack>,
    ledger: Ledger,
}

impl Summary {
    pub fn new(settings: &ResultSettings, regions: &[Region], fps: f64) -> Self {
        let (places, bin_s) = (Places::new(regions), settings.bin_s);
        Self {
            scale: settings.scale.clone(),
            has_camera_moved: false,
            rest_min_s: settings.rest_min_s,
            clock: Clock::new(fps),
            open_tracks: BTreeMap::new(),
            ledger: Ledger { places, bin_s, start_s: 0.0, totals: BTreeMap::new() },
        }
    }

    pub fn push(&mut self, frame: &TrackFrame) {
        let time_s = frame.moment.time_s;
        self.has_camera_moved |= frame.scene.is_some();
        if self.clock.latest_s.is_none() {
            self.ledger.start_s = time_s;
        }
        let (period_s, mut before) =
            (self.clock.tick(time_s), std::mem::take(&mut self.open_tracks));
        for point in &frame.points {
            let fresh =
                || OpenTrack { odometer: Odometer::new(self.rest_min_s), entered: Vec::new() };
            let mut open = before.remove(&point.track).unwrap_or_else(fresh);
            let fix = Fix {
                place: point.scene.into(),
                booked_at: frame.place_of(point),
                time_s,
                period_s,
            };
            self.book_frame(&mut open.entered, point, fix, frame.moment);
            open.odometer.push(fix, point.size(), |it| self.ledger.book(point.track, it));
            self.open_tracks.insert(point.track, open);
        }
        self.ledger.close(&before);
    }

    fn book_frame(&mut self, entered: &mut Vec<usize>, point: &TrackPoint, fix: Fix, now: Moment) {
        let margin = EXIT_MARGIN * point.size();
        entered.retain(|&region| self.ledger.places.is_near(region, fix.booked_at, margin));
        self.ledger.add(point.track, fix, |region, totals| {
            if !entered.contains(&region) {
                entered.push(region);
                totals.entries += 1;
                totals.first_entry.get_or_insert(now);
            }
            totals.time_s += fix.period_s;
            totals.area_time += point.area * fix.period_s;
            match point.seen {
                true => totals.top_speed = totals.top_speed.max(point.speed),
                false => totals.filled_s += fix.period_s,
            }
        });
    }

    /// The rows so far, by bin, track and region. A track has rows in the bins in which it is in
    /// view. A region with its own individuals, such as a well, has rows only for those that are in it.
    pub fn rows(&self) -> impl Iterator<Item = SummaryRow> {
        let mut ledger = self.ledger.clone();
        ledger.close(&self.open_tracks);
        let present = ledger.totals.keys().filter(|(_, _, region)| *region == 0).copied();
        let all_regions =
            |(bin, track, _)| (0..self.ledger.places.count()).map(move |it| (bin, track, it));
        Vec::from_iter(present).into_iter().flat_map(all_regions).filter_map(move |key| {
            let is_open = ledger.places.region(key.2).is_none_or(|it| it.individuals.is_none());
            let totals = ledger.totals.get(&key).copied().or(is_open.then(Totals::default))?;
            Some(self.row(key, totals))
        })
    }

    fn row(&self, (bin, track, region): (usize, usize, usize), totals: Totals) -> SummaryRow {
        let Totals { time_s, entries, first_entry, rest_s, filled_s, .. } = totals;
        let Ledger { places, bin_s, start_s, .. } = &self.ledger;
        let pixel = Scale::pixel_of(self.scale.as_ref(), self.has_camera_moved);
        let if_there = pixel.filter(|_| time_s > 0.0);
        let end_s = self.clock.latest_s.unwrap_or(*start_s) + self.clock.usual_period_s;
        let edge_s = |bin: usize| start_s + bin as f64 * bin_s.unwrap_or(end_s - start_s);
        SummaryRow {
            track,
            region: places.name(region).into(),
            time_s,
            entries,
            first_entry,
            distance: pixel.map(|pixel| totals.distance * pixel),
            mean_speed: if_there.map(|pixel| totals.distance * pixel / time_s),
            top_speed: if_there.map(|pixel| totals.top_speed * pixel),
            mean_area: if_there.map(|pixel| totals.area_time * pixel * pixel / time_s),
            rest_s,
            filled_s,
            unit: self.scale.clone().unwrap_or_default().unit,
            bin_s: [edge_s(bin), edge_s(bin + 1).min(end_s)],
        }
    }
}
