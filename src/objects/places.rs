//! Which of the measured regions hold a point.

use super::geometry::{Point, distance_to_segment};
use crate::mask::{Region, measured_regions};

/// The whole picture as number 0, and then the regions, in the order of the tables.
#[derive(Debug, Clone)]
pub struct Places {
    /// Each with the corners of its box, which spare most of a plate's wells the exact test.
    regions: Vec<(Region, [Point; 2])>,
}

impl Places {
    pub fn new(regions: &[Region]) -> Self {
        let with_box = |region: &Region| {
            let corners = region.points.iter().copied().map(Point::from);
            let low = corners.clone().reduce(|a, b| a.inf(&b)).unwrap_or_default();
            let high = corners.reduce(|a, b| a.sup(&b)).unwrap_or_default();
            let radius = region.radius.unwrap_or(0.0);
            (region.clone(), [low.add_scalar(-radius), high.add_scalar(radius)])
        };
        Self { regions: measured_regions(regions).map(with_box).collect() }
    }

    pub fn count(&self) -> usize {
        1 + self.regions.len()
    }

    /// `None` for the whole picture.
    pub fn region(&self, number: usize) -> Option<&Region> {
        Some(&self.regions[number.checked_sub(1)?].0)
    }

    pub fn name(&self, number: usize) -> &str {
        self.region(number).map_or(Region::WHOLE, |region| &region.name)
    }

    /// The numbers of all that hold the point, starting with 0.
    pub fn holding(&self, point: Point) -> impl Iterator<Item = usize> {
        let holds = move |(region, [low, high]): &(Region, [Point; 2])| {
            *low <= point && point <= *high && region.contains(point.into())
        };
        let numbers = (1..).zip(&self.regions).filter(move |(_, it)| holds(it));
        std::iter::once(0).chain(numbers.map(|(number, _)| number))
    }

    /// The name of the smallest region that holds the point.
    pub fn smallest(&self, point: Point) -> Option<&str> {
        let holding = self.holding(point).filter_map(|number| self.region(number));
        holding.min_by(|a, b| a.area().total_cmp(&b.area())).map(|region| region.name.as_str())
    }

    /// Whether the point is within `margin` of a region.
    pub fn is_near(&self, number: usize, point: Point, margin: f64) -> bool {
        self.region(number).is_none_or(|region @ Region { points, radius, .. }| {
            let mut sides = points.iter().zip(points.iter().cycle().skip(1));
            let reach = margin + radius.unwrap_or(0.0);
            region.contains(point.into())
                || sides.any(|(&a, &b)| distance_to_segment(point, [a.into(), b.into()]) <= reach)
        })
    }
}
