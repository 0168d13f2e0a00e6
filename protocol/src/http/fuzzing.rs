//! The entry point of the `http` target in `fuzz/`.

use std::io::{BufRead, BufReader};

use super::body::{check_length, read_body};
use super::head::{Framing, read_head};
use super::{AllowedHosts, BearerToken};

const MAX_BODY_BYTES: usize = 1 << 10;

/// Reads the bytes as one connection's requests.
///
/// # Panics
///
/// If a body is not as announced, or the reading depends on how the bytes are cut into packets.
pub fn requests(bytes: &[u8]) {
    assert_eq!(read_all(bytes), read_all(BufReader::with_capacity(3, bytes)));
}

/// What each request is taken for, up to the first that is refused.
fn read_all(mut input: impl BufRead) -> Vec<(String, bool, Vec<u8>)> {
    let (hosts, token) = (AllowedHosts::default(), BearerToken::new("secret"));
    let read = || {
        let head = read_head(&mut input).ok()?;
        let is_admitted = hosts.check(&head).is_ok() & token.as_ref()?.check(&head).is_ok();
        check_length(head.framing, MAX_BODY_BYTES).ok()?;
        let body = read_body(&mut input, head.framing, MAX_BODY_BYTES, |_| true).ok()?;
        assert!(body.len() <= MAX_BODY_BYTES);
        assert!([Framing::Chunked, Framing::Length(body.len() as u64)].contains(&head.framing));
        Some((head.path, is_admitted, body))
    };
    std::iter::from_fn(read).collect()
}
