use std::fs;
use std::sync::atomic::{AtomicI64, Ordering};

use super::*;
use crate::engine::scope::Scope;
use crate::model::Status;

fn workspace(root: &tempfile::TempDir, cache_bytes: usize, clock: Clock) -> Workspace {
    Workspace::new(
        root.path().to_owned(),
        Limits { max_size: 1 << 20, cache_bytes, work_bytes: usize::MAX },
        clock,
    )
}

fn content(workspace: &Workspace, path: &str) -> Arc<Content> {
    workspace.open_as(Source::Path(path), Manner::default()).unwrap().content
}

#[test]
fn the_least_recently_used_document_makes_room() {
    let root = tempfile::tempdir().unwrap();
    for (name, size) in [("a", 10_000), ("b", 10_000), ("c", 10_000), ("huge", 50_000)] {
        fs::write(
            root.path().join(name),
            format!(r#"{{"baselines":[],"x":"{name}{}"}}"#, " ".repeat(size)),
        )
        .unwrap();
    }
    let workspace = workspace(&root, 25_000, Clock::system());
    let [a, b, a_again, c, huge] =
        ["a", "b", "a", "c", "huge"].map(|name| content(&workspace, name));
    assert!(Arc::ptr_eq(&a, &a_again));
    let is_cached =
        |content: &Arc<Content>| workspace.cache().get(&content.digest, Detail::Whole).is_some();
    assert_eq!([&a, &b, &c, &huge].map(is_cached), [true, false, true, false]);
}

#[test]
fn an_entry_is_charged_for_its_index_too() {
    let root = tempfile::tempdir().unwrap();
    let dense = format!(r#"{{"baselines":[],"x":[{}0]}}"#, "0,".repeat(5000));
    fs::write(root.path().join("dense"), &dense).unwrap();
    let workspace = workspace(&root, 2 * dense.len(), Clock::system());
    let digest = content(&workspace, "dense").digest;
    assert!(workspace.cache().get(&digest, Detail::Whole).is_none());
}

#[test]
fn an_override_stops_counting_when_it_expires_in_the_cache() {
    let root = tempfile::tempdir().unwrap();
    let document = r#"{"baselines":[{"requirements":[{"id":"a","impact":0.5,"results":[{"status":"failed"}],"statusOverrides":[
        {"type":"waiver","status":"passed","appliedAt":"1970-01-01T00:00:00Z","expiresAt":"1970-01-01T00:01:00Z"}]}]}]}"#;
    fs::write(root.path().join("waived"), document).unwrap();
    let seconds = Arc::new(AtomicI64::new(59));
    let hands = Arc::clone(&seconds);
    let workspace = workspace(
        &root,
        1 << 20,
        Clock::new(move || Timestamp::from_second(hands.load(Ordering::Relaxed)).unwrap()),
    );
    let status = |content: &Content| {
        Scope::single(content.document().unwrap(), workspace.now())
            .requirements()
            .next()
            .unwrap()
            .effective
            .status
    };

    let before = content(&workspace, "waived");
    assert_eq!(status(&before), Status::Passed);
    seconds.store(60, Ordering::Relaxed);
    let after = content(&workspace, "waived");
    assert!(Arc::ptr_eq(&before, &after));
    assert_eq!(status(&after), Status::Failed);
}
