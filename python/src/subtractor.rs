//! Masks of frames as they come.

use std::sync::{Mutex, MutexGuard};

use backplate::bindings::split_size;
use numpy::PyArray2;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::{guarded, value_error};
use crate::frames::{FrameArray, mask_array, picture_array};
use crate::settings::Settings;

/// Locked only without the GIL, so that two threads that share one cannot block each other for good.
#[pyclass(module = "backplate._core", frozen)]
pub struct Subtractor(Mutex<backplate::Subtractor>);

#[pymethods]
impl Subtractor {
    #[new]
    fn new(py: Python<'_>, settings: &Settings) -> PyResult<Self> {
        let make = || backplate::Subtractor::new(&settings.all).map_err(value_error);
        py.detach(|| guarded(make)).map(|subtractor| Self(subtractor.into()))
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        frame: FrameArray<'py>,
    ) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let frame = frame.frame();
        let work = || frame.with_view(|view| self.locked()?.apply(view).map_err(value_error));
        Ok(mask_array(py, &py.detach(|| guarded(work))?))
    }

    fn background<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let work = || Ok(self.locked()?.split().map(|it| (it.background(), split_size(&it))));
        py.detach(|| guarded(work))?
            .map(|(pixels, size)| picture_array(py, pixels, size))
            .transpose()
    }
}

impl Subtractor {
    fn locked(&self) -> PyResult<MutexGuard<'_, backplate::Subtractor>> {
        let refuse = |_| PyRuntimeError::new_err("a bug stopped this Subtractor: make a new one");
        self.0.lock().map_err(refuse)
    }
}
