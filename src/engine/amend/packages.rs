//! Whether a package that an override names is that of a finding.
//!
//! Names are compared as their ecosystem does. The distribution of a system package has to agree, and so do
//! the version, if the override gives one, and each qualifier that both sides state, such as `arch`.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::text::non_blank;
use crate::model::override_scope::CHECKSUM_QUALIFIER;
use crate::model::purl::Purl;
use crate::model::version::range::{VersionRange, is_range};
use crate::model::{Ecosystem, Package, PackageIdentity};

/// The positions of some fields of a CPE.
const CPE_PRODUCT: usize = 4;
const CPE_VERSION: usize = 5;

/// A hash by which the index finds what may match. A collision costs only a comparison.
pub type Key = u64;

pub fn key_of(name: &str, version: Option<&str>) -> Key {
    let version = version.map_or("", without_v).to_lowercase();
    xxh3_64_with_seed(name.to_lowercase().as_bytes(), xxh3_64(version.as_bytes()))
}

/// The keys of something that has these names and versions. A claim may state no version.
pub fn keys_of_found<'n>(names: impl Iterator<Item = &'n str>, versions: &[String]) -> Vec<Key> {
    let versions = || versions.iter().map(|version| Some(version.as_str())).chain([None]);
    let mut keys: Vec<_> =
        names.flat_map(|name| versions().map(move |version| key_of(name, version))).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Scanners differ in whether a Go module's version has its `v`.
fn without_v(version: &str) -> &str {
    version.strip_prefix('v').filter(|rest| rest.starts_with(char::is_numeric)).unwrap_or(version)
}

/// A package or a product with its identifiers read once, be it claimed or found.
#[derive(Clone)]
pub struct ParsedPackage {
    pub identity: PackageIdentity,
    /// Whether it has more than a CPE, whose product means nothing without its vendor.
    is_named: bool,
    pub purl: Option<Purl>,
    qualifiers: Vec<(String, String)>,
    /// In lower case, and empty without a CPE.
    cpe_fields: Vec<String>,
    /// Those of the purl, the entry and the CPE. A claim is about the first.
    versions: Vec<String>,
    range: Option<VersionRange>,
}

impl ParsedPackage {
    pub fn new(written: &Package<'_>) -> Self {
        let (purl, identity) = (written.parsed_purl(), written.identity());
        let cpe = written.cpe.as_deref().map(str::to_ascii_lowercase);
        let cpe_fields: Vec<_> =
            cpe.iter().flat_map(|it| it.split(':')).map(str::to_owned).collect();
        let of_cpe = cpe_fields.get(CPE_VERSION).map(String::as_str).filter(|&it| it != "*");
        let versions = [purl.as_ref().and_then(Purl::version), written.version(), of_cpe];
        let mut versions: Vec<_> = versions.into_iter().flatten().map(str::to_owned).collect();
        versions.dedup();
        let range = versions.first().filter(|version| is_range(version));
        Self {
            is_named: purl.is_some() || written.name.as_deref().and_then(non_blank).is_some(),
            qualifiers: Purl::qualifiers_in(written.purl.as_deref().unwrap_or_default()),
            range: range.and_then(|range| VersionRange::parse(range, identity.ecosystem)),
            identity,
            purl,
            cpe_fields,
            versions,
        }
    }

    /// What a purl or a CPE names. Any other text names nothing.
    pub fn identified_by(id: &str) -> Self {
        let mut written = Package::default();
        if id.starts_with("cpe:") {
            written.cpe = Some(id.into());
        } else {
            written.purl = Some(id.into());
        }
        Self::new(&written)
    }

    /// Makes a range that cannot be read cover every version, where it would cover none.
    pub fn widen_unreadable_range(&mut self) {
        if self.exact_version().is_some_and(is_range) {
            self.versions.clear();
        }
    }

    pub fn qualifier(&self, name: &str) -> Option<&str> {
        self.qualifiers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The one version that is claimed, unless it is a range or all of them.
    pub fn exact_version(&self) -> Option<&str> {
        self.versions.first().map(String::as_str).filter(|_| self.range.is_none())
    }

    pub fn is_image(&self) -> bool {
        self.purl.as_ref().is_some_and(Purl::is_image)
    }

    fn names(&self) -> Vec<String> {
        let others =
            [self.purl.as_ref().map(Purl::path), self.cpe_fields.get(CPE_PRODUCT).cloned()];
        others.into_iter().flatten().chain([self.identity.name.clone()]).collect()
    }

    /// A package or a target that this one is claimed of has one of these among its keys.
    pub fn keys_as_claimed(&self) -> Vec<Key> {
        let version = self.exact_version();
        let mut keys: Vec<_> = self.names().iter().map(|name| key_of(name, version)).collect();
        // A target may be known by the end of the name alone, and an image by its digest alone.
        if let Some(purl) = self.purl.as_ref().filter(|_| version.is_some() || self.is_image()) {
            keys.push(key_of(purl.name(), version));
        }
        if self.is_image() && version.is_some() {
            keys.push(key_of("", version));
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    pub fn keys_as_found(&self) -> Vec<Key> {
        keys_of_found(self.names().iter().map(String::as_str), &self.versions)
    }

    pub fn covers(&self, found: &Self) -> bool {
        let agrees = |(name, value): &(String, String)| {
            found.qualifier(name).is_none_or(|other| other.eq_ignore_ascii_case(value))
        };
        // Whether they are the same is asked with the other qualifiers.
        let have_hashes = self.qualifier(CHECKSUM_QUALIFIER).is_some()
            && found.qualifier(CHECKSUM_QUALIFIER).is_some();
        self.is_same_package(found)
            && ((have_hashes && self.versions.is_empty()) || self.covers_version(&found.versions))
            && self.qualifiers.iter().all(agrees)
    }

    /// `spellings` are the ways in which one version is written, and none if it is not known.
    pub fn covers_version(&self, spellings: &[String]) -> bool {
        match (&self.range, self.versions.first()) {
            (Some(range), _) => spellings.first().is_some_and(|version| range.contains(version)),
            (None, Some(claimed)) => spellings.iter().any(|it| without_v(it) == without_v(claimed)),
            // A hash names one build, though it does not say of which version.
            (None, None) => self.qualifier(CHECKSUM_QUALIFIER).is_none(),
        }
    }

    /// Compares by the most exact kind of name that both have.
    fn is_same_package(&self, found: &Self) -> bool {
        let has_same_identity = self.is_named && self.identity == found.identity;
        if let (Some(ours), Some(theirs)) = (&self.purl, &found.purl) {
            // An identity leaves out a package's distribution, and lumps the rarer ecosystems together.
            let is_from_same_source = match self.identity.ecosystem {
                Ecosystem::Deb | Ecosystem::Rpm | Ecosystem::Generic => {
                    (ours.kind(), ours.namespace()) == (theirs.kind(), theirs.namespace())
                }
                _ => true,
            };
            return ours.is_same_package(theirs) || (has_same_identity && is_from_same_source);
        }
        if self.cpe_fields.is_empty() || found.cpe_fields.is_empty() {
            return has_same_identity;
        }
        let product = self.cpe_fields.get(..=CPE_PRODUCT);
        let mut details = self.cpe_fields.iter().zip(&found.cpe_fields).skip(CPE_VERSION + 1);
        product.is_some()
            && product == found.cpe_fields.get(..=CPE_PRODUCT)
            && details.all(|(ours, theirs)| ours == theirs || ours == "*" || theirs == "*")
    }
}
