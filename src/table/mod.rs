//! Tables and matrices in files: CSV as people save it, and NumPy's NPY.

mod cells;
mod columns;
mod error;
mod layout;
mod matrix;
mod npy;
mod number;

use std::borrow::Cow;

pub use columns::{Column, Kind, Table};
#[cfg(test)]
use error::TableError;
pub use matrix::{DenseMatrix, MatrixFormat, Values, read_matrix, write_matrix};
pub use npy::NpyWriter;

/// A user's text as a CSV cell that no spreadsheet will run as a formula.
///
/// Text that starts like a formula gets a leading apostrophe. Quoting is left to the CSV writer.
pub fn as_text(text: &str) -> Cow<'_, str> {
    let starts_like_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if starts_like_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// The first few of `items`, for a message.
pub fn short_list(items: impl IntoIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A cell's text in quotes, cut to a length that suits a message.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let start: String =
        text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{start}{}\"", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// A number rounded for reading.
pub fn four_digits(value: f64) -> String {
    match value.abs().log10().floor() {
        power @ -3.0..6.0 => format!("{value:.*}", (3.0 - power).max(0.0) as usize),
        _ if value == 0.0 => "0".to_owned(),
        _ => format!("{value:.3e}"),
    }
}

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
