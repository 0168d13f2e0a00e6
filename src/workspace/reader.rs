//! Hashing a file, and preparing to parse it, while it is read.

use std::io::{self, Read};
use std::sync::mpsc;
use std::thread;

use crate::base::digest::{Digest, Hasher, Hashing};
use crate::input::json::{PADDING, Scan};

/// Reads to the end, or to one byte past `limit`, into a buffer that the parser can use as it is.
/// A large file is hashed on a second thread as its pieces arrive, which leaves this one the time to `scan` them.
pub fn read_and_hash(
    file: &mut impl Read,
    expected: usize,
    limit: usize,
    scan: &mut Scan,
    hashing: Hashing,
) -> io::Result<(Vec<u8>, Digest)> {
    const PIECE: usize = 1 << 20;

    let is_large = expected > PIECE;
    // Only pieces need the buffer zeroed, which a large one is for free.
    let mut bytes =
        if is_large { vec![0; expected + PADDING] } else { Vec::with_capacity(expected + PADDING) };
    let mut hasher = Hasher::new(hashing);
    let mut filled = 0;
    if is_large {
        thread::scope(|scope| {
            let (pieces, arriving) = mpsc::channel::<&[u8]>();
            thread::Builder::new().spawn_scoped(scope, || {
                for piece in arriving {
                    hasher.update(piece);
                }
            })?;
            for piece in bytes[..expected].chunks_mut(PIECE) {
                let len = fill(file, piece)?;
                pieces
                    .send(&piece[..len])
                    .map_err(|_| io::Error::other("the hashing thread stopped"))?;
                scan.follow(filled, &piece[..len]);
                filled += len;
                if len < piece.len() {
                    break;
                }
            }
            io::Result::Ok(())
        })?;
    }
    bytes.truncate(filled);
    file.take((limit - filled) as u64 + 1).read_to_end(&mut bytes)?;
    hasher.update(&bytes[filled..]);
    Ok((bytes, hasher.finish()))
}

/// Reads until the buffer is full or the file ends, and says how much it read.
fn fill(file: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match file.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(len) => filled += len,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_is_of_what_was_read_even_if_the_file_grew_or_shrank() {
        let file: Vec<u8> = (0..=250).cycle().take(3 << 20).collect();
        for expected in [0, 10, (1 << 20) + 5, file.len(), file.len() + (2 << 20)] {
            let (bytes, digest) = read_and_hash(
                &mut &file[..],
                expected,
                8 << 20,
                &mut Scan::default(),
                Hashing::Identity,
            )
            .unwrap();
            assert!(bytes == file && digest == Digest::of(&file), "{expected}");
        }
        assert_eq!(
            read_and_hash(&mut &file[..], 10, 100, &mut Scan::default(), Hashing::Identity)
                .unwrap()
                .0
                .len(),
            101
        );
    }
}
