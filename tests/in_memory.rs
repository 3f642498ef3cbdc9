//! The library on pixels in memory.

use backplate::{
    Background, BackgroundError, BackgroundSettings, FrameError, FrameView, MaskError,
    MaskSettings, ModelFileError, Output, Pixels, Recording, Region, RegionKind, Rows, Settings,
    Silent, Subtraction, YuvCoding,
};

const WIDTH: usize = 97;
const HEIGHT: usize = 63;
const FRAMES: usize = 20;

fn wall(at: usize) -> u8 {
    60 + (at % WIDTH % 20 + at / WIDTH) as u8
}

/// A square of 12×12 pixels that moves 4 pixels a frame.
fn grey(step: usize) -> Vec<u8> {
    let is_square =
        |x: usize, y: usize| (4 * step..4 * step + 12).contains(&x) && (20..32).contains(&y);
    let level = |at| if is_square(at % WIDTH, at / WIDTH) { 240 } else { wall(at) };
    (0..WIDTH * HEIGHT).map(level).collect()
}

fn rgb(step: usize) -> Vec<u8> {
    grey(step).into_iter().flat_map(|level| [level, level / 2, 90]).collect()
}

fn fit<'a>(frames: impl Iterator<Item = Result<FrameView<'a>, FrameError>>) -> Background {
    let frames: Vec<_> = frames.map(Result::unwrap).collect();
    Background::fit(&frames, &BackgroundSettings::default(), &Silent).unwrap()
}

fn grey_background() -> Background {
    let pixels: Vec<_> = (0..FRAMES).map(grey).collect();
    fit(pixels.iter().map(|frame| FrameView::grey(frame, WIDTH, HEIGHT)))
}

fn mask_of(background: &Background, frame: Result<FrameView, FrameError>) -> backplate::Mask {
    background.split(&frame.unwrap()).unwrap().mask(&MaskSettings::default()).unwrap()
}

#[track_caller]
fn assert_finds_square(background: &Background, frame: Result<FrameView, FrameError>, step: usize) {
    let objects = mask_of(background, frame).objects();
    let boxes: Vec<_> = objects.iter().map(|it| (it.x, it.y, it.width, it.height)).collect();
    assert_eq!(boxes, [(4 * step, 20, 12, 12)]);
    assert_eq!(objects[0].centroid, (4.0 * step as f64 + 6.0, 26.0));
}

#[test]
fn masks_and_models_equal_those_of_a_subtraction_of_the_same_pixels() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("in")).unwrap();
    let pixels: Vec<_> = (0..FRAMES).map(rgb).collect();
    for (step, frame) in pixels.iter().enumerate() {
        let picture = image::RgbImage::from_raw(WIDTH as u32, HEIGHT as u32, frame.clone());
        picture.unwrap().save(path(&format!("in/{step}.png"))).unwrap();
    }
    let job =
        Subtraction::new(path("in"), Settings::default()).output(Output::Masks, path("masks"));
    job.output(Output::SaveModel, path("theirs")).run(&Silent).unwrap();

    fit(pixels.iter().map(|frame| FrameView::rgb(frame, WIDTH, HEIGHT)))
        .save(path("ours"))
        .unwrap();
    assert!(std::fs::read(path("ours")).unwrap() == std::fs::read(path("theirs")).unwrap());
    let background = Background::load(path("ours")).unwrap();
    for (step, frame) in pixels.iter().enumerate() {
        let written = image::open(path(&format!("masks/{step}.png"))).unwrap().into_bytes();
        assert!(written.contains(&255));
        assert!(mask_of(&background, FrameView::rgb(frame, WIDTH, HEIGHT)).to_bytes() == written);
    }
}

#[test]
fn a_recording_of_several_segments_has_the_masks_of_a_subtraction() {
    const LONG: usize = 150;
    let dimming = |step: usize| {
        let dim = move |level: u8| (usize::from(level) * (300 - step) / 300) as u8;
        Vec::from_iter(rgb(step % FRAMES).into_iter().map(dim))
    };
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str, step: usize| folder.path().join(format!("{name}/{step}.png"));
    std::fs::create_dir(folder.path().join("in")).unwrap();
    for step in 0..LONG {
        let picture = image::RgbImage::from_raw(WIDTH as u32, HEIGHT as u32, dimming(step));
        picture.unwrap().save(path("in", step)).unwrap();
    }
    let mut settings = Settings::default();
    for (key, value) in [("window", "2s"), ("size", "80x50"), ("start", "5"), ("threshold", "1")] {
        settings.set(key, value).unwrap();
    }
    let job = Subtraction::new(folder.path().join("in"), settings.clone());
    job.output(Output::Masks, folder.path().join("masks")).run(&Silent).unwrap();

    let read = move |step| std::io::Result::Ok(Pixels::Rgb8(dimming(step)));
    let mut steps = Vec::new();
    let compare = |step, mask: &backplate::Mask| {
        let written = image::open(path("masks", step)).unwrap().into_bytes();
        assert!(written.contains(&255) && mask.to_bytes() == written);
        steps.push(step);
    };
    Recording::new(LONG, (WIDTH, HEIGHT), read).masks(&settings, &Silent, compare).unwrap();
    assert_eq!(steps, Vec::from_iter(4..LONG));
}

