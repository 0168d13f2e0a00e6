//! Nikto's JSON, for one host or a list of them: one baseline for each, one requirement for each
//! test, and one finding for each time it fired.
//!
//! ```json
//! {"host": "shop.example.com", "port": "443", "vulnerabilities": [{"id": "999957", "method": "GET", "url": "/", "msg": "…"}]}
//! ```

use serde::Deserialize;

use crate::base::text::quoted;
use crate::import::build::{
    Allowance, Baseline, Fallback, Finding, Host, Requirement, Results, RuleRecords, Tags, Time,
    Tool, entries, first_of, group_by, joined, labelled, nist_of_nikto_test, one_or_many, present,
    requirements_by_rule, scanner_time,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record, Tree};
use crate::model::{ComponentType, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "nikto",
    aliases: &[],
    label: "Nikto",
    output: DocType::Results,
    unit: "Nikto entries",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

/// How the entries start in which Nikto says that it could not test the host. Late versions
/// also give them the id `FAIL`.
const FAILURES: [&str; 3] = ["Unable to connect", "No web server found", "ERROR:"];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Target<'a> {
    host: Option<&'a str>,
    ip: Option<&'a str>,
    port: Option<&'a str>,
    banner: Option<&'a str>,
    server_banner: Option<&'a str>,
    start_time: Option<&'a str>,
    vulnerabilities: Option<Vec<Record<Entry<'a>>>>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    id: &'a str,
    msg: Option<&'a str>,
    method: Option<&'a str>,
    url: Option<&'a str>,
    #[serde(rename = "OSVDB")]
    osvdb: Option<&'a str>,
    references: Option<&'a str>,
}

fn fingerprint(root: Node<'_>) -> Score {
    let Some(target) = one_or_many(root).next() else { return Score::NONE };
    let first = target.list("vulnerabilities").next();
    let is_addressed = target.str("host").is_some() && target.scalar("port").is_some();
    let has_message = first.is_some_and(|finding| finding.str("msg").is_some());
    Score::first([
        (
            is_addressed && (has_message || first.is_none() && target.has_list("vulnerabilities")),
            95,
        ),
        (has_message, 85),
    ])
}

fn count(root: Node<'_>) -> usize {
    one_or_many(root).flat_map(|target| entries(target, "vulnerabilities")).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let targets: Vec<Target> = one_or_many(root).map(read).collect::<Result<_, _>>()?;
    if targets.iter().all(|target| target.vulnerabilities.is_none()) {
        return Err(ConvertError::refused(
            "a Nikto report has a host with `vulnerabilities`, and this has none",
        ));
    }
    let hosts = group_by(&targets, |target| (target.host, target.ip)).filter_map(|same| {
        let Target { host, ip, .. } = *same.first;
        let machine = Host { hostname: present(host), ip_address: present(ip), ..Host::default() };
        Some(machine.named(first_of([host, ip])?))
    });
    let baselines = targets.iter().map(|target| target.baseline(root.tree(), &job.allowance));
    let baselines: Vec<_> = baselines.collect::<Result<_, _>>()?;
    Ok(Results::new(Tool::named("Nikto"), hosts, baselines)
        .dated(targets.iter().find_map(Target::started)))
}

impl<'a> Target<'a> {
    fn started(&self) -> Option<Time> {
        self.start_time.and_then(scanner_time)
    }

    fn baseline(
        &self,
        tree: &'a Tree,
        allowance: &Allowance,
    ) -> Result<Baseline<'a>, ConvertError> {
        let time = self.started().unwrap_or(Time::UNSET);
        let requirements = requirements_by_rule(
            self.vulnerabilities.iter().flatten(),
            allowance,
            |entry| entry.value.id,
            |entry| Ok(entry.value.finding(time)),
            |test| Ok(requirement(test, tree)),
        )?;
        let name = labelled(&[("Host", self.host), ("Port", self.port)], " ");
        let name = present(Some(name)).unwrap_or("Nikto Scan".into());
        let has_outcome = (self.vulnerabilities.as_ref())
            .is_some_and(|entries| !entries.iter().any(|entry| entry.value.is_failure()));
        let shortfall =
            (!has_outcome).then(|| format!("Nikto has no outcome for {}.", quoted(&name)));
        // A scan of one port says nothing of the host's others.
        let host = first_of([self.host, self.ip]);
        let site = host.map(|_| joined([host, self.port], ":"));
        let baseline = Baseline::new(name.clone(), requirements)
            .title(Some(format!("Nikto Target: {name}")))
            .summary(first_of([self.banner, self.server_banner]))
            .target(ComponentType::Host, site)
            .shortfall(shortfall);
        Ok(Baseline { labels: host.map(|_| Tags::default().with("component", host)), ..baseline })
    }
}

fn requirement<'a>(test: &RuleRecords<'_, Record<Entry<'a>>>, tree: &'a Tree) -> Requirement<'a> {
    let Record { node, value: first } = test.first;
    let each = || test.iter().map(|entry| &entry.value);
    let references = || each().filter_map(|entry| entry.references);
    let words = references().flat_map(|text| text.split([' ', ',']));
    Requirement::automated(first.id)
        .title(first.msg)
        .rated(None)
        .weaknesses(references().filter(|text| text.contains("CWE")))
        .nist_or(&nist_of_nikto_test(first.id), Fallback::StaticAnalysis.controls())
        .cci_from_nist()
        .tag("osvdb", first.osvdb.filter(|&number| number != "0"))
        .cves_named_in(each().filter_map(|entry| entry.msg).chain(references()))
        .links(words.filter(|word| word.starts_with("http")))
        .record(tree.node(*node))
}

impl<'a> Entry<'a> {
    fn is_failure(&self) -> bool {
        let message = self.msg.unwrap_or_default().trim_start_matches(['+', ' ']);
        self.id == "FAIL" || FAILURES.iter().any(|start| message.starts_with(start))
    }

    /// The message is no part of its identity, since it quotes headers that differ in each response.
    fn finding(&self, time: Time) -> Finding<'a> {
        let status = if self.is_failure() { Status::Error } else { Status::Failed };
        let request = labelled(&[("URL", self.url), ("Method", self.method)], " ");
        Finding::new(status, request, time)
            .message(self.msg)
            .at_url(self.url)
            .keyed_by([self.method])
    }
}
