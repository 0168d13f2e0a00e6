//! hadolint's JSON: one requirement for each rule, one result for each finding.
//!
//! ```json
//! [{"code": "DL3008", "file": "Dockerfile", "line": 9, "level": "warning", "message": "Pin versions"}]
//! ```
//!
//! A clean report is `[]`, which says nothing of its origin, so it is read only when the format is named.

use indexmap::IndexSet;
use serde::Deserialize;

use crate::base::text::counted;
use crate::import::build::{
    Baseline, Component, Fallback, Finding, Region, Requirement, Results, Time, Tool,
    UNRATED_IMPACT, first_of, labelled, requirements_by_rule,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record};
use crate::model::{ComponentType, Coverage, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "hadolint",
    aliases: &[],
    label: "hadolint",
    output: DocType::Results,
    unit: "hadolint findings",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[&super::sarif::CONVERTER],
};

/// The code under which hadolint reports a file that it could not parse, and so did not check.
const PARSE_ERROR: &str = "DL1000";

#[derive(Deserialize)]
struct Violation<'a> {
    code: &'a str,
    message: Option<&'a str>,
    level: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<&'a str>,
    column: Option<&'a str>,
}

fn fingerprint(root: Node<'_>) -> Score {
    let Some(first) = root.elements().next() else { return Score::NONE };
    let has_shape = ["code", "file", "message", "line", "level"]
        .iter()
        .all(|name| first.scalar(name).is_some());
    let is_own_code = first.str("code").and_then(documentation).is_some();
    Score::first([(is_own_code && first.str("message").is_some(), 100), (has_shape, 60)])
}

fn count(root: Node<'_>) -> usize {
    root.elements().filter(|violation| !violation.is_null()).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if !root.is_array() {
        return Err(ConvertError::refused(
            "a hadolint report is a list; run it with `--format json`",
        ));
    }
    let violations: Vec<Record<Violation>> = read(root)?;
    let requirements = requirements_by_rule(
        &violations,
        &job.allowance,
        |violation| violation.value.code,
        |violation| Ok(violation.value.finding()),
        |rule| Ok(rule.worst.value.requirement().record(root.tree().node(rule.worst.node))),
    )?;
    let files: IndexSet<_> =
        violations.iter().filter_map(|violation| first_of([violation.value.file])).collect();
    let scanned = match files.len() {
        0 | 1 => files.first().map(ToString::to_string),
        several => Some(counted(several, "file")),
    };
    let baseline = Baseline::new("Hadolint Scan", requirements)
        .coverage(coverage(&violations))
        .title(scanned.map(|scanned| format!("Hadolint Scan of {scanned}")));
    let components = files.iter().map(|&file| Component::new(ComponentType::Repository, file));
    Ok(Results::new(Tool::named("hadolint"), components, [baseline]))
}

fn coverage(violations: &[Record<Violation<'_>>]) -> Coverage {
    let errors = violations.iter().filter(|it| it.value.code == PARSE_ERROR);
    let files: IndexSet<_> = errors.map(|it| it.value.file).collect();
    if files.is_empty() {
        return Coverage::Complete;
    }
    let reason = format!("hadolint could not parse {}.", counted(files.len(), "file"));
    let files: Option<Vec<_>> = files.into_iter().map(|file| file.map(str::to_owned)).collect();
    Coverage::Partial { reason, files: files.unwrap_or_default() }
}

/// The page on one of hadolint's own rules, or one that it borrows for shell commands.
fn documentation(code: &str) -> Option<String> {
    let (linter, number) = code.split_at_checked(2)?;
    let wiki = match linter {
        "DL" => "https://github.com/hadolint/hadolint/wiki",
        "SC" => "https://www.shellcheck.net/wiki",
        _ => return None,
    };
    number.parse::<u32>().is_ok().then(|| format!("{wiki}/{code}"))
}

impl<'a> Violation<'a> {
    fn impact(&self) -> f64 {
        match self.level.map(str::to_ascii_lowercase).as_deref() {
            Some("error") => 0.7,
            Some("warning") => 0.5,
            Some("info") => 0.3,
            Some("style") => 0.1,
            Some("" | "ignore" | "none") => 0.0,
            _ => UNRATED_IMPACT,
        }
    }

    fn requirement(&self) -> Requirement<'a> {
        Requirement::automated(self.code)
            .title(self.message)
            .impact(self.impact())
            .nist(Fallback::StaticAnalysis.controls())
            .cci_from_nist()
            .links(documentation(self.code))
    }

    fn finding(&self) -> Finding<'a> {
        let place = [("File", self.file), ("Line", self.line), ("Column", self.column)];
        Finding::new(Status::Failed, labelled(&place, " | "), Time::UNSET)
            .message(self.message)
            .impact(self.impact())
            .in_file(self.file, Region::parse(self.line, self.column))
            .quoting_message(self.message)
    }
}
