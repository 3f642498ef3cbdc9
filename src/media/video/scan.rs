//! Finding a video's frames: from its packets where they map one to one, and else by decoding.

use std::sync::Arc;

use ffmpeg_next::codec::Id;

use super::container::{self, Fault};
use super::decode::{self, Checks, Decoder};
use super::demux::{Demuxer, Landmark, Mark};
use super::ffi;
use super::probe::{Video, no_frames};
use crate::media::index::Scan;
use crate::media::{Damage, MediaError, Timeline};

/// Frames decoded to see whether packets that claim to be in display order are.
const PROBED_FRAMES: usize = 12;
/// An MPEG-4 packet this small may say only "no new frame".
const PLACEHOLDER_BYTES: usize = 8;
/// A file is cut if it falls short of its stated duration by a second, two frames and this share.
/// Healthy files are often a little short.
const DURATION_SLACK: f64 = 0.05;

/// Where each frame is, and how to get there.
pub struct Map {
    pub marks: Vec<Mark>,
    pub landmark: Option<Landmark>,
    /// Each frame's packet.
    pub packets: Arc<[usize]>,
    /// Each packet's frame, if it has one.
    pub frames: Vec<Option<u32>>,
    /// Each frame's checksum, if the map was made by decoding.
    pub checksums: Option<Vec<u32>>,
    /// Where decoding can begin: a frame that it reaches, and the packet to begin with.
    pub entries: Vec<(usize, usize)>,
    /// Whether the decoder meets errors, whose patching depends on the number of threads.
    pub has_errors: bool,
    pub timeline: Arc<Timeline>,
    pub damage: Damage,
}

/// The outcome of reading all packets.
struct Demuxed {
    marks: Vec<Mark>,
    corrupt: usize,
    incomplete: bool,
    /// About how many frames the file lacks.
    missing: usize,
}

/// The outcome of decoding all packets.
#[derive(Default)]
struct Decoded {
    packets: Vec<usize>,
    checksums: Vec<u32>,
    rejected: usize,
    flawed: usize,
}

impl Decoded {
    fn has_errors(&self) -> bool {
        self.rejected + self.flawed > 0
    }
}

pub fn map(video: &Video, thorough: bool, scan: &Scan) -> Result<Map, MediaError> {
    let demuxed = demux_all(video, scan)?;
    let is_whole = !thorough && !demuxed.incomplete && demuxed.corrupt == 0;
    let predicted = if is_whole { predict(video, &demuxed.marks)? } else { None };
    let is_predicted = predicted.is_some();
    let decoded = match predicted {
        Some(packets) => Decoded { packets, ..Decoded::default() },
        None => decode_all(video, demuxed.marks.len(), thorough, scan)?,
    };
    if decoded.packets.is_empty() {
        return Err(no_frames(&video.path));
    }
    let (damage, marks) = (damage(&demuxed, &decoded), demuxed.marks);
    let mut frames = vec![None; marks.len()];
    for (frame, &packet) in decoded.packets.iter().enumerate().rev() {
        frames[packet] = Some(frame as u32);
    }
    let entries = entries(&marks, &frames);
    let keyframes = entries.iter().map(|&(frame, _)| frame).collect();
    let times_s = times_s(&marks, &decoded.packets, video.tick_s, video.info.fps);
    Ok(Map {
        landmark: Landmark::choose(&marks),
        marks,
        has_errors: decoded.has_errors(),
        packets: decoded.packets.into(),
        frames,
        checksums: (!is_predicted).then_some(decoded.checksums),
        entries,
        timeline: Arc::new(Timeline::new(times_s, video.info.fps, keyframes)),
        damage,
    })
}

