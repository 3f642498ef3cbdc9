//! `backplate live` on recordings, and its outputs.

use crate::support::{FRAMES, Scratch, assert_mentions, is_mask_of};

#[test]
fn a_replay_has_a_mask_for_each_frame_and_the_same_ones_on_any_threads() {
    let scratch = Scratch::with_clip();
    scratch.run("live clip --masks one --threads 1");
    scratch.run("live clip --masks three --threads 3");
    scratch.run("live clip --masks part --start 9 --end 12");
    let masks = scratch.masks("one");
    assert_eq!((masks.len(), scratch.names("one")), (FRAMES as usize, scratch.names("clip")));
    // Until the fourth frame the square is joined to its own ghost.
    assert!((0..).zip(&masks).skip(3).all(|(frame, mask)| is_mask_of(frame, mask)));
    assert!(masks == scratch.masks("three") && masks[8..12] == scratch.masks("part"));
}

#[test]
fn tables_and_closing_files_agree_with_the_masks() {
    let scratch = Scratch::with_clip();
    scratch.run(
        "live clip --masks masks.tif --activity activity.csv --events events.csv --objects objects.csv \
         --tracks tracks.csv --crossings crossings.csv --summary summary.csv --heatmap heat.png \
         --plate plate.png --save-model empty.model --report report.json --line gate=42,0,42,20 --individuals 1",
    );
    let objects: Vec<usize> = scratch.column("activity.csv", "objects");
    assert_eq!(objects, [vec![0], vec![1; FRAMES as usize - 1]].concat());
    assert_eq!(scratch.column::<u32>("objects.csv", "frame"), Vec::from_iter(2..=FRAMES));
    assert_eq!(scratch.column::<u32>("events.csv", "start_frame"), [2]);
    assert_eq!(scratch.column::<u32>("events.csv", "end_frame"), [FRAMES]);
    assert_eq!(scratch.column::<u32>("tracks.csv", "frame").last(), Some(&FRAMES));
    assert_eq!(scratch.column::<u32>("crossings.csv", "frame").first(), Some(&5));
    assert_eq!(scratch.column::<String>("summary.csv", "region"), ["all"]);
    let report = scratch.json("report.json");
    assert_eq!([&report["frames"], &report["events"], &report["dropped"]], [FRAMES, 1, 0]);

    scratch.run("live masks.tif --frames read");
    scratch.run("live clip --model empty.model --masks again");
    assert!(
        is_mask_of(0, &scratch.masks("again")[0]) && is_mask_of(23, &scratch.masks("read")[23])
    );
}

#[test]
fn events_are_printed_as_lines_of_json() {
    let printed =
        Scratch::with_clip().tool(crate::support::BACKPLATE, "live clip --events - --fps 10");
    let lines = serde_json::Deserializer::from_slice(&printed).into_iter::<serde_json::Value>();
    let told = Vec::from_iter(
        lines
            .map(Result::unwrap)
            .map(|it| format!("{} {} {}", it["event"], it["frame"], it["time_s"])),
    );
    assert_eq!(told, [r#""start" 2 0.1"#, r#""end" 24 2.3"#]);
}

#[test]
fn a_table_whose_name_promises_another_format_is_warned_of_as_in_subtract() {
    let scratch = Scratch::with_clip();
    for command in ["live", "subtract"] {
        let run = |name: &str| scratch.run(&format!("{command} clip --events {name} --overwrite"));
        assert_mentions(&run("e.json"), &["warning", "--events", "as CSV", "e.json"]);
        assert_eq!(scratch.column::<u32>("e.json", "end_frame"), [FRAMES]);
        assert!(!run("e.txt").contains("as CSV"));
        assert_eq!(run("e.jsonl").contains("as CSV"), command == "subtract");
        assert_eq!(scratch.read("e.jsonl").starts_with(b"{"), command == "live");
    }
}

#[test]
fn what_cannot_work_is_refused_and_nothing_is_replaced_unasked() {
    let scratch = Scratch::with_clip();
    scratch.refuses("live nothing.mp4 --masks masks", &["nothing.mp4", "rtsp://"]);
    scratch.refuses("live clip --masks masks --overlay clip --overwrite", &["is an input"]);
    scratch.refuses("live clip --masks masks --start 99", &["--start"]);
    scratch.refuses_with(2, "live clip --masks - --events -", &["standard output"]);
    scratch.refuses_with(2, "live clip --objects coco.json", &["coco.json"]);
    scratch.refuses_with(2, "live clip --masks masks --fit-on clip", &["--model"]);
    for (status, command) in [(1, "subtract"), (2, "live clip")] {
        let said =
            scratch.expect(status, &format!("{command} rtsp://ann:s3cret@127.0.0.1/a --masks m"));
        assert!(said.contains("ann@127") && !said.contains("s3cret"), "{said}");
    }
    scratch.run("live clip --masks masks --activity activity.csv");
    scratch.refuses("live clip --masks others --activity activity.csv", &["--overwrite"]);
    scratch.run("live clip --masks masks --end 3 --overwrite");
    assert_eq!(scratch.names("masks").len(), 3);
}

#[test]
#[cfg(feature = "video")]
fn each_event_has_a_clip_that_starts_a_second_before_it() {
    let scratch = Scratch::new();
    let empty = |frame: u32| {
        let (mut picture, other) =
            (crate::support::picture(frame), crate::support::picture(frame + 4));
        let covered = crate::support::truth(frame);
        picture
            .enumerate_pixels_mut()
            .filter(|(x, y, _)| covered[(*x, *y)][0] > 0)
            .for_each(|(x, y, it)| *it = other[(x, y)]);
        picture
    };
    let is_busy = |frame: &u32| (30..38).contains(frame) || (70..73).contains(frame);
    scratch.save_frames(
        "clip",
        "png",
        (0..90).map(|it| if is_busy(&it) { crate::support::picture(it) } else { empty(it) }),
    );
    scratch.run("live clip --fps 10 --clips clips --event-gap 0s");
    let names = scratch.names("clips");
    assert_eq!(names, ["event-0001_00h00m03s.mp4", "event-0002_00h00m07s.mp4"]);
    let lengths =
        Vec::from_iter(names.iter().map(|name| scratch.times(&format!("clips/{name}")).len()));
    assert_eq!(lengths, [10 + 8 + 1, 10 + 3 + 1]);
    scratch.run("live clip --fps 10 --clips clips --end 50 --overwrite");
    assert_eq!(scratch.names("clips").len(), 1);
}
