//! The outputs that are one file about all frames.

use std::io::{self, Write};
use std::path::Path;

use image::RgbImage;

#[cfg(feature = "charts")]
use super::maps::{HeatMapPng, PathsPng};
use super::output::{Output, extension};
use super::rows::Row;
use super::tables::{ActivityTable, EventTable, ObjectTable};
use super::track_tables::{CrossingTable, MotTable, SummaryTable, TrackRows};
use crate::mask::Masker;
use crate::media::SourceInfo;
use crate::objects::{CrossingList, EventList, HeatMap, Paths, Sheet, Summary};
use crate::subtract::Settings;

/// Writes one kind of file, at whichever of these moments it needs.
pub trait Content {
    /// Before the first frame.
    fn start(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// For each frame, in order.
    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()>;

    /// After the last frame. Outputs that are [drawn on](Output::is_map) `empty_scene` need it.
    fn finish(&mut self, _out: &mut dyn Write, _empty_scene: Option<&RgbImage>) -> io::Result<()> {
        Ok(())
    }
}

/// What a [`Content`] is told before the first frame.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub masker: &'a Masker,
    pub info: &'a SourceInfo,
    /// Whether frames come with ROBPCA's distances.
    pub has_distances: bool,
    /// Where the empty scene lies.
    pub sheet: Sheet,
}

/// `None` unless the output is made from rows alone. COCO is not: it names the source's frames.
pub fn content_of<'a>(
    output: Output,
    target: &Path,
    context: Context<'a>,
) -> Option<Box<dyn Content + 'a>> {
    let Context { settings, masker, info, has_distances, .. } = context;
    let (results, lines) = (&settings.results, &settings.results.lines);
    Some(match (output, extension(target).as_str()) {
        (Output::Activity, _) => Box::new(ActivityTable { masker, has_distances }),
        (Output::Events, _) => {
            Box::new(EventTable { masker, events: EventList::new(results.events) })
        }
        (Output::Objects, "csv") => Box::new(ObjectTable { masker }),
        (Output::Tracks, "txt") => Box::new(MotTable),
        (Output::Tracks, _) => Box::new(TrackRows::new(settings)),
        (Output::Crossings, _) => Box::new(CrossingTable { lines, list: CrossingList::new(lines) }),
        (Output::Summary, _) => {
            Box::new(SummaryTable(Summary::new(results, &settings.mask.regions, info.fps)))
        }
        #[cfg(feature = "charts")]
        (Output::Heatmap, _) => {
            Box::new(HeatMapPng { map: HeatMap::new(context.sheet, info.fps), settings })
        }
        #[cfg(feature = "charts")]
        (Output::Paths, _) => Box::new(PathsPng { paths: Paths::new(context.sheet), settings }),
        _ => return None,
    })
}
