//! A document that we made, checked against its schema before anyone can use it.

use std::sync::Arc;

use super::{Content, Reading};
use crate::digest::Digest;
use crate::document::schema::{self, Mode};
use crate::document::{DocType, Document};
use crate::input::json::{PADDING, Tree};
use crate::parallel;

pub struct Product {
    /// What is written, or would be.
    pub bytes: Vec<u8>,
    pub content: Arc<Content>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {doc_type} document would not be valid: {errors}")]
pub struct InvalidProduct {
    pub doc_type: DocType,
    errors: String,
}

impl Product {
    pub fn checked(bytes: Vec<u8>, doc_type: DocType, mode: Mode) -> Result<Self, InvalidProduct> {
        let mut copy = Vec::with_capacity(bytes.len() + PADDING);
        copy.extend_from_slice(&bytes);
        let (tree, digest) =
            parallel::join(bytes.len(), || Tree::parse(copy), || Digest::of(&bytes));
        let tree = tree.map_err(|error| InvalidProduct { doc_type, errors: error.to_string() })?;
        if !schema::is_valid(tree.root(), doc_type, mode) {
            return Err(InvalidProduct {
                doc_type,
                errors: schema::problems(tree.root(), doc_type, mode, 5).to_string(),
            });
        }
        let reading = Reading::Hdf(Document::known_valid(tree, doc_type));
        Ok(Self {
            content: Arc::new(Content { digest, size: bytes.len(), reading, notes: Vec::new() }),
            bytes,
        })
    }
}
