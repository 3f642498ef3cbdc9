//! The settings that say which frames are read and written, and how.

use super::{Form, Setting, one, put, some};
use crate::subtract::settings::values::{
    Parsed, frame_rate, memory, number, picture_size, size_text, unless,
};

const FRAMES: &str = "Frames";

fn plane_number(text: &str) -> Parsed<Option<usize>> {
    unless("none", text, |text| number(text, 1..=1_000_000))
}

pub const SETTINGS: &[Setting] = &[
    Setting {
        key: "start",
        value_name: "FRAME|TIME",
        group: FRAMES,
        help: "The first frame to write: a number from 1, or a time such as 12.5s or 00:01:30",
        form: Form::Text(|s, text| put(&mut s.start, text.parse().map(Some))),
        get: |s| some(s.start),
    },
    Setting {
        key: "end",
        value_name: "FRAME|TIME",
        group: FRAMES,
        help: "The last frame to write",
        form: Form::Text(|s, text| put(&mut s.end, text.parse().map(Some))),
        get: |s| some(s.end),
    },
    Setting {
        key: "every",
        value_name: "N",
        group: FRAMES,
        help: "Write every Nth frame, in the outputs that have a picture or rows for each frame",
        form: Form::Text(|s, text| put(&mut s.every, number(text, 1..=1_000_000_000))),
        get: |s| one(s.every),
    },
    Setting {
        key: "grey",
        value_name: "on|off",
        group: FRAMES,
        help: "Work in grey",
        form: Form::Switch(|s, on| s.input.grey = on),
        get: |s| one(s.input.grey),
    },
    Setting {
        key: "size",
        value_name: "WxH",
        group: FRAMES,
        help: "Work, and write, at this size",
        form: Form::Text(|s, text| put(&mut s.input.size, unless("source", text, picture_size))),
        get: |s| some(s.input.size.map(|(width, height)| format!("{width}x{height}"))),
    },
    Setting {
        key: "fps",
        value_name: "RATE",
        group: FRAMES,
        help: "The frame rate of images, stacks and arrays [default: the stack's own, or 25]",
        form: Form::Text(|s, text| put(&mut s.input.fps, frame_rate(text).map(Some))),
        get: |s| some(s.input.fps),
    },
    Setting {
        key: "channel",
        value_name: "N",
        group: FRAMES,
        help: "The channel to read, from 1, of an image stack that has several",
        form: Form::Text(|s, text| put(&mut s.input.channel, plane_number(text))),
        get: |s| some(s.input.channel),
    },
    Setting {
        key: "slice",
        value_name: "N",
        group: FRAMES,
        help: "The slice (Z) to read, from 1, of an image stack that has several at each time",
        form: Form::Text(|s, text| put(&mut s.input.slice, plane_number(text))),
        get: |s| some(s.input.slice),
    },
    Setting {
        key: "memory",
        value_name: "SIZE",
        group: FRAMES,
        help: "The memory to plan for",
        form: Form::Text(|s, text| put(&mut s.memory, memory(text))),
        get: |s| one(size_text(s.memory)),
    },
];