#[test]
fn a_recording_names_the_frame_that_is_wrong() {
    let refusal = |count, odd_one: Result<Pixels, &'static str>| {
        let read =
            move |step| if step == 6 { odd_one.clone() } else { Ok(Pixels::Grey8(grey(step))) };
        let recording = Recording::new(count, (WIDTH, HEIGHT), read);
        recording.masks(&Settings::default(), &Silent, |_, _| {}).unwrap_err().to_string()
    };
    assert_eq!(refusal(9, Err("unplugged")), "cannot read the recording: frame 7: unplugged");
    assert!(refusal(9, Ok(Pixels::Grey8(vec![0; 5]))).contains("frame 7: a plane has 5 samples"));
    assert!(refusal(9, Ok(Pixels::Rgb8(rgb(0)))).contains("frame 7: it has another kind of pixel"));
    assert!(refusal(0, Err("")).contains("it has 0 frames"));
}

#[test]
fn the_plate_is_the_empty_scene() {
    let Pixels::Grey8(plate) = grey_background().plate() else { panic!("the frames were grey") };
    assert_eq!(plate.len(), WIDTH * HEIGHT);
    assert!(plate.iter().enumerate().all(|(at, level)| level.abs_diff(wall(at)) <= 1));
}

#[test]
fn padding_is_passed_over() {
    let frame = grey(7);
    let padded = Vec::from_iter(frame.chunks(WIDTH)).join(&[255; 31][..]);
    let view = FrameView::grey(Rows::with_stride(&padded, WIDTH + 31), WIDTH, HEIGHT);
    assert_finds_square(&grey_background(), view, 7);
}

#[test]
fn deep_yuv_is_split() {
    let deep = |step| grey(step).into_iter().map(|level| u16::from(level) << 8).collect();
    let lumas: Vec<Vec<u16>> = (0..FRAMES).map(deep).collect();
    let chroma = vec![1_u16 << 15; WIDTH.div_ceil(2) * HEIGHT.div_ceil(2)];
    let view =
        |luma| FrameView::yuv420([luma, &chroma, &chroma], WIDTH, HEIGHT, YuvCoding::default());
    let background = fit(lumas.iter().map(view));
    assert_finds_square(&background, view(&lumas[5]), 5);
    assert!(matches!(background.plate(), Pixels::Rgb16(_)));
}

#[test]
fn settings_and_regions_filter_the_objects() {
    let split =
        grey_background().split(&FrameView::grey(&grey(5), WIDTH, HEIGHT).unwrap()).unwrap();
    let mut settings = MaskSettings::default();
    let left = [[0.0, 0.0], [26.0, 0.0], [26.0, 63.0], [0.0, 63.0]];
    settings.regions.push(Region::polygon("left", RegionKind::Exclude, &left));
    assert_eq!(split.mask(&settings).unwrap().objects()[0].area, 6 * 12);
    settings.min_area = Some(100.0);
    assert_eq!(split.mask(&settings).unwrap().objects(), []);
    settings.min_area = Some(-1.0);
    assert_eq!(split.mask(&settings), Err(MaskError::Area(-1.0)));
}

#[test]
fn pixels_that_make_no_frame_are_refused_by_cause() {
    let bytes = vec![0_u8; 24];
    let refusal = |rows: Rows, width, height| FrameView::grey(rows, width, height).unwrap_err();
    let strided = |stride| Rows::with_stride(&bytes, stride);
    assert_eq!(refusal((&bytes).into(), 0, 4), FrameError::Size { width: 0, height: 4 });
    assert_eq!(refusal((&bytes).into(), 4, 2), FrameError::Length { found: 24, needed: 8 });
    assert_eq!(refusal(strided(3), 4, 2), FrameError::Stride { stride: 3, row: 4 });
    assert_eq!(
        refusal(strided(usize::MAX), 4, 3),
        FrameError::Length { found: 24, needed: usize::MAX }
    );
    let deep = vec![0_u16; 6];
    let planes = [Rows::from(&bytes), Rows::from(&deep), Rows::from(&deep)];
    let mixed = FrameView::yuv420(planes, 6, 4, YuvCoding::default());
    assert_eq!(mixed.unwrap_err(), FrameError::MixedDepths);
}

#[test]
fn frames_and_files_of_another_kind_are_refused_by_cause() {
    let background = grey_background();
    let split = |frame: Result<FrameView, _>| background.split(&frame.unwrap()).unwrap_err();
    let turned = split(FrameView::grey(&grey(0), HEIGHT, WIDTH));
    assert!(matches!(turned, BackgroundError::OtherSize { found: (HEIGHT, WIDTH), .. }));
    let deep = split(FrameView::grey(&vec![0_u16; WIDTH * HEIGHT], WIDTH, HEIGHT));
    assert!(matches!(deep, BackgroundError::OtherDepth { expected: 8, found: 16 }));
    let none = Background::fit(&[], &BackgroundSettings::default(), &Silent);
    assert!(matches!(none, Err(BackgroundError::NoFrames)));
    assert!(matches!(Background::load("Cargo.toml"), Err(ModelFileError::NotAModel)));
}

#[test]
fn the_first_releases_model_loads() {
    assert!(Background::load("tests/fixtures/background-v1.model").unwrap().rank() >= 1);
}
