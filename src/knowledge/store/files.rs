//! The small files that are read and replaced whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::fault::Fault;
use crate::base::busy::retry_while_in_use;

/// The file that tantivy replaces to commit.
pub const COMMIT_FILE: &str = "meta.json";

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Fault> {
    match retry_while_in_use(|| fs::read(path)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Fault::reading(path, &error)),
    }
}

/// A reader sees the old content or the new. Only the writer may call it.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_file_name("draft");
    let mut file = File::create(&draft)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| retry_while_in_use(|| fs::rename(&draft, path)))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
