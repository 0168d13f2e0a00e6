//! The library behind the `hdf` binary.

mod document;
mod input;
#[cfg(test)]
mod testing;
mod text;
mod time;
mod vocabulary;
