//! Bytes to text or JSON: encodings and limits.

pub mod json;
