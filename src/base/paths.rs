//! Paths of this machine, spelt so that Windows gives the same answers as other systems.

use std::path::{Component, MAIN_SEPARATOR, Path};

/// The absolute path without links. On Windows it starts with `\\?\` only where it has to, since
/// such a path takes no slashes and many programs refuse it.
pub use dunce::canonicalize as real_path;

/// A path for a reply or a file. Windows reads slashes too, except after `\\?\`.
pub fn with_slashes(path: &Path) -> String {
    let text = path.to_string_lossy();
    match path.components().next() {
        Some(Component::Prefix(prefix)) if prefix.kind().is_verbatim() => text.into_owned(),
        _ => text.replace(MAIN_SEPARATOR, "/"),
    }
}
