//! What a file's own structure says, where FFmpeg keeps quiet or would do harm.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// Whether the file only lists other files or addresses. FFmpeg waits for ever on a live list.
pub fn is_playlist(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(512).read_to_end(&mut head)?;
    let text = String::from_utf8_lossy(&head);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    Ok(["#EXTM3U", "ffconcat", "[playlist]", "v=0"].iter().any(|start| text.starts_with(start))
        || (text.starts_with('<') && text.contains("<MPD")))
}

/// Whether the file ends inside one of its parts; `None` for a format that we cannot check.
pub fn is_cut(path: &Path, demuxer_name: &str) -> io::Result<Option<bool>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let part_length = match demuxer_name.split(',').next() {
        Some("avi") => riff_length,
        Some("mov") => box_length,
        Some("mpegts") => return Ok(Some([188, 192, 204].iter().all(|size| length % size != 0))),
        _ => return Ok(None),
    };
    let (mut start, mut head) = (0, [0; 16]);
    while start + 16 <= length {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut head)?;
        match part_length(&head) {
            Some((size, holds_frames)) if size > length - start => return Ok(Some(holds_frames)),
            Some((size, _)) if size >= 8 => start += size,
            _ => break,
        }
    }
    Ok(Some(false))
}

/// The length of an AVI's top-level part. One written to a pipe states none.
fn riff_length(head: &[u8; 16]) -> Option<(u64, bool)> {
    let size = u32::from_le_bytes(*head[4..].first_chunk()?);
    (head.starts_with(b"RIFF") && size != u32::MAX).then_some((u64::from(size) + 8, true))
}

/// The length of an MP4's top-level box, and whether frames go missing with it. Cameras append
/// data of their own that is no box at all.
fn box_length(head: &[u8; 16]) -> Option<(u64, bool)> {
    let size = match u32::from_be_bytes(*head.first_chunk()?) {
        1 => u64::from_be_bytes(*head.last_chunk()?),
        size => size.into(),
    };
    Some((size, matches!(&head[4..8], b"mdat" | b"moof")))
}
