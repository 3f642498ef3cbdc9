use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn parse(text: &str) -> Result<Settings, SettingsError> {
    Settings::default().with_toml(text, Path::new("/data"))
}

const SECOND_FORMAT: &str = "threshold 12.5|min-area 9|max-area 9000|max-objects 2|cleanup off|shadows keep|polarity darker|\
        stabilize off|region -a=b c=1,2,30,40|exclude clock=0,0,9,0,4.5,7|event-gap 2s|absorb-after never|window 30s|\
        sample all|fit-on /data/empty.mp4|fit-start 3|fit-end 4.5s|model /data/x.model|solver lrpca|rank 3|\
        schedule /data/own.toml|iterations 7|tolerance 0.00001|param floor=2|plain on|start 00:01:30|end 9000|\
        grey on|size 320x200|fps 30000/1001|channel 2|slice 3|memory 512MiB";
const THIRD_FORMAT: &str = "camera static|wells 1x2=20,20,60,20,15:1|zone centre=50,50,10.5|individuals 3|\
        line gate=0,10,100,12.5|scale 100px=20cm|bin 1min|rest-min 2s|swap 40=1,2,30,40|event-min 1s|event-pad 0.5|every 5";

fn settings_of(pairs: &str) -> Settings {
    let mut settings = Settings::default();
    for pair in pairs.split('|') {
        let (key, value) = pair.split_once(' ').unwrap();
        settings.set(key, value).unwrap();
    }
    settings
}

fn unusual() -> Settings {
    let pairs = format!("{SECOND_FORMAT}|{THIRD_FORMAT}");
    assert_eq!(pairs.split('|').count(), SETTINGS.len());
    settings_of(&pairs)
}

#[test]
fn every_setting_survives_the_file() {
    for settings in [Settings::default(), unusual()] {
        assert_eq!(parse(&settings.to_toml()).unwrap(), settings);
    }
}

#[test]
fn the_first_format_still_opens() {
    let text = include_str!("../../../tests/fixtures/settings-v1.toml");
    let mut expected = settings_of(SECOND_FORMAT);
    (expected.input.channel, expected.input.slice) = (None, None);
    assert_eq!(parse(text).unwrap(), expected);
}

#[test]
fn the_second_format_opens() {
    let text = include_str!("../../../tests/fixtures/settings-v2.toml");
    assert_eq!(parse(text).unwrap(), settings_of(SECOND_FORMAT));
}

#[test]
fn the_third_format_opens() {
    let text = include_str!("../../../tests/fixtures/settings-v3.toml");
    assert_eq!(parse(text).unwrap(), settings_of(THIRD_FORMAT));
}

#[test]
fn wells_are_named_by_row_and_column_even_on_a_plate_that_lies_askew() {
    let wells = |text: &str| settings_of(text).region_texts(crate::mask::RegionKind::Include);
    assert_eq!(
        wells("wells 2x2=10,10,50,30,8:1"),
        ["A1=10,10,8:1", "A2=50,10,8:1", "B1=10,30,8:1", "B2=50,30,8:1"]
    );
    assert_eq!(wells("wells 2x3=10,10,50,14,48,34,8")[4], "B2=28,32,8");
    assert_eq!(wells("wells 32x48=0,0,470,310,4")[1535], "AF48=470,310,4");
}

#[test]
fn values_are_read_as_people_type_them() {
    for (key, typed, expected) in [
        ("scale", "20 cm = 100 PX", "100px=20cm"),
        ("scale", "100 px = 20,5 cm", "100px=20.5cm"),
        ("threshold", " 12,5 ", "12.5"),
        ("tolerance", "0,001", "0.001"),
        ("min-area", "40 px²", "40"),
        ("event-gap", "1", "1s"),
        ("absorb-after", "0", "0s"),
        ("absorb-after", "1e3s", "1000s"),
        ("absorb-after", "1,5h", "5400s"),
        ("absorb-after", "1 Hour 2 minutes", "3720s"),
        ("start", "00h14m07s", "847s"),
        ("start", "00:01:02,5", "62.5s"),
        ("size", "640*360 px", "640x360"),
        ("fps", "29,97 fps", "29.97"),
        ("memory", "1,5GB", "1536MiB"),
        ("param", "Noise_Floor = 1,5", "noise-floor=1.5"),
        ("gray", "Yes", "true"),
        ("line", "a = (−1, 2), (30, 40)", "a=-1,2,30,40"),
        ("line", "a=[1,2,30,40]", "a=1,2,30,40"),
        ("region", "a=1,2;30,2;30,40", "a=1,2,30,2,30,40"),
        ("region", "a=1 2, 30 2, 30 40", "a=1,2,30,2,30,40"),
        ("zone", "a=160,120 50", "a=160,120,50"),
    ] {
        let mut settings = Settings::default();
        settings.set(key, typed).unwrap();
        assert_eq!((Setting::find(key).unwrap().get)(&settings), [expected], "{typed}");
    }
}

