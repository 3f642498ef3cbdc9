//! Takes frames in order, and gives tracks once later frames have settled them.

use std::collections::BTreeMap;

use super::arena::{Arena, Round};
use super::follow::Tick;
use super::settings::MAX_IN_ONE_OBJECT;
use super::trail::Mark;
use super::travel::Travel;
use super::tuning::follow::{PATIENCE_FRAMES, PATIENCE_S};
use super::tuning::link::GAP_PATIENCE;
use super::{Detections, Detector, MAX_OBJECTS, TrackError, TrackFrame, TrackPoint, TrackSettings};
use crate::background::Split;
use crate::mask::Mask;
use crate::motion::SceneMap;
use crate::objects::Moment;

/// Follows objects from frame to frame. Its memory does not grow with the number of frames.
///
/// A track has a point in every frame from its first to its last.
#[derive(Debug, Clone)]
pub struct Tracker {
    settings: TrackSettings,
    detector: Option<Detector>,
    arenas: Vec<Arena>,
    clock: Clock,
    /// The number of frames that were given out, and the frames since.
    settled: usize,
    pending: Vec<(Moment, Option<SceneMap>)>,
    /// The number of the scene that the latest frame shows.
    scene: usize,
    /// The highest number that a track has, or is kept for.
    newest: usize,
    travels: BTreeMap<usize, Travel>,
}

impl Tracker {
    /// A tracker that has seen no frame.
    pub fn new(settings: &TrackSettings) -> Result<Self, TrackError> {
        let (mut arenas, mut newest) = (Vec::new(), 0);
        for count in settings.counts()? {
            arenas.push(Arena::new(count, newest + 1));
            newest += count.unwrap_or(0);
        }
        Ok(Self {
            settings: settings.clone(),
            detector: None,
            arenas,
            clock: Clock::default(),
            settled: 0,
            pending: Vec::new(),
            scene: 0,
            newest,
            travels: BTreeMap::new(),
        })
    }

