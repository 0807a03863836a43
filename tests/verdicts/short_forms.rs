//! Short forms and a step's `setup`, on a real cluster.

use crate::common::{edit, steps_with};
use crate::with_lab;

const SOIL: &str = "kubectl get configmap bed -o jsonpath='{.data.soil}'";
const WEED: &str = "kubectl get configmaps -o name | grep weed | xargs kubectl delete";

#[test]
fn a_step_begins_once_and_a_corrected_mistake_costs_nothing() {
    let user = with_lab("garden");
    user.run(&["pack", "./lab", "--output", "copy"]).expect(0);
    user.start("./copy");
    user.sh(WEED);
    user.run(&["check"]).expect(1).says("has not begun");
    // Its setup needs what step 2 makes.
    user.run(&["check", "3"]).expect(1).says(r#"configmaps "bed" not found"#);

    user.sh("kubectl create configmap bed --from-literal=crop=beans --dry-run=server
        kubectl create configmap bed --from-literal=crop=peas --from-literal=soil=wet; echo VERSION=1 >bed.txt");
    user.run(&["check", "2"]).expect(1).says("beans");
    user.sh("kubectl patch configmap bed -p 'data: { crop: beans }' -o jsonpath='version = {.metadata.resourceVersion}' >bed.txt");
    user.run(&["submit", "--output", "early.zip"]);
    let passed = |zip: &str| {
        steps_with(&user.run(&["grade", "./lab", zip, "--format", "json"]).json()["submissions"][0], "passed")
    };
    assert_eq!(passed("early.zip"), [1, 2], "soil that was wet before the step began earns nothing");

    user.run(&["show", "3"]).expect(0);
    assert_eq!(user.sh(SOIL), "dry");
    user.sh("kubectl patch configmap bed -p 'data: { soil: wet, crop: leeks }'");
    user.run(&["stop"]).expect(0);
    user.start("./copy");
    user.run(&["check"]).expect(0);
    user.run(&["submit", "--output", "late.zip"]).expect(0);
    assert_eq!(passed("late.zip"), [1, 2, 3]);
}

#[test]
fn solve_and_reset_begin_their_steps() {
    let user = with_lab("garden");
    user.start("./lab");
    for step in ["1", "2", "3"] {
        user.run(&["solve", step]).expect(0);
    }
    assert_eq!(user.sh(SOIL), "wet");
    user.run(&["reset", "3"]).expect(0);
    assert_eq!(user.sh(SOIL), "dry");
    let checked = user.run(&["check", "--format", "json"]).expect(1).json();
    assert_eq!(steps_with(&checked["submissions"][0], "passed"), [1, 2]);
}

#[test]
fn a_setup_that_is_broken_is_no_score() {
    let user = with_lab("garden");
    let manifest = user.path("lab/steps/weed/weed.yaml");
    edit(&manifest, "metadata:", "dta: {}\nmetadata:");
    user.run(&["lint", "./lab"]).expect(2).says("weed.yaml:3").says("did you mean `data`?");
    user.start("./lab");
    user.run(&["check", "1"]).expect(2).says("the lab's fault");
    edit(&manifest, "dta:", "data:");
    user.run(&["check", "1"]).expect(1).says("is still there");
}

#[test]
fn only_a_refusal_that_is_the_last_error_is_laid_to_the_learner() {
    let user = with_lab("garden");
    let script = |rest: &str| user.write("lab/steps/water/dry.sh", format!("#!/usr/bin/env bash\n{rest}\n"));
    script("false");
    user.start("./lab");
    user.run(&["solve", "1"]).expect(0);
    user.run(&["solve", "2"]).expect(0);
    for (commands, code, said) in [
        ("kubectl create configmap bed || true\nkubectl wait configmap/bed --for=delete --timeout=1s", 2, "timed out"),
        ("kubectl create configmap bed || true\nnothing-of-the-kind", 2, "line 3: nothing-of-the-kind"),
        ("kubectl create configmap bed 2>/dev/null || true\nfalse", 2, "(exit code 1)"),
        ("kubectl create configmap bed || { echo There is no bed. >&2; exit 1; }", 1, "already exists"),
    ] {
        script(commands);
        user.run(&["check", "3"]).expect(code).says(said);
    }
}
