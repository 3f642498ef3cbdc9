//! Scores tracks against true ones: MOTA by the CLEAR MOT rules (Bernardin and Stiefelhagen 2008),
//! and IDF1 (Ristani and others 2016).

use std::collections::{BTreeMap, HashMap};

use crate::objects::best_pairs;

/// One track in one frame, in pixels from the picture's top left corner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackBox {
    pub track: i64,
    pub centre: [f64; 2],
    pub corner: [f64; 2],
    pub size: [f64; 2],
}

/// When a track's box counts as the true one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HitRule {
    /// Its centre lies inside the true box.
    Centre,
    /// The boxes' intersection is at least this share of their union.
    Overlap(f64),
}

impl HitRule {
    /// How far a hit is from a perfect one. `None` for a miss.
    fn distance(self, truth: &TrackBox, found: &TrackBox) -> Option<f64> {
        let end = |of: &TrackBox, axis: usize| of.corner[axis] + of.size[axis];
        match self {
            Self::Centre => {
                let is_inside = |axis: usize| {
                    (truth.corner[axis]..=end(truth, axis)).contains(&found.centre[axis])
                };
                let [x, y] = [0, 1].map(|axis| found.centre[axis] - truth.centre[axis]);
                (is_inside(0) && is_inside(1)).then(|| x.hypot(y))
            }
            Self::Overlap(least) => {
                let common = |axis: usize| {
                    let start = truth.corner[axis].max(found.corner[axis]);
                    (end(truth, axis).min(end(found, axis)) - start).max(0.0)
                };
                let both = common(0) * common(1);
                let [a, b] = [truth, found].map(|it| it.size[0] * it.size[1]);
                Some(1.0 - both / (a + b - both)).filter(|&distance| distance <= 1.0 - least)
            }
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct TrackCounts {
    pub true_tracks: usize,
    pub tracks: usize,
    pub true_boxes: usize,
    pub boxes: usize,
    pub misses: usize,
    pub false_positives: usize,
    /// Times that a true track was found by another track than the last time.
    pub identity_switches: usize,
    /// Hits, when each true track is paired with one track for good.
    pub identity_hits: usize,
}

impl TrackCounts {
    pub fn idf1(&self) -> f64 {
        2.0 * self.identity_hits as f64 / (self.true_boxes + self.boxes).max(1) as f64
    }

    pub fn mota(&self) -> f64 {
        let errors = self.misses + self.false_positives + self.identity_switches;
        1.0 - errors as f64 / self.true_boxes.max(1) as f64
    }
}

/// Takes the frames in order.
#[derive(Debug)]
pub struct Scorer {
    rule: HitRule,
    counts: TrackCounts,
    /// The true tracks and the tracks, each numbered from 0.
    numbers: [HashMap<i64, usize>; 2],
    /// For each true track and track, the frames in which the one hit the other.
    hits: BTreeMap<(usize, usize), usize>,
    /// The track that each true one was last paired with.
    partners: HashMap<usize, usize>,
}

impl Scorer {
    pub fn new(rule: HitRule) -> Self {
        let (counts, numbers, hits, partners) = Default::default();
        Self { rule, counts, numbers, hits, partners }
    }

    pub fn push(&mut self, truths: &[TrackBox], found: &[TrackBox]) {
        let (rows, columns) = (self.number(0, truths), self.number(1, found));
        let mut hits = Vec::new();
        for (row, truth) in truths.iter().enumerate() {
            let distances = found.iter().map(|it| self.rule.distance(truth, it)).enumerate();
            hits.extend(distances.filter_map(|(column, distance)| Some((row, column, distance?))));
        }

        // A pair stays together for as long as it is a hit.
        let (mut is_kept, mut is_taken) = (vec![false; rows.len()], vec![false; columns.len()]);
        for &(row, column, _) in &hits {
            *self.hits.entry((rows[row], columns[column])).or_default() += 1;
            if !is_taken[column] && self.partners.get(&rows[row]) == Some(&columns[column]) {
                (is_kept[row], is_taken[column]) = (true, true);
            }
        }
        hits.retain(|&(row, column, _)| !is_kept[row] && !is_taken[column]);

        // Of the others, as many as possible are paired, and then as closely as possible.
        let farthest = hits.iter().map(|hit| hit.2).fold(1.0, f64::max);
        hits.iter_mut().for_each(|hit| hit.2 = (rows.len() + 1) as f64 - hit.2 / farthest);
        let mut paired = is_kept.iter().filter(|&&is_kept| is_kept).count();
        for (row, column) in best_pairs(rows.len(), &hits).into_iter().enumerate() {
            let Some(track) = column.map(|column| columns[column]) else { continue };
            let before = self.partners.insert(rows[row], track);
            self.counts.identity_switches += usize::from(before.is_some_and(|it| it != track));
            paired += 1;
        }
        self.counts.true_boxes += truths.len();
        self.counts.boxes += found.len();
        self.counts.misses += truths.len() - paired;
        self.counts.false_positives += found.len() - paired;
    }

    fn number(&mut self, side: usize, boxes: &[TrackBox]) -> Vec<usize> {
        let numbers = &mut self.numbers[side];
        let number = |it: &TrackBox| {
            let next = numbers.len();
            *numbers.entry(it.track).or_insert(next)
        };
        boxes.iter().map(number).collect()
    }

    pub fn finish(self) -> TrackCounts {
        let [true_tracks, tracks] = self.numbers.map(|numbers| numbers.len());
        let offers: Vec<_> =
            self.hits.iter().map(|(pair, &hits)| (pair.0, pair.1, hits as f64)).collect();
        let pairs = best_pairs(true_tracks, &offers).into_iter().enumerate();
        let identity_hits =
            pairs.filter_map(|(truth, track)| self.hits.get(&(truth, track?))).sum();
        TrackCounts { true_tracks, tracks, identity_hits, ..self.counts }
    }
}
