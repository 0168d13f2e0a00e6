//! `hdf export` and `hdf_export`. The files are also read by other people's programs in
//! `conformance/readers`.

mod checklists;
mod command;
mod documents;
mod filtered;
mod fleets;
mod html;
mod legacy;
mod oscal;
mod sarif;
mod secrets;
mod tables;
mod tool;
mod vex;

use serde_json::{Value, json};

use crate::support::*;

/// A formula, markup, a link, a mention, and characters that XML forbids.
const HOSTILE: &str =
    "=cmd|' /C calc'!A0 <b>&]]> [x](javascript:alert(1)) @all \u{0}\u{1b}[2J\u{ffff}\n# h";

struct Ran {
    code: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Ran {
    fn text(&self) -> &str {
        assert_eq!(self.code, 0, "{}", self.stderr);
        std::str::from_utf8(&self.stdout).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap()
    }
}

fn run(folder: &Folder, arguments: &str) -> Ran {
    let output =
        hdf().current_dir(folder.path()).args(arguments.split_whitespace()).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    Ran { code: output.status.code().unwrap(), stdout: output.stdout, stderr }
}

/// A Grype scan. A flaw is an advisory, a severity and an npm package as `name@version`.
fn image_scan(image: &str, flaws: &[(&str, &str, &str)]) -> Value {
    let found = |&(id, severity, package): &(&str, &str, &str)| {
        let (name, version) = package.split_once('@').unwrap();
        json!({"vulnerability": {"id": id, "severity": severity, "fix": {"versions": ["9.9.9"]}},
            "artifact": {"name": name, "version": version, "type": "npm"}})
    };
    json!({"matches": flaws.iter().map(found).collect::<Value>(),
        "source": {"type": "image", "target": {"userInput": image}},
        "descriptor": {"name": "grype", "timestamp": "2026-03-02T09:00:00Z"}})
}

/// Has `shop.json`, with three findings, and `checks.json`, with a requirement of every status.
fn with_scans() -> Folder {
    let flaws = [
        ("CVE-2022-24999", "Medium", "qs@6.5.2"),
        ("CVE-2022-24999", "Medium", "qs@6.7.0"),
        ("CVE-2022-29078", "Critical", "ejs@3.1.6"),
    ];
    let mut mixed = requirement("mixed", 0.7, &["passed", "failed"]);
    mixed["results"][0]["message"] = "all is well".into();
    mixed["results"][1]["message"] = "the port is open".into();
    let checks = results([
        mixed,
        requirement("good", 0.5, &["passed"]),
        requirement("broken", 0.5, &["error"]),
        requirement("manual", 0.5, &["notReviewed"]),
        failed("waived", json!({"statusOverrides": [waiver(json!({"status": "passed"}))]})),
    ]);
    let folder = Folder::new();
    folder.write_json("shop.json", &image_scan("shop:1.4", &flaws));
    folder.write_json("checks.json", &checks);
    folder
}

/// Has `scan.json`, with one failed requirement that has [`HOSTILE`] in every text.
fn with_hostile_scan() -> Folder {
    let descriptions = ["default", "fix"].map(|label| json!({"label": label, "data": HOSTILE}));
    let mut hostile = failed(
        HOSTILE,
        json!({"title": HOSTILE, "descriptions": descriptions, "refs": [{"url": "javascript:alert(1)"}]}),
    );
    hostile["results"][0]["message"] = HOSTILE.into();
    let mut scan = results([hostile]);
    scan["baselines"][0]["name"] = HOSTILE.into();
    let folder = Folder::new();
    folder.write_json("scan.json", &scan);
    folder
}

/// The formats that are made from scans.
const SCAN_FORMATS: [&str; 12] = [
    "html",
    "markdown",
    "xlsx",
    "csv",
    "findings-csv",
    "sarif",
    "junit",
    "ckl",
    "cklb",
    "xccdf",
    "hdf@2",
    "oscal-sar",
];

/// All the text of an export. A workbook's is in one member of its archive.
fn all_text(ran: &Ran) -> String {
    match zip::ZipArchive::new(std::io::Cursor::new(&ran.stdout)) {
        Ok(mut book) => {
            std::io::read_to_string(book.by_name("xl/sharedStrings.xml").unwrap()).unwrap()
        }
        Err(_) => ran.text().to_owned(),
    }
}

/// A SARIF log of a scanner that broke down.
fn failed_scan() -> Value {
    let invocation = json!({"executionSuccessful": false});
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "invocations": [invocation], "results": []}]})
}
