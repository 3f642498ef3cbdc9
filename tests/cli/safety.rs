//! No run harms what was there, or leaves something that only looks complete.

use std::fs;

use backplate::{Monitor, Output, Settings, Subtraction};

use crate::support::{FRAMES, Scratch, assert_finds_the_square, assert_mentions, picture};

#[test]
fn an_output_is_replaced_only_on_request_and_an_input_never() {
    let scratch = Scratch::with_clip();
    for (flag, name) in [("masks", "a.tif"), ("plate", "a.png"), ("report", "a.json")] {
        scratch.write(name, "earlier");
        scratch.refuses(&format!("subtract clip --{flag} {name}"), &[name, "--overwrite"]);
        assert_eq!(scratch.read(name), b"earlier");
        scratch.run(&format!("subtract clip --{flag} {name} --overwrite"));
        assert_ne!(scratch.read(name), b"earlier");
    }
    scratch.write("mine.toml", "rank = 1");
    scratch.run("subtract clip --save-model a.model");
    for arguments in [
        "clip --masks clip",
        "clip --masks ./clip/../clip/",
        "clip --plate clip/000001.png",
        "a.tif --masks a.tif",
        "clip --settings mine.toml --report mine.toml",
        "clip --model a.model --save-model a.model",
        "clip --fit-on a.tif --masks a.tif",
    ] {
        scratch.refuses(&format!("subtract {arguments} --overwrite"), &["input"]);
    }
    assert!(scratch.pictures("clip").into_iter().eq((0..FRAMES).map(|at| picture(at).into())));
}

#[test]
fn overwriting_a_folder_removes_stale_frames_and_nothing_else() {
    let scratch = Scratch::with_clip();
    scratch.run("subtract clip --masks out");
    scratch.write("out/notes.txt", "mine");
    picture(0).save(scratch.path("out/000099.png")).unwrap();
    scratch.refuses("subtract clip --masks out", &["out", "--overwrite"]);
    scratch.run("subtract clip --masks out --start 2 --end 3 --overwrite");
    assert_eq!(scratch.names("out"), ["000002.png", "000003.png", "000099.png", "notes.txt"]);

    picture(0).save(scratch.path("out/000001.png")).unwrap();
    scratch.refuses("subtract clip --masks out --overwrite", &["000001.png", "did not write"]);
}

#[test]
fn one_bad_target_stops_all() {
    let scratch = Scratch::with_clip();
    scratch.write("file", "");
    fs::create_dir(scratch.path("folder.csv")).unwrap();
    for (target, reason) in [
        ("--activity file/a.csv", "file/a.csv"),
        ("--activity folder.csv", "not a file"),
        ("--overlay a.gif", ".gif"),
    ] {
        scratch.refuses(&format!("subtract clip --masks new/masks {target}"), &[reason]);
    }
}

#[test]
fn targets_that_clash_are_wrong_usage_whatever_the_input() {
    let scratch = Scratch::with_clip();
    for (targets, reason) in [
        ("--masks k --plate a.jpg", ".png"),
        ("--masks k --background ./k/", "both name"),
        ("--masks k --plate k/000001.png", "name of a frame"),
        ("--masks k/000001.png/m --background k", "name of a frame"),
        ("--masks k.tif --report k.tif/r.json", "lies inside"),
        ("--background -", "./-"),
        ("--report -", "./-"),
    ] {
        scratch.refuses_with(2, &format!("subtract absent {targets}"), &[reason]);
    }
    scratch.refuses_with(2, "batch absent --out-dir -", &["./-"]);
    scratch.refuses_with(2, "batch absent --out-dir k --outputs masks,masks/", &["--outputs"]);

    fs::rename(scratch.path("clip/000024.png"), scratch.path("clip/last.png")).unwrap();
    scratch.refuses_with(2, "subtract clip --masks k --plate k/last.png", &["name of a frame"]);
}

#[test]
fn other_outputs_may_lie_in_a_folder_of_frames() {
    let scratch = Scratch::with_clip();
    let job = "subtract clip --masks ./-/m --sparse ./- --plate ./-/p.png --report ./-/r.json";
    scratch.run(&format!("{job} --end 2"));
    assert_eq!(scratch.names("-"), ["000001.png", "000002.png", "m", "p.png", "r.json"]);
    scratch.run(&format!("{job} --end 1 --overwrite"));
    assert_eq!(scratch.names("-"), ["000001.png", "m", "p.png", "r.json"]);
    assert_eq!(scratch.names("-/m"), ["000001.png"]);
}

