use std::sync::Arc;

use nalgebra::Matrix3;
use pulp::{Scalar, Simd, WithSimd};

use super::flow::{Template, slopes};
use super::homography::Homography;
use super::lanes::with_lanes;
use super::mesh::{Mesh, Taps};
use super::patch::Patch;
use super::picture::channel_of;
use super::register::EVEN_TRUST;
use super::*;
use crate::image::{Bounds, ColourMatrix, Depth, Format, Frame, Grid, Planes, RleMask, Samples};

const SIZE: (usize, usize) = (160, 120);

/// Waves in all directions, as seen through `map`.
fn view(map: &Homography) -> Grid<f32> {
    Grid::from_fn(SIZE.0, SIZE.1, |x, y| {
        let [x, y] = map.apply([x as f64 + 0.5, y as f64 + 0.5]).unwrap().map(|at| at as f32);
        let wave = |n: i32| {
            let (angle, frequency) = (n as f32 * 2.4, 0.04 * 1.22_f32.powi(n));
            ((x * angle.cos() + y * angle.sin()) * frequency + angle).sin()
        };
        128.0 + 10.0 * (0..16).map(wave).sum::<f32>()
    })
}

fn oblique() -> Homography {
    Homography::new(Matrix3::new(1.03, 0.02, 5.3, -0.01, 0.98, -3.6, 1e-4, -5e-5, 1.0)).unwrap()
}

fn format() -> Format {
    let (depth, matrix) = (Depth::Eight, ColourMatrix::Bt601);
    Format { width: SIZE.0, height: SIZE.1, colour: false, depth, matrix, full_range: true }
}

fn reduction(format: Format) -> Reduction {
    Reduction::new(format, Bounds::of_size(format.width, format.height), [0.0, 128.0, 128.0], 1.0)
}

fn frame(index: usize, right: f64) -> Arc<Frame> {
    let samples = Samples::U8(view(&Homography::shift([right, 0.0])).map(|it| it as u8).values);
    let planes = Planes { format: format(), samples };
    Arc::new(Frame { index, time_s: 0.0, planes, exact: None })
}

#[test]
fn a_patchs_miss_agrees_with_interpolating_each_pixel_on_any_instructions() {
    struct Miss<'a>([&'a Grid<f32>; 2]);
    impl WithSimd for Miss<'_> {
        type Output = f32;

        fn with_simd<S: Simd>(self, simd: S) -> f32 {
            let [own, other] = self.0;
            Patch::cut(simd, own, &slopes(own), [30, 20]).attempt(other, [2.3, -1.6]).miss
        }
    }
    let (own, other) = (view(&Homography::IDENTITY), view(&oblique()));
    let difference =
        |(x, y): (usize, usize)| other.interpolate(x as f32 + 2.3, y as f32 - 1.6) - own[(x, y)];
    let differences = Vec::from_iter((0..64).map(|at| difference((30 + at % 8, 20 + at / 8))));
    let mean = differences.iter().sum::<f32>() / 64.0;
    let variance = differences.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / 64.0;

    let miss = with_lanes(Miss([&own, &other]));
    assert!((miss / variance - 1.0).abs() < 1e-3, "{miss} {variance}");
    assert_eq!(miss, Miss([&own, &other]).with_simd(Scalar::new()));
}

#[test]
fn a_mesh_agrees_with_mapping_each_pixel() {
    let picture = view(&Homography::IDENTITY).map(|level| [(level * 16.0) as i16, 7, -9, 0]);
    let (luma, mesh) = (channel_of(&picture, 0), Mesh::flat(SIZE, &oblique()));
    let (warped, mut taps, mut row) = (mesh.warp(&luma), Taps::default(), vec![[0.0; 4]; SIZE.0]);
    for y in 0..SIZE.1 {
        mesh.tap(y, &picture, &mut taps);
        taps.read(Scalar::new(), &picture, &mut row);
        for x in 0..SIZE.0 {
            let [u, v] = oblique().apply([x as f64 + 0.5, y as f64 + 0.5]).unwrap();
            let exact = luma.interpolate(u as f32 - 0.5, v as f32 - 0.5);
            assert!((warped[(x, y)] - exact).abs() < 0.3 && (row[x][0] / 16.0 - exact).abs() < 0.3);
            let [across, down] = mesh.at(x, y);
            assert!((f64::from(across) + 0.5 - u).hypot(f64::from(down) + 0.5 - v) < 0.05);
            let outside = (-u).max(u - 160.0).max(-v).max(v - 120.0);
            assert!(outside.abs() < 0.5 || (taps.shown[x] == 0.0) == (outside > 0.0));
        }
    }
}

#[test]
fn a_homography_is_found_despite_an_object_and_another_exposure() {
    let mut own = view(&oblique()).map(|level| 0.8 * level + 9.0);
    let object = view(&Homography::shift([-9.0, 4.0]));
    (30..90).for_each(|y| own.row_mut(y)[40..120].copy_from_slice(&object.row(y)[40..120]));
    let (template, other) = (Template::new(&own).unwrap(), view(&Homography::IDENTITY));
    let found =
        locate::near(&template, &other, Homography::IDENTITY, 0.5, EVEN_TRUST).unwrap().map();
    assert!(found.then(&oblique().inverse()).travel([160.0, 120.0]) * 200.0 < 0.15);
}

