use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use super::User;
use crate::app::preferences::Preferences;
use crate::app::session::{Camera, Pane};
use crate::app::window::Document;
use crate::subtract::Settings;
use crate::synthetic::scenes::{Actor, Scene, Shape};

/// Empty at first, and then a box crosses from left to right.
fn traffic() -> Scene {
    let path = [(30, 12.0, 48.0), (64, 148.0, 48.0)];
    let actors = vec![Actor::new(Shape::Box, [16, 16], [250, 250, 30], &path)];
    Scene { actors, ..Scene::empty(160, 96, 80, 1) }
}

/// Serves the scene in a loop, as a camera's Motion JPEG, to whoever gives ann's password.
fn serve(scene: Scene) -> u16 {
    /// `ann:s3cret`, as HTTP encodes it.
    const CREDENTIALS: &str = "Basic YW5uOnMzY3JldA==";
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let jpeg = |index| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        scene.frame(index).picture.write_to(&mut bytes, image::ImageFormat::Jpeg).unwrap();
        bytes.into_inner()
    };
    let pictures = Vec::from_iter((0..80).map(jpeg));
    let answer = move |mut client: std::net::TcpStream| -> std::io::Result<()> {
        let lines = BufReader::new(&client).lines().map_while(Result::ok);
        if !String::from_iter(lines.take_while(|line| !line.is_empty())).contains(CREDENTIALS) {
            let challenge = "WWW-Authenticate: Basic realm=\"door\"\r\nConnection: close";
            return write!(client, "HTTP/1.1 401 Unauthorized\r\n{challenge}\r\n\r\n");
        }
        write!(
            client,
            "HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=x\r\n\r\n"
        )?;
        pictures.iter().cycle().try_for_each(|picture| {
            std::thread::sleep(Duration::from_millis(40));
            write!(
                client,
                "--x\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n",
                picture.len()
            )?;
            client.write_all(&[&picture[..], b"\r\n"].concat())
        })
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(|client| _ = answer(client)));
    port
}

impl User {
    fn open_camera(&mut self, source: &str) {
        self.press(Modifiers::COMMAND, Key::K);
        self.enter("Source", source);
    }

    fn watching() -> Self {
        let mut user = Self::with(&Scene::empty(32, 32, 1, 1), [1440.0, 1200.0]);
        user.open_camera(&format!("http://ann:s3cret@127.0.0.1:{}/door", serve(traffic())));
        user.wait_until(|user| user.camera().shown().is_some_and(|it| it.tiles.len() == 3));
        user
    }

    fn camera(&self) -> &Camera {
        let Document::Camera(view) = &self.window().document else { panic!("no camera is open") };
        &view.camera
    }

    /// Whether any label or field has the text, or the preferences once they are saved.
    fn can_find(&self, text: &str) -> bool {
        let preferences = toml::to_string(&self.window().shell.preferences).unwrap();
        format!("{:#?}{preferences}", self.harness.root()).contains(text)
    }
}

#[test]
fn a_camera_is_shown_tuned_and_counted_and_its_password_is_kept_nowhere() {
    let mut user = User::watching();
    assert!(user.camera().shown().unwrap().tile(Pane::Background).is_some());
    user.wait_for(" frames a second  ·  delay ");
    user.draw(Key::D, (80.0, 2.0), (80.0, 94.0));
    user.wait_until(|user| user.camera().latest.counts.first().is_some_and(|it| it[1] > 0));
    assert!(user.sees("0 left, "));

    user.click("Tune");
    user.slide("Min area", 5000.0);
    // The box is in view for part of any 80 frames.
    let frames = |user: &User| user.camera().latest.figures.frames;
    let (start, since_s) = (frames(&user), user.camera().time_s() + 1.0);
    user.wait_until(|user| frames(user) > start + 110);
    let activity = &user.camera().latest.activity;
    assert!(activity.iter().any(|it| it.1 > 0.01));
    assert!(activity.iter().all(|&(time_s, share)| time_s < since_s || share == 0.0));

    user.wait_until(|user| Preferences::load(&user.path("home")).unwrap().camera.contains("ann@"));
    user.press(Modifiers::COMMAND, Key::K);
    assert!(user.can_find("ann@127.0.0.1") && !user.can_find("s3cret"));
}

