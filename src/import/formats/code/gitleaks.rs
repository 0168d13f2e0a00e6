//! Gitleaks' JSON report, of version 8 or earlier: one requirement for each rule, one result for each leak.
//!
//! ```json
//! [{"RuleID": "aws-access-token", "File": ".env", "StartLine": 2, "Match": "…", "Secret": "…"}]
//! ```
//!
//! A clean report is `[]`, which cannot be detected. Nothing in a report shows that the scan failed.
//!
//! A fingerprint holds nothing of the secret, so a key that takes another's place in one file is the same
//! finding. Only a scan of the history lists both.

use serde::{Deserialize, Serialize};

use crate::import::build::{
    Baseline, Finding, Region, Requirement, Results, Text, Time, Tool, first_of, labelled,
    one_or_many, requirements_by_rule, scanner_time,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::Node;
use crate::model::{ComponentType, DocType, Status, Target};

pub static CONVERTER: Converter = Converter {
    name: "gitleaks",
    aliases: &[],
    label: "Gitleaks",
    output: DocType::Results,
    unit: "Gitleaks leaks",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[&super::sarif::CONVERTER],
};

/// Only these members are kept as the record. The match and the commit's message, which may repeat the
/// secret, are never read. The aliases are the names before version 8.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Leak<'a> {
    #[serde(rename = "RuleID", alias = "rule")]
    rule: &'a str,
    description: Option<&'a str>,
    #[serde(alias = "file")]
    file: Option<&'a str>,
    /// Early versions write -1 where a rule matched a file's name.
    #[serde(alias = "lineNumber")]
    start_line: Option<i64>,
    end_line: Option<i64>,
    start_column: Option<i64>,
    #[serde(alias = "commit")]
    commit: Option<&'a str>,
    #[serde(alias = "author")]
    author: Option<&'a str>,
    #[serde(alias = "date")]
    date: Option<&'a str>,
    #[serde(rename = "repoURL", skip_serializing)]
    repository: Option<&'a str>,
    #[serde(alias = "offender", skip_serializing)]
    secret: Option<&'a str>,
}

fn fingerprint(root: Node<'_>) -> Score {
    let has_all = |names: &[&str]| {
        one_or_many(root).next().is_some_and(|it| names.iter().all(|name| it.get(name).is_some()))
    };
    Score::first([
        (has_all(&["RuleID", "File", "Secret"]), 100),
        (has_all(&["rule", "offender"]), 100),
        (has_all(&["RuleID", "File", "StartLine", "Commit"]), 90),
    ])
}

fn count(root: Node<'_>) -> usize {
    one_or_many(root).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let leaks: Vec<Leak> = one_or_many(root).map(read).collect::<Result<_, _>>()?;
    let requirements = requirements_by_rule(
        &leaks,
        &job.allowance,
        |leak| leak.rule,
        |leak| Ok(leak.finding()),
        |rule| Ok(rule.first.requirement()),
    )?;
    let baseline = Baseline::new("Gitleaks Scan", requirements);
    Ok(Results::new(Tool::new("Gitleaks", None::<Text>), [], [baseline]))
}

impl<'a> Leak<'a> {
    fn requirement(&self) -> Requirement<'a> {
        Requirement::automated(self.rule)
            .title(first_of([self.description, Some(self.rule)]))
            .rated(None)
            .describe("fix", Some("Replace the secret. Removing it leaves it in the history."))
            .weaknesses(["CWE-798"])
            .nist(&["IA-5 (7)"])
            .cci_from_nist()
            .record_of(self)
    }

    fn finding(&self) -> Finding<'a> {
        let number = |number: Option<i64>| number?.try_into().ok();
        let region =
            Region::new(number(self.start_line), number(self.end_line), number(self.start_column));
        let parts = [("Rule", Some(self.rule)), ("File", self.file), ("Commit", self.commit)];
        let committed = self.date.and_then(scanner_time).unwrap_or(Time::UNSET);
        let repository = first_of([self.repository]);
        Finding::new(Status::Failed, labelled(&parts, " | "), committed)
            .target(repository.map(|url| Target::new(ComponentType::Repository, url)))
            .in_file(self.file, region)
            .secret(true)
            .showing(None, self.secret)
    }
}
