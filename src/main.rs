//! The `hdf` binary.

fn main() {}
