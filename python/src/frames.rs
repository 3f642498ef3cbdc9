//! Between NumPy's arrays and the library's frames.

use backplate::bindings::{self, draw_mask, mask_size};
use backplate::{FrameView, Mask, Pixels};
use numpy::ndarray::{ArrayView3, Axis};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::errors::{guarded, value_error};

/// Height × width × one or three channels, with any strides.
#[derive(FromPyObject)]
pub enum FrameArray<'py> {
    Eight(PyReadonlyArray3<'py, u8>),
    Sixteen(PyReadonlyArray3<'py, u16>),
}

/// A [`FrameArray`] that can be read without the GIL.
pub enum Frame<'a> {
    Eight(ArrayView3<'a, u8>),
    Sixteen(ArrayView3<'a, u16>),
}

impl FrameArray<'_> {
    pub fn frame(&self) -> Frame<'_> {
        match self {
            Self::Eight(array) => Frame::Eight(array.as_array()),
            Self::Sixteen(array) => Frame::Sixteen(array.as_array()),
        }
    }
}

impl Frame<'_> {
    /// Height, width and channels.
    fn shape(&self) -> (usize, usize, usize) {
        match self {
            Self::Eight(view) => view.dim(),
            Self::Sixteen(view) => view.dim(),
        }
    }

    pub fn to_pixels(&self) -> Pixels {
        match (self, self.shape().2) {
            (Self::Eight(view), 1) => Pixels::Grey8(packed(view)),
            (Self::Eight(view), _) => Pixels::Rgb8(packed(view)),
            (Self::Sixteen(view), 1) => Pixels::Grey16(packed(view)),
            (Self::Sixteen(view), _) => Pixels::Rgb16(packed(view)),
        }
    }

    /// Lends the frame to `work`: in place if it is in C order, and otherwise as a copy.
    pub fn with_view<T>(&self, work: impl FnOnce(&FrameView) -> PyResult<T>) -> PyResult<T> {
        let (height, width, channels) = self.shape();
        let rows: Option<backplate::Rows> = match self {
            Self::Eight(view) => view.as_slice().map(Into::into),
            Self::Sixteen(view) => view.as_slice().map(Into::into),
        };
        let copy;
        let view = match rows {
            Some(rows) if channels == 1 => FrameView::grey(rows, width, height),
            Some(rows) => FrameView::rgb(rows, width, height),
            None => {
                copy = self.to_pixels();
                copy.view(width, height)
            }
        };
        work(&view.map_err(value_error)?)
    }
}

/// The samples in C order. Whole rows are copied at once where they lie together, as in a crop, or
/// lie together but for the order of the colours, as in BGR.
fn packed<T: Copy>(view: &ArrayView3<T>) -> Vec<T> {
    let (mut forwards, is_reversed) = (view.view(), view.dim().2 == 3 && view.strides()[2] < 0);
    if is_reversed {
        forwards.invert_axis(Axis(2));
    }
    let mut samples = Vec::with_capacity(view.len());
    for row in forwards.outer_iter() {
        let start = samples.len();
        match row.as_slice() {
            Some(row) => samples.extend_from_slice(row),
            None if view.dim().2 == 1 => row.column(0).iter().for_each(|&it| samples.push(it)),
            None => row.iter().for_each(|&it| samples.push(it)),
        }
        if is_reversed {
            samples[start..].as_chunks_mut::<3>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
    }
    samples
}

/// Height × width, and × 3 in colour.
pub fn picture_array(
    py: Python<'_>,
    pixels: Pixels,
    (width, height): (usize, usize),
) -> PyResult<Bound<'_, PyAny>> {
    let (grey, colour) = ([height, width], [height, width, 3]);
    Ok(match pixels {
        Pixels::Grey8(samples) => samples.into_pyarray(py).reshape(grey)?.into_any(),
        Pixels::Grey16(samples) => samples.into_pyarray(py).reshape(grey)?.into_any(),
        Pixels::Rgb8(samples) => samples.into_pyarray(py).reshape(colour)?.into_any(),
        Pixels::Rgb16(samples) => samples.into_pyarray(py).reshape(colour)?.into_any(),
        _ => return Err(value_error("the picture has an unknown kind of pixel")),
    })
}

pub fn mask_array<'py>(py: Python<'py>, mask: &Mask) -> Bound<'py, PyArray2<u8>> {
    let (width, height) = mask_size(mask);
    let array = PyArray2::zeros(py, [height, width], false);
    draw_mask(mask, array.readwrite().as_slice_mut().expect("a new array is in one piece"));
    array
}

/// Maps floats to 16 bits, as the command line does.
#[pyclass(module = "backplate._core", frozen)]
pub struct Scale(bindings::Scale);

#[pymethods]
impl Scale {
    /// From the text that it is pickled as.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(value_error)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        serde_json::to_string(&self.0).map(|json| (json,)).map_err(value_error)
    }

    #[staticmethod]
    fn spanning(black: f32, white: f32) -> Self {
        Self(bindings::Scale::spanning(black, white))
    }

    /// `read` gives the values of one of `count` frames.
    #[staticmethod]
    fn measure(py: Python<'_>, count: usize, read: Py<PyAny>) -> PyResult<Self> {
        let values_of = |index: usize| {
            Python::attach(|py| {
                py.check_signals()?;
                let values: PyReadonlyArray1<f32> = read.bind(py).call1((index,))?.extract()?;
                Ok(values.as_slice()?.to_vec())
            })
        };
        let mut failure = None;
        let until_failure = |index| match failure {
            None => values_of(index).map_err(|error: PyErr| failure = Some(error)).ok(),
            Some(_) => None,
        };
        let scale =
            py.detach(|| guarded(|| Ok(bindings::Scale::of_pages(count, until_failure))))?;
        failure.map_or(Ok(Self(scale)), Err)
    }

    #[getter]
    fn ends(&self) -> (f32, f32) {
        let (black, white) = self.0.ends();
        // Adding zero turns -0 into 0.
        (black + 0.0, white)
    }

    fn apply<'py>(
        &self,
        values: PyReadonlyArray1<'py, f32>,
    ) -> PyResult<Bound<'py, PyArray1<u16>>> {
        let (py, values) = (values.py(), values.as_slice()?);
        Ok(py.detach(|| self.0.apply(values)).into_pyarray(py))
    }
}
