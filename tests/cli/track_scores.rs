//! `eval` on tracks, and floors under IDF1 on real footage.

use image::{GrayImage, Luma};
use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

/// Two walkers in six frames, and a row that is not to be scored.
fn true_tracks() -> String {
    let rows = |frame| {
        format!(
            "{frame},1,{frame}0.5,10,20,40,1,-1,-1,-1\n{frame},2,{frame}0.5,100,20,40,1,-1,-1,-1\n"
        )
    };
    (1..=6).map(rows).collect::<String>() + "6,3,300,300,20,40,0,-1,-1,-1\n"
}

/// Swapped from frame 5, with a miss in frame 3, a false box in frame 7, and a poor one in frame 1.
const TRACKS: &str = "1,7,19,10,20,40\n1,8,11,100,20,40\n2,7,21,10,20,40\n2,8,21,100,20,40\n\
    3,7,31,10,20,40\n4,7,41,10,20,40\n4,8,41,100,20,40\n5,8,51,10,20,40\n5,7,51,100,20,40\n\
    6,8,61,10,20,40\n6,7,61,100,20,40\n7,9,71,10,20,40\n";

fn with_tracks() -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("walk/gt")).unwrap();
    scratch.write("walk/gt/gt.txt", true_tracks());
    scratch.write("walk.txt", TRACKS);
    scratch
}

fn scores(scratch: &Scratch, arguments: &str) -> Value {
    let output = scratch.tool(crate::support::BACKPLATE, &format!("eval --json {arguments}"));
    serde_json::from_slice::<Value>(&output).unwrap()["sequences"][0].take()
}

/// py-motmetrics gives the same figures for these files.
#[test]
fn a_swap_a_miss_and_a_false_box_are_scored_by_either_rule() {
    let scratch = with_tracks();
    let figures = |arguments| {
        let keys = ["idf1", "mota", "identity_switches", "misses", "false_positives"];
        let scores = scores(&scratch, arguments);
        json!(keys.map(|key| (scores[key].as_f64().unwrap() * 1e4).round() / 1e4))
    };
    assert_eq!(figures("walk --tracks walk.txt"), json!([0.5833, 0.6667, 2.0, 1.0, 1.0]));
    assert_eq!(figures("walk --tracks . --iou 0.5"), json!([0.5, 0.5, 2.0, 2.0, 2.0]));
}

#[test]
fn tracks_score_the_same_however_they_were_saved() {
    let scratch = with_tracks();
    let (clean, truth) = (scores(&scratch, "walk --tracks walk.txt"), true_tracks());
    let reordered = |line: &str| line.split(',').rev().collect::<Vec<_>>().join(",") + "\n";
    for saved in [
        format!("\u{feff}{}\r\n", truth.replace('\n', "\r\n")),
        truth.replace(',', " "),
        truth.replace(',', ", "),
        truth.replace(',', ";").replace('.', ","),
        truth.lines().rev().map(|line| format!("{line}\n")).collect(),
        format!("f,i,l,t,w,h,c,x,y,z\n{truth}"),
        format!(
            "z,y,x,conf,bb_height,bb_width,bb_top,bb_left,id,frame\n{}",
            String::from_iter(truth.lines().map(reordered))
        ),
    ] {
        scratch.write("walk/gt/gt.txt", &saved);
        assert_eq!(scores(&scratch, "walk --tracks walk.txt"), clean, "{saved}");
    }
}

#[test]
fn faulty_tracks_are_refused_with_their_line() {
    let scratch = with_tracks();
    for (row, reason) in [
        ("0,7,1,1,5,5", "count frames from 1"),
        ("6,7,1,1,5,5", "repeats identity 7 in frame 6"),
        ("8,7,1,1,-5,5", "width and height"),
        ("8,7,1,abc,5,5", "\"abc\" as its top"),
        ("8,7,1,1,5", "as its height"),
    ] {
        scratch.write("walk.txt", format!("{TRACKS}{row}\n"));
        scratch.refuses("eval walk --tracks walk.txt", &["walk.txt", "line 13", reason]);
    }
    scratch.refuses_with(2, "eval walk --tracks walk.txt --individuals 2", &["takes no settings"]);
    scratch.refuses_with(2, "eval walk --masks walk", &["no true masks"]);
    for no_rows in ["", "\r\n", "frame,time_s,track,x,y,left,top,width,height\n"] {
        scratch.write("walk.txt", no_rows);
        assert_mentions(&scratch.run("eval walk --tracks walk.txt"), &["has no tracks"]);
    }
}

