//! What is in a folder, or behind a glob: each file with what it appears to be.

use std::io;

use super::error::AccessError;
use super::files::{Files, Place};
use super::identify::{Identity, Purpose, Role, identify, is_named_like_data, is_never_a_scan};
use super::walk::{Walked, stands_for_many, walk};
use crate::base::parallel;
use crate::base::time::Timestamp;

/// The most that is read of files that turn out to be of no known format. Scans do not count, so
/// that a folder of nothing but reports is taken whole.
const MAX_BYTES_IN_VAIN: usize = 256 << 20;

/// How many files are looked at side by side, between two checks of that limit.
const BATCH: usize = 128;

/// A guess at what is read of a file, which decides whether threads are worth starting.
const USUAL_BYTES: usize = 32 << 10;

#[derive(Default)]
pub struct Survey {
    /// Sorted by path.
    pub files: Vec<SurveyedFile>,
    /// The folders that could not be listed, and why.
    pub closed_folders: Vec<(String, AccessError)>,
    /// The survey stopped at a limit.
    pub is_partial: bool,
}

pub struct SurveyedFile {
    pub path: String,
    pub identity: Identity,
    pub bytes: u64,
    pub modified: Option<Timestamp>,
    /// It could not be opened or read, so its role is judged by its name.
    pub is_inaccessible: bool,
    bytes_read_in_vain: usize,
}

/// Looks at one file, at all under a folder, or at all that a glob matches.
pub fn survey(files: &dyn Files, given: &str, purpose: Purpose) -> Result<Survey, AccessError> {
    let Walked { paths, closed_folders, is_partial } = if stands_for_many(files, given) {
        walk(files, given)?
    } else {
        files.open_regular(given)?;
        Walked { paths: [given.to_owned()].into(), ..Walked::default() }
    };
    let mut survey = Survey { files: Vec::new(), closed_folders, is_partial };
    let progress = files.progress("Looking for scans", paths.len());
    let mut bytes_read_in_vain = 0;
    for batch in Vec::from_iter(paths).chunks(BATCH) {
        if bytes_read_in_vain > MAX_BYTES_IN_VAIN {
            survey.is_partial = true;
            break;
        }
        let looked_at = parallel::map(batch.len() * USUAL_BYTES, batch.to_vec(), |path| {
            progress.advance();
            look_at(files, path, purpose)
        });
        bytes_read_in_vain += looked_at.iter().map(|file| file.bytes_read_in_vain).sum::<usize>();
        survey.files.extend(looked_at);
    }
    Ok(survey)
}

fn look_at(files: &dyn Files, path: String, purpose: Purpose) -> SurveyedFile {
    let mut file = SurveyedFile {
        path,
        identity: Identity::OTHER,
        bytes: 0,
        modified: None,
        is_inaccessible: false,
        bytes_read_in_vain: 0,
    };
    if is_never_a_scan(&file.path) {
        return file;
    }
    file.is_inaccessible = file.read_ends(files, purpose).is_err();
    // A format that the caller names is the way to read what nothing recognises.
    let may_be_anything = file.is_inaccessible || files.named_format().is_some();
    if may_be_anything && file.identity.kind.is_none() && is_named_like_data(&file.path) {
        file.identity.role = Role::Scan;
    }
    file
}

impl SurveyedFile {
    fn read_ends(&mut self, files: &dyn Files, purpose: Purpose) -> io::Result<()> {
        if let Ok(Place::Folder(_) | Place::Special) = files.place(&self.path) {
            return Ok(());
        }
        let mut file = files.open_regular(&self.path).map_err(io::Error::other)?;
        let metadata = file.metadata()?;
        self.bytes = metadata.len();
        self.modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        let (identity, bytes_read) = identify(&mut file, self.bytes, &self.path, purpose)?;
        self.identity = identity;
        self.bytes_read_in_vain = if identity.kind.is_none() { bytes_read } else { 0 };
        Ok(())
    }
}