fn demux_all(video: &Video, scan: &Scan) -> Result<Demuxed, MediaError> {
    let mut demuxer = Demuxer::open(&video.path)?;
    let (mut marks, mut corrupt, mut ends_badly, mut verified) = (Vec::new(), 0, false, 0);
    while let Some((number, packet)) = demuxer.next() {
        scan.step(number, video.info.estimated_frames)?;
        let (mut mark, bytes) = (Mark::of(&packet), packet.data().unwrap_or_default());
        // VP8 gives reference frames that are never shown a packet of their own.
        mark.is_hidden |= video.codec == Id::VP8 && bytes[0] & 0x10 == 0;
        // FFV1's optional checksums make that of a packet 0. Its decoder only logs a mismatch.
        verified += usize::from(video.codec == Id::FFV1 && ffi::crc(bytes) == 0);
        marks.push(mark);
        ends_badly = packet.is_corrupt();
        corrupt += usize::from(ends_badly);
    }
    if verified > 0 {
        corrupt = corrupt.max(marks.len() - verified);
    }
    let (name, stream) = (demuxer.input.format().name().to_owned(), demuxer.stream());
    let fault = container::fault(&video.path, &name, marks.last().map_or(0, Mark::end))
        .map_err(|cause| MediaError::cannot_open(&video.path, cause))?;
    let (stated_s, indexed) = if name == "avi" {
        // FFmpeg shortens a cut AVI's duration, but not its count of time steps or its index.
        let steps = Some(stream.frames()).filter(|steps| (0..1 << 30).contains(steps));
        (steps.unwrap_or(0) as f64 * video.tick_s, ffi::indexed_packets(&stream))
    } else {
        (ffi::stated_duration_s(&demuxer.input).unwrap_or(0.0), 0)
    };
    let missing_s = (stated_s - demuxer.reached_s).max(0.0);
    // An edit list can give an MP4 any duration.
    let is_short = !name.starts_with("mov")
        && missing_s > 1.0 + DURATION_SLACK * stated_s + 2.0 / video.info.fps;
    let unread = indexed.saturating_sub(marks.len());
    let has_hole = fault == Some(Fault::Hole) || demuxer.met_errors;

    let incomplete = fault.is_some() || has_hole || ends_badly || is_short || unread > 0;
    let at_the_end = (missing_s * video.info.fps).round().min(1e12) as usize;
    let missing = at_the_end.max(unread) + if has_hole { frames_in_gaps(&marks) } else { 0 };
    Ok(Demuxed { marks, corrupt, incomplete, missing: if incomplete { missing } else { 0 } })
}

/// How many frames would fit where the timestamps step much further than they usually do.
fn frames_in_gaps(marks: &[Mark]) -> usize {
    let mut stamps: Vec<i64> = marks.iter().filter_map(|it| it.pts().or(it.dts())).collect();
    stamps.sort_unstable();
    let mut steps: Vec<u64> = stamps.windows(2).map(|pair| pair[1].abs_diff(pair[0])).collect();
    steps.sort_unstable();
    let usual = steps.get(steps.len() / 2).map_or(1, |&step| step.max(1));
    let frames = steps.iter().map(|step| step / usual).filter(|&frames| frames > 2);
    frames.map(|frames| frames - 1).sum::<u64>().min(1 << 40) as usize
}

/// Each frame's packet, if that can be told without decoding them all.
fn predict(video: &Video, marks: &[Mark]) -> Result<Option<Vec<usize>>, MediaError> {
    let is_one_to_one = match video.codec {
        // The two fields of a frame may have a packet each.
        Id::H264 | Id::HEVC => !video.facts.is_interlaced,
        Id::MPEG4 => marks.iter().all(|mark| mark.size() > PLACEHOLDER_BYTES),
        Id::MPEG1VIDEO | Id::MPEG2VIDEO | Id::VP8 | Id::VP9 | Id::AV1 | Id::FFV1 | Id::PNG => true,
        Id::H263 | Id::FLV1 | Id::MSMPEG4V2 | Id::MSMPEG4V3 => true,
        _ => video.facts.is_intra_only,
    };
    let has_pts = marks.iter().all(|mark| mark.pts().is_some());
    let stamp = |packet: usize| if has_pts { marks[packet].pts() } else { marks[packet].dts() };
    let mut packets: Vec<usize> =
        (0..marks.len()).filter(|&packet| !marks[packet].is_hidden).collect();
    let is_in_order = packets.is_sorted_by_key(|&packet| stamp(packet));
    packets.sort_by_key(|&packet| stamp(packet));
    let is_regular = is_one_to_one
        && marks.first().is_some_and(|first| first.is_key)
        // Frames shown before the first keyframe depend on some that are not in the file.
        && packets.first().is_some_and(|&first| stamp(first).is_some() && stamp(first) >= stamp(0))
        && packets.is_sorted_by(|&a, &b| stamp(a) < stamp(b))
        && marks.iter().filter_map(|mark| mark.dts()).is_sorted();
    if !is_regular {
        return Ok(None);
    }
    if is_in_order && video.facts.may_reorder {
        let mut demuxer = Demuxer::open(&video.path)?;
        let mut decoder = Decoder::open(&demuxer, 1, Checks::Lenient)?;
        for &packet in packets.iter().take(PROBED_FRAMES) {
            if !decoder.advance(&mut demuxer) || decoder.label() != Some(packet) {
                return Ok(None);
            }
        }
    }
    Ok(Some(packets))
}

