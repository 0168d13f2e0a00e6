//! A rule's matches as a requirement, without the source of files that hold secrets.
//!
//! A message can be masked only if the report says what was matched, which Semgrep withholds unless it is
//! logged in.

use hashbrown::HashSet;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::supply_chain::{SupplyChain, with_advisories};
use crate::base::text::capitalised;
use crate::import::ConvertError;
use crate::import::build::{
    Fallback, Finding, Region, Requirement, Secrets, Suppression, SuppressionKind, Text, Time,
    is_secret_weakness, names_secret, one_or_many, severity_impact, standard_impact,
};
use crate::input::json::{Node, NodeId, Record};
use crate::model::Status;
use crate::model::finding::{is_absolute, plain_path};

/// The members of `extra` that cannot quote source, and `message`, which is masked.
const SAFE_MEMBERS: [&str; 7] = [
    "message",
    "severity",
    "metadata",
    "fingerprint",
    "is_ignored",
    "engine_kind",
    "validation_state",
];

/// What Semgrep writes in place of a member that it keeps for users who are logged in.
const WITHHELD: &str = "requires login";

#[derive(Deserialize)]
pub struct Match<'a> {
    pub check_id: &'a str,
    pub path: Option<&'a str>,
    #[serde(default)]
    start: Position,
    #[serde(default)]
    end: Position,
    #[serde(default)]
    extra: Extra<'a>,
}

#[derive(Default, Deserialize)]
struct Position {
    line: Option<u64>,
    col: Option<u64>,
}

#[derive(Default, Deserialize)]
struct Extra<'a> {
    message: Option<&'a str>,
    severity: Option<&'a str>,
    lines: Option<&'a str>,
    fingerprint: Option<&'a str>,
    /// A rule's author may put anything here.
    metadata: Option<NodeId>,
    metavars: Option<NodeId>,
    is_ignored: Option<bool>,
    #[serde(borrow)]
    sca_info: Option<SupplyChain<'a>>,
}

pub fn requirement<'a>(
    Record { node, value: worst }: &Record<Match<'a>>,
    root: Node<'a>,
    files_with_secrets: &HashSet<Option<&str>>,
) -> Result<Requirement<'a>, ConvertError> {
    let record = root.tree().node(*node);
    let (message, code) = if files_with_secrets.contains(&worst.path) {
        let message = worst.masked_message(root)?;
        let code = without_source(record, message.as_deref())?;
        (message.map(Text::from), code)
    } else {
        (worst.extra.message.map(Text::from), record.to_pretty())
    };
    let metadata = |name| worst.metadata(root, name);
    let requirement =
        with_advisories(Requirement::automated(worst.check_id), worst.all_metadata(root));
    Ok(Requirement { code: Some(code.into()), ..requirement }
        .title(Some(title(worst.check_id)))
        .rated(worst.severity(root))
        .describe("default", message)
        .weaknesses(metadata("cwe"))
        .nist_from_weaknesses(Fallback::StaticAnalysis)
        .cci_from_nist()
        .tag("checkId", Some(worst.check_id))
        .tag_list("cwe", metadata("cwe"))
        .tag_list("owasp", metadata("owasp"))
        .tag("severity", worst.extra.severity)
        .tag("confidence", metadata("confidence").next())
        .tag("likelihood", metadata("likelihood").next())
        .tag("semgrepImpact", metadata("impact").next())
        .tag("category", metadata("category").next())
        .links(metadata("references").chain(metadata("source"))))
}

fn title(check_id: &str) -> String {
    let name = check_id.rsplit('.').next().unwrap_or(check_id);
    name.split(['-', '_']).map(capitalised).collect::<Vec<_>>().join(" ")
}

/// Keeps what is known to be safe, since each release adds members that quote the match.
fn without_source(record: Node<'_>, message: Option<&str>) -> Result<String, ConvertError> {
    let extra = record.get("extra").into_iter().flat_map(Node::members);
    let extra: IndexMap<_, _> = extra.filter(|(name, _)| SAFE_MEMBERS.contains(name)).collect();
    let mut extra = serde_json::to_value(extra)?;
    extra["message"] = message.into();
    let mut kept = serde_json::Map::new();
    for name in ["check_id", "path", "start", "end"] {
        kept.insert(name.to_owned(), serde_json::to_value(record.get(name))?);
    }
    kept.insert("extra".to_owned(), extra);
    Ok(format!("{:#}", Value::Object(kept)))
}

