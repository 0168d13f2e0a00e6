//! Every filter, stated once. To add one, add an entry, and run the tests with `UPDATE_DOCS=1`.

use super::condition::{Condition, word};
use super::field::Front::{
    AggregateTool, QueryCommand, QueryTool, SearchCommand, SearchTool, ThresholdRule,
};
use super::field::{Field, Flag, MissingData, Reads, ToolArgument, ValueKind};
use super::{matching, missing, of_findings};
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::engine::status::disposition;
use crate::model::{DecisionKind, OverrideType, PoamType, Severity, Status};

/// A filter's clauses are tested in this order, so the cheapest come first.
pub static FIELDS: &[Field] = &[
    Field {
        name: "status",
        manual: "`passed`, `failed`, `error`, `notReviewed` (or `skipped`), `notApplicable` (or \
            `no_impact`), or `any`",
        value: ValueKind::Word(Status::names),
        fronts: &[QueryTool, AggregateTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(1, ""),
        flag: Flag::new(
            1,
            "status",
            "STATUS",
            "passed, failed, error, notReviewed or notApplicable",
        )
        .short('s')
        .with_commas(),
        reads: Reads::IndexRow,
        parse: |value| {
            let wanted: Option<Status> = (value != "any").then(|| word(value)).transpose()?;
            Ok(Condition::on_status_and_severity(move |status, _| {
                wanted.is_none_or(|it| it == status)
            }))
        },
        missing: MissingData::Impossible,
    },
    Field {
        name: "severity",
        manual: "`critical`, `high`, `medium`, `low`, `informational` (or `none`)",
        value: ValueKind::Word(Severity::names),
        fronts: &[QueryTool, AggregateTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(2, ""),
        flag: Flag::new(2, "severity", "SEVERITY", "critical, high, medium, low or informational")
            .with_commas(),
        reads: Reads::IndexRow,
        parse: |value| {
            let wanted: Severity = word(value)?;
            Ok(Condition::on_status_and_severity(move |_, severity| severity == wanted))
        },
        missing: MissingData::Unrated,
    },
    Field {
        name: "minSeverity",
        manual: "This severity or a higher one",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(3, ""),
        flag: Flag::new(3, "min-severity", "SEVERITY", "This severity or a higher one"),
        reads: Reads::IndexRow,
        parse: |value| {
            let wanted: Severity = word(value)?;
            Ok(Condition::on_status_and_severity(move |_, severity| severity.is_at_least(wanted)))
        },
        missing: MissingData::Unrated,
    },
    Field {
        name: "impact",
        manual: "A comparison such as `>=0.7`; a bare number means equal",
        value: ValueKind::Numeric,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(4, ">=0.7"),
        flag: Flag::new(4, "impact", "COMPARISON", "The effective impact, such as '>=0.7'"),
        reads: Reads::IndexRow,
        parse: |value| Condition::comparing(value, |it| Some(it.judged.effective.impact)),
        missing: MissingData::Unrated,
    },
    Field {
        name: "rawImpact",
        manual: "A comparison on the impact before overrides",
        value: ValueKind::Numeric,
        fronts: &[QueryCommand, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(18, ""),
        flag: Flag::new(5, "raw-impact", "COMPARISON", "The impact before overrides"),
        reads: Reads::IndexRow,
        parse: |value| Condition::comparing(value, |it| Some(it.requirement().impact())),
        missing: MissingData::Impossible,
    },
    Field {
        name: "disposition",
        manual: "The type of the latest live override, such as `waiver`; `poam` for a POA&M",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(16, "e.g. waiver"),
        flag: Flag::new(
            16,
            "disposition",
            "TYPE",
            "The type of the latest live override, such as waiver",
        )
        .with_commas(),
        reads: Reads::IndexRow,
        parse: |value| {
            let wanted: OverrideType = word(value)?;
            Ok(Condition::new(move |it| {
                matching::latest_live_decision(it).map(disposition) == Some(wanted)
            }))
        },
        missing: MissingData::Impossible,
    },
    Field {
        name: "poamType",
        manual: "The type of the POA&M, if that is the latest live entry",
        value: ValueKind::Text,
        fronts: &[QueryCommand, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(19, ""),
        flag: Flag::new(18, "poam-type", "TYPE", "The type of the live POA&M, such as mitigation")
            .with_commas(),
        reads: Reads::IndexRow,
        parse: |value| {
            let wanted: PoamType = word(value)?;
            Ok(Condition::new(move |it| {
                matching::latest_live_decision(it) == Some(DecisionKind::Poam(wanted))
            }))
        },
        missing: MissingData::Impossible,
    },
    Field {
        name: "poams",
        manual: "`valid` or `none-valid`: whether there is a live POA&M",
        value: ValueKind::Text,
        fronts: &[QueryCommand, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(20, ""),
        flag: Flag::new(17, "poams", "STATE", "valid or none-valid: whether there is a live POA&M"),
        reads: Reads::IndexRow,
        parse: |value| {
            let wanted: PoamState = word(value)?;
            Ok(Condition::new(move |it| {
                matching::has_live_poam(it) == (wanted == PoamState::Valid)
            }))
        },
        missing: MissingData::Impossible,
    },
    Field {
        name: "baseline",
        manual: "A glob on the baseline's name",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(10, "Glob"),
        flag: Flag::new(20, "baseline", "GLOB", "The baseline's name").short('p'),
        reads: Reads::IndexRow,
        parse: |value| {
            Condition::with_glob(value, |it, glob| glob.matches(&it.judged.baseline.name))
        },
        missing: MissingData::Impossible,
    },
    Field {
        name: "baselineLabel",
        manual: "`key:glob` on the baseline's labels",
        value: ValueKind::Text,
        fronts: &[QueryCommand, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(21, ""),
        flag: Flag::new(
            21,
            "baseline-label",
            "KEY:GLOB",
            "A label of the baseline and a glob for its value",
        ),
        reads: Reads::IndexRow,
        parse: |value| {
            Condition::with_key_and_glob(value, |it, key, glob| {
                it.judged.baseline.label(key).is_some_and(|label| glob.matches(label))
            })
        },
        missing: MissingData::Impossible,
    },
    Field {
        name: "id",
        manual: "The id, or any other name of the requirement: a STIG rule's `V-230221`, `SV-230221` \
            (in any revision), `RHEL-08-010000`, group title or legacy id; the advisory in \
            `Grype/CVE-2021-44228`; a CVE or GHSA that it cites. May be a glob",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(7, "Or a STIG or CVE id; glob"),
        flag: Flag::new(14, "id", "ID", "A requirement, STIG or advisory id, or a glob"),
        reads: Reads::Document,
        parse: matching::id,
        missing: MissingData::Impossible,
    },
    Field {
        name: "cci",
        manual: "A CCI",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(5, ""),
        flag: Flag::new(12, "cci", "CCI", "A CCI").with_commas(),
        reads: Reads::Document,
        parse: |value| {
            let wanted = value.to_owned();
            Ok(Condition::new(move |it| {
                it.requirement().cci_tags().any(|cci| cci.eq_ignore_ascii_case(&wanted))
            }))
        },
        missing: MissingData::Impossible,
    },
    Field {
        name: "nist",
        manual: "A control with its parts (`AC-2` takes `AC-2 (1)` but not `AC-20`), or a glob",
        value: ValueKind::Text,
        fronts: &[QueryTool, AggregateTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(6, "AC-2 or AC-*"),
        flag: Flag::new(
            13,
            "nist",
            "CONTROL",
            "A NIST control with its parts, or a glob such as 'AC-*'",
        )
        .with_commas(),
        reads: Reads::Document,
        parse: matching::nist,
        missing: MissingData::Impossible,
    },
    Field {
        name: "tag",
        manual: "`key:glob` on a tag's string values",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(8, "key:glob"),
        flag: Flag::new(15, "tag", "KEY:GLOB", "A tag and a glob for its value").short('t'),
        reads: Reads::Document,
        parse: |value| Condition::with_key_and_glob(value, matching::has_tag),
        missing: MissingData::Impossible,
    },
    Field {
        name: "cwe",
        manual: "A weakness, such as `CWE-79` or `79`. A finding that names none has those of its \
            CVEs in the index",
        value: ValueKind::Numeric,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(11, ""),
        flag: Flag::new(9, "cwe", "CWE", "A weakness, such as CWE-79").with_commas(),
        reads: Reads::Document,
        parse: matching::cwe,
        missing: MissingData::Undecided {
            is_stated: missing::names_a_weakness,
            is_missing: missing::cwe,
            manual: "It is a vulnerability without any, and the index does not have one for each of its \
                CVEs",
        },
    },
    Field {
        name: "package",
        manual: "A glob on an affected package's name, with or without its namespace, its \
            `name@version` or its purl",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(15, "Glob"),
        flag: Flag::new(10, "package", "GLOB", "A package's name, name@version or purl, or a glob"),
        reads: Reads::Document,
        parse: matching::package,
        missing: MissingData::Undecided {
            is_stated: |requirement| requirement.has_packages(),
            is_missing: missing::package,
            manual: "It is a vulnerability that names none",
        },
    },
    Field {
        name: "cvss",
        manual: "A comparison on the finding's highest CVSS score. The index stands in for CVEs that \
            the document does not score. Unlike in triage the document comes first, since its \
            score may be adjusted",
        value: ValueKind::Numeric,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(12, ">=7"),
        flag: Flag::new(6, "cvss", "COMPARISON", "The highest CVSS score"),
        reads: Reads::Document,
        parse: |value| {
            Condition::comparing(value, |it| it.scope.evidence().highest_cvss(it.requirement()))
        },
        missing: MissingData::Undecided {
            is_stated: |requirement| requirement.cvss().is_some(),
            is_missing: missing::cvss,
            manual: "It is a vulnerability, and one of its CVEs has no score: in an entry that names it, \
                for the finding as a whole, or in the index",
        },
    },
    Field {
        name: "epss",
        manual: "A comparison on the EPSS probability, from [triage's evidence](triage.md#evidence)",
        value: ValueKind::Numeric,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(13, "Exploit odds, >0.1"),
        flag: Flag::new(7, "epss", "COMPARISON", "The EPSS probability"),
        reads: Reads::Document,
        parse: |value| {
            Condition::comparing(value, |it| it.scope.evidence().highest_epss(it.judged))
        },
        missing: MissingData::Undecided {
            is_stated: |requirement| requirement.epss().is_some(),
            is_missing: missing::epss,
            manual: "[Neither the index nor the document](triage.md#evidence) has it for each of its \
                CVEs, or it is an advisory with no known CVE",
        },
    },
    Field {
        name: "kev",
        manual: "Whether it is known to be exploited, from [triage's evidence](triage.md#evidence)",
        value: ValueKind::Boolean,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(14, "Known exploited"),
        flag: Flag::new(8, "kev", "BOOL", "Known to be exploited; --kev=false for the others"),
        reads: Reads::Document,
        parse: |value| Condition::on_truth(value, |it| it.scope.evidence().is_exploited(it.judged)),
        missing: MissingData::Undecided {
            is_stated: |requirement| requirement.in_kev().is_some(),
            is_missing: missing::kev,
            manual: "[Neither the index nor the document](triage.md#evidence) has it for each of its \
                CVEs, or it is an advisory with no known CVE",
        },
    },
    Field {
        name: "search",
        manual: "Text in the id, title or descriptions, in any case",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(9, "In id, title, descriptions"),
        flag: Flag::new(19, "search", "TEXT", "Text in the id, title or descriptions"),
        reads: Reads::Document,
        parse: matching::search,
        missing: MissingData::Impossible,
    },
    Field {
        name: "codeHas",
        manual: "A JSON pointer that exists in the scanner's own record, or `pointer=value`: \
            `/artifact/type=apk`",
        value: ValueKind::Text,
        fronts: &[QueryTool, QueryCommand, SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(17, "/pointer[=value] in raw record"),
        flag: Flag::new(
            11,
            "code-has",
            "POINTER[=VALUE]",
            "What the scanner's own record has to have, such as /artifact/type=apk",
        ),
        reads: Reads::Record,
        parse: matching::code_has,
        missing: MissingData::Undecided {
            is_stated: |requirement| requirement.record().is_some(),
            is_missing: |_, is_reported| !is_reported,
            manual: "No requirement of its document has the scanner's record",
        },
    },
    Field {
        name: "file",
        manual: "A glob on the finding's path, in which `*` also takes `/`. An absolute path matches by any of its endings",
        value: ValueKind::Text,
        fronts: &[SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(22, "Glob"),
        flag: Flag::new(22, "file", "GLOB", "The file, such as 'src/*'"),
        reads: Reads::Finding,
        parse: of_findings::file,
        missing: MissingData::Undecided {
            is_stated: |_| true,
            is_missing: of_findings::lacks_file,
            manual: "The finding has no place, and is not about a host as a whole",
        },
    },
    Field {
        name: "target",
        manual: "A glob on the host, image, repository, site or account. An image matches without its tag too",
        value: ValueKind::Text,
        fronts: &[SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(23, "Host or image glob"),
        flag: Flag::new(23, "target", "GLOB", "The host, image, repository, site or account"),
        reads: Reads::Finding,
        parse: |value| Condition::with_glob(value, of_findings::is_in_target),
        missing: MissingData::Undecided {
            is_stated: |_| true,
            is_missing: of_findings::lacks_target,
            manual: "The scan does not say what it scanned",
        },
    },
    Field {
        name: "tool",
        manual: "A glob on the scanner's name",
        value: ValueKind::Text,
        fronts: &[SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(24, ""),
        flag: Flag::new(24, "tool", "GLOB", "The scanner's name"),
        reads: Reads::Document,
        parse: |value| {
            Condition::with_glob(value, |it, glob| {
                it.judged.baseline.baseline.tool().is_some_and(|tool| glob.matches(tool))
            })
        },
        missing: MissingData::Undecided {
            is_stated: |_| true,
            is_missing: |it, _| it.judged.baseline.baseline.tool().is_none(),
            manual: "The document names neither a tool nor a generator",
        },
    },
    Field {
        name: "fixable",
        manual: "Whether a version of the finding's package is known to have the fix",
        value: ValueKind::Boolean,
        fronts: &[SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(25, ""),
        flag: Flag::new(
            25,
            "fixable",
            "BOOL",
            "A fixed version is known; --fixable=false for the others",
        ),
        reads: Reads::Finding,
        parse: |value| Condition::on_truth(value, of_findings::has_fix),
        missing: MissingData::Undecided {
            is_stated: |_| true,
            is_missing: of_findings::lacks_fix,
            manual: "It is a vulnerability that names no package",
        },
    },
    Field {
        name: "state",
        manual: "`new`, `persisting`, `fixed` or `unscanned`, against [the base](search.md#earlier-scans)",
        value: ValueKind::Text,
        fronts: &[SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::list(26, "vs base: new, persisting, fixed, unscanned"),
        flag: Flag::new(
            26,
            "state",
            "STATE",
            "Against --base: new, persisting, fixed or unscanned",
        )
        .with_commas(),
        reads: Reads::Finding,
        parse: of_findings::state,
        missing: MissingData::Undecided {
            is_stated: |_| true,
            is_missing: of_findings::lacks_state,
            manual: "There is no base",
        },
    },
    Field {
        name: "olderThan",
        manual: "First seen at least this many days ago, by [the base](search.md#earlier-scans)",
        value: ValueKind::Numeric,
        fronts: &[SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(27, "Days open; needs base"),
        flag: Flag::new(27, "older-than", "DAYS", "First seen at least this long ago, by --base"),
        reads: Reads::Finding,
        parse: of_findings::older_than,
        missing: MissingData::Undecided {
            is_stated: |_| true,
            is_missing: of_findings::lacks_age,
            manual: "There is no base, or no scan with a date shows when the finding came",
        },
    },
    Field {
        name: "overdue",
        manual: "Whether it is known to be exploited and CISA's due date has passed",
        value: ValueKind::Boolean,
        fronts: &[SearchTool, SearchCommand, ThresholdRule],
        argument: ToolArgument::single(28, "Past KEV due date"),
        flag: Flag::new(28, "overdue", "BOOL", "Past its KEV due date"),
        reads: Reads::Document,
        parse: |value| Condition::on_truth(value, of_findings::is_overdue),
        missing: MissingData::Undecided {
            is_stated: |requirement| requirement.in_kev().is_some(),
            is_missing: of_findings::lacks_due_date,
            manual: "It lacks the data for `kev`, or is exploited and has no due date",
        },
    },
];

vocabulary! {
    enum PoamState {
        Valid = "valid",
        NoneValid = "none-valid",
    }
}
