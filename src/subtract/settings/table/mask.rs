//! The settings of the mask, with its regions.

use super::{Form, ON_OFF, Setting, or_word, put, some};
use crate::background::Stabilize;
use crate::mask::{Polarity, RegionKind, THRESHOLDS};
use crate::subtract::settings::Camera;
use crate::subtract::settings::geometry::wells;
use crate::subtract::settings::values::{
    PIXELS, Parsed, choice, name_of, number, unless, without_unit,
};

const MASK: &str = "Mask";
const REGIONS: &str = "Regions";

const SHADOWS: &[(&str, bool)] = &[("remove", true), ("keep", false), ("on", true), ("off", false)];
const POLARITIES: &[(&str, Polarity)] =
    &[("both", Polarity::Both), ("darker", Polarity::Darker), ("lighter", Polarity::Lighter)];
const STABILIZING: &[(&str, Stabilize)] =
    &[("auto", Stabilize::Auto), ("on", Stabilize::On), ("off", Stabilize::Off)];
const CAMERAS: &[(&str, Camera)] =
    &[("auto", Camera::Auto), ("static", Camera::Static), ("moving", Camera::Moving)];

fn area(text: &str) -> Parsed<f64> {
    number(without_unit(text, PIXELS), 0.0..=1e9)
}

pub const SETTINGS: &[Setting] = &[
    Setting {
        key: "threshold",
        value_name: "auto|LEVELS",
        group: MASK,
        help: "`auto` finds what stands out from the local noise, however faint. A number is the difference, \
               in 220ths of the scene's contrast, that marks an object; noisy pixels need more",
        form: Form::Text(|s, text| {
            put(&mut s.mask.threshold, unless("auto", text, |text| number(text, THRESHOLDS)))
        }),
        get: |s| or_word(s.mask.threshold, "auto"),
    },
    Setting {
        key: "min-area",
        value_name: "PIXELS",
        group: MASK,
        help: "Drop objects with fewer of the source's pixels",
        form: Form::Text(|s, text| put(&mut s.mask.min_area, unless("none", text, area))),
        get: |s| some(s.mask.min_area),
    },
    Setting {
        key: "max-area",
        value_name: "PIXELS",
        group: MASK,
        help: "Drop objects with more of the source's pixels",
        form: Form::Text(|s, text| put(&mut s.mask.max_area, unless("none", text, area))),
        get: |s| some(s.mask.max_area),
    },
    Setting {
        key: "max-objects",
        value_name: "N",
        group: MASK,
        help: "Keep only the N largest objects of each frame",
        form: Form::Text(|s, text| {
            put(&mut s.mask.max_objects, unless("none", text, |text| number(text, 1..=1_000_000)))
        }),
        get: |s| some(s.mask.max_objects),
    },
    Setting {
        key: "cleanup",
        value_name: "on|off",
        group: MASK,
        help: "Smooth outlines, fill holes and drop specks. Turn it off for objects of a few pixels",
        form: Form::Text(|s, text| put(&mut s.mask.cleanup, choice(text, ON_OFF))),
        get: |s| name_of(s.mask.cleanup, ON_OFF),
    },
    Setting {
        key: "shadows",
        value_name: "remove|keep",
        group: MASK,
        help: "Whether the shadows that objects cast are taken out of the mask",
        form: Form::Text(|s, text| put(&mut s.mask.remove_shadows, choice(text, SHADOWS))),
        get: |s| name_of(s.mask.remove_shadows, SHADOWS),
    },
    Setting {
        key: "polarity",
        value_name: "both|darker|lighter",
        group: MASK,
        help: "Find only objects that are darker, or lighter, than the background",
        form: Form::Text(|s, text| put(&mut s.mask.polarity, choice(text, POLARITIES))),
        get: |s| name_of(s.mask.polarity, POLARITIES),
    },
    Setting {
        key: "stabilize",
        value_name: "auto|on|off",
        group: MASK,
        help: "Follow a shaking camera: in frames that have clearly moved, in all, or in none",
        form: Form::Text(|s, text| put(&mut s.fit.stabilize, choice(text, STABILIZING))),
        get: |s| name_of(s.fit.stabilize, STABILIZING),
    },
    Setting {
        key: "camera",
        value_name: "auto|static|moving",
        group: MASK,
        help: "Whether the camera stands still, or pans, zooms or is carried. `auto` finds out",
        form: Form::Text(|s, text| put(&mut s.fit.camera, choice(text, CAMERAS))),
        get: |s| name_of(s.fit.camera, CAMERAS),
    },
    Setting {
        key: "region",
        value_name: "NAME=X,Y,X,Y,…",
        group: REGIONS,
        help: "Look only inside this polygon, and measure it. Two points make a rectangle, and X,Y,RADIUS \
               a circle. `:N` at the end says that it holds N individuals. Can be repeated",
        form: Form::List(|s, text| s.parse_region(text, RegionKind::Include)),
        get: |s| s.region_texts(RegionKind::Include),
    },
    Setting {
        key: "wells",
        value_name: "ROWSxCOLUMNS=X,Y,X,Y,RADIUS",
        group: REGIONS,
        help: "A grid of circular regions A1, A2, …, from the centres of the first and last well. \
               `:N` at the end says that each holds N individuals",
        form: Form::List(|s, text| {
            wells(text)?.into_iter().try_for_each(|well| s.add_region(well))
        }),
        // They are listed as regions.
        get: |_| Vec::new(),
    },
    Setting {
        key: "zone",
        value_name: "NAME=X,Y,X,Y,…",
        group: REGIONS,
        help: "Measure this region, such as an arena's centre, and go on looking outside it. Can be repeated",
        form: Form::List(|s, text| s.parse_region(text, RegionKind::Zone)),
        get: |s| s.region_texts(RegionKind::Zone),
    },
    Setting {
        key: "exclude",
        value_name: "NAME=X,Y,X,Y,…",
        group: REGIONS,
        help: "Ignore this polygon or circle. Can be repeated",
        form: Form::List(|s, text| s.parse_region(text, RegionKind::Exclude)),
        get: |s| s.region_texts(RegionKind::Exclude),
    },
];
