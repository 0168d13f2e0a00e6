//! The whole document that a scan converts to, for what a query does not show.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

pub fn product(from: &str, scan: impl AsRef<[u8]>) -> Value {
    let folder = Folder::new();
    let arguments = json!({"source": "scan", "from": from, "output": "product.json"});
    folder.write("scan", scan).serve_writing().call("hdf_convert", arguments);
    folder.read_json("product.json")
}

/// Those of every baseline, in order.
pub fn requirements(product: &Value) -> Vec<&Value> {
    items(&product["baselines"]).flat_map(|baseline| items(&baseline["requirements"])).collect()
}

/// The requirement with this id, of which there has to be one.
#[track_caller]
pub fn requirement_of<'a>(product: &'a Value, id: &str) -> &'a Value {
    requirements(product).into_iter().find(|requirement| requirement["id"] == id).expect(id)
}

/// How many results have this status.
pub fn results_with(product: &Value, status: &str) -> usize {
    let results = requirements(product).into_iter().flat_map(|it| items(&it["results"]));
    results.filter(|result| result["status"] == status).count()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Each value of a JSON array, a lone object or NDJSON.
pub fn values(text: &str) -> Vec<Value> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<Value>().map(Result::unwrap);
    values
        .flat_map(|value| if let Value::Array(list) = value { list } else { vec![value] })
        .collect()
}

pub fn fixture_text(name: &str) -> String {
    fs::read_to_string(fixtures().join(name)).unwrap()
}

pub fn corpus_scan(name: &str) -> String {
    fs::read_to_string(corpus().join("scans").join(name)).unwrap()
}