#[test]
fn ambiguous_and_incomplete_values_are_refused() {
    for (key, typed, expected) in [
        ("min-area", "1,500", "with no comma, as 1500 or 1.5"),
        ("scale", "100px=1,000mm", "with no comma"),
        ("region", "a=10,5;20;30;40,5", "may be a decimal comma"),
        ("region", "a=10,,20,30", "polygon's corners"),
        ("absorb-after", "1h30", "with its unit"),
        ("absorb-after", "", "with its unit"),
        ("absorb-after", "1e9h", "with its unit"),
        ("min-area", "40cm", "give a number"),
    ] {
        let message = Settings::default().set(key, typed).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn only_changes_become_flags() {
    let settings =
        parse("threshold = 'auto'\nrank = 3\ngrey = true\nregion = '-x=1,2,3,4,5,0'").unwrap();
    assert_eq!(settings.to_arguments(), ["--region=-x=1,2,3,4,5,0", "--rank", "3", "--grey"]);
}

#[test]
fn a_file_as_people_type_it_means_the_same() {
    let typed = "\u{feff}# mine\r\nversion = '1'\r\n\r\nMin_Area = '9'\r\nPOLARITY = 'Darker'\r\ncleanup = false\r\nstart = 00:01:30\r\nmodel = 'x.model'\r\n[param]\r\nmax_pace = '0,5'";
    let clean = "min-area = 9\npolarity = 'darker'\ncleanup = 'off'\nstart = '90s'\nmodel = '/data/x.model'\nparam = 'max-pace=0.5'";
    assert_eq!(parse(typed).unwrap(), parse(clean).unwrap());
}

#[test]
fn mistakes_are_named() {
    let twice = "[[region]]\nname = 'a'\npoints = [[0,0],[5,0],[0,5]]\n".repeat(2);
    for (text, expected) in [
        ("treshold = 3", "no setting `treshold`: did you mean `threshold`?"),
        ("threshold = -3", "`threshold` cannot be `-3`: give a number from 0.5 to 255"),
        ("threshold = nan", "`threshold` cannot be"),
        ("rank = 0", "give a whole number from 1 to 100, or `auto`"),
        ("window = 60", "with its unit"),
        ("start = 0", "frame number from 1"),
        ("version = 4\nnovel = 1", "format version 4"),
        ("scale = '100=20'", "such as 100px=20cm"),
        ("scale = '0px=20cm'", "such as 100px=20cm"),
        ("line = 'a=5,5,5,5'", "line `a` has no length"),
        ("line = ['a=0,0,5,5', 'a=1,1,9,9']", "two lines have one name"),
        ("zone = 'a=5,5,0'", "radius above zero"),
        ("exclude = 'a=5,5,3:2'", "cannot hold individuals"),
        ("wells = '100x100=0,0,9,9,1'", "at most 2000 wells"),
        ("swap = '5=2,2'", "two tracks' numbers"),
        ("min-area = 1\nmin_area = 2", "set twice"),
        ("[[region]]\nname = 'a'\npoints = [[1, 2]]", "region `a` has 1 corners"),
        ("[[region]]\nname = 'a'\npionts = []", "pionts"),
        ("version = 3.5", "write `version = 3`"),
        ("rank = 2\nscale = “100px=20cm”", "typographic quotes"),
        ("rank\u{a0}= 2", "no-break space"),
        ("threshold = 12,5", "decimals with a point"),
        (r#"model = "C:\Users\x.model""#, "single quotes"),
        ("[[region]]\nname = 'a'\nrank = 2", "`rank` stands under the heading `region`"),
        ("[mask]\nthreshold = 9", "`threshold` stands under the heading `mask`"),
        (&twice, "two regions have one name"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mutated_file_is_refused_or_saves_as_it_was_read(at in 0_usize..600, cut in 0_usize..4, added in "[-0-9a-z.,=:\"é\\[\n ]{0,4}") {
        let mut text: Vec<char> = unusual().to_toml().chars().collect();
        let at = at % (text.len() - cut);
        text.splice(at..at + cut, added.chars());
        if let Ok(settings) = parse(&String::from_iter(text)) {
            let saved = parse(&settings.to_toml()).unwrap();
            prop_assert_eq!((&saved.mask, saved.start, saved.fit.rank), (&settings.mask, settings.start, settings.fit.rank));
        }
    }
}
