//! Whether a component or a product that an override names is the thing that was scanned.
//!
//! A purl that is the scanned target itself covers all its findings. Any other claim about a package never
//! reaches a finding that names none.

use super::packages::{Key, ParsedPackage, key_of, keys_of_found};
use crate::model::override_scope::{CHECKSUM_QUALIFIER, COMPONENT_TYPE_QUALIFIER};
use crate::model::purl::Purl;
use crate::model::{ComponentType, ListedComponent, Target};

/// One target, by everything that its scan or the user calls it.
pub struct ScannedTarget {
    /// In lower case.
    component_ids: Vec<String>,
    products: Vec<ScannedProduct>,
    pub component_keys: Vec<Key>,
    pub product_keys: Vec<Key>,
}

enum ScannedProduct {
    Image(Image),
    /// `versions` has at most one.
    Named {
        name: String,
        versions: Vec<String>,
        is_host: bool,
    },
    /// What the user gave as a purl or a CPE.
    Identified(Box<ParsedPackage>),
}

struct Image {
    reference: String,
    repository: String,
    tags: Vec<String>,
    digests: Vec<String>,
}

impl ScannedTarget {
    /// `stated_product` is what the user says that the scan is of.
    pub fn new(
        target: Option<&Target<'_>>,
        component: Option<ListedComponent<'_>>,
        stated_product: Option<&str>,
    ) -> Self {
        let described = component.and_then(|it| Some(Target::new(it.kind?, it.name)));
        let names = || target.into_iter().chain(&described);
        let mut component_ids = Vec::new();
        if let Some(id) = component.and_then(|component| component.component_id) {
            component_ids.push(id.to_ascii_lowercase());
        } else {
            component_ids.extend(names().map(Target::derived_component_id));
            component_ids.extend(names().map(Target::derived_component_id_of_any_release));
        }
        component_ids.sort_unstable();
        component_ids.dedup();

        let references: Vec<_> = names().map(|name| &*name.name).collect();
        let product_of = |name| ScannedProduct::of_target(name, &references, component);
        let mut products: Vec<_> = names().map(product_of).collect();
        products.extend(stated_product.into_iter().flat_map(ScannedProduct::stated));
        let mut product_keys: Vec<_> = products.iter().flat_map(ScannedProduct::keys).collect();
        product_keys.sort_unstable();
        product_keys.dedup();
        let component_keys = component_ids.iter().map(|id| key_of(id, None)).collect();
        Self { component_ids, products, component_keys, product_keys }
    }

    pub fn has_component_id(&self, id: &str) -> bool {
        self.component_ids.iter().any(|own| own.eq_ignore_ascii_case(id))
    }

    pub fn is(&self, claimed: &ParsedPackage) -> bool {
        // The scan may name an image both with its registry and without, and the fuller name counts.
        let is_contradicted = |product: &ScannedProduct| match product {
            ScannedProduct::Image(image) => claimed.is_image() && !image.agrees_with(claimed),
            ScannedProduct::Named { .. } | ScannedProduct::Identified(_) => false,
        };
        self.products.iter().any(|product| product.is(claimed))
            && !self.products.iter().any(is_contradicted)
    }
}

impl ScannedProduct {
    /// `references` are all the names of the target, of which one may have a tag and another a digest.
    fn of_target(
        target: &Target<'_>,
        references: &[&str],
        component: Option<ListedComponent<'_>>,
    ) -> Self {
        if target.kind == ComponentType::ContainerImage {
            return Self::Image(Image::new(&target.name, references, component));
        }
        let identity = target.identity();
        Self::Named {
            name: without_scheme(&identity).to_lowercase(),
            versions: Vec::from_iter(component.and_then(|it| it.version).map(str::to_owned)),
            is_host: target.kind == ComponentType::Host,
        }
    }

    /// Reads a purl, a CPE, an image's reference, or a name with or without `@<version>`.
    fn stated(text: &str) -> Vec<Self> {
        if text.starts_with("pkg:") || text.starts_with("cpe:2.3:") {
            return vec![Self::Identified(Box::new(ParsedPackage::identified_by(text)))];
        }
        let (name, versions) = match text.rsplit_once('@') {
            Some((name, version)) if !name.is_empty() => (name, vec![version.to_owned()]),
            _ => (text, Vec::new()),
        };
        let named = Self::Named { name: name.to_lowercase(), versions, is_host: false };
        vec![named, Self::Image(Image::new(text, &[text], None))]
    }

    fn keys(&self) -> Vec<Key> {
        match self {
            Self::Image(image) => {
                let names = endings(&image.repository).chain([image.reference.as_str(), ""]);
                keys_of_found(names, &[&image.tags[..], &image.digests[..]].concat())
            }
            Self::Named { name, versions, .. } => keys_of_found(endings(name), versions),
            Self::Identified(package) => package.keys_as_found(),
        }
    }

