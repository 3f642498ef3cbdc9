//! Masks of generated scenes, whose truth is known, through the whole pipeline.

mod camera;
mod controls;
mod floors;
mod light;
mod lingering;
mod moving;
mod objects;

use std::ops::Range;

use super::{Backgrounds, Clip, Settings, SplitFrame, Use};
use crate::image::{Grid, RleMask};
use crate::progress::Silent;
use crate::synthetic::scenes::{Actor, Scene, Shape as Figure};

const WIDTH: usize = 160;
const HEIGHT: usize = 120;
const RED: [u8; 3] = [190, 50, 45];

fn scene(frames: usize) -> Scene {
    Scene::empty(WIDTH, HEIGHT, frames, 7)
}

fn person(path: &[(usize, f32, f32)]) -> Actor {
    Actor::new(Figure::Person, [20, 50], RED, path)
}

/// A scene on disk.
struct Filmed {
    folder: tempfile::TempDir,
    truth: Vec<RleMask>,
}

/// Each frame as it was split, beside its true mask.
struct Split<'a> {
    frames: Vec<SplitFrame>,
    truth: &'a [RleMask],
    rank: usize,
}

fn film(scene: &Scene) -> Filmed {
    let folder = tempfile::tempdir().unwrap();
    scene.write(folder.path()).unwrap();
    let truth_of = |number: usize| {
        let mask = image::open(folder.path().join(format!("groundtruth/gt{number:06}.png")));
        let values = mask.unwrap().into_luma8().into_raw();
        RleMask::select(&Grid { width: scene.width, height: scene.height, values }, |level| {
            level > 0
        })
    };
    Filmed { truth: (1..=scene.frames).map(truth_of).collect(), folder }
}

impl Filmed {
    /// `options` are written `key=value key=value`.
    fn open(&self, options: &str) -> (Backgrounds, Settings) {
        let mut settings = Settings::default();
        for (key, value) in options.split_whitespace().map(|it| it.split_once('=').unwrap()) {
            settings.set(key, value).unwrap();
        }
        let clip = Clip::open(&self.folder.path().join("input"), &settings, false).unwrap();
        (Backgrounds::new(&clip, &settings, Use::OnePass, &Silent).unwrap(), settings)
    }

    fn split(&self, options: &str) -> Split<'_> {
        let (backgrounds, settings) = self.open(options);
        let (masker, mut frames) = (backgrounds.masker(&settings.mask), Vec::new());
        let keep = |parts| {
            frames.push(parts);
            Ok(())
        };
        let all = 0..self.truth.len();
        backgrounds.for_each_frame(all, &masker, &Silent, |parts, _| Ok(parts), keep).unwrap();
        Split { frames, truth: &self.truth, rank: backgrounds.fits()[0].summary.rank }
    }
}

impl Split<'_> {
    fn mask(&self, frame: usize) -> &RleMask {
        &self.frames[frame].mask.shape
    }

    /// The smallest share of the true objects that is found in any of the frames.
    fn least_found(&self, frames: Range<usize>) -> f32 {
        let found = |frame: usize| {
            let truth = &self.truth[frame];
            assert!(!truth.is_empty());
            self.mask(frame).intersection(truth).area() as f32 / truth.area() as f32
        };
        frames.map(found).fold(1.0, f32::min)
    }

    /// The largest share of a picture that is flagged more than two pixels from any true object.
    fn most_false(&self) -> f32 {
        let false_area = |frame| self.mask(frame).without(&self.truth[frame].dilated(2)).area();
        let pixels = self.frames[0].frame.planes.format.pixels();
        (0..self.frames.len()).map(false_area).max().unwrap() as f32 / pixels as f32
    }

    fn f_measure(&self, frames: Range<usize>) -> f32 {
        let sum = |area: &dyn Fn(usize) -> usize| frames.clone().map(area).sum::<usize>() as f32;
        let both = sum(&|frame| self.mask(frame).intersection(&self.truth[frame]).area());
        2.0 * both / sum(&|frame| self.mask(frame).area() + self.truth[frame].area())
    }
}

macro_rules! assert_within {
    ($value:expr, $range:expr) => {{
        let value = $value;
        assert!($range.contains(&value), "{} is {value}", stringify!($value));
    }};
}
use assert_within;
