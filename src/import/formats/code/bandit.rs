//! Bandit's JSON report: one requirement for each test, one result for each issue. Places and
//! fingerprints are those that its SARIF gives.
//!
//! ```json
//! {"errors": [], "generated_at": "…", "metrics": {"_totals": {"loc": 9}}, "results": [{"test_id": "B307", "filename": "a.py"}]}
//! ```
//!
//! What `# nosec` hides is not in the report, so no finding is ever suppressed.

use serde::Deserialize;

use crate::base::text::{counted, quoted};
use crate::import::build::{
    Baseline, Fallback, Finding, Region, Requirement, Results, RuleRecords, Text, Time, Tool,
    entries, joined, names_secret, requirements_by_rule, scanner_time, severity_impact,
    standard_impact,
};
use crate::import::converter::{Reader, Score, expect_member, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record};
use crate::model::finding::plain_path;
use crate::model::{Coverage, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "bandit",
    aliases: &[],
    label: "Bandit",
    output: DocType::Results,
    unit: "Bandit results",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[&super::sarif::CONVERTER],
};

/// How the text of an issue starts that goes on to quote a password.
const PASSWORD_TEXT: &str = "Possible hardcoded password";

/// The members of an issue that quote source. The lines around a match may hold anything.
const QUOTING_MEMBERS: &[&str] = &["code", "issue_text", "candidates"];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Report<'a> {
    results: Vec<Record<Issue<'a>>>,
    errors: Vec<SkippedFile<'a>>,
    generated_at: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SkippedFile<'a> {
    filename: &'a str,
    reason: &'a str,
}

#[derive(Deserialize)]
struct Issue<'a> {
    test_id: &'a str,
    test_name: Option<&'a str>,
    issue_text: Option<&'a str>,
    issue_severity: Option<&'a str>,
    issue_confidence: Option<&'a str>,
    issue_cwe: Option<Weakness<'a>>,
    filename: Option<&'a str>,
    line_number: Option<u64>,
    /// Every line of the statement.
    #[serde(default)]
    line_range: Vec<u64>,
    col_offset: Option<i64>,
    /// The lines around `line_number`, each behind its number and a space.
    code: Option<&'a str>,
    more_info: Option<&'a str>,
}

#[derive(Deserialize)]
struct Weakness<'a> {
    id: Option<&'a str>,
}

/// The metrics come before the results, and are all that the head of a large file shows.
fn fingerprint(root: Node<'_>) -> Score {
    let first_metrics = root.get("metrics").and_then(|metrics| metrics.members().next());
    let has_metrics = first_metrics.is_some_and(|(_, file)| file.get("nosec").is_some())
        || first_metrics.is_some_and(|(_, file)| file.get("CONFIDENCE.HIGH").is_some());
    let is_own = |it: Node<'_>| it.str("test_id").is_some() && it.get("issue_severity").is_some();
    let has_layout =
        root.str("generated_at").is_some() && root.has_list("errors") && root.has_object("metrics");
    Score::first([
        (has_metrics || entries(root, "results").next().is_some_and(is_own), 100),
        (has_layout && root.get("results").is_some_and(|it| !it.has_children()), 85),
    ])
}

fn count(root: Node<'_>) -> usize {
    entries(root, "results").count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if !expect_member(root, "Bandit", &["results"])?.has_children() {
        expect_member(root, "Bandit", &["metrics"])?;
    }
    let report: Report = read(root)?;
    let time = report.generated_at.and_then(scanner_time);
    let requirements = requirements_by_rule(
        &report.results,
        &job.allowance,
        |issue| issue.value.test_id,
        |issue| Ok(issue.value.finding(time.unwrap_or(Time::UNSET))),
        |rule| {
            let record = root.tree().node(rule.worst.node);
            Ok(requirement(rule).record_without(record, QUOTING_MEMBERS))
        },
    )?;
    let baseline = Baseline::new("Bandit Scan", requirements).coverage(report.coverage(root));
    Ok(Results::new(Tool::new("Bandit", None::<Text>), [], [baseline]).dated(time))
}

