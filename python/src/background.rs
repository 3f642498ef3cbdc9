//! A background model.

use std::path::PathBuf;

use backplate::bindings::{model_bytes, read_model, split, split_size};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::errors::{guarded, value_error};
use crate::frames::{FrameArray, mask_array, picture_array};
use crate::settings::Settings;

#[pyclass(module = "backplate._core", frozen)]
pub struct Background(pub backplate::Background);

/// A frame beside its background, which becomes an array only if it is asked for.
#[pyclass(module = "backplate._core", frozen)]
pub struct Split {
    split: backplate::Split,
    mask: backplate::Mask,
}

#[pymethods]
impl Background {
    /// From the content of a model's file.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| guarded(|| read_model(bytes).map(Self).map_err(value_error)))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &py.detach(|| model_bytes(&self.0))),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let refuse = |cause| value_error(format!("cannot read {}: {cause}", path.display()));
        py.detach(|| guarded(|| backplate::Background::load(&path).map(Self).map_err(refuse)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| guarded(|| Ok(self.0.save(path)?)))
    }

    #[getter]
    fn rank(&self) -> usize {
        self.0.rank()
    }

    #[getter]
    fn size(&self) -> (usize, usize) {
        self.0.size()
    }

    fn plate<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        picture_array(py, py.detach(|| guarded(|| Ok(self.0.plate())))?, self.0.size())
    }

    fn split(&self, py: Python<'_>, frame: FrameArray<'_>, settings: &Settings) -> PyResult<Split> {
        let frame = frame.frame();
        let work =
            || frame.with_view(|view| split(&self.0, view, &settings.all).map_err(value_error));
        py.detach(|| guarded(work)).map(|(split, mask)| Split { split, mask })
    }
}

#[pymethods]
impl Split {
    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<u8>> {
        mask_array(py, &self.mask)
    }

    fn background<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let pixels = py.detach(|| guarded(|| Ok(self.split.background())))?;
        picture_array(py, pixels, split_size(&self.split))
    }
}
