//! `subtract` on video files, with the `ffmpeg` command as their maker and judge.

use std::fs;

use image::imageops;
use rand::{RngExt, SeedableRng};

use crate::support::{FRAMES, Scratch, assert_finds_the_square, assert_mentions, is_mask_of};

/// Frames 0.1 s and 0.3 s apart by turns, from 7 s on.
pub const UNEVEN: &str = "-vf setpts=(7+0.1*N+0.2*floor(N/2))/TB -fps_mode passthrough";

#[test]
fn a_rate_that_a_video_does_not_take_is_warned_of() {
    let scratch = Scratch::with_clip();
    scratch.encode("-pix_fmt yuv444p ten.mp4");
    for command in ["subtract", "live"] {
        let run =
            |input: &str| scratch.run(&format!("{command} {input} --activity a.csv --overwrite"));
        assert_mentions(&run("ten.mp4 --fps 4"), &["warning", "--fps", "its own rate: 10"]);
        assert_eq!(scratch.column::<f64>("a.csv", "time_s")[10], 1.0);
        for input in ["ten.mp4 --fps 10", "clip --fps 4"] {
            assert!(!run(input).contains("its own rate"), "{command} {input}");
        }
    }
}

#[test]
fn each_kind_of_video_gives_the_masks_of_its_frames() {
    let scratch = Scratch::with_clip();
    let cover = "-i clip/000001.png -map 0 -map 1 -c:v:1 png -disposition:v:1 attached_pic";
    for arguments in [
        "-pix_fmt yuv444p odd.mp4",
        "-pix_fmt yuv420p -c:v libvpx-vp9 -deadline realtime -b:v 0 odd.webm",
        "-pix_fmt yuv444p10le deep.mkv",
        "-vf scale=out_range=pc:out_color_matrix=bt709 -color_range pc -colorspace bt709 tags.mp4",
        "-vf setsar=2 wide.mov",
        "-c:v mjpeg -qmin 1 -q:v 1 jpeg.avi",
        "-c:v libx264 late.ts",
        "-c:v libx264 raw.h264",
        "-live 1 no-duration.mkv",
        &format!("{UNEVEN} uneven.mkv"),
    ] {
        scratch.encode(arguments);
        let name = arguments.rsplit(' ').next().unwrap();
        assert_finds_the_square(&scratch.masks_of(name), name);
    }
    scratch.ffmpeg("-f lavfi -i sine=d=5 -i odd.mp4 -map 0 -map 1 -c:v copy sound.mp4");
    assert_finds_the_square(&scratch.masks_of("sound.mp4"), "sound first, and longer");
    scratch.ffmpeg(&format!("-i odd.mp4 {cover} -c:v:0 copy cover.mp4"));
    assert_finds_the_square(&scratch.masks_of("cover.mp4"), "cover art");

    scratch.encode("-frames:v 20 first.h264");
    scratch.encode("-vf trim=start_frame=20,setpts=PTS-STARTPTS,scale=194:126 second.h264");
    scratch.write("grows.h264", [scratch.read("first.h264"), scratch.read("second.h264")].concat());
    assert_finds_the_square(&scratch.masks_of("grows.h264"), "a change of size");
}

#[test]
fn masks_follow_rotation_and_an_edit_list() {
    let scratch = Scratch::with_clip();
    scratch.encode("clip.mp4");
    scratch.ffmpeg("-ss 0.4 -i clip.mp4 -c copy edited.mp4");
    let masks = scratch.masks_of("edited.mp4");
    assert_eq!(masks.len(), 20);
    assert!(is_mask_of(4, &masks[0]));

    // The display matrix of a phone held upright, in the track's header.
    let mut bytes = scratch.read("clip.mp4");
    let matrix = bytes.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    let turn = [0, 0x1_0000, 0, -0x1_0000, 0].map(i32::to_be_bytes);
    bytes[matrix..matrix + 20].copy_from_slice(turn.as_flattened());
    scratch.write("upright.mp4", bytes);
    let masks: Vec<_> = scratch.masks_of("upright.mp4").iter().map(imageops::rotate270).collect();
    assert_finds_the_square(&masks, "rotation");
}

