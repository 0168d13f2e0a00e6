//! Drift between two systems.

use super::*;

#[test]
fn components_pair_by_id_and_then_by_name() {
    let component = |name: &str, id: u8, description: &str| {
        json!({"type": "host", "name": name, "description": description,
            "componentId": format!("00000000-0000-4000-8000-00000000000{id}")})
    };
    let of = |components: Value| json!({"name": "Shop", "components": components});
    let old =
        of(json!([component("web", 1, "a"), component("db", 2, "b"), component("gone", 3, "c")]));
    let new =
        of(json!([component("web", 4, "c"), component("front", 1, "a"), component("db", 5, "d")]));
    let answer = diff(&old, &new, json!({"mode": "system-drift", "verbosity": "full"}));
    assert_eq!(
        answer["changes"],
        json!([
            {"name": "db", "state": "updated", "fieldChanges":
                [{"op": "replace", "path": "description", "oldValue": "b", "newValue": "d"}]},
            {"name": "gone", "state": "absent"},
            {"name": "web", "state": "new"},
        ])
    );
    assert_includes(
        &answer,
        json!({"summary": {"unchanged": 1, "matchedCount": 2}, "notice": null}),
    );
    let concise = diff(&old, &new, json!({"mode": "system-drift"}));
    assert_eq!(concise["changes"][0], json!({"name": "db", "state": "updated"}));
}

#[test]
fn changed_root_fields_and_data_flows_are_reported() {
    let new = system_with(|system| {
        system["authorizationStatus"] = json!("revoked");
        let internal = system["dataFlows"][0].clone();
        let outside = json!({"to": {"external": true, "description": "Mail"}});
        system["dataFlows"] =
            json!([merged(internal.clone(), outside), merged(internal, json!({"port": 1}))]);
    });
    let answer = diff(&system(), &new, json!({"mode": "system-drift"}));
    assert_eq!(answer["total"], 0);
    assert_mentions(
        &answer["notice"],
        &[
            r#"authorizationStatus changed from "authorized" to "revoked""#,
            "1 added, 1 removed, 1 updated",
        ],
    );
    assert_includes(
        &written(&system(), &new),
        json!({"comparisonMode": "systemDrift", "matching": null, "requirementDiffs": [],
        "sources": [{"label": "Online shop (old)"}, {"label": "Online shop (new)"}],
        "componentDiffs": [{"name": "orders", "after": new["components"][1]}, {"name": "web-01"}],
        "extensions": {"passthrough": {
            "systemFieldChanges": [{"path": "authorizationStatus", "newValue": "revoked"}],
            "dataFlowChanges": [
                {"state": "updated", "flow": {"port": 1}},
                {"state": "added", "flow": {"to": {"description": "Mail"}}},
                {"state": "removed", "flow": {"port": 443}},
            ],
        }}}),
    );
}
