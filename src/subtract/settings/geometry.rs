//! What is drawn on the picture, as people type it: regions, wells, lines, the scale and swaps.

use super::Settings;
use super::values::{PIXELS, Parsed, TIMES_SIGNS, number};
use crate::mask::{MAX_INDIVIDUALS, Region, RegionKind};
use crate::objects::{Line, Pair, Scale, Swap};

const MAX_REGIONS: usize = 2000;
const MAX_LINES: usize = 200;
const MAX_SWAPS: usize = 10_000;

impl Settings {
    /// A region of the same name gives way.
    pub(super) fn add_region(&mut self, region: Region) -> Parsed<()> {
        let same = self.mask.regions.iter().position(|other| other.name == region.name);
        add(&mut self.mask.regions, region, same, MAX_REGIONS, "regions")
    }

    pub(super) fn parse_region(&mut self, text: &str, kind: RegionKind) -> Parsed<()> {
        self.add_region(region(text, kind, self.mask.regions.len() + 1)?)
    }

    pub(super) fn region_texts(&self, kind: RegionKind) -> Vec<String> {
        self.mask.regions.iter().filter(|region| region.kind == kind).map(region_text).collect()
    }

    /// A line of the same name gives way.
    pub(super) fn parse_line(&mut self, text: &str) -> Parsed<()> {
        let lines = &mut self.results.lines;
        let line = line(text, lines.len() + 1)?;
        let same = lines.iter().position(|other| other.name == line.name);
        add(lines, line, same, MAX_LINES, "lines")
    }

    /// The same swap again, from a file and a flag say, counts once.
    pub(super) fn parse_swap(&mut self, text: &str) -> Parsed<()> {
        let (swaps, swap) = (&mut self.results.swaps, swap(text)?);
        let same = swaps.iter().position(|other| *other == swap);
        add(swaps, swap, same, MAX_SWAPS, "swaps")
    }
}

fn add<T>(list: &mut Vec<T>, item: T, same: Option<usize>, most: usize, noun: &str) -> Parsed<()> {
    match same {
        Some(same) => list[same] = item,
        None if list.len() >= most => return Err(format!("give at most {most} {noun}")),
        None => list.push(item),
    }
    Ok(())
}

/// The numbers of a list, in which points may stand in brackets. There are none if any part is not
/// a number.
fn numbers(text: &str) -> Parsed<Vec<f64>> {
    let groups = text.split(|letter: char| letter.is_whitespace() || ";()[]".contains(letter));
    let groups = groups.map(|group| group.trim_matches(',')).filter(|group| !group.is_empty());
    let groups: Vec<Vec<&str>> = groups.map(|group| group.split(',').collect()).collect();
    // In `10,5;20;30` a comma does not join each x to its y, so it may be a decimal comma.
    let has_pairs = groups.iter().map(Vec::len).max() == Some(2);
    if has_pairs && groups.iter().rev().skip(1).any(|group| group.len() == 1) {
        return Err("a comma there may be a decimal comma: write decimals with a point, and \
                    separate all numbers by commas"
            .into());
    }
    let finite =
        |part: &str| part.replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite());
    Ok(groups.into_iter().flatten().map(finite).collect::<Option<_>>().unwrap_or_default())
}

fn listed(numbers: impl IntoIterator<Item = f64>) -> String {
    Vec::from_iter(numbers.into_iter().map(|number| number.to_string())).join(",")
}

/// The name before the `=`, or else `noun` with a number, and the rest.
fn named<'a>(text: &'a str, noun: &str, number: usize) -> (String, &'a str) {
    let (name, rest) = text.rsplit_once('=').unwrap_or(("", text));
    (if name.trim().is_empty() { format!("{noun}{number}") } else { name.trim().into() }, rest)
}

pub fn individuals(text: &str) -> Parsed<usize> {
    number(text.trim(), 1..=MAX_INDIVIDUALS)
}

/// The numbers of a shape, and the count of individuals after a colon.
fn numbers_and_count(text: &str) -> Parsed<(Vec<f64>, Option<usize>)> {
    let Some((shape, count)) = text.split_once(':') else { return Ok((numbers(text)?, None)) };
    let count = individuals(count).map_err(|advice| format!("after the colon, {advice}"))?;
    Ok((numbers(shape)?, Some(count)))
}

/// `NAME=X,Y,X,Y,…`, where two points are opposite corners of a rectangle, or `NAME=X,Y,RADIUS`.
fn region(text: &str, kind: RegionKind, number: usize) -> Parsed<Region> {
    let (name, shape) = named(text, "region", number);
    let (numbers, individuals) = numbers_and_count(shape)?;
    let region = match numbers.as_chunks() {
        (&[centre], &[radius]) => Region::circle(&name, kind, centre, radius),
        (&[[left, top], [right, bottom]], []) => Region::polygon(
            &name,
            kind,
            &[[left, top], [right, top], [right, bottom], [left, bottom]],
        ),
        (corners @ [_, _, _, ..], []) => Region::polygon(&name, kind, corners),
        _ => {
            return Err(
                "give NAME=X,Y,X,Y,… with a polygon's corners, or two of a rectangle's, or \
                        NAME=X,Y,RADIUS for a circle"
                    .into(),
            );
        }
    };
    let region = Region { individuals, ..region };
    region.check().map(|()| region)
}

fn region_text(region: &Region) -> String {
    let numbers = region.points.as_flattened().iter().copied().chain(region.radius);
    let count = region.individuals.map_or(String::new(), |count| format!(":{count}"));
    format!("{}={}{count}", region.name, listed(numbers))
}

