//! Nessus's `.nessus` export: one baseline for each host, one requirement for each of its items.
//!
//! ```xml
//! <NessusClientData_v2><Report><ReportHost name="10.0.0.1"><ReportItem pluginID="11219" severity="0"/>
//! ```
//!
//! Ids repeat within a host, since a plugin reports once for each port. `HOST_START` has no zone, and is read
//! as UTC.

mod compliance;
mod coverage;
pub mod csv;
mod item;
mod plugin;

use self::coverage::HostOutcome;
use super::hosts::warn_of_end_of_life;
use crate::base::parallel;
use crate::base::text::Decimal;
use crate::base::time::Timestamp;
use crate::import::build::{
    Baseline, Component, Deferred, Host, Results, Statistics, Tags, Text, Time, Tool, scanner_time,
};
use crate::import::converter::{Reader, Score, expect_root};
use crate::import::{ConvertError, Converter, Job};
use crate::input::xml::{Document, Element, Section};
use crate::model::{ComponentType, Coverage, Detail, DocType};

pub static CONVERTER: Converter = Converter {
    name: "nessus",
    aliases: &[],
    label: "Nessus",
    output: DocType::Results,
    unit: "Nessus report items",
    reader: Reader::Xml { fingerprint, count, convert },
    hands_over_to: &[],
};

const ROOT: &str = "NessusClientData_v2";

fn fingerprint(root: &Element<'_>) -> Score {
    if root.name() == ROOT { Score::CERTAIN } else { Score::NONE }
}

fn count(document: &Document<'_>) -> usize {
    document.count("ReportItem")
}

fn convert<'a>(root: Section<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    expect_root(root, "Nessus", &[ROOT])?;
    let policy = root.find("policyName").next().and_then(|name| name.load().text());
    let name = policy.map_or("Nessus".to_owned(), |policy| format!("Nessus {policy}"));
    let hosts =
        parallel::map(job.input_bytes, root.find("ReportHost").collect(), ScannedHost::read);
    let start = hosts.iter().filter_map(|host| host.start).min();
    let end = hosts.iter().filter_map(|host| host.end).max();
    let duration = start.zip(end).map(|(start, end)| end.0.duration_since(start.0).as_secs_f64());

    let unsupported = hosts.iter().filter(|host| host.outcome.is_past_end_of_life()).count();
    warn_of_end_of_life("Nessus", unsupported, job);

    let time = start.unwrap_or(Time::UNSET);
    let mut baselines: Vec<_> =
        hosts.iter().map(|host| host.baseline(&name, time, job.detail())).collect();
    if !hosts.iter().any(|host| host.outcome.has_scored_item()) {
        fail_unfinished(&mut baselines);
    }
    if hosts.is_empty() {
        let coverage = Coverage::failed("The Nessus report has no hosts, so nothing was scanned.");
        baselines.push(Baseline::new(name, Vec::new()).coverage(coverage));
    }
    Ok(Results {
        timestamp: start,
        tool: Tool::new("Nessus", None::<Text>),
        components: hosts.into_iter().map(|host| host.component).collect(),
        baselines,
        statistics: (duration.filter(|&seconds| seconds >= 0.0))
            .map(|seconds| Statistics { duration: Decimal(seconds) }),
        ..Results::default()
    })
}

/// Informational items score nothing, so an unfinished scan with no others would look clean.
fn fail_unfinished(baselines: &mut [Baseline<'_>]) {
    for baseline in baselines {
        if let Some(reason) = baseline.coverage.reason() {
            baseline.coverage = Coverage::failed(reason);
        }
    }
}

struct ScannedHost<'a> {
    section: Section<'a>,
    component: Component<'a>,
    start: Option<Time>,
    end: Option<Time>,
    outcome: HostOutcome,
}

impl<'a> ScannedHost<'a> {
    fn read(section: Section<'a>) -> Self {
        let properties = section.find("HostProperties").next().map(Section::load);
        let property = |name: &str| {
            let mut tags = properties.as_ref()?.descendants("tag");
            tags.find(|tag| tag.attribute("name").is_some_and(|found| found == name))?.text()
        };
        let time = |in_words, in_seconds| {
            property(in_words).as_deref().and_then(scanner_time).or_else(|| {
                let seconds: u32 = property(in_seconds)?.parse().ok()?;
                Timestamp::from_second(seconds.into()).ok().map(Time)
            })
        };
        let host = Host {
            hostname: property("hostname").or_else(|| property("netbios-name")),
            fqdn: property("host-fqdn"),
            ip_address: property("host-ip"),
            mac_addresses: property("mac-address"),
            os_name: property("operating-system"),
        };
        let name = section.tag().attribute("name").or_else(|| host.ip_address.clone());
        Self {
            section,
            component: host.named(name.unwrap_or("Unnamed host".into())),
            start: time("HOST_START", "HOST_START_TIMESTAMP"),
            end: time("HOST_END", "HOST_END_TIMESTAMP"),
            outcome: HostOutcome::read(section, |name| property(name).as_deref() == Some("true")),
        }
    }

    /// Every host's baseline has the same name, so the title and a label tell them apart.
    fn baseline(&self, name: &str, scan_time: Time, detail: Detail) -> Baseline<'a> {
        let (host, time) = (&self.component.name, self.start.unwrap_or(scan_time));
        let items = self.section.find("ReportItem").collect();
        Baseline {
            title: Some(format!("Host {host}").into()),
            labels: Some(Tags::default().with("component", Some(host.clone()))),
            deferred: Deferred::new(items, move |&item| item::requirement(item, time, detail)),
            ..Baseline::new(name.to_owned(), Vec::new())
                .target(ComponentType::Host, Some(host.clone()))
                .shortfall(self.outcome.shortfall(host))
        }
    }
}
