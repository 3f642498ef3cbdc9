//! Tracks, data sets and streams, as files.

use image::{GrayImage, Luma};

use crate::support::{
    FRAMES, HEIGHT, Scratch, WIDTH, assert_mentions, is_mask_of, messages, picture,
};

/// In `pair/`, a square of 10×10 pixels goes right along y = 15, and another left along y = 45.
fn with_pair() -> Scratch {
    let frame = |step: u32| {
        let holds = |x: u32, y: u32, [left, top]: [u32; 2]| {
            (left..left + 10).contains(&x) && (top..top + 10).contains(&y)
        };
        let squares = [[5 + 3 * step, 10], [82 - 3 * step, 40]];
        GrayImage::from_fn(WIDTH, HEIGHT, |x, y| {
            Luma([if squares.iter().any(|&it| holds(x, y, it)) {
                240
            } else {
                40 + (x + y) as u8 / 2
            }])
        })
    };
    let scratch = Scratch::new();
    scratch.save_frames("pair", "png", (0..FRAMES).map(frame));
    scratch
}

/// The number of the track along y = 15, in each frame.
fn upper_track(scratch: &Scratch, table: &str) -> Vec<u64> {
    let rows =
        scratch.column::<u64>(table, "track").into_iter().zip(scratch.column::<f64>(table, "y"));
    rows.filter(|(_, y)| *y < 30.0).map(|(track, _)| track).collect()
}

#[test]
fn tracks_are_in_the_sources_pixels_with_speeds_in_the_scales_unit() {
    let scratch = with_pair();
    scratch.run("subtract pair --tracks t.csv --scale 10px=1cm --zone =top=0,0,97,30");
    scratch.run("subtract pair --tracks t.txt");
    let row = 2 * 10 + upper_track(&scratch, "t.csv")[10] as usize - 1;
    for (heading, expected) in
        [("frame", 11.0), ("x", 40.0), ("y", 15.0), ("left", 35.0), ("speed", 7.5)]
    {
        let found = scratch.column::<f64>("t.csv", heading)[row];
        assert!((found - expected).abs() < 0.6, "{heading}: {found}");
    }
    assert_eq!(scratch.column::<String>("t.csv", "region")[row], "'=top");
    let challenge = String::from_utf8(scratch.read("t.txt")).unwrap();
    assert!(
        challenge.lines().nth(row).unwrap().ends_with(",36,11,10,10,1,-1,-1,-1"),
        "{challenge}"
    );
}

#[test]
fn a_swap_reaches_every_export() {
    let scratch = with_pair();
    scratch.write("s.toml", "line = 'gate=60,0,60,30'\nswap = '9=34,15,63,45'");
    scratch.run("subtract pair --settings s.toml --tracks t.csv --crossings c.csv --objects o.json --summary s.csv --zone top=0,0,97,30");
    let upper = upper_track(&scratch, "t.csv");
    let (before, after) = (upper[0], 3 - upper[0]);
    assert_eq!(upper, [&[before; 8][..], &[after; 16]].concat());
    assert_eq!(scratch.column::<u64>("c.csv", "track"), [after]);
    assert_eq!(scratch.column::<f64>("s.csv", "time_s")[2 * before as usize - 1], 8.0 / 25.0);
    let coco = scratch.json("o.json");
    let objects = coco["annotations"].as_array().unwrap().iter().filter(|it| it["region"] == "top");
    assert_eq!(Vec::from_iter(objects.map(|it| it["track_id"].as_u64().unwrap())), upper);
    assert_mentions(
        &scratch.run("subtract pair --tracks u.csv --swap 9=5,5,90,60"),
        &["warning", "--swap"],
    );
    assert_mentions(
        &scratch.run("subtract pair --tracks v.csv --swap 25=1,2"),
        &["warning", "--swap for frame 25", "the last frame is 24"],
    );
}

#[test]
fn a_swap_with_a_new_track_cuts_one_and_is_written_back_as_it_is_read() {
    let scratch = with_pair();
    scratch.run("subtract pair --tracks whole.csv");
    let first = upper_track(&scratch, "whole.csv")[0];
    scratch.run(&format!("subtract pair --tracks t.csv --report r.json --swap 9={first},New"));
    assert_eq!(upper_track(&scratch, "t.csv"), [&[first; 8][..], &[3; 16]].concat());
    assert_eq!(scratch.json("r.json")["settings"]["swap"][0], format!("9={first},new"));
}

#[test]
fn a_zone_is_measured_and_leaves_the_masks_alone() {
    let scratch = Scratch::with_clip();
    assert_eq!(
        scratch.masks_of("clip --zone spot=20,12,5 --activity a.csv"),
        scratch.masks_of("clip")
    );
    assert_eq!(scratch.column::<u32>("a.csv", "spot_objects")[..3], [0, 1, 0]);
    assert_eq!(scratch.column::<u32>("a.csv", "state"), [1; FRAMES as usize]);
    assert_eq!(scratch.column::<bool>("a.csv", "marked"), [false; FRAMES as usize]);
}

