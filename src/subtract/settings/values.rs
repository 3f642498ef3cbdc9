//! The values of settings, as people type them. An `Err` says what to give instead.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

pub type Parsed<T> = Result<T, String>;

pub const PIXELS: &[&str] = &["px", "px²", "pixel", "pixels"];
pub const TIMES_SIGNS: [char; 4] = ['x', 'X', '×', '*'];
/// The spellings of each unit, and its length in seconds.
const TIME_UNITS: [(&[&str], f64); 4] = [
    (&["ms"], 1e-3),
    (&["s", "sec", "secs", "second", "seconds"], 1.0),
    (&["m", "min", "mins", "minute", "minutes"], 60.0),
    (&["h", "hr", "hrs", "hour", "hours"], 3600.0),
];
const SECONDS: RangeInclusive<f64> = 0.0..=1e9;

/// A place in a recording.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Position {
    /// Counting from 1.
    Frame(usize),
    Seconds(f64),
}

impl FromStr for Position {
    type Err = String;

    fn from_str(text: &str) -> Parsed<Self> {
        match text.parse::<f64>() {
            Ok(_) => text.parse().ok().filter(|&frame| frame > 0).map(Self::Frame),
            Err(_) => seconds(text).ok().map(Self::Seconds),
        }
        .ok_or_else(|| "give a frame number from 1, or a time such as 12.5s or 00:01:30".into())
    }
}

impl Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frame(frame) => write!(out, "{frame}"),
            Self::Seconds(seconds) => write!(out, "{seconds}s"),
        }
    }
}

/// How many frames a fit sees.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SampleSize {
    Auto,
    Frames(usize),
    All,
}

pub fn number<T: FromStr + PartialOrd + Display>(
    text: &str,
    range: RangeInclusive<T>,
) -> Parsed<T> {
    let value = text.parse().ok().filter(|value| range.contains(value));
    let kind = if "0.5".parse::<T>().is_ok() { "number" } else { "whole number" };
    value.ok_or_else(|| format!("give a {kind} from {} to {}", range.start(), range.end()))
}

/// Parses a value that is no list, so that a comma between digits is a decimal comma. One that may
/// separate thousands, as in `1,500`, is ambiguous and is left for `parse` to refuse.
pub fn with_decimal_commas<T>(text: &str, parse: impl FnOnce(&str) -> Parsed<T>) -> Parsed<T> {
    let is_other = |letter: char| !letter.is_ascii_digit();
    let is_decimal_comma = |at: usize| {
        let whole = text[..at].rsplit(is_other).next().unwrap_or_default();
        let decimals = text[at + 1..].split(is_other).next().unwrap_or_default();
        let may_be_thousands = decimals.len() == 3 && !whole.starts_with('0');
        !whole.is_empty() && !decimals.is_empty() && !may_be_thousands
    };
    let pointed = |(at, letter)| if letter == ',' && is_decimal_comma(at) { '.' } else { letter };
    let text = String::from_iter(text.char_indices().map(pointed));
    let hint =
        if text.contains(',') { "; write numbers with no comma, as 1500 or 1.5" } else { "" };
    parse(text.trim()).map_err(|advice| advice + hint)
}

/// The text without its unit, if that is one of `units` in any letter case.
pub fn without_unit<'a>(text: &'a str, units: &[&str]) -> &'a str {
    let amount = text.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == '²');
    let unit = text[amount.len()..].to_lowercase();
    if units.contains(&unit.as_str()) { amount.trim_end() } else { text }
}

/// A solver's parameter, as `KEY=NUMBER`. The key is spelled as freely as a setting's.
pub fn parameter(text: &str) -> Parsed<(String, f64)> {
    with_decimal_commas(text, |text| {
        let pair = text.split_once('=').and_then(|(key, value)| {
            let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite())?;
            Some((key.trim().to_lowercase().replace('_', "-"), value))
        });
        pair.ok_or_else(|| "give KEY=NUMBER".into())
    })
}

/// `None` for `word`, and otherwise what `parse` makes of the text.
pub fn unless<T>(word: &str, text: &str, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
    if text.eq_ignore_ascii_case(word) {
        return Ok(None);
    }
    parse(text).map(Some).map_err(|advice| format!("{advice}, or `{word}`"))
}

