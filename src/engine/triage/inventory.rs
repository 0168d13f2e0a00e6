//! Which packages of an SBOM the findings touch.

use hashbrown::HashMap;
use serde::Serialize;

use super::standing::Standing;
use crate::document::{Ecosystem, Severity};
use crate::engine::package::Package;
use crate::engine::scope::Scope;
use crate::engine::version::Version;
use crate::text::counted;

/// The distinct packages of an SBOM, by their plain names.
#[derive(Debug, Default)]
pub struct Inventory(HashMap<String, Vec<Listed>>);

#[derive(Debug, PartialEq)]
struct Listed {
    ecosystem: Ecosystem,
    version: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Exposure {
    pub packages: usize,
    pub affected: usize,
    pub unaffected: usize,
    /// Findings about packages that the inventory does not have.
    #[serde(skip)]
    strangers: usize,
    #[serde(skip)]
    has_package_data: bool,
}

impl Inventory {
    pub fn add(&mut self, package: &Package<'_>) {
        let version = package.version.as_deref().map(str::to_owned);
        let listed = Listed { ecosystem: package.ecosystem, version };
        let namesakes = self.0.entry(package.plain_name()).or_default();
        if !namesakes.contains(&listed) {
            namesakes.push(listed);
        }
    }

    /// Any finding counts that is not waived, whatever its severity.
    pub fn exposure(&self, scope: &Scope<'_>) -> Exposure {
        let mut affected = hashbrown::HashSet::new();
        let (mut strangers, mut has_package_data) = (0, false);
        for finding in scope.findings() {
            let mut packages = Package::all_of(finding.requirement).peekable();
            let names_any = packages.peek().is_some();
            has_package_data |= names_any || finding.requirement.is_placeholder();
            let standing = Standing::of(&finding, Severity::Informational, scope.now);
            if !names_any || matches!(standing, None | Some(Standing::Waived)) {
                continue;
            }
            let mut is_listed = false;
            for package in packages {
                let Some((name, all)) = self.0.get_key_value(&package.plain_name()) else {
                    continue;
                };
                for (position, _) in all.iter().enumerate().filter(|(_, it)| it.may_be(&package)) {
                    affected.insert((name, position));
                    is_listed = true;
                }
            }
            strangers += usize::from(!is_listed);
        }
        let (packages, affected) = (self.0.values().map(Vec::len).sum(), affected.len());
        Exposure {
            packages,
            affected,
            unaffected: packages - affected,
            strangers,
            has_package_data,
        }
    }
}

impl Listed {
    /// What either side leaves unsaid is taken to agree.
    fn may_be(&self, package: &Package<'_>) -> bool {
        let ecosystems = [self.ecosystem, package.ecosystem];
        // An epoch is often left out.
        let version = |text: &str| {
            Version::parse(self.ecosystem, text.split_once(':').map_or(text, |(_, rest)| rest))
        };
        let versions = self.version.as_deref().zip(package.version.as_deref());
        (ecosystems[0] == ecosystems[1] || ecosystems.contains(&Ecosystem::Generic))
            && versions.is_none_or(|(listed, found)| version(listed) == version(found))
    }
}

impl Exposure {
    /// Why `unaffected` may say less than it seems to.
    pub fn remark(&self) -> Option<String> {
        if !self.has_package_data {
            return Some("No finding names a package, so unaffected does not mean scanned.".into());
        }
        (self.strangers > 0).then(|| {
            let findings = counted(self.strangers, "finding");
            format!(
                "The inventory lacks the packages of {findings}, so it may be of another build."
            )
        })
    }
}