    fn is(&self, claimed: &ParsedPackage) -> bool {
        let is_only_a_part = claimed.qualifier(COMPONENT_TYPE_QUALIFIER).is_some();
        match (self, &claimed.purl) {
            (Self::Image(_) | Self::Named { is_host: true, .. }, _) if is_only_a_part => false,
            (Self::Identified(package), _) => claimed.covers(package),
            (Self::Image(image), Some(purl)) => image.is(claimed, purl),
            (Self::Named { name, versions, is_host }, Some(purl)) => {
                let path = purl.path().to_lowercase();
                let is_named = *name == path
                    || *name == claimed.identity.name
                    || (purl.kind() == "github" && name.strip_prefix("github.com/") == Some(&path))
                    // Without its namespace a name says too little, unless the version agrees as well.
                    || (claimed.exact_version().is_some() && name.eq_ignore_ascii_case(purl.name()));
                // A host that is called `redis` is not the package of that name.
                let is_of_its_kind = !purl.is_image() && (!is_host || purl.kind() == "generic");
                is_named && is_of_its_kind && claimed.covers_version(versions)
            }
            (_, None) => false,
        }
    }
}

impl Image {
    fn new(reference: &str, references: &[&str], component: Option<ListedComponent<'_>>) -> Self {
        let mut tags = Vec::from_iter(component.and_then(|it| it.tag));
        let mut digests: Vec<_> =
            component.iter().flat_map(|it| [it.digest, it.image_id]).flatten().collect();
        for &reference in references {
            if reference.starts_with("sha256:") {
                digests.push(reference);
                continue;
            }
            let mut parts = reference.split('@');
            let tag = parts.next().and_then(|named| named.rsplit_once(':')).map(|(_, tag)| tag);
            tags.extend(tag.filter(|tag| !tag.contains('/')));
            digests.extend(parts.next());
        }
        Self {
            reference: reference.to_lowercase(),
            repository: repository_of(reference),
            tags: tags.into_iter().map(str::to_owned).collect(),
            digests: digests.into_iter().map(str::to_owned).collect(),
        }
    }

    /// An image is known by its digest, or by its name and tag.
    fn is(&self, claimed: &ParsedPackage, purl: &Purl) -> bool {
        let path = purl.path().to_lowercase();
        let has_digest = claimed.exact_version().is_some_and(|it| self.has_digest(it));
        let has_version = match claimed.qualifier(CHECKSUM_QUALIFIER) {
            Some(hash) => self.has_digest(hash),
            None => has_digest || claimed.covers_version(&self.tags),
        };
        if purl.kind() == "generic" {
            return (path == self.reference || path == self.repository) && has_version;
        }
        let wanted = path.strip_prefix("library/").unwrap_or(&path);
        let is_named = endings(&self.repository).any(|ending| ending == wanted);
        purl.is_image() && (has_digest || (is_named && has_version))
    }

    fn has_digest(&self, digest: &str) -> bool {
        self.digests.iter().any(|own| own.eq_ignore_ascii_case(digest))
    }

    /// Whether the tag, the digest and the repository agree with a purl's qualifiers, where both state them.
    fn agrees_with(&self, claimed: &ParsedPackage) -> bool {
        let has_tag = |tag: &str| self.tags.is_empty() || self.tags.iter().any(|own| own == tag);
        let is_in = |url: &str| {
            // For the type `oci` the URL ends in the image's name, and for `docker` it is the registry's.
            let url = without_scheme(url).trim_end_matches('/');
            let path = claimed.purl.as_ref().map(Purl::path).unwrap_or_default();
            !self.repository.contains('/')
                || repository_of(url) == self.repository
                || repository_of(&format!("{url}/{path}")) == self.repository
        };
        let has_hash = |hash: &str| self.digests.is_empty() || self.has_digest(hash);
        claimed.qualifier("tag").is_none_or(has_tag)
            && claimed.qualifier(CHECKSUM_QUALIFIER).is_none_or(has_hash)
            && claimed.qualifier("repository_url").is_none_or(is_in)
    }
}

fn repository_of(reference: &str) -> String {
    Target::new(ComponentType::ContainerImage, reference).identity()
}

fn without_scheme(url: &str) -> &str {
    url.split_once("://").map_or(url, |(_, rest)| rest)
}

/// `a/b/c`, `c` and `b/c`. No registry nests its names deeply, so the longer ones are left out.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    const MAX_SEGMENTS: usize = 8;

    let shorter = path.rmatch_indices('/').map(|(slash, _)| &path[slash + 1..]);
    [path].into_iter().chain(shorter.take(MAX_SEGMENTS))
}
