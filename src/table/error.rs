//! Why a table or a matrix could not be read.

use std::io;
use std::path::{Path, PathBuf};

/// A [`Problem`], and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct TableError {
    pub path: PathBuf,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("cannot be read ({0}): check the name and the permissions")]
    Unreadable(io::Error),
    #[error("is a folder, not a file: name the table inside it")]
    Folder,
    #[error("is larger than {0}, the most that is read: split it, or keep fewer rows")]
    TooLarge(&'static str),
    #[error("is not plain text: save the table as CSV (UTF-8)")]
    NotText,
    #[error("is empty: it needs rows of numbers")]
    Empty,
    #[error(
        "has no rows of numbers: put the data under the header, separated by commas, semicolons, \
         tabs or spaces, with no units and no quotes around a whole row"
    )]
    NoNumbers,
    #[error("has no rows of numbers, only a header: put the data under it")]
    OnlyHeader,
    #[error("a quote on line {0} is never closed, and takes in the rows below: close or remove it")]
    OpenQuote(usize),
    #[error(
        "line {line} has {found} cells where {expected} are expected: give each row the same \
         number, and put quotes around a cell that holds the separator"
    )]
    Ragged { line: usize, found: usize, expected: usize },
    #[error("has no column {name}: choose from {known}")]
    UnknownColumn { name: String, known: String },
    #[error("column {0} holds no numbers, so it cannot be analysed")]
    NotNumbers(String),
    #[error(
        "no column is left to analyse: at least one must hold numbers that are not identifiers"
    )]
    NoColumns,
    #[error(
        "{place} holds {value}, which is not a finite number: correct it, or make it NaN if it is missing"
    )]
    NotFinite { place: String, value: String },
    #[error("is not a valid NPY file ({0}): save it again with numpy.save")]
    NotNpy(io::Error),
    #[error("holds an array of shape {0:?}, not a matrix: reshape it to rows × columns")]
    NotAMatrix(Vec<u64>),
    #[error("holds values of type {0}: save it as float32, float64 or an integer type")]
    UnknownType(String),
    #[error(
        "its header claims {rows} × {columns} values, but {bytes} bytes follow: \
         the file is cut short or damaged, so save it again"
    )]
    WrongLength { rows: u64, columns: u64, bytes: u64 },
    #[error("its {0} values do not fit in memory: use a smaller matrix, or float32")]
    OutOfMemory(usize),
    #[error("cannot tell the format: end the name with .npy, .csv or .tsv")]
    UnknownFormat,
    #[error("reading was cancelled")]
    Cancelled,
}

impl Problem {
    pub fn in_file(self, path: &Path) -> TableError {
        TableError { path: path.into(), problem: self }
    }
}

impl From<io::Error> for Problem {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::IsADirectory => Self::Folder,
            _ => Self::Unreadable(cause),
        }
    }
}