/// `ROWSxCOLUMNS=X,Y,X,Y,RADIUS`, with the centres of the first and the last well. Between them
/// may stand that of the first row's last well, for a plate that lies askew.
pub fn wells(text: &str) -> Parsed<Vec<Region>> {
    const ADVICE: &str = "give ROWSxCOLUMNS=X,Y,X,Y,RADIUS with the centres of the first and last \
                          well, such as 4x6=70,60,570,360,45";
    let (grid, shape) = text.split_once('=').ok_or(ADVICE)?;
    let (rows, columns) = grid.split_once(TIMES_SIGNS).ok_or(ADVICE)?;
    let count = |text: &str| number(text.trim(), 1..=MAX_REGIONS).map_err(|_| ADVICE);
    let (rows, columns) = (count(rows)?, count(columns)?);
    if rows * columns > MAX_REGIONS {
        return Err(format!("give at most {MAX_REGIONS} wells"));
    }
    let (numbers, individuals) = numbers_and_count(shape)?;
    let (first, corner, last, radius) = match numbers.as_chunks() {
        (&[first, last], &[radius]) if rows == 1 => (first, last, last, radius),
        (&[first, last], &[radius]) if columns == 1 => (first, first, last, radius),
        (&[first, last], &[radius]) => (first, [last[0], first[1]], last, radius),
        (&[first, corner, last], &[radius]) => (first, corner, last, radius),
        _ => return Err(ADVICE.into()),
    };
    let well = |index: usize| {
        let (row, column) = (index / columns, index % columns);
        let share = |place: usize, count: usize| place as f64 / (count - 1).max(1) as f64;
        let centre = [0, 1].map(|axis| {
            let across = share(column, columns) * (corner[axis] - first[axis]);
            let down = share(row, rows) * (last[axis] - corner[axis]);
            ((first[axis] + across + down) * 100.0).round() / 100.0
        });
        let name = format!("{}{}", row_letters(row), column + 1);
        let well =
            Region { individuals, ..Region::circle(&name, RegionKind::Include, centre, radius) };
        well.check().map(|()| well)
    };
    (0..rows * columns).map(well).collect()
}

/// A to Z, and then AA, as on a plate of 1536 wells.
fn row_letters(row: usize) -> String {
    let before = if row < 26 { String::new() } else { row_letters(row / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (row % 26) as u8))
}

fn line(text: &str, number: usize) -> Parsed<Line> {
    let (name, ends) = named(text, "line", number);
    let [x1, y1, x2, y2] = numbers(ends)?[..] else {
        return Err("give NAME=X1,Y1,X2,Y2 with the line's two ends".into());
    };
    let line = Line { name, ends: [[x1, y1], [x2, y2]] };
    line.check().map(|()| line)
}

pub fn line_text(line: &Line) -> String {
    format!("{}={}", line.name, listed(line.ends.into_iter().flatten()))
}

/// `100px=20cm`, in either order, with any word for the unit.
pub fn scale(text: &str) -> Parsed<Scale> {
    let measure = |text: &str| {
        let text = text.trim();
        let amount = text.trim_end_matches(char::is_alphabetic);
        let unit = text[amount.len()..].to_owned();
        let is_pixels = PIXELS.contains(&unit.to_lowercase().as_str());
        let amount = number(amount.trim(), 1e-9..=1e9).ok()?;
        (1..=12).contains(&unit.chars().count()).then_some((is_pixels, amount, unit))
    };
    match text.split_once('=').and_then(|(left, right)| measure(left).zip(measure(right))) {
        Some(
            ((true, pixels, _), (false, length, unit)) | ((false, length, unit), (true, pixels, _)),
        ) => Ok(Scale { pixels, length, unit }),
        _ => Err("give a length in pixels and the same in a real unit, such as 100px=20cm".into()),
    }
}

fn swap(text: &str) -> Parsed<Swap> {
    const ADVICE: &str = "give FRAME=TRACK,TRACK with two tracks' numbers, FRAME=X,Y,X,Y with \
                          their places, or FRAME=TRACK,new";
    let (frame, pair) = text.split_once('=').ok_or(ADVICE)?;
    let frame: usize = number(frame.trim(), 1..=usize::MAX).map_err(|_| ADVICE)?;
    let is_track = |number: f64| number.fract() == 0.0 && (1.0..1e9).contains(&number);
    let pair = pair.trim_end().to_lowercase();
    let (pair, is_cut) = pair.strip_suffix("new").map_or((&*pair, false), |track| (track, true));
    let pair = match (&numbers(pair)?[..], is_cut) {
        (&[a, b], false) if a != b && is_track(a) && is_track(b) => {
            Pair::Tracks([a as usize, b as usize])
        }
        (&[x1, y1, x2, y2], false) if [x1, y1] != [x2, y2] => Pair::Places([[x1, y1], [x2, y2]]),
        (&[track], true) if is_track(track) => Pair::WithNew(track as usize),
        _ => return Err(ADVICE.into()),
    };
    Ok(Swap { index: frame - 1, pair })
}

pub fn swap_text(swap: &Swap) -> String {
    let pair = match swap.pair {
        Pair::Tracks([a, b]) => format!("{a},{b}"),
        Pair::WithNew(track) => format!("{track},new"),
        Pair::Places(places) => listed(places.into_iter().flatten()),
    };
    format!("{}={pair}", swap.index + 1)
}
