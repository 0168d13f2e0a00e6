//! How converters build a package from the parts that their formats give.

use super::{Ecosystem, Package, Text, present};
use crate::base::text::non_blank;
use crate::base::vocabulary::Vocabulary;
use crate::model::purl::Purl;
pub use crate::model::purl::purl_of;
use crate::model::version::{Version, nearest_upgrade};

/// How scanners start the name of a distribution, with the purl type and namespace of its packages.
const DISTRIBUTIONS: [(&[&str], &str, &str); 15] = [
    (&["alpine"], "apk", "alpine"),
    (&["wolfi"], "apk", "wolfi"),
    (&["chainguard"], "apk", "chainguard"),
    (&["debian"], "deb", "debian"),
    (&["ubuntu"], "deb", "ubuntu"),
    (&["red hat", "redhat", "rhel"], "rpm", "redhat"),
    (&["centos"], "rpm", "centos"),
    (&["fedora"], "rpm", "fedora"),
    (&["amazon", "amzn"], "rpm", "amzn"),
    (&["oracle", "ol:", "ol-"], "rpm", "oracle"),
    (&["rocky"], "rpm", "rocky"),
    (&["alma"], "rpm", "almalinux"),
    (&["opensuse"], "rpm", "opensuse"),
    (&["suse", "sles"], "rpm", "suse"),
    (&["photon"], "rpm", "photon"),
];

impl<'a> Package<'a> {
    /// A package of the kind that `origin` names: an ecosystem, a package manager or a Linux
    /// distribution. It gets a purl where those parts are enough for one.
    pub fn from_parts(
        origin: &str,
        name: Option<impl Into<Text<'a>>>,
        version: Option<impl Into<Text<'a>>>,
    ) -> Option<Self> {
        let (name, version) = (present(name)?, present(version));
        let origin = origin.trim().to_ascii_lowercase();
        let distribution = (DISTRIBUTIONS.iter())
            .find(|(starts, ..)| starts.iter().any(|start| origin.starts_with(start)));
        let ecosystem = Ecosystem::of(distribution.map_or(&origin, |&(_, kind, _)| kind));
        let purl = if let Some((_, kind, namespace)) = distribution {
            Some(purl_of(kind, &format!("{namespace}/{name}"), version.as_deref()))
        } else {
            let kind = purl_type(ecosystem, &origin, &name);
            kind.map(|kind| purl_of(kind, &name.replace(':', "/"), version.as_deref()))
        };
        let (name, ecosystem, purl) = (Some(name), Some(ecosystem), present(purl));
        Self { name, version, ecosystem, purl, ..Self::default() }.checked()
    }

    /// Sets the nearest upgrade among the versions that have the fix; failing that, the first of them.
    #[must_use]
    pub fn fixed_in(self, fixes: impl IntoIterator<Item = &'a str>) -> Self {
        let fixes: Vec<_> = fixes.into_iter().filter_map(non_blank).collect();
        if fixes.len() < 2 {
            return Self {
                fixed_in_version: present(fixes.first().copied()),
                later_fixes: Vec::new(),
                ..self
            };
        }
        let ecosystem = self.ecosystem.unwrap_or(Ecosystem::Generic);
        let nearest = nearest_upgrade(ecosystem, self.version.as_deref(), fixes.iter().copied());
        let nearest_version = nearest.map(|fix| Version::parse(ecosystem, fix));
        let is_later = |fix: &&str| {
            nearest_version.as_ref().is_some_and(|near| Version::parse(ecosystem, fix) > *near)
        };
        Self {
            fixed_in_version: present(nearest.or(fixes.first().copied())),
            later_fixes: fixes.into_iter().filter(is_later).map(Text::from).collect(),
            ..self
        }
    }

    /// The package that a purl or a CPE names.
    pub fn identified_by(id: &str) -> Option<Self> {
        let owned = |text: &str| Some(Text::from(text.to_owned()));
        let package = Purl::parse(id).map_or_else(Self::default, |purl| Self {
            name: owned(purl.name()),
            version: purl.version().and_then(owned),
            ecosystem: Some(Ecosystem::of(purl.kind())),
            ..Self::default()
        });
        Self { purl: owned(id), cpe: owned(id), ..package }.checked()
    }

    /// The package without the parts that the schema would refuse, if what is left still identifies it.
    pub fn checked(mut self) -> Option<Self> {
        self.purl = self.purl.filter(|purl| fits_purl_pattern(purl));
        self.cpe = self.cpe.filter(|cpe| {
            ["cpe:2.3:a:", "cpe:2.3:h:", "cpe:2.3:o:"].iter().any(|start| cpe.starts_with(start))
        });
        let is_named = self.name.is_some() && self.version.is_some() && self.ecosystem.is_some();
        (is_named || self.purl.is_some() || self.cpe.is_some()).then_some(self)
    }
}

/// The schema's pattern for a purl. A scanner's purl is kept if it fits, whether or not it can be read.
fn fits_purl_pattern(text: &str) -> bool {
    let is_type = |kind: &str| {
        !kind.is_empty()
            && kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte))
    };
    let parts = text.strip_prefix("pkg:").and_then(|rest| rest.split_once('/'));
    parts
        .is_some_and(|(kind, rest)| is_type(kind) && rest.starts_with(|c: char| !c.is_whitespace()))
}

fn purl_type<'o>(ecosystem: Ecosystem, origin: &'o str, name: &str) -> Option<&'o str> {
    match ecosystem {
        Ecosystem::Go => Some("golang"),
        Ecosystem::Generic => {
            matches!(origin, "composer" | "cocoapods" | "hex" | "swift" | "conan").then_some(origin)
        }
        // Their purls need a namespace: the distribution, or the group.
        Ecosystem::Deb | Ecosystem::Rpm => None,
        Ecosystem::Maven if !name.contains([':', '/']) => None,
        other => Some(other.name()),
    }
}

/// The versions that follow `words` in a sentence such as `fixed in 1.17.2, 1.16.9`.
pub fn versions_after<'a>(sentence: Option<&'a str>, words: &str) -> Vec<&'a str> {
    let sentence = sentence.unwrap_or_default();
    let start = sentence.to_ascii_lowercase().find(words).map(|at| at + words.len());
    let rest = start.map_or("", |start| &sentence[start..]).split([' ', ',', '\n']);
    rest.map(|word| word.trim_end_matches('.'))
        .filter(|word| !matches!(*word, "" | "version" | "versions" | "or" | "and"))
        .take_while(|word| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()))
        .collect()
}