#[test]
fn any_legal_name_will_do() {
    let scratch = Scratch::with_clip();
    scratch.encode("clip.mp4");
    let mut names: Vec<std::ffi::OsString> = vec!["-a b 猫%03d.mp4".into(), "no extension".into()];
    #[cfg(target_os = "linux")]
    names.extend([
        "cam-12:30.mp4".into(),
        std::os::unix::ffi::OsStringExt::from_vec(b"caf\xe9\n.mp4".into()),
    ]);
    for mut name in names {
        fs::copy(scratch.path("clip.mp4"), scratch.path(&name)).unwrap();
        let mut command = scratch.backplate("subtract --report r.json --overwrite --masks");
        let input = name.clone();
        name.push(".mkv");
        command.arg(std::path::Path::new(".").join(&name)).arg("--").arg(input);
        crate::support::messages(command.output().unwrap(), 0);
        assert!(scratch.path(name).is_file() && scratch.json("r.json")["frames"] == FRAMES);
    }
}

#[test]
fn sound_alone_is_refused() {
    let scratch = Scratch::new();
    scratch.ffmpeg("-f lavfi -i sine=d=1 sound.mp4");
    scratch.refuses("subtract sound.mp4 --masks out", &["sound.mp4", "no video"]);
}

const KINDS: [(&str, &str); 10] = [
    ("parts.mp4", "-g 4 -movflags frag_keyframe+empty_moov"),
    ("clip.flv", "-g 4 -c:v libx264"),
    ("clip.ogv", "-g 4 -q:v 9 -page_duration 1"),
    ("clip.gif", "-gifflags 0 -vf split[a][b];[a]palettegen[p];[b][p]paletteuse"),
    ("clip.y4m", "-pix_fmt yuv420p"),
    ("clip.mp4", "-g 8 -movflags +faststart"),
    ("clip.mkv", "-g 8"),
    ("clip.ts", "-g 8 -c:v libx264"),
    ("clip.avi", "-c:v mjpeg -q:v 2"),
    ("clip.wmv", "-g 4 -q:v 2 -packet_size 500"),
];

#[test]
fn a_cut_video_gives_what_is_left_and_status_3() {
    let scratch = Scratch::with_clip();
    for (name, arguments) in KINDS {
        scratch.encode(&format!("{arguments} {name}"));
        scratch.run(&format!("subtract {name} --masks out --overwrite"));
        let whole = scratch.read(name);
        scratch.write(name, &whole[..(whole.len() * 3 / 4) | 1]);
        let job = format!("subtract {name} --masks out --report r.json --overwrite --quiet");
        assert_mentions(&scratch.expect(3, &job), &[name, "damaged", "cut short"]);

        let (masks, report) = (scratch.masks("out"), scratch.json("r.json"));
        assert!((8..24).contains(&masks.len()) && report["frames"] == masks.len(), "{name}");
        assert!(report["damaged"] == true && is_mask_of(3, &masks[3]), "{name}");
    }
}

#[test]
fn a_blanked_stretch_gives_status_3() {
    let scratch = Scratch::with_clip();
    for (name, arguments) in KINDS {
        scratch.encode(&format!("{arguments} {name}"));
        let mut bytes = scratch.read(name);
        let quarter = bytes.len() / 4;
        bytes[2 * quarter..3 * quarter].fill(0);
        scratch.write(name, bytes);
        let job = format!("subtract {name} --masks out --overwrite --quiet");
        assert_mentions(&scratch.expect(3, &job), &[name, "damaged"]);
        assert!(is_mask_of(1, &scratch.masks("out")[1]), "{name}");
    }
}

#[test]
fn an_mp4_that_never_got_its_index_is_named_as_such() {
    let scratch = Scratch::with_clip();
    scratch.encode("clip.mp4");
    let whole = scratch.read("clip.mp4");
    scratch.write("clip.mp4", &whole[..whole.len() / 2]);
    scratch.refuses("subtract clip.mp4 --masks out", &["clip.mp4", "before its index"]);
}

