//! Which writer makes which output.

use std::io::{self, Write};

use super::coco::Coco;
use super::file::{Content, FileWriter};
use super::frames::FrameWriter;
use super::output::{Output, extension};
use super::report::Report;
use super::tables::{ActivityTable, EventTable, ObjectTable};
use super::targets::Targets;
use crate::background::Model;
use crate::mask::Masker;
use crate::media::{Source, encode_png};
use crate::objects::EventList;
use crate::staged::{Replace, StagedFile};
use crate::subtract::{Error, Settings};

pub struct Writers<'a> {
    pub pictures: Vec<FrameWriter>,
    pub files: Vec<FileWriter<'a>>,
}

impl<'a> Writers<'a> {
    /// Starts every output before any fit, so that a bad target costs no waiting.
    pub fn create(
        targets: &Targets,
        settings: &Settings,
        source: &'a Source,
        masker: &'a Masker,
        frames: usize,
    ) -> Result<Self, Error> {
        let inputs =
            settings.input_files().chain([source.path().into()]).chain(targets.protected.clone());
        let replace = Replace { overwrite: targets.overwrite, inputs: inputs.collect() };
        let (mut pictures, mut files) = (Vec::new(), Vec::new());
        for (&output, path) in &targets.paths {
            let content: Box<dyn Content> = match output {
                Output::Plate => Box::new(PlatePng),
                Output::Activity => Box::new(ActivityTable { masker }),
                Output::Events => {
                    Box::new(EventTable { masker, events: EventList::new(settings.results.events) })
                }
                Output::Objects if extension(path) == "json" => Box::new(Coco::new(source, masker)),
                Output::Objects => Box::new(ObjectTable { masker }),
                Output::SaveModel => Box::new(ModelFile),
                Output::Report => Box::new(ReportJson),
                _ => {
                    let picture = output.picture().expect("all other outputs are pictures");
                    pictures.push(FrameWriter::create(
                        picture,
                        path,
                        source.info(),
                        frames,
                        &replace,
                    )?);
                    continue;
                }
            };
            files.push(FileWriter { file: StagedFile::create(path, &replace)?, content });
        }
        Ok(Self { pictures, files })
    }
}

struct PlatePng;

impl Content for PlatePng {
    fn start(&mut self, out: &mut dyn Write, model: &Model) -> io::Result<()> {
        out.write_all(&encode_png(&model.plate().to_image()).map_err(io::Error::other)?)
    }
}

struct ModelFile;

impl Content for ModelFile {
    fn start(&mut self, out: &mut dyn Write, model: &Model) -> io::Result<()> {
        out.write_all(&model.to_bytes())
    }
}

struct ReportJson;

impl Content for ReportJson {
    fn finish(&mut self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string_pretty(report)?)
    }
}
