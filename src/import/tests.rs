mod code_identity;
mod repeatable;
mod systems;

use std::path::Path;

use super::converter::Reader;
use super::*;
use crate::engine::findings::JudgedFinding;
use crate::input::{self, Body, json::Tree};
use crate::model::schema::{self, Mode};
use crate::model::{DocType, Document, Finding, Requirement};

fn read(path: &Path) -> Option<Body> {
    Some(input::read_slice(&std::fs::read(path).ok()?).ok()?.body)
}

fn detected(path: &Path) -> Option<(&'static Converter, Body)> {
    let body = read(path)?;
    Some((detect(&body).ok()?, body))
}

fn fixture(name: &str) -> Body {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)).unwrap()
}

fn job() -> Job {
    let Body::Json(catalog) = fixture("oscal-catalog.json") else { panic!("it is JSON") };
    Job::new(
        "2026-04-01T00:00:00Z".parse().unwrap(),
        crate::base::digest::Digest::of(b""),
        Options { catalog: Some(catalog.into()), ..Options::default() },
    )
}

/// The product, which has to pass the schema as written.
fn strict_product(converter: &Converter, body: &Body) -> Tree {
    let tree = converter.convert(body, job()).unwrap().product.tree;
    let problems = schema::problems(tree.root(), converter.output, Mode::Strict, 3);
    assert_eq!(problems.total, 0, "{}: {problems:?}", converter.name);
    tree
}

#[test]
fn each_fixture_converts_to_its_snapshot() {
    let mut untested: Vec<_> = ALL.iter().map(|converter| converter.name).collect();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let Some((converter, body)) = detected(&path) else { continue };
        let product = strict_product(converter, &body).root().to_pretty();
        let version = concat!("\"", env!("CARGO_PKG_VERSION"), "\"");
        insta::assert_snapshot!(
            path.file_stem().unwrap().to_str().unwrap(),
            product.replace(version, "\"<version>\"")
        );
        untested.retain(|&name| name != converter.name);
    }
    // These names only pick another converter.
    assert_eq!(untested, ["oscal", "xccdf"], "each format needs a fixture");
}

/// One line for each baseline's scan, and one for each finding.
fn listing_of_findings(document: &Document) -> String {
    let mut lines = Vec::new();
    for baseline in document.baselines() {
        let targets: Vec<_> =
            baseline.targets().iter().map(|it| format!("{} {it}", it.kind)).collect();
        lines.push(format!("{}: {targets:?}, {:?}", baseline.name(), baseline.coverage()));
        for finding in baseline.requirements().flat_map(Requirement::findings) {
            assert!(!finding.is_derived(), "{} has no row", finding.requirement().id());
            let JudgedFinding { status, severity, .. } = JudgedFinding::new(finding, job().now);
            let details = [
                finding.target().map(|target| format!("on {target}")),
                finding.location().map(|location| format!("at {location}")),
                finding.package().map(|package| format!("in {package}")),
                finding.suppression().map(|it| format!("({}: {})", it.kind, it.reason)),
            ];
            let details = details.into_iter().flatten().collect::<Vec<_>>().join(" ");
            let (fingerprint, id) = (finding.fingerprint(), finding.requirement().id());
            lines.push(format!("  {fingerprint} {status} {severity} {id} {details}"));
        }
    }
    lines.join("\n")
}

/// Users store fingerprints, so one that changes here breaks a promise.
#[test]
fn each_fixture_has_the_findings_of_its_snapshot() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let scan = detected(&path).filter(|(converter, _)| converter.output == DocType::Results);
        let Some((converter, body)) = scan else { continue };
        let document = Document::new(strict_product(converter, &body), DocType::Results);
        assert!(!document.findings().any(Finding::is_derived), "{}", path.display());
        let name = format!("{}-findings", path.file_stem().unwrap().to_str().unwrap());
        insta::assert_snapshot!(name, listing_of_findings(&document));
    }
}

#[test]
fn a_converter_that_drops_a_finding_is_refused() {
    let body = fixture("grype.json");
    let grype = detect(&body).unwrap();
    let Reader::Json { fingerprint, count, .. } = grype.reader else { panic!("Grype is JSON") };
    let careless = Converter {
        reader: Reader::Json { fingerprint, count, convert: |_, _| Ok(build::Results::default()) },
        ..*grype
    };
    assert_eq!(
        careless.convert(&body, job()).unwrap_err().to_string(),
        "conversion lost findings: expected 5 findings from the input's grype matches and ignored matches, produced 0; no output written"
    );
}

#[test]
fn a_file_that_two_converters_are_equally_sure_of_goes_to_neither() {
    let both = input::read_slice(br#"{"matches":[],"source":{},"Issues":[],"GosecVersion":"2"}"#)
        .unwrap()
        .body;
    assert_eq!(detect(&both).unwrap_err(), Undetected::Ambiguous { tied: vec!["gosec", "grype"] });
}

#[test]
fn a_scanner_s_converter_hands_its_sarif_over() {
    let named = |name| *ALL.iter().find(|converter| converter.name == name).unwrap();
    let body = fixture("sarif.json");
    let expected = strict_product(named("sarif"), &body).root().to_compact();
    for name in ["gosec", "zap"] {
        assert_eq!(strict_product(named(name), &body).root().to_compact(), expected);
        assert_eq!(named(name).for_input(&fixture(&format!("{name}.json"))).name, name);
    }
    assert!(named("grype").convert(&body, job()).is_err());
}

#[test]
fn xml_of_another_kind_is_not_an_empty_nessus_scan() {
    let nessus = detect(&fixture("nessus.xml")).unwrap();
    let error = nessus.convert(&Body::Xml("<testsuite/>".into()), job()).unwrap_err();
    assert!(error.to_string().ends_with("this one's is \"testsuite\""), "{error}");
}

#[test]
fn no_converter_takes_another_format_for_a_clean_scan() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let Some((own, body)) = detected(&path) else { continue };
        for other in ALL.iter().filter(|other| other.for_input(&body).name != own.name) {
            let product = other.convert(&body, job()).map(|conversion| conversion.product.tree);
            let is_clean =
                product.is_ok_and(|tree| tree.root().to_compact().contains("-no-findings"));
            assert!(!is_clean, "{} passes {}", other.name, path.display());
        }
    }
}

#[test]
fn the_manual_lists_the_registry() {
    assert!(ALL.is_sorted_by(|a, b| a.name < b.name));
    let row = |converter: &&Converter| {
        let names: Vec<_> = [converter.name]
            .iter()
            .chain(converter.aliases)
            .map(|name| format!("`{name}`"))
            .collect();
        let Converter { label, output, unit, .. } = converter;
        format!(
            "| {} | {label} | {} | {output} | {unit} |\n",
            names.join(", "),
            converter.family().to_uppercase().replace(" OR ", " or ")
        )
    };
    let table = "| Name | Format | Input | Gives | What is counted |\n|---|---|---|---|---|\n"
        .to_owned()
        + &ALL.iter().map(row).collect::<String>();

    crate::testing::assert_tables("docs/formats.md", &[table]);
}
