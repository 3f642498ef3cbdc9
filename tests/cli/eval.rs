//! `eval`, and the warnings that keep a result from misleading.

use image::{GrayImage, ImageBuffer, Luma};
use serde_json::Value;

use crate::support::{FRAMES, HEIGHT, Scratch, WIDTH, assert_mentions, picture, truth};

fn labelled() -> Scratch {
    let scratch = Scratch::new();
    scratch.save_frames("square/input", "png", (0..FRAMES).map(picture));
    scratch.save_frames("square/groundtruth", "png", (0..FRAMES).map(truth));
    scratch
}

fn scores(scratch: &Scratch, options: &str) -> Value {
    let output = scratch.backplate(&format!("eval square --json {options}")).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["sequences"][0].take()
}

#[test]
fn our_masks_score_the_same_from_files() {
    let scratch = labelled();
    let direct = scores(&scratch, "--errors errors");
    assert!(direct["f_measure"].as_f64().unwrap() > 0.9);
    assert_eq!(scratch.names("errors/square").len(), FRAMES as usize);
    scratch.run("subtract square/input --masks masks");
    assert_eq!(scores(&scratch, "--masks masks"), direct);
}

#[test]
fn masks_of_16_bits_are_scored_whatever_their_white() {
    let scratch = labelled();
    for white in [1_u16, 255, 65535] {
        let deep = |frame| {
            let mask = truth(frame);
            ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| {
                Luma([white * u16::from(mask[(x, y)][0] > 0)])
            })
        };
        scratch.save_frames("deep", "png", (0..FRAMES).map(deep));
        assert_eq!(scores(&scratch, "--masks deep")["f_measure"], 1.0, "{white}");
    }
}

#[test]
fn counts_are_added_over_the_scored_frames() {
    let scratch = labelled();
    let white = GrayImage::from_pixel(WIDTH, HEIGHT, Luma([255]));
    scratch.save_frames("white", "png", vec![white; FRAMES as usize]);
    scratch.write("square/temporalROI.txt", "\u{feff}3\t7\r\n");
    let scores = scores(&scratch, "--masks white");
    assert_eq!(scores["true_positives"], 5 * 144);
    assert_eq!(scores["false_positives"], 5 * (WIDTH * HEIGHT - 144));
    let refusal = scratch.expect(2, "eval square --masks white --start 5");
    assert_mentions(&refusal, &["takes no settings"]);
}

#[test]
fn missing_frames_and_an_empty_truth_are_pointed_out() {
    let scratch = labelled();
    std::fs::remove_file(scratch.path("square/input/000024.png")).unwrap();
    let black = GrayImage::new(WIDTH, HEIGHT);
    scratch.save_frames("square/groundtruth", "png", vec![black; FRAMES as usize]);
    assert_mentions(&scratch.run("eval square"), &["only 23 of the 24", "has no foreground"]);
}

#[test]
fn settings_that_defeat_themselves_are_named() {
    let scratch = Scratch::with_clip();
    let subtract = |options: &str| format!("subtract clip --activity a.csv --overwrite {options}");
    let refusal = scratch.expect(2, &subtract("--region a=0,0,9,9 --exclude a=1,1,5,5"));
    assert_mentions(&refusal, &["repeats"]);
    for (options, warning) in [
        ("--min-area 50 --max-area 10", "--min-area is above --max-area"),
        ("--exclude any=0,0,999,999", "the whole picture is excluded"),
        ("--exclude far=500,500,600,600", "`far` covers no pixel"),
        ("--sample 2", "fewer than three frames"),
    ] {
        assert_mentions(&scratch.run(&subtract(options)), &[warning]);
    }
}

#[test]
fn a_background_of_another_bit_depth_is_warned_of() {
    let scratch = Scratch::with_clip();
    let deep = |frame| image::DynamicImage::from(picture(frame)).into_rgb16();
    scratch.save_frames("deep", "png", (0..FRAMES).map(deep));
    let same_depth = scratch.run("subtract clip --fit-on clip --save-model clip.model");
    assert!(!same_depth.contains("bit depth"));
    for background in ["--model clip.model", "--fit-on clip"] {
        let messages = scratch.run(&format!("subtract deep {background} --masks m --overwrite"));
        assert_mentions(&messages, &["differ in bit depth"]);
    }
}

#[test]
#[cfg(feature = "video")]
fn a_video_is_scored_on_the_frames_that_have_truth_and_a_cut_one_is_warned_of() {
    let scratch = Scratch::with_clip();
    std::fs::create_dir_all(scratch.path("square/groundtruth")).unwrap();
    for frame in [2, 9] {
        truth(frame)
            .save(scratch.path(format!("square/groundtruth/gt{:06}.png", frame + 1)))
            .unwrap();
    }
    scratch.ffmpeg("-i clip/%06d.png -c:v ffv1 square/Input.MKV");
    let scores = scores(&scratch, "");
    assert_eq!(scores["frames"], 2);
    assert!(scores["f_measure"].as_f64().unwrap() > 0.9, "{scores}");

    let whole = scratch.read("square/Input.MKV");
    scratch.write("square/Input.MKV", &whole[..whole.len() * 3 / 4]);
    assert_mentions(&scratch.expect(3, "eval square"), &["warning", "cut short"]);

    scratch.write("square/input.avi", whole);
    scratch.refuses("eval square", &["Input.MKV", "input.avi", "keep one"]);
}

#[test]
fn a_cut_image_is_warned_of_wherever_it_lies() {
    let scratch = labelled();
    scratch.write("square/temporalROI.txt", "3 7");
    let last = scratch.read("square/input/000024.png");
    scratch.write("square/input/000024.png", &last[..last.len() / 2]);
    assert_mentions(&scratch.expect(3, "eval square --sample 4"), &["warning", "000024.png"]);
}
