//! The manual's section on each tool has the tool's arguments, and its real reply to an example.

use std::fs::{self, File};
use std::path::Path;

use serde_json::{Value, json};

use super::{ALL, assemble};
use crate::base::time::{ManualClock, Timestamp};
use crate::base::vocabulary::Vocabulary;
use crate::engine::filter::FIELDS;
use crate::knowledge::import::Import;
use crate::knowledge::records::Retrieval;
use crate::server::Server;
use crate::server::arguments::{Kind, Parameter};
use crate::server::settings::{Flags, Settings};
use crate::server::tool::{Profile, Tool};
use crate::testing::{assert_tables, path_of, table_row};

const PAGE: &str = "docs/tools.md";

/// Arguments that mean the same everywhere, and that the page explains once.
const COMMON: [&str; 9] = [
    "source",
    "sources",
    "amendments",
    "page",
    "limit",
    "verbosity",
    "output",
    "overwrite",
    "dryRun",
];

/// A call of each tool on `fixtures/`. Those that download have none.
fn examples() -> Value {
    json!({
        "hdf_list": {"path": "grype.json"},
        "hdf_search": {"sources": ["grype.json"], "kev": true},
        "hdf_triage": {"sources": ["grype.json"], "by": "package"},
        "hdf_finding": {"source": "grype.json", "id": "CVE-2021-44228"},
        "hdf_query": {"source": "grype.json", "severity": ["critical"]},
        "hdf_compliance": {"source": "results.json", "threshold": {"inline": {"compliance": {"min": 80}}}},
        "hdf_aggregate": {"sources": ["results.json", "grype.json"], "status": ["failed"]},
        "hdf_diff": {"from": "documents/results.json", "to": "results.json"},
        "hdf_open": {"source": "grype.json"},
        "hdf_inspect": {"source": "results.json", "section": "baselines"},
        "hdf_validate": {"content": r#"{"name": "Audit"}"#, "mode": "schema", "docType": "plan"},
        "hdf_convert": {"source": "grype.json"},
        "hdf_export": {"sources": ["grype.json"], "to": "xlsx", "output": "high.xlsx", "minSeverity": "high"},
        "hdf_author": {"docType": "system", "name": "Shop", "content": [{"type": "host", "name": "web-01"}]},
        "hdf_apply_amendment": {"results": "results.json", "amendments": "waivers.json"},
        "search_cves": {"query": "Log4Shell"},
        "get_cve": {"cve_id": "CVE-2021-44228"},
        "search_knowledge": {"query": "SQL injection"},
        "get_rule": {"id": "capec 70"},
        "explain_weakness": {"id": "CWE-89"},
        "map_to_attack": {"id": "CWE-798"},
        "index_status": {},
        "list_sources": {},
    })
}

#[test]
fn the_manual_has_each_tool_s_arguments_and_an_example() {
    let page = fs::read_to_string(path_of(PAGE)).unwrap();
    let headings = page.lines().filter_map(|line| line.strip_prefix("## `")?.strip_suffix('`'));
    let tools: Vec<_> =
        headings.map(|name| *ALL.iter().find(|tool| tool.name == name).expect(name)).collect();
    for tool in ALL {
        assert!(tools.iter().any(|it| it.name == tool.name), "{PAGE} lacks {}", tool.name);
    }
    let index = tempfile::tempdir().unwrap();
    let server = server_on_fixtures(index.path());
    let sections = tools.iter().map(|tool| {
        format!("\n{}\n\n{}{}", escaped(tool.description), arguments(tool), example(tool, &server))
    });
    assert_tables(PAGE, &sections.collect::<Vec<_>>());
}

#[test]
fn the_manual_lists_the_tools_of_each_profile() {
    let mut table = "| Profile | Tools |\n|---|---|\n".to_owned();
    for profile in Profile::ALL.iter().filter(|&&profile| profile != Profile::All) {
        let tools = ALL.iter().filter(|tool| tool.profiles.contains(profile));
        table += &table_row(&[&code([profile.name()]), &code(tools.map(|tool| tool.name))]);
    }
    assert_tables("docs/configuration.md", &[table]);
}

fn server_on_fixtures(index: &Path) -> Server {
    let now: Timestamp = "2026-03-10T12:00:00Z".parse().unwrap();
    let variable = |name: &str| match name {
        "HDF_MCP_ROOT" => Some(path_of("fixtures").into()),
        "HDF_KB_DIR" => Some(index.into()),
        _ => None,
    };
    let settings = Settings::read(Flags::default(), variable).unwrap();
    let server = assemble(&settings, ManualClock::new(now).clock(), variable).unwrap();
    {
        let writer = server.context.knowledge.store.writer().unwrap();
        let mut unobserved = |_: crate::knowledge::Step<'_>| {};
        let mut import = Import::new(&writer, None, &mut unobserved);
        for path in glob::glob(path_of("fixtures/feeds/*").to_str().unwrap()).unwrap().flatten() {
            import.read(File::open(&path).unwrap(), &Retrieval::of_file(&path, now)).unwrap();
        }
        import.finish().unwrap();
    }
    server
}

fn arguments(tool: &Tool) -> String {
    if tool.parameters.is_empty() {
        return String::new();
    }
    // Other tools have an `id` or a `cwe` of their own, but only those that filter take a `status`.
    let takes_filters = tool.parameters.iter().any(|it| it.name == "status");
    let (mut filters, mut common) = (Vec::new(), Vec::new());
    let mut table = "| Argument | Takes | Note |\n|---|---|---|\n".to_owned();
    for &Parameter { name, kind, description, required, .. } in tool.parameters {
        if takes_filters && FIELDS.iter().any(|field| field.name == name) {
            filters.push(name);
        } else if COMMON.contains(&name) && !required && !matches!(kind, Kind::Choice(_)) {
            common.push(name);
        } else {
            let name = format!("`{name}`{}", if required { " (required)" } else { "" });
            table += &table_row(&[&name, &what_it_takes(kind), &escaped(description)]);
        }
    }
    for (names, link) in
        [(common, "[Common arguments](#common-arguments)"), (filters, "[Filters](filters.md)")]
    {
        if !names.is_empty() {
            table += &table_row(&[&code(names), "", link]);
        }
    }
    table + "\n"
}

fn what_it_takes(kind: Kind) -> String {
    match kind {
        Kind::Text | Kind::Document => "text".to_owned(),
        Kind::Integer | Kind::Number => "a number".to_owned(),
        Kind::Boolean => "`true` or `false`".to_owned(),
        Kind::Choice(values) => code(values()),
        Kind::List(item) => format!("a list: {}", what_it_takes(*item)),
        Kind::Object(fields) => {
            format!("`{{{}}}`", fields.iter().map(|it| it.name).collect::<Vec<_>>().join(" or "))
        }
        Kind::AnyObject => "an object".to_owned(),
        Kind::ShownAsText(inner) => what_it_takes(*inner),
    }
}

/// The call on one line, and then the reply with each member on a line.
fn example(tool: &Tool, server: &Server) -> String {
    if tool.annotations.open_world {
        return String::new();
    }
    let arguments = examples()[tool.name].take();
    let given = arguments.as_object().expect(tool.name).clone();
    let reply = tool.call(&server.context, given, &mut |_| {}).unwrap();
    let reply = abridged("", reply.payload.get().parse().unwrap());
    let members = reply.as_object().unwrap().iter();
    let members: Vec<_> = members.map(|(name, value)| format!("  \"{name}\": {value}")).collect();
    format!("```js\n// {} {arguments}\n{{\n{}\n}}\n```\n\n", tool.name, members.join(",\n"))
}

/// Keeps the first row of each list and the start of each long text, and drops what changes from one
/// checkout or release to the next.
fn abridged(name: &str, value: Value) -> Value {
    const MOST_BYTES: usize = 120;

    match value {
        _ if ["handle", "fromHandle", "toHandle", "sha256", "modified"].contains(&name) => {
            "…".into()
        }
        Value::Object(members) => members
            .into_iter()
            .map(|(name, member)| {
                let member = abridged(&name, member);
                (name, member)
            })
            .collect(),
        Value::Array(mut rows) => {
            if rows.len() > 1 && rows[0].is_object() {
                rows.truncate(1);
                rows.push("…".into());
            }
            rows.into_iter().map(|row| abridged("", row)).collect()
        }
        Value::String(text) => crate::base::text::clip(&text, MOST_BYTES).into(),
        scalar => scalar,
    }
}

fn code<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// Markdown would take `<id>` for a tag.
fn escaped(text: &str) -> String {
    text.replace('<', "\\<")
}
