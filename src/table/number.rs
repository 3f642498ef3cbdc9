//! What one cell means: numbers with either decimal mark, missing values, text.

/// Spellings of "no value", from R, pandas, Stata, databases and spreadsheets.
const MISSING: [&str; 21] = [
    "", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "\\n", ".", "-", "--", "–",
    "—", "?", "#n/a", "#div/0!", "#value!", "#num!", "#ref!",
];
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
/// Separate thousands whatever the decimal mark is.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The character between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    /// A number, and the decimal mark that its spelling proves.
    Number(f64, Option<Mark>),
    /// Such as `1,234`: its value depends on the decimal mark.
    Ambiguous {
        point: f64,
        comma: f64,
    },
    Missing,
    Text,
}

impl Cell {
    pub fn parse(text: &str) -> Self {
        let plain = text.parse::<f64>().ok();
        if let Some(value) = plain.filter(|_| !may_be_thousands(text)) {
            let mark = text.contains('.').then_some(Mark::Point);
            return if value.is_finite() { Self::Number(value, mark) } else { Self::Missing };
        }
        if is_missing(text) {
            return Self::Missing;
        }
        let (digits, divisor) = undecorated(text);
        let read = |mark, grouper| with_marks(digits, mark, grouper).map(|value| value / divisor);
        match (read('.', ','), read(',', '.')) {
            (Some(point), Some(comma)) if point == comma => Self::Number(point, None),
            (Some(point), Some(comma)) => Self::Ambiguous { point, comma },
            (Some(point), None) => Self::Number(point, Some(Mark::Point)),
            (None, Some(comma)) => Self::Number(comma, Some(Mark::Comma)),
            (None, None) => Self::Text,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(..) | Self::Ambiguous { .. })
    }

    /// The number, or NaN where there is none.
    pub fn value(self, mark: Mark) -> f64 {
        match (self, mark) {
            (Self::Number(value, _), _) => value,
            (Self::Ambiguous { point, .. }, Mark::Point) => point,
            (Self::Ambiguous { comma, .. }, Mark::Comma) => comma,
            (Self::Missing | Self::Text, _) => f64::NAN,
        }
    }
}

/// Whether a cell says that it has no value, which an infinite one does not.
pub fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|spelling| text.eq_ignore_ascii_case(spelling))
}

/// The unit, if all cells that have a value are a number and the same unit, such as `5 kg`.
pub fn common_unit<'a>(cells: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut units = cells.filter(|cell| !is_missing(cell)).map(|cell| {
        let amount = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
        Cell::parse(amount).is_number().then(|| cell[amount.len()..].trim())
    });
    let first = units.next()??;
    units.all(|unit| unit == Some(first)).then_some(first)
}

/// Such as `1.234`, which is 1234 where the decimal mark is a comma.
fn may_be_thousands(text: &str) -> bool {
    text.len() <= 8 && text.len() > 4 && text.as_bytes()[text.len() - 4] == b'.'
}

/// Strips the sign, a currency and a percent sign. Dividing by the second value puts them back.
fn undecorated(text: &str) -> (&str, f64) {
    let is_decoration = |c: char| CURRENCIES.contains(&c) || c.is_whitespace();
    let (text, divisor) = text.strip_suffix('%').map_or((text, 1.0), |rest| (rest, 100.0));
    let text = text.trim_matches(is_decoration);
    // Accounting exports write −2 as 2- or (2).
    let as_in_accounts =
        || text.strip_suffix('-').or(text.strip_prefix('(').and_then(|it| it.strip_suffix(')')));
    match text.strip_prefix(['-', '−', '–']).or_else(as_in_accounts) {
        Some(rest) => (rest.trim_matches(is_decoration), -divisor),
        None => (text.strip_prefix('+').unwrap_or(text), divisor),
    }
}

/// Reads unsigned digits, in which `grouper` may stand only between groups of three.
fn with_marks(digits: &str, mark: char, grouper: char) -> Option<f64> {
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, fraction) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let mut groups = whole.split(|c| c == grouper || SPACERS.contains(&c));
    let mut plain = groups.next()?.to_owned();
    let may_be_grouped = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for group in groups {
        if !may_be_grouped || group.len() != 3 {
            return None;
        }
        plain.push_str(group);
    }
    // In `5, 7` the comma ends the cell, not the number.
    if fraction.contains(grouper) || fraction == "," {
        return None;
    }
    plain.push_str(&fraction.replace(mark, ".").replace('−', "-"));
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}
