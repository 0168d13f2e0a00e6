//! Input that has been read and hashed, under the size limit, but not yet looked at.

use std::fs::File;
use std::io::{Cursor, Read, Seek};

use super::AccessError;
use super::reader::read_and_hash;
use crate::base::digest::{Digest, Hashing};
use crate::input::json::Scan;
use crate::input::{self, Input, InputError, Packing};

pub struct Loaded<'a> {
    pub bytes: Vec<u8>,
    pub digest: Digest,
    scan: Scan,
    origin: Origin<'a>,
    /// What errors call it.
    name: String,
    /// It holds for the unpacked bytes too.
    limit: usize,
}

/// Where the bytes can be had again, should parsing them in place fail.
enum Origin<'a> {
    File(File, Hashing),
    Memory(&'a [u8]),
    /// A pipe cannot be read twice.
    Stream,
}

impl<'a> Loaded<'a> {
    /// `size` is what the file's metadata says, and `name` what errors call it.
    pub fn from_file(
        mut file: File,
        size: u64,
        limit: usize,
        name: &str,
        hashing: Hashing,
    ) -> Result<Self, AccessError> {
        let (bytes, digest, scan) = read_within(&mut file, size, limit, name, hashing)?;
        Ok(Self {
            bytes,
            digest,
            scan,
            origin: Origin::File(file, hashing),
            name: name.to_owned(),
            limit,
        })
    }

    pub fn from_stream(
        mut stream: impl Read,
        limit: usize,
        name: &str,
    ) -> Result<Self, AccessError> {
        let (bytes, digest, scan) = read_within(&mut stream, 0, limit, name, Hashing::Identity)?;
        Ok(Self { bytes, digest, scan, origin: Origin::Stream, name: name.to_owned(), limit })
    }

    pub fn from_text(text: &'a str, limit: usize, name: &str) -> Result<Self, AccessError> {
        let (bytes, digest, scan) =
            read_within(&mut text.as_bytes(), text.len() as u64, limit, name, Hashing::Identity)?;
        let origin = Origin::Memory(text.as_bytes());
        Ok(Self { bytes, digest, scan, origin, name: name.to_owned(), limit })
    }

    pub fn into_input(self) -> Result<Result<Input, InputError>, AccessError> {
        let Self { bytes, digest, scan, origin, name, limit } = self;
        if let Some(packing) = Packing::of(&bytes) {
            let unpack = || packing.unpack(Cursor::new(&bytes), limit);
            return match unpack() {
                Ok(report) if report.len() > limit => {
                    Err(AccessError::TooLargeUnpacked { path: name, limit })
                }
                Ok(report) => Ok(input::read(report, Scan::default(), unpack).flatten()),
                Err(error) => Ok(Err(error)),
            };
        }
        let size = bytes.len();
        match origin {
            Origin::Stream => input::read(bytes.clone(), scan, || Ok(bytes)),
            Origin::Memory(original) => input::read(bytes, scan, || Ok(original.to_vec())),
            Origin::File(mut file, hashing) => input::read(bytes, scan, || {
                let read = file.rewind().and_then(|()| {
                    read_and_hash(&mut file, size, size, &mut Scan::default(), hashing)
                });
                let (bytes, second) =
                    read.map_err(|error| AccessError::unreadable(&name, &error))?;
                if second == digest { Ok(bytes) } else { Err(AccessError::Changing { path: name }) }
            }),
        }
    }
}

fn read_within(
    reader: &mut impl Read,
    size: u64,
    limit: usize,
    name: &str,
    hashing: Hashing,
) -> Result<(Vec<u8>, Digest, Scan), AccessError> {
    let too_large = |size| AccessError::TooLarge { path: name.to_owned(), size, limit };
    let expected = usize::try_from(size)
        .ok()
        .filter(|&size| size <= limit)
        .ok_or_else(|| too_large(Some(size)))?;
    let mut scan = Scan::default();
    let (bytes, digest) = read_and_hash(reader, expected, limit, &mut scan, hashing)
        .map_err(|error| AccessError::unreadable(name, &error))?;
    if bytes.len() > limit { Err(too_large(None)) } else { Ok((bytes, digest, scan)) }
}
