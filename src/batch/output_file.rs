//! The outputs that a batch writes for each input.

use std::str::FromStr;

use crate::subtract::Output;

/// An output, and its name in each input's folder.
#[derive(Debug, Clone)]
pub struct OutputFile {
    pub(super) output: Output,
    pub(super) name: String,
}

/// From `masks` for the usual format, `masks.tif` for another, or `masks/` for a folder of PNGs.
impl FromStr for OutputFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let (stem, ending) = text.split_at(text.find(['.', '/']).unwrap_or(text.len()));
        let output = Output::ALL.into_iter().find(|output| output.flag() == stem);
        let output = output
            .ok_or_else(|| format!("choose from {}", Output::ALL.map(Output::flag).join(", ")))?;
        let ending_of = |it: &&str| if it.is_empty() { "/".into() } else { format!(".{it}") };
        let endings: Vec<String> = output.extensions().iter().map(ending_of).collect();
        let name = match output.usual_name() {
            "masks.mkv" if ending.is_empty() && !cfg!(feature = "video") => "masks.tif".into(),
            usual if ending.is_empty() || text.trim_end_matches('/') == usual => usual.into(),
            _ if endings.len() == 1 => return Err(format!("write `{stem}`, which has one format")),
            _ if endings.iter().any(|it| it == ending) => text.trim_end_matches('/').into(),
            _ => return Err(format!("end `{stem}` in one of {}", endings.join(" "))),
        };
        Ok(Self { output, name })
    }
}
