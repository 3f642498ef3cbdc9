//! Files cut or altered anywhere, headers included, give frames or an error that names them.

use std::fs;
use std::path::Path;

use image::ColorType;
use rand::{RngExt, SeedableRng};
use tempfile::tempdir;

use super::{pattern, refusal, try_read_all};
use crate::media::{ReadOptions, Source};

/// Reads `rounds` spoilt copies of a healthy file of `frames` frames.
fn spoil(path: &Path, frames: usize, rounds: usize) {
    let healthy = fs::read(path).unwrap();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(healthy.len() as u64);
    for round in 0..rounds {
        let mut bytes = healthy.clone();
        match round % 3 {
            0 => bytes.truncate(random.random_range(1..healthy.len())),
            kind => {
                let reach = if kind == 1 { healthy.len().min(900) } else { healthy.len() };
                (0..4).for_each(|_| {
                    bytes[random.random_range(..reach)] ^= 1 << random.random_range(0..8)
                });
            }
        }
        fs::write(path, bytes).unwrap();
        match Source::open(path, &ReadOptions::default()).and_then(|source| try_read_all(&source)) {
            Ok(read) => {
                assert!((1..=2 * frames).contains(&read.len()), "{path:?}, round {round}");
                assert!(read.iter().all(|frame| frame.time_s.is_finite()));
                assert!(read.is_sorted_by(|a, b| a.time_s <= b.time_s), "{path:?}, round {round}");
                assert!(read.iter().all(|frame| frame.planes.format == read[0].planes.format));
            }
            Err(error) => assert!(error.to_string().contains(path.to_str().unwrap()), "{error}"),
        }
    }
}

#[test]
fn spoilt_images() {
    let folder = tempdir().unwrap();
    for name in ["one.png", "one.jpg", "one.bmp", "one.tif"] {
        let path = folder.path().join(name);
        pattern(ColorType::Rgb8, 0).save(&path).unwrap();
        spoil(&path, 1, 150);
    }
}

#[test]
#[cfg(feature = "video")]
fn spoilt_videos() {
    use super::ffmpeg::{CLIP, make};
    let folder = tempdir().unwrap();
    for (name, arguments) in [
        ("clip.mp4", "-movflags +faststart"),
        ("clip.mkv", ""),
        ("clip.ts", "-c:v libx264"),
        ("clip.avi", "-c:v mpeg4"),
        ("clip.h264", ""),
        ("clip.gif", ""),
    ] {
        spoil(&make(folder.path(), name, &format!("{CLIP} -g 8 {arguments}")), 30, 60);
    }
}

/// Overwrites the bytes that lie `offset` after the first `marker`.
fn patch(path: &Path, marker: &[u8], offset: usize, new: &[u8]) {
    let mut bytes = fs::read(path).unwrap();
    let start = bytes.windows(marker.len()).position(|window| window == marker).unwrap() + offset;
    bytes[start..start + new.len()].copy_from_slice(new);
    fs::write(path, bytes).unwrap();
}

#[test]
fn images_that_claim_a_huge_size_are_refused() {
    let folder = tempdir().unwrap();
    let sides = [15_000u32.to_le_bytes(); 2].concat();
    let cases: [(_, &[u8], _, &[u8]); 2] = [
        ("huge.jpg", &[0xff, 0xc0], 5, &[15_000u16.to_be_bytes(); 2].concat()),
        ("huge.bmp", b"BM", 18, &sides),
    ];
    for (name, marker, offset, size) in cases {
        let path = folder.path().join(name);
        pattern(ColorType::Rgb8, 0).save(&path).unwrap();
        patch(&path, marker, offset, size);
        assert!(refusal(&path).contains("15000×15000"), "{}", refusal(&path));
    }
}

#[test]
#[cfg(feature = "video")]
fn a_video_is_not_taken_at_its_word_on_size_or_length() {
    use super::ffmpeg::{CLIP, make};
    let folder = tempdir().unwrap();
    let clip = || make(folder.path(), "clip.avi", &format!("{CLIP} -c:v rawvideo"));
    let path = clip();
    patch(&path, b"strf", 12, &[15_000u32.to_le_bytes(); 2].concat());
    assert!(refusal(&path).contains("15000×15000"), "{}", refusal(&path));

    patch(&clip(), b"strh", 40, &1_000_000_000u32.to_le_bytes());
    assert_eq!(super::read_all(&super::open(&path)).len(), 30);
}
