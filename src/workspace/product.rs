//! A document that we made, checked against its schema before anyone can use it.

use std::io::{self, Write};
use std::sync::Arc;

use sha2::{Digest as _, Sha256};

use super::{Content, Contents, Reading};
use crate::base::digest::Digest;
use crate::base::parallel;
use crate::input::json::{Node, PADDING, Tree};
use crate::model::schema::{self, Mode};
use crate::model::{Detail, DocType, Document};

pub struct Product {
    /// What is written. Without it, that is the content, printed anew.
    text: Option<Vec<u8>>,
    pub content: Arc<Content>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {doc_type} document would not be valid: {errors}")]
pub struct InvalidProduct {
    pub doc_type: DocType,
    errors: String,
}

impl Product {
    /// One that is written as exactly these bytes.
    pub fn checked(bytes: Vec<u8>, doc_type: DocType, mode: Mode) -> Result<Self, InvalidProduct> {
        let mut copy = Vec::with_capacity(bytes.len() + PADDING);
        copy.extend_from_slice(&bytes);
        let (tree, digest) =
            parallel::join(bytes.len(), || parse(copy, doc_type), || Digest::of(&bytes));
        let tree = tree?;
        check(tree.root(), doc_type, mode)?;
        Ok(Self { content: content(tree, doc_type, digest, bytes.len()), text: Some(bytes) })
    }

    /// One that may be huge, so its text is never held: it is printed to be hashed, and again to be written.
    pub fn of_tree(tree: Tree, doc_type: DocType, mode: Mode) -> Result<Self, InvalidProduct> {
        let measure = || {
            let (mut hasher, mut size) = (Sha256::new(), 0);
            let read = |piece: &[u8]| {
                hasher.update(piece);
                size += piece.len();
            };
            parallel::pipe(tree.heap_bytes(), |out| tree.root().write_pretty(out), read)?;
            io::Result::Ok((hasher, size))
        };
        let (validity, measured) =
            parallel::join(tree.heap_bytes(), || check(tree.root(), doc_type, mode), measure);
        validity?;
        let (hasher, size) =
            measured.map_err(|error| InvalidProduct { doc_type, errors: error.to_string() })?;
        Ok(Self { content: content(tree, doc_type, hasher.into(), size), text: None })
    }
}

/// How long the text of a tree is, provided that it passes its schema.
pub fn checked_size(tree: &Tree, doc_type: DocType, mode: Mode) -> Result<usize, InvalidProduct> {
    check(tree.root(), doc_type, mode).map(|()| tree.root().to_pretty().len())
}

impl Contents for Tree {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.root().write_pretty(out)
    }
}

impl Contents for Product {
    fn document_bytes(&self) -> Option<usize> {
        Some(self.content.size)
    }

    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.text {
            Some(text) => out.write_all(text),
            None => {
                self.content.document().ok_or(io::ErrorKind::InvalidData)?.root().write_pretty(out)
            }
        }
    }
}

fn parse(json: Vec<u8>, doc_type: DocType) -> Result<Tree, InvalidProduct> {
    Tree::parse(json).map_err(|error| InvalidProduct { doc_type, errors: error.to_string() })
}

fn check(root: Node<'_>, doc_type: DocType, mode: Mode) -> Result<(), InvalidProduct> {
    if schema::is_valid(root, doc_type, mode) {
        return Ok(());
    }
    Err(InvalidProduct { doc_type, errors: schema::problems(root, doc_type, mode, 5).to_string() })
}

fn content(valid: Tree, doc_type: DocType, digest: Digest, size: usize) -> Arc<Content> {
    let document = Document::known_valid(valid, doc_type);
    let notes = document.stored_warnings();
    Arc::new(Content {
        digest,
        size,
        reading: Reading::Hdf(document),
        detail: Detail::Whole,
        notes,
    })
}
