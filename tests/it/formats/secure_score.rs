use serde_json::json;

use super::product::*;
use super::{assert_refused, everything};
use crate::support::*;

#[test]
fn a_control_passes_with_all_its_points() {
    let scan = fixture_text("msft-secure-score.json");
    assert_eq!(
        verdicts(&product(None, &scan)),
        ["Identity:AdminMFA 0.9 failed", "Apps:IdleTimeout 0.3 passed", "Data:Labels 0.5 failed"]
    );
    assert_mentions(&everything(scan)["notice"], &["No profile", "1 control"]);
    assert_refused(
        json!({"secureScore": {"value": []}, "profiles": {"value": []}}).to_string(),
        &["empty"],
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_score_keeps_each_control() {
    let (scan, converted) = corpus_product("msft-secure-score/combined.json");
    let expected = items(&scan["secureScore"]["value"][0]["controlScores"]).map(|control| {
        let profile =
            items(&scan["profiles"]["value"]).find(|it| it["id"] == control["controlName"]);
        let id = ["controlCategory", "controlName"].map(|part| text(&control[part])).join(":");
        let status = if control["scoreInPercentage"] == 0 { "failed" } else { "passed" };
        verdict(
            &json!(id),
            profile.map_or(0.5, |it| it["maxScore"].as_f64().unwrap() / 10.0),
            status,
        )
    });
    assert_eq!(verdicts(&converted), expected.collect::<Vec<_>>());
}
