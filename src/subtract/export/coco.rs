//! Objects in the COCO format, written as they come.

use std::io::{self, Write};
use std::ops::Range;

use image::RgbImage;
use serde_json::json;

use super::file::{Content, Context};
use super::rows::Row;
use crate::image::{Format, RleMask};
use crate::mask::Masker;
use crate::media::{Source, Timeline};
use crate::objects::TrackPoint;
use crate::subtract::Backgrounds;

pub struct Coco<'a> {
    source: &'a Source,
    timeline: &'a Timeline,
    masker: &'a Masker,
    /// Whether the run writes the frames as PNGs, whose names the images then take.
    has_frames: bool,
    /// From the first written frame to the latest, of which one in `every` is written.
    frames: Range<usize>,
    every: usize,
    annotations: usize,
}

impl<'a> Coco<'a> {
    pub fn new(backgrounds: &'a Backgrounds, context: Context<'a>, has_frames: bool) -> Self {
        let (source, timeline) = (backgrounds.clip().source(), backgrounds.timeline());
        let (masker, every) = (context.masker, context.settings.every);
        Self { source, timeline, masker, has_frames, frames: 0..0, every, annotations: 0 }
    }

    fn file_name(&self, index: usize) -> String {
        let name = match self.has_frames {
            true => self.source.frame_name(index).map(|stem| format!("{}.png", stem.display())),
            false => self.source.frame_file_name(index).map(|name| name.display().to_string()),
        };
        name.unwrap_or_else(|| format!("{:06}.png", index + 1))
    }

    /// The tracks in an object, largest first. A loose piece belongs to the box that holds it.
    fn tracks_of(&self, row: &Row, position: usize) -> Vec<usize> {
        let points = || row.tracks.iter().flat_map(|frame| &frame.points);
        let mut own = Vec::from_iter(points().filter(|point| point.object == Some(position)));
        own.sort_by(|a, b| b.area.total_cmp(&a.area));
        if own.is_empty() {
            let ((x, y), (across, down)) =
                (row.mask.objects[position].centroid(), self.masker.to_source());
            let holds = |it: &&TrackPoint| {
                (0.0..it.width).contains(&(x * across - it.left))
                    && (0.0..it.height).contains(&(y * down - it.top))
            };
            own.extend(points().filter(|point| point.seen).find(holds));
        }
        own.iter().map(|point| point.track).collect()
    }
}

impl Content for Coco<'_> {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let info = json!({ "description": "Foreground objects found by Backplate" });
        let categories = json!([{ "id": 1, "name": "foreground" }]);
        write!(out, r#"{{"info":{info},"licenses":[],"categories":{categories},"annotations":["#)
    }

    fn push(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        if !row.is_written {
            return Ok(());
        }
        let Format { width, height, .. } = self.source.info().format;
        for (position, object) in row.mask.objects.iter().enumerate() {
            let tracks = self.tracks_of(row, position);
            self.annotations += 1;
            let (bounds, runs) = (object.bounds(), column_runs(object, (width, height)));
            let annotation = json!({
                "id": self.annotations,
                "image_id": row.moment.index + 1,
                "category_id": 1,
                "iscrowd": 0,
                "bbox": [bounds.left, bounds.top, bounds.width(), bounds.height()],
                "area": object.area(),
                "region": self.masker.region_of(&row.mask, object),
                "track_id": tracks.first(),
                "track_ids": tracks,
                "segmentation": { "size": [height, width], "counts": compressed(&runs) },
            });
            write!(out, "{}\n{annotation}", if self.annotations > 1 { "," } else { "" })?;
        }
        let first = if self.frames.is_empty() { row.moment.index } else { self.frames.start };
        self.frames = first..row.moment.index + 1;
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, _: Option<&RgbImage>) -> io::Result<()> {
        let Format { width, height, .. } = self.source.info().format;
        write!(out, "\n],\"images\":[")?;
        for (position, index) in self.frames.clone().step_by(self.every).enumerate() {
            let image = json!({
                "id": index + 1,
                "file_name": self.file_name(index),
                "width": width,
                "height": height,
                "time_s": self.timeline.time_s(index),
            });
            write!(out, "{}\n{image}", if position > 0 { "," } else { "" })?;
        }
        writeln!(out, "\n]}}")
    }
}

/// The lengths of alternate runs of background and object, down each column in turn.
fn column_runs(object: &RleMask, (width, height): (usize, usize)) -> Vec<i64> {
    let place = |(x, y): (i32, i32)| i64::from(x) * height as i64 + i64::from(y);
    let (tops, bottoms) =
        (object.without(&object.shifted(0, 1)), object.without(&object.shifted(0, -1)));
    let mut changes: Vec<i64> =
        tops.pixels().map(place).chain(bottoms.pixels().map(|pixel| place(pixel) + 1)).collect();
    changes.sort_unstable();
    // A run that ends one column and starts the next is one run.
    let mut changes: Vec<i64> =
        changes.chunk_by(i64::eq).filter(|same| same.len() == 1).map(|same| same[0]).collect();
    changes.push((width * height) as i64);
    changes.dedup();
    changes.iter().scan(0, |last, &change| Some(change - std::mem::replace(last, change))).collect()
}

/// COCO's compressed text. From the fourth run on, it stores the difference from two runs before.
/// Each number is cut into signed groups of five bits; a sixth bit says that more groups follow.
fn compressed(runs: &[i64]) -> String {
    let mut text = String::new();
    for (position, &run) in runs.iter().enumerate() {
        let mut rest = if position > 2 { run - runs[position - 2] } else { run };
        while !(-16..16).contains(&rest) {
            text.push(char::from(b'0' + 32 + (rest & 31) as u8));
            rest >>= 5;
        }
        text.push(char::from(b'0' + (rest & 31) as u8));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::Grid;

    fn runs_of(width: usize, values: &[u8]) -> Vec<i64> {
        let grid = Grid { width, height: values.len() / width, values: values.to_vec() };
        column_runs(&RleMask::select(&grid, |value| value == 1), (grid.width, grid.height))
    }

    #[test]
    fn runs_go_down_the_columns_and_start_with_background() {
        assert_eq!(runs_of(3, &[1, 0, 0, 1, 1, 0]), [0, 2, 1, 1, 2]);
        assert_eq!(runs_of(2, &[0, 1, 1, 1]), [1, 3]);
    }

    #[test]
    fn long_and_shrinking_runs_take_several_characters() {
        assert_eq!(compressed(&[0, 2, 1, 1, 2]), "021O1");
        assert_eq!(compressed(&[100, 16]), "T3`0");
    }
}
