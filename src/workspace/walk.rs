//! The files that a folder or a glob stands for, by a bounded walk that reads none of them.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use hashbrown::HashSet;

use super::error::AccessError;
use super::files::{Entry, Files, Place, STANDARD_STREAM};
use crate::base::paths::with_slashes;

/// Of folders and files together. The walk is breadth first, so it is the deepest that are missed.
const MAX_ENTRIES: usize = 50_000;

/// These hold other people's files by the thousand, and no scans. Hidden folders are left out too.
const DEPENDENCY_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "__pycache__"];

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// On Windows `*.json` takes `SCAN.JSON` too, as it does in that system's own commands.
const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: !cfg!(windows),
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

#[derive(Default)]
pub struct Walked {
    pub paths: BTreeSet<String>,
    /// The folders that could not be listed, and why.
    pub closed_folders: Vec<(String, AccessError)>,
    /// The walk stopped at its limit.
    pub is_partial: bool,
}

/// What one part of a glob, between two slashes, matches.
enum Step {
    Name(String),
    Matching(Pattern),
    /// Any number of folders. As the last step, it takes every file in them.
    AnyDepth,
}

/// Whether a path is a folder or a glob. A file that really has the name is neither.
pub fn stands_for_many(files: &dyn Files, path: &str) -> bool {
    match files.place(path) {
        Ok(Place::Folder(_)) => path != STANDARD_STREAM,
        Ok(Place::Nothing) => Path::new(path).components().any(has_wildcard),
        Ok(Place::File | Place::Special) | Err(_) => false,
    }
}

/// The files under a folder, or those that a glob matches. A folder that it matches is walked.
pub fn walk(files: &dyn Files, given: &str) -> Result<Walked, AccessError> {
    walk_from(files, given, true)
}

/// Only the files that a glob itself matches, and none from a folder that it matches.
pub fn matching_files(files: &dyn Files, glob: &str) -> Result<BTreeSet<String>, AccessError> {
    Ok(walk_from(files, glob, false)?.paths)
}

fn walk_from(files: &dyn Files, given: &str, enters_matches: bool) -> Result<Walked, AccessError> {
    let (start, mut steps) = match files.place(given)? {
        Place::Nothing => parse_glob(given)?,
        _ => (given.to_owned(), Vec::new()),
    };
    let ends_in_any_depth = matches!(steps.last(), Some(Step::AnyDepth));
    if !ends_in_any_depth {
        steps.push(Step::AnyDepth);
    }
    let Place::Folder(start) = files.place(&start)? else { return Ok(Walked::default()) };

    let mut walk = Walk {
        files,
        steps: &steps,
        enters_matches: enters_matches || ends_in_any_depth,
        queue: VecDeque::from([(start, 0)]),
        listed: HashSet::new(),
        entry_count: 0,
        walked: Walked::default(),
    };
    let mut visited = HashSet::new();
    while let Some((folder, step)) = walk.queue.pop_front() {
        if visited.insert((folder.clone(), step))
            && let Err(error) = walk.visit(&folder, step)
        {
            walk.walked.closed_folders.push((folder, error));
        }
    }
    Ok(walk.walked)
}

/// The folder before the first wildcard, and the steps from there.
fn parse_glob(glob: &str) -> Result<(String, Vec<Step>), AccessError> {
    let malformed = |_| AccessError::NotFound {
        path: glob.to_owned(),
        why: "does not exist, and is no glob either: close each [, and put ** between slashes",
    };
    let (mut start, mut steps) = (PathBuf::from("."), Vec::new());
    for component in Path::new(glob).components() {
        let part = component.as_os_str().to_string_lossy();
        if part == "**" {
            steps.push(Step::AnyDepth);
        } else if has_wildcard(component) {
            steps.push(Step::Matching(Pattern::new(&part).map_err(malformed)?));
        } else if steps.is_empty() {
            start.push(component);
        } else {
            steps.push(Step::Name(part.into_owned()));
        }
    }
    Ok((start.to_string_lossy().into_owned(), steps))
}

/// The `?` in the `\\?\` that starts some Windows paths is none.
fn has_wildcard(component: Component<'_>) -> bool {
    matches!(component, Component::Normal(name) if name.to_string_lossy().contains(WILDCARDS))
}

struct Walk<'a> {
    files: &'a dyn Files,
    steps: &'a [Step],
    /// Whether a folder that matches the whole glob is walked.
    enters_matches: bool,
    /// Each folder with the position of the step that is to be taken in it.
    queue: VecDeque<(String, usize)>,
    /// A glob may list a folder once for each of its steps, but the entries count only once.
    listed: HashSet<String>,
    entry_count: usize,
    walked: Walked,
}

impl Walk<'_> {
    fn visit(&mut self, folder: &str, step: usize) -> Result<(), AccessError> {
        match &self.steps[step] {
            Step::Name(name) => self.arrive(joined(folder, name), step + 1),
            Step::Matching(pattern) => {
                for entry in self.entries(folder)? {
                    let is_match = pattern.matches_with(&entry.name, MATCHING)
                        || pattern.as_str() == entry.name;
                    if is_match && !is_skipped_folder(&entry) {
                        self.arrive(joined(folder, &entry.name), step + 1);
                    }
                }
            }
            Step::AnyDepth => {
                let is_last = step + 1 == self.steps.len();
                if !is_last {
                    self.queue.push_front((folder.to_owned(), step + 1));
                }
                for entry in self.entries(folder)? {
                    let path = joined(folder, &entry.name);
                    if entry.is_folder && !is_skipped_folder(&entry) {
                        self.queue.push_back((path, step));
                    } else if is_last && !entry.is_folder {
                        self.walked.paths.insert(path);
                    }
                }
            }
        }
        Ok(())
    }

    /// Goes on from a path that has matched all steps before `next`.
    fn arrive(&mut self, path: String, next: usize) {
        let is_whole_match = next + 1 == self.steps.len();
        match self.files.place(&path) {
            Ok(Place::Folder(_)) if is_whole_match && !self.enters_matches => {}
            Ok(Place::Folder(_)) => self.queue.push_back((path, next)),
            // A name that is not UTF-8 leads nowhere. It is kept too.
            Ok(Place::Nothing) if path.contains(char::REPLACEMENT_CHARACTER) => {
                self.walked.paths.insert(path);
            }
            Ok(Place::Nothing) => {}
            // A path that cannot be followed is kept, so that its reader can say why.
            _ if is_whole_match => drop(self.walked.paths.insert(path)),
            _ => {}
        }
    }

    fn entries(&mut self, folder: &str) -> Result<Vec<Entry>, AccessError> {
        let is_first_listing = self.listed.insert(folder.to_owned());
        if self.walked.is_partial {
            return Ok(Vec::new());
        }
        let room = MAX_ENTRIES - if is_first_listing { self.entry_count } else { 0 };
        let mut entries = self.files.entries(folder, room + 1)?;
        self.walked.is_partial = entries.len() > room;
        entries.truncate(room);
        if is_first_listing {
            self.entry_count += entries.len();
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }
}

fn is_skipped_folder(Entry { name, is_folder }: &Entry) -> bool {
    *is_folder && (name.starts_with('.') || DEPENDENCY_FOLDERS.contains(&name.as_str()))
}

/// The path of a file in a folder, without a leading `./` unless it would read as standard input.
pub fn joined(folder: &str, name: &str) -> String {
    let path = Path::new(folder).join(name);
    let short = path.strip_prefix(".").ok().filter(|short| *short != Path::new(STANDARD_STREAM));
    with_slashes(short.unwrap_or(&path))
}