fn requirement<'a>(rule: &RuleRecords<'_, Record<Issue<'a>>>) -> Requirement<'a> {
    let worst = &rule.worst.value;
    Requirement::automated(worst.test_id)
        .title(worst.text().or(worst.test_name))
        // Bandit's word for no severity is `UNDEFINED`.
        .rated(worst.issue_severity.filter(|word| standard_impact(word).is_some()))
        .weaknesses(rule.iter().filter_map(|issue| issue.value.issue_cwe.as_ref()?.id))
        .nist_from_weaknesses(Fallback::StaticAnalysis)
        .cci_from_nist()
        .tag("test_name", worst.test_name)
        .tag("confidence", worst.issue_confidence)
        .links(worst.more_info)
}

impl Report<'_> {
    fn coverage(&self, root: Node<'_>) -> Coverage {
        if let Some(first) = self.errors.first() {
            let reason = format!(
                "Bandit could not scan {}, first {}: {}.",
                counted(self.errors.len(), "file"),
                quoted(first.filename),
                quoted(first.reason)
            );
            let files = self.errors.iter().map(|it| plain_path(it.filename.into()).into_owned());
            return Coverage::Partial { reason, files: files.collect() };
        }
        let lines = root.at(&["metrics", "_totals", "loc"]).and_then(Node::as_f64);
        if self.results.is_empty()
            && (lines == Some(0.0) || root.get("metrics").is_some_and(|it| !it.has_children()))
        {
            return Coverage::partial("Bandit found no code to scan.");
        }
        Coverage::Complete
    }
}

impl<'a> Issue<'a> {
    fn finding(&self, time: Time) -> Finding<'a> {
        let first_line = self.line_range.first().copied().or(self.line_number);
        let column = self.col_offset.and_then(|offset| u64::try_from(offset).ok()?.checked_add(1));
        let password = self.password();
        let is_secret = password.is_some() || self.test_name.is_some_and(names_secret);
        // A default password's range is its whole function, and other issues on a secret's lines lose
        // the text that tells them apart. Bandit's SARIF ends every range at its second line.
        let last_line = if is_secret {
            self.line_range.get(1).copied().max(self.line_number)
        } else {
            self.line_range.last().copied()
        };
        let region = Region::new(first_line, last_line, column);
        // Of a long statement, `code` may show only the line that the test points to.
        let matched = self.line(first_line).or(self.line(self.line_number));
        let place = joined([self.filename, region.line.map(|it| it.to_string()).as_deref()], ":");
        let shown = matched.filter(|_| password.is_none()).map(str::trim);
        Finding::new(Status::Failed, joined([Some(&*place), shown], "\n"), time)
            .message(self.text())
            .impact(severity_impact(self.issue_severity))
            .in_file(self.filename, region)
            .secret(is_secret)
            .showing(None, password)
            .showing(None, matched)
            .showing_lines(self.numbered_lines())
            .quoting(matched)
            .quoting_message(self.text())
    }

    /// The issue's text, without any password.
    fn text(&self) -> Option<&'a str> {
        if self.password().is_some() { Some(PASSWORD_TEXT) } else { self.issue_text }
    }

    fn password(&self) -> Option<&'a str> {
        let rest = self.issue_text?.strip_prefix(PASSWORD_TEXT)?;
        Some(rest.strip_prefix(": '").and_then(|it| it.strip_suffix('\'')).unwrap_or(rest))
    }

    fn line(&self, wanted: Option<u64>) -> Option<&'a str> {
        self.numbered_lines().find(|&(number, _)| Some(number) == wanted).map(|(_, text)| text)
    }

    fn numbered_lines(&self) -> impl Iterator<Item = (u64, &'a str)> + use<'a> {
        self.code.unwrap_or_default().lines().filter_map(|numbered| {
            let (number, text) = numbered.split_once([' ', '\t'])?;
            Some((number.parse().ok()?, text))
        })
    }
}
