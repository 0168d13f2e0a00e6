//! What the report calls a scan's file. Its reader has no use for the exporter's folders.

use crate::engine::scope::ScopedBaseline;
use crate::engine::search::Scopes;
use crate::model::finding::{is_absolute, plain_path};

const SEPARATORS: [char; 2] = ['/', '\\'];

pub struct ScanNames<'a> {
    /// The folder that all absolute paths share, with its last separator.
    folder: &'a str,
}

impl<'a> ScanNames<'a> {
    pub fn among(scopes: &'a Scopes<'a>) -> Self {
        let all = std::iter::once(&scopes.current).chain(&scopes.base);
        let sources = all.flat_map(|scope| scope.baselines()).filter_map(ScopedBaseline::source);
        let mut paths = sources.filter(|path| is_absolute(&plain_path((*path).into())));
        let mut folder = folder_of(paths.next().unwrap_or_default());
        for path in paths {
            while !path.starts_with(folder) {
                folder = folder_of(folder.trim_end_matches(SEPARATORS));
            }
        }
        Self { folder }
    }

    pub fn of<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(self.folder).unwrap_or(path)
    }
}

fn folder_of(path: &str) -> &str {
    path.trim_end_matches(|c| !SEPARATORS.contains(&c))
}
