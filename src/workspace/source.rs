//! How a caller names a document, and what comes of opening it.

use std::sync::Arc;

use super::content::Content;
use super::handle::Handle;
use super::memory::Room;
use crate::base::digest::Digest;

/// How a caller names a document.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    Path(&'a str),
    Handle(&'a str),
}

impl<'a> Source<'a> {
    /// For text that was given as a path, but that a caller may have filled with a handle.
    pub fn path_or_handle(text: &'a str) -> Self {
        if Handle::decode(text).is_some() { Self::Handle(text) } else { Self::Path(text) }
    }

    /// The digest of a document that exists only behind this handle.
    pub fn unsaved(self) -> Option<Digest> {
        let Self::Handle(text) = self else { return None };
        Handle::decode(text).filter(|it| it.path.is_empty()).map(|it| it.content_sha256)
    }

    /// The path given or inside the handle, if there is one.
    pub fn path(self) -> Option<String> {
        match self {
            Self::Path(path) => Some(path.to_owned()),
            Self::Handle(text) => {
                Handle::decode(text).map(|handle| handle.path).filter(|path| !path.is_empty())
            }
        }
    }
}

/// A source, read.
#[derive(Debug, Clone)]
pub struct Opened {
    pub content: Arc<Content>,
    /// As the caller wrote it. Empty for a document that exists only in the cache.
    pub path: String,
    pub(super) given_handle: Option<String>,
    /// What the content counts for in the memory budget, while any call holds it.
    pub(super) _room: Option<Arc<Room>>,
}

impl Opened {
    /// A document that the caller read itself.
    pub fn new(content: Content, path: String) -> Self {
        Self { content: Arc::new(content), path, given_handle: None, _room: None }
    }

    /// The handle that the caller gave, or else a new one.
    pub fn handle(&self) -> String {
        self.given_handle.clone().unwrap_or_else(|| Handle::new(&self.path, &self.content).encode())
    }
}
