//! The settings of tracks, counts, summaries and events.

use super::{Form, Setting, in_seconds, one, put, some};
use crate::subtract::settings::geometry::{individuals, line_text, scale, swap_text};
use crate::subtract::settings::values::{duration, positive, unless};

const RESULTS: &str = "Results";

pub const SETTINGS: &[Setting] = &[
    Setting {
        key: "individuals",
        value_name: "N",
        group: RESULTS,
        help: "Exactly N are in view throughout, so there are N tracks. A region or a well can have its own count",
        form: Form::Text(|s, text| {
            put(&mut s.results.individuals, unless("auto", text, individuals))
        }),
        get: |s| some(s.results.individuals),
    },
    Setting {
        key: "line",
        value_name: "NAME=X1,Y1,X2,Y2",
        group: RESULTS,
        help: "Count the tracks that cross this line, in each direction. Can be repeated",
        form: Form::List(|s, text| s.parse_line(text)),
        get: |s| s.results.lines.iter().map(line_text).collect(),
    },
    Setting {
        key: "scale",
        value_name: "100px=20cm",
        group: RESULTS,
        help: "Give distances, areas and speeds in a real unit",
        form: Form::Text(|s, text| put(&mut s.results.scale, unless("none", text, scale))),
        get: |s| some(s.results.scale.as_ref()),
    },
    Setting {
        key: "bin",
        value_name: "TIME",
        group: RESULTS,
        help: "Give the summary for each stretch of this length",
        form: Form::Text(|s, text| {
            put(&mut s.results.bin_s, unless("none", text, |text| positive(duration(text)?)))
        }),
        get: |s| some(s.results.bin_s.map(in_seconds)),
    },
    Setting {
        key: "rest-min",
        value_name: "TIME",
        group: RESULTS,
        help: "How long a track must stay in one place to be at rest",
        form: Form::Text(|s, text| {
            put(&mut s.results.rest_min_s, duration(text).and_then(positive))
        }),
        get: |s| one(in_seconds(s.results.rest_min_s)),
    },
    Setting {
        key: "swap",
        value_name: "FRAME=TRACK,TRACK",
        group: RESULTS,
        help: "From this frame on, exchange the numbers of two tracks. FRAME=X,Y,X,Y names them by their \
               places in that frame, and FRAME=TRACK,new cuts a track in two. Can be repeated",
        form: Form::List(|s, text| s.parse_swap(text)),
        get: |s| s.results.swaps.iter().map(swap_text).collect(),
    },
    Setting {
        key: "event-gap",
        value_name: "TIME",
        group: RESULTS,
        help: "The longest pause that does not end an event",
        form: Form::Text(|s, text| put(&mut s.results.events.gap_s, duration(text))),
        get: |s| one(in_seconds(s.results.events.gap_s)),
    },
    Setting {
        key: "event-min",
        value_name: "TIME",
        group: RESULTS,
        help: "Drop events that are shorter, before padding",
        form: Form::Text(|s, text| put(&mut s.results.events.min_s, duration(text))),
        get: |s| one(in_seconds(s.results.events.min_s)),
    },
    Setting {
        key: "event-pad",
        value_name: "TIME",
        group: RESULTS,
        help: "Add this time to both ends of each event. Events that then overlap become one",
        form: Form::Text(|s, text| put(&mut s.results.events.pad_s, duration(text))),
        get: |s| one(in_seconds(s.results.events.pad_s)),
    },
];
