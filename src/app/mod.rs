//! The window.

pub mod table_view;
