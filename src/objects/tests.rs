//! Counts and measurements of tracks whose true paths are known.

use rand::{RngExt, SeedableRng};

use super::geometry::Point;
use super::*;
use crate::mask::{Region, RegionKind};

const FPS: f64 = 25.0;

/// Bodies of 14×14 pixels, numbered from 1, that follow these paths.
fn frames(paths: &[&[[f64; 2]]]) -> Vec<TrackFrame> {
    let frame = |index: usize| {
        let point = |(track, path): (usize, &&[[f64; 2]])| {
            let (&[x, y], width, height, area) = (path.get(index)?, 14.0, 14.0, 196.0);
            let point = TrackPoint { track, x, y, width, height, area, ..Default::default() };
            Some(TrackPoint { scene: [x, y], seen: true, ..point })
        };
        let moment = Moment { index, time_s: index as f64 / FPS };
        TrackFrame { moment, points: (1..).zip(paths).filter_map(point).collect(), scene: None }
    };
    (0..paths.iter().map(|path| path.len()).max().unwrap()).map(frame).collect()
}

/// From each stop to the next at `speed` pixels a frame. A stop's third number is its frames of rest.
fn walk(stops: &[[f64; 3]], speed: f64) -> Vec<[f64; 2]> {
    let mut path = vec![[stops[0][0], stops[0][1]]];
    for pair in stops.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|[x, y, _]| Point::new(x, y));
        let steps = ((to - from).norm() / speed).round() as usize;
        let place = |step| <[f64; 2]>::from(from.lerp(&to, (step as f64 / steps as f64).min(1.0)));
        path.extend((1..=steps + pair[1][2] as usize).map(place));
    }
    path
}

fn summary(path: &[[f64; 2]], settings: &ResultSettings, regions: &[Region]) -> Vec<SummaryRow> {
    let mut summary = Summary::new(settings, regions, FPS);
    frames(&[path]).iter().for_each(|frame| summary.push(frame));
    summary.rows().collect()
}

#[test]
fn distance_is_within_two_percent_at_any_speed_and_jitter_adds_none() {
    let stops = [
        [0., 0., 0.],
        [200., 0., 250.],
        [200., 150., 0.],
        [0., 0., 250.],
        [100., 0., 0.],
        [0., 0., 0.],
    ];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for (speed, jitter) in
        [0.3, 2.0, 10.0].into_iter().flat_map(|it| [(it, 0.0), (it, 0.4), (it, 1.0)])
    {
        let mut shake = |at: f64| at + jitter * random.random_range(-1.0..1.0);
        let path = Vec::from_iter(walk(&stops, speed).iter().map(|place| place.map(&mut shake)));
        let row = &summary(&path, &ResultSettings::default(), &[])[0];
        assert!((row.distance.unwrap() / 800.0 - 1.0).abs() < 0.02, "{speed} {jitter}: {row:?}");
        assert!(speed < 1.0 || (row.rest_s - 20.0).abs() < 0.5, "{speed} {jitter}: {row:?}");
    }
}

#[test]
fn overlapping_regions_each_get_their_time_and_bins_add_up() {
    let square = [[0.0, -50.0], [400.0, -50.0], [400.0, 50.0], [0.0, 50.0]];
    let regions = [
        Region::circle("centre", RegionKind::Zone, [201.0, 0.0], 50.0),
        Region::polygon("arena", RegionKind::Include, &square),
        Region::circle("far", RegionKind::Zone, [0.0, 900.0], 5.0),
    ];
    // It enters the centre twice, and the second time dithers on its edge.
    let stops = [2.0, 300.0, 250.0, 252.0, 250.0, 252.0, 250.0].map(|x| [x, 0.0, 0.0]);
    let scale = Some(Scale { pixels: 100.0, length: 20.0, unit: "cm".into() });
    let (path, settings) = (walk(&stops, 2.0), ResultSettings { scale, ..Default::default() });
    let [all, arena, centre, far] = &summary(&path, &settings, &regions)[..] else { panic!() };
    assert_eq!(*arena, SummaryRow { region: "arena".into(), ..all.clone() });
    assert!(
        (all.time_s - 179.0 / FPS).abs() < 1e-9
            && (all.distance.unwrap() - 0.2 * 356.0).abs() < 0.1,
        "{all:?}"
    );
    assert!((centre.time_s - 53.0 / FPS).abs() < 1e-9, "{centre:?}");
    assert_eq!((centre.entries, centre.first_entry.unwrap().index), (2, 75));
    assert_eq!((far.time_s, far.entries, far.mean_speed), (0.0, 0, None));

    let binned = summary(&path, &ResultSettings { bin_s: Some(3.0), ..settings }, &[]);
    assert_eq!(
        Vec::from_iter(binned.iter().map(|row| (row.time_s * FPS).round())),
        [75., 75., 29.]
    );
    assert!(
        (binned.iter().flat_map(|row| row.distance).sum::<f64>() - all.distance.unwrap()).abs()
            < 1e-9
    );
    assert_eq!(binned[1].bin_s, [3.0, 6.0]);
}

fn counts(stops: &[[f64; 2]], ends: [[f64; 2]; 2]) -> [usize; 2] {
    let mut list = CrossingList::new(&[Line { name: "gate".into(), ends }]);
    let stops = Vec::from_iter(stops.iter().map(|&[x, y]| [x, y, 0.0]));
    frames(&[&walk(&stops, 1.0)]).iter().for_each(|frame| list.push(frame));
    list.counts()[0]
}

