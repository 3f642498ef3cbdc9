//! Named polygons and circles that say where to look, and what to measure.

use serde::{Deserialize, Serialize};

use crate::image::{Bounds, RleMask, Run};

const MAX_CORNERS: usize = 10_000;
/// About so many points of an outline follow a map that bends it.
const MAPPED_POINTS: usize = 80;
/// In pixels.
pub const MAX_COORDINATE: f64 = 1e6;
pub const MAX_INDIVIDUALS: usize = 2000;

/// Whether a [`Region`] is looked at, ignored or only measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RegionKind {
    /// Once there is one of these, all that lies outside them is background.
    #[default]
    #[serde(alias = "Include", alias = "INCLUDE")]
    Include,
    /// Always background.
    #[serde(alias = "Exclude", alias = "EXCLUDE")]
    Exclude,
    /// Measured as an included region is, with no effect on the mask.
    #[serde(alias = "Zone", alias = "ZONE")]
    Zone,
}

/// A named polygon or circle.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Region {
    /// What tables call it.
    pub name: String,
    /// Whether it is looked at, ignored or only measured.
    #[serde(default)]
    pub kind: RegionKind,
    /// A polygon's corners, or a circle's centre, in the source's pixels. (0, 0) is the top left
    /// corner of the top left pixel.
    pub points: Vec<[f64; 2]>,
    /// Only a circle has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    /// How many individuals stay in it throughout, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub individuals: Option<usize>,
}

impl Region {
    /// The name under which events list the whole picture.
    pub(crate) const WHOLE: &str = "all";

    /// A polygon with these corners.
    pub fn polygon(name: &str, kind: RegionKind, corners: &[[f64; 2]]) -> Self {
        Self { name: name.into(), kind, points: corners.to_vec(), radius: None, individuals: None }
    }

    /// A circle.
    pub fn circle(name: &str, kind: RegionKind, centre: [f64; 2], radius: f64) -> Self {
        Self { radius: Some(radius), ..Self::polygon(name, kind, &[centre]) }
    }

    /// Says what is wrong with the region, if anything.
    pub(crate) fn check(&self) -> Result<(), String> {
        let Self { name, points, radius, individuals, kind } = self;
        let is_sound_circle =
            |radius| points.len() == 1 && radius > 0.0 && radius <= MAX_COORDINATE;
        Err(if name.trim().is_empty() || name.contains(char::is_control) {
            "a region needs a name on one line".into()
        } else if name == Self::WHOLE {
            format!("`{name}` stands for the whole picture: give the region another name")
        } else if !radius.is_none_or(is_sound_circle) {
            format!(
                "region `{name}` is a circle: give one point, and a radius above zero in pixels"
            )
        } else if radius.is_none() && !(3..=MAX_CORNERS).contains(&points.len()) {
            format!("region `{name}` has {} corners: give 3 to {MAX_CORNERS}", points.len())
        } else if !points.as_flattened().iter().all(|value| value.abs() <= MAX_COORDINATE) {
            format!("region `{name}` has a corner far outside any picture: give x and y in pixels")
        } else if individuals.is_some() && *kind == RegionKind::Exclude {
            format!("region `{name}` is ignored, so it cannot hold individuals")
        } else if individuals.is_some_and(|count| !(1..=MAX_INDIVIDUALS).contains(&count)) {
            format!("region `{name}` needs 1 to {MAX_INDIVIDUALS} individuals, or no count")
        } else {
            return Ok(());
        })
    }

    /// The points of a line around it, which ends where it starts.
    pub(crate) fn outline(&self) -> Vec<[f64; 2]> {
        let (Some(radius), &[[x, y]]) = (self.radius, &self.points[..]) else {
            return self.points.iter().chain(self.points.first()).copied().collect();
        };
        let angles = (0..=360).step_by(5).map(|degrees| f64::from(degrees).to_radians());
        angles.map(|angle| [x + radius * angle.cos(), y + radius * angle.sin()]).collect()
    }