#[test]
fn flipped_bits_give_a_whole_output_or_none() {
    let scratch = Scratch::with_clip();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(7);
    let mut damaged = 0;
    for (name, arguments) in KINDS {
        scratch.encode(&format!("{arguments} {name}"));
        let healthy = scratch.read(name);
        for round in [0, 2, 4, 6, 7] {
            let mut bytes = healthy.clone();
            for _ in 0..1 << round {
                bytes[random.random_range(..healthy.len())] ^= 1 << random.random_range(0..8);
            }
            scratch.write(name, bytes);
            let out = format!("{round}-{name}.out");
            let job = format!("subtract {name} --masks {out}/masks --report {out}/r.json");
            let output = scratch.backplate(&job).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            match output.status.code() {
                Some(1) => assert!(message.contains(name) && !scratch.path(&out).exists()),
                Some(status @ (0 | 3)) => {
                    let report = scratch.json(&format!("{out}/r.json"));
                    assert_eq!(report["frames"], scratch.names(&format!("{out}/masks")).len());
                    assert_eq!(report["damaged"], status == 3);
                    damaged += usize::from(status == 3);
                }
                other => panic!("{out}: status {other:?}: {message}"),
            }
        }
    }
    assert!(damaged >= 8, "{damaged}");
}

#[test]
#[cfg(target_os = "linux")]
fn headers_that_claim_huge_frames_are_refused_under_a_memory_cap() {
    let scratch = Scratch::with_clip();
    scratch.write("huge.y4m", "YUV4MPEG2 W16000 H16000 F25:1 C420jpeg\nFRAME\nxxxx");
    scratch.encode("-c:v rawvideo huge.avi");
    scratch.encode("-frames:v 1 huge.bmp");
    for (name, marker, offset) in [("huge.avi", &b"strf"[..], 12), ("huge.bmp", b"BM", 18)] {
        let mut bytes = scratch.read(name);
        let at = bytes.windows(marker.len()).position(|it| it == marker).unwrap() + offset;
        bytes[at..at + 8].copy_from_slice([16_000_u32.to_le_bytes(); 2].as_flattened());
        scratch.write(name, bytes);
    }
    for name in ["huge.y4m", "huge.avi", "huge.bmp"] {
        let job = format!("ulimit -d 200000; exec \"$0\" subtract {name} --masks out --threads 2");
        let output = scratch.program("sh", "-c").args([&job, crate::support::BACKPLATE]).output();
        assert_mentions(&crate::support::messages(output.unwrap(), 1), &[name, "16000×16000"]);
    }
}

#[test]
#[ignore = "needs real footage in BACKPLATE_DATA"]
fn real_files_are_healthy_and_keep_their_count_size_and_times() {
    let data = std::path::PathBuf::from(std::env::var_os("BACKPLATE_DATA").unwrap());
    let scratch = Scratch::new();
    let files: Vec<_> = data.join("formats").read_dir().unwrap().map(Result::unwrap).collect();
    assert!(!files.is_empty());
    for file in files {
        let name = file.file_name().into_string().unwrap();
        fs::copy(file.path(), scratch.path(&name)).unwrap();
        let job = format!("subtract {name} --masks m.mkv --plate p.png --sample 8 --overwrite");
        if name.contains("audio_only") {
            scratch.refuses(&job, &["no video"]);
            continue;
        }
        scratch.run(&job);
        let listing = |video: &str| {
            let options =
                "-an -sn -fps_mode passthrough -enc_time_base 1/1000 -c:v wrapped_avframe";
            let text = scratch.ffmpeg(&format!("-i {video} {options} -f framecrc -"));
            let text = String::from_utf8(text).unwrap();
            let size = text.lines().find(|line| line.starts_with("#dimensions")).map(String::from);
            let time_ms = |line: &str| line.split(',').nth(2).unwrap().trim().parse().unwrap();
            let times: Vec<i64> =
                text.lines().filter(|it| it.starts_with("0,")).map(time_ms).collect();
            (size.unwrap(), Vec::from_iter(times.iter().map(|time| time - times[0])))
        };
        let (ours, theirs) = (listing("m.mkv"), listing(&name));
        assert_eq!((&ours.0, ours.1.len()), (&theirs.0, theirs.1.len()), "{name}");
        assert!(ours.1.iter().zip(&theirs.1).all(|(a, b)| a.abs_diff(*b) <= 2), "{name}");
    }
}