impl<'a> Match<'a> {
    pub fn is_of_secret(&self, root: Node<'a>) -> bool {
        let labels = ["product", "category", "subcategory", "technology"].into_iter();
        let mut names = labels.flat_map(|label| self.metadata(root, label)).chain([self.check_id]);
        names.any(names_secret) || self.metadata(root, "cwe").any(is_secret_weakness)
    }

    /// The texts of a metadata entry, whether it holds one or a list.
    fn metadata(&self, root: Node<'a>, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let entry = self.extra.metadata.and_then(|metadata| root.tree().node(metadata).get(name));
        entry.into_iter().flat_map(one_or_many).filter_map(Node::as_str)
    }

    fn all_metadata(&self, root: Node<'a>) -> Option<Node<'a>> {
        self.extra.metadata.map(|metadata| root.tree().node(metadata))
    }

    fn suppression(&self) -> Option<Suppression<'a>> {
        let suppression = Suppression::new(SuppressionKind::Accepted, Some("A nosemgrep comment"));
        (self.extra.is_ignored == Some(true)).then_some(suppression)
    }

    /// On the standard scale. An advisory's own severity goes further than the three of a rule.
    fn severity(&self, root: Node<'a>) -> Option<&'a str> {
        let mut of_advisory = self.metadata(root, "sca-severity");
        if let Some(word) = of_advisory.find(|word| standard_impact(word).is_some()) {
            return Some(word);
        }
        self.extra.severity.map(|severity| match severity.to_ascii_uppercase().as_str() {
            "ERROR" => "high",
            "WARNING" => "medium",
            "INFO" => "low",
            _ => severity,
        })
    }

    fn lines(&self) -> Option<&'a str> {
        self.extra.lines.filter(|&lines| lines != WITHHELD)
    }

    /// Semgrep's own id of the match, without the number that tells twins apart by their order. It is
    /// made from the path too, so that of an absolute path would not hold in another checkout.
    fn stable_id(&self) -> Option<&'a str> {
        if is_absolute(&plain_path(self.path?.into())) {
            return None;
        }
        self.extra.fingerprint.filter(|&id| id != WITHHELD)?.split('_').next()
    }

    /// Semgrep fills a rule's message in with what its metavariables matched.
    fn masked_message(&self, root: Node<'a>) -> Result<Option<String>, ConvertError> {
        let bindings =
            self.extra.metavars.into_iter().flat_map(|all| root.tree().node(all).members());
        let values = bindings.flat_map(|(_, binding)| {
            let propagated = binding
                .get("propagated_value")
                .and_then(|value| value.str("svalue_abstract_content"));
            binding.str("abstract_content").into_iter().chain(propagated)
        });
        let lines = self.lines().unwrap_or_default();
        let literals = lines.split(['"', '\'', '`']).skip(1).step_by(2);
        let quoted = values
            .chain(lines.lines())
            .chain(literals)
            .map(|text| text.trim().trim_matches(['"', '\'', '`']));
        let secrets = Secrets::new(quoted.filter(|text| text.len() >= Secrets::SHORTEST_PART))?;
        Ok(self.extra.message.map(|message| secrets.mask(message)))
    }

    pub fn finding(&self, root: Node<'a>, may_quote: bool) -> Finding<'a> {
        let span = match (self.start.line, self.end.line) {
            (Some(first), Some(last)) if last > first => format!(", lines {first}-{last}"),
            (Some(line), _) => format!(", line {line}"),
            (None, _) => String::new(),
        };
        let description = format!("Path: {}{span}", self.path.unwrap_or("unknown"));
        Finding::new(Status::Failed, description, Time::UNSET)
            .message(self.lines().filter(|_| may_quote))
            .impact(severity_impact(self.severity(root)))
            .packages(
                self.extra.sca_info.as_ref().and_then(|it| it.package(self.all_metadata(root))),
            )
            .suppressed(self.suppression())
            .in_file(self.path, Region::new(self.start.line, self.end.line, self.start.col))
            .quoting(self.stable_id())
            .quoting(self.lines())
            .showing(None, self.lines())
            .quoting_message(self.extra.message)
            .secret(self.is_of_secret(root))
    }
}
