//! What the window and the command line share.

pub mod table_analysis;
