//! The answers that the scanned frames give: corrected tracks, crossings, the summary, events and
//! maps. They come from the export's own code.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use image::RgbImage;

use super::activity::FrameFigures;
use super::panes::MapView;
use super::solution::Solution;
use crate::background::StateLog;
use crate::objects::{
    Corrections, Crossing, CrossingList, Event, EventList, HeatMap, Moment, Pair, Paths, Places,
    Sheet, Summary, SummaryRow, Swap, TrackFrame,
};
use crate::progress::Monitor;
use crate::subtract::export::{empty_scene, heat_picture, paths_picture};
use crate::subtract::{Error, Settings};

#[derive(Default)]
pub struct Findings {
    /// Those that it was tallied with.
    pub settings: Settings,
    /// From the in mark on, with the corrections.
    pub tracks: Vec<Arc<TrackFrame>>,
    pub track_count: usize,
    /// The indices of the frames whose swaps found no tracks.
    pub failed_swaps: Vec<usize>,
    pub crossings: Vec<Crossing>,
    pub summary: Vec<SummaryRow>,
    pub events: Vec<Event>,
    /// The whole picture's, and then those of the regions, as events number them.
    pub region_names: Vec<String>,
    pub states: StateLog,
    pub map: Option<Arc<RgbImage>>,
}

impl Findings {
    /// The tracks up to and including a frame. There are none if it is not tracked.
    pub fn tracks_up_to(&self, index: usize) -> &[Arc<TrackFrame>] {
        let place = self.tracks.first().and_then(|first| index.checked_sub(first.moment.index));
        place.and_then(|place| self.tracks.get(..=place)).unwrap_or_default()
    }

    /// For each line, the crossings in each direction up to and including a frame.
    pub fn counts_up_to(&self, index: usize) -> Vec<[usize; 2]> {
        let mut counts = vec![[0; 2]; self.settings.results.lines.len()];
        let so_far = self.crossings.iter().take_while(|it| it.moment.index <= index);
        so_far.for_each(|it| counts[it.line][it.direction] += 1);
        counts
    }
}

impl Settings {
    /// Exchanges two tracks' numbers from this frame on. Their places outlast a change of settings
    /// that numbers them anew, so those are saved where both are in view.
    pub(crate) fn swap_tracks(&mut self, frame: &TrackFrame, tracks: [usize; 2]) {
        let place = |track| {
            let point = frame.points.iter().find(|point| point.track == track)?;
            Some([point.x, point.y].map(|value| (100.0 * value).round() / 100.0))
        };
        let pair = match tracks.map(place) {
            [Some(first), Some(second)] if first != second => Pair::Places([first, second]),
            _ => Pair::Tracks(tracks),
        };
        self.results.swaps.push(Swap { index: frame.moment.index, pair });
    }
}

/// What the maps are drawn on. It is kept, as a long recording's first model is not.
pub(super) type EmptyScene = Arc<OnceLock<(RgbImage, Sheet)>>;

/// All that one tally reads.
pub(super) struct Scanned {
    pub solution: Arc<Solution>,
    pub marked: Range<usize>,
    pub tracks: Vec<Arc<TrackFrame>>,
    /// For each marked frame.
    pub figures: Vec<Option<Arc<FrameFigures>>>,
    pub scene: EmptyScene,
}

impl Scanned {
    pub fn findings(
        &self,
        settings: Settings,
        map: Option<MapView>,
        monitor: &dyn Monitor,
    ) -> Result<Findings, Error> {
        let mut findings = Findings { settings, ..Findings::default() };
        self.follow_frames(&mut findings);
        self.follow_tracks(&mut findings, monitor)?;
        if let Some(view) = map.filter(|_| !self.tracks.is_empty()) {
            findings.map = Some(self.map(view, &findings, monitor)?.into());
        }
        Ok(findings)
    }

    fn follow_frames(&self, findings: &mut Findings) {
        let (timeline, settings) = (self.solution.backgrounds.timeline(), &findings.settings);
        let places = Places::new(&settings.mask.regions);
        findings.region_names = (0..places.count()).map(|it| places.name(it).into()).collect();
        let mut events = EventList::new(settings.results.events);
        for (place, index) in self.marked.clone().enumerate() {
            // A frame that is known only as it was looked at would make an event of its own.
            let around = &self.figures[place.saturating_sub(1)..self.figures.len().min(place + 2)];
            let is_alone = around.len() > 1 && around.iter().flatten().count() == 1;
            let figures = self.figures[place].as_deref().filter(|_| !is_alone);
            let is_active = |region: usize| match region.checked_sub(1) {
                Some(region) => figures.is_some_and(|it| it.active_regions[region]),
                None => figures.is_some_and(|it| it.fraction > 0.0),
            };
            let now = Moment { index, time_s: timeline.time_s(index) };
            events.push(now, (0..places.count()).map(is_active));
            figures.map(|figures| findings.states.push(index, &figures.status));
        }
        findings.events = events.all();
    }

    fn follow_tracks(&self, findings: &mut Findings, monitor: &dyn Monitor) -> Result<(), Error> {
        let Settings { results, mask, .. } = &findings.settings;
        let mut corrections = Corrections::new(&results.swaps);
        let mut crossings = CrossingList::new(&results.lines);
        let fps = self.solution.clip().source().info().fps;
        let (mut summary, mut numbers) =
            (Summary::new(results, &mask.regions, fps), BTreeSet::new());
        for raw in &self.tracks {
            if monitor.is_cancelled() {
                return Err(Error::CANCELLED);
            }
            let mut frame = TrackFrame::clone(raw);
            if !corrections.apply(&mut frame).is_empty() {
                findings.failed_swaps.push(frame.moment.index);
            }
            crossings.push(&frame);
            summary.push(&frame);
            numbers.extend(frame.points.iter().map(|point| point.track));
            findings.tracks.push(if frame == **raw { Arc::clone(raw) } else { frame.into() });
        }
        (findings.crossings, findings.summary) = (crossings.all(), summary.rows().collect());
        findings.track_count = numbers.len();
        Ok(())
    }

    fn map(&self, view: MapView, of: &Findings, monitor: &dyn Monitor) -> Result<RgbImage, Error> {
        let info = self.solution.clip().source().info();
        let (scene, sheet) = match self.scene.get() {
            Some(known) => known,
            None => {
                let first = self.solution.backgrounds.at(self.marked.start, monitor)?;
                let scene = empty_scene(&first, info)?;
                self.scene.get_or_init(|| scene)
            }
        };
        Ok(match view {
            MapView::Heat => {
                let mut map = HeatMap::new(*sheet, info.fps);
                of.tracks.iter().for_each(|frame| map.push(frame));
                heat_picture(&map, scene, &of.settings)
            }
            MapView::Paths => {
                let mut paths = Paths::new(*sheet);
                of.tracks.iter().for_each(|frame| paths.push(frame));
                paths_picture(&paths, scene, &of.settings)
            }
        })
    }
}