#[test]
fn slow_traffic_that_comes_to_fill_most_of_the_picture_does_not_lead_the_route_astray() {
    let mut route = Route::new(reduction(format()));
    for index in 0..40 {
        let pan = 0.5 * index as f64;
        let mut luma = view(&Homography::shift([pan, 0.0]));
        let traffic = view(&Homography::shift([pan + 300.0, 0.6 * index as f64]));
        let lanes = 72 - index.min(22) * 2..88 + index.min(22) * 2;
        for y in 0..SIZE.1 {
            luma.row_mut(y)[lanes.clone()].copy_from_slice(&traffic.row(y)[lanes.clone()]);
        }
        let planes =
            Planes { format: format(), samples: Samples::U8(luma.map(|it| it as u8).values) };
        route.push(index, Glimpse::of(&route.reduction, &planes));
    }
    let [x, y] = route.map(39, 0).unwrap().apply([80.0, 60.0]).unwrap();
    assert!((x - 99.5).hypot(y - 60.0) < 0.5, "{x} {y}");
}

#[test]
fn a_patch_that_never_keeps_one_look_is_scenery_and_a_passer_by_is_not() {
    let frame_at = |index: usize| {
        let mut luma = view(&Homography::shift([0.2 * index as f64, 0.0]));
        let (leaves, walker) = (70 - index / 5, index);
        for (x, y) in (0..18 * 18).map(|at| (at % 18, at / 18)) {
            let gust = (x / 3 + y / 3 * 6 + 36 * index).pow(3) % 1013 / 10;
            luma[(leaves + x, 20 + y)] = 30.0 + 2.0 * gust as f32;
            luma[(walker + x, 80 + y)] = 235.0 + (x * y % 20) as f32;
        }
        Planes { format: format(), samples: Samples::U8(luma.map(|it| it as u8).values) }
    };
    let (frames, mut route) =
        (Vec::from_iter((0..140).map(frame_at)), Route::new(reduction(format())));
    for (index, frame) in frames.iter().enumerate() {
        route.push(index, Glimpse::of(&route.reduction, frame));
    }
    let pictures = Vec::from_iter(frames.iter().map(|it| route.reduction.picture(it)));
    let studies = Vec::from_iter((0..140).map(|index| route.study(index, |at| pictures.get(at))));
    let mut flagged_leaves = 0;
    for (index, frame) in frames.iter().enumerate().take(90).skip(50) {
        let found = route.separate(index, frame, &route.keys(), |at| studies[at].as_ref());
        let objects = RleMask::select(&found.unwrap().odds.pixels, |odds| odds > 0.0);
        assert!(objects.contains(index as i32 + 9, 89));
        flagged_leaves += objects.clipped(Bounds::of_size(160, 70)).area();
    }
    assert!(flagged_leaves < 40 * 18 * 18 / 10, "{flagged_leaves}");
}

#[test]
fn reducing_agrees_with_averaging_each_cell() {
    let format = Format { width: 41, height: 23, colour: true, ..format() };
    let samples = Vec::from_iter((0..format.samples()).map(|at| (at * 37 % 251) as u8));
    let frame = Planes { format, samples: Samples::U8(samples.clone()) };
    for (factor, channel) in [(1, 0), (1, 1), (2, 0), (2, 2), (3, 0), (3, 1)] {
        let cells = reduction(format).by(factor).channel(&frame, channel);
        let (side, stride, zero) = if channel == 0 { (1, 41, 0.0) } else { (2, 21, 128.0) };
        let expected = Grid::from_fn(37 / factor, 19 / factor, |x, y| {
            let sample = |at: usize| {
                let (x, y) = (2 + x * factor + at % factor, 2 + y * factor + at / factor);
                f32::from(
                    samples[format.plane_ranges()[channel].start + y / side * stride + x / side],
                )
            };
            (0..factor * factor).map(sample).sum::<f32>() / (factor * factor) as f32 - zero
        });
        assert_eq!((cells.width, cells.height), (expected.width, expected.height));
        assert!(cells.values.iter().zip(expected.values).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}

#[test]
fn a_shape_is_enlarged_to_the_pixels_that_were_averaged() {
    let cells = RleMask::rectangle(Bounds { left: 1, top: 2, right: 4, bottom: 3 });
    let pixels = RleMask::rectangle(Bounds { left: 5, top: 8, right: 14, bottom: 11 });
    assert_eq!(reduction(format()).by(3).enlarged_shape(&cells), pixels);
}

#[test]
fn the_lookout_suspects_a_pan_but_neither_a_shake_nor_a_nudge() {
    let suspects = |place: fn(usize) -> f64| {
        let mut lookout = Lookout::new(reduction(format()));
        (0..20).for_each(|step| lookout.see(&frame(4 * step, place(step))));
        lookout.suspects()
    };
    assert!(suspects(|step| 0.7 * step as f64));
    assert!(!suspects(|step| (step * step * 7 % 11) as f64));
    assert!(!suspects(|step| if step < 9 { 0.0 } else { 8.0 }));
}

#[test]
fn a_live_camera_is_followed_from_soon_after_it_starts_until_it_has_rested() {
    let mut follower = Follower::new(reduction(format()), false);
    let place = |index: usize| 2.0 * (index.clamp(20, 60) - 20) as f64;
    let followed = Vec::from_iter((0..120).map(|index| follower.push(&frame(index, place(index)))));
    let moving = Vec::from_iter((0..120).filter(|&index| followed[index].moves));
    assert!((21..30).contains(&moving[0]), "{moving:?}");
    assert_eq!(moving, Vec::from_iter(moving[0]..110));
    let is_empty = |it: &Separation| it.odds.pixels.values.iter().all(|&odds| odds <= 0.0);
    assert!(moving.iter().all(|&index| followed[index].separation.as_ref().is_some_and(is_empty)));
    let [x, y] = followed[119].scene.unwrap().to_frame([100.0, 60.0]).unwrap();
    assert!((x - 20.0).hypot(y - 60.0) < 0.5, "{x} {y}");
}
