//! The job of `backplate subtract`, on frames that Python supplies.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use backplate::bindings::{draw_mask, mask_size, outputs, track_rows};
use backplate::{Mask, SubtractError};
use numpy::{PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::background::Background;
use crate::errors::value_error;
use crate::frames::FrameArray;
use crate::job::{Inbox, Job};
use crate::settings::Settings;
use crate::tracks::TrackTable;

#[pyclass(module = "backplate._core")]
pub struct Recording {
    frames: backplate::Recording,
    /// What Python's reader raised. The library passes on only its text.
    raised: Arc<Mutex<Option<PyErr>>>,
}

#[pymethods]
impl Recording {
    #[new]
    fn new(count: usize, size: (usize, usize), read: Py<PyAny>) -> Self {
        let raised = Arc::<Mutex<_>>::default();
        let slot = Arc::clone(&raised);
        let frames = backplate::Recording::new(count, size, move |index| {
            let pixels = Python::attach(|py| {
                let array: FrameArray = read.bind(py).call1((index,))?.extract()?;
                let frame = array.frame();
                PyResult::Ok(py.detach(|| frame.to_pixels()))
            });
            pixels.map_err(|error| {
                *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                "the reader raised an exception"
            })
        });
        Self { frames, raised }
    }

    fn add_outputs(&mut self, targets: BTreeMap<String, PathBuf>, overwrite: bool) -> PyResult<()> {
        let known = BTreeMap::from_iter(outputs().map(|(key, it)| (key.replace('-', "_"), it)));
        for (name, path) in targets {
            let Some(&output) = known.get(&name.replace('-', "_")) else {
                let names = Vec::from_iter(known.into_keys()).join(", ");
                return Err(value_error(format!(
                    "there is no output `{name}`: choose from {names}"
                )));
            };
            self.frames = self.frames.clone().output(output, path).overwrite(overwrite);
        }
        Ok(())
    }

    fn masks<'py>(
        &self,
        py: Python<'py>,
        settings: &Settings,
        job: Job<'py>,
    ) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let (inbox, mut masks) = (Inbox::default(), Vec::<Mask>::new());
        job.run(&inbox, || {
            self.blame(self.frames.masks(&settings.all, &inbox, |_, mask| masks.push(mask.clone())))
        })?;
        let (width, height) = masks.first().map_or((1, 1), mask_size);
        // NumPy's own call raises `MemoryError`, where `PyArray3::zeros` would panic.
        let zeros =
            py.import("numpy")?.call_method1("zeros", ((masks.len(), height, width), "uint8"));
        let array = zeros?.cast_into::<PyArray3<u8>>()?;
        let mut pixels = array.try_readwrite()?;
        let pictures = pixels.as_slice_mut()?.chunks_mut(width * height);
        py.detach(|| masks.iter().zip(pictures).for_each(|(mask, to)| draw_mask(mask, to)));
        drop(pixels);
        Ok(array)
    }

    fn tracks<'py>(
        &self,
        py: Python<'py>,
        settings: &Settings,
        job: Job<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (inbox, mut table) = (Inbox::default(), TrackTable::default());
        job.run(&inbox, || {
            self.blame(track_rows(
                &self.frames,
                &settings.all,
                &inbox,
                |moment, point, speed, region| {
                    table.push(moment, point, speed, region);
                },
            ))
        })?;
        table.columns(py)
    }

    fn background(&self, settings: &Settings, job: Job<'_>) -> PyResult<Background> {
        let inbox = Inbox::default();
        job.run(&inbox, || self.blame(self.frames.background(&settings.all, &inbox)))
            .map(Background)
    }
}

impl Recording {
    fn blame<T>(&self, outcome: Result<T, SubtractError>) -> PyResult<T> {
        let raised = self.raised.lock().unwrap_or_else(PoisonError::into_inner).take();
        outcome.map_err(|cause| raised.unwrap_or_else(|| value_error(cause)))
    }
}