/// Does something to the disk whenever a run reports on its pass over the frames.
struct DuringPass<F>(F);

impl<F: Fn() + Sync> Monitor for DuringPass<F> {
    fn progress(&self, stage: &str, _: u64, _: Option<u64>) {
        if stage == "Making masks" {
            self.0();
        }
    }
}

#[test]
fn a_failure_in_the_last_step_leaves_every_output_as_it_was() {
    let scratch = Scratch::with_clip();
    scratch
        .run("subtract clip --masks whole --sparse shared --overlay a.tif --events a.csv --end 2");
    scratch.write("shared/notes.txt", "mine");
    let state = || {
        let files = ["whole/000001.png", "shared/000001.png", "a.tif", "a.csv"];
        (["", "whole", "shared"].map(|it| scratch.names(it)), files.map(|it| scratch.read(it)))
    };
    let job = Subtraction::new(scratch.path("clip"), Settings::default()).overwrite(true);
    let job = job
        .output(Output::Masks, scratch.path("shared"))
        .output(Output::Background, scratch.path("new/frames"))
        .output(Output::Sparse, scratch.path("whole"))
        .output(Output::Panels, scratch.path("a.tif"))
        .output(Output::Activity, scratch.path("a.csv"))
        .output(Output::Report, scratch.path("blocked/r.json"));
    let earlier = state();
    // A file takes the name of the report's folder.
    let failure = job.run(&DuringPass(|| scratch.write("blocked", ""))).unwrap_err();
    assert_mentions(&failure.to_string(), &["cannot write", "r.json"]);
    fs::remove_file(scratch.path("blocked")).unwrap();
    assert!(state() == earlier);
}

#[test]
fn footage_to_fit_on_that_changes_during_the_run_fails_it() {
    let scratch = Scratch::with_clip();
    scratch.save_frames("empty", "png", (0..FRAMES).map(picture));
    let mut settings = Settings::default();
    settings.set("fit-on", scratch.path("empty")).unwrap();
    let job =
        Subtraction::new(scratch.path("clip"), settings).output(Output::Masks, scratch.path("m"));
    let failure = job.run(&DuringPass(|| scratch.save_frames("empty", "png", [picture(5)])));
    assert_mentions(&failure.unwrap_err().to_string(), &["empty", "000001.png changed"]);
    assert_eq!(scratch.names(""), ["clip", "empty"]);
}

