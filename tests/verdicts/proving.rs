//! `lint` and `test` find the labs that would give wrong verdicts.

use crate::common::{User, copy_dir, edit, project};
use crate::with_lab;

#[test]
#[ignore = "it takes minutes, so .ci/long runs it"]
fn every_way_of_applying_is_tried() {
    let user = with_lab("kiosk");
    let only_apply = "      - { title: It has a note, that: size(lastApplied(job)) > 0 }\n      - title: The Job is";
    edit(&user.path("lab/lab.yaml"), "      - title: The Job is", only_apply);
    let test = || user.run(&["test", "./lab", "--seed", "1"]);
    test().expect(1).says("✗ way create").says("✗ way export").says("`check` refuses this way").says("It has a note");
    edit(&user.path("lab/lab.yaml"), only_apply, "      - title: The Job is");
    user.write("lab/tests.yaml", "format: 1\nways: { mend: [apply, export] }\n");
    test().expect(0).says("✓ way create").says("✓ way replace").says("✓ way server-side").says("✓ way export");
}

#[test]
fn a_word_that_no_request_has_is_refused() {
    let user = with_lab("kiosk");
    let (lab, right) = (user.path("lab/lab.yaml"), "name: till, verbs: [write]");
    for (wrong, said) in [
        ("verbs: [writ]", "no entry of a history has the verb `writ`"),
        ("verbs: [watch]", "no entry of a history has the verb `watch`"),
        ("by: lerner", "did you mean `learner`?"),
        ("by: argocd", "no entry of this lab's history is by `argocd`"),
    ] {
        edit(&lab, right, wrong);
        user.run(&["lint", "./lab"]).expect(2).says(said);
        edit(&lab, wrong, right);
    }
    edit(&lab, "e, e.ok)", "e, e.verb in ['create', 'apply'] && e.by != 'controler')");
    edit(
        &lab,
        "      - title: FIRST_APP",
        "      - { use: access, with: { user: a, can: [], cannot: [lsit pods] } }\n      - title: FIRST_APP",
    );
    user.run(&["lint", "./lab"]).expect(2).says("the verb `apply`").says("by `controler`").says("`lsit` is no verb");
}

#[test]
fn a_history_of_what_is_not_served_is_reported() {
    let user = with_lab("notes");
    let evidence =
        "      never: { history: { resource: secret, verbs: [delete] } }\n      answer: { file: { path: second.txt";
    edit(&user.path("lab/lab.yaml"), "      answer: { file: { path: second.txt", evidence);
    let lab = std::fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    user.write("lab/lab.yaml", lab + "      - { title: No Secret was deleted, that: size(never) == 0 }\n");
    user.run(&["test", "./lab"])
        .expect(1)
        .says("a history of `secret`, which the cluster does not serve; did you mean `secrets`?");
}

#[test]
fn the_absence_of_what_is_not_served_is_reported() {
    let user = with_lab("notes");
    let lab = std::fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    let absent =
        "      - objects: { ConfigMap/old: absent, Widget/old: { apiVersion: example.com/v1, absent: true } }\n";
    user.write("lab/lab.yaml", lab + absent);
    let said = "asks that a Widget be absent, but the cluster serves no such kind in example.com/v1";
    let tested = user.run(&["test", "./lab"]).expect(1).says(said);
    assert!(!tested.stdout.contains("ConfigMap be absent"), "{}", tested.stdout);
}

#[test]
fn mutation_deletes_keys_and_widens_rights() {
    let user = User::new();
    copy_dir(&project("labs/rbac-basics"), &user.path("lab"));
    let lab = std::fs::read_to_string(user.path("lab/lab.yaml")).unwrap();
    let lax = "steps:
  - id: account
    manifests: { account.yaml: 'ServiceAccount/{{ app }}' }
    evidence: { account: { file: { path: account.yaml, as: applied } } }
    checks: [{ title: No token, that: '!account.?automountServiceAccountToken.orValue(false)' }]
  - id: grant
    manifests: { role.yaml: Role/config-reader, binding.yaml: RoleBinding/config-reader }
    checks:
      - { use: access, with: { user: '{{ user }}', can: [get configmaps, list configmaps], cannot: [list secrets] } }\n";
    user.write("lab/lab.yaml", format!("{}{lax}", lab.split_once("steps:\n").unwrap().0));
    user.write("lab/tests.yaml", "format: 1\nways: { account: [apply], grant: [apply] }\nfree: { '*': [metadata, roleRef, 'subjects[0]', 'rules[0].*s[*'] }\n");
    for step in ["forbidden", "ask", "narrow"] {
        std::fs::remove_dir_all(user.path(&format!("lab/steps/{step}"))).unwrap();
        std::fs::remove_file(user.path(&format!("lab/text/en/{step}.md"))).unwrap();
    }
    user.run(&["test", "./lab", "--mutate", "--seed", "1"])
        .expect(1)
        .says("automountServiceAccountToken deleted")
        .says("rules widened")
        .says("rules[0].verbs widened by deletecollection")
        .says("subjects widened");
}
