//! SHA-256, which is a document's identity.

use std::fmt;

use sha2::{Digest as _, Sha256};
use xxhash_rust::xxh3::Xxh3;

/// Displays and serializes as lower-case hex.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl From<Sha256> for Digest {
    fn from(hasher: Sha256) -> Self {
        Self(hasher.finalize().into())
    }
}

/// What a file's digest is needed for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hashing {
    Identity,
    /// Only for telling that the file is the same when it is read again. This is ten times as quick,
    /// and is no SHA-256, so it must reach no handle, no cache and no document that is written.
    Comparison,
}

pub enum Hasher {
    Identity(Sha256),
    Comparison(Box<Xxh3>),
}

impl Hasher {
    pub fn new(hashing: Hashing) -> Self {
        match hashing {
            Hashing::Identity => Self::Identity(Sha256::new()),
            Hashing::Comparison => Self::Comparison(Box::default()),
        }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Identity(hasher) => hasher.update(bytes),
            Self::Comparison(hasher) => hasher.update(bytes),
        }
    }

    pub fn finish(self) -> Digest {
        match self {
            Self::Identity(hasher) => hasher.into(),
            Self::Comparison(hasher) => Digest::of(&hasher.digest128().to_le_bytes()),
        }
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex(&self.0))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let digit = |byte: u8| u8::try_from(char::from(byte).to_digit(16)?).ok();
        let bytes =
            hex.as_bytes().chunks(2).map(|pair| Some(digit(pair[0])? << 4 | digit(*pair.get(1)?)?));
        let bytes: Option<Vec<u8>> = bytes.collect();
        bytes.and_then(|bytes| bytes.try_into().ok()).map(Self).ok_or("not a SHA-256 digest")
    }
}

/// HDF's `Checksum` object.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Checksum {
    algorithm: &'static str,
    value: Digest,
}

impl From<Digest> for Checksum {
    fn from(value: Digest) -> Self {
        Self { algorithm: "sha256", value }
    }
}
