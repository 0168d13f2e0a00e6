//! The library behind the `hdf` binary.
