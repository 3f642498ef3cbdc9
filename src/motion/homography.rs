//! The map between two views of a plane, or of any scene from one point.

use nalgebra::{Matrix3, Vector3};

/// In pixels from the picture's top left corner, so that the first pixel's centre is (0.5, 0.5).
pub type Point = [f64; 2];

/// Its determinant is 1, so that the sign of the third coordinate tells ahead from behind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Homography(Matrix3<f64>);

impl Homography {
    pub const IDENTITY: Self = Self(Matrix3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0));

    /// `None` if the matrix flattens or mirrors the picture.
    pub fn new(matrix: Matrix3<f64>) -> Option<Self> {
        let determinant = matrix.determinant();
        (determinant.is_normal() && determinant > 0.0).then(|| Self(matrix / determinant.cbrt()))
    }

    pub fn shift([right, down]: Point) -> Self {
        Self(Matrix3::new(1.0, 0.0, right, 0.0, 1.0, down, 0.0, 0.0, 1.0))
    }

    /// This map, followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self(next.0 * self.0)
    }

    pub fn inverse(&self) -> Self {
        self.0.try_inverse().map_or(Self::IDENTITY, Self)
    }

    /// The same map between pictures that are so many times as wide and as high.
    pub fn scaled(&self, [across, down]: [f64; 2]) -> Self {
        let scale = |x: f64, y: f64| Matrix3::from_diagonal(&Vector3::new(x, y, 1.0));
        Self(scale(across, down) * self.0 * scale(1.0 / across, 1.0 / down))
    }

    /// In homogeneous coordinates.
    pub fn ray(&self, ray: [f64; 3]) -> [f64; 3] {
        (self.0 * Vector3::from(ray)).into()
    }

    /// `None` if the point lies behind the other view.
    pub fn apply(&self, [x, y]: Point) -> Option<Point> {
        let [x, y, depth] = self.ray([x, y, 1.0]);
        (depth > 1e-6).then(|| [x / depth, y / depth])
    }

    /// By how much lengths grow at the middle of a picture of `size`.
    fn zoom(&self, [width, height]: Point) -> f64 {
        self.ray([width / 2.0, height / 2.0, 1.0])[2].max(1e-6).powf(-1.5)
    }

    /// How far it is from a turn of the camera, which gives about 2. A zoom by z gives z^⅔ or less.
    pub fn distortion(&self, size: Point) -> f64 {
        self.centred(size, size[0]).norm()
    }

    /// The focal length, in half widths, of a camera that pans by this map. `None` unless the pan is
    /// over half a picture, as a smaller one does not tell.
    pub fn focal(&self, size: Point) -> Option<f64> {
        let matrix = self.centred(size, size[0] / 2.0);
        // For a pan by θ, these are f tan θ and tan θ / f.
        let (shift, slant) = (matrix.m13 / matrix.m33, -matrix.m31 / matrix.m11);
        (shift.abs() > 1.0)
            .then(|| if shift * slant > 0.0 { (shift / slant).sqrt() } else { f64::INFINITY })
    }

    /// In coordinates that count in `unit` pixels from the picture's middle.
    fn centred(&self, size: Point, unit: f64) -> Matrix3<f64> {
        let centring = Self::shift(size.map(|side| -side / 2.0));
        centring.inverse().then(self).then(&centring).scaled([1.0 / unit; 2]).0
    }

    /// The mean distance that a picture's points move, as a share of its diagonal. At most 1.
    pub fn travel(&self, size: Point) -> f64 {
        let distance = |from: Point| {
            let to = self.apply(from).unwrap_or([f64::INFINITY; 2]);
            ((to[0] - from[0]).hypot(to[1] - from[1]) / size[0].hypot(size[1])).min(1.0)
        };
        lattice(size).map(distance).sum::<f64>() / (LATTICE * LATTICE) as f64
    }

    /// Whether the views have at least `overlap` in common, at scales within a factor of `zoom`.
    pub fn is_alike(&self, size: Point, overlap: f64, zoom: f64) -> bool {
        (1.0 / zoom..zoom).contains(&self.zoom(size)) && self.overlap(size) >= overlap
    }

    /// The share of a picture that the other view, of the same size, shows too.
    fn overlap(&self, size: Point) -> f64 {
        let is_inside = |to: &Point| (0..2).all(|axis| (0.0..size[axis]).contains(&to[axis]));
        let shown = lattice(size).filter_map(|from| self.apply(from)).filter(is_inside);
        shown.count() as f64 / (LATTICE * LATTICE) as f64
    }
}

const LATTICE: usize = 8;

fn lattice(size: Point) -> impl Iterator<Item = Point> {
    let along = move |axis: usize, step: usize| (step as f64 + 0.5) / LATTICE as f64 * size[axis];
    (0..LATTICE * LATTICE).map(move |at| [along(0, at % LATTICE), along(1, at / LATTICE)])
}
