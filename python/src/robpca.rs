//! Hubert's ROBPCA of a table.

use backplate::Robpca;
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::value_error;
use crate::job::{Inbox, Job};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    k: Option<usize>,
    kmax: usize,
    alpha: Option<f64>,
    directions: String,
    seed: u32,
}

/// The results by name, for a table in C order. The loadings are flat, row after row.
#[pyfunction]
pub fn robpca<'py>(
    table: PyReadonlyArray2<'py, f64>,
    options: Options,
    job: Job<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let (mut robpca, inbox) = (Robpca::default(), Inbox::default());
    Options { k: robpca.k, kmax: robpca.kmax, alpha: robpca.alpha, seed: robpca.seed, .. } =
        options;
    robpca.directions = options.directions.parse().map_err(value_error)?;
    let (py, values, columns) = (table.py(), table.as_slice()?, table.shape()[1]);
    let fit = job.run(&inbox, || robpca.fit(values, columns, &inbox).map_err(value_error))?;

    let named = PyDict::new(py);
    for (name, values) in [
        ("centre", fit.centre()),
        ("eigenvalues", fit.eigenvalues()),
        ("loadings", fit.loadings()),
        ("score_distances", fit.score_distances()),
        ("orthogonal_distances", fit.orthogonal_distances()),
        ("variance_shares", fit.variance_shares()),
    ] {
        named.set_item(name, values.to_pyarray(py))?;
    }
    named.set_item("score_cutoff", fit.score_cutoff())?;
    named.set_item("orthogonal_cutoff", fit.orthogonal_cutoff())?;
    Ok(named)
}
