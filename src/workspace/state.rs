//! Telling, without reading any, that the files behind some paths are as they were.

use std::hash::{Hash, Hasher};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use super::Workspace;
use super::stamp::Stamp;
use super::walk::{stands_for_many, walk};
use crate::base::parallel;

/// Asking the system about a file takes about as long as reading so much of a document.
const BYTES_PER_FILE: usize = 4 << 10;

/// Which files there are, and the stamp of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FilesState(u128);

impl Workspace {
    /// The state of these files, folders and globs. `None` if a change might not show in it.
    pub fn state_of(&self, paths: impl IntoIterator<Item = String>) -> Option<FilesState> {
        let (started, mut hasher, mut files) = (SystemTime::now(), Xxh3::new(), Vec::new());
        for path in paths {
            if stands_for_many(self, &path) {
                let walked = walk(self, &path).ok().filter(|it| !it.is_partial)?;
                walked.closed_folders.iter().for_each(|(folder, _)| folder.hash(&mut hasher));
                files.extend(walked.paths);
            } else {
                files.push(path);
            }
            hasher.write_usize(files.len());
        }
        files.hash(&mut hasher);
        let found = parallel::map(files.len() * BYTES_PER_FILE, files, |path| {
            self.root.locate(&path).ok()?.metadata.as_ref().map(Stamp::of)
        });
        for file in found {
            // A link may lead nowhere, and that is a state too.
            let stamp = match file {
                Some(stamp) => Some(stamp.filter(|stamp| stamp.had_settled_by(started))?),
                None => None,
            };
            stamp.hash(&mut hasher);
        }
        Some(FilesState(hasher.digest128()))
    }
}