#[test]
fn a_run_leaves_the_hidden_files_of_a_live_one_alone() {
    let scratch = Scratch::with_clip();
    let job = Subtraction::new(scratch.path("clip"), Settings::default());
    let another = DuringPass(|| _ = scratch.run("subtract clip --end 1 --plate p.png --overwrite"));
    job.output(Output::Masks, scratch.path("m")).run(&another).unwrap();
    assert_eq!(scratch.names(""), ["clip", "m", "p.png"]);
    assert_finds_the_square(&scratch.masks("m"), "beside another run");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::{Child, Stdio};

    use super::*;
    use crate::support::{BACKPLATE, messages};

    #[test]
    fn a_link_is_followed_and_a_pipe_is_refused() {
        let scratch = Scratch::with_clip();
        fs::create_dir(scratch.path("real")).unwrap();
        scratch.write("real.json", "earlier");
        fs::set_permissions(scratch.path("real.json"), fs::Permissions::from_mode(0o600)).unwrap();
        symlink("real", scratch.path("link")).unwrap();
        symlink("real.json", scratch.path("link.json")).unwrap();
        for _ in 0..2 {
            scratch.run("subtract clip --masks link --report link.json --overwrite");
            assert!(scratch.path("link").is_symlink() && scratch.path("link.json").is_symlink());
            assert_finds_the_square(&scratch.masks("real"), "through a link");
            assert_eq!(scratch.json("real.json")["frames"], FRAMES);
        }
        assert_eq!(
            scratch.path("real.json").metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );

        for (flag, ending) in
            [("masks", ""), ("masks", ".tif"), ("sparse", ".npy"), ("report", ".json")]
        {
            let [pipe, to_pipe, broken] =
                ["pipe", "to-pipe", "broken"].map(|it| format!("{it}{ending}"));
            scratch.tool("mkfifo", &pipe);
            symlink(&pipe, scratch.path(&to_pipe)).unwrap();
            symlink("nowhere", scratch.path(&broken)).unwrap();
            for name in [&pipe, &to_pipe, &broken] {
                scratch.refuses(&format!("subtract clip --{flag} {name} --overwrite"), &[name]);
            }
            assert!(scratch.path(&pipe).metadata().unwrap().file_type().is_fifo());
            assert!(scratch.path(to_pipe).is_symlink() && scratch.path(broken).is_symlink());
        }
        scratch.refuses("subtract pipe --masks out", &["pipe or a device"]);
    }

    #[test]
    fn a_full_disk_leaves_the_earlier_outputs_as_they_were() {
        let scratch = Scratch::with_clip();
        let videos: &[_] = if cfg!(feature = "video") { &["a.mkv", "a.avi", "a.mp4"] } else { &[] };
        for target in ["a", "a.tif", "a.npy"].iter().chain(videos) {
            let job = format!("subtract clip --sparse {target} --events a.csv --overwrite");
            scratch.run(&format!("{job} --end 2"));
            let file = if *target == "a" { "a/000001.png" } else { target };
            let state = || (scratch.names(""), scratch.read(file), scratch.read("a.csv"));
            let earlier = state();

            // Each file may take one block.
            let mut limited = scratch.program("sh", "-c");
            limited.args([&format!("ulimit -f 1; exec \"$0\" {job}"), BACKPLATE]);
            let message = messages(limited.output().unwrap(), 1);
            assert_mentions(&message, &[&format!("cannot write {target}"), "free some space"]);
            assert!(state() == earlier && !message.contains(".partial"), "{message}");
        }
        assert_eq!(scratch.names("a").len(), 2);
    }

    /// Starts a job that takes many seconds, and waits until it has written a frame.
    fn start_long_job(scratch: &Scratch, wrapper: &str) -> Child {
        let job = "subtract clip --masks out --sparse out.tif --report out.json --overwrite \
                   --size 970x630 --sample 4 --threads 1";
        let mut command = scratch.program(wrapper, "");
        command.arg(BACKPLATE).args(job.split(' ')).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let has_frame = |name: &String| scratch.path(format!("out/{name}/new/000001.png")).exists();
        while !scratch.names("out").iter().any(has_frame) {
            assert!(child.try_wait().unwrap().is_none(), "the job ended too soon");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        child
    }

    fn send(scratch: &Scratch, signal: &str, child: &Child) {
        let kill = format!("kill -{signal} {}", child.id());
        assert!(scratch.program("sh", "-c").arg(kill).status().unwrap().success());
    }

    #[test]
    fn an_interrupted_or_killed_run_changes_nothing_that_can_be_seen() {
        let scratch = Scratch::new();
        scratch.save_frames("clip", "png", (0..600).map(picture));
        scratch.run("subtract clip --masks out --sparse out.tif --end 2");
        let state = || (scratch.names(""), scratch.names("out"), scratch.read("out.tif"));
        let earlier = state();
        for signal in ["INT", "TERM"] {
            let child = start_long_job(&scratch, "env");
            send(&scratch, signal, &child);
            assert_mentions(&messages(child.wait_with_output().unwrap(), 1), &["cancelled"]);
            assert!(state() == earlier, "{signal}");
        }

        let mut child = start_long_job(&scratch, "env");
        child.kill().and_then(|()| child.wait()).unwrap();
        let mut left = state();
        left.0.retain(|name| !name.starts_with(".backplate-"));
        left.1.retain(|name| !name.starts_with(".backplate-"));
        assert!(left == earlier && state() != earlier);

        // The next run clears what the killed one left.
        scratch.run("subtract clip --masks out --sparse out.tif --end 2 --overwrite");
        assert!(state() == earlier);
    }

    #[test]
    fn a_run_under_nohup_outlives_its_terminal() {
        let scratch = Scratch::new();
        scratch.save_frames("clip", "png", (0..60).map(picture));
        fs::create_dir(scratch.path("out")).unwrap();
        let child = start_long_job(&scratch, "nohup");
        send(&scratch, "HUP", &child);
        messages(child.wait_with_output().unwrap(), 0);
        assert_eq!(scratch.names("out").len(), 60);
    }
}
