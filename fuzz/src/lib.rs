//! Mutations that keep a file well formed. Changing bytes at random rarely gets past the parser, and
//! most of the code is behind it.

mod json;
mod xml;

use fastrand::Rng;

/// Texts that the readers of numbers, times, links and identifiers have to survive.
const ODD_TEXTS: &[&str] = &[
    "",
    " ",
    "é€😀",
    "-1",
    "0",
    "11",
    "1e308",
    "NaN",
    "inf",
    "99999999999999999999",
    "0000-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59-23:59",
    "9999-12-30",
    "http://[a b/%",
    "pkg:",
    "pkg:a/@",
    "cpe:2.3:",
    "CVE-",
    "CWE-0",
    "CWE-007",
    "CVSS:3.1/",
    "sha256:",
    "a..b",
    "256.0.0.1",
    "{0}{",
];

/// For `fuzz_mutator!`: a few changes of structure, or now and then libFuzzer's own to the bytes.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| rng.u8(..8) > 0);
    let changes = rng.usize(1..6);
    let mutated = text.and_then(|text| match text.trim_start().starts_with('<') {
        true => Some((0..changes).fold(text.to_owned(), |text, _| xml::mutate(text, rng))),
        false => json::mutate(text, changes, rng),
    });
    match mutated.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

/// An odd text, this one with an odd text in it, or what libFuzzer makes of it.
fn other_text(text: &str, rng: &mut Rng) -> String {
    let odd = ODD_TEXTS[rng.usize(..ODD_TEXTS.len())];
    let (head, tail) = text.split_at(text.floor_char_boundary(rng.usize(..=text.len())));
    match rng.u8(..6) {
        0..=2 => odd.to_owned(),
        3 => [head, odd, if rng.bool() { tail } else { "" }].concat(),
        _ => {
            let (mut bytes, room) = (text.as_bytes().to_vec(), text.len() + 32);
            bytes.resize(room, 0);
            let size = libfuzzer_sys::fuzzer_mutate(&mut bytes, text.len(), room);
            String::from_utf8_lossy(&bytes[..size]).into_owned()
        }
    }
}
