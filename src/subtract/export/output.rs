//! The things that can be written about a recording.

use std::path::Path;

use crate::subtract::Picture;

/// One of the outputs of `backplate subtract`, named as its flag is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Output {
    /// 8-bit grey frames, 255 on objects and 0 elsewhere.
    Masks,
    /// The low-rank part of each frame.
    Background,
    /// The objects, cut out.
    Foreground,
    /// Each frame's signed difference from its background.
    Sparse,
    /// The mask drawn on the original.
    Overlay,
    /// Original, background and foreground side by side.
    Panels,
    /// The original frames, named as the masks are.
    Frames,
    /// One PNG of the empty scene.
    Plate,
    /// A CSV row for each frame.
    Activity,
    /// A CSV row for each stretch of activity.
    Events,
    /// Each object of each frame, as CSV or COCO JSON.
    Objects,
    /// Each track in each frame, as CSV or in MOTChallenge's text format.
    Tracks,
    /// A CSV row for each crossing of a line.
    Crossings,
    /// A CSV row for each track and region.
    Summary,
    /// A PNG of where objects spent their time.
    Heatmap,
    /// A PNG of the ways that objects took.
    Paths,
    /// A folder with a video of the original for each event.
    Clips,
    /// The background model.
    SaveModel,
    /// Figures and settings, as JSON.
    Report,
}

impl Output {
    pub(crate) const ALL: [Self; 19] = [
        Self::Masks,
        Self::Background,
        Self::Foreground,
        Self::Sparse,
        Self::Overlay,
        Self::Panels,
        Self::Frames,
        Self::Plate,
        Self::Activity,
        Self::Events,
        Self::Objects,
        Self::Tracks,
        Self::Crossings,
        Self::Summary,
        Self::Heatmap,
        Self::Paths,
        Self::Clips,
        Self::SaveModel,
        Self::Report,
    ];

    /// Its key, and the name of its file where the user gives none.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Masks => ("masks", "masks.mkv"),
            Self::Background => ("background", "background.mkv"),
            Self::Foreground => ("foreground", "foreground.mkv"),
            Self::Sparse => ("sparse", "sparse.mkv"),
            Self::Overlay => ("overlay", "overlay.mp4"),
            Self::Panels => ("panels", "panels.mp4"),
            Self::Frames => ("frames", "frames"),
            Self::Plate => ("plate", "plate.png"),
            Self::Activity => ("activity", "activity.csv"),
            Self::Events => ("events", "events.csv"),
            Self::Objects => ("objects", "objects.csv"),
            Self::Tracks => ("tracks", "tracks.csv"),
            Self::Crossings => ("crossings", "crossings.csv"),
            Self::Summary => ("summary", "summary.csv"),
            Self::Heatmap => ("heatmap", "heatmap.png"),
            Self::Paths => ("paths", "paths.png"),
            Self::Clips => ("clips", "clips"),
            Self::SaveModel => ("save-model", "background.model"),
            Self::Report => ("report", "report.json"),
        }
    }

    pub(crate) fn flag(self) -> &'static str {
        self.names().0
    }

    pub(crate) fn usual_name(self) -> &'static str {
        self.names().1
    }

    pub(crate) fn help(self) -> &'static str {
        match self {
            Self::Masks => "Masks: 255 on objects, 0 elsewhere",
            Self::Background => "The background of each frame; can be .npy",
            Self::Foreground => "The objects, cut out",
            Self::Sparse => "Frame minus background, around mid-grey, or exact as .npy",
            Self::Overlay => "The mask drawn on the original",
            Self::Panels => "Original, background and foreground side by side",
            Self::Frames => "The original frames, to go with masks and COCO files",
            Self::Plate => "One picture of the empty scene, as .png",
            Self::Activity => "Foreground share and objects of each frame, as .csv",
            Self::Events => "Each stretch of activity, as .csv",
            Self::Objects => "Each object of each frame, as .csv or as COCO .json",
            Self::Tracks => "Each track in each frame, as .csv or as MOTChallenge .txt",
            Self::Crossings => "Each crossing of a counting line, as .csv",
            Self::Summary => {
                "Time, entries, distance and speed of each track in each region, as .csv"
            }
            Self::Heatmap => "Where objects spent their time, as .png",
            Self::Paths => "The ways that objects took, as .png",
            Self::Clips => "A folder with a video of the original for each event",
            Self::SaveModel => "The background model, which a later run can load",
            Self::Report => "Figures and settings, as .json",
        }
    }

    /// What it shows, if it has a picture for each frame.
    pub(crate) fn picture(self) -> Option<Picture> {
        Some(match self {
            Self::Masks => Picture::Mask,
            Self::Background => Picture::Background,
            Self::Foreground => Picture::Foreground,
            Self::Sparse => Picture::Sparse,
            Self::Overlay => Picture::Overlay,
            Self::Panels => Picture::Panels,
            Self::Frames => Picture::Original,
            _ => return None,
        })
    }

    /// The extensions that choose its formats. The empty one is a folder.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Background | Self::Sparse => &["", "tif", "mkv", "avi", "mp4", "npy"],
            _ if self.picture().is_some() => &["", "tif", "mkv", "avi", "mp4"],
            Self::Objects => &["csv", "json"],
            Self::Tracks => &["csv", "txt"],
            Self::Plate | Self::Heatmap | Self::Paths => &["png"],
            Self::Clips => &[""],
            Self::SaveModel => &["model"],
            Self::Report => &["json"],
            _ => &["csv"],
        }
    }

    /// Whether it is drawn on the empty scene.
    pub(crate) fn is_map(self) -> bool {
        matches!(self, Self::Heatmap | Self::Paths)
    }

    pub(crate) fn is_of_tracks(self) -> bool {
        self.is_map() || matches!(self, Self::Tracks | Self::Crossings | Self::Summary)
    }

    /// Whether it can go to standard output. Those that keep the source's depth cannot.
    pub(crate) fn can_stream(self) -> bool {
        matches!(self, Self::Masks | Self::Overlay | Self::Panels)
    }
}

pub(super) fn extension(target: &Path) -> String {
    target.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
