//! The members of results that HDF has from InSpec: those of a profile, a platform and a test's run.

use super::{Baseline, ComponentType, Document, Finding, Requirement};
use crate::base::text::non_blank;
use crate::input::json::Node;

/// What a component says of a machine.
#[derive(Clone, Copy, Default)]
pub struct Machine<'a> {
    pub hostname: Option<&'a str>,
    pub fqdn: Option<&'a str>,
    pub ip_address: Option<&'a str>,
    pub mac_address: Option<&'a str>,
    pub os_name: Option<&'a str>,
    pub os_version: Option<&'a str>,
    /// From its label, for baselines that do not name their STIG.
    pub stig_id: Option<&'a str>,
}

/// Who made a baseline, and what it is.
pub struct ProfileDetails<'a> {
    pub summary: Option<&'a str>,
    pub maintainer: Option<&'a str>,
    pub copyright: Option<&'a str>,
    pub license: Option<&'a str>,
    pub checksum: Option<&'a str>,
}

/// When a finding's test ran, and on what.
pub struct TestRun<'a> {
    pub start_time: Option<&'a str>,
    pub seconds: Option<f64>,
    pub resource: Option<&'a str>,
    pub resource_id: Option<&'a str>,
    pub exception: Option<&'a str>,
}

impl Document {
    /// The component with this name. InSpec's is named for its platform, and has the target's id as
    /// its description.
    pub fn machine(&self, name: &str) -> Option<Machine<'_>> {
        let with = |member| self.root().list("components").find(|it| it.str(member) == Some(name));
        let component = with("name").or_else(|| with("description"))?;
        let text = |member| component.str(member).and_then(non_blank);
        Some(Machine {
            hostname: text("hostname"),
            fqdn: text("fqdn"),
            ip_address: text("ipAddress"),
            mac_address: text("macAddress"),
            os_name: text("osName"),
            os_version: text("osVersion"),
            stig_id: (component.get("labels"))
                .and_then(|labels| non_blank(labels.str(Baseline::STIG_ID_LABEL)?)),
        })
    }
}

impl<'a> Baseline<'a> {
    /// The identity of its only host, if any number of hosts go by that: `localhost`, or the platform
    /// of an InSpec report that has no target id.
    pub fn generic_host_name(self) -> Option<String> {
        let [host] = self.targets() else { return None };
        let platform = || self.node().tree().root().list("components").next()?.str("osName");
        let identity = (host.kind == ComponentType::Host).then(|| host.identity())?;
        let is_local = ["localhost", "localhost.localdomain"].contains(&&*identity);
        (is_local || platform() == Some(&*host.name)).then_some(identity)
    }

    pub fn profile_details(self) -> ProfileDetails<'a> {
        let node = self.node();
        let checksum = |member| node.get(member)?.str("value");
        ProfileDetails {
            summary: node.str("summary"),
            maintainer: node.str("maintainer"),
            copyright: node.str("copyright"),
            license: node.str("license"),
            checksum: (node.get("integrity").and_then(|integrity| integrity.str("checksum")))
                .or_else(|| checksum("resultsChecksum"))
                .or_else(|| checksum("originalChecksum")),
        }
    }
}

impl<'a> Requirement<'a> {
    pub fn all_tags(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        self.node().get("tags").into_iter().flat_map(Node::members)
    }

    /// Each as its label and its text.
    pub fn labelled_descriptions(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.node().list("descriptions").filter_map(|it| it.str("label").zip(it.str("data")))
    }

    /// The file and the line of its `sourceLocation`.
    pub fn source_file_and_line(self) -> (Option<&'a str>, Option<u64>) {
        let location = self.node().get("sourceLocation");
        let line = location.and_then(|location| location.get("line")?.read().ok());
        (location.and_then(|location| location.str("ref")), line)
    }
}

impl<'a> Finding<'a> {
    pub fn test_run(self) -> TestRun<'a> {
        let result = self.result();
        TestRun {
            start_time: result.str("startTime"),
            seconds: result.get("runTime").and_then(Node::as_f64),
            resource: result.str("resource"),
            resource_id: result.str("resourceId"),
            exception: result.str("exception"),
        }
    }
}
