//! `backplate live` on pipes, a generated device, and servers on the loopback address.
#![cfg(all(feature = "video", unix))]

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{FRAMES, HEIGHT, Scratch, WIDTH, assert_mentions, is_mask_of, messages};

/// It is killed if its test fails.
struct Running(Option<Child>);

impl Running {
    fn start(mut command: Command) -> Self {
        Self(Some(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        ))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    fn send(&mut self, bytes: &[u8]) {
        self.child().stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn signal(&mut self, name: &str) {
        let id = self.child().id().to_string();
        assert!(Command::new("kill").args(["-s", name, &id]).status().unwrap().success());
    }

    /// Waits with its standard input still open, and returns standard error.
    #[track_caller]
    fn ends_with(mut self, status: i32) -> String {
        wait_until(|| self.child().try_wait().unwrap().is_some());
        messages(self.0.take().unwrap().wait_with_output().unwrap(), status)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

#[track_caller]
fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(90), "it did not happen");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The rows so far of `activity.csv`.
fn rows(scratch: &Scratch) -> usize {
    std::fs::read_to_string(scratch.path("activity.csv")).map_or(0, |it| it.lines().skip(1).count())
}

/// The clip at ten frames a second: the header, and the frames.
fn y4m(scratch: &Scratch) -> (Vec<u8>, Vec<Vec<u8>>) {
    let bytes = scratch.ffmpeg("-framerate 10 -i clip/%06d.png -pix_fmt yuv420p -f yuv4mpegpipe -");
    let (header, frames) = bytes.split_at(bytes.iter().position(|&it| it == b'\n').unwrap() + 1);
    (header.into(), frames.chunks(frames.len() / FRAMES as usize).map(Vec::from).collect())
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// FFmpeg's server, which plays the clip over and over to one client.
fn serve(scratch: &Scratch, port: u16, format: &str) -> Running {
    let input = "-nostdin -v error -re -stream_loop -1 -framerate 25 -i clip/%06d.png -threads 1";
    Running::start(
        scratch.program("ffmpeg", &format!("{input} {format} -listen 1 http://127.0.0.1:{port}")),
    )
}

/// Gives each client the same answer, and returns its address.
fn answer_with(status: &str, body: &[u8]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let answer =
        [format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).as_bytes(), body]
            .concat();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            client.read(&mut [0; 4096]).and_then(|_| client.write_all(&answer)).ok();
        }
    });
    address
}

#[test]
fn a_pipe_gives_each_mask_before_the_next_frame_and_the_masks_of_the_same_file() {
    let scratch = Scratch::with_clip();
    let (header, frames) = y4m(&scratch);
    scratch.write("clip.y4m", [header.clone(), frames.concat()].concat());
    scratch.run("live clip.y4m --masks masks");
    let mut live = Running::start(scratch.backplate("live - --masks - --activity activity.csv"));
    live.send(&header);
    let mut printed = Vec::new();
    for (done, (frame, mask)) in (1..).zip(frames.iter().zip(scratch.masks("masks"))) {
        live.send(frame);
        wait_until(|| rows(&scratch) == done);
        while !printed.ends_with(b"FRAME\n") {
            live.child().stdout.as_mut().unwrap().take(1).read_to_end(&mut printed).unwrap();
        }
        printed.resize((WIDTH * HEIGHT) as usize, 0);
        live.child().stdout.as_mut().unwrap().read_exact(&mut printed).unwrap();
        assert!(printed == *mask, "frame {done}");
    }
    live.child().stdin = None;
    live.ends_with(0);
}