#[test]
fn a_recording_holds_the_crossings_that_were_counted_on_screen() {
    let mut user = User::watching();
    user.draw(Key::D, (80.0, 2.0), (80.0, 94.0));
    user.click("Record…");
    for output in ["Crossings", "Report"] {
        user.harness.get_by_role_and_label(Role::CheckBox, output).click_accesskit();
    }
    user.enter("Folder", user.path("out"));
    user.wait_for("Stop recording");
    // The counts on screen start from zero with the frame that made the files.
    user.wait_until(|user| user.path("out/crossings.csv").exists());
    let frames = user.camera().latest.figures.frames;
    user.wait_until(|user| user.camera().latest.figures.frames > frames + 1);
    let counted = |user: &User| user.camera().latest.counts[0][1];
    user.wait_until(|user| counted(user) > 0 && user.sees("0 objects"));
    let before = counted(&user);
    user.click("Stop recording");
    user.wait_for("Recorded ");
    // The camera goes on meanwhile, and on a busy machine the box may come round again.
    let rows = user.table("crossings.csv");
    let rightwards = rows.iter().filter(|row| row[2] == "line1" && row[4] == "right").count();
    assert!((before..=counted(&user) + 1).contains(&rightwards), "{rows:?}");
    let report = std::fs::read_to_string(user.path("out/report.json")).unwrap();
    assert!(report.contains("ann@127.0.0.1") && !report.contains("s3cret"));

    // The next one is offered a new folder, and closing the camera keeps it whole.
    user.click("Record…");
    user.key(Key::Enter);
    user.wait_until(|user| user.path("out-2/events.csv").exists());
    user.press(Modifiers::COMMAND, Key::W);
    user.wait_until(|user| user.path("out-2/report.json").exists());
    user.open(&user.path("out/frames.mp4"));
    user.wait_for_result();
}

#[test]
fn a_recordings_settings_do_not_end_a_camera() {
    let mut user = User::watching();
    let text = "threshold = 30\nend = 2\nfit-start = 2\nswap = '3=1,2'";
    std::fs::write(user.path("clip.toml"), text).unwrap();
    user.open(&user.path("clip.toml"));
    user.wait_for("without a recording's marks");
    let Settings { mask, end, fit, results, .. } = &user.camera().history.settings;
    assert_eq!(mask.threshold, Some(30.0));
    assert!(end.is_none() && fit.fit_start.is_none() && results.swaps.is_empty());
    let frames = user.camera().latest.figures.frames;
    user.wait_until(|user| user.camera().latest.figures.frames > frames + 5);
}

#[test]
fn a_wrong_password_or_address_is_explained_and_not_repeated() {
    let mut user = User::with(&Scene::empty(32, 32, 1, 1), [1440.0, 1200.0]);
    let port = serve(traffic());
    // As a path, it only fills in the dialog.
    user.open(format!("ftp://ann:wr0ng@127.0.0.1:{port}/door").as_ref());
    user.key(Key::Enter);
    assert!(user.sees("give an address that starts with") && !user.sees("wr0ng"));
    user.enter("Source", format!("http://ann:wr0ng@127.0.0.1:{port}/door"));
    user.wait_for("The source has failed");
    assert!(user.sees("Open again") && user.can_find("ann@127.0.0.1") && !user.can_find("wr0ng"));
}

#[test]
fn a_file_plays_as_a_camera_to_its_end() {
    let mut user = User::with(&Scene::empty(160, 96, 10, 1), [1024.0, 640.0]);
    user.open_camera(user.path("clip/input").to_str().unwrap());
    user.wait_for("The source has ended");
    let figures = user.camera().latest.figures;
    assert_eq!(figures.frames + figures.dropped, 10);
}
