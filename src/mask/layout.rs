//! The regions as pixels of a frame.

use super::region::{Region, RegionKind, measured_regions};
use crate::image::{Bounds, RleMask};

#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// Where foreground may be.
    pub allowed: RleMask,
    /// The allowed part of each of [`measured_regions`].
    pub measured: Vec<RleMask>,
}

impl Layout {
    /// `shape_of` gives a region's pixels within `picture`.
    pub fn new(regions: &[Region], picture: Bounds, shape_of: impl Fn(&Region) -> RleMask) -> Self {
        let of_kind = |kind| regions.iter().filter(move |region| region.kind == kind);
        let ignored = Vec::from_iter(of_kind(RegionKind::Exclude).map(&shape_of));
        let shapes = Vec::from_iter(measured_regions(regions).map(&shape_of));
        let watched = match &shapes[..of_kind(RegionKind::Include).count()] {
            [] => RleMask::rectangle(picture),
            included => RleMask::union(included),
        };
        let allowed = watched.without(&RleMask::union(&ignored));
        Self {
            measured: shapes.iter().map(|shape| shape.intersection(&allowed)).collect(),
            allowed,
        }
    }
}