/// Decodes everything, on all threads unless there are errors: how a decoder patches those up
/// depends on the number of threads.
fn decode_all(
    video: &Video,
    total: usize,
    expects_errors: bool,
    scan: &Scan,
) -> Result<Decoded, MediaError> {
    let pass = |threads, checks| -> Result<Decoded, MediaError> {
        let mut demuxer = Demuxer::open(&video.path)?;
        let mut decoder = Decoder::open(&demuxer, threads, checks)?;
        let mut found = Decoded::default();
        while decoder.advance(&mut demuxer) && !(threads > 1 && decoder.has_errors()) {
            let packet = decoder.label().unwrap_or(demuxer.position.saturating_sub(1));
            // A file that is still being recorded has grown since its packets were listed.
            if packet >= total {
                break;
            }
            scan.step(demuxer.position, Some(total))?;
            found.packets.push(packet);
            found.checksums.push(decoder.checksum());
        }
        Ok(Decoded { rejected: decoder.rejected, flawed: decoder.flawed, ..found })
    };
    if !expects_errors {
        let quick = pass(scan.threads, Checks::Strict)?;
        if !quick.has_errors() {
            return Ok(quick);
        }
    }
    let mut all = pass(1, Checks::Lenient)?;
    if decode::hides_errors(video.codec) {
        let hidden = pass(1, Checks::Strict)?.rejected.saturating_sub(all.rejected);
        all.flawed = all.flawed.max(hidden);
    }
    Ok(all)
}

fn damage(demuxed: &Demuxed, decoded: &Decoded) -> Damage {
    let frames_read = decoded.packets.len();
    let shown = demuxed.marks.iter().filter(|mark| !mark.is_hidden).count();
    // Some packets of a healthy file give no frame, so they count only if there are errors too.
    let has_errors = decoded.has_errors() || demuxed.corrupt > 0;
    let starts_late = !demuxed.marks[0].is_key && decoded.packets[0] > 0;
    let undecoded = if has_errors || starts_late { shown.saturating_sub(frames_read) } else { 0 };
    let flawed = decoded.flawed.max(demuxed.corrupt.saturating_sub(undecoded));
    Damage {
        incomplete: demuxed.incomplete,
        frames_read,
        frames_lost: undecoded + demuxed.missing,
        frames_flawed: flawed.min(frames_read),
        first_lost_file: None,
    }
}

/// The start of the file, and each key packet that is shown later than those before it.
fn entries(marks: &[Mark], frames: &[Option<u32>]) -> Vec<(usize, usize)> {
    let mut entries = vec![(0, 0)];
    for (packet, (mark, frame)) in marks.iter().zip(frames).enumerate().skip(1) {
        if let Some(frame) = frame.filter(|_| mark.is_key)
            && entries.last().is_some_and(|&(latest, _)| latest < frame as usize)
        {
            entries.push((frame as usize, packet));
        }
    }
    entries
}

/// Each frame's time. Where a stamp is missing or the clock jumps back, one period passes.
fn times_s(marks: &[Mark], packets: &[usize], tick_s: f64, fps: f64) -> Vec<f64> {
    let mut stamps: Vec<_> = packets.iter().map(|&packet| marks[packet].pts()).collect();
    if !stamps.is_sorted() || stamps.contains(&None) {
        // The times at which frames are decoded are as far apart as those at which they are shown.
        let mut stored = packets.to_vec();
        stored.sort_unstable();
        stamps = stored.iter().map(|&packet| marks[packet].dts()).collect();
    }
    // The stamp from which times are counted, and its own time.
    let mut anchor: Option<(i64, f64)> = None;
    let mut times_s: Vec<f64> = Vec::with_capacity(stamps.len());
    for (frame, &stamp) in stamps.iter().enumerate() {
        let is_stray = frame > 0
            && stamps.get(frame + 1).is_some_and(|&next| stamps[frame - 1] < next && next < stamp);
        let stamp = stamp.filter(|_| !is_stray);
        let stated = stamp
            .zip(anchor)
            .map(|(now, (then, time_s))| time_s + (now as f64 - then as f64) * tick_s);
        let previous = times_s.last().copied();
        let time_s = stated.filter(|_| stated >= previous).unwrap_or_else(|| {
            let time_s = previous.map_or(0.0, |previous| previous + 1.0 / fps);
            anchor = stamp.map(|stamp| (stamp, time_s)).or(anchor);
            time_s
        });
        times_s.push(time_s);
    }
    times_s
}
