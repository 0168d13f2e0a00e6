//! What makes a finding the same one in a later scan. It is never a line, an order, a time or the
//! folder that was checked out.
//!
//! Nothing that a rule about secrets matched goes into it, so that no fingerprint helps to guess a secret.

use std::borrow::Cow;

use super::fingerprint::{Fingerprint, Identity, TextHash};
use super::location::{Location, file_name, is_absolute};
use super::view::Finding;
use crate::model::package::Package;
use crate::model::target::Target;

impl<'a> Finding<'a> {
    /// Twins share one. That of a finding in a file is the same in any target.
    pub fn fingerprint(self) -> Fingerprint {
        let is_in_file =
            self.package().is_none() && matches!(self.location(), Some(Location::File { .. }));
        let target = self.target().filter(|target| !is_in_file && !target.is_local_path());
        self.identity().within(&target.map(Target::identity).unwrap_or_default())
    }

    /// What the finding is within its target. Of an absolute path only the file's name counts, since
    /// nothing says where the checkout's folder ends.
    pub fn identity(self) -> Identity {
        self.identity_with(|path| if is_absolute(path) { file_name(path) } else { path })
    }

    /// The identity that the finding would have under an absolute path.
    pub fn identity_by_file_name(self) -> Identity {
        self.identity_with(file_name)
    }

    /// The identity that the finding would have in plain HDF, if its rule were called `rule`. By this
    /// it is known again in a document that has no stored rows.
    pub fn identity_in_plain_hdf(self, rule: &str) -> Identity {
        let location = self.derived_location();
        let place = location.as_ref().map(|it| stable_place(it, file_name)).unwrap_or_default();
        Identity::of([rule, &place, &self.described_detail()])
    }

    /// The requirement's id, or the part of it that is the same in every scan.
    pub fn stable_rule(self) -> Cow<'a, str> {
        self.row().and_then(|row| row.rule).unwrap_or(self.requirement().id().into())
    }

    /// Whether its scanner told it from others of its rule in its file by nothing but its line.
    pub fn has_no_detail(self) -> bool {
        self.row().is_some() && self.detail().is_empty()
    }

    fn identity_with(self, path_part: fn(&str) -> &str) -> Identity {
        if let Some(package) = self.package() {
            return self.identity_in(&package);
        }
        let location = self.location();
        let place = location.as_ref().map(|it| stable_place(it, path_part)).unwrap_or_default();
        Identity::of([&*self.stable_rule(), &place, &self.detail()])
    }

    /// The version does not count: an upgrade that leaves the flaw leaves the finding.
    fn identity_in(self, package: &Package<'_>) -> Identity {
        let advisory = self.requirement().main_advisory().map(|id| id.to_string().into());
        let flaw = advisory.unwrap_or_else(|| self.stable_rule());
        Identity::of([&*flaw, &package.identity().to_string()])
    }

    /// What tells the finding from others of its rule at its place.
    fn detail(self) -> String {
        let Some(row) = self.row() else { return self.described_detail() };
        let own = row.scanner_fingerprint.filter(|_| !self.requirement().may_quote_secret());
        let own = own.map(|fingerprint| fingerprint.value.into_owned());
        own.or_else(|| row.hash.map(|hash| hash.to_string())).unwrap_or_default()
    }

    fn described_detail(self) -> String {
        if self.requirement().may_quote_secret() {
            return String::new();
        }
        // A description often repeats the path, with the folder that was checked out.
        let location = self.derived_location();
        let path = location.as_ref().and_then(Location::path).filter(|path| !path.is_empty());
        let description = match path {
            Some(path) => self.description().replace(path, "").into(),
            None => Cow::from(self.description()),
        };
        TextHash::of_message(&description).to_string()
    }
}

fn stable_place<'l>(location: &'l Location<'_>, path_part: fn(&str) -> &str) -> Cow<'l, str> {
    match location {
        Location::File { path, .. } => path_part(path).into(),
        Location::Url(url) => path_of_url(url).into(),
        Location::Resource(resource) => resource.as_ref().into(),
        Location::Port { .. } => location.to_string().into(),
    }
}

/// The site is the target's to name, and a query holds whatever the scanner tried this time.
fn path_of_url(url: &str) -> &str {
    let address = url.split(['?', '#']).next().unwrap_or(url);
    let Some((_scheme, rest)) = address.split_once("://") else { return address };
    rest.find('/').map_or("/", |slash| &rest[slash..])
}