    /// The most frames that are held back: an eighth more than the lookahead.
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
        self.push(Moment { index: self.frames(), time_s }, detections)
    }

    /// The same for `detections` that were made with the same settings. A frame that is refused
    /// changes nothing.
    pub(crate) fn push(
        &mut self,
        moment: Moment,
        detections: Detections,
    ) -> Result<Vec<TrackFrame>, TrackError> {
        let (frame, time_s) = (moment.index + 1, moment.time_s);
        if detections.objects > MAX_OBJECTS {
            return Err(TrackError::TooManyObjects { frame, found: detections.objects });
        }
        let mut blobs = vec![Vec::new(); self.arenas.len()];
        detections.blobs.iter().for_each(|blob| blobs[blob.arena].push(blob));
        let arenas = self.arenas.iter().zip(&blobs);
        let crowds = arenas.filter_map(|(arena, blobs)| arena.follower.starting_together(blobs));
        if let Some(individuals) = crowds.max().filter(|&most| most > MAX_IN_ONE_OBJECT) {
            return Err(TrackError::Crowded { frame, individuals });
        }
        let periods = self.clock.advance(time_s).ok_or(TrackError::Time { frame, time_s })?;
        let mut settled = Vec::new();
        let scene = detections.scene.map_or(0, |map| map.number);
        if std::mem::replace(&mut self.scene, scene) != scene {
            settled = self.settle_all();
            self.arenas.iter_mut().for_each(Arena::forget);
        }

        let tick = Tick { frame: self.frames(), periods, patience: self.clock.patience() };
        self.pending.push((moment, detections.scene));
        for (arena, blobs) in self.arenas.iter_mut().zip(blobs) {
            arena.follower.step(tick, &blobs);
        }
        if self.pending.len() > self.delay() {
            settled.extend(self.settle(self.pending.len() - self.settings.lookahead));
        }
        Ok(settled)
    }

    /// Gives the frames that were held back.
    pub fn finish(mut self) -> Vec<TrackFrame> {
        self.settle_all()
    }

    /// The places with a count in which nothing has been found so far, as a message names them.
    pub(crate) fn empty_arenas(&self) -> impl Iterator<Item = String> {
        let arenas = self.arenas.iter().enumerate();
        let empty = arenas.filter(|(_, arena)| arena.follower.lacks_individuals());
        empty.map(|(at, _)| match self.settings.regions.get(at) {
            Some((region, _)) => format!("region `{}`", region.name),
            None if at == 0 => "the picture".into(),
            None => "the rest of the picture".into(),
        })
    }

    fn frames(&self) -> usize {
        self.settled + self.pending.len()
    }

    fn settle_all(&mut self) -> Vec<TrackFrame> {
        self.arenas.iter_mut().for_each(|arena| arena.follower.close(false));
        if self.pending.is_empty() { Vec::new() } else { self.settle(self.pending.len()) }
    }

    /// Settles the oldest `count` frames.
    fn settle(&mut self, count: usize) -> Vec<TrackFrame> {
        let round = Round {
            frames: self.settled..self.settled + count,
            frames_in_view: self.frames().min(self.settings.lookahead + 1),
            longest_gap: GAP_PATIENCE * self.clock.patience(),
        };
        let empty = |&(moment, map): &(Moment, Option<SceneMap>)| TrackFrame {
            moment,
            points: Vec::new(),
            scene: map.map(|map| map.number),
        };
        let mut frames: Vec<_> = self.pending[..count].iter().map(empty).collect();
        let paths = self.arenas.iter_mut().flat_map(|arena| arena.settle(&round, &mut self.newest));
        let mut paths: Vec<_> = paths.collect();
        paths.sort_by_key(|&(number, _)| number);

        let mut travels = std::mem::take(&mut self.travels);
        let place = |mark: &Mark| mark.frame - round.frames.start;
        for (number, marks) in paths {
            let mut travel = travels.remove(&number).unwrap_or_default();
            for (at, mark) in marks.iter().enumerate().take_while(|it| place(it.1) < count) {
                let fixes =
                    marks[at..].iter().map(|it| (self.pending[place(it)].0.time_s, it.centre));
                travel.advance(fixes, mark.size());
                let map = self.pending[place(mark)].1;
                frames[place(mark)].points.push(point(number, mark, &travel, map));
            }
            self.travels.insert(number, travel);
        }
        self.pending.drain(..count);
        self.settled += count;
        frames
    }
}

fn point(track: usize, mark: &Mark, travel: &Travel, map: Option<SceneMap>) -> TrackPoint {
    let scene: [f64; 2] = mark.centre.cast().into();
    let [x, y] = map.and_then(|map| map.to_frame(scene)).unwrap_or(scene);
    let (corner, size) = (mark.bounds.min.cast::<f64>(), mark.bounds.size().cast::<f64>());
    TrackPoint {
        track,
        x,
        y,
        scene,
        left: corner.x + (x - scene[0]),
        top: corner.y + (y - scene[1]),
        width: size.x,
        height: size.y,
        area: mark.area.into(),
        heading: travel.heading,
        speed: travel.speed,
        seen: mark.is_seen,
        object: mark.object,
    }
}

/// Learns the time between frames.
#[derive(Debug, Clone, Default)]
struct Clock {
    last_s: Option<f64>,
    period_s: Option<f64>,
}

impl Clock {
    /// The usual periods since the frame before, or `None` if the time does not follow that frame's.
    fn advance(&mut self, time_s: f64) -> Option<f32> {
        let step_s = time_s - self.last_s.unwrap_or(time_s);
        if !(0.0..f64::INFINITY).contains(&step_s) {
            return None;
        }
        self.last_s = Some(time_s);
        if step_s == 0.0 {
            return Some(1.0);
        }
        let period_s = self.period_s.get_or_insert(step_s);
        // A long pause is no change of rate, and nothing keeps its course through one.
        let periods = (step_s / *period_s).round().clamp(1.0, 8.0);
        *period_s += 0.1 * (step_s.min(2.0 * *period_s) - *period_s);
        Some(periods as f32)
    }

    fn patience(&self) -> usize {
        let frames = self.period_s.map_or(0.0, |period_s| PATIENCE_S / period_s);
        (frames as usize).clamp(PATIENCE_FRAMES.0, PATIENCE_FRAMES.1)
    }
}
