//! Finding a schedule by its name or its file.

use std::fs::File;
use std::io::{self, Read};

use super::{Schedule, ScheduleError};

/// Far more than the longest schedule that is accepted.
const MAX_BYTES: u64 = 1 << 20;

/// Why a schedule could not be had.
#[derive(Debug, thiserror::Error)]
pub enum LoadScheduleError {
    #[error(
        "cannot read the schedule {name}: {cause}; give a file from `backplate train`, or one of {}",
        Schedule::BUILTIN_NAMES.join(", ")
    )]
    Read { name: String, cause: io::Error },
    #[error("{name} is not a valid schedule: {cause}")]
    Invalid { name: String, cause: ScheduleError },
}

/// A built-in schedule, or else the one in the file of that name.
pub(crate) fn load_schedule(name_or_file: &str) -> Result<Schedule, LoadScheduleError> {
    if let Some(schedule) = Schedule::builtin(name_or_file) {
        return Ok(schedule);
    }
    let name = name_or_file.to_owned();
    let read = |file: File| match file.metadata()?.len() {
        0..=MAX_BYTES => {
            let mut bytes = Vec::new();
            file.take(MAX_BYTES).read_to_end(&mut bytes)?;
            Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
        }
        _ => Err(io::ErrorKind::FileTooLarge.into()),
    };
    match File::open(name_or_file).and_then(read) {
        Ok(text) => {
            Schedule::from_toml(&text).map_err(|cause| LoadScheduleError::Invalid { name, cause })
        }
        Err(cause) => Err(LoadScheduleError::Read { name, cause }),
    }
}
