//! The options of `subtract`: ranges, the settings file, and what may never change a mask.

use crate::support::{FRAMES, Scratch, assert_finds_the_square, assert_mentions, picture};

/// Four windows, over which the light fades.
fn fading_clip() -> Scratch {
    let faded = |frame: u32| {
        let mut picture = picture(frame);
        picture
            .iter_mut()
            .for_each(|level| *level = (u32::from(*level) * (300 - frame) / 300) as u8);
        picture
    };
    let scratch = Scratch::new();
    scratch.save_frames("clip", "png", (0..4 * FRAMES).map(faded));
    scratch
}

fn assert_repeatable(scratch: &Scratch, input_and_options: &str) {
    let results = |options: &str| {
        let masks = scratch.masks_of(&format!("{input_and_options} --background b {options}"));
        Vec::from_iter(masks.into_iter().zip(scratch.pictures("b")))
    };
    let whole = results("--threads 1");
    assert_eq!(whole.len(), 96);
    let masks: Vec<_> = whole.iter().map(|(mask, _)| mask.clone()).collect();
    masks.chunks(24).for_each(|masks| assert_finds_the_square(masks, input_and_options));

    let refusal =
        scratch.expect(1, &format!("subtract {input_and_options} --masks m --memory 1MiB"));
    let least = refusal.split("--memory to ").nth(1).unwrap().split(',').next().unwrap();
    for (options, frames) in [
        ("--threads 5", 0..96),
        (&format!("--memory {least}"), 0..96),
        ("--start 47 --end 50", 46..50),
        ("--start 8s --threads 3", 80..96),
        ("--end 00:00:01.2", 0..13),
    ] {
        assert!(results(options) == whole[frames.clone()], "{input_and_options} {options}");
        assert_eq!(scratch.names("masks")[0], format!("{:06}.png", frames.start + 1));
    }
}

#[test]
fn memory_threads_and_range_change_no_mask_and_no_background() {
    let scratch = fading_clip();
    assert_repeatable(&scratch, "clip --fps 10");
    assert_repeatable(&scratch, "clip --fps 10 --window 2.4s");
    #[cfg(feature = "video")]
    {
        scratch.encode("-g 7 clip.mp4");
        assert_repeatable(&scratch, "clip.mp4 --window 2.4s");
    }
}

#[test]
fn a_range_outside_the_clip_is_named() {
    let scratch = Scratch::with_clip();
    scratch.refuses("subtract clip --masks m --start 25", &["--start is 25", "24 frames"]);
    scratch.refuses("subtract clip --masks m --start 9 --end 8", &["--start and --end"]);
    scratch.refuses("subtract clip --masks m --fit-start 1h", &["--fit-start"]);
    assert_eq!(scratch.masks_of("clip --start 24 --end 99").len(), 1);
    for wrong in ["", "--masks m --start 0", "--masks m --size 9", "--masks m --solver svd"] {
        scratch.expect(2, &format!("subtract clip {wrong}"));
    }
}

#[test]
fn a_fit_that_is_too_large_is_refused_with_its_size() {
    let job = "subtract clip --masks m --sample all --size 8000x8000";
    Scratch::with_clip()
        .refuses(job, &["24 frames needs", "the budget is 1GiB", "--memory", "--sample"]);
}

#[test]
fn a_settings_file_does_what_its_flags_do_and_flags_win() {
    let scratch = Scratch::with_clip();
    let region = "[[region]]\r\nname = 'top'\r\npoints = [[0,0],[97,0],[97,21],[0,21]]";
    scratch.write("a.toml", format!("\u{feff}version = 1\r\nend = 12\r\ngrey = true\r\n{region}"));
    let masks = scratch.masks_of("clip --settings a.toml");
    assert!(masks == scratch.masks_of("clip --end 12 --grey --region top=0,0,97,21"));
    assert!(masks[7].contains(&255) && !masks[8].contains(&255));
    assert_eq!(scratch.masks_of("clip --end 5 --settings a.toml").len(), 5);

    for (text, named) in [
        ("treshold = 9", "did you mean `threshold`"),
        ("threshold = 999", "0.5 to 255"),
        ("version = 4", "version 4"),
        ("rank = = 2", "line 1"),
    ] {
        scratch.write("a.toml", text);
        scratch.refuses("subtract clip --masks m --settings a.toml", &["a.toml", named]);
    }
    assert_mentions(&scratch.expect(2, "subtract clip --masks m --threshold 999"), &["0.5 to 255"]);
}
