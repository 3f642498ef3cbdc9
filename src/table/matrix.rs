//! Complete matrices of finite numbers, in NPY or CSV files.

use std::io::{self, Write};
use std::path::Path;

use super::columns::{Kind, Table};
use super::error::{Problem, TableError};
use super::{npy, quoted};
use crate::progress::Silent;
use crate::staged::{OutputError, StagedFile};

/// A matrix of finite numbers, with at least one row and one column.
#[derive(Debug, Clone, PartialEq)]
pub struct DenseMatrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Values,
    /// What was passed over or assumed in the file, for the user to see.
    pub notes: Vec<String>,
}

/// Column after column, in the file's precision.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatrixFormat {
    Npy,
    Csv,
    Tsv,
}

impl MatrixFormat {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self, TableError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => Ok(Self::Npy),
            Some("csv") => Ok(Self::Csv),
            Some("tsv") => Ok(Self::Tsv),
            _ => Err(Problem::UnknownFormat.in_file(path)),
        }
    }
}

/// Reads a `.npy` file, or any other as delimited text. A header and row names are passed over.
pub fn read_matrix(path: &Path) -> Result<DenseMatrix, TableError> {
    let matrix = match MatrixFormat::of(path) {
        Ok(MatrixFormat::Npy) => npy::read(path),
        _ => from_table(&Table::read(path, &Silent)?),
    };
    matrix.map_err(|problem| problem.in_file(path))
}

fn from_table(table: &Table) -> Result<DenseMatrix, Problem> {
    let mut notes = table.notes.clone();
    let mut columns = &table.columns[..];
    if let [first, rest @ ..] = columns
        && matches!(first.kind, Kind::RowNames | Kind::Text)
        && !rest.is_empty()
    {
        notes.push("Took the first column as row names.".to_owned());
        columns = rest;
    }
    let expected = columns.last().ok_or(Problem::NoNumbers)?.position + 1;
    for row in 0..table.row_count() {
        let Some(column) = columns.iter().find(|column| column.values[row].is_nan()) else {
            continue;
        };
        let (line, found) = (table.line(row), table.width(row));
        return Err(if found < expected {
            Problem::Ragged { line, found, expected }
        } else {
            let place = format!("line {line}, column {}", column.position + 1);
            Problem::NotFinite { place, value: quoted(table.text(row, column)) }
        });
    }
    let values = Values::F64(columns.iter().flat_map(|it| &it.values).copied().collect());
    Ok(DenseMatrix { rows: table.row_count(), columns: columns.len(), values, notes })
}

/// Writes f32 or f64 `values`, given column after column, so that they read back exactly.
pub fn write_matrix<T: npyz::AutoSerialize + bytemuck::Pod + std::fmt::Debug>(
    mut file: StagedFile,
    format: MatrixFormat,
    rows: usize,
    columns: usize,
    values: &[T],
) -> Result<(), OutputError> {
    assert_eq!(values.len(), rows * columns, "the values must fill the matrix");
    let written = match format {
        MatrixFormat::Npy => npy::write(&mut file, [rows, columns], values),
        MatrixFormat::Csv => write_text(&mut file, ',', rows, values),
        MatrixFormat::Tsv => write_text(&mut file, '\t', rows, values),
    };
    written.map_err(|cause| file.error(cause))?;
    file.commit()
}

fn write_text<T: std::fmt::Debug>(
    file: &mut StagedFile,
    separator: char,
    rows: usize,
    values: &[T],
) -> io::Result<()> {
    for row in 0..rows {
        for index in (row..values.len()).step_by(rows) {
            let end = if index + rows < values.len() { separator } else { '\n' };
            // Unlike Display, Debug uses an exponent for very large and very small values.
            write!(file, "{:?}{end}", values[index])?;
        }
    }
    Ok(())
}
