//! Points and rectangles, in the source's pixels.

pub type Point = nalgebra::Vector2<f32>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn around(centre: Point, size: Point) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    pub fn at(point: Point) -> Self {
        Self { min: point, max: point }
    }

    pub fn size(&self) -> Point {
        self.max - self.min
    }

    pub fn middle(&self) -> Point {
        (self.min + self.max) / 2.0
    }

    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min.add_scalar(-margin), max: self.max.add_scalar(margin) }
    }

    pub fn shifted(&self, by: Point) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self { min: self.min.lerp(&other.min, share), max: self.max.lerp(&other.max, share) }
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.min <= other.max && other.min <= self.max
    }

    /// The least shift of this rectangle after which, along each axis, the shorter of the two lies
    /// within the longer.
    pub fn shift_to_nest(&self, other: &Self) -> Point {
        let (low, high) = (other.min - self.min, other.max - self.max);
        Point::zeros().sup(&low.inf(&high)).inf(&low.sup(&high))
    }

    /// The share of this rectangle that lies in the other.
    pub fn share_in(&self, other: &Self) -> f32 {
        let common = self.max.inf(&other.max) - self.min.sup(&other.min);
        common.sup(&Point::zeros()).product() / self.size().product().max(f32::MIN_POSITIVE)
    }
}

/// The pairs of a rectangle of `a` and one of `b` that meet, in order. A sweep from left to right
/// tries only those that share a column.
pub fn meeting(a: &[Rect], b: &[Rect]) -> Vec<(usize, usize)> {
    let sides = [a, b];
    let mut order: Vec<_> =
        (0..2).flat_map(|side| (0..sides[side].len()).map(move |at| (side, at))).collect();
    order.sort_by(|x, y| sides[x.0][x.1].min.x.total_cmp(&sides[y.0][y.1].min.x));
    let (mut open, mut pairs) = ([Vec::new(), Vec::new()], Vec::new());
    for (side, at) in order {
        let (rect, others) = (&sides[side][at], sides[1 - side]);
        open[1 - side].retain(|&other: &usize| others[other].max.x >= rect.min.x);
        let met = open[1 - side].iter().filter(|&&other| others[other].meets(rect));
        pairs.extend(met.map(|&other| if side == 0 { (at, other) } else { (other, at) }));
        open[side].push(at);
    }
    pairs.sort_unstable();
    pairs
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_sweep_finds_what_trying_every_pair_finds() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut point = |most: u8| Point::from_fn(|_, _| random.random_range(0..most).into());
        let rects: Vec<_> = (0..150).map(|_| Rect::around(point(100), point(30))).collect();
        let (a, b) = rects.split_at(60);
        let all = (0..a.len()).flat_map(|x| (0..b.len()).map(move |y| (x, y)));
        let expected: Vec<_> = all.filter(|&(x, y)| a[x].meets(&b[y])).collect();
        assert!(expected.len() > 100);
        assert_eq!(meeting(a, b), expected);
    }
}