    /// The polygon that a map makes of it. The map may bend its sides, and lose some of its points.
    pub(crate) fn mapped(&self, map: impl Fn([f64; 2]) -> Option<[f64; 2]>) -> Self {
        let outline = self.outline();
        let pieces = (MAPPED_POINTS / outline.len()).max(1);
        let points = outline.array_windows().flat_map(|&[from, to]| {
            let shares = (0..pieces).map(move |piece| piece as f64 / pieces as f64);
            shares.map(move |share| [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])))
        });
        Self { points: points.filter_map(map).collect(), radius: None, ..self.clone() }
    }

    /// Where the outline crosses the row at `y`, in no order.
    fn crossings(&self, y: f64) -> impl Iterator<Item = f64> {
        let circle = self.radius.zip(self.points.first()).and_then(|(radius, centre)| {
            let half = (radius.powi(2) - (y - centre[1]).powi(2)).sqrt();
            (half > 0.0).then_some([centre[0] - half, centre[0] + half])
        });
        // A circle's one point makes no side that crosses.
        let sides = self.points.iter().zip(self.points.iter().cycle().skip(1));
        sides
            .filter(move |(from, to)| (from[1] <= y) != (to[1] <= y))
            .map(move |(from, to)| from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]))
            .chain(circle.into_iter().flatten())
    }

    /// Whether a point, in the source's pixels, lies inside by the even-odd rule.
    pub(crate) fn contains(&self, [x, y]: [f64; 2]) -> bool {
        self.crossings(y).filter(|&crossing| crossing <= x).count() % 2 == 1
    }

    /// In the source's pixels. The outline is taken not to cross itself.
    pub(crate) fn area(&self) -> f64 {
        let sides = self.points.iter().zip(self.points.iter().cycle().skip(1));
        let polygon = sides.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>().abs() / 2.0;
        self.radius.map_or(polygon, |radius| std::f64::consts::PI * radius * radius)
    }

    /// The pixels whose centres lie inside.
    pub(crate) fn shape(&self, to_source: (f64, f64), picture: Bounds) -> RleMask {
        let mut shape = RleMask::default();
        for y in picture.top..picture.bottom {
            let crossings = self.crossings((f64::from(y) + 0.5) * to_source.1);
            let mut crossings: Vec<i32> =
                crossings.map(|x| (x / to_source.0 - 0.5).ceil() as i32).collect();
            crossings.sort_unstable();
            for &[start, end] in crossings.as_chunks().0 {
                shape.push(Run { y, start, end });
            }
        }
        shape.clipped(picture)
    }
}

/// The regions that tables report, in their order: those to include, and then the zones.
pub fn measured_regions(regions: &[Region]) -> impl Iterator<Item = &Region> {
    let of_kind = move |kind| regions.iter().filter(move |region| region.kind == kind);
    of_kind(RegionKind::Include).chain(of_kind(RegionKind::Zone))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn region(points: &[[f64; 2]]) -> Region {
        Region::polygon("well", RegionKind::Include, points)
    }

    #[test]
    fn a_rectangle_covers_its_pixels_at_any_working_size() {
        let region = region(&[[10.0, 4.0], [30.0, 4.0], [30.0, 12.0], [10.0, 12.0]]);
        let full = region.shape((1.0, 1.0), Bounds::of_size(40, 20));
        assert_eq!(full, RleMask::rectangle(Bounds { left: 10, top: 4, right: 30, bottom: 12 }));
        let half = region.shape((2.0, 2.0), Bounds::of_size(12, 10));
        assert_eq!(half, RleMask::rectangle(Bounds { left: 5, top: 2, right: 12, bottom: 6 }));
    }

    #[test]
    fn a_circle_covers_the_pixels_whose_centres_it_contains() {
        let circle = Region::circle("well", RegionKind::Zone, [30.0, 25.0], 20.0);
        let shape = circle.shape((1.0, 1.0), Bounds::of_size(60, 60));
        assert!(shape.area().abs_diff(circle.area() as usize) <= 10);
        assert_eq!(shape.centroid(), (30.0, 25.0));
        assert!(shape.pixels().all(|(x, y)| circle.contains([x, y].map(|it| f64::from(it) + 0.5))));
        assert!(circle.contains([44.0, 39.0]) && !circle.contains([45.0, 39.0]));
    }

    #[test]
    fn a_mapped_region_moves_with_the_map_and_vanishes_out_of_view() {
        let pixels = |region: Region| region.shape((1.0, 1.0), Bounds::of_size(60, 40));
        let square = region(&[[10.0, 4.0], [30.0, 4.0], [30.0, 12.0], [10.0, 12.0]]);
        assert_eq!(
            pixels(square.mapped(|[x, y]| Some([x + 7.0, y]))),
            pixels(square.clone()).shifted(7, 0)
        );
        assert!(pixels(square.mapped(|_| None)).is_empty());
    }

    #[test]
    fn a_concave_polygon_leaves_its_notch_out() {
        let region = region(&[[0.0, 0.0], [20.0, 20.0], [40.0, 0.0], [40.0, 40.0], [0.0, 40.0]]);
        let shape = region.shape((1.0, 1.0), Bounds::of_size(40, 40));
        assert!(!shape.contains(20, 10) && shape.contains(2, 10) && shape.contains(38, 10));
        assert!(shape.area().abs_diff(1200) <= 20);
    }
}