#[test]
fn a_header_that_names_other_columns_is_never_passed_over_in_silence() {
    let scratch = with_tracks();
    for (header, reason) in [
        ("frame,id,x1,y1,x2,y2", "\"y2\" in place of `height`"),
        ("frame,id,left,top,right,bottom", "\"right\" in place of `width`"),
        ("frame,id,cx,cy,w,h", "\"cx\" in place of `left`"),
        ("track,image,left,top,width,height", "\"track\" in place of `frame`"),
    ] {
        scratch.write("walk.txt", format!("{header}\n{TRACKS}"));
        scratch.refuses("eval walk --tracks walk.txt", &["walk.txt", reason]);
    }
    scratch.write("walk.txt", "frame,time_s,track,x,y,width,height\n1,0,7,19,10,20,40\n");
    scratch.refuses("eval walk --tracks walk.txt", &["needs the columns"]);
    scratch.write("walk.txt", format!("Bild,Spur,links,oben,Breite,Höhe\n{TRACKS}"));
    let messages = scratch.run("eval walk --tracks walk.txt --iou 0,5");
    assert_mentions(&messages, &["warning", "Took \"Bild\", \"Spur\""]);
}

#[test]
fn identities_last_across_segments_and_score_the_same_from_files() {
    let corners = |frame: u32| [(10 + 2 * frame, 8 + frame), (10 + 2 * frame, 68 - frame)];
    let picture = |frame| {
        GrayImage::from_fn(150, 90, |x, y| {
            let covers = |&(left, top): &(u32, u32)| {
                (left..left + 12).contains(&x) && (top..top + 12).contains(&y)
            };
            Luma([if corners(frame).iter().any(covers) { 230 } else { 60 + (x / 4 + y % 9) as u8 }])
        })
    };
    let rows = |frame: u32| {
        let row = move |(track, (left, top)): (u32, (u32, u32))| {
            format!("{},{track},{},{},12,12\n", frame + 1, left + 1, top + 1)
        };
        (1..).zip(corners(frame)).map(row)
    };
    let scratch = Scratch::new();
    scratch.save_frames("cross/img1", "png", (0..60).map(picture));
    scratch.write("cross/gt.txt", String::from_iter((0..60).flat_map(rows)));

    // The two cross at the border between two segments.
    let direct = scores(&scratch, "cross --window 1.2s");
    assert_eq!((&direct["idf1"], &direct["tracks"]), (&json!(1.0), &json!(2)));
    for file in ["tracks.csv", "tracks.txt"] {
        scratch.run(&format!("subtract cross/img1 --window 1.2s --tracks {file}"));
        assert_eq!(scores(&scratch, &format!("cross --tracks {file}")), direct);
    }
    assert_eq!(scores(&scratch, "cross --start 11 --end 20")["true_boxes"], 20);

    let info = "\u{feff}[Sequence]\r\nframeRate = 12,5\r\n".encode_utf16();
    scratch.write("cross/seqinfo.ini", Vec::from_iter(info.flat_map(u16::to_le_bytes)));
    assert_eq!(scores(&scratch, "cross --start 2s")["true_boxes"], 2 * (60 - 25));
    scratch.write("cross/seqinfo.ini", "frameRate=fast");
    scratch.refuses("eval cross", &["seqinfo.ini", "\"fast\"", "--fps"]);
    assert_eq!(scores(&scratch, "cross --start 2s --fps 10")["true_boxes"], 2 * (60 - 20));
}

#[test]
#[cfg(feature = "video")]
#[ignore = "needs real footage in BACKPLATE_DATA"]
fn each_tracked_sequence_holds_its_floor() {
    let set = std::path::PathBuf::from(std::env::var_os("BACKPLATE_DATA").unwrap()).join("tracked");
    let floors = [
        ("PETS09-S2L1", "", 0.75),
        ("zebrafish", "--individuals 14", 0.85),
        ("two-flies", "--individuals 2", 0.95),
        ("three-flies", "--individuals 3", 0.8),
    ];
    for (name, options, floor) in floors {
        let mut command = Scratch::new().backplate(&format!("eval --json {options}"));
        let output = command.current_dir(&set).arg(name).output().unwrap();
        let scores: Value = serde_json::from_slice(&output.stdout).unwrap();
        let idf1 = scores["sequences"][0]["idf1"].as_f64().unwrap();
        assert!(idf1 >= floor, "{name}: {idf1:.3} is under {floor}");
    }
}
