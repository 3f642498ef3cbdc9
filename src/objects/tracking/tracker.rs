//! Takes frames in order, and gives tracks.

use super::assign::best_pairs;
use super::{Detections, Detector, MAX_OBJECTS, TrackError, TrackFrame, TrackPoint, TrackSettings};
use crate::background::Split;
use crate::mask::Mask;
use crate::objects::Moment;

/// Follows objects from frame to frame. Its memory does not grow with the number of frames.
#[derive(Debug, Clone)]
pub struct Tracker {
    settings: TrackSettings,
    detector: Option<Detector>,
    last: Option<TrackFrame>,
    tracks: usize,
}

impl Tracker {
    /// A tracker that has seen no frame.
    pub fn new(settings: &TrackSettings) -> Result<Self, TrackError> {
        settings.counts()?;
        Ok(Self { settings: settings.clone(), detector: None, last: None, tracks: 0 })
    }

    /// The most frames that are held back.
    pub fn delay(&self) -> usize {
        self.settings.lookahead + self.settings.lookahead / 8
    }

    /// Takes the next frame, its time and its mask. Gives the frames that are now settled, in order.
    pub fn track(
        &mut self,
        time_s: f64,
        split: &Split,
        mask: &Mask,
    ) -> Result<Vec<TrackFrame>, TrackError> {
        let size = (split.frame.format.width, split.frame.format.height);
        let detector =
            self.detector.get_or_insert_with(|| Detector::new(&self.settings, size, size));
        if let Some(found) = [size, mask.size].into_iter().find(|&it| it != detector.size) {
            return Err(TrackError::OtherSize { expected: detector.size, found });
        }
        let detections = detector.detect(&split.frame, &split.estimate, mask);
        let index = self.last.as_ref().map_or(0, |last| last.moment.index + 1);
        self.push(Moment { index, time_s }, detections)
    }

    pub(crate) fn push(
        &mut self,
        moment: Moment,
        detections: Detections,
    ) -> Result<Vec<TrackFrame>, TrackError> {
        let Detections { objects, to_source: (across, down) } = detections;
        if objects.len() > MAX_OBJECTS {
            return Err(TrackError::TooManyObjects {
                frame: moment.index + 1,
                found: objects.len(),
            });
        }
        let last = self.last.take().unwrap_or(TrackFrame { moment, points: Vec::new() });
        let mut points = Vec::new();
        let mut offers = Vec::new();
        for (row, object) in objects.iter().enumerate() {
            let point = TrackPoint {
                x: object.centroid.0 * across,
                y: object.centroid.1 * down,
                scene: [object.centroid.0 * across, object.centroid.1 * down],
                left: object.x as f64 * across,
                top: object.y as f64 * down,
                width: object.width as f64 * across,
                height: object.height as f64 * down,
                area: object.area as f64 * across * down,
                seen: true,
                object: Some(row),
                ..TrackPoint::default()
            };
            for (column, old) in last.points.iter().enumerate() {
                let distance = (old.x - point.x).hypot(old.y - point.y);
                offers.push((row, column, 2.0 * point.area.sqrt() - distance));
            }
            points.push(point);
        }
        for (point, column) in points.iter_mut().zip(best_pairs(objects.len(), &offers)) {
            let Some(old) = column.map(|column| last.points[column]) else {
                self.tracks += 1;
                point.track = self.tracks;
                continue;
            };
            let (x, y) = (point.x - old.x, point.y - old.y);
            point.track = old.track;
            point.speed = x.hypot(y) / (moment.time_s - last.moment.time_s).max(1e-6);
            point.heading = Some(y.atan2(x).to_degrees().rem_euclid(360.0));
        }
        points.sort_by_key(|point| point.track);
        Ok(vec![self.last.insert(TrackFrame { moment, points }).clone()])
    }

    /// Gives the frames that were held back.
    pub fn finish(self) -> Vec<TrackFrame> {
        Vec::new()
    }
}
