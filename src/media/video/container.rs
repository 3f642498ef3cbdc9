//! What a file's own structure says, where FFmpeg keeps quiet or would do harm.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

/// A DV frame is 10 or 12 of these.
const DV_SEQUENCE_BYTES: u64 = 12_000;
/// An end marker may be followed by a little padding.
const TAIL_BYTES: u64 = 256;

/// Whether the file only lists other files or addresses. FFmpeg waits for ever on a live list.
pub fn is_playlist(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(512).read_to_end(&mut head)?;
    let text = String::from_utf8_lossy(&head);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    Ok(["#EXTM3U", "ffconcat", "[playlist]", "v=0"].iter().any(|start| text.starts_with(start))
        || (text.starts_with('<') && text.contains("<MPD")))
}

/// Whether the file is an MP4 whose writing or copying stopped before it got its index.
pub fn is_mp4_without_index(path: &Path) -> io::Result<bool> {
    let Walk { names, .. } = walk(&mut File::open(path)?, box_of)?;
    Ok(names.contains(b"mdat") && !names.contains(b"moov"))
}

/// Whether frames are missing from the file's end, as far as its format tells. The last video
/// packet ends at byte `packets_end`.
pub fn is_cut(path: &Path, demuxer_name: &str, packets_end: u64) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok(match demuxer_name.split(',').next().unwrap_or_default() {
        "avi" => walk(&mut file, riff_of)?.end > length,
        "ogg" => walk(&mut file, page_of)?.end > length,
        // Cameras append data of their own that is no box at all.
        "mov" => match walk(&mut file, box_of)? {
            Walk { names, end } if end > length => {
                matches!(names.last(), Some(b"mdat" | b"moof"))
            }
            // FFmpeg stops at a damaged fragment, and says nothing of those after it.
            Walk { names, end } => names.contains(b"moof") && holds(&mut file, end, b"mfhd")?,
        },
        "mpegts" => [188, 192, 204].iter().all(|size| length % size != 0),
        "dv" => length % DV_SEQUENCE_BYTES != 0,
        "yuv4mpegpipe" => packets_end < length,
        "gif" => !holds(&mut file, length.saturating_sub(TAIL_BYTES), b"\0;")?,
        "mjpeg" | "jpeg_pipe" => !holds(&mut file, length.saturating_sub(TAIL_BYTES), b"\xff\xd9")?,
        _ => false,
    })
}

/// Whether `pattern` occurs from byte `start` on.
fn holds<const N: usize>(file: &mut File, start: u64, pattern: &[u8; N]) -> io::Result<bool> {
    file.seek(SeekFrom::Start(start))?;
    let mut latest = [0xff; N];
    for byte in BufReader::new(file).bytes() {
        latest.rotate_left(1);
        latest[N - 1] = byte?;
        if latest == *pattern {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The name and length of a top-level part of a file.
type Part = ([u8; 4], u64);

struct Walk {
    names: Vec<[u8; 4]>,
    /// Where the last part ends, which in a cut file is past the end.
    end: u64,
}

/// Goes from part to part, for as long as `part_of` knows their first bytes.
fn walk(file: &mut File, part_of: fn(&[u8]) -> Option<Part>) -> io::Result<Walk> {
    /// An Ogg page's header is the longest.
    const HEAD_BYTES: u64 = 27 + 255;
    let (length, mut head) = (file.metadata()?.len(), Vec::new());
    let mut walk = Walk { names: Vec::new(), end: 0 };
    while walk.end < length {
        head.clear();
        file.seek(SeekFrom::Start(walk.end))?;
        file.take(HEAD_BYTES).read_to_end(&mut head)?;
        let Some((name, size)) = part_of(&head) else { break };
        walk.names.push(name);
        // A part with no length runs to the end.
        walk.end = if size < 8 { length } else { walk.end.saturating_add(size) };
    }
    Ok(walk)
}

/// An AVI that was written to a pipe states no length.
fn riff_of(head: &[u8]) -> Option<Part> {
    let size = u32::from_le_bytes(*head.strip_prefix(b"RIFF")?.first_chunk()?);
    (size != u32::MAX).then_some((*b"RIFF", u64::from(size) + 8))
}

fn box_of(head: &[u8]) -> Option<Part> {
    let (&[size, name], rest) = (head.as_chunks::<4>().0.first_chunk()?, head.get(8..)?);
    let size = match u32::from_be_bytes(size) {
        1 => u64::from_be_bytes(*rest.first_chunk()?),
        size => size.into(),
    };
    name.iter().all(|&letter| letter >= b' ').then_some((name, size))
}

fn page_of(head: &[u8]) -> Option<Part> {
    let segments = *head.strip_prefix(b"OggS")?.get(22)?;
    let sizes = head[27..].iter().take(segments.into()).map(|&size| u64::from(size));
    Some((*b"OggS", 27 + u64::from(segments) + sizes.sum::<u64>()))
}
