//! The commands of `docs/guides.md`, on generated scenes whose answers are known.

use crate::support::{Scratch, assert_mentions};

const SIZE: (usize, usize) = (320, 240);

/// An ellipse: its centre, and half of its width and height.
type Body = [f64; 4];

/// Encodes dark bodies on a patterned ground. The arguments end with the file's name.
fn film(
    scratch: &Scratch,
    fps: usize,
    frames: usize,
    bodies: impl Fn(f64) -> Vec<Body>,
    arguments: &str,
) {
    let mut pixels = Vec::new();
    for frame in 0..frames {
        let bodies = bodies(frame as f64 / fps as f64);
        pixels.extend((0..SIZE.0 * SIZE.1).map(|at| {
            let (x, y) = (at % SIZE.0, at / SIZE.0);
            let holds = |[cx, cy, across, down]: &Body| {
                ((x as f64 + 0.5 - cx) / across).powi(2) + ((y as f64 + 0.5 - cy) / down).powi(2)
                    < 1.0
            };
            let noise = (at + frame * 77_777).wrapping_mul(2_654_435_761) >> 13 & 3;
            let ground = 150 + x / 10 + 10 * ((x / 9 + y / 7) % 2);
            (noise + if bodies.iter().any(holds) { 30 } else { ground }) as u8
        }));
    }
    scratch.write("raw", pixels);
    let input = format!("-f rawvideo -pix_fmt gray -s {}x{} -r {fps} -i raw", SIZE.0, SIZE.1);
    scratch.ffmpeg(&format!("{input} {arguments}"));
}

const ENCODING: &str = "-threads 1 -pix_fmt yuv420p -preset ultrafast -crf 18";

/// Where a body is that passes each of these stops, given as time, x and y, at a steady pace.
fn on_way(stops: &[[f64; 3]], time_s: f64) -> Option<[f64; 2]> {
    let &[from, to] =
        stops.array_windows().find(|[from, to]| (from[0]..=to[0]).contains(&time_s))?;
    Some(
        [1, 2].map(|axis| {
            from[axis] + (to[axis] - from[axis]) * (time_s - from[0]) / (to[0] - from[0])
        }),
    )
}

/// Runs the guides' one command that has `word`, and returns standard error.
fn follow(scratch: &Scratch, word: &str) -> String {
    let guides = include_str!("../../docs/guides.md").replace("\\\n", "");
    let commands =
        Vec::from_iter(guides.lines().filter_map(|it| it.strip_prefix("    backplate ")));
    assert_eq!(commands.len(), 5, "each command has a test");
    scratch.run(commands.iter().find(|command| command.contains(word)).unwrap())
}

#[test]
fn vehicles_are_counted_exactly_though_one_dithers_on_the_line() {
    let down = |start: f64, x| vec![[start, x, -20.0], [start + 2.5, x, 260.0]];
    let up = |start: f64| vec![[start, 220.0, 260.0], [start + 3.0, 220.0, -20.0]];
    let dithering =
        [(1.0, -20.0), (2.5, 126.0), (3.0, 114.0), (3.5, 126.0), (4.0, 114.0), (5.5, 260.0)];
    let mut ways = vec![down(0.0, 90.0), down(1.0, 90.0), down(4.0, 90.0), down(6.0, 140.0)];
    ways.extend([
        up(0.5),
        up(2.0),
        up(5.0),
        dithering.map(|(time_s, y)| [time_s, 140.0, y]).into(),
    ]);
    // This one passes the line's end.
    ways.push(down(3.0, 25.0));
    let vehicles = |time_s| {
        ways.iter().filter_map(|way| on_way(way, time_s)).map(|[x, y]| [x, y, 11.0, 17.0]).collect()
    };
    let scratch = Scratch::new();
    film(&scratch, 25, 225, vehicles, &format!("{ENCODING} road.mp4"));

    assert_mentions(&follow(&scratch, "road.mp4"), &["gate: 5 down, 3 up"]);
    let times = scratch.column::<f64>("crossings.csv", "time_s");
    let expected = [1.25, 2.0, 2.25, 3.5, 4.06, 5.25, 6.5, 7.25];
    assert!(
        times.len() == 8 && times.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.1),
        "{times:?}"
    );
    let directions = scratch.column::<String>("crossings.csv", "direction").join(" ");
    assert_eq!(directions, "down up down up down down up down");
}

