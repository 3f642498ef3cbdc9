//! All outputs of a run, from their checked places to their last bytes.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use image::RgbImage;

#[cfg(feature = "video")]
use super::clips::Clips;
use super::coco::Coco;
use super::file::{Content, Context, content_of};
use super::frames::FrameWriter;
use super::output::Output;
use super::rows::Row;
use super::targets::Targets;
use crate::media::{Sink, Source};
use crate::staged::{OutputError, Replace, StagedFile};
use crate::subtract::{Backgrounds, Error, Settings};

pub struct Writers<'a> {
    pub pictures: Vec<(&'a Path, FrameWriter)>,
    pub files: Files<'a>,
    #[cfg(feature = "video")]
    pub clips: Option<Clips>,
}

impl<'a> Writers<'a> {
    /// Starts every output before any fit, so that a bad target costs no waiting. `frames` will be
    /// written.
    pub fn create(
        targets: &'a Targets,
        settings: &Settings,
        source: &Source,
        frames: usize,
    ) -> Result<Self, Error> {
        let inputs =
            settings.input_files().chain([source.path().into()]).chain(targets.protected.clone());
        let replace = Replace { overwrite: targets.overwrite, inputs: inputs.collect() };
        let (mut pictures, mut staged) = (Vec::new(), BTreeMap::new());
        for (&output, path) in targets.paths.iter().filter(|(output, _)| **output != Output::Clips)
        {
            if let Some(picture) = output.picture() {
                let writer = FrameWriter::create(
                    picture,
                    path,
                    source.info(),
                    frames,
                    settings.every,
                    &replace,
                );
                pictures.push((path.as_path(), writer?));
            } else {
                staged.insert(output, (StagedFile::create(path, &replace)?, None));
            }
        }
        #[cfg(feature = "video")]
        let clips = targets
            .paths
            .get(&Output::Clips)
            .map(|it| Clips::create(it, source, settings, &replace));
        Ok(Self {
            pictures,
            files: Files { targets, staged },
            #[cfg(feature = "video")]
            clips: clips.transpose()?,
        })
    }
}

/// The outputs that are one file each. Those made of rows have a [`Content`].
pub struct Files<'a> {
    targets: &'a Targets,
    staged: BTreeMap<Output, (StagedFile, Option<Box<dyn Content + 'a>>)>,
}

impl<'a> Files<'a> {
    pub fn start(
        &mut self,
        context: Context<'a>,
        backgrounds: &'a Backgrounds,
    ) -> Result<(), OutputError> {
        let paths = &self.targets.paths;
        let has_frames = paths.get(&Output::Frames).is_some_and(|path| Sink::is_folder(path));
        for (&output, (_, content)) in &mut self.staged {
            *content = content_of(output, &paths[&output], context);
            if output == Output::Objects && content.is_none() {
                *content = Some(Box::new(Coco::new(backgrounds, context, has_frames)));
            }
        }
        self.each_content(|content, out| content.start(out))
    }

    /// Writes a file that is not made of rows, if it is wanted.
    pub fn fill(
        &mut self,
        output: Output,
        bytes: impl FnOnce() -> io::Result<Vec<u8>>,
    ) -> Result<(), OutputError> {
        let Some((file, _)) = self.staged.get_mut(&output) else { return Ok(()) };
        bytes().and_then(|bytes| file.write_all(&bytes)).map_err(|cause| file.error(cause))
    }

    pub fn push(&mut self, row: &Row) -> Result<(), OutputError> {
        self.each_content(|content, out| content.push(out, row))
    }

    /// The bytes written so far to the files that grow with each frame.
    pub fn sizes(&self) -> impl Iterator<Item = (&Path, u64)> {
        let growing = self.staged.iter().filter(|(_, (_, content))| content.is_some());
        growing.map(|(output, (file, _))| (self.targets.paths[output].as_path(), file.size()))
    }

    /// The report comes last.
    pub fn finish(
        mut self,
        empty_scene: Option<&RgbImage>,
    ) -> Result<Vec<StagedFile>, OutputError> {
        self.each_content(|content, out| content.finish(out, empty_scene))?;
        self.staged.into_values().map(|(mut file, _)| file.sync().map(|()| file)).collect()
    }

    fn each_content(
        &mut self,
        step: impl Fn(&mut dyn Content, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        self.staged.values_mut().try_for_each(|(file, content)| {
            let done = content.as_mut().map_or(Ok(()), |content| step(content.as_mut(), file));
            done.map_err(|cause| file.error(cause))
        })
    }
}