#[test]
fn a_body_counts_once_each_way_however_it_dithers() {
    for ends in [[[50.0, 0.0], [50.0, 100.0]], [[50.0, 100.0], [50.0, 0.0]]] {
        let along = |xs: &[f64]| counts(&Vec::from_iter(xs.iter().map(|&x| [x, 40.0])), ends);
        assert_eq!(along(&[0.0, 55.0, 45.0, 55.0, 45.0, 90.0]), [0, 1]);
        assert_eq!(along(&[0.0, 55.0, 45.0, 55.0, 0.0]), [0, 0]);
        assert_eq!(along(&[90.0, 30.0, 90.0, 48.0]), [2, 1]);
        assert_eq!(counts(&[[0.0, 120.0], [90.0, 120.0], [90.0, 40.0], [0.0, 40.0]], ends), [1, 0]);
    }
    assert_eq!(counts(&[[50.0, 90.0], [50.0, 0.0]], [[0.0, 30.0], [100.0, 60.0]]), [1, 0]);
}

#[test]
fn swaps_by_number_and_by_place_follow_one_another() {
    let mut frames = frames(&[&[[0.0, 0.0]; 5], &[[50.0, 0.0]; 5], &[[100.0, 0.0]; 5]]);
    let mut corrections = Corrections::new(&[
        Swap { index: 2, pair: Pair::Tracks([1, 99]) },
        Swap { index: 3, pair: Pair::Tracks([2, 3]) },
        Swap { index: 1, pair: Pair::Places([[2.0, 1.0], [49.0, 0.0]]) },
        Swap { index: 4, pair: Pair::Places([[0.0, 0.0], [300.0, 0.0]]) },
    ]);
    let warnings = Vec::from_iter(frames.iter_mut().flat_map(|frame| corrections.apply(frame)));
    let places = |index: usize| Vec::from_iter(frames[index].points.iter().map(|point| point.x));
    assert_eq!([0, 1, 4].map(places), [[0., 50., 100.], [50., 0., 100.], [50., 100., 0.]]);
    assert!(matches!(&warnings[..], [a, b] if a.contains("frame 3") && b.contains("frame 5")));
}

#[test]
fn a_cut_track_takes_the_next_number_and_later_tracks_move_up() {
    let mut frames = frames(&[&[[0.0, 0.0]; 5], &[[50.0, 0.0]; 5]]);
    frames[..2].iter_mut().for_each(|frame| frame.points.truncate(1));
    let mut corrections = Corrections::new(&[
        Swap { index: 0, pair: Pair::WithNew(9) },
        Swap { index: 1, pair: Pair::WithNew(1) },
        Swap { index: 3, pair: Pair::WithNew(2) },
        Swap { index: 4, pair: Pair::Tracks([1, 4]) },
    ]);
    let warnings = Vec::from_iter(frames.iter_mut().flat_map(|frame| corrections.apply(frame)));
    let numbers_at = |x: f64| {
        let points = frames.iter().flat_map(|frame| &frame.points);
        Vec::from_iter(points.filter(|point| point.x == x).map(|point| point.track))
    };
    assert_eq!(numbers_at(0.0), [1, 2, 2, 4, 1]);
    assert_eq!(numbers_at(50.0), [3, 3, 3]);
    assert!(matches!(&warnings[..], [only] if only.contains("frame 1 ")));
}

#[test]
fn a_heat_map_holds_the_seconds_for_which_a_place_was_covered() {
    let mut map = HeatMap::new(Sheet::of_view((100, 60), (100, 60)), FPS);
    frames(&[&[[20.0, 30.0]; 50], &[[99.0, 2.0]; 25]]).iter().for_each(|frame| map.push(frame));
    let seconds = map.seconds();
    assert_eq!([(20, 30), (99, 2), (60, 30)].map(|(x, y)| seconds.clamped(x, y)), [2.0, 1.0, 0.0]);
    assert!(seconds.values.iter().filter(|&&it| it > 1.5).count().abs_diff(196) < 15);
}

#[test]
fn a_followed_body_is_measured_in_the_scene_and_in_no_real_unit() {
    let mut frames = frames(&[&walk(&[[0.0, 20.0, 0.0], [200.0, 20.0, 0.0]], 4.0)]);
    for frame in &mut frames {
        (frame.scene, frame.points[0].x) = (Some(0), 50.0);
    }
    let mut list =
        CrossingList::new(&[Line { name: "gate".into(), ends: [[150.0, 0.0], [150.0, 40.0]] }]);
    let panorama =
        Sheet::of_view((100, 40), (100, 40)).reframed((150, 20), Point::new(-50.0, 0.0), 2.0);
    let mut paths = Paths::new(panorama);
    for frame in &frames {
        list.push(frame);
        paths.push(frame);
    }
    assert_eq!(list.counts(), [[0, 1]]);
    assert_eq!([20, 30, 120, 130].map(|x| paths.ink()[(x, 10)].track), [0, 1, 1, 0]);

    let distances =
        [None, Some(Scale { pixels: 1.0, length: 1.0, unit: "m".into() })].map(|scale| {
            let mut summary =
                Summary::new(&ResultSettings { scale, ..Default::default() }, &[], FPS);
            frames.iter().for_each(|frame| summary.push(frame));
            summary.rows().next().unwrap().distance
        });
    assert_eq!(distances, [Some(200.0), None]);
}