#[test]
fn an_animals_distance_and_time_in_the_centre_are_measured_alone_and_in_a_study() {
    // 640 pixels, with 7 s of rest. It crosses the centre at 80 pixels a second, and rests there for 3 s.
    let way = [
        [0.0, 80.0, 40.0],
        [4.0, 240.0, 40.0],
        [8.0, 240.0, 40.0],
        [9.0, 240.0, 120.0],
        [10.0, 160.0, 120.0],
        [13.0, 160.0, 120.0],
        [14.0, 80.0, 120.0],
        [16.0, 80.0, 200.0],
        [20.0, 240.0, 200.0],
    ];
    let animal = |time_s: f64| {
        let ([x, y], tremble) = (on_way(&way, time_s).unwrap(), 0.5 * (time_s * 50.0).sin());
        vec![[x + tremble, y - tremble, 9.0, 9.0]]
    };
    let scratch = Scratch::new();
    film(&scratch, 15, 301, animal, &format!("{ENCODING} field.mp4"));

    follow(&scratch, "field.mp4");
    assert_eq!(scratch.column::<String>("summary.csv", "region"), ["all", "arena", "centre"]);
    let figure = |heading, row: usize| scratch.column::<f64>("summary.csv", heading)[row];
    let distance = figure("distance", 0);
    assert!((distance / 128.0 - 1.0).abs() < 0.02, "{distance}");
    for (heading, row, expected) in
        [("time_s", 2, 4.25), ("first_entry_s", 2, 9.4), ("entries", 2, 1.0), ("rest_s", 0, 7.0)]
    {
        assert!(
            (figure(heading, row) - expected).abs() < 0.3,
            "{heading}: {}",
            figure(heading, row)
        );
    }
    let heat = image::open(scratch.path("heatmap.png")).unwrap().into_rgb8();
    let redness = |x, y| i32::from(heat[(x, y)][0]) - i32::from(heat[(x, y)][2]);
    assert!(redness(240, 40) > 80 && redness(160, 40) < 20 && redness(20, 100) == 0);

    std::fs::create_dir(scratch.path("trials")).unwrap();
    ["a", "b"]
        .iter()
        .for_each(|it| scratch.write(&format!("trials/{it}.mp4"), scratch.read("field.mp4")));
    follow(&scratch, "trials");
    let files = scratch.column::<String>("study/summary.csv", "file");
    let names = Vec::from_iter(files.iter().filter_map(|file| file.rsplit('/').next()));
    assert_eq!(names, [["a.mp4"; 9], ["b.mp4"; 9]].concat());
    let binned: f64 =
        scratch.column::<f64>("study/summary.csv", "distance").iter().step_by(3).sum();
    assert!((binned - 2.0 * distance).abs() < 0.01);
}

#[test]
fn each_well_has_one_track() {
    let larvae = |time_s: f64| {
        let larva = |well: usize| {
            let (sine, cosine) = (time_s * (1.0 + well as f64 / 4.0)).sin_cos();
            let (x, y) = (60 + well % 3 * 100, 70 + well / 3 * 100);
            [x as f64 + 25.0 * cosine, y as f64 + 25.0 * sine, 6.0, 6.0]
        };
        (0..6).map(larva).collect()
    };
    let scratch = Scratch::new();
    film(&scratch, 15, 91, larvae, &format!("{ENCODING} plate.mp4"));

    follow(&scratch, "plate.mp4");
    let regions = scratch.column::<String>("wells.csv", "region");
    let distances = scratch.column::<f64>("wells.csv", "distance");
    assert_eq!(regions.len(), 12);
    for (well, name) in ["A1", "A2", "A3", "B1", "B2", "B3"].iter().enumerate() {
        let distance = distances[regions.iter().position(|it| it == name).unwrap()];
        assert!(
            (distance / (150.0 * (1.0 + well as f64 / 4.0)) - 1.0).abs() < 0.02,
            "{name}: {distance}"
        );
    }
}

#[test]
fn a_night_gives_a_clip_of_each_visit_with_its_sound() {
    let figures = |time_s: f64| match time_s {
        5.0..8.05 | 18.0..20.05 => vec![[125.0 + 20.0 * (time_s % 4.5), 150.0, 10.0, 30.0]],
        // Too brief, and then away from the door.
        12.0..12.3 => vec![[160.0, 100.0, 15.0, 15.0]],
        13.0..15.0 => vec![[20.0 * (time_s - 12.0), 150.0, 10.0, 30.0]],
        _ => Vec::new(),
    };
    let knock = "-f lavfi -i sine=d=25,volume=0:enable='not(between(t,19,19.5))'";
    for (codec, extension) in [("aac", "mp4"), ("pcm_mulaw", "mkv")] {
        let scratch = Scratch::new();
        film(
            &scratch,
            10,
            250,
            figures,
            &format!("{knock} {ENCODING} -c:a {codec} -f mov night.mp4"),
        );

        assert_mentions(&follow(&scratch, "night.mp4"), &["2 events"]);
        assert_eq!(scratch.column::<f64>("events.csv", "end_s"), [10.0, 10.0, 22.0, 22.0]);
        let names =
            ["0001_00h00m03s", "0002_00h00m16s"].map(|it| format!("event-{it}.{extension}"));
        assert_eq!(scratch.names("clips"), names);
        let second = format!("clips/{}", names[1]);
        assert_eq!(scratch.times(&second).len(), 61);
        let sound = scratch.ffmpeg(&format!("-i {second} -ar 8000 -f s8 -"));
        let knock_s = sound.iter().position(|&it| (it as i8).abs() > 4).unwrap() as f64 / 8000.0;
        assert!((knock_s - 3.0).abs() < 0.06 && sound.len().abs_diff(48_800) < 500, "{knock_s}");

        // A second run replaces its own clips, and keeps one that the user has renamed.
        std::fs::rename(scratch.path(&second), scratch.path("clips/knock.mp4")).unwrap();
        scratch.refuses("subtract night.mp4 --clips clips", &["--overwrite"]);
        scratch.run("subtract night.mp4 --clips clips --end 2s --overwrite");
        assert_eq!(scratch.names("clips"), ["knock.mp4"]);
    }
}

/// A slit scan along the line shows 29 vehicles going up, and 24 down. Two side by side can count as one.
#[test]
#[ignore = "needs real footage in BACKPLATE_DATA"]
fn a_motorways_counts_are_near_those_of_a_slit_scan() {
    let data = std::path::PathBuf::from(std::env::var_os("BACKPLATE_DATA").unwrap());
    let scratch = Scratch::new();
    let mut job = scratch.backplate("subtract --line gate=0,520,1280,520 --report r.json");
    assert!(job.arg(data.join("videos/dvrscan_traffic_camera.mp4")).status().unwrap().success());
    let counts = &scratch.json("r.json")["crossings"]["gate"];
    let [up, down] = ["up", "down"].map(|direction| counts[direction].as_u64().unwrap());
    assert!((25..=29).contains(&up) && (22..=24).contains(&down), "{counts}");
}
