//! What holds for any two documents.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::*;

/// Few ids, packages and codes, so that most requirements are repeats and many are near twins.
fn any_requirements() -> impl Strategy<Value = Vec<Value>> {
    let status = prop::sample::select(&["passed", "failed", "error", "notReviewed"][..]);
    let one = ("[AB]", status, "[xy]", prop::option::of("[pq]"), 0..2).prop_map(
        |(id, status, code, package, tag)| {
            let mut members = json!({"code": code, "tags": {"tag": tag}});
            if let Some(package) = package {
                members["affectedPackages"] = json!([{"purl": format!("pkg:npm/{package}@1")}]);
            }
            merged(requirement(&id, 0.5, &[status]), members)
        },
    );
    prop::collection::vec(one, 1..20)
}

#[test]
fn order_is_no_change_and_the_summary_adds_up() {
    let folder = Folder::new();
    let server = std::cell::RefCell::new(folder.serve());
    let diff = |old: &[Value], new: &[Value]| {
        folder.write_json("old.json", &results(old.to_vec()));
        folder.write_json("new.json", &results(new.to_vec()));
        server.borrow_mut().call("hdf_diff", arguments(json!({})))
    };
    let shuffled =
        any_requirements().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle()));
    let check = |((old, reordered), new): ((Vec<_>, Vec<_>), Vec<_>)| {
        let nothing = json!({"total": 0, "notice": null, "summary": {"unchanged": old.len()}});
        assert_includes(&diff(&old, &reordered), nothing);

        let answer = diff(&old, &new);
        let count =
            |name: &str| usize::try_from(answer["summary"][name].as_u64().unwrap()).unwrap();
        let states = column(&answer["changes"], "state");
        for state in ["fixed", "regressed", "new", "absent", "updated"] {
            assert_eq!(count(state), states.iter().filter(|&&each| each == state).count());
        }
        assert_eq!(count("total"), states.len() + count("unchanged"));
        assert_eq!(count("matchedCount") + count("absent"), old.len());
        assert_eq!(count("matchedCount") + count("new"), new.len());
        Ok(())
    };
    TestRunner::new(seeded(100)).run(&(shuffled, any_requirements()), check).unwrap();
}
