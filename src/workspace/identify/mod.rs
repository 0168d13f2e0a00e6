//! Telling what a file in a folder is by its name and its two ends, without converting it.

mod archives;
mod identity;
mod names;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use self::identity::of_outline;
pub use self::identity::{Identity, Role};
use self::names::{UNREAD_PACKINGS, has_extension, is_named_like_a_report};
pub use self::names::{is_named_like_data, is_never_a_scan};
use crate::input::{self, Packing};

/// Enough to tell text from a program or an archive.
const START_BYTES: u64 = 1 << 10;

/// How much is read of each end of a file: at first, and then of JSON that this did not give away.
const END_BYTES: [u64; 2] = [64 << 10, 2 << 20];

/// On a disk or in an archive that has no place for a file's attributes, macOS keeps those of
/// `scan.sarif` in `._scan.sarif`, which starts with these bytes.
const APPLE_DOUBLE: &[u8] = &[0x00, 0x05, 0x16, 0x07];

/// What is read of each end at a glance. That nearly always shows a scan for one.
const GLANCE_BYTES: u64 = 8 << 10;

/// What a file is looked at for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Its kind will be told to someone.
    Listing,
    /// If it is a scan, it will be read whole, which settles its format.
    Reading,
}

/// What the file of this size is, and how many bytes it took to tell.
pub fn identify(
    file: &mut File,
    size: u64,
    path: &str,
    purpose: Purpose,
) -> io::Result<(Identity, usize)> {
    let mut start = Vec::new();
    file.by_ref().take(START_BYTES).read_to_end(&mut start)?;
    file.rewind()?;
    if start.starts_with(APPLE_DOUBLE) {
        return Ok((Identity::OTHER, start.len()));
    }
    let (mut identity, bytes_read) = match Packing::of(&start) {
        Some(packing) => archives::identify(packing, file, path),
        None if input::is_tar(&start) => archives::identify_tar(file, path)?,
        None if input::decode(start.clone()).is_err() => (of_binary(&start, path), start.len()),
        None => by_ends(file, size, path, purpose)?,
    };
    if identity.kind.is_none() && is_named_like_a_report(path) {
        identity.role = Role::Scan;
    }
    Ok((identity, bytes_read))
}

/// Data that is packed in a way that is not read, or is UTF-16 without its mark, may be any scan.
fn of_binary(start: &[u8], path: &str) -> Identity {
    let is_wide =
        matches!(start, [b'{' | b'[' | b'<', 0, _, 0, ..] | [0, b'{' | b'[' | b'<', 0, ..]);
    Identity::scan_if(
        is_named_like_data(path) && (is_wide || has_extension(path, &UNREAD_PACKINGS)),
    )
}

fn by_ends(
    file: &mut File,
    size: u64,
    path: &str,
    purpose: Purpose,
) -> io::Result<(Identity, usize)> {
    let mut bytes_read = 0;
    let mut look = |end_bytes: u64| {
        let mut read = |start, length: u64| {
            let mut part = Vec::with_capacity(length.try_into().unwrap_or_default());
            file.seek(SeekFrom::Start(start))?;
            bytes_read += file.by_ref().take(length).read_to_end(&mut part)?;
            io::Result::Ok(part)
        };
        let is_whole = size <= 2 * end_bytes;
        let outline = if is_whole {
            read(0, size)?
        } else {
            input::outline(read(0, end_bytes)?, &read(size - end_bytes, end_bytes)?)
        };
        io::Result::Ok(of_outline(&outline, is_whole, path))
    };
    let is_worth_a_glance = purpose == Purpose::Reading && size > 2 * GLANCE_BYTES;
    let glance = is_worth_a_glance.then(|| look(GLANCE_BYTES)).transpose()?;
    let known_scan = glance.filter(|it| it.role == Role::Scan && it.kind.is_some());
    let mut identity = known_scan.unwrap_or(Identity::unknown(Role::Undecided));
    for end_bytes in END_BYTES {
        if identity.role == Role::Undecided {
            identity = look(end_bytes)?;
        }
    }
    Ok((identity, bytes_read))
}
