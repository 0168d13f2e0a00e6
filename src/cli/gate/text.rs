//! A gate's report for a terminal or a log.

use super::report::{Report, Section, advice};
use crate::base::text::one_line;
use crate::cli::paint::{Tone, harmless, painted};
use crate::cli::search::{Line, findings_table};
use crate::engine::diff::findings::FindingState;
use crate::ops::search::{Extra, Row};

pub fn render(report: &Report<'_, '_>, with_headers: bool) -> serde_json::Result<String> {
    let (tone, mark) =
        if report.outcome.passes() { (Tone::Good, "✓ ") } else { (Tone::Bad, "✗ ") };
    let mut lines = vec![painted(tone, mark) + report.verdict()];
    let allowed =
        report.outcome.allowed.iter().map(|it| format!("Allowed: {}", one_line(&it.message)));
    let sentences = report.explanation().into_iter().chain(allowed);
    lines.extend(sentences.map(|sentence| format!("  {}", harmless(&sentence))));
    for Section { heading, rows } in report.sections() {
        lines.push(format!("\n{}", painted(Tone::Heading, &heading)));
        lines.push(table(rows, with_headers)?.trim_end().to_owned());
    }
    lines.push(format!("\n{}\n", report.figures()));
    Ok(lines.join("\n"))
}

fn table(rows: Vec<Row<'_>>, with_header: bool) -> serde_json::Result<String> {
    let advices: Vec<_> = rows.iter().map(advice).collect();
    // The heading gives the state, and only the age of what is not new is of interest.
    let shortened = rows.into_iter().zip(&advices).map(|(row, advice)| Row {
        fix_text: advice.as_deref(),
        first_seen: row.first_seen.filter(|_| row.state == Some(FindingState::Persisting)),
        state: None,
        ..row
    });
    let extras: &[_] = if advices.iter().any(Option::is_some) { &[Extra::FixText] } else { &[] };
    let lines = shortened.map(|row| Line::of(&row, extras)).collect::<Result<_, _>>()?;
    Ok(findings_table(lines, extras).render(with_header))
}
