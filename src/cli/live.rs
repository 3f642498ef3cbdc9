//! `backplate live`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::settings::SettingsFlags;
use super::subtract::OutputFlags;
use super::{Terminal, status};
use crate::live::{FeedOptions, Figures, Report, Session, Step};
use crate::media::Origin;
use crate::progress::Monitor;
use crate::subtract::Targets;
use crate::subtract::settings::{seconds, with_decimal_commas};
use crate::table::counted;

/// Between two updates of the line of figures.
const REFRESH: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Outputs grow as frames come, and Ctrl-C ends them properly. One may be `-`, for \
                        standard output: pictures go there as Y4M, events as lines of JSON, and other \
                        tables as CSV. Events can also go to a .jsonl file. .npy and COCO files cannot grow, and are refused."
)]
pub struct Arguments {
    /// `-` for standard input, a camera (/dev/video0, or DRIVER:NAME), an rtsp:// or http:// address, or a recording to replay
    source: OsString,

    #[command(flatten)]
    outputs: OutputFlags,

    /// Replace outputs that exist
    #[arg(long, help_heading = "Outputs")]
    overwrite: bool,

    /// How long the source may send nothing [default: 10s; a pipe may take for ever]
    #[arg(long, value_name = "TIME", value_parser = timeout, help_heading = "Source")]
    timeout: Option<Duration>,

    /// Give a lost source up after this many failed retries in a row [default: never]
    #[arg(long, value_name = "N", help_heading = "Source")]
    retries: Option<usize>,

    /// An option of FFmpeg's for the camera, such as video_size=1280x720; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value, help_heading = "Source")]
    device_option: Vec<(String, String)>,

    /// Never keep a pipe or a recording waiting, but drop frames as from a camera. A recording plays at its own speed
    #[arg(long, help_heading = "Source")]
    real_time: bool,

    #[command(flatten)]
    settings: SettingsFlags,
}

fn timeout(text: &str) -> Result<Duration, String> {
    let duration = Duration::try_from_secs_f64(with_decimal_commas(text, seconds)?).ok();
    duration.filter(|it| !it.is_zero()).ok_or_else(|| "give a time such as 10s".into())
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("give a name, `=` and a value")?;
    Ok((key.trim().into(), value.trim().into()))
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> anyhow::Result<ExitCode> {
    let Arguments { source, outputs, overwrite, settings, .. } = arguments;
    let protected = Vec::from_iter(settings.file.clone());
    let (targets, settings) = (
        Targets { paths: outputs.0.clone(), overwrite: *overwrite, protected },
        settings.settings()?,
    );
    crate::live::check(&targets, &settings)?;
    let options = FeedOptions {
        exact: targets.show_source(),
        at_true_speed: arguments.real_time,
        timeout: arguments.timeout,
        retries: arguments.retries,
        device_options: arguments.device_option.clone(),
    };
    let mut session = Session::start(&Origin::parse(source)?, &options, &settings)?;
    session.record(&targets)?;
    let followed = follow(&mut session, terminal);
    let report = session.stop_recording(terminal);
    terminal.clear();
    followed?;
    match report? {
        Some(report) => {
            summarise(&report, terminal);
            Ok(status(report.run.damaged))
        }
        None if terminal.is_cancelled() => Ok(ExitCode::SUCCESS),
        None => anyhow::bail!(
            "no frame lies between --start and --end, or the source ended before --start"
        ),
    }
}

fn follow(session: &mut Session, terminal: &Terminal) -> anyhow::Result<()> {
    let mut shown = Instant::now();
    while !terminal.is_cancelled() && !matches!(session.step(terminal)?, Step::Ended) {
        if shown.elapsed() > REFRESH {
            terminal.show(&describe(&session.figures()));
            shown = Instant::now();
        }
    }
    Ok(())
}

fn describe(&Figures { frames, dropped, fps, delay_s, is_reconnecting }: &Figures) -> String {
    match frames {
        0 => "Waiting for the first frame".into(),
        _ if is_reconnecting => format!("{}; connecting again", counted(frames, "frame")),
        _ => format!(
            "{}, {fps:.0} a second, delay {:.0} ms, {dropped} dropped",
            counted(frames, "frame"),
            1e3 * delay_s
        ),
    }
}

fn summarise(report: &Report, terminal: &Terminal) {
    let Report { frames, width, height, events, ref run, is_pipe_closed, .. } = *report;
    if is_pipe_closed {
        return;
    }
    if run.dropped > 0 {
        terminal.warning(&format!(
            "{} dropped, as the source outran the masks or the outputs; lower --size",
            counted(run.dropped, "frame")
        ));
    }
    terminal.note(&format!(
        "{} of {width}×{height} in {:.1} s: {}, {} dropped; delay {:.1} ms, and {:.1} ms for the slowest 1%",
        counted(frames, "frame"),
        run.elapsed_s,
        counted(events, "event"),
        run.dropped,
        1e3 * run.delay_s.median,
        1e3 * run.delay_s.p99,
    ));
}
