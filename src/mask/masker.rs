//! Makes masks, and applies the regions and the limits on objects to them.

use std::sync::Arc;

use super::decide;
use super::layout::Layout;
use super::region::{Region, RegionKind, measured_regions};
use super::settings::{MaskError, MaskSettings};
use crate::background::{Estimate, Split};
use crate::image::{Bounds, Format, Planes, RleMask};

/// One frame's foreground.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mask {
    pub(crate) size: (usize, usize),
    pub(crate) shape: RleMask,
    /// The components of `shape`, largest first.
    pub(crate) objects: Vec<RleMask>,
    /// The regions in this frame, if a moving camera has shifted them.
    pub(crate) layout: Option<Arc<Layout>>,
}

impl Mask {
    /// One byte for each pixel, row by row: 255 on objects, and 0 elsewhere.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.shape.to_grid(self.size.0, self.size.1, u8::MAX).values
    }
}

impl Split {
    /// The frame's mask. Other settings can be tried without splitting the frame again.
    pub fn mask(&self, settings: &MaskSettings) -> Result<Mask, MaskError> {
        settings.check()?;
        let format = &self.frame.format;
        let masker = Masker::new(settings, format, (format.width, format.height), self.plain);
        Ok(masker.mask(&self.frame, &self.estimate))
    }
}

/// How much of the picture, or of a region, is foreground.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Activity {
    pub fraction: f64,
    /// In a region, those whose centroid lies in it.
    pub objects: usize,
}

/// Makes the masks of one recording.
#[derive(Debug, Clone)]
pub struct Masker {
    settings: MaskSettings,
    plain: bool,
    picture: Bounds,
    /// Source pixels in a working pixel, across and down.
    to_source: (f64, f64),
    /// That of a still camera.
    layout: Layout,
}

impl Masker {
    pub fn new(
        settings: &MaskSettings,
        format: &Format,
        source_size: (usize, usize),
        plain: bool,
    ) -> Self {
        let picture = Bounds::of_size(format.width, format.height);
        let to_source = (
            source_size.0 as f64 / format.width as f64,
            source_size.1 as f64 / format.height as f64,
        );
        let layout = Layout::new(&settings.regions, picture, |it| it.shape(to_source, picture));
        Self { settings: settings.clone(), plain, picture, to_source, layout }
    }

    /// Regions are drawn in the first frame's scene. In any other, they stay on the screen.
    fn shifted_layout(&self, estimate: &Estimate) -> Option<Layout> {
        let Self { settings: MaskSettings { regions, .. }, picture, to_source, .. } = self;
        let map =
            estimate.scene.filter(|map| map.number == 0 && !regions.is_empty())?.scaled(*to_source);
        let shape_of =
            |it: &Region| it.mapped(|point| map.to_frame(point)).shape(*to_source, *picture);
        Some(Layout::new(regions, *picture, shape_of))
    }

    fn layout_of<'a>(&'a self, mask: &'a Mask) -> &'a Layout {
        mask.layout.as_deref().unwrap_or(&self.layout)
    }

    pub fn mask(&self, frame: &Planes, estimate: &Estimate) -> Mask {
        let MaskSettings { min_area, max_area, max_objects, .. } = self.settings;
        let found = decide::foreground(frame, estimate, &self.settings, self.plain);
        let layout = self.shifted_layout(estimate).map(Arc::new);
        let allowed = &layout.as_deref().unwrap_or(&self.layout).allowed;
        let mut objects = found.intersection(allowed).components();
        let areas = min_area.unwrap_or(0.0)..=max_area.unwrap_or(f64::INFINITY);
        objects.retain(|object| areas.contains(&self.source_area(object)));
        objects.sort_by_cached_key(|object| std::cmp::Reverse(object.area()));
        objects.truncate(max_objects.unwrap_or(usize::MAX));
        Mask {
            size: (frame.format.width, frame.format.height),
            shape: RleMask::union(&objects),
            objects,
            layout,
        }
    }

    /// Source pixels in a working pixel, across and down.
    pub fn to_source(&self) -> (f64, f64) {
        self.to_source
    }

    pub fn source_area(&self, object: &RleMask) -> f64 {
        object.area() as f64 * self.to_source.0 * self.to_source.1
    }

    /// The names of the regions that are measured.
    pub fn region_names(&self) -> impl Iterator<Item = &str> {
        measured_regions(&self.settings.regions).map(|region| region.name.as_str())
    }

    /// The regions that hold no pixel.
    pub fn empty_regions(&self) -> impl Iterator<Item = &str> {
        let measured =
            self.region_names().zip(&self.layout.measured).filter(|(_, it)| it.is_empty());
        let excluded = self.settings.regions.iter().filter(|it| {
            it.kind == RegionKind::Exclude && it.shape(self.to_source, self.picture).is_empty()
        });
        measured.map(|(name, _)| name).chain(excluded.map(|region| region.name.as_str()))
    }

    /// Why every mask must be empty, if it must.
    pub fn hindrance(&self) -> Option<&'static str> {
        let MaskSettings { min_area, max_area, .. } = self.settings;
        if min_area.zip(max_area).is_some_and(|(least, most)| least > most) {
            return Some("the setting `min-area` is above the setting `max-area`");
        }
        (self.layout.measured.is_empty() && self.layout.allowed.is_empty())
            .then_some("the whole picture is excluded")
    }

    /// The smallest region that holds the centroid of one of the mask's objects.
    pub fn region_of(&self, mask: &Mask, object: &RleMask) -> Option<&str> {
        let (x, y) = object.centroid();
        let regions = self.region_names().zip(&self.layout_of(mask).measured);
        let holding = regions.filter(|(_, shape)| shape.contains(x as i32, y as i32));
        holding.min_by_key(|(_, shape)| shape.area()).map(|(name, _)| name)
    }

    /// The activity of the whole picture, and then of each region that is measured.
    pub fn activity(&self, mask: &Mask) -> Vec<Activity> {
        let centroids: Vec<_> = mask.objects.iter().map(RleMask::centroid).collect();
        let in_region = |region: &RleMask| Activity {
            fraction: mask.shape.intersection(region).area() as f64 / region.area().max(1) as f64,
            objects: centroids
                .iter()
                .filter(|(x, y)| region.contains(*x as i32, *y as i32))
                .count(),
        };
        let whole = Activity {
            fraction: mask.shape.area() as f64
                / (self.picture.width() * self.picture.height()) as f64,
            objects: centroids.len(),
        };
        std::iter::once(whole).chain(self.layout_of(mask).measured.iter().map(in_region)).collect()
    }
}
