//! Which outputs a live source can have.

use std::path::Path;

use super::tables::can_print;
use crate::media::Sink;
use crate::subtract::{Error, Output, Settings, Targets};

/// Refuses outputs that no live source could fill, before one is opened.
pub fn check(targets: &Targets, settings: &Settings) -> Result<(), Error> {
    let printed = Vec::from_iter(targets.paths.iter().filter(|(_, path)| Sink::is_stream(path)));
    if let [(one, _), (other, _), ..] = printed[..] {
        return Err(Error::Conflict(format!(
            "the output `{}` and the output `{}` both go to standard output: give one a name",
            one.flag(),
            other.flag()
        )));
    }
    let has_extension =
        |path: &Path, it: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it));
    for (output, path) in &targets.paths {
        if has_extension(path, "npy") || (*output == Output::Objects && has_extension(path, "json"))
        {
            return Err(Error::Conflict(format!(
                "the output `{}` is {}, and that format cannot grow frame by frame: choose another",
                output.flag(),
                path.display()
            )));
        }
    }
    let mut named = targets.clone();
    named.paths.retain(|&output, path| !(Sink::is_stream(path) && can_print(output)));
    targets.check_against(settings).and_then(|()| named.check(std::iter::empty()))
}
