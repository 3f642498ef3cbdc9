//! Y = X + S for a matrix.

use std::collections::BTreeMap;

use backplate::bindings::{load_schedule, missed_tolerance};
use backplate::{Element, Matrix, Monitor, SolveOptions, solve};
use numpy::{IntoPyArray, PyReadonlyArray2, PyUntypedArrayMethods, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::value_error;
use crate::job::{Inbox, Job};

/// In Fortran order.
#[derive(FromPyObject)]
pub enum MatrixArray<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
    U16(PyReadonlyArray2<'py, u16>),
    U8(PyReadonlyArray2<'py, u8>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    rank: Option<usize>,
    solver: String,
    schedule: String,
    iterations: Option<usize>,
    tolerance: Option<f64>,
    noise: Option<f64>,
    param: BTreeMap<String, f64>,
}

impl Options {
    fn checked(self) -> PyResult<SolveOptions> {
        let mut options = self.rank.map_or_else(SolveOptions::auto_rank, SolveOptions::new);
        options.solver = self.solver.parse().map_err(value_error)?;
        options.schedule = load_schedule(&self.schedule).map_err(value_error)?;
        (options.iterations, options.tolerance) = (self.iterations, self.tolerance);
        (options.noise, options.params) = (self.noise, self.param);
        options.check().map(|()| options).map_err(value_error)
    }
}

fn matrix_of<'a, T: Element + numpy::Element>(
    array: &'a PyReadonlyArray2<'_, T>,
) -> PyResult<Matrix<'a>> {
    Matrix::new(array.as_slice()?, array.shape()[0], array.shape()[1]).map_err(value_error)
}

/// The parts by name. Each matrix is flat, column after column.
#[pyfunction]
pub fn decompose<'py>(
    py: Python<'py>,
    matrix: MatrixArray<'py>,
    options: Options,
    job: Job<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (options, inbox) = (options.checked()?, Inbox::counting_iterations());
    let matrix = match &matrix {
        MatrixArray::F64(array) => matrix_of(array),
        MatrixArray::F32(array) => matrix_of(array),
        MatrixArray::U16(array) => matrix_of(array),
        MatrixArray::U8(array) => matrix_of(array),
    }?;
    let (parts, low_rank, sparse, singular_values) = job.run(&inbox, || {
        let parts = solve(matrix, &options, &inbox).map_err(value_error)?;
        if parts.verdict().is_none_or(|verdict| verdict.warning.is_none()) {
            missed_tolerance(&options, parts.stop()).inspect(|warning| inbox.warning(warning));
        }
        let (low_rank, sparse) = rayon::join(|| parts.low_rank(), || parts.sparse(matrix));
        let singular_values = parts.singular_values();
        Ok((parts, low_rank, sparse.map_err(value_error)?, singular_values))
    })?;

    let named = PyDict::new(py);
    named.set_item("low_rank", low_rank.into_pyarray(py))?;
    named.set_item("sparse", sparse.into_pyarray(py))?;
    named.set_item("left", parts.left().to_pyarray(py))?;
    named.set_item("right", parts.right().to_pyarray(py))?;
    named.set_item("centre", parts.centre().map(|centre| centre.to_pyarray(py)))?;
    named.set_item("singular_values", singular_values.into_pyarray(py))?;
    named.set_item("converged", parts.stop().converged())?;
    named.set_item("stop", parts.stop().to_string())?;
    named.set_item("iterations", parts.iterations().len().saturating_sub(1))?;
    named.set_item("verdict", serde_json::to_string(&parts.verdict()).map_err(value_error)?)?;
    Ok(named)
}
