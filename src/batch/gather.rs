//! One table of all inputs' summaries.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use super::receipt::Receipt;
use crate::staged::{OutputError, Replace, StagedFile, parent_of};
use crate::subtract::Output;
use crate::subtract::export::SUMMARY_HEADER;
use crate::table::as_text;

pub struct Gathered {
    pub path: PathBuf,
}

impl Gathered {
    /// An earlier batch's table is replaced, as each folder still has its part. Any other file
    /// needs `overwrite`.
    pub fn new(out_dir: &Path, overwrite: bool) -> Result<Self, OutputError> {
        let path = out_dir.join(Output::Summary.usual_name());
        let is_ours = || {
            let first_line = File::open(&path)
                .ok()
                .and_then(|it| BufReader::new(it.take(1000)).lines().next()?.ok());
            first_line == Some(header())
        };
        Replace { overwrite: overwrite || (path.is_file() && is_ours()), inputs: Vec::new() }
            .check(&path)?;
        Ok(Self { path })
    }

    /// Gathers the summaries of all folders, whichever run made them, but for the inputs that have
    /// just `failed`, whose summaries may be out of date. Returns their number.
    pub fn write(&self, failed: &[&str]) -> Result<usize, OutputError> {
        let fail = |cause| OutputError::write(&self.path, cause);
        let mut parts = summaries_in(parent_of(&self.path)).map_err(fail)?;
        parts.retain(|(input, _)| !failed.contains(&input.as_str()));
        parts.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0));
        let mut file = StagedFile::create(&self.path, &Replace::ANYTHING)?;
        copy_rows(&parts, &mut file).map_err(fail)?;
        file.commit().map(|()| parts.len())
    }
}

fn header() -> String {
    format!("file,{SUMMARY_HEADER}")
}

/// Each input with its summary, if that is as a batch made it.
fn summaries_in(out_dir: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let name = Output::Summary.usual_name();
    let part = |folder: PathBuf| {
        let receipt = Receipt::parse(&fs::read(Receipt::path_in(&folder)).ok()?).ok()?;
        let (made, path) = (receipt.outputs.get(name)?.as_ref()?, folder.join(name));
        (path.metadata().ok()?.len() == made.bytes).then_some((receipt.input, path))
    };
    Ok(out_dir.read_dir()?.filter_map(|entry| part(entry.ok()?.path())).collect())
}

fn copy_rows(parts: &[(String, PathBuf)], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", header())?;
    let mut table = csv::Writer::from_writer(out);
    for (input, summary) in parts {
        for row in csv::Reader::from_path(summary)?.records() {
            table.write_field(as_text(input).as_bytes())?;
            table.write_record(&row?)?;
        }
    }
    table.flush()
}
