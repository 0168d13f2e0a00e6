//! Changing the values of JSON, or of JSON lines.

use fastrand::Rng;
use serde_json::{Deserializer, Value, json};

/// `None` for text that is not JSON.
pub fn mutate(text: &str, changes: usize, rng: &mut Rng) -> Option<String> {
    let mut lines: Value =
        Deserializer::from_str(text).into_iter::<Value>().collect::<Result<_, _>>().ok()?;
    for _ in 0..changes {
        let donor = pick(&mut lines, rng)?.clone();
        change(pick(&mut lines, rng)?, donor, rng);
    }
    Some(lines.as_array()?.iter().map(|line| format!("{line}\n")).collect())
}

fn change(value: &mut Value, donor: Value, rng: &mut Rng) {
    match (rng.u8(..10), value) {
        (0, value) => *value = donor,
        (1, value) => {
            *value = [json!(null), json!([]), json!({}), json!("")][rng.usize(..4)].take()
        }
        (_, Value::String(text)) => *text = crate::other_text(text, rng),
        (_, Value::Bool(flag)) => *flag = !*flag,
        (_, number @ Value::Number(_)) => {
            let odd = [json!(-1), json!(0), json!(1.5), json!(101), json!(1e300), json!(u64::MAX)];
            *number = odd[rng.usize(..odd.len())].clone();
        }
        (_, Value::Array(elements)) if !elements.is_empty() => {
            let at = rng.usize(..elements.len());
            if rng.bool() { elements.push(elements[at].clone()) } else { drop(elements.remove(at)) }
        }
        (_, Value::Object(members)) if !members.is_empty() => {
            let name = members.keys().nth(rng.usize(..members.len())).cloned().unwrap_or_default();
            if let Some(value) = members.remove(&name).filter(|_| rng.bool()) {
                members.insert(crate::other_text(&name, rng), value);
            }
        }
        (_, value) => *value = donor,
    }
}

/// Any value inside this one, each as likely as the next.
fn pick<'a>(root: &'a mut Value, rng: &mut Rng) -> Option<&'a mut Value> {
    let position = rng.choice(1..size(root))?;
    nth(root, position)
}

fn nth(value: &mut Value, mut position: usize) -> Option<&mut Value> {
    if position == 0 {
        return Some(value);
    }
    let children: Vec<_> = match value {
        Value::Array(elements) => elements.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    for child in children {
        match size(child) {
            size if size < position => position -= size,
            _ => return nth(child, position - 1),
        }
    }
    None
}

fn size(value: &Value) -> usize {
    1 + match value {
        Value::Array(elements) => elements.iter().map(size).sum(),
        Value::Object(members) => members.values().map(size).sum(),
        _ => 0,
    }
}
