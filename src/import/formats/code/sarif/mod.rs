//! SARIF 2.1 and 2.0: one baseline for each run, one requirement for each rule that has results.
//!
//! ```json
//! {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "CodeQL"}}, "results": [{"ruleId": "js/xss"}]}]}
//! ```

mod coverage;
mod details;
mod finding;
mod identity;
mod log;
mod message;
mod paths;
mod rating;
mod requirement;
mod rules;
mod scanners;
mod suppression;

use finding::Match;
use log::{Log, Outcome, Run};
use paths::Paths;
use rating::Rating;
use rules::Rules;
use scanners::Scanner;

use crate::base::parallel;
use crate::base::text::non_blank;
use crate::import::build::{
    Baseline, Requirement, Results, Text, Time, Tool, entries, present,
    requirements_by_rule_in_parallel, scanner_time,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId, Record, Tree};
use crate::model::{ComponentType, DocType, Target};

pub static CONVERTER: Converter = Converter {
    name: "sarif",
    aliases: &["msft-defender-devops", "msdo"],
    label: "SARIF",
    output: DocType::Results,
    unit: "SARIF results",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

fn fingerprint(root: Node<'_>) -> Score {
    let has_driver = root.list("runs").any(|run| run.at(&["tool", "driver"]).is_some());
    if has_driver || root.str("version").is_some() && root.has_list("runs") {
        Score(90)
    } else if root.str("$schema").is_some_and(|schema| schema.contains("sarif")) {
        Score::ENOUGH
    } else {
        Score::NONE
    }
}

fn count(root: Node<'_>) -> usize {
    root.list("runs").flat_map(|run| entries(run, "results")).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let mut log: Log = read(root)?;
    for run in &mut log.runs {
        run.results =
            run.unread_results.take().map(|it| read_results(&it, root.tree())).transpose()?;
    }
    let first = (log.runs.first())
        .ok_or_else(|| ConvertError::refused("the SARIF log has no runs, so no tool was run"))?;
    let driver = first.driver();
    let tool = Tool::new(first.tool_name(), driver.version.or(driver.semantic_version));
    let baselines = log.runs.iter().map(|run| {
        let baseline = Baseline {
            target: target(run, root.tree()),
            title: Some("Static Analysis Results Interchange Format".into()),
            version: present(log.version),
            scanner: Some(run.tool_name().into()),
            ..Baseline::new(run.tool_name(), requirements(run, root.tree(), job)?)
        };
        Ok(baseline.coverage(coverage::of(run, root.tree())))
    });
    Ok(Results {
        tool: Tool { format: Some("SARIF"), ..tool },
        baselines: baselines.collect::<Result<_, ConvertError>>()?,
        timestamp: log.runs.iter().filter_map(time_of).max(),
        ..Results::default()
    })
}

/// They are nearly all of a log, so they are read on all cores.
fn read_results<'a>(
    results: &[NodeId],
    tree: &'a Tree,
) -> Result<Vec<Record<Outcome<'a>>>, ConvertError> {
    const SHARE: usize = 256;

    let read_share = |share: &[NodeId]| -> Result<Vec<_>, _> {
        share.iter().map(|&result| read(tree.node(result))).collect()
    };
    let mut all = Vec::with_capacity(results.len());
    let take = |share: Result<Vec<_>, ConvertError>| share.map(|share| all.extend(share));
    parallel::map_into(tree.source_bytes(), results.chunks(SHARE).collect(), read_share, take)?;
    Ok(all)
}

/// When the run ended, or else when it began.
fn time_of(run: &Run<'_>) -> Option<Time> {
    let times = run.invocations.iter().flat_map(|it| [it.start_time_utc, it.end_time_utc]);
    times.flatten().filter_map(scanner_time).max()
}

fn requirements<'a>(
    run: &Run<'a>,
    tree: &'a Tree,
    job: &Job,
) -> Result<Vec<Requirement<'a>>, ConvertError> {
    let (rules, paths) = (Rules::of(run, tree)?, Paths::of(run, tree));
    let scanner = Scanner::of(run);
    let mut matches = Vec::new();
    for result in run.results.iter().flatten() {
        let mut found = Match::new(result, &rules, tree);
        found.details = scanner.details(&found, run);
        // Any number of results can fill in one long template.
        if let Some(Text::Owned(message)) = &found.message {
            job.allowance.spend(message.len())?;
        }
        matches.push(found);
    }
    let finding_of = |found: &Match<'_, 'a>| {
        let finding = identity::identify(found.to_finding(run), found, run, &paths);
        if !found.is_failure() {
            return Ok(finding);
        }
        Ok(finding.impact(Rating::impact_of(found)).suppressed(suppression::of(found, run)))
    };
    requirements_by_rule_in_parallel(
        &matches,
        job,
        |found| found.key,
        finding_of,
        |rule| Ok(requirement::of(rule, run)),
    )
}

/// The image that Trivy or Grype names, or else the first repository.
fn target<'a>(run: &Run<'a>, tree: &'a Tree) -> Option<Target<'a>> {
    let named = run.properties.and_then(|it| non_blank(tree.node(it).str("imageName")?));
    if let Some(image) = named.or_else(|| scanners::image_in_messages(run)) {
        return Some(Target::new(ComponentType::ContainerImage, image));
    }
    let uri = run.version_control_provenance.iter().find_map(|it| non_blank(it.repository_uri?))?;
    Some(Target::new(ComponentType::Repository, without_credentials(uri)))
}

/// A pipeline's remote often holds the token of its job.
fn without_credentials(uri: &str) -> Text<'_> {
    let Some((scheme, rest)) = uri.split_once("://") else { return uri.into() };
    let authority = rest.split('/').next().unwrap_or(rest);
    match authority.rfind('@') {
        Some(at) => format!("{scheme}://{}", &rest[at + 1..]).into(),
        None => uri.into(),
    }
}
