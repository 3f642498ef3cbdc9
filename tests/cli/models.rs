//! Frozen backgrounds, and the file of a background model.

use image::{Rgb, RgbImage};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::{FRAMES, Scratch, assert_finds_the_square, picture};

/// Saved from the square's clip, with `--grey`.
const FIXTURE: &[u8] = include_bytes!("../fixtures/background-v1.model");

#[test]
fn a_frozen_background_keeps_what_never_moves_in_the_foreground() {
    let scratch = Scratch::with_clip();
    let parked = |frame| {
        let mut picture = picture(frame);
        image::imageops::replace(
            &mut picture,
            &RgbImage::from_pixel(9, 9, Rgb([0, 0, 255])),
            88,
            0,
        );
        picture
    };
    scratch.save_frames("parked", "png", (0..FRAMES).map(parked));
    scratch.save_frames("both", "png", (0..FRAMES).map(picture).chain((0..3 * FRAMES).map(parked)));
    let is_flagged = |masks: &[image::GrayImage]| masks.last().unwrap()[(92, 4)][0] > 0;
    assert!(!is_flagged(&scratch.masks_of("parked")));

    let fitted = scratch.masks_of("parked --fit-on clip --save-model a.model");
    assert!(is_flagged(&fitted));
    assert!(scratch.masks_of("parked --model a.model --report r.json") == fitted);
    assert_eq!(scratch.json("r.json").get("solver"), Some(&Value::Null));
    assert!(scratch.masks_of("both --fit-start 1 --fit-end 24 --start 25 --end 48") == fitted);

    scratch.run("subtract clip --save-model b.model");
    assert!(is_flagged(&scratch.masks_of("parked --model b.model")));
}

#[test]
fn a_model_that_does_not_fit_is_refused_by_name() {
    let scratch = Scratch::with_clip();
    scratch.run("subtract clip --size 40x30 --save-model small.model --masks small");
    for other in ["--model small.model", "--fit-on small"] {
        scratch.refuses(&format!("subtract clip --masks m {other}"), &["small", "40×30", "97×63"]);
    }
    scratch.run("subtract clip --save-model a.model");
    for command in ["subtract absent --masks m", "batch absent --out-dir m"] {
        let job = format!("{command} --model a.model --fit-end 3");
        scratch.refuses_with(2, &job, &["--model", "--fit-end"]);
    }
    let mut model = scratch.read("a.model");
    let middle = model.len() / 2;
    scratch.write("cut.model", &model[..middle]);
    model[middle] ^= 4;
    scratch.write("flipped.model", model);
    for name in ["cut.model", "flipped.model", "missing.model", "clip/000001.png"] {
        scratch.refuses(&format!("subtract clip --masks m --model {name}"), &[name]);
    }
}

#[test]
fn the_first_format_still_opens_and_a_later_one_is_named() {
    let scratch = Scratch::with_clip();
    scratch.write("a.model", FIXTURE);
    assert_finds_the_square(&scratch.masks_of("clip --model a.model"), "version 1");
    scratch.write("a.model", with_header(FIXTURE, |header| header["version"] = 4.into()));
    scratch.refuses("subtract clip --masks m --model a.model", &["a.model", "version 4"]);
}

#[test]
fn the_second_format_opens_with_both_its_states() {
    let scratch = Scratch::with_clip();
    scratch.write("a.model", include_bytes!("../fixtures/background-v2.model"));
    assert_finds_the_square(&scratch.masks_of("clip --model a.model"), "the first state");
    let negative = |frame| {
        let mut picture = picture(frame);
        image::imageops::invert(&mut picture);
        picture
    };
    scratch.save_frames("negative", "png", (0..FRAMES).map(negative));
    assert_finds_the_square(&scratch.masks_of("negative --model a.model"), "the second state");
}

#[test]
fn the_third_format_opens_with_its_swaying_thread() {
    let scratch = Scratch::with_clip();
    let with_thread = |frame| {
        let mut picture = picture(frame);
        let left = (88.0 + 4.0 * (1.3 * frame as f32).sin()) as i64;
        let thread = RgbImage::from_pixel(3, picture.height(), Rgb([255; 3]));
        image::imageops::replace(&mut picture, &thread, left, 0);
        picture
    };
    scratch.save_frames("thread", "png", (0..FRAMES).map(with_thread));
    scratch.write("a.model", include_bytes!("../fixtures/background-v3.model"));
    assert_finds_the_square(&scratch.masks_of("thread --model a.model"), "version 3");
}

/// The model with its header changed, and its checksum put right.
fn with_header(model: &[u8], change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let parts = Vec::from_iter(model[..model.len() - 4].splitn(3, |&byte| byte == b'\n'));
    let mut header = serde_json::from_slice(parts[1]).unwrap();
    change(&mut header);
    let mut bytes = [parts[0], header.to_string().as_bytes(), parts[2]].join(&b'\n');
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_header_with_any_values_is_used_or_refused() {
    let scratch = Scratch::with_clip();
    scratch.run("subtract clip --solver robpca --rank 2 --save-model a.model");
    let values = json!([0, -1, 1, 1e-38, 3e38, -3e38, 1e99, u64::MAX, null, true, [], "sixteen"]);
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
    let mut used = 0;
    for _ in 0..60 {
        let mut changed = String::new();
        let model = with_header(&scratch.read("a.model"), |mut part| {
            while part.is_object() || part.is_array() {
                part = match part {
                    Value::Object(fields) => {
                        let at = random.random_range(..fields.len());
                        let (key, field) = fields.iter_mut().nth(at).unwrap();
                        changed += &format!("{key}: ");
                        field
                    }
                    list => &mut list[0],
                };
            }
            *part = values.as_array().unwrap().choose(&mut random).unwrap().clone();
            changed += &part.to_string();
        });
        scratch.write("b.model", model);
        let job = "subtract clip --model b.model --end 2 --panels p.tif --overwrite";
        let output = scratch.backplate(job).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => used += 1,
            Some(1) if message.contains("b.model") => {}
            other => panic!("{changed}: status {other:?}: {message}"),
        }
    }
    assert!((5..55).contains(&used), "{used}");
}
