//! Folders and globs among the sources of a request, replaced by the files that they stand for.

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use super::error::Error;
use super::notice::Notice;
use super::sources::NamedSource;
use crate::workspace::{
    Files, Identity, Place, Purpose, STANDARD_STREAM, Source, stands_for_many, survey,
};

/// A scan, or a folder that may hold some, that is missing from an answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Unreadable {
    pub path: String,
    pub reason: String,
}

/// One file or handle that a request comes to.
pub struct Member {
    /// Of the source that stands for it.
    pub position: usize,
    /// Its path and what it appears to be, if a folder or a glob led to it.
    pub found: Option<(String, Identity)>,
    /// Known if it was found.
    bytes: Option<u64>,
}

#[derive(Default)]
pub struct Expansion {
    /// In the order of the sources, and by path within each.
    pub members: Vec<Member>,
    pub left_out: LeftOut,
}

/// What folders and globs hold, or lack, besides the scans that were read.
#[derive(Debug, Default, Clone)]
pub struct LeftOut {
    pub unreadable: Vec<Unreadable>,
    /// How many files are no scans.
    pub passed_over: usize,
    /// A walk stopped at a limit.
    pub is_partial: bool,
    /// The folders and globs in which nothing was found.
    pub empty_sources: Vec<String>,
}

/// The path of a source that is a folder or a glob.
pub fn folder_or_glob<'a>(files: &dyn Files, source: &NamedSource<'a>) -> Option<&'a str> {
    match source.source {
        Ok(Source::Path(path)) if stands_for_many(files, path) => Some(path),
        _ => None,
    }
}

/// Every source that is named outright, and of each folder and glob the files that are wanted. A
/// file that is found is left out if it is named too, or was found before.
pub fn expand(
    files: &dyn Files,
    sources: &[NamedSource<'_>],
    is_wanted: impl Fn(Identity) -> bool,
) -> Result<Expansion, Error> {
    let patterns: Vec<_> = sources.iter().map(|source| folder_or_glob(files, source)).collect();
    let named = sources.iter().zip(&patterns).filter(|(_, pattern)| pattern.is_none());
    let named_paths = named.filter_map(|(source, _)| source.source.as_ref().ok()?.path());
    let mut seen_files: HashSet<_> = named_paths.filter_map(|path| files.file_key(&path)).collect();
    let (mut seen_patterns, mut seen_paths) = (HashSet::new(), HashSet::new());

    let Expansion { mut members, mut left_out } = Expansion::default();
    for (position, pattern) in patterns.into_iter().enumerate() {
        let Some(pattern) = pattern else {
            members.push(Member::named(position));
            continue;
        };
        if !seen_patterns.insert(pattern) {
            continue;
        }
        let survey = survey(files, pattern, Purpose::Reading)
            .map_err(Error::accessing(&sources[position].name))?;
        left_out.is_partial |= survey.is_partial;
        if !survey.files.iter().any(|file| is_wanted(file.identity)) {
            left_out.empty_sources.push(pattern.to_owned());
        }
        for (path, error) in survey.closed_folders {
            if seen_paths.insert(path.clone()) {
                left_out.unreadable.push(Unreadable { path, reason: error.reason() });
            }
        }
        for file in survey.files {
            if !seen_paths.insert(file.path.clone()) {
                continue;
            }
            if !is_wanted(file.identity) {
                left_out.passed_over += 1;
            } else if files.file_key(&file.path).is_none_or(|key| seen_files.insert(key)) {
                let (found, bytes) = (Some((file.path, file.identity)), Some(file.bytes));
                members.push(Member { position, found, bytes });
            }
        }
    }
    Ok(Expansion { members, left_out })
}

/// [`expand`] for sources that are all paths.
pub fn expand_paths(
    files: &dyn Files,
    paths: &[String],
    is_wanted: impl Fn(Identity) -> bool,
) -> Result<(Vec<String>, LeftOut), Error> {
    let sources: Vec<_> = paths.iter().map(|path| NamedSource::of_path(path)).collect();
    let Expansion { members, left_out } = expand(files, &sources, is_wanted)?;
    Ok((members.into_iter().map(|member| member.into_path(paths)).collect(), left_out))
}

/// The size of each member's file, if they are too many to hold at once, and can all be read twice.
pub fn file_sizes(
    files: &dyn Files,
    sources: &[NamedSource<'_>],
    members: &[Member],
) -> Option<Vec<u64>> {
    /// So many are in memory together in any case, one on each thread.
    const FEW: usize = 4;

    if members.len() <= FEW {
        return None;
    }
    let (mut sizes, mut named) = (Vec::new(), HashMap::new());
    for member in members {
        let path = || sources[member.position].source.as_ref().ok()?.path();
        sizes.push(match (member.bytes, member.bytes.is_none().then(path).flatten()) {
            (Some(bytes), _) => bytes,
            (None, Some(path)) if is_stream(files, &path) => return None,
            (None, Some(path)) => *named.entry(path).or_insert_with_key(|path| {
                let metadata = files.open_regular(path).ok().and_then(|file| file.metadata().ok());
                metadata.map_or(0, |metadata| metadata.len())
            }),
            (None, None) => 0,
        });
    }
    // A file that is listed again and again is cached once.
    let found = members.iter().filter_map(|member| member.bytes);
    (found.chain(named.into_values()).sum::<u64>() > files.holdable_bytes()).then_some(sizes)
}

pub fn is_stream(files: &dyn Files, path: &str) -> bool {
    path == STANDARD_STREAM || matches!(files.place(path), Ok(Place::Special))
}

impl Member {
    /// The one for a source that is no folder or glob.
    pub fn named(position: usize) -> Self {
        Self { position, found: None, bytes: None }
    }

    /// `paths` are those that were expanded.
    pub fn into_path(self, paths: &[String]) -> String {
        self.found.map_or_else(|| paths[self.position].clone(), |(path, _)| path)
    }

    /// `sources` are those that were expanded.
    pub fn source<'a>(&'a self, sources: &[NamedSource<'a>]) -> NamedSource<'a> {
        match &self.found {
            Some((path, _)) => NamedSource::of_path(path),
            None => sources[self.position].clone(),
        }
    }
}

impl Unreadable {
    pub fn new(path: &str, error: &Error) -> Self {
        let reason = match error {
            Error::Access { error, .. } => error.reason(),
            Error::Unrecognised { reason } => reason.clone(),
            Error::BrokenScan { format, reason } => format!("as {format}, {reason}"),
            Error::InvalidDocument { first: Some(first), .. } => {
                format!("it is not valid HDF, first at {first}")
            }
            other => other.to_string(),
        };
        Self { path: path.to_owned(), reason }
    }
}

impl LeftOut {
    /// What may be missing from an answer. No threshold passes while there is any.
    pub fn gaps(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        if let Some(Unreadable { reason, .. }) = self.unreadable.first() {
            let paths = self.unreadable.iter().map(|it| it.path.clone()).collect();
            notices.push(Notice::UnreadableScans { paths, first_reason: reason.clone() });
        }
        if self.is_partial {
            notices.push(Notice::SearchStopped);
        }
        if !self.empty_sources.is_empty() {
            notices.push(Notice::NoScansIn(self.empty_sources.clone()));
        }
        notices
    }

    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.gaps();
        if self.passed_over > 0 {
            notices.push(Notice::PassedOver(self.passed_over));
        }
        notices
    }
}
