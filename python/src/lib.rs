//! The compiled part of the Python package. `backplate/` checks the arguments, and documents the calls.

mod background;
mod decompose;
mod errors;
mod frames;
mod job;
mod recording;
mod robpca;
mod settings;
mod subtractor;
mod tracks;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::background::{Background, Split};
    #[pymodule_export]
    use crate::decompose::decompose;
    #[pymodule_export]
    use crate::frames::Scale;
    #[pymodule_export]
    use crate::recording::Recording;
    #[pymodule_export]
    use crate::robpca::robpca;
    #[pymodule_export]
    use crate::settings::{Settings, setting_table};
    #[pymodule_export]
    use crate::subtractor::Subtractor;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
