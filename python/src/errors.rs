//! The library's errors and panics, as Python's exceptions.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The message with settings named as keywords.
pub fn in_python_words(message: &str) -> String {
    backplate::bindings::reword(message, |key| format!("`{}`", key.replace('-', "_")))
}

pub fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(in_python_words(&cause.to_string()))
}

/// Turns a panic into a `RuntimeError`. PyO3's own exception for it escapes `except Exception`.
pub fn guarded<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause is known");
        Err(PyRuntimeError::new_err(format!("a bug in Backplate stopped the work: {text}")))
    })
}