#[test]
fn an_interrupt_keeps_everything_and_a_kill_leaves_what_was_written_readable() {
    for signal in ["INT", "KILL"] {
        let scratch = Scratch::with_clip();
        let (header, frames) = y4m(&scratch);
        let mut live = Running::start(scratch.backplate(
            "live - --masks masks --background back.mkv --overlay seen.mp4 --frames all.tif --clips clips \
             --activity activity.csv --events events.csv --report report.json",
        ));
        live.send(&[header, frames.concat().repeat(3)].concat());
        wait_until(|| rows(&scratch) == 72);
        live.signal(signal);
        let lengths = || {
            let videos = ["back.mkv", "seen.mp4", "clips/event-0001_00h00m00s.mp4"];
            videos.map(|video| scratch.times(video).len())
        };
        if signal == "INT" {
            live.ends_with(0);
            assert_eq!((lengths(), &scratch.json("report.json")["frames"]), ([72; 3], &72.into()));
            assert_eq!(scratch.column::<usize>("events.csv", "end_frame"), [72]);
        } else {
            drop(live);
            assert!(lengths().iter().all(|&frames| frames >= 45), "{:?}", lengths());
        }
        scratch.run("live all.tif --frames all");
        assert_eq!([scratch.masks("masks").len(), scratch.names("all").len()], [72; 2]);
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = Scratch::with_clip();
    let (header, frames) = y4m(&scratch);
    let mut live = Running::start(scratch.backplate("live - --masks - --report report.json"));
    live.child().stdout = None;
    live.send(&[header, frames[..2].concat()].concat());
    assert_eq!(live.ends_with(0), "");
    assert_eq!(scratch.json("report.json")["damaged"], false);
}

#[test]
fn a_pipe_that_is_cut_short_or_stalls_or_holds_no_video_says_so() {
    let scratch = Scratch::with_clip();
    let (header, frames) = y4m(&scratch);
    let piping = |bytes: &[u8], status| {
        scratch.write("piped", bytes);
        let input = std::fs::File::open(scratch.path("piped")).unwrap();
        messages(
            scratch.backplate("live - --masks masks --overwrite").stdin(input).output().unwrap(),
            status,
        )
    };
    assert_mentions(&piping(b"", 1), &["standard input", "Y4M"]);
    assert_mentions(&piping(&b"no video\n".repeat(999), 1), &["standard input", "Y4M"]);
    assert_mentions(
        &piping(&[&header, &frames[0], &frames[1][..99]].concat(), 3),
        &["warning", "cut short"],
    );
    assert_eq!(scratch.masks("masks").len(), 1);

    let mut live = Running::start(scratch.backplate("live - --activity activity.csv --timeout 2s"));
    live.send(&[header, frames[..3].concat()].concat());
    assert_mentions(&live.ends_with(3), &["warning", "sent nothing for 2 s"]);
    assert_eq!(rows(&scratch), 3);
}

#[test]
fn a_server_that_stops_stalls_and_returns_at_another_size_is_followed() {
    let (scratch, port) = (Scratch::with_clip(), free_port());
    let server = serve(&scratch, port, "-vf scale=96:64 -c:v mpeg2video -q:v 2 -f mpegts");
    let mut live = Running::start(scratch.backplate(&format!(
        "live http://ann:s3cret@127.0.0.1:{port}/cam?pwd=s3cret --retries 99 --timeout 3s \
         --activity activity.csv --report report.json"
    )));
    let more_rows = || {
        let before = rows(&scratch);
        wait_until(|| rows(&scratch) >= before + 30);
    };
    more_rows();
    drop(server);
    let mut server = serve(&scratch, port, "-vf scale=128:80 -q:v 2 -f mpjpeg");
    more_rows();
    more_rows();
    server.signal("STOP");
    std::thread::sleep(Duration::from_secs(5));
    drop(server);
    let _server = serve(&scratch, port, "-vf scale=128:80 -q:v 2 -f mpjpeg");
    more_rows();
    live.signal("INT");

    let (said, report) = (live.ends_with(0), scratch.json("report.json"));
    assert_mentions(
        &said,
        &["ann@127.0.0.1", "was lost; trying again", "sent nothing for 3 s", "128×80"],
    );
    assert!(!(said + &report.to_string()).contains("s3cret"));
    assert_eq!([&report["reconnections"], &report["width"]], [2, 96]);
    let times: Vec<f64> = scratch.column("activity.csv", "time_s");
    assert!(times.is_sorted() && times.windows(2).any(|pair| pair[1] - pair[0] > 3.0));
    assert_eq!(scratch.column::<usize>("activity.csv", "objects").last(), Some(&1));
}

#[test]
fn retries_come_after_growing_pauses_until_they_are_given_up() {
    let (scratch, port) = (Scratch::with_clip(), free_port());
    let _server = serve(&scratch, port, "-frames:v 5 -f mpjpeg");
    let listening = format!(":{port:04X} 00000000:0000 0A");
    wait_until(|| {
        std::fs::read_to_string("/proc/net/tcp").map_or(true, |it| it.contains(&listening))
    });
    let said = scratch
        .expect(3, &format!("live http://127.0.0.1:{port} --retries 3 --activity activity.csv"));
    assert_mentions(&said, &["again in 0.25 s", "again in 0.5 s", "again in 1 s", "giving up"]);
    scratch.refuses(
        &format!("live rtsp://ann:s3cret@127.0.0.1:{port}/a --retries 0 --masks masks"),
        &["rtsp://ann@127", "refused"],
    );
}

#[test]
fn a_file_on_a_web_server_is_replayed_once_and_whole() {
    let scratch = Scratch::with_clip();
    let (header, frames) = y4m(&scratch);
    let address = answer_with("200 OK", &[header, frames.concat()].concat());
    scratch.run(&format!("live http://{address}/clip.y4m --masks masks"));
    assert!(is_mask_of(FRAMES - 1, &scratch.masks("masks")[FRAMES as usize - 1]));
    let locked = answer_with("401 Unauthorized", b"");
    scratch.refuses(&format!("live http://ann:s3cret@{locked}/ --masks m"), &["the password"]);
}

#[test]
fn what_a_playlist_names_is_never_fetched() {
    let (scratch, named) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let list = format!(
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{}/a.ts\n#EXT-X-ENDLIST\n",
        named.local_addr().unwrap()
    );
    scratch.write("list.m3u8", &list);
    scratch.refuses("live list.m3u8 --masks masks", &["playlist"]);
    scratch.refuses(
        &format!("live http://{}/list.m3u8 --masks masks", answer_with("200 OK", list.as_bytes())),
        &["playlist"],
    );
    let input = std::fs::File::open(scratch.path("list.m3u8")).unwrap();
    assert_mentions(
        &messages(scratch.backplate("live - --masks m").stdin(input).output().unwrap(), 1),
        &["playlist"],
    );
    named.set_nonblocking(true).unwrap();
    assert!(named.accept().is_err());
}

#[test]
fn frames_of_a_device_that_outruns_the_outputs_are_dropped_and_counted() {
    let scratch = Scratch::new();
    let mut live = Running::start(scratch.backplate(
        "live lavfi:testsrc=s=320x240:r=25:d=3,realtime --masks - --activity activity.csv --report report.json",
    ));
    // Nothing reads the masks for as long as the device runs.
    wait_until(|| scratch.path("activity.csv").exists());
    std::thread::sleep(Duration::from_secs(4));
    std::io::copy(live.child().stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap();
    assert_mentions(&live.ends_with(0), &["warning", "dropped"]);
    let (frames, dropped) = (
        scratch.column::<u64>("activity.csv", "frame"),
        scratch.json("report.json")["dropped"].as_u64().unwrap(),
    );
    assert!(dropped > 25);
    assert_eq!((frames.len() as u64 + dropped, frames.last()), (75, Some(&75)));
    scratch.refuses("live lavfi:testsrc --device-option colour=red --masks masks", &["`colour`"]);
    scratch.refuses("live v4l2:no-camera --retries 0 --masks masks", &["no-camera", "plugged in"]);
}