#[test]
fn a_region_named_by_a_signed_number_starts_no_formula_in_a_heading() {
    let scratch = Scratch::with_clip();
    scratch.run("subtract clip --zone=-1=20,12,5 --activity a.csv");
    assert_eq!(scratch.column::<u32>("a.csv", "'-1_objects")[..3], [0, 1, 0]);
}

#[test]
fn a_data_set_has_every_nth_frame_under_the_names_that_coco_gives() {
    let scratch = Scratch::new();
    scratch.save_frames("clip", "bmp", (0..FRAMES).map(picture));
    scratch.run("subtract clip --start 3 --every 10 --frames f --masks m --objects o.json --events e.csv --report r.json");
    let names = ["000003.png", "000013.png", "000023.png"];
    assert_eq!([scratch.names("f"), scratch.names("m")], [names; 2]);
    assert_eq!(
        [0, 1, 2].map(|it| scratch.json("o.json")["images"][it]["file_name"].clone()),
        names
    );
    assert!(
        scratch.pictures("f")[1].to_rgb8() == picture(12) && is_mask_of(12, &scratch.masks("m")[1])
    );
    assert_eq!(scratch.column::<u32>("e.csv", "end_frame"), [FRAMES]);
    assert_eq!(scratch.json("r.json")["frames"], 3);
    // With nothing that needs the other frames, they are not split at all.
    scratch.run("subtract clip --start 3 --every 10 --masks alone --objects o.csv");
    assert_eq!(scratch.masks("alone"), scratch.masks("m"));
    assert_eq!(scratch.column::<u32>("o.csv", "frame"), [3, 13, 23]);
}

#[test]
fn masks_stream_to_standard_output_as_y4m() {
    let scratch = Scratch::with_clip();
    let output = scratch.backplate("subtract clip --masks - --fps 30000/1001").output().unwrap();
    let mut expected = b"YUV4MPEG2 W97 H63 F30000:1001 Ip A1:1 Cmono XCOLORRANGE=FULL\n".to_vec();
    assert_eq!(scratch.names(""), ["clip"]);
    for mask in scratch.masks_of("clip --fps 30000/1001") {
        expected.extend([b"FRAME\n", &mask.into_raw()[..]].concat());
    }
    assert!(output.stdout == expected, "{}", messages(output.clone(), 0));
}

#[test]
fn results_that_can_say_nothing_are_refused_or_warned_of() {
    let scratch = with_pair();
    scratch.refuses_with(2, "subtract pair --crossings c.csv", &["--crossings", "--line"]);
    scratch.refuses_with(2, "subtract pair --tracks t.json", &[".csv or .txt"]);
    scratch.refuses_with(2, "subtract pair --heatmap h.jpg", &[".png"]);
    scratch.refuses_with(2, "subtract pair --masks - --overlay -", &["both name -"]);
    scratch.refuses_with(
        2,
        "subtract pair --crossings c.csv --line a=0,0,9,9 --line a=1,1,9,9",
        &["name"],
    );
    assert_mentions(
        &scratch.run("subtract pair --crossings c.csv --line far=200,0,200,60"),
        &["warning", "`far`"],
    );
    assert_mentions(
        &scratch.run("subtract pair --summary s.csv --wells 2x2=20,15,70,45,14 --individuals 1"),
        &["warning", "`:1`"],
    );
}

#[test]
fn a_region_whose_individuals_are_never_found_is_named() {
    let scratch = with_pair();
    let zones = "--zone top=0,0,97,25:1 --zone bare=0,56,97,63:1";
    let message = scratch.run(&format!("subtract pair --tracks t.csv {zones}"));
    assert_mentions(&message, &["warning", "nothing was found in region `bare`, so"]);
    assert!(!message.contains("`top`"), "{message}");
    scratch.run("live pair --tracks l.csv --report r.json --individuals 1 --min-area 5000");
    let warnings = scratch.json("r.json")["warnings"].to_string();
    assert_mentions(&warnings, &["nothing was found in the picture"]);
}

#[test]
fn a_batch_gathers_the_summaries_of_earlier_runs_too_and_replaces_no_other_file() {
    let scratch = with_pair();
    let job = "batch pair --out-dir out --outputs summary";
    (0..2).for_each(|_| _ = scratch.run(job));
    std::fs::rename(scratch.path("pair"), scratch.path("second")).unwrap();
    scratch.run("batch second --out-dir out --outputs summary");
    let files = scratch.column::<String>("out/summary.csv", "file");
    assert!(files.len() == 4 && files[1].ends_with("pair") && files[2].ends_with("second"));
    scratch.write("out/summary.csv", "my notes");
    scratch.refuses(job, &["summary.csv", "--overwrite"]);
}
