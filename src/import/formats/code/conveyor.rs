//! A Conveyor submission: one baseline for each service that examined files, one requirement for
//! each file, and one result for each section of what the service wrote.
//!
//! ```json
//! {"api_response": {"results": {"27…0f.Clamav": {"sha256": "27…0f", "response": {"service_name": "Clamav"}, "result": {"score": 1000}}}}}
//! ```
//!
//! The impact is a share of the score, so a file that scored nothing is not applicable rather than passed.

use hashbrown::HashMap;
use serde::Deserialize;

use crate::base::text::{counted, quoted};
use crate::import::build::{
    Baseline, Component, Fallback, Finding, Region, Requirement, Results, TestResult, Text, Time,
    Tool, UNRATED_IMPACT, entries, first_of, group_by, joined, labelled, one_or_many,
    requirement_for_each, scaled_impact, scanner_time,
};
use crate::import::converter::{Reader, Score, expect_member, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId, Tree};
use crate::model::{ComponentType, Coverage, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "conveyor",
    aliases: &[],
    label: "Conveyor",
    output: DocType::Results,
    unit: "Conveyor scan results",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

const RESULTS: [&str; 2] = ["api_response", "results"];
const MALICIOUS_SCORE: f64 = 1000.0;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Examination<'a> {
    sha256: Option<&'a str>,
    response: Service<'a>,
    result: Verdict<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Service<'a> {
    service_name: &'a str,
    milestones: Milestones<'a>,
}

#[derive(Default, Deserialize)]
struct Milestones<'a> {
    service_started: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Verdict<'a> {
    score: Option<f64>,
    sections: Vec<Passage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Passage<'a> {
    title_text: Option<&'a str>,
    /// Text, or JSON of any shape.
    body: Option<NodeId>,
    heuristic: Heuristic<'a>,
}

#[derive(Default, Deserialize)]
struct Heuristic<'a> {
    heur_id: Option<&'a str>,
    score: Option<&'a str>,
}

fn fingerprint(root: Node<'_>) -> Score {
    Score::first([
        (root.at(&RESULTS).is_some_and(Node::is_object), 100),
        (root.has_object("api_response"), 60),
        (root.str("api_server_version").is_some(), 50),
    ])
}

fn count(root: Node<'_>) -> usize {
    root.at(&RESULTS).map_or(0, |results| results.members().count())
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let submission = expect_member(root, "Conveyor", &RESULTS[..1])?;
    let results = expect_member(root, "Conveyor", &RESULTS)?;
    if !results.is_object() {
        return Err(ConvertError::refused(
            "its `results` are only keys; export the full submission",
        ));
    }
    let examinations = results.members().map(|(key, node)| Ok((key, node, read(node)?)));
    let mut examinations: Vec<(_, _, Examination)> =
        examinations.collect::<Result<_, ConvertError>>()?;
    examinations.sort_by_key(|(key, _, examination)| (examination.response.service_name, *key));
    let mut names = HashMap::new();
    collect_names(submission.get("file_tree"), &mut names);

    let services = group_by(&examinations, |(.., examination)| examination.response.service_name);
    let mut baselines = Vec::new();
    for service in services {
        let requirements =
            requirement_for_each(service.iter(), &job.allowance, |(key, record, examination)| {
                let id = first_of([examination.sha256]).unwrap_or(key);
                Ok(examination.requirement(id, names.get(id).copied(), *record))
            })?;
        let title = format!("Conveyor Scan ({})", service.first.2.response.service_name);
        baselines.push(Baseline::new("Conveyor Scan", requirements).title(Some(title)));
    }
    if baselines.is_empty() {
        baselines.push(Baseline::new("Conveyor Scan", Vec::new()));
    }
    baselines[0].coverage = shortfall(submission).map_or(Coverage::Complete, Coverage::partial);
    let text = |path| submission.at(path).and_then(Node::as_str);
    let name = first_of([text(&["params", "description"])]).unwrap_or("Conveyor Scan");
    Ok(Results::new(
        Tool::named("Conveyor"),
        [Component::new(ComponentType::Application, name)],
        baselines,
    )
    .dated(text(&["times", "completed"]).and_then(scanner_time)))
}

/// The first name of each file by its digest. The parser has bounded the recursion.
fn collect_names<'a>(files: Option<Node<'a>>, names: &mut HashMap<&'a str, &'a str>) {
    for (digest, file) in files.into_iter().flat_map(Node::members) {
        if let Some(name) = file.get("name").and_then(|it| one_or_many(it).find_map(Node::as_str)) {
            names.entry(digest).or_insert(name);
        }
        collect_names(file.get("children"), names);
    }
}

fn shortfall(submission: Node<'_>) -> Option<String> {
    if let Some(state) = submission.str("state").filter(|&state| state != "completed") {
        return Some(format!("The submission is not completed, but {}.", quoted(state)));
    }
    let errors =
        submission.get("errors").map_or(0, |it| it.members().count() + it.elements().count());
    let missing = errors + entries(submission, "missing_result_keys").count();
    (missing > 0).then(|| {
        format!("No result from {} that failed or went missing.", counted(missing, "examination"))
    })
}

impl<'a> Examination<'a> {
    fn requirement(&self, id: &'a str, file: Option<&'a str>, record: Node<'a>) -> Requirement<'a> {
        let Verdict { score, sections } = &self.result;
        let score = score.filter(|score| score.is_finite());
        let status = score.map_or(Status::NotReviewed, |score| {
            if score > 0.0 { Status::Failed } else { Status::Passed }
        });
        let service = self.response.service_name;
        let started = self.response.milestones.service_started.and_then(scanner_time);
        let time = started.unwrap_or(Time::UNSET);
        let mut texts = sections.iter().map(|section| section.text(record.tree()));
        let first = texts.next().unwrap_or_else(|| format!("No sections reported by {service}"));
        let finding = Finding::new(status, first, time)
            .related(texts.map(|text| TestResult::new(status, text, time)))
            .in_file(file, Region::default())
            .keyed_by([Some(service)]);
        Requirement::automated(id)
            .title(file)
            .impact(score.map_or(UNRATED_IMPACT, |score| scaled_impact(score, MALICIOUS_SCORE)))
            .describe("default", Some(format!("Conveyor scan result for {id}")))
            .describe(
                "default",
                Some(joined(sections.iter().map(|section| section.title_text), "; ")),
            )
            .nist(Fallback::StaticAnalysis.controls())
            .cci_from_nist()
            .record(record)
            .finding(finding)
    }
}

impl Passage<'_> {
    fn text(&self, tree: &Tree) -> String {
        let body = self.body.map(|body| tree.node(body));
        let body =
            body.map(|body| body.as_str().map_or_else(|| body.to_compact().into(), Text::from));
        let lines = [
            ("title_text", self.title_text),
            ("body", body.as_deref()),
            ("heur_id", self.heuristic.heur_id),
            ("score", self.heuristic.score),
        ];
        labelled(&lines, "\n")
    }
}