/// One of `choices`. `true`, `yes`, `false`, `no` and `none` stand for `on` and `off`.
pub fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Parsed<T> {
    let word = match text.to_lowercase().as_str() {
        "true" | "yes" => "on".to_owned(),
        "false" | "no" | "none" => "off".to_owned(),
        word => word.to_owned(),
    };
    choices.iter().find(|(name, _)| *name == word).map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        format!("choose from {}", names.join(", "))
    })
}

pub fn name_of<T: PartialEq>(value: T, choices: &[(&str, T)]) -> Vec<String> {
    choices
        .iter()
        .find(|(_, choice)| *choice == value)
        .map(|(name, _)| name.to_string())
        .into_iter()
        .collect()
}

/// A length of time, which needs its unit: a bare number could be frames or seconds.
pub fn seconds(text: &str) -> Parsed<f64> {
    let parts: Vec<&str> = text.split(':').collect();
    let value = match parts.len() {
        1 => amount_of_time(text).filter(|&zero| zero == 0.0).or_else(|| sum_of_times(text)),
        2 | 3 => parts.iter().try_fold(0.0, |sum, part| Some(sum * 60.0 + amount_of_time(part)?)),
        _ => None,
    };
    let value = value.filter(|value| SECONDS.contains(value));
    value.ok_or_else(|| "give a time with its unit, such as 90s, 2min, 1.5h or 00:01:30".into())
}

fn amount_of_time(text: &str) -> Option<f64> {
    number(text.trim(), SECONDS).ok()
}

/// The seconds in `2 minutes`, or in `00h14m07s` as the names of event clips have it.
fn sum_of_times(text: &str) -> Option<f64> {
    let text = text.to_lowercase();
    let (mut rest, mut sum) = (text.as_str(), 0.0);
    loop {
        // No unit starts with the `e` of an exponent.
        let unit_start = rest.find(|letter: char| letter.is_alphabetic() && letter != 'e')?;
        let (amount, from_unit) = rest.split_at(unit_start);
        rest = from_unit.trim_start_matches(char::is_alphabetic);
        let unit = &from_unit[..from_unit.len() - rest.len()];
        let (_, unit_s) = TIME_UNITS.iter().find(|(names, _)| names.contains(&unit))?;
        sum += amount_of_time(amount)? * unit_s;
        if rest.trim().is_empty() {
            return Some(sum);
        }
    }
}

/// A length of time in a result, where a bare number is seconds.
pub fn duration(text: &str) -> Parsed<f64> {
    number(text, SECONDS).or_else(|_| seconds(text))
}

pub fn positive(time_s: f64) -> Parsed<f64> {
    if time_s < 1e-3 { Err("give a time above zero".into()) } else { Ok(time_s) }
}

/// A time as H:MM:SS.ss, which `--start` and `--end` accept.
pub fn clock(time_s: f64) -> String {
    let hundredths = (time_s * 100.0).round() as u64;
    let (minutes, rest) = (hundredths / 6000, hundredths % 6000);
    format!("{}:{:02}:{:02}.{:02}", minutes / 60, minutes % 60, rest / 100, rest % 100)
}

pub fn picture_size(text: &str) -> Parsed<(usize, usize)> {
    let side = |text: &str| number(text.trim(), 1..=32_768).ok();
    let sides = without_unit(text, PIXELS).split_once(TIMES_SIGNS);
    let size = sides.and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| "give width and height in pixels, such as 640x360".into())
}

pub fn frame_rate(text: &str) -> Parsed<f64> {
    let text = without_unit(text, &["fps", "hz"]);
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let rate =
        above.trim().parse::<f64>().and_then(|above| Ok(above / below.trim().parse::<f64>()?));
    let rate = rate.ok().filter(|rate| (1e-6..=1e9).contains(rate));
    rate.ok_or_else(|| "give frames a second, such as 25, 0.5 or 30000/1001".into())
}

pub fn memory(text: &str) -> Parsed<u64> {
    let bytes = parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .ok()
        .filter(|&bytes| bytes >= 1 << 20);
    bytes.ok_or_else(|| "give a size of 1MiB or more with its unit, such as 512MiB or 4GiB".into())
}

/// A size, rounded up, in a form that `--memory` accepts.
pub fn size_text(bytes: u64) -> String {
    let mebibytes = bytes.div_ceil(1 << 20);
    if (mebibytes > 0 && mebibytes.is_multiple_of(1024)) || mebibytes > 10 * 1024 {
        format!("{}GiB", mebibytes.div_ceil(1024))
    } else {
        format!("{mebibytes}MiB")
    }
}
