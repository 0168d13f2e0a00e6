//! The `componentId` of a target that has been given none.
//!
//! Users store these ids in their overrides, so what they are made from cannot change.
//!
//! An id is the first 32 digits of the SHA-256 of the target's name, with the 13th and the 17th set to 8. A
//! host's name is in lower case, and an image without a tag or a digest has the tag `latest`.

use super::target::Target;
use super::words::ComponentType;
use crate::base::digest::Digest;

impl Target<'_> {
    /// An image's differs from tag to tag, since a waiver for one release says nothing of the next.
    pub fn derived_component_id(&self) -> String {
        if self.kind != ComponentType::ContainerImage {
            return self.derived_component_id_of_any_release();
        }
        let release = match (self.image_tag(), self.name.split_once('@')) {
            (Some(tag), _) => tag,
            (None, Some((_, digest))) => digest,
            (None, None) => "latest",
        };
        uuid_of(&format!("{}:{}", self.identity(), release.trim()))
    }

    /// The id for someone who means an image under all its tags. Other targets have only one id.
    pub fn derived_component_id_of_any_release(&self) -> String {
        uuid_of(&self.identity())
    }
}

/// The start of the name's SHA-256, as a UUID of version 8.
fn uuid_of(name: &str) -> String {
    let hex = Digest::of(name.as_bytes()).to_string();
    format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}
