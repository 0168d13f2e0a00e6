use serde_json::{Value, json};

use super::merged;

pub const PAST: &str = "2001-01-01T00:00:00Z";
pub const FUTURE: &str = "2999-01-01T00:00:00Z";

/// A valid requirement with one result for each status.
pub fn requirement(id: &str, impact: f64, statuses: &[&str]) -> Value {
    let results: Vec<_> = statuses
        .iter()
        .map(|status| json!({"status": status, "codeDesc": "test", "startTime": PAST}))
        .collect();
    json!({"id": id, "impact": impact, "tags": {}, "descriptions": [{"label": "default", "data": "text"}], "results": results})
}

/// A failed requirement of medium severity, with `members` set on it.
pub fn failed(id: &str, members: Value) -> Value {
    merged(requirement(id, 0.5, &["failed"]), members)
}

/// A live waiver by a person, with `members` set on it. It needs a status or an impact.
pub fn waiver(members: Value) -> Value {
    let by = json!({"type": "email", "identifier": "isso@example.com"});
    merged(
        json!({"type": "waiver", "reason": "why", "appliedBy": by, "appliedAt": PAST, "expiresAt": FUTURE}),
        members,
    )
}

/// A results document with one baseline.
pub fn results(requirements: impl IntoIterator<Item = Value>) -> Value {
    json!({"baselines": [{"name": "base", "requirements": requirements.into_iter().collect::<Value>()}]})
}

/// An amendments document of [`waiver`]s, each with these members set on it.
pub fn amendments(overrides: impl IntoIterator<Item = Value>) -> Value {
    json!({"name": "waivers", "overrides": overrides.into_iter().map(waiver).collect::<Value>()})
}
