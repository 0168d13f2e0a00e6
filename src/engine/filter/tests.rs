use std::collections::HashSet;

use super::field::{Field, Front, MissingData};
use super::table::FIELDS;
use crate::testing::assert_tables;

#[test]
fn no_two_filters_share_a_name_or_a_position() {
    let is_unique = |key: fn(&Field) -> String| {
        FIELDS.iter().map(key).collect::<HashSet<_>>().len() == FIELDS.len()
    };
    assert!(is_unique(|field| field.name.to_owned()));
    assert!(is_unique(|field| field.flag.long.to_owned()));
    assert!(is_unique(|field| field.flag.position.to_string()));
    assert!(is_unique(|field| field.argument.position.to_string()));
}

#[test]
fn the_manual_lists_every_filter() {
    let mut picks = "| Filter | Flag | Picks | Tools |\n|---|---|---|---|\n".to_owned();
    let mut gaps = "| Filter | A requirement lacks the data when |\n|---|---|\n".to_owned();
    for field in FIELDS {
        let offered = |front, text: &str| field.is_offered_by(front).then(|| format!("`{text}`"));
        let flag = offered(Front::SearchCommand, &format!("--{}", field.flag.long));
        let tools = [
            offered(Front::SearchTool, "hdf_search"),
            offered(Front::QueryTool, "hdf_query"),
            offered(Front::AggregateTool, "hdf_aggregate"),
        ];
        let tools = tools.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let cells = [&format!("`{field}`"), &flag.unwrap_or_default(), field.manual, &tools];
        picks.extend(["| ", &cells.join(" | "), " |\n"]);
        let manual = match field.missing {
            MissingData::Impossible => None,
            MissingData::Undecided { manual, .. } => Some(manual),
            MissingData::Unrated => {
                Some("Its [severity is unknown](scoring.md#without-a-severity)")
            }
        };
        if let Some(manual) = manual {
            gaps.extend(["| `", field.name, "` | ", manual, " |\n"]);
        }
    }

    assert_tables("docs/filters.md", &[picks, gaps]);
}
