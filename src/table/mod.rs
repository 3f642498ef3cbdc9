//! Tables and matrices in files: CSV as people save it, and NumPy's NPY and NPZ.

mod cells;
mod choice;
mod columns;
mod error;
mod layout;
mod matrix;
mod matrix_file;
mod npy;
mod number;
mod text;

pub use choice::{ColumnChoice, left_out_note};
pub use columns::{Column, Kind, Table};
pub use error::Problem;
pub use matrix::{DenseMatrix, Values};
pub use matrix_file::{
    MatrixFormat, is_array_file, is_matrix_array, read_columns, read_matrix, write_matrix,
};
pub use npy::NpyWriter;
pub use text::{as_text, counted, four_digits, quoted, short_list, shortened};

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
