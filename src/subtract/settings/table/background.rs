//! The settings of the background, and of the solver that fits it.

use std::path::Path;

use super::{Form, Setting, in_seconds, is_schedule_file, one, or_word, put, some};
use crate::subtract::settings::SampleSize;
use crate::subtract::settings::values::{choice, number, parameter, positive, seconds, unless};

const BACKGROUND: &str = "Background";
const SOLVE: &str = "Solve";

const MAX_RANK: usize = 100;

pub const SETTINGS: &[Setting] = &[
    Setting {
        key: "absorb-after",
        value_name: "TIME|never",
        group: BACKGROUND,
        help: "How long something must stand still to become background",
        form: Form::Text(|s, text| put(&mut s.fit.absorb_after_s, unless("never", text, seconds))),
        get: |s| or_word(s.fit.absorb_after_s.map(in_seconds), "never"),
    },
    Setting {
        key: "window",
        value_name: "TIME|auto",
        group: BACKGROUND,
        help: "The length of a segment, which gets a background of its own. `auto` is 2 minutes, or 1000 frames if they last longer",
        form: Form::Text(|s, text| {
            put(&mut s.fit.segment_s, unless("auto", text, |text| positive(seconds(text)?)))
        }),
        get: |s| or_word(s.fit.segment_s.map(in_seconds), "auto"),
    },
    Setting {
        key: "sample",
        value_name: "N|all|auto",
        group: BACKGROUND,
        help: "Frames in a fit. `auto` is up to 120. `all`, with `window` left at `auto`, solves the whole recording at once",
        form: Form::Text(|s, text| {
            let size = choice(text, &[("auto", SampleSize::Auto), ("all", SampleSize::All)])
                .or_else(|_| number(text, 1..=1_000_000).map(SampleSize::Frames));
            put(&mut s.fit.sample, size.map_err(|advice| format!("{advice}, `all` or `auto`")))
        }),
        get: |s| match s.fit.sample {
            SampleSize::Auto => one("auto"),
            SampleSize::All => one("all"),
            SampleSize::Frames(frames) => one(frames),
        },
    },
    Setting {
        key: "fit-on",
        value_name: "INPUT",
        group: BACKGROUND,
        help: "Learn the background from other footage of the same view, and keep it frozen",
        form: Form::File(|s, path| s.fit.fit_on = Some(path)),
        get: |s| some(s.fit.fit_on.as_deref().map(Path::display)),
    },
    Setting {
        key: "fit-start",
        value_name: "FRAME|TIME",
        group: BACKGROUND,
        help: "Learn the background from here on, and keep it frozen",
        form: Form::Text(|s, text| put(&mut s.fit.fit_start, text.parse().map(Some))),
        get: |s| some(s.fit.fit_start),
    },
    Setting {
        key: "fit-end",
        value_name: "FRAME|TIME",
        group: BACKGROUND,
        help: "Learn the background up to here, and keep it frozen",
        form: Form::Text(|s, text| put(&mut s.fit.fit_end, text.parse().map(Some))),
        get: |s| some(s.fit.fit_end),
    },
    Setting {
        key: "model",
        value_name: "FILE",
        group: BACKGROUND,
        help: "Use a background model that was saved earlier",
        form: Form::File(|s, path| s.fit.model = Some(path)),
        get: |s| some(s.fit.model.as_deref().map(Path::display)),
    },
    Setting {
        key: "solver",
        value_name: "NAME",
        group: SOLVE,
        help: "lrpca, scaledgd, altproj, pcp, robpca or pca",
        form: Form::Text(|s, text| {
            put(&mut s.fit.solver, text.parse().map_err(|error| format!("{error}")))
        }),
        get: |s| one(s.fit.solver),
    },
    Setting {
        key: "rank",
        value_name: "N|auto",
        group: SOLVE,
        help: "The rank of the background. `auto` follows the changes of light in the footage",
        form: Form::Text(|s, text| {
            put(&mut s.fit.rank, unless("auto", text, |text| number(text, 1..=MAX_RANK)))
        }),
        get: |s| or_word(s.fit.rank, "auto"),
    },
    Setting {
        key: "schedule",
        value_name: "NAME|FILE",
        group: SOLVE,
        help: "LRPCA's learned thresholds and steps: a built-in name, or a file from `backplate train`",
        form: Form::File(|s, path| {
            let name = path.to_string_lossy();
            s.fit.schedule =
                if is_schedule_file(&name) { name.into() } else { name.to_lowercase() };
        }),
        get: |s| one(&s.fit.schedule),
    },
    Setting {
        key: "iterations",
        value_name: "N",
        group: SOLVE,
        help: "The most iterations after the solver's start",
        form: Form::Text(|s, text| {
            put(&mut s.fit.iterations, unless("auto", text, |text| number(text, 0..=1_000_000)))
        }),
        get: |s| some(s.fit.iterations),
    },
    Setting {
        key: "tolerance",
        value_name: "T",
        group: SOLVE,
        help: "Stop once the relative change of the background falls below this",
        form: Form::Text(|s, text| {
            put(&mut s.fit.tolerance, unless("auto", text, |text| number(text, 0.0..=1.0)))
        }),
        get: |s| some(s.fit.tolerance),
    },
    Setting {
        key: "param",
        value_name: "KEY=VALUE",
        group: SOLVE,
        help: "A parameter of the solver's own. Can be repeated",
        form: Form::List(|s, text| {
            let (key, value) = parameter(text)?;
            s.fit.params.insert(key, value);
            Ok(())
        }),
        get: |s| s.fit.params.iter().map(|(key, value)| format!("{key}={value}")).collect(),
    },
    Setting {
        key: "plain",
        value_name: "on|off",
        group: SOLVE,
        help: "Only the solver and a threshold: no alignment, no removal of objects before the fit, and no clean-up",
        form: Form::Switch(|s, on| s.fit.plain = on),
        get: |s| one(s.fit.plain),
    },
];
