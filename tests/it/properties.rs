//! What has to hold for any document and any filter.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use crate::support::*;

const STATUSES: [&str; 5] = ["error", "failed", "passed", "notApplicable", "notReviewed"];
const SEVERITIES: [(f64, &str); 5] =
    [(0.0, "informational"), (0.3, "low"), (0.5, "medium"), (0.7, "high"), (1.0, "critical")];

/// A requirement, with the status and severity that it has to come out with.
#[derive(Debug, Clone)]
struct Case {
    requirement: Value,
    status: &'static str,
    severity: &'static str,
}

fn any_case() -> impl Strategy<Value = Case> {
    let title_repeats = prop_oneof![30 => 0..20usize, 2 => 500..900usize, 1 => 3_000..9_000usize];
    let waived = prop::option::weighted(0.2, (select(&STATUSES[..]), any::<bool>()));
    (subsequence(&STATUSES[..], 1..3), select(&SEVERITIES[..]), title_repeats, waived).prop_map(
        |(statuses, (impact, severity), repeats, waived)| {
            let mut requirement = merged(
                requirement("", impact, &statuses),
                json!({"title": "é\"\u{1} ".repeat(repeats)}),
            );
            let mut status =
                if impact == 0.0 && statuses[0] != "error" { "notApplicable" } else { statuses[0] };
            if let Some((to, is_live)) = waived {
                requirement["statusOverrides"] = json!([waiver(
                    json!({"status": to, "expiresAt": if is_live { FUTURE } else { PAST }})
                )]);
                status = if is_live { to } else { status };
            }
            Case { requirement, status, severity }
        },
    )
}

/// The cases under ids that are their positions, in baselines of up to seven.
fn document(cases: &[Case]) -> Value {
    let numbered: Vec<_> = (0..)
        .zip(cases)
        .map(|(n, case): (usize, _)| merged(case.requirement.clone(), json!({"id": n.to_string()})))
        .collect();
    json!({"baselines": numbered.chunks(7).map(|requirements| json!({"name": "b", "requirements": requirements})).collect::<Value>()})
}

proptest! {
    #![proptest_config(seeded(24))]

    /// [`Server::call`] also holds every page against its ceiling.
    #[test]
    fn walking_the_pages_gives_each_match_exactly_once(
        cases in prop::collection::vec(any_case(), 0..150),
        statuses in subsequence(&STATUSES[..], 0..4),
        verbosity in select(&["concise", "full"][..]),
        limit in prop_oneof![Just(0usize), 1..100usize],
    ) {
        let (_folder, mut server) = Folder::serving(&document(&cases));
        let matches = cases.iter().enumerate().filter(|(_, case)| statuses.is_empty() || statuses.contains(&case.status));
        let expected: Vec<_> = matches.map(|(n, _)| n.to_string()).take(if limit == 0 { usize::MAX } else { limit }).collect();
        prop_assert_eq!(server.ids("doc.json", json!({"status": statuses, "verbosity": verbosity, "limit": limit})), expected);
    }

    #[test]
    fn query_compliance_and_aggregate_agree(cases in prop::collection::vec(any_case(), 1..60), split in 0..60usize) {
        let (folder, mut server) = Folder::serving(&document(&cases));
        let (first, second) = cases.split_at(split.min(cases.len()));
        folder.write_json("first.json", &document(first)).write_json("second.json", &document(second));
        let halves = ["first.json", "second.json"];

        let whole = server.call("hdf_compliance", json!({"source": "doc.json"}));
        let as_set = server.call("hdf_compliance", json!({"sources": halves}));
        let summed = server.call("hdf_aggregate", json!({"sources": halves}))["aggregate"].take();
        for figure in ["counts", "compliance"] {
            prop_assert!(whole[figure] == as_set[figure] && whole[figure] == summed[figure]);
        }
        for (status, bucket) in STATUSES.into_iter().zip(["error", "failed", "passed", "no_impact", "skipped"]) {
            for (_, severity) in SEVERITIES {
                let expected = cases.iter().filter(|case| case.status == status && case.severity == severity).count();
                let filtered = json!({"sources": halves, "status": status, "severity": severity});
                prop_assert_eq!(whole["counts"][bucket][severity].as_u64().unwrap_or(0), expected as u64);
                prop_assert_eq!(&server.call("hdf_query", filtered.clone())["total"], expected);
                prop_assert_eq!(&server.call("hdf_aggregate", filtered)["aggregate"]["total"], expected);
            }
        }
    }
}
