//! Coordinates that hold to the scene while the camera moves.

use super::homography::{Homography, Point};

/// The map between a frame and its scene.
///
/// Within the scene's first frame, its coordinates are that frame's pixels. Beyond it they grow
/// with the angle of the pan, as on a cylinder, since a plane cannot hold a quarter turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SceneMap {
    /// 0 for the scene of the recording's first frame. Frames with different numbers could not be
    /// registered to each other.
    pub number: usize,
    /// To the scene's first frame.
    pub(super) pose: Homography,
    /// Half of a frame's width and height.
    pub(super) middle: Point,
    /// The focal length, in half widths. If it is wrong, the map still holds to the scene, but
    /// stretches it.
    focal: f64,
}

impl SceneMap {
    pub fn new(number: usize, pose: Homography, size: Point, focal: f64) -> Self {
        Self { number, pose, middle: size.map(|side| side / 2.0), focal }
    }

    /// The same map for frames that are so many times as wide and as high.
    pub fn scaled(&self, (across, down): (f64, f64)) -> Self {
        let middle = [self.middle[0] * across, self.middle[1] * down];
        Self { pose: self.pose.scaled([across, down]), middle, ..*self }
    }

    pub fn to_scene(self, [x, y]: Point) -> Point {
        let ([x, y, depth], [half, middle]) = (self.pose.ray([x, y, 1.0]), self.middle);
        let (right, down, ahead) =
            (x - half * depth, y - middle * depth, self.focal * half * depth);
        let angle = right.atan2(ahead);
        let within = angle.clamp(-self.edge_angle(), self.edge_angle());
        let across = within.tan() + (angle - within) / within.cos().powi(2);
        let down = down / (right.hypot(ahead) * within.cos()).max(1e-9);
        [half + self.focal * half * across, middle + self.focal * half * down]
    }

    /// `None` if the point lies behind the camera.
    pub fn to_frame(self, [x, y]: Point) -> Option<Point> {
        let [half, middle] = self.middle;
        let [across, down] = [x - half, y - middle].map(|offset| offset / (self.focal * half));
        let within = across.atan().clamp(-self.edge_angle(), self.edge_angle());
        let angle = within + (across - within.tan()) * within.cos().powi(2);
        let (right, down, depth) = (angle.sin(), down * within.cos(), angle.cos());
        let ray = [
            self.focal * half * right + half * depth,
            self.focal * half * down + middle * depth,
            depth,
        ];
        let [x, y, depth] = self.pose.inverse().ray(ray);
        (depth > 1e-6).then(|| [x / depth, y / depth])
    }

    /// From the middle of a frame to its side.
    fn edge_angle(&self) -> f64 {
        self.focal.recip().atan()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix3, Rotation3, Vector3};

    use super::*;

    fn panned(degrees: f64) -> SceneMap {
        let lens = Matrix3::new(320.0, 0.0, 160.0, 0.0, 320.0, 120.0, 0.0, 0.0, 1.0);
        let turn = Rotation3::from_axis_angle(&Vector3::y_axis(), degrees.to_radians());
        let pose = Homography::new(lens * turn.matrix() * lens.try_inverse().unwrap());
        SceneMap::new(0, pose.unwrap(), [320.0, 240.0], 2.0)
    }

    fn is_near(a: Point, b: Point) -> bool {
        (a[0] - b[0]).hypot(a[1] - b[1]) < 1e-6
    }

    #[test]
    fn the_first_frames_pixels_are_the_scenes() {
        for point in [[0.0, 0.0], [320.0, 17.0], [100.0, 240.0]] {
            assert!(is_near(panned(0.0).to_scene(point), point));
        }
    }

    #[test]
    fn a_pan_tells_the_focal_length_once_it_is_wide_enough() {
        let focal = |pose: Homography| pose.focal([320.0, 240.0]);
        assert!((focal(panned(40.0).pose).unwrap() - 2.0).abs() < 1e-9);
        assert_eq!(focal(panned(10.0).pose), None);
        assert_eq!(focal(Homography::shift([300.0, 0.0])), Some(f64::INFINITY));
    }

    #[test]
    fn the_map_goes_both_ways_well_past_a_quarter_turn() {
        for degrees in [10.0, -60.0, 140.0] {
            let map = panned(degrees).scaled((2.0, 3.0));
            assert!(is_near(map.to_frame(map.to_scene([50.0, 600.0])).unwrap(), [50.0, 600.0]));
        }
        let [near, far] = [100.0, 140.0].map(|degrees| panned(degrees).to_scene([160.0, 120.0]));
        assert!(is_near([far[0] - near[0], far[1]], [400.0 * 40_f64.to_radians(), 120.0]));
        assert_eq!(panned(140.0).to_frame([160.0, 120.0]), None);
    }
}
