//! Floors under the F-measure on real footage. Each is 0.01 to 0.02 under the score in the manual,
//! which leaves room for other vector instructions and other decoders.

use std::path::PathBuf;

use serde_json::Value;

use crate::support::Scratch;

/// Every sequence of the set must have a floor.
#[track_caller]
fn assert_floors(set: &str, floors: &[(&str, f64)]) {
    let set = PathBuf::from(std::env::var_os("BACKPLATE_DATA").unwrap()).join(set);
    assert_eq!(set.read_dir().unwrap().count(), floors.len());
    let sequences = floors.iter().map(|(name, _)| set.join(name));
    let output = Scratch::new().backplate("eval --json").args(sequences).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let scores: Value = serde_json::from_slice(&output.stdout).unwrap();
    let too_low = |(at, &(name, floor)): (usize, &(&str, f64))| {
        let score = scores["sequences"][at]["f_measure"].as_f64().unwrap();
        (score < floor).then(|| format!("{name}: {score:.3} is under {floor}"))
    };
    assert_eq!(Vec::from_iter(floors.iter().enumerate().filter_map(too_low)), [""; 0]);
}

#[test]
#[ignore = "needs real footage in BACKPLATE_DATA"]
fn each_ordinary_sequence_holds_its_floor() {
    let floors = [
        ("highway", 0.95),
        ("office", 0.953),
        ("canoe", 0.946),
        ("traffic", 0.84),
        ("CaVignal", 0.966),
        ("IBMtest2", 0.954),
        ("HighwayI", 0.956),
    ];
    assert_floors("labelled", &floors);
}

#[test]
#[cfg(feature = "video")]
#[ignore = "needs real footage in BACKPLATE_DATA"]
fn each_hard_sequence_holds_its_floor() {
    let floors = [
        ("Camouflage", 0.96),
        ("Candela", 0.90),
        ("Foliage", 0.85),
        ("LightSwitch", 0.87),
        ("WavingTrees", 0.93),
        ("birds", 0.70),
        ("bottle", 0.81),
        ("fall", 0.88),
        ("fog", 0.59),
        ("infrared-2", 0.80),
        ("infrared-4", 0.56),
        ("infrared-5", 0.67),
        ("infrared-7-1", 0.79),
        ("ocean", 0.36),
    ];
    assert_floors("hard", &floors);
}

#[test]
#[cfg(feature = "video")]
#[ignore = "needs real footage in BACKPLATE_DATA"]
fn each_moving_sequence_holds_its_floor() {
    let floors = [
        ("camel", 0.91),
        ("car-shadow", 0.88),
        ("cars2", 0.85),
        ("cars5", 0.87),
        ("dog", 0.87),
        ("people1", 0.93),
        ("tennis", 0.85),
        ("zoomInZoomOut", 0.26),
    ];
    assert_floors("moving", &floors);
}

/// The targets are for the mean, as a live score swings with the frames at which fits fall.
#[test]
#[cfg(feature = "video")]
#[ignore = "needs real footage in BACKPLATE_DATA"]
fn live_masks_reach_their_targets() {
    for (set, target) in [("labelled", 0.82), ("hard", 0.60)] {
        let set = PathBuf::from(std::env::var_os("BACKPLATE_DATA").unwrap()).join(set);
        let sequences = set.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let output = Scratch::new().backplate("eval --live --json").args(sequences).output();
        let scores: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        assert!(scores["mean"]["f_measure"].as_f64().unwrap() >= target, "{scores:#}");
    }
}
